import gzip
import random
from datetime import UTC, datetime

import pytest

from tests.support.site import Reply
from tests.support.sitemaps import index, urlset
from webscraper_node.extract import sitemap
from webscraper_node.model.values import Request, Response, Task


@pytest.fixture
def pages(site):
    return site.serve({"/a": "a", "/b": "b"})


@pytest.mark.parametrize(
    "reply",
    [
        lambda text: Reply(gzip.compress(text.encode()), content_type="application/gzip"),
        lambda text: Reply(gzip.compress(text.encode()), headers={"Content-Encoding": "gzip"}),
        lambda text: Reply(gzip.compress(gzip.compress(text.encode())), headers={"Content-Encoding": "gzip"}),
        lambda text: Reply(text, content_type="text/html"),
        lambda text: Reply(text.encode("utf-16"), content_type="application/xml"),
        lambda text: Reply(f"{text}<script>count()</script>"),
    ],
)
def test_a_sitemap_is_judged_by_its_bytes(project, site, pages, reply):
    site["/map.xml.gz"] = reply(urlset(*pages))
    assert project.run([site.url("/map.xml.gz")], "sitemap").column("url") == pages


def test_a_sloppy_sitemap_gives_its_pages_and_only_those(project, site, pages):
    site["/map.xml"] = f"""

        <?xml version="1.0" encoding="UTF-8"?>
        <urlset><url><loc> <![CDATA[ {pages[0]} ]]> </loc>
          <image:image><image:loc>{site.url("/i.png")}</image:loc></image:image></url>
        <url><loc>{pages[1]}?x=1&copy=2&amp;z=3</loc><image:loc>{site.url("/j.png")}</image:loc></url></urlset>"""
    assert project.run([site.url("/map.xml")], "sitemap").paths == ["/a", "/b?x=1&copy=2&z=3"]


@pytest.mark.parametrize(
    "template",
    [
        "{0}\r\n\r\n{1}\r\n",
        "<rss><channel><link>/</link><item><link>{0}</link></item><item><link>{1}</link></item></channel></rss>",
        '<feed><entry><link href="{0}"/><link rel="edit" href="/e"/></entry><entry><link href="{1}"/></entry></feed>',
    ],
)
def test_text_and_feed_sitemaps_are_read(project, site, pages, template):
    site["/map"] = template.format(*pages)
    assert project.run([site.url("/map")], "sitemap").column("url") == pages


def test_an_index_is_read_once_in_order_and_a_missing_child_is_a_failure(project, site, pages):
    site["/index.xml"] = index(*site.urls("/index.xml", "/slow.xml", "/gone.xml", "/fast.xml"))
    site.serve({"/slow.xml": Reply(urlset(pages[0]), delay=0.2), "/fast.xml": urlset(*reversed(pages))})
    result = project.run([site.url("/index.xml")], "sitemap")
    assert result.column("url") == pages
    assert site.paths.count("/index.xml") == 1
    line = result.line(site.url("/gone.xml"))
    assert (line["role"], line["outcome"], line["reason"]) == ("sitemap", "failed", "http_404")


@pytest.mark.parametrize("respect_robots", [True, False])
def test_a_root_leads_to_the_sitemaps_that_robots_txt_names(project, site, pages, respect_robots):
    site.serve({"/robots.txt": f"sitemap: {site.url('/one.xml')}\nSitemap: /two.xml"})
    site.serve({"/one.xml": urlset(pages[0]), "/two.xml": urlset(pages[1])})
    result = project.run([site.origin], "sitemap", http={"respect_robots": respect_robots})
    assert result.column("url") == pages
    assert len(site.requests) == 5


@pytest.mark.parametrize("root", ["/", "/manual/"])
def test_a_root_otherwise_leads_to_sitemap_xml(project, site, pages, root):
    site.serve({root: "<html>home</html>", f"{root}sitemap.xml": urlset(*pages)})
    result = project.run([site.url(root)], "sitemap")
    assert (result.column("url"), result.report.counts["failed"]) == (pages, 0)


@pytest.mark.parametrize("text", [lambda pages: urlset(*pages), "\n".join])
def test_the_users_file_may_itself_be_the_sitemap(project, pages, text):
    (project.folder / "map").write_text(text(pages))
    assert project.run({"file": "map"}, "sitemap").column("url") == pages


