"""Answers with status 200 that are not what was asked for, and their honest twins."""

import pytest

from tests.support.shop import page
from tests.support.site import Reply, json_reply, links, redirect
from webscraper_node import RefusedError, open_dataset, run

FORM = "<form><input name=user><input type=password name=p></form>"
ERROR_PAGES = [
    page("<h1>Down for maintenance</h1><p>Come back at noon.</p>"),
    page("<h1>Oops!</h1><p>We can't find that page.</p>"),
    page("<h2>Sorry</h2><p>Something went wrong.</p>"),
    page("<p>Gone fishing.</p>", "404 - Page Not Found | Tea shop"),
    page("<h1>Tea shop</h1><p>We're currently down for maintenance.</p>"),
    "<title>Request Rejected</title>The requested URL was rejected. Please consult with your administrator.",
    "<h1>Wartungsarbeiten</h1><p>Bitte haben Sie Geduld.</p>",
    "<h1>Error establishing a database connection</h1>",
    Reply("Too many requests, please try again later.", content_type="text/plain"),
]
SHORT_PAGES = {
    "/errors/404": "<h1>404 Not Found</h1><p>The server has no such page.</p>",
    "/services": "<h1>Maintenance</h1><p>We service kettles of any make, once a year.</p>",
    "/mug": "<h1>Mug</h1><p>$5</p><p>Reviews are temporarily unavailable. Try again later.</p>",
    "/cup": f"<div><h2>Sign in</h2>{FORM}</div><h1>Cup</h1><p>Holds 200 ml.</p>",
    "/pot": f"<title>Pot - log in for offers</title><h1>Pot</h1><p>€12</p><p>Please log in to continue.</p>{FORM}",
    "/q/1": "<h1>FAQ</h1><h2>I was logged out</h2><p>Your session has expired. Log in again to continue.</p>",
    "/t/2": '<title>CAPTCHA</title><h1 id="captcha">CAPTCHA</h1><p>A test that tells people from programs.</p>',
}
ERROR_BODIES = [
    {"Note": "Our standard API call frequency is 5 calls per minute."},
    {"Error Message": "Invalid API call."},
    {"error": {"code": 17, "message": "Nope"}},
    {"data": None, "errors": [{"message": "Boom"}]},
    {"success": False, "items": []},
    {"meta": {"code": 429}},
    {"status": "error", "message": "Unknown symbol"},
    {"symbol": "MMM", "price": None, "error": "Rate limit exceeded"},
]
DATA = [
    {"id": 1, "error": "disk full"},
    {"id": 1, "title": "Add a rate limit", "message": "Rate limit the login form"},
    {"job": 1, "took": 4, "error": "Rate limit exceeded"},
    {"note": "buy milk"},
    {"status": "ok", "message": "Hello"},
    {"error": None, "result": {"price": 3}},
]


def reasons(project, urls, **sections):
    return [line["reason"] for line in project.run(urls, **sections).ledger]


@pytest.mark.parametrize("output", [{"format": "markdown"}, {"format": "payload"}])
def test_error_pages_fail_and_short_pages_do_not(project, site, output):
    urls = site.serve({f"/{n}": each for n, each in enumerate(ERROR_PAGES)} | SHORT_PAGES)
    expected = ["unexpected_answer"] * len(ERROR_PAGES) + [None] * len(SHORT_PAGES)
    assert reasons(project, urls, output=output) == expected
    assert not any(reasons(project, urls, output=output, browser={"accept": "unexpected_answer"}))


@pytest.mark.parametrize(
    "output", [{"format": "json"}, {"format": "json", "rows": "items"}, {"format": "payload"}]
)
def test_json_error_bodies_fail(project, site, output):
    urls = site.serve({f"/{n}": json_reply(body) for n, body in enumerate(ERROR_BODIES)})
    assert set(reasons(project, urls, output=output)) == {"unexpected_answer"}


@pytest.mark.parametrize("body", DATA)
def test_data_that_has_the_words_of_an_error_is_kept(project, site, body):
    assert reasons(project, site.serve({"/": json_reply(body)}), output={"format": "json"}) == [None]


def test_output_error_fails_an_answer_that_has_rows_too_and_the_ledger_quotes_it(project, site):
    urls = site.serve(
        {
            "/a": json_reply({"items": [1], "faults": ["shard 3 is down"]}),
            "/b": json_reply({"items": [2], "faults": []}),
        }
    )
    result = project.run(urls, output={"format": "json", "rows": "items", "error": "faults"})
    assert (result.column("value"), "shard 3 is down" in result.ledger[0]["detail"]) == ([2], True)


@pytest.mark.parametrize("note", [{"Note": "hello"}, {"viesti": "hidasta"}])
def test_a_note_in_a_poll_is_no_row_and_no_column(project, site, note):
    site.serve({f"/{n}": json_reply(note if n < 6 else {"id": n, "price": 2}) for n in range(10)})
    source = {"url": site.url("/{n}"), "parameters": [{"n": n} for n in range(10)]}
    result = project.run(method="template", source=source, output={"format": "json"})
    assert (result.column("id"), result.report.counts["failed"]) == ([6, 7, 8, 9], 6)
    assert not note.keys() & result.report.columns.keys()


