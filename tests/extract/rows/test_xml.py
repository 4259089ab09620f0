import gzip
from datetime import UTC, datetime

import pytest

from tests.support.site import Reply, links
from webscraper_node import ConfigError
from webscraper_node.config.sections.xml_output import XmlOutput
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.rows.xml.extractor import build
from webscraper_node.model.values import Problem, Request, Response, Task

RSS = """<?xml version="1.0"?>
<rss xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="urn:media"><channel><title>News</title>
<item><media:title>A picture</media:title><title>Tea &amp; jam&nbsp;& more</title><dc:creator>Ann</dc:creator>
<guid isPermaLink="false">007</guid><category>tea</category><category>jam</category>
<description><![CDATA[<p>New</p>]]></description><pubDate>Fri, 02 Jan 2026 03:04:05 GMT</pubDate></item>
<item><media:title>Untitled</media:title><guid>008</guid><enclosure url="/a.mp3"/></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><entry><title>One</title>
<link rel="edit" href="edit/1"/><link href="1.html"/><author><name>Ann</name></author>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>1</p><p>2</p></div></content></entry></feed>"""


def extract(body, **settings):
    url, body = "http://example.com/feed", body.encode() if isinstance(body, str) else body
    extractor = build(XmlOutput(format="xml", **settings), OutputContext(max_bytes=100_000))
    return extractor.extract(Task(Request(url)), Response(url, 200, {}, body, datetime.now(UTC)))


def columns(body, **settings):
    result = extract(body, **settings)
    return {name: result.records.batch[name] for name in result.names}


def xml(text):
    return Reply(text, content_type="application/xml")


@pytest.mark.parametrize("body", [RSS, RSS.encode("utf-16"), gzip.compress(RSS.encode())], ids="012")
def test_each_child_and_attribute_is_a_column(body):
    assert columns(body, rows="item") == {
        "media_title": ["A picture", "Untitled"],
        "title": ["Tea & jam\xa0& more", None],
        "creator": ["Ann", None],
        "guid": ["007", "008"],
        "guid_isPermaLink": ["false", None],
        "category": [["tea", "jam"], []],
        "description": ["<p>New</p>", None],
        "pubDate": ["Fri, 02 Jan 2026 03:04:05 GMT", None],
        "enclosure_url": [None, "http://example.com/a.mp3"],
    }


def test_atom_needs_no_settings_and_its_lists_line_up():
    assert columns(ATOM) == {
        "title": ["One"],
        "link_rel": [["edit", None]],
        "link_href": [["http://example.com/blog/edit/1", "http://example.com/blog/1.html"]],
        "author_name": ["Ann"],
        "content": ["<div><p>1</p><p>2</p></div>"],
        "content_type": ["xhtml"],
    }


