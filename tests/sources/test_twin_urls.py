"""One record a page, however many URLs lead to it."""

from itertools import count

import pytest

from tests.support.pages import SITE, extract
from tests.support.site import Reply, links
from webscraper_node.text.tracking import without_tracking

OUTPUTS = [{}, {"format": "fields", "fields": {"text": "p"}}]


def canonical(target, body):
    return f'<link rel=canonical href="{target}">{body}'


@pytest.mark.parametrize(
    ("url", "clean"),
    [
        ("/a?utm_source=x&UTM_Medium=y", "/a"),
        ("/a?b=%7e&gclid=1&a&PHPSESSID=f0#/view", "/a?b=%7e&a#/view"),
        ("/a;jsessionid=A1.node2?id=3", "/a?id=3"),
        ("/a;v=2;JSESSIONID=A1/b", "/a;v=2/b"),
        ("/a?sid=12&ref=main&not_utm_source=1&to=/b%3Futm_source=1", None),
    ],
)
def test_only_parameters_that_never_choose_a_page_are_removed(url, clean):
    assert without_tracking(url) == (clean or url)


def test_links_that_differ_only_in_tracking_are_requested_once(project, site):
    site["/"] = links("/a?utm_source=top", "/a;jsessionid=1", "/a", "/?fbclid=2", "/a?id=2&PHPSESSID=3")
    site["/a"] = lambda request: request.path
    result = project.run([site.url("/?utm_campaign=typed")], "recursive")
    assert sorted(site.paths) == result.paths == ["/?utm_campaign=typed", "/a", "/a?id=2"]


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_new_session_for_each_request_ends_and_a_sid_that_is_a_story_stays(project, site, output):
    sessions = count()

    def page(request):
        sid, path = f"{next(sessions):032x}", request.path.partition("?")[0]
        menu = "".join(f'<a href="{to}?sid={sid}">Go</a>' for to in ("/", "/a", "/b"))
        return f"<p>{path}</p>{menu}<a href=/story?sid=1>One</a><a href=/story?sid=2>Two</a>"

    site.fallback, site["/story"] = page, lambda request: f"<p>{request.path}</p>"
    result = project.run([site.url()], "recursive", {"depth": 50}, output=output)
    assert len(result.records) == 5
    assert len(site.paths) == 12


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_canonical_url_joins_equal_pages_and_never_different_ones(project, site, output):
    def tea(request):
        return canonical(
            "/tea", f"<p>Tea</p><script>{request.at}</script><a href=/in?next={request.path}>In</a>"
        )

    different = {
        "/text": "<p>Other</p>",
        "/one": "<p>Same</p>",
        "/title": "<title>Two</title><p>Same</p>",
        "/picture": "<p>Same</p><img src=3.png>",
        "/file/1": "<p>Same</p><a href=/get?id=1>Get</a>",
        "/file/2": "<p>Same</p><a href=/get?id=2>Get</a>",
    }
    site.serve(
        {"/tea": tea, "/sale/tea": tea} | {path: canonical("/", page) for path, page in different.items()}
    )
    site["/"] = links("/tea?sort=up", "/tea", "/sale/tea", *different, text="Home")
    result = project.run([site.url()], "recursive", {"depth": 1}, output=output)
    assert result.column("_url" if output else "url") == site.urls("/", "/tea?sort=up", *different)
    assert result.reason(site.url("/sale/tea")) == "duplicate"


def test_a_twin_that_is_not_kept_does_not_cost_the_page_its_record(project, site):
    site["/"], site.fallback = links("/sale/tea", "/item/tea"), canonical("/item/tea", "Tea")
    assert project.run([site.url()], "recursive", {"keep_urls": ["*/item/*"]}).paths == ["/item/tea"]


def test_without_a_browser_the_routes_of_a_url_are_one_page(project, site):
    site["/"] = links("#/a", "/#!b", text="Home")
    for method in ("urls", "recursive"):
        assert project.run(site.urls("/#/brew", "/#/steep"), method).paths == ["/"]
    assert site.paths == ["/", "/"]


@pytest.mark.parametrize(
    ("encoding", "link", "sent"),
    [
        ("windows-1251", "/чай?q=чай", "/%D1%87%D0%B0%D0%B9?q=%F7%E0%E9"),
        ("windows-1251", "/?q=&#33590;&amp;a=%D1+b", "/?q=%26%2333590%3B&a=%D1+b"),
        ("shift_jis", "/?q=茶", "/?q=%92%83"),
        ("iso-8859-1", "/?q=thé&euro;", "/?q=th%E9%80"),
        ("utf-16", "/?q=é", "/?q=%C3%A9"),
    ],
)
def test_a_links_query_is_in_the_pages_encoding(encoding, link, sent):
    body = f'<a href="{link}#top">Tea</a>'.encode(encoding)
    result = extract(body, "turbohtml", content_type=f"text/html; charset={encoding}", with_links=True)
    assert result.links == [SITE + sent]
    assert f"({SITE}{sent}#top)" in result.records[0]["content"]


def test_the_server_gets_the_query_in_that_encoding(project, site):
    page = '<meta charset=windows-1251><a href="/find?q=чай">Tea</a>'.encode("cp1251")
    site.serve({"/": Reply(page, content_type="text/html"), "/find": "Found"})
    project.run([site.url()], "recursive")
    assert site.paths == ["/", "/find?q=%F7%E0%E9"]


def test_a_typed_file_with_a_route_is_still_read(project):
    (project.folder / "app.html").write_text("<p>Tea</p>")
    assert project.run(["file:app.html#/brew"], output={"format": "text"}).column("content") == ["Tea"]