@pytest.mark.parametrize(
    "answer", [{"path": "/a"}, {"status": "shipped", "title": "Tea"}, {"n": 1, "type": "a"}]
)
def test_a_poll_whose_keys_are_those_of_an_envelope_runs_again(project, site, answer):
    site.serve({f"/{n}": json_reply(answer) for n in range(3)})
    source = {"url": site.url("/{n}"), "parameters": [{"n": n} for n in range(3)]}
    for _ in range(2):
        report = project.run(
            method="template", source=source, output={"format": "json"}, expect={"max_fill_drop": 0.5}
        ).report
        assert (report.records, report.counts["failed"]) == (3, 0)


def test_equal_answers_of_an_api_and_equal_parts_of_pages_are_data(project, site):
    urls = site.serve({f"/{n}": json_reply({"in_stock": True}) for n in range(8)})
    assert not any(reasons(project, urls, output={"format": "json"}))
    site.serve({f"/{n}": f"<h1>Tea {n}</h1><b>In stock</b>" for n in range(8)})
    assert not any(reasons(project, urls, output={"include_tags": "b"}))


def test_a_page_without_rows_is_normal_in_a_crawl_until_it_has_had_some(project, site):
    site.serve(
        {"/": links("/a", "/b", "/out"), "/a": "<p class=t>1", "/b": "<p class=t>2", "/out": redirect("/")}
    )
    node = {"method": "recursive", "output": {"format": "fields", "rows": ".t", "fields": {"n": {}}}}
    assert reasons(project, [site.url()], **node) == ["no_rows", None, None, "duplicate"]
    site["/b"] = "<p class=u>2"
    assert reasons(project, [site.url()], **node) == ["no_rows", None, "unexpected_answer", "duplicate"]


@pytest.mark.parametrize(
    ("output", "full", "empty"),
    [
        ({"format": "json", "rows": "items"}, json_reply({"items": [1, 2, 3]}), json_reply({"items": []})),
        (
            {"format": "json", "rows": "items"},
            json_reply({"items": [1, 2, 3]}),
            json_reply({"totalItems": 0}),
        ),
        ({"format": "table"}, "<table><tr><th>a<tr><td>1</table>", "<table><tr><th>a<th>b</table>"),
        (
            {"format": "fields", "rows": "li", "fields": {"a": {}}},
            "<ul><li>1<li>2</ul>",
            "<h1>Open</h1><ul></ul>",
        ),
        (
            {"format": "fields", "rows": "li", "fields": {"a": {}}},
            "<ul><li>1</ul>",
            page("No open incidents."),
        ),
    ],
)
def test_a_short_list_may_empty(project, site, output, full, empty):
    node = project.node(site.serve({"/": full}), output=output, incremental=True)
    run(node)
    site["/"] = empty
    report = run(node)
    assert (report.records, report.losses(), report.warnings()) == (0, [], [])


def test_a_list_that_is_gone_without_a_word_is_refused_once_and_accepting_ends_that(project, site):
    output = {"format": "fields", "rows": "li", "fields": {"a": {}}}
    node = project.node(site.serve({"/": "<ul><li>1<li>2</ul>"}), output=output, incremental=True)
    run(node)
    site["/"] = "<h1>Today</h1>"
    with pytest.raises(RefusedError, match="would delete at least 2 records"):
        run(node)
    assert (run(node, accept=True).records, run(node).records) == (0, 0)


def test_a_one_off_override_does_not_disarm_the_guards(project, site):
    urls = site.serve({"/": links(*(f"/{n}" for n in range(30)))} | {f"/{n}": f"page {n}" for n in range(30)})
    plain, small = (project.node(urls[:1], "recursive", source) for source in ({}, {"max_urls": 3}))
    run(plain)
    for _ in range(21):  # more than are kept under runs/
        run(small)
    site["/"] = "<p>Sivusto on huollossa.</p>"
    with pytest.raises(RefusedError, match="fell from 31 to 0"):
        run(plain)
    assert len(open_dataset(plain).to_arrow()) == 3


def test_a_failure_that_is_always_there_does_not_make_a_small_loss_suspect(project, site):
    site.serve({f"/{n}": f"page {n}" for n in range(9)} | {"/private": Reply(status=403)})
    node = project.node([site.url()], "recursive")
    for count in (9, 6):
        site["/"] = links("/private", *(f"/{n}" for n in range(count)))
        assert run(node).records == count + 1


