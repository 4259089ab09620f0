import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.site import Reply, json_reply
from tests.support.tables import table
from webscraper_node import ConfigError, RunError

TABLE = {"format": "table"}
JSON = {"format": "json", "rows": "items"}


def page(number, more=""):
    return table("<th>n<th>name", *(f"<td>{n}<td>item {n}" for n in (2 * number - 1, 2 * number))) + more


def stepped(project, site, paths=("/list/{page}",), output=TABLE, expect=None, **paging):
    source = {"paging": {"method": "step"} | paging}
    return project.run(
        site.urls(*paths), source=source, output=output, **{"expect": expect} if expect else {}
    )


@pytest.fixture
def three_pages(site):
    site.serve({f"/list/{number}": page(number) for number in (1, 2, 3)})


@pytest.mark.parametrize(
    ("past_the_end", "why"),
    [
        (Reply(status=404), "missing"),
        (table("<th>n<th>name"), "empty"),
        ("No results", "empty"),
        (page(1), "repeats"),
        (page(3), "repeats"),
    ],
    ids=["404", "empty table", "no table", "first again", "last again"],
)
def test_paging_gives_every_row_once_and_says_why_it_stopped(project, site, three_pages, past_the_end, why):
    site["/list/4"] = past_the_end
    result = stepped(project, site)
    assert (result.column("n"), result.column("_row")) == ([1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5])
    assert (len(site.paths), result.report.counts["failed"]) == (5 if why == "repeats" else 4, 0)
    assert why in result.ledger[3]["detail"]


def test_records_keep_the_order_of_list_then_page_then_row(project, site):
    site.serve({"/a?from=0": Reply(page(1), delay=0.2), "/a?from=50": page(2), "/b?from=0": page(1)})
    result = stepped(project, site, ["/a?from={page}", "/b?from={page}"], start=0, step=50)
    assert list(zip(result.column("n"), result.column("_row"), strict=True)) == [
        (1, 0),
        (2, 1),
        (3, 2),
        (4, 3),
        (1, 0),
        (2, 1),
    ]


def serve_by_offset(site, rows, size):
    """A row of None takes a place, and is not shown."""

    def answer(request):
        start = int(parse_qs(urlsplit(request.path).query)["from"][0])
        return json_reply({"items": [{"n": n} for n in rows[start : start + size] if n is not None]})

    site["/"] = answer


@pytest.mark.parametrize(("count", "size", "step"), [(10, 2, 5), (70, 10, 100), (120, 10, 11), (22, 10, 20)])
def test_a_server_whose_pages_are_smaller_than_the_step_fails_the_chain(project, site, count, size, step):
    serve_by_offset(site, range(count), size)
    result = stepped(project, site, ["/?from={page}"], JSON, start=0, step=step)
    assert result.records == []
    assert f"set source.paging.step to {size}" in result.ledger[0]["detail"]


@pytest.mark.parametrize("rows", [range(5), [n if n % 6 else None for n in range(30)], [*range(5), None, 6]])
def test_short_pages_that_leave_no_gap_pass(project, site, rows):
    serve_by_offset(site, rows, 6)
    result = stepped(project, site, ["/?from={page}"], JSON, start=0, step=6)
    assert (result.column("n"), result.report.warnings()) == ([n for n in rows if n is not None], [])


def test_pages_whose_columns_differ_are_aligned_by_name(project, site):
    site.serve(
        {"/list/1": table("<th>a<th>b", "<td>a1<td>b1"), "/list/2": table("<th>c<th>a", "<td>c2<td>a2")}
    )
    assert [(r["a"], r["b"], r["c"]) for r in stepped(project, site).records] == [
        ("a1", "b1", None),
        ("a2", None, "c2"),
    ]
    cells = stepped(project, site, output=TABLE | {"layout": "cells"}).records
    assert sorted((c["row"], c["column"], c["value"]) for c in cells) == [
        (0, 0, "a1"),
        (0, 1, "b1"),
        (1, 0, "a2"),
        (1, 2, "c2"),
    ]


@pytest.mark.parametrize(
    "trouble", [Reply(status=500), Reply(status=403), 'a,b\n"open,1\nx,2\n'], ids=range(3)
)
def test_an_error_in_the_middle_fails_that_chain_and_no_other(project, site, three_pages, trouble):
    site.serve({"/list/3": trouble, "/other/1": page(9)})
    result = stepped(project, site, ["/list/{page}", "/other/{page}"])
    assert (result.column("n"), result.report.records) == ([17, 18], 2)
    assert result.reason(site.url("/list/1")) == "paging_failed"


def test_reaching_max_pages_is_an_error_unless_it_is_accepted(project, site, three_pages):
    with pytest.raises(RunError, match="max_pages_ok=true"):
        stepped(project, site, max_pages=2)
    result = stepped(project, site, max_pages=2, max_pages_ok=True)
    assert (result.column("n"), result.report.cut_off) == ([1, 2, 3, 4], {"max_pages": 1})


