"""Paging ends when the site says so."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.shop import page
from tests.support.site import Reply, in_turn, json_reply
from webscraper_node import ConfigError, RefusedError, RunError, run

JSON = {"format": "json", "rows": "items"}
FIELDS = {"format": "fields", "rows": "li", "fields": {"n": "b"}}
CURSOR = {"method": "cursor", "json_path": "next"}


def answer(items, following=None, **more):
    return json_reply({"items": items, "next": following} | more)


def listing(*numbers, following=None):
    return "".join(f"<li><b>{n}</b>" for n in numbers) + (
        f'</li><a rel=next href="{following}">' if following else ""
    )


def paged(project, site, paging, path="/", output=JSON, **sections):
    return project.run([site.url(path)], source={"paging": paging}, output=output, **sections)


def cause(result):
    assert (result.records, result.ledger[0]["reason"]) == ([], "paging_failed")
    return result.ledger[0]["detail"]


def test_an_empty_page_that_names_a_next_one_is_not_the_end(project, site):
    site.serve(
        {
            "/": answer([], "a"),
            "/?cursor=a": answer([1], "b"),
            "/?cursor=b": answer([], "c"),
            "/?cursor=c": answer([2]),
        }
    )
    assert paged(project, site, CURSOR).column("value") == [1, 2]


@pytest.mark.parametrize("last", [answer([], "s"), answer([3], "s")], ids=["empty", "the last again"])
def test_a_scroll_goes_on_under_one_cursor_also_when_it_is_incremental(project, site, last):
    for change in ("new", "unchanged"):
        site.serve({"/": answer([1], "s"), "/?cursor=s": in_turn(answer([2], "s"), answer([3], "s"), last)})
        result = paged(project, site, CURSOR, incremental=True)
        assert (result.column("value"), result.column("_change")) == ([1, 2, 3], [change] * 3)


def test_a_broken_scroll_is_not_resumed_with_a_gap(project, site):
    site.serve(
        {
            "/": answer([1], "s"),
            "/?cursor=s": in_turn(answer([2], "s"), Reply(status=500), answer([4], "s"), answer([])),
        }
    )
    node = project.node([site.url()], source={"paging": CURSOR}, output=JSON)
    for start, message in (("auto", "http_500"), ("resume", "cannot be resumed")):
        with pytest.raises(RunError, match=message):
            run(node, start=start)


@pytest.mark.parametrize("cursor", [lambda: "a", iter("abcdef").__next__], ids=["its own", "a new one"])
def test_an_ignored_cursor_fails(project, site, cursor):
    site["/"] = lambda request: answer([1, 2], cursor())
    assert "may ignore the cursor" in cause(paged(project, site, CURSOR))


@pytest.mark.parametrize(
    "second",
    [Reply(status=404), page("<h1>Site maintenance</h1>"), page("<p>Huolto</p>"), json_reply({"a": 1}), ""],
    ids=range(5),
)
def test_a_named_page_that_gives_nothing_breaks_the_chain(project, site, second):
    site.serve({"/": listing(1, following="/2"), "/2": second})
    assert "page 2 gave" in cause(paged(project, site, {"method": "next_link"}, output=FIELDS))


@pytest.mark.parametrize("second", [{"Note": "slow down"}, {"data": None, "errors": [{"message": "x"}]}])
def test_an_error_body_is_not_the_end_of_counted_pages(project, site, second):
    site.serve({"/1": answer([1]), "/2": json_reply(second)})
    assert "unexpected_answer" in cause(paged(project, site, {"method": "step"}, "/{page}"))


@pytest.mark.parametrize(
    "end", [json_reply({"detail": "Invalid page."}), page("<h1>Page not found</h1>")], ids=range(2)
)
def test_counted_pages_may_end_with_a_404_in_words(project, site, end):
    is_json = isinstance(end, Reply)
    site.serve({"/1": answer([1]) if is_json else listing(1), "/2": end})
    result = paged(project, site, {"method": "step"}, "/{page}", JSON if is_json else FIELDS)
    assert (len(result.records), result.report.losses()) == (1, [])


@pytest.mark.parametrize("hole", [Reply(status=404), answer([])], ids=["404", "empty"])
def test_a_hole_in_counted_pages_is_found_by_the_page_after_it(project, site, hole):
    site.serve({f"/{n}": answer([n]) for n in (1, 2, 3)})
    paged(project, site, {"method": "step"}, "/{page}")
    site["/2"] = hole
    assert "page 3 still has rows" in cause(paged(project, site, {"method": "step"}, "/{page}"))


def test_a_new_link_header_on_an_unchanged_last_page_is_seen(project, site):
    def first(link):
        return lambda request: (
            Reply(status=304, headers=link)
            if request.headers["If-None-Match"]
            else json_reply([1], headers={"ETag": '"1"'} | link)
        )

    for link, values in (({}, [1]), ({"Link": "</2>; rel=next"}, [1, 2])):
        site.serve({"/": first(link), "/2": json_reply([2])})
        assert (
            paged(project, site, {"method": "next_link"}, output={"format": "json"}, incremental=True).column(
                "value"
            )
            == values
        )


def test_pages_whose_chosen_fields_are_equal_are_no_repeat(project, site):
    site.serve({f"/{n}": f"<p>Page {n}</p><li><b>ok</b> order {min(n, 3)}" for n in range(1, 9)})
    assert len(paged(project, site, {"method": "step"}, "/{page}", FIELDS).records) == 3
    site.serve({f"/{n}": answer([{"id": min(n, 3), "s": "ok"}], page=n) for n in range(1, 9)})
    assert (
        len(paged(project, site, {"method": "step"}, "/{page}", JSON | {"rows": "items[].{s: s}"}).records)
        == 3
    )


@pytest.mark.parametrize("total", ["meta.count", "header:X-Total-Count"])
def test_a_total_shows_that_the_server_capped_the_pages(project, site, total):
    def capped(request):
        start = int(parse_qs(urlsplit(request.path).query)["from"][0])
        body = {"items": list(range(230))[start : start + 50], "meta": {"count": 230}}
        return Reply(json.dumps(body), content_type="application/json", headers={"X-Total-Count": 230})

    site["/"] = capped
    paging = {"method": "step", "start": 0, "total": total}
    detail = cause(paged(project, site, paging | {"step": 100}, "/?from={page}"))
    assert "gave 130 rows, but the site says that there are 230; source.paging.step is 100" in detail
    assert len(paged(project, site, paging | {"step": 50}, "/?from={page}").records) == 230


def test_a_total_on_a_page_is_read_by_a_selector_and_must_be_there(project, site):
    site["/"] = "<p class=of>1 to 2 of 1,497</p>" + listing(1, 2)
    assert "there are 1,497" in cause(
        paged(project, site, {"method": "next_link", "total": ".of"}, output=FIELDS)
    )
    assert "finds no number" in cause(
        paged(project, site, {"method": "next_link", "total": ".x"}, output=FIELDS)
    )
    with pytest.raises(ConfigError, match="counts rows"):
        paged(project, site, {"method": "next_link", "total": ".of"}, output={"format": "text"})


def test_a_first_page_without_a_link_is_a_warning_unless_the_pager_is_known_to_work(project, site):
    urls = site.serve({"/short": listing(1), "/long": listing(2, following="/2"), "/2": listing(3)})

    def warnings(urls):
        return project.run(urls, source={"paging": {"method": "next_link"}}, output=FIELDS).report.warnings()

    assert "no link to a next one" in warnings(urls[:1])[0]
    assert warnings(urls[:2]) == []


@pytest.mark.parametrize(
    ("paging", "path"), [({"method": "step"}, "/{page}"), ({"method": "next_link"}, "/1")]
)
def test_a_repeat_is_the_end_only_if_the_page_after_it_has_nothing_new(project, site, paging, path):
    site.serve({f"/{n}": listing(0, min(n, 2), following=f"/{n + 1}") for n in range(1, 6)})
    assert paged(project, site, paging, path, FIELDS).column("n") == [0, 1, 0, 2]
    site["/4"] = listing(4)
    assert "page 4 still has rows" in cause(paged(project, site, paging, path, FIELDS))


def test_a_link_that_leads_back_is_the_end_only_if_the_earlier_next_page_is_gone(project, site):
    site.serve({f"/{n}": listing(n, following=f"/{n % 3 + 1}") for n in (1, 2, 3)})
    node = ({"method": "next_link"}, "/1", FIELDS)
    assert paged(project, site, *node).column("n") == [1, 2, 3]
    site["/2"] = listing(2, following="/1")
    with pytest.raises(RefusedError, match="page 3 still has rows"):
        run(project.node([site.url("/1")], source={"paging": node[0]}, output=FIELDS))
    site["/3"] = Reply(status=404)
    assert paged(project, site, *node).column("n") == [1, 2]