def test_a_merge_is_refused_when_an_edit_would_cost_a_failed_page_its_rows(project, site, sqlite):
    urls = site.serve({f"/{n}": f"page {n}" for n in range(3)})
    destination = {"table": {"connection": "warehouse", "name": "t"}, "mode": "merge", "key": "url"}
    run(project.node(urls, destination=destination))
    site["/1"] = Reply(status=403)
    with pytest.raises(RefusedError, match="1 earlier record cannot be kept"):
        run(project.node(urls, destination=destination, output={"format": "text"}))
    assert sqlite("SELECT count(*) FROM t") == [(3,)]


@pytest.mark.parametrize(
    "doubtful",
    ["<div id=app></div>", "<p>Huolto</p>", "<p>Huolto 10:15:0{n}, 18.5f3a{n}c17.1798761600.2b</p>"],
    ids=["blank", "a notice", "a notice with a reference"],
)
def test_a_crawl_keeps_the_records_of_pages_that_it_read_and_then_doubted(project, site, doubtful):
    site.serve({"/": links("/0", "/1", "/2", "/3")} | {f"/{n}": f"page {n}" for n in range(4)})
    node = project.node([site.url()], "recursive", incremental=True)
    run(node)
    site.serve({f"/{n}": doubtful.format(n=n) for n in range(3)})
    site.serve({"/": links(*(f"/{n}" for n in range(6))), "/4": "page 4", "/5": "page 5"})
    for _ in range(2):
        report = run(node)
        assert (report.records, report.changes["stale"], report.changes["removed"]) == (7, 3, 0)


def test_a_sitemap_that_comes_with_no_body_removes_nothing(project, site):
    site.serve({f"/{n}": f"page {n}" for n in range(2)})
    urls = site.serve(
        {f"/{n}.xml": f"<urlset><url><loc>{site.url(f'/{n}')}</loc></url></urlset>" for n in range(2)}
    )
    node = project.node(urls, "sitemap", incremental=True)
    run(node)
    site["/1.xml"] = ""
    report = run(node)
    assert (report.records, report.reasons[0].reason) == (2, "bad_sitemap")


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_failures_that_were_accepted_do_not_refuse_again_but_new_ones_do(project, site, mode):
    urls = site.serve({f"/{n}": Reply(status=403) if n < 3 else f"page {n}" for n in range(5)})
    node = project.node(urls, destination={"mode": mode}, expect={"max_failed": 0.5})
    with pytest.raises(RefusedError, match="3 of 5 pages failed"):
        run(node)
    assert (run(node, accept=True).records, run(node).counts["failed"]) == (2, 3)
    site["/3"] = Reply(status=403)
    with pytest.raises(RefusedError, match="4 of 5 pages failed"):
        run(node)


@pytest.mark.parametrize(("texts", "failures"), [(["Sencha", "Oolong"], 0), (["Palaamme pian"] * 2, 12)])
def test_the_versions_of_a_manual_may_share_short_pages_but_not_one_notice(project, site, texts, failures):
    pages = {
        f"/v{version}/part{part}.html": page(f"<h1>{text}</h1><p>{text} is the subject here.</p>")
        for version in range(6)
        for part, text in enumerate(texts)
    }
    assert project.run(site.serve(pages)).report.counts["failed"] == failures


MENU = "<nav>" + links("/", "/teas", "/pots", "/about") + "</nav>"
LONG = "<p>" + "Sencha is a green tea from Japan. " * 40


@pytest.mark.parametrize("incremental", [True, False])
@pytest.mark.parametrize(
    ("before", "now"),
    [
        (LONG, "<title>Huolto</title><h1>Huoltokatko</h1><p>Palaamme pian. <a href=/>Etusivu</a>"),
        (MENU + "<p>Sencha", "<p>Karbantartás <a href=https://status.test/>állapot</a>"),
        (LONG, Reply("Huoltokatko", content_type="text/plain")),
    ],
    ids=["long", "short with menus", "plain text"],
)
def test_one_notice_in_any_language_does_not_replace_a_full_page(project, site, before, now, incremental):
    urls = site.serve({"/tea": before} | {f"/{n}": f"{MENU}<p>Pot {n}" for n in range(20)})
    node = project.node(urls, incremental=incremental)
    run(node)
    site["/tea"] = now
    for _ in range(2):
        report = run(node)
        contents = report.dataset.to_arrow()["content"].to_pylist()
        assert (report.counts["failed"], len(contents)) == (1, 20 + incremental)
        assert any("Sencha" in content for content in contents) == incremental
    assert [run(node, accept=accept).counts["failed"] for accept in (True, False)] == [0, 0]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (MENU + LONG, MENU + "<p>Poistunut valikoimasta"),
        ("<p>Avoinna tänään", "<p>Suljettu"),
        (Reply("line\n" * 900, content_type="text/plain"), Reply("line", content_type="text/plain")),
    ],
    ids=["in its layout", "always short", "a log"],
)
def test_a_page_may_become_short(project, site, before, now):
    node = project.node(site.serve({"/tea": before}), incremental=True)
    run(node)
    site["/tea"] = Reply("down", status=500)
    run(node, accept=True)
    site["/tea"] = now
    assert run(node).counts["failed"] == 0
