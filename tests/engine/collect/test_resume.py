import gc
import json
import resource
import subprocess
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.programs import SCRIPTS, running, wait_until, webscraper
from tests.support.site import Reply, json_reply, links, picture, redirect
from tests.support.waiting import saved_answers
from webscraper_node import ConfigError, RunError, load_node, open_dataset, run
from webscraper_node.journal.results import Results
from webscraper_node.text.secrets import Secrets


class Interruption(BaseException):
    pass


def interrupted(node, site, after, **options):
    """Stops a run, as Ctrl-C does, once the site has had so many requests."""

    def stop(progress):
        if len(site.paths) >= after and progress.visited >= after - 1:
            raise Interruption

    with pytest.raises(Interruption):
        run(node, on_progress=stop, **options)


@pytest.fixture
def stalled(site):
    """The page /stall answers only once this event is set."""
    released = threading.Event()
    site["/stall"] = lambda request: released.wait(60) and links("/behind")
    yield released
    released.set()


def age(project, hours):
    (saved,) = project.folder.glob(".webscraper/pages/*/results.sqlite")
    with closing(Results(saved, Secrets())) as results:
        results.note("progressed_at", results.progressed_at() - timedelta(hours=hours))


def comparable(node):
    return open_dataset(node).to_arrow().drop_columns("fetched_at").to_pylist()


def test_after_kill_9_the_next_run_gives_the_undisturbed_result_without_refetching(project, site, stalled):
    flaky = [Reply(status=500)]
    site.serve(
        {"/": links("/flaky", "/a", "/stall"), "/flaky": lambda request: flaky[0], "/a": links("/deep")}
    )
    site.serve({"/deep": "<img src=i.png>", "/i.png": picture(), "/first": "first", "/behind": "behind"})
    path = project.write(
        [site.url()], "recursive", images={"include": True}, http={"timeout_s": 60, "retries": 0}
    )
    with running([SCRIPTS / "webscraper", "run", path]) as process:
        wait_until(lambda: saved_answers(project.folder) == 4)  # all but /stall, and what waits for it
        process.kill()
    flaky[0] = links("/first", "/deep")
    stalled.set()
    site.requests.clear()
    assert "resumed" in webscraper("run", path).stdout
    assert sorted(site.paths) == ["/behind", "/first", "/flaky", "/i.png", "/stall"]
    resumed = comparable(node := load_node(path))
    assert not run(node).resumed
    assert resumed == comparable(node)


@pytest.mark.parametrize(
    ("change", "is_resumed"),
    [
        ({"overrides": {"http.retries": 1, "notes": "tuned"}}, True),
        ({"overrides": {"output.format": "text"}}, False),
        ({"secret": "another-value"}, False),
        ({"hours": 25}, False),
        ({"hours": 25, "start": "resume"}, True),
        ({"start": "fresh"}, False),
        ({"tick": "first tick"}, True),
        ({"tick": "next tick"}, False),
    ],
)
def test_when_saved_work_is_taken_up(project, site, stalled, monkeypatch, change, is_resumed):
    monkeypatch.setenv("KEY", "first-value")
    path = project.write(
        [*site.serve({"/a": "a"}), site.url("/stall")], http={"headers": {"X-Key": "${KEY}"}}
    )
    interrupted(load_node(path), site, 2, tick="first tick")
    (saved,) = project.folder.glob(".webscraper/pages/*/results.sqlite")
    age(project, change.get("hours", 0))
    monkeypatch.setenv("KEY", change.get("secret", "first-value"))
    stalled.set()
    report = run(
        load_node(path, change.get("overrides")),
        start=change.get("start", "auto"),
        tick=change.get("tick"),
    )
    assert (report.resumed, report.run_id == saved.parent.name) == (is_resumed, is_resumed)
    assert site.paths.count("/a") == 2 - is_resumed
    assert not saved.exists()


def test_a_run_that_expect_stopped_is_taken_up_only_on_request(project, site):
    path = project.write(site.serve({"/a": "a"}), expect={"min_records": 2})
    for _ in range(2):
        with pytest.raises(RunError, match="--accept"):
            run(load_node(path))
    assert site.paths == ["/a", "/a"]
    assert (
        json.loads(webscraper("run", path, "--resume", "--set", "expect.min_records=1", "--json").stdout)[
            "reused"
        ]
        == 1
    )


def test_a_resumed_poll_keeps_its_rows_and_repeats_no_failed_post(project, site, stalled):
    site.serve({"/a": json_reply({}), "/bad": Reply(status=500)})
    (project.folder / "rows.csv").write_text("name\na\nbad\nstall\n")
    source = {"url": site.url("/{name}"), "parameters": {"file": "rows.csv"}, "http_method": "POST"}
    node = project.node(method="template", source=source, output={"format": "payload"})
    interrupted(node, site, 3)
    (project.folder / "rows.csv").write_text("name\nother\n")
    stalled.set()
    assert run(node).dataset.to_arrow()["name"].to_pylist() == ["a", "stall"]
    assert sorted(site.paths) == ["/a", "/bad", "/stall", "/stall"]