@pytest.mark.parametrize(
    ("body", "field", "values"),
    [
        (RSS, "title", ["Tea & jam\xa0& more", None]),
        (RSS, "media:title", ["A picture", "Untitled"]),
        (RSS, "creator", ["Ann", None]),
        (RSS, "./dc:creator/text()", ["Ann", None]),
        (RSS, {"css": "item > dc\\:creator"}, ["Ann", None]),
        (RSS, "guid/@isPermaLink", ["false", None]),
        (RSS, "../title", ["News", "News"]),
        (RSS, {"css": "category", "all": True}, [["tea", "jam"], []]),
        (RSS, {"xpath": "pubDate", "regex": r"\d{4}"}, ["2026", None]),
        (ATOM, "author/name", ["Ann"]),
        (ATOM, "name", ["Ann"]),
        (ATOM, "link", ["http://example.com/blog/1.html"]),
        (ATOM, "link[@rel='edit']/@href", ["http://example.com/blog/edit/1"]),
        (ATOM, {"css": "link[rel=edit]", "attribute": "rel"}, ["edit"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_field_may_leave_out_the_namespace(body, field, values):
    assert columns(body, fields={"x": field}) == {"x": values}


@pytest.mark.parametrize("rows", ["Cube[@currency]", "Cube[currency]", "Cube/Cube", "/Envelope/Cube/*"])
def test_rows_of_attributes_in_a_default_namespace(rows):
    body = '<g:Envelope xmlns="urn:a"><Cube><Cube currency="USD" rate="1.10"/></Cube></g:Envelope>'
    assert columns(body, rows=rows) == {"currency": ["USD"], "rate": ["1.10"]}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<rss><channel><title>News</title></channel></rss>", "empty_list"),
        ("<rss><channel><image><url>a</url></image></channel></rss>", "empty_list"),
        ("<rss><channel><story><id>1</id></story></channel></rss>", "no_rows"),
        ("<answer><items/></answer>", "empty_list"),
        ("<answer><thing>1</thing></answer>", "no_rows"),
        ("<feed><entry><id>1</id></entry></feed>", "no_rows"),
        ("<Error><Code>SlowDown</Code></Error>", "unexpected_answer"),
        ("<answer><error>Too many requests</error><items/></answer>", "unexpected_answer"),
        ("<s:Envelope><s:Body><s:Fault>Busy</s:Fault></s:Body></s:Envelope>", "unexpected_answer"),
        ("<html><h1>Service Unavailable</h1></html>", "unexpected_answer"),
        (RSS[:-30], "bad_xml"),
        ('<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><item>&c;</item>', "bad_xml"),
        ("<a>" * 300 + "</a>" * 300, "bad_xml"),
        (gzip.compress(b"<item>" + b" " * 200_000 + b"</item>"), "too_large"),
        ("<item>" + "".join(f"<a{n}/>" for n in range(2001)) + "</item>", "too_large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_answer_without_rows_says_why(body, reason):
    result = extract(body, rows="item")
    problem = result if isinstance(result, Problem) else result.problem
    assert (problem.reason if problem else result.note[0]) == reason


def test_a_bad_selector_is_refused(project):
    with pytest.raises(ConfigError, match="author/name"):
        project.node(["http://127.0.0.1/"], output={"format": "xml", "rows": "item["})


def test_a_feed_is_paged_and_typed(project, site):
    def page(inside, *tags):
        item = "<n>1</n><at>Fri, 02 Jan 2026 03:04:05 GMT</at>" + "".join(f"<tag>{t}</tag>" for t in tags)
        return xml(f"<rss><channel><total>2</total>{inside}<item>{item}</item></channel></rss>")

    site.serve({"/1": page('<atom:link rel="next" href="2"/>', "a"), "/2": page("", "b", "c")})
    source = {"paging": {"method": "next_link", "total": "total"}}
    result = project.run(site.urls("/1"), source=source, output={"format": "xml", "rows": "item"})
    moment = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert [list(r.values())[:3] for r in result.records] == [
        [1, moment, ["a"]],
        [1, moment, ["b", "c"]],
    ]


def test_a_crawl_passes_through_pages_to_feeds(project, site):
    site.serve({"/": links("/feed", "/cut"), "/feed": RSS, "/cut": xml(RSS[:-30])})
    result = project.run([site.url()], "recursive", output={"format": "xml"})
    assert result.column("guid") == ["007", "008"]
    assert [line["reason"] for line in result.ledger] == ["content_type", None, "bad_xml"]


def test_text_that_is_all_in_italics_stays_in_its_column():
    body = "<r><o><t>Tea</t><n><b>1</b></n></o><o><t><i>Camellia</i></t></o></r>"
    assert columns(body, rows="o") == {"t": ["Tea", "<i>Camellia</i>"], "n_b": ["1", None]}


def test_a_column_means_the_same_in_all_files(project, site):
    rows = [
        "<m:title>film</m:title><a:by>A</a:by>",
        "<title>text</title><m:title>film</m:title><b:by>B</b:by>",
    ]
    spaces = 'xmlns:m="m" xmlns:a="people" xmlns:b="people"'
    files = (Reply(f"<list {spaces}><row>{row}</row></list>", content_type="text/xml") for row in rows)
    urls = site.serve(dict(zip(("/1", "/2"), files, strict=True)))
    result = project.run(urls, output={"format": "xml", "rows": "row"})
    assert [(r["title"], r["m_title"], r["by"]) for r in result.records] == [
        (None, "film", "A"),
        ("text", "film", "B"),
    ]
