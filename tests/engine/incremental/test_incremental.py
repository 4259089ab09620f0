import os
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import quote

import pyarrow as pa
import pytest

from tests.support.programs import webscraper
from tests.support.site import Reply, json_reply, links, picture, redirect, with_etag
from tests.support.tables import table
from webscraper_node import RunError, run
from webscraper_node.engine.incremental import missing_pages as incremental


def changes(result):
    return dict(zip(result.paths, result.column("_change"), strict=True))


def by_url(result):
    return sorted(result.records, key=lambda record: record["url"])


def ledger_changes(result, change):
    return ["/" + line["url"].split("/", 3)[3] for line in result.ledger if line["change"] == change]


@pytest.fixture
def crawl(project, site):
    """A small site that has been crawled once."""
    pages = {
        "/": links("/a", "/b"),
        "/a": links("/a/deep", text="a"),
        "/b": "b<img src=i.png>",
        "/a/deep": "deep",
    }
    site.serve({path: with_etag(body) for path, body in (pages | {"/i.png": picture()}).items()})

    def again(source=None, **sections):
        return project.run(
            [site.url()], "recursive", source, incremental=True, images={"include": True}, **sections
        )

    again.first = again()
    return again


def test_an_unchanged_site_is_confirmed_by_304s_from_a_fresh_container(project, crawl):
    assert set(changes(crawl.first).values()) == {"new"}
    shutil.rmtree(project.folder / ".webscraper")
    for _ in range(2):
        result = crawl()
        assert {line["status"] for line in result.ledger} == {304}
        assert result.records == [record | {"_change": "unchanged"} for record in crawl.first.records]
        assert result.report.data_version == crawl.first.report.data_version
    assert (project.output / result.records[2]["images"][0]["path"]).exists()


def test_new_changed_and_removed_pages_are_told_apart(site, crawl):
    site.serve({"/a": links("/new", text="a, edited"), "/new": "new", "/b": Reply(status=410)})
    result = crawl()
    assert changes(result) == {"/": "unchanged", "/a": "changed", "/new": "new"}
    assert ledger_changes(result, "removed") == ["/b", "/a/deep"]
    assert result.report.changes == {"new": 1, "changed": 1, "unchanged": 1, "stale": 0, "removed": 2}
    before, after = crawl.first.column("_changed_at"), result.column("_changed_at")
    assert (after[0] == before[0], after[1] > before[1]) == (True, True)
    assert result.report.data_version != crawl.first.report.data_version


def test_a_page_that_failed_or_was_not_reached_keeps_its_record(project, site, crawl):
    routes = dict(site.routes)
    site.serve({"/a": Reply(status=500), "/b": Reply(status=403)})
    for _ in range(2):
        result = crawl()
        assert changes(result) == {"/": "unchanged", "/a": "stale", "/b": "stale", "/a/deep": "unchanged"}
        assert [record["images"] for record in by_url(result)] == [
            record["images"] for record in by_url(crawl.first)
        ]
        assert result.report.data_version == crawl.first.report.data_version
    assert (project.output / result.records[2]["images"][0]["path"]).exists()
    with pytest.raises(RunError, match="2 of 4 pages failed"):
        crawl(expect={"max_failed": 0.4})
    site.serve(routes)
    assert set(changes(crawl()).values()) == {"unchanged"}


def test_a_capped_crawl_asks_again_for_what_it_did_not_reach(site, crawl):
    crawl({"max_urls": 4})
    site.serve({"/": links("/x", "/y", "/z", "/a"), "/x": "x", "/y": "y", "/z": "z"})
    site["/b"] = Reply(status=404)
    result = crawl({"max_urls": 4})
    assert sorted(ledger_changes(result, "unchanged")) == ["/a", "/a/deep"]
    assert (ledger_changes(result, "removed"), result.report.counts["failed"]) == (["/b"], 0)


def test_a_link_that_always_fails_does_not_keep_deleted_pages_for_ever(site, crawl):
    site.serve({"/": links("/a", "/private"), "/private": Reply(status=403), "/b": Reply(status=500)})
    assert changes(crawl())["/b"] == "stale"
    site["/b"] = Reply(status=404)
    assert changes(crawl()) == {"/": "unchanged", "/a": "unchanged", "/a/deep": "unchanged"}


def test_changed_settings_or_a_new_extractor_refetch_everything(site, crawl, monkeypatch):
    result = crawl({"exclude_urls": "*/deep"}, output={"format": "text"})
    assert {line["status"] for line in result.ledger if line["outcome"] == "scraped"} == {200}
    assert ledger_changes(result, "removed") == ["/a/deep"]
    monkeypatch.setattr(incremental, "VERSION", "99")
    result = crawl({"exclude_urls": "*/deep"}, output={"format": "text"})
    assert (result.line(site.url())["status"], set(changes(result).values())) == (200, {"unchanged"})


