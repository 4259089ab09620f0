import json
from datetime import date

import pytest

from tests.support.pages import SITE, extract
from tests.support.site import Reply

NAMES = ("description", "language", "author", "published", "canonical_url")
DAY = date(2025, 6, 3)


def json_ld(value):
    return f"<script type=application/ld+json>{json.dumps(value)}</script>"


def test_metadata_becomes_typed_columns_only_when_asked_for(project, site):
    urls = site.serve(
        {
            "/a?ref=1": """<html lang=en-GB><meta name=Description content=" Tea  notes"><link rel=canonical href=a>
                <meta name=author content="Harbour Tea">
                <meta property=article:published_time content=2025-06-03T23:30:00-08:00><p>Text""",
            "/bare": Reply("<p>Other text", headers={"Content-Language": "de, en"}),
        }
    )
    result = project.run(urls, output={"metadata": True, "include_tags": "p"})
    assert [[record[name] for name in NAMES] for record in result.records] == [
        ["Tea notes", "en-GB", "Harbour Tea", DAY, site.url("/a")],
        [None, "de", None, None, None],
    ]
    assert not project.preview(urls).columns.keys() & NAMES


@pytest.mark.parametrize(
    ("page", "name", "value"),
    [
        (json_ld({"@graph": [{"author": {"@id": "#1"}}, {"@id": "#1", "name": "Desk"}]}), "author", "Desk"),
        (json_ld([{"author": [{"name": "R&amp;D"}, "Desk"]}]), "author", "R&D, Desk"),
        (json_ld({"review": {"author": "Buyer"}, "author": {"name": 5, "@id": []}}), "author", None),
        (json_ld({"author": "Tea\ud800"}), "author", "Tea?"),
        ("<meta property=article:author content=https://social.test/desk>", "author", None),
        ("<p itemprop=author>By <b itemprop=name>Desk</b>", "author", "Desk"),
        (json_ld({"datePublished": "June 3, 2025"}), "published", DAY),
        ("<meta name=date content='Tue, 03 Jun 2025 10:00:00 GMT'>", "published", DAY),
        ("<meta name=date content=03/06/2025>", "published", None),
        ("<html lang=es-US><meta name=date content=03/06/2025>", "published", None),
        ("<meta name=date content=2025-13-45>", "published", None),
        ("<article><time datetime=2025-06-03></time></article>", "published", DAY),
        ("<article><time datetime=2025-06-03></time></article>" * 2, "published", None),
        ("<html lang='{{lang}}'><meta property=og:locale content=pt_BR>", "language", "pt-BR"),
        ("<base href=/v2/><link rel=canonical href=b>", "canonical_url", f"{SITE}/v2/b"),
        ("<link rel=canonical href=javascript:x>", "canonical_url", None),
        ("<script type=application/ld+json>{broken</script>", "description", None),
    ],
)
def test_each_way_of_stating_it(page, name, value):
    assert extract(page, with_metadata=True).records[0][name] == value


HEADLINE = "<title>How to brew green tea | Harbour</title><h1>How to brew green tea</h1>"
PROSE = "<p>" + "The water was boiled by Ann Other on May 1, 2020, and left to cool. " * 12 + "</p>"


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("page", "author"),
    [
        (HEADLINE + "<p>By Tea Desk | June 3, 2025</p>", "Tea Desk"),
        (
            HEADLINE + "<p>Written by <a href=/a>Tea Desk</a> and <a href=/b>Cup Desk</a> on Monday",
            "Tea Desk, Cup Desk",
        ),
        ("<a href=/author/desk>desk</a>" + HEADLINE, "desk"),
        (
            HEADLINE + "<p>Reviewed by <a href=/author/x>Cup Desk</a><p class=byline>Tea Desk, Senior Editor",
            "Tea Desk",
        ),
        (meta("author", "admin") + HEADLINE + "<p>By Tea Desk", "Tea Desk"),
        (meta("author", "Tea Desk") + HEADLINE + "<p>By Cup Desk", "Tea Desk"),
        (meta("citation_author", "Desk, Tea") + meta("citation_author", "Desk, Cup"), "Tea Desk, Cup Desk"),
        (HEADLINE + PROSE + "<b class=author-name>Tea Desk</b>", "Tea Desk"),
        (HEADLINE + PROSE + "<div class=comments><b class=author-name>A Reader</b></div>", None),
        (HEADLINE + "<h2><a href=/b>Another text, about black tea</a></h2><p>By Cup Desk", None),
        (HEADLINE + "<p>Photo by Cup Desk<p>By the way<p class=authorized>Tea Shop", None),
        (meta("author", "Harbour") + meta("og:site_name", "Harbour"), None),
        (meta("author", "desk@example.test") + meta("article:author", "262588213843476"), None),
    ],
)
def test_the_author_is_the_pages_own(page, author):
    assert extract(page, with_metadata=True).records[0]["author"] == author


@pytest.mark.parametrize(
    ("page", "is_dated"),
    [
        (HEADLINE + "<p>Updated Aug 21, 2025<p>Published <b>June 3rd, 2025</b>", True),
        (HEADLINE + "<p>Joined: <b>4 Jul 2012</b><p><time datetime=2025-06-03>Tuesday</time>", True),
        ("<html lang=ru>" + HEADLINE + "<p>3 июня 2025", True),
        ("<html lang=es>" + HEADLINE + "<p>3 de junio de 2025", True),
        ("<html lang=fr>" + HEADLINE + "<p>03/06/2025", True),
        (HEADLINE + "<p>2025年6月3日", True),
        (HEADLINE + PROSE + "<footer>Last updated on <b>3 June 2025</b></footer>", False),
        (HEADLINE + "<p>Updated Aug 21, 2025" + PROSE + "<footer>First published on 3 June 2025", True),
        ("<article>" + HEADLINE + "<p>Updated <time datetime=2025-08-21>Thursday</time>", False),
        (HEADLINE + PROSE + "<p class=post-meta>Edited 21.08.2025", False),
        (json_ld({"dateModified": "2025-08-21"}) + meta("article:modified_time", "2025-08-21"), False),
        (meta("date", "2025-08-21") + HEADLINE + "<p>June 3, 2025<p>Updated Aug 21, 2025", True),
        (HEADLINE + "<p>Updated Aug 21, 2025 | Published June 3, 2025", True),
        (HEADLINE + "<dl><dt>Publish date<dd>3 June 2025<dt>Reviewed<dd>21 August 2025</dl>", True),
        (HEADLINE + PROSE + "<div class=post-meta>03.06.2025</div>", True),
        (meta("parsely-pub-date", "2025-06-03") + meta("article:modified_time", "2025-08-21"), True),
        (
            json_ld({"datePublished": "2025-08-21", "dateModified": "2025-08-21"})
            + HEADLINE
            + "June 3, 2025",
            True,
        ),
        (json_ld({"datePublished": "0001-01-01"}) + meta("date", "1970-01-01"), False),
        (HEADLINE + PROSE + "<footer>© 2025</footer>", False),
        (HEADLINE + "<p>Offer ends June 3, 2025", False),
        (HEADLINE + PROSE + "<p class=date>June 3, 2025<p class=date>May 3, 2025", False),
    ],
)
def test_the_day_is_the_pages_own(page, is_dated):
    assert extract(page, with_metadata=True).records[0]["published"] == (DAY if is_dated else None)


def test_a_day_in_the_path_counts():
    assert extract("Tea", path="/2025/06/03/tea", with_metadata=True).records[0]["published"] == DAY