@pytest.mark.parametrize("format_", ["markdown", "text", "tags_json"])
def test_a_page_is_a_repeat_if_its_included_parts_are(project, site, format_):
    site.serve({f"/list/{n}": f"<nav>Page {n}</nav><main>item {min(n, 2)}</main>" for n in range(1, 9)})
    assert len(stepped(project, site, output={"format": format_, "include_tags": "main"}).records) == 2


def test_step_paging_needs_its_placeholder(project, site):
    with pytest.raises(ConfigError, match=r"needs \{page\}"):
        stepped(project, site, ["/list"])


@pytest.mark.parametrize(
    ("paging", "reply"),
    [
        ({}, lambda body, target: f'{body}<a rel="nofollow Next" href="{target}">'),
        (
            {},
            lambda body, target: Reply(
                body, headers={"Link": f'</1>; rel="prev", <{target}>; title="a, b"; rel="next"'}
            ),
        ),
        ({"selector": "li.next"}, lambda body, target: f'{body}<li class=next><a href="{target}">'),
        ({"selector": "//a[.='More']/@href"}, lambda body, target: f'{body}<a href="{target}">More</a>'),
    ],
)
@pytest.mark.parametrize("output", [TABLE, {"format": "text"}])
def test_next_links_are_followed_until_they_end_or_loop(project, site, paging, reply, output):
    site.serve({"/1": reply(page(1), "2"), "/2": reply(page(2), "3"), "/3": reply(page(3), "1")})
    result = project.run([site.url("/1")], source={"paging": {"method": "next_link"} | paging}, output=output)
    assert site.paths == ["/1", "/2", "/3"]
    assert (len(result.records), result.ledger[-1]["reason"]) == (6 if output is TABLE else 3, "last_page")


def test_a_next_link_that_may_not_be_followed_is_not_the_last_page(project, site, new_site):
    other = new_site()
    site["/"] = page(1, f'<a rel=next href="{other.url()}">')
    result = project.run([site.url()], source={"paging": {"method": "next_link"}}, output=TABLE)
    assert (result.records, result.reason(site.url()), other.requests) == ([], "paging_failed", [])


def test_a_next_url_in_the_body_is_followed_for_each_row_of_parameters(project, site):
    for key in "ab":
        site.serve(
            {
                f"/{key}": json_reply({"items": [1], "next": f"/{key}?p=2"}),
                f"/{key}?p=2": json_reply({"items": [2]}),
            }
        )
    source = {
        "url": site.url("/{key}"),
        "parameters": [{"key": "a"}, {"key": "b"}],
        "paging": {"method": "next_link", "json_path": "next"},
    }
    result = project.run(method="template", source=source, output=JSON)
    assert [(r["key"], r["value"]) for r in result.records] == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]


@pytest.mark.parametrize(
    ("settings", "parameter", "cursor_of"),
    [
        ({}, "after", lambda request: parse_qs(urlsplit(request.path).query).get("after", [None])[0]),
        (
            {"http_method": "POST", "form": {"q": "x"}},
            "after",
            lambda request: parse_qs(request.body.decode()).get("after", [None])[0],
        ),
        (
            {"http_method": "POST", "body": {"v": {"n": 1}}},
            "v.after",
            lambda request: json.loads(request.body)["v"].get("after"),
        ),
    ],
    ids=["query", "form", "body"],
)
def test_a_cursor_is_passed_back_as_it_came(project, site, settings, parameter, cursor_of):
    pages = {None: ([1], "a+b/=&"), "a+b/=&": ([2], "c"), "c": ([3], None)}
    site["/api"] = lambda request: json_reply(
        dict(zip(("items", "next"), pages[cursor_of(request)], strict=True))
    )
    paging = {"method": "cursor", "json_path": "next", "parameter": parameter}
    result = project.run(
        method="template", source={"url": site.url("/api?size=1"), "paging": paging} | settings, output=JSON
    )
    assert result.column("value") == [1, 2, 3]
    assert all("size=1" in path for path in site.paths)


def test_payloads_are_paged_until_one_lists_nothing(project, site):
    site["/api"] = lambda request: json_reply(
        {"page": (n := json.loads(request.body)["page"]), "items": [n][: n < 3]}
    )
    source = {
        "url": site.url("/api"),
        "http_method": "post",
        "body": {"page": "{page}"},
        "paging": {"method": "step"},
    }
    assert len(project.run(method="template", source=source, output={"format": "payload"}).records) == 2


def test_a_preview_reads_only_the_first_pages_of_the_first_chain(project, site, three_pages):
    urls = site.urls("/list/{page}", "/other/{page}")
    sample = project.preview(
        urls, source={"paging": {"method": "step"}}, output=TABLE, preview={"max_records": 3}
    )
    assert ([record["n"] for record in sample.records], site.paths) == ([1, 2, 3], ["/list/1", "/list/2"])