def test_a_deleted_image_is_downloaded_again(project, crawl):
    shutil.rmtree(project.output / "images")
    assert (project.output / crawl().records[2]["images"][0]["path"]).read_bytes() == picture()


def test_conditions_go_only_to_the_page_that_gave_them(project, site):
    old = "Mon, 01 Jan 2024 00:00:00 GMT"

    def dated(body):
        return lambda request: (
            Reply(status=304)
            if request.headers["If-Modified-Since"] == old
            else Reply(body, headers={"Last-Modified": old})
        )

    site.serve({"/": redirect("/v1"), "/v1": dated("one"), "/v2": dated("two")})
    project.run([site.url()], incremental=True)
    assert project.run([site.url()], incremental=True).ledger[0]["status"] == 304
    site["/"] = redirect("/v2")
    assert project.run([site.url()], incremental=True).column("content") == ["two"]


def test_a_sitemaps_lastmod_spares_the_request_and_its_failure_removes_nothing(project, site):
    def sitemap(**dates):
        entries = (
            f"<url><lastmod>{date}</lastmod><loc>{site.url('/' + name)}</loc></url>"
            for name, date in dates.items()
        )
        site["/map.xml"] = f"<urlset>{''.join(entries)}</urlset>" if dates else Reply(status=500)
        site.requests.clear()
        return project.run([site.url("/map.xml")], "sitemap", incremental=True, http={"retries": 0})

    site.serve({"/a": "a", "/b": "b", "/c": "c", "/today": "today"})
    sitemap(a="2024-01-01", b="2024-01-01", c="2024-01-01", today="2999-01-01")
    site["/b"] = "b, edited"
    result = sitemap(a="2024-01-01", b="2024-01-02", today="2999-01-01")
    assert sorted(site.paths) == ["/b", "/map.xml", "/today"]
    assert (changes(result), ledger_changes(result, "removed")) == (
        {"/a": "unchanged", "/b": "changed", "/today": "unchanged"},
        ["/c"],
    )
    assert set(changes(sitemap()).values()) == {"unchanged"}


def test_rows_are_compared_across_their_pages_and_a_broken_chain_stays_whole(project, site):
    def prices(*pages):
        site.routes = {
            f"/{n}": page if isinstance(page, Reply) else table("<th>item<th>price", *page)
            for n, page in enumerate(pages, 1)
        }
        result = project.run(
            [site.url("/{page}")],
            source={"paging": {"method": "step"}},
            output={"format": "table"},
            incremental=True,
        )
        return [(record["_row"], record["item"], record["_change"]) for record in result.records]

    prices(["<td>a<td>1", "<td>b<td>2"], ["<td>c<td>3"])
    assert prices(["<td>z<td>9", "<td>a<td>1"], ["<td>b<td>2", "<td>c<td>4"]) == [
        *((0, "z", "new"), (1, "a", "unchanged"), (2, "b", "unchanged"), (3, "c", "changed"))
    ]
    assert prices(["<td>y<td>8"], Reply(status=500)) == [
        (row, item, "stale") for row, item in enumerate("zabc")
    ]


def test_the_state_lives_on_s3_and_holds_no_secret(project, site, bucket, monkeypatch):
    monkeypatch.setenv("KEY", "very-secret")
    site.serve({"/": with_etag(links("/a?k=very-secret")), "/a": with_etag("a")})
    destination = {"path": f"s3://{bucket.name}/x", "connection": "lake"}
    node = project.node([site.url("/?k=${KEY}")], "recursive", incremental=True, destination=destination)
    run(node)
    assert run(node).changes["unchanged"] == 2
    assert site.paths[-1] == "/a?k=very-secret"
    state = pa.CompressedInputStream(pa.BufferReader(bucket.get("x/state.sqlite.zst")), "zstd").read()
    assert state.startswith(b"SQLite") and b"very-secret" not in state


def test_a_stale_record_is_not_mistaken_for_an_answer_when_the_run_is_resumed(project, site):
    urls = site.serve({"/a": "a", "/b": "b"})
    node = project.node(urls, incremental=True, expect={"max_failed": 0.1})
    run(node)
    site["/b"] = Reply(status=403)
    for start in ("auto", "resume"):
        with pytest.raises(RunError, match="1 of 2 pages failed"):
            run(node, start=start)
    site["/b"] = "b, edited"
    assert run(node, start="resume").dataset.to_arrow()["content"].to_pylist() == ["a", "b, edited"]


@pytest.mark.parametrize("trouble", ["error", "robots"])
def test_a_chain_stays_whole_however_often_it_breaks(project, site, trouble):
    def items():
        source = {"paging": {"method": "step"}}
        result = project.run(
            [site.url("/{page}")], source=source, output={"format": "json"}, incremental=True
        )
        return result.column("item")

    site.serve({"/1": json_reply([{"item": "a"}]), "/2": json_reply([{"item": "b"}])})
    items()
    site.serve({"/1": json_reply([{"item": "b"}]), "/2": Reply(status=403)})
    site["/robots.txt"] = "User-agent: *\nDisallow: /" if trouble == "robots" else ""
    assert items() == items() == ["a", "b"]


