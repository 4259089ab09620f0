"""Lists that shrink while they are read, and those that end before their own count."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.databases import TABLE
from tests.support.site import Reply, json_reply
from webscraper_node import RefusedError, run

PAGING = {
    "step": {"method": "step", "start": 0, "step": 10},
    "next_link": {"method": "next_link", "json_path": "next"},
    "cursor": {"method": "cursor", "json_path": "cursor", "parameter": "at"},
}


class Api:
    """Pages of ten rows by offset. `before` has what happens just before an offset is first asked for."""

    def __init__(self, project, site):
        self.project, self.site = project, site
        self.ids, self.before, self.ends_at = list(range(35)), {}, None
        self.facts = lambda: {"meta": {"total": len(self.ids)}}
        self.headers = dict
        site["/"] = self.answer

    def answer(self, request):
        at = int(dict(parse_qsl(urlsplit(request.path).query)).get("at", 0))
        self.before.pop(at, lambda: None)()
        ids = self.ids[: self.ends_at]
        following = at + 10 if ids[at + 10 :] else None
        rows = [{"id": n, "seen": len(self.site.requests)} for n in ids[at : at + 10]]
        links = {"next": following and f"/?at={following}", "cursor": following}
        return json_reply({"items": rows} | links | self.facts(), headers=self.headers())

    def delete(self, *ids, at):
        self.before[at] = lambda: [self.ids.remove(n) for n in ids]

    def node(self, method="cursor", rows="items", paging=None, **sections):
        url = self.site.url("/?at={page}" if method == "step" else "/")
        source = {"paging": PAGING[method] | (paging or {})}
        return self.project.node([url], source=source, output={"format": "json", "rows": rows}, **sections)

    def __call__(self, *arguments, **settings):
        self.report = run(self.node(*arguments, **settings))
        return sorted(self.report.dataset.to_arrow()["id"].to_pylist())


@pytest.fixture
def api(project, site):
    return Api(project, site)


@pytest.mark.parametrize("paging", [{}, {"total": "meta.total"}])
@pytest.mark.parametrize("method", PAGING)
def test_a_deleted_row_hides_no_other(api, method, paging):
    api.delete(3, 9, at=10)
    api.delete(34, at=20)
    assert api(method, paging=paging) == list(range(34))
    assert api.report.warnings() == []


def test_a_merge_keeps_the_row_that_moved_also_when_a_later_run_fails(api, sqlite):
    settings = {"destination": {"table": TABLE, "mode": "merge", "key": "id"}, "http": {"retries": 0}}
    api.facts, api.headers = dict, lambda: {"X-Total-Count": len(api.ids)}
    api("step", **settings)
    api.delete(0, at=20)
    assert api("step", **settings) == list(range(35))
    api.site["/"] = Reply(status=500)
    assert api("step", expect={"max_failed": 1, "min_records": 0}, **settings) == list(range(35))
    api.site["/"] = api.answer
    assert api("step", **settings) == list(range(1, 35))


def test_a_list_that_moves_by_more_than_a_page_fails(api):
    api.delete(*range(12), at=20)
    with pytest.raises(RefusedError, match="changed too much"):
        api()


def test_a_count_of_this_page_or_of_the_rest_costs_no_request(api, site):
    api.facts = lambda: {"total": 35 - 10 * (len(site.paths) - site.paths.count("/robots.txt") - 1)}
    assert (api(), api.report.warnings()) == (list(range(35)), [])
    assert len(set(site.paths)) == len(site.paths)


@pytest.mark.parametrize("ends_at", [10, 20])
@pytest.mark.parametrize("method", PAGING)
def test_an_end_at_a_full_page_is_not_believed_against_the_count(api, method, ends_at):
    api.ends_at = ends_at
    with pytest.raises(RefusedError, match=r"the site counts 35 in meta.total"):
        api(method)
    assert len(api(method, paging={"max_pages_ok": True})) == ends_at


def test_a_count_that_was_right_also_catches_an_end_at_a_short_page(api):
    api()
    api.ends_at = 24
    with pytest.raises(RefusedError, match="the site counts 35"):
        api()


def test_a_count_that_is_always_too_high_refuses_nothing(api):
    api.facts = lambda: {"count": 90}
    for size in (35, 30, 30):
        api.ids = list(range(size))
        assert api() == api.ids
        assert "counts 90 in count" in api.report.warnings()[0]


@pytest.mark.parametrize(
    ("facts", "settings"),
    [
        ({"total": {"value": 90, "relation": "gte"}}, {}),
        ({"user": {"count": 90}}, {}),
        ({"total": 30}, {"rows": "items[:5]"}),
        ({"total": 30}, {"paging": {"json_path": "items[-1].id < `15` && cursor"}}),
    ],
)
def test_a_count_of_something_else_is_no_evidence(api, facts, settings):
    api.ids, api.facts = list(range(30)), lambda: facts
    assert api(**settings)
    assert api.report.warnings() == []


def test_an_answer_that_says_there_is_more_is_no_end(api):
    api.facts = lambda: {"has_more": True}
    with pytest.raises(RefusedError, match="page 4 says that there are more rows"):
        api()


@pytest.mark.parametrize("method", ["next_link", "cursor"])
def test_the_page_that_came_next_in_the_last_run_is_asked_for(api, site, method):
    api.facts = dict
    api(method)
    site["/?at=20"] = json_reply({"items": [{"id": n} for n in range(20, 30)], "next": None, "cursor": None})
    with pytest.raises(RefusedError, match="page 4 still has rows"):
        api(method)
    api.ids = list(range(30))
    assert api(method) == api.ids


def test_a_total_of_0_past_the_end_does_not_excuse_missing_rows(api, site):
    site["/?at=20"] = json_reply({"items": [], "meta": {"total": 0}})
    with pytest.raises(RefusedError, match="says that there are 35"):
        api("step", paging={"total": "meta.total"})


@pytest.mark.parametrize("paging", [{}, {"total": "meta.total"}])
@pytest.mark.parametrize("method", PAGING)
def test_a_new_row_doubles_no_other(api, method, paging):
    api.ids = list(range(28))
    for offset in (10, 20, 30):
        api.before[offset] = lambda: api.ids.insert(0, api.ids[0] - 1)
    assert (api(method, paging=paging, incremental=True), api.report.records) == (list(range(28)), 28)
    assert api(method, paging=paging, incremental=True) == api.ids


def test_moved_rows_are_the_same_in_a_resumed_run(api):
    api.before[10] = lambda: api.ids.insert(0, -1)
    api.delete(2, at=20)
    with pytest.raises(RefusedError):
        api(expect={"min_records": 99})
    api.site["/"] = Reply(status=500)
    assert sorted(run(api.node(), start="resume").dataset.to_arrow()["id"].to_pylist()) == list(range(35))
