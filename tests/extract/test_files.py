import gzip
import hashlib
import random
import time
import tracemalloc

import pytest

from tests.support.site import Reply, json_reply, links, redirect, with_etag
from webscraper_node import RunError, open_dataset, run
from webscraper_node.engine import shards
from webscraper_node.journal.workspace import new_run_id

FILES = {"output": {"format": "files"}}
SMALL = b"%PDF-1.7 small"
LARGE = b"%PDF-1.7" + random.Random(0).randbytes(3_000_000)


def file(body, content_type="application/pdf", **headers):
    return Reply(
        body, content_type=content_type, headers={k.replace("_", "-"): v for k, v in headers.items()}
    )


def path_of(body, suffix=".pdf"):
    return f"files/{hashlib.sha256(body).hexdigest()}{suffix}"


def stored(project):
    return {f"files/{path.name}": path.read_bytes() for path in (project.output / "files").iterdir()}


def test_a_crawl_saves_the_files_and_a_preview_gives_the_same_records(project, site):
    packed = gzip.compress(LARGE, 1)
    routes = {
        "/a%20b.pdf": file(SMALL),
        "/twin.pdf": file(SMALL, "text/html"),
        "/get.php": redirect("/large.pdf"),
        "/sent-packed.pdf": file(packed, content_encoding="gzip"),
        "/data.tar.gz": file(packed, content_encoding="gzip"),
    }
    site.serve(routes | {"/large.pdf": file(LARGE), "/": "<p>Files" + " " * 400_000 + links(*routes)})
    result = project.run([site.url()], "recursive", **FILES)
    assert result.records[0] == {
        "url": site.url("/a%20b.pdf"),
        "name": "a b.pdf",
        "content_type": "application/pdf",
        "bytes": len(SMALL),
        "sha256": hashlib.sha256(SMALL).hexdigest(),
        "path": path_of(SMALL),
    }
    assert result.column("name")[1:] == ["twin.pdf", "large.pdf", "sent-packed.pdf", "data.tar.gz"]
    assert stored(project) == {
        path_of(SMALL): SMALL,
        path_of(LARGE): LARGE,
        path_of(packed, ".tar.gz"): packed,
    }
    assert result.report.images == 0
    sample = project.preview([site.url()], "recursive", **FILES).records
    assert sample == result.records[: len(sample)] and len(sample) > 2


def test_a_servers_name_never_decides_the_folder(project, site):
    names = {
        'filename="../../up.pdf"': "up.pdf",
        'filename="C:\\\\x\\\\b.PDF"': "b.PDF",
        "filename=e.pdf; filename*=UTF-8''%2E%2E%2F%C3%A9%0A.pdf": "é.pdf",
        'filename=".."': "3",
        'filename="a.pdf/../../x"': "x",
    }
    urls = site.serve(
        {f"/{n}": file(SMALL, content_disposition=f"attachment; {v}") for n, v in enumerate(names)}
    )
    assert project.run(urls, **FILES).column("name") == list(names.values())
    assert stored(project).keys() == {path_of(SMALL), path_of(SMALL, "")}


def test_an_error_in_a_files_place_is_a_failure(project, site):
    page = "<html><h1>Welcome</h1>" + "<p>Our new site has much to show." * 99
    wrong = {
        "/a.pdf": file(page),
        "/b.csv": page,
        "/c.zip": file("Try later", "application/zip"),
        "/d": "<h1>Page not found</h1>",
        "/e": page,
        "/f.csv": json_reply({"error": "rate limit exceeded"}),
        "/g": file("<Error><Code>SlowDown</Code></Error>", "application/xml"),
        "/h.pdf": file(""),
    }
    right = {
        "/i.csv": file("a,b\n1,<html>\n", "text/csv"),
        "/j.html": page,
        "/k.json": json_reply({"a": 1, "b": 2}),
    }
    result = project.run(site.serve(wrong | right), **FILES)
    assert [line["reason"] for line in result.ledger] == ["unexpected_answer"] * len(wrong) + [None] * 3
    assert len(stored(project)) == 3


def test_an_incremental_run_keeps_what_failed_and_removes_only_its_own_unused_files(project, site):
    bodies = {f"/{name}.pdf": SMALL + name.encode() for name in ("same", "edited", "down", "gone", "lost")}
    urls = site.serve({path: with_etag(body) for path, body in (bodies | {"/same.pdf": LARGE}).items()})
    project.run(urls, incremental=True, **FILES)
    mine = f"files/{'0' * 64}.pdf"
    (project.output / mine).write_bytes(b"mine")
    (project.output / path_of(bodies["/lost.pdf"])).unlink()
    site.serve(
        {"/edited.pdf": file(SMALL), "/down.pdf": "<h1>Maintenance</h1>", "/gone.pdf": Reply(status=404)}
    )
    result = project.run(urls, incremental=True, **FILES)
    assert result.column("_change") == ["unchanged", "changed", "stale", "unchanged"]
    assert [line["status"] for line in result.ledger] == [304, 200, 200, 404, 200]
    kept = (LARGE, SMALL, bodies["/down.pdf"], bodies["/lost.pdf"])
    assert stored(project) == {path_of(body): body for body in kept} | {mine: b"mine"}


def test_a_resumed_run_publishes_to_s3_what_it_had_downloaded(project, site, bucket):
    urls = site.serve({"/a.pdf": file(LARGE), "/b.pdf": Reply(status=403)})
    destination = {"path": f"s3://{bucket.name}/x", "connection": "lake"}
    node = project.node(urls, destination=destination, expect={"min_records": 2}, **FILES)
    with pytest.raises(RunError):
        run(node)
    site["/b.pdf"] = file(SMALL)
    run(node, start="resume")
    assert site.paths.count("/a.pdf") == 1
    assert [bucket.get(f"x/{path}") for path in open_dataset(node).to_arrow()["path"].to_pylist()] == [
        LARGE,
        SMALL,
    ]


def test_shards_hand_their_files_to_the_merge(project, site):
    node = project.node(site.serve({"/a.pdf": file(LARGE), "/b.pdf": file(SMALL)}), **FILES)
    step = node, shards.Sharding(new_run_id(), 2)
    shards.prepare(*step)
    for index in range(2):
        shards.scrape_shard(*step, index)
    shards.merge(*step)
    assert (len(site.paths), stored(project)) == (2, {path_of(SMALL): SMALL, path_of(LARGE): LARGE})


def test_a_large_file_is_never_in_memory_and_one_past_the_limit_fails(project, site):
    def packed(megabytes):
        return file(gzip.compress(bytes(1 << 20), 1) * megabytes, content_encoding="gzip")

    urls = site.serve({"/a.bin": packed(60), "/b.bin": packed(101), "/c.bin": file(bytes(60 << 20))})
    project.run(site.serve({"/warm.pdf": file(SMALL)}), **FILES)
    tracemalloc.start()
    try:
        result = project.run(urls, **FILES)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.column("bytes"), result.reason(urls[1])) == ([60 << 20] * 2, "too_large")
    assert peak < 30 << 20


def test_a_download_that_keeps_coming_outlasts_the_timeout(project, site):
    def slowly(request):
        request.connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (5 << 20))
        for _ in range(5):
            time.sleep(0.3)
            request.connection.sendall(bytes(1 << 20))

    result = project.run(site.serve({"/a.bin": slowly}), http={"timeout_s": 1, "retries": 0}, **FILES)
    assert result.column("bytes") == [5 << 20]