def test_a_stale_record_of_other_settings_is_not_confirmed_by_a_304(project, site):
    site.serve({"/": (home := with_etag(links("/a"))), "/a": "a"})
    project.run([site.url()], incremental=True)
    site["/"] = Reply(status=403)
    assert changes(project.run([site.url()], "recursive", incremental=True)) == {"/": "stale"}
    site["/"] = home
    assert changes(project.run([site.url()], "recursive", incremental=True)) == {
        "/": "unchanged",
        "/a": "new",
    }


def test_an_edit_outside_the_source_does_not_remove_what_was_not_reached(site, crawl):
    site["/a"] = Reply(status=403)
    assert changes(crawl(http={"headers": {"X-Team": "data"}}))["/a/deep"] == "unchanged"


def test_a_page_is_not_kept_as_stale_when_another_url_gave_it(project, site):
    site.serve({"/": links("/go", "/docs"), "/go": redirect("/docs"), "/docs": "docs"})
    assert project.run([site.url()], "recursive", incremental=True).paths == ["/", "/go"]
    site["/go"] = Reply(status=403)
    assert project.run([site.url()], "recursive", incremental=True).paths == ["/", "/docs"]


def test_a_record_changes_with_its_parameters_and_not_with_the_order_of_its_keys(project, site):
    def poll(owner, **answer):
        site["/a"] = json_reply(answer)
        source = {"url": site.url("/{id}"), "parameters": [{"id": "a", "owner": owner}]}
        return project.run(method="template", source=source, output={"format": "json"}, incremental=True)

    poll("sales", x=1, y=2)
    assert poll("sales", y=2, x=1).column("_change") == ["unchanged"]
    assert poll("support", y=2, x=1).column("_change") == ["changed"]


@pytest.mark.parametrize(("old", "new"), [("old/secret", "a-longer+new/secret"), ("oldsecret", "new/secret")])
def test_saved_links_are_followed_with_a_rotated_secret(project, site, monkeypatch, old, new):
    site.serve({"/": with_etag(links(f"/a?k={quote(old, safe='')}")), "/a": "a"})
    for value in (old, new):
        monkeypatch.setenv("KEY", value)
        result = project.run([site.url("/?k=${KEY}")], "recursive", incremental=True)
    assert (site.paths[-1], result.paths[-1]) == (f"/a?k={quote(new, safe='')}", "/a?k=${KEY}")


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_damaged_state_is_named(project, crawl, is_compressed):
    junk = b"junk" * 1000
    data = pa.compress(junk, "zstd", asbytes=True) if is_compressed else junk
    (project.output / "state.sqlite.zst").write_bytes(data)
    with pytest.raises(RunError, match=r"state\.sqlite\.zst .* delete it"):
        crawl()


def test_a_newly_forbidden_page_is_stale_and_what_lies_behind_it_is_asked_for(site, crawl):
    site.serve({"/robots.txt": "User-agent: *\nDisallow: /a$", "/": links("/a")})
    assert changes(crawl()) == {"/": "changed", "/a": "stale", "/a/deep": "unchanged", "/b": "unchanged"}


def test_chunks_are_merged_into_a_table_that_keeps_its_embeddings(project, site):
    (project.folder / "connections.yaml").write_text("db: {type: sql, url: 'sqlite:///search.db'}")
    destination = {"table": {"connection": "db", "name": "chunks"}, "mode": "merge", "key": "chunk_id"}
    node = project.node([site.url()], output={"chunk": {"size": 200, "overlap": 0}}, destination=destination)
    with closing(sqlite3.connect(project.folder / "search.db", isolation_level=None)) as database:
        site["/"] = "<h1>One</h1><p>stays</p><h1>Two</h1><p>old</p>"
        run(node)
        database.execute("ALTER TABLE chunks ADD embedding DEFAULT NULL")
        database.execute("UPDATE chunks SET embedding = 'vector'")
        site["/"] = "<h1>One</h1><p>stays</p><h1>Two</h1><p>edited</p>"
        run(node)
        rows = database.execute("SELECT content, _change, embedding FROM chunks ORDER BY content").fetchall()
    assert rows == [("# One\n\nstays", "unchanged", "vector"), ("# Two\n\nedited", "new", None)]


@pytest.mark.slow
def test_an_accented_folder_in_the_c_locale(project):
    project.folder /= "données"
    project.folder.mkdir()
    (project.folder / "page.html").write_text("<p>Thé vert", encoding="utf-8")
    path = project.write(["file:page.html"], incremental=True)
    done = webscraper("run", path, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (done.returncode, "1 new" in done.stdout) == (0, True), done.stderr
