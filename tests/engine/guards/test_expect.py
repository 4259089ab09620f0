import json

import pytest

from tests.support.site import Reply, redirect
from webscraper_node import RunError, load_node, run


@pytest.fixture
def published(project, site):
    """A node that has run once, over twenty pages."""
    urls = site.serve({f"/{number}": f"<main>page {number}</main>" for number in range(20)})
    path = project.write(urls, output={"include_tags": "main"}, http={"retries": 0})
    run(load_node(path))
    return path


def break_pages(site, count, reply):
    site.serve({f"/{number}": reply for number in range(count)})


@pytest.mark.parametrize(
    ("count", "reply", "setting"),
    [
        (20, Reply(status=503), "min_records"),
        (11, Reply(status=500), "max_failed"),
        (3, Reply(status=500), "max_shrink_on_failures"),
        (11, Reply(status=404), "max_shrink"),
        (20, "<div>a new layout</div>", "max_shrink"),
        (20, lambda request: redirect(f"/login?next={request.path}"), "max_shrink"),
    ],
    ids=["outage", "most failed", "some failed", "most gone", "stale selector", "login page"],
)
def test_a_bad_result_publishes_nothing_until_it_is_accepted(project, site, published, count, reply, setting):
    data = project.output / "data/records.parquet"
    before = data.read_bytes(), (project.output / "run.json").read_bytes()
    site["/login"] = '<main><a href="#form">Log in</a></main>'
    break_pages(site, count, reply)
    with pytest.raises(RunError, match=rf"expect\.{setting}\b") as raised:
        run(load_node(published))
    assert (data.read_bytes(), (project.output / "run.json").read_bytes()) == before
    kept = project.output / "runs" / raised.value.report["run_id"]
    assert json.loads((kept / "run.json").read_text())["status"] == "failed"
    assert str(kept / "urls.jsonl") in str(raised.value)
    assert "Still published: the 20 records" in str(raised.value)
    site.requests.clear()
    accepted = run(load_node(published), accept=True)
    assert site.paths == []
    assert f"delete at least {20 - accepted.records} record" in str(raised.value)
    assert data.read_bytes() != before[0]


@pytest.mark.parametrize(("count", "status"), [(2, 500), (10, 404), (10, 410)])
def test_small_losses_are_published(site, published, count, status):
    break_pages(site, count, Reply(status=status))
    assert run(load_node(published)).records == 20 - count


def test_an_edited_node_may_shrink_but_not_one_that_was_only_tuned(site, published):
    break_pages(site, 15, Reply(status=404))
    with pytest.raises(RunError, match=r"15 failed \(http_404\)"):
        run(load_node(published, {"http.timeout_s": 5, "notes": "tuned", "preview.max_records": 3}))
    assert run(load_node(published, {"output.format": "text"})).records == 5


def test_max_failed_0_stops_at_the_first_failure_of_any_kind(project, site):
    urls = [
        site.url("/gone"),
        *site.serve({f"/{number}": Reply("page", delay=0.05) for number in range(200)}),
    ]
    with pytest.raises(RunError, match="http_404"):
        project.run(urls, expect={"max_failed": 0}, http={"per_host_concurrency": 1})
    assert len(site.paths) < 10


def test_one_word_at_many_urls_is_a_value_and_not_a_notice(project, site):
    urls = site.serve({f"/health/{n}": "ok" for n in range(6)})
    assert len(project.run(urls, output={"format": "text"}, expect={}).records) == 6