def test_rows_that_were_refused_are_read_again(project, site):
    site["/a"] = "a"
    node = project.node(
        method="template", source={"url": site.url("/{name}"), "parameters": {"file": "rows.csv"}}
    )
    (project.folder / "rows.csv").write_text("nmae\na\n")
    with pytest.raises(ConfigError):
        run(node)
    (project.folder / "rows.csv").write_text("name\na\n")
    assert run(node).records == 1


def test_saved_links_hold_no_secret_and_are_still_followed_as_spelled(project, site, stalled, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret v/al")
    site["/"] = links("/stall?k=s3cret+v%2fal")
    node = project.node([site.url("/?k=${KEY}")], "recursive", {"depth": 1})
    interrupted(node, site, 2)
    assert not any(b"s3cret" in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    stalled.set()
    run(node)
    assert site.paths[1:] == ["/stall?k=s3cret+v%2fal"] * 2


def test_a_full_disk_is_a_clear_error_and_the_work_so_far_is_kept(project, site):
    has_saved = threading.Event()

    def once_the_first_is_saved(request):
        wait_until(lambda: has_saved.is_set() or saved_answers(project.folder))
        has_saved.set()
        return f"{request.path[1:]} " * 10_000

    urls = site.serve({"/0": "first"} | {f"/{number}": once_the_first_is_saved for number in range(1, 40)})
    path = project.write(urls, http={"per_host_concurrency": 2, "timeout_s": 60})

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    full = subprocess.run(
        [SCRIPTS / "webscraper", "run", path], preexec_fn=small_disk, capture_output=True, text=True
    )
    assert (full.returncode, "run again to resume" in full.stderr) == (1, True)
    report = run(load_node(path))
    assert (report.dataset.to_arrow()["url"].to_pylist(), report.reused > 0) == (urls, True)


def test_damaged_saved_work_is_not_taken_up(project, site, stalled):
    node = project.node([*site.serve({"/a": "a"}), site.url("/stall")])
    interrupted(node, site, 2)
    next(project.folder.glob(".webscraper/pages/*/results.sqlite")).write_bytes(b"junk" * 10_000)
    stalled.set()
    assert (run(node).records, site.paths.count("/a")) == (2, 2)


def test_what_was_never_sent_is_sent_by_the_resumed_run(project, site):
    site.serve({"/a": "a", "/b": "b"})
    source = {"url": site.url("/{id}"), "parameters": [{"id": "a"}, {"id": "b"}], "http_method": "POST"}
    sections = {"method": "template", "source": source, "expect": {"min_records": 2}}
    limit = {"max_requests": 2, "per_s": 60, "max_wait_s": 1}  # robots.txt takes one
    with pytest.raises(RunError, match="rate_limit"):
        run(project.node(http={"rate_limit": limit}, **sections))
    assert (run(project.node(**sections), start="resume").records, site.paths) == (2, ["/a", "/b"])


def test_a_host_that_was_refused_as_private_is_fetched_once_it_is_allowed(project, site, new_site):
    site["/"] = links(*new_site().serve({"/": "elsewhere"}))
    sections = {"source": {"same_domain": False}, "expect": {"min_records": 2}}
    with pytest.raises(RunError, match="private_host"):
        run(project.node([site.url()], "recursive", **sections))
    allowed = project.node([site.url()], "recursive", http={"allow_private_hosts": True}, **sections)
    assert run(allowed, start="resume").records == 2


def test_a_post_whose_redirect_was_not_followed_is_not_sent_again(project, site):
    site.serve({"/a": redirect("/private", 303), "/robots.txt": "User-agent: *\nDisallow: /private"})
    node = project.node(method="template", source={"url": site.url("/a"), "http_method": "POST"})
    for start in ("auto", "resume"):
        with pytest.raises(RunError, match="found no data"):
            run(node, start=start)
    assert site.paths == ["/a"]


def test_attempts_that_get_no_further_do_not_keep_old_answers_young(project, site, stalled):
    node = project.node([*site.serve({"/a": "a"}), site.url("/stall")])
    for requests in (2, 3):

        def stop(progress, requests=requests):
            if len(site.paths) >= requests and progress.visited:
                raise Interruption

        with pytest.raises(Interruption):
            run(node, on_progress=stop)
        age(project, 13)
    stalled.set()
    assert not run(node).resumed


def test_a_run_leaves_the_garbage_collector_as_it_found_it(project, site):
    before, during = gc.get_threshold(), []
    site["/"] = lambda request: during.append(gc.get_threshold()) or "page"
    project.run([site.url()])
    assert during[0] > before == gc.get_threshold()