def test_globs_and_max_urls_apply_to_the_pages(project, site):
    site["/map.xml"] = urlset(
        *site.serve({f"/{kind}/{n}": "x" for kind in ("blog", "docs") for n in range(3)})
    )
    result = project.run([site.url("/map.xml")], "sitemap", {"include_urls": "*/docs/*", "max_urls": 2})
    assert (result.paths, result.report.cut_off) == (["/docs/0", "/docs/1"], {"max_urls": 1})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<html><body>Welcome</body></html>", "not_a_sitemap"),
        (urlset("/a", "/b")[:-30], "bad_sitemap"),
        ('<!DOCTYPE u [<!ENTITY a "aaaa">]>' + urlset("/&a;"), "bad_sitemap"),
        (gzip.compress(b" " * 3_000_000), "too_large"),
    ],
    ids=["html", "cut short", "entities", "bomb"],
)
def test_a_bad_sitemap_is_a_failure_with_its_reason(project, site, body, reason):
    site["/map.xml"] = body
    result = project.run([site.url("/map.xml")], "sitemap", http={"max_response_mb": 1})
    assert (result.reason(site.url("/map.xml")), site.paths) == (reason, ["/map.xml"])


def test_endless_nesting_of_indexes_is_cut(project, site):
    site["/map"] = lambda request: index(f"{site.url(request.path)}x")
    result = project.run([site.url("/map?x")], "sitemap")
    assert result.ledger[-1]["reason"] == "too_deep"


def test_a_remote_sitemap_cannot_lead_to_a_private_host_or_a_file(project, site, new_site):
    other = new_site()
    site["/map.xml"] = urlset(other.url(), (project.folder / "pages.yaml").as_uri())
    result = project.run([site.url("/map.xml")], "sitemap")
    assert ([line["reason"] for line in result.ledger[1:]], other.requests) == (
        ["private_host", "scheme"],
        [],
    )


@pytest.mark.parametrize(
    "feed",
    [
        '<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:link href="/docs/a"/><a:link/></a:entry>'
        '<a:entry><a:link href="/docs/more/b"/></a:entry></a:feed>',
        '<feed xml:base="/docs/"><entry><link href="a"/></entry><entry xml:base="more/"><link href="b"/></entry></feed>',
        '<rss><channel><item><guid>{0}/docs/a</guid></item><item><guid isPermaLink="false">{0}/id</guid></item>'
        "<item><guid>{0}/?p=2</guid><link>{0}/docs/more/b</link></item></channel></rss>",
    ],
    ids=["prefixed Atom", "xml:base", "permalinks"],
)
def test_a_feed_may_name_its_pages_in_any_way_that_its_format_has(project, site, feed):
    site.serve({"/feed": feed.format(site.origin), "/docs/a": "a", "/docs/more/b": "b"})
    project.run([site.url("/feed")], "sitemap")
    assert sorted(site.paths) == ["/docs/a", "/docs/more/b", "/feed"]


def test_a_sitemap_is_read_in_the_encoding_that_it_declares(project, site):
    site["/map.xml"] = f'<?xml version="1.0" encoding="windows-1251"?>{urlset("/да")}'.encode("cp1251")
    project.run([site.url("/map.xml")], "sitemap")
    assert site.paths == ["/map.xml", "/%D0%B4%D0%B0"]


def test_a_line_of_a_text_sitemap_that_is_no_url_is_in_the_ledger(project, site, pages):
    site["/map.txt"] = f"# pages\n{pages[0]}\n/b\n"
    result = project.run([site.url("/map.txt")], "sitemap")
    assert (result.paths, result.reason("/b")) == (["/a"], "invalid_url")


def test_plain_entries_are_read_as_any_other(monkeypatch):
    chance = random.Random(0)
    places = ["http://a.test/b", "HTTP://A.test/é?a=1&amp;b=2#c", "\n ../d ", "/&amp;amp;"] * 5 + [
        "",
        "/?a&b",
        "a b",
    ]
    extras = [
        "",
        "\n",
        "<lastmod>2026-01-02</lastmod>",
        "<lastmod> 1 </lastmod>",
        "<priority>0.5</priority>",
    ] * 4
    extras += ["<lastmod/>", "<image:image><image:loc>/i</image:loc></image:image>", "<a>"]
    frames = ['<?xml version="1.0"?>\n<urlset xmlns="x">{}</urlset>\n'] * 6 + [
        "<urlset>{}",
        "<urlset><!--{}--></urlset>",
        "<urlset><a>{}</a></urlset>",
        "<urlset></urlset>{}",
        '<urlset xml:base="http://b.test/c/">{}</urlset>',
        "<urlset>{}<sitemap><loc>/more</loc></sitemap></urlset>",
    ]

    def entry():
        return f"<url><loc>{chance.choice(places)}</loc>{''.join(chance.choices(extras, k=2))}</url>\n"

    def read(text):
        response = Response("http://a.test/maps/1.xml", 200, {}, text.encode(), datetime.now(UTC))
        result = sitemap.SitemapExtractor(10_000).extract(Task(Request(""), "sitemap"), response)
        return [value or None for value in result]

    texts = [chance.choice(frames).format(entry() + entry()) for _ in range(1000)]
    assert sum(bool(sitemap._plain_pages(text, "http://a.test/")) for text in texts) > 100
    results = list(map(read, texts))
    monkeypatch.setattr(sitemap, "_plain_pages", lambda *_: None)
    assert results == list(map(read, texts))
