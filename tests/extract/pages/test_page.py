import codecs

import pytest

from tests.support.pages import ENGINES, FORMATS, SITE, content, extract, words

XHTML = '<?xml version="1.0" encoding="iso-8859-2"?><html><head><script src="a.js"/></head><p>Łódź</p></html>'
STORY = " ".join(f"word{number}" for number in range(120))


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (codecs.BOM_UTF8 + "<p>Łódź".encode(), "text/html; charset=iso-8859-2", "Łódź"),
        (b"<meta charset=iso-8859-1><p>\x80", "text/html", "€"),
        ("<p>Łódź", "text/html; charset=nonsense", "Łódź"),
        (XHTML.encode("iso-8859-2"), "application/xhtml+xml", "Łódź"),
        (XHTML.encode("iso-8859-2"), "text/html", "Łódź"),
        ("<!DOCTYPE html><p>Łódź", "", "Łódź"),
        ("Łódź".encode("utf-16"), "text/plain", "Łódź"),
        (b"a\xff", "text/plain; charset=utf-8", "a\ufffd"),
    ],
)
def test_bytes_are_decoded_as_browsers_do(format_, body, content_type, expected):
    assert words(body, format_, content_type=content_type) == [expected]


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", ""),
        ("10<sup>2</sup> 10<sup>2</sup>5 x<sup>a+b</sup> 1<sup>st</sup>", "10^2 10^(2)5 x^(a+b) 1st"),
        ("H<sub>2</sub>O 101<sub>2</sub>", "H2O 101_2"),
        ("<section>" * 1500 + "deep", "deep"),
        (
            "<button>a</button><label>b</label><svg><title>x</title><text>c</text><text>d</text></svg>",
            "a b c d",
        ),
        ("a<select><option>x</select>b<script>x</script><style>x</style><!-- x --><?x x?>", "a b"),
        (
            'a<p hidden>x<p style="color:red; DISPLAY: none">x</p><dialog>x</dialog><noscript>x</noscript>',
            "a",
        ),
        ('a<iframe style="display:none"></iframe>', "a"),
        ('<body hidden><p hidden=until-found>a</p><div hidden id="S:1">b</div>', "a b"),
        ("<div><template shadowrootmode=open>a<script>x</script></template><template>x</template>", "a"),
        (f"<div id=app></div><noscript>{STORY}<p hidden>x</p></noscript>", STORY),
        (f'<div style="visibility:hidden">{STORY}</div>', STORY),
        ("<style>.x, #y {display: NONE !important}</style>a <b class=x>x</b><p id=y>y</p>", "a"),
        ("<style>.x{display:none}</style><link rel=stylesheet href=s.css><p class=x>a", "a"),
        ("<style>@import 's.css'; .x{display:none}</style><p class=x>a", "a"),
        ("<style>@media print{.x{display:none}}</style><p class=x>a", "a"),
        ("<style media=print>.x{display:none}</style><p class=x>a", "a"),
        ("<noscript><style>.x{display:none}</style></noscript><p class=x>a", "a"),
        ("<style>.x{display:none} .x.open{display:block}</style><p class=x>a", "a"),
        ("<style>.x{display:none}</style><p class=x style='display: block'>a", "a"),
        ("<style>.x{display:none}</style><body class=x>a", "a"),
        (
            r"<style>.x{display:none} @media (min-width:9em){.md\:block{display:block}}</style>"
            "<p class='x md:block'>a<p class=x>x",
            "a",
        ),
        (f"{STORY}<div hidden>{'x ' * 500}</div>", STORY),
        ("<soup>a</soup> <fn-cache>b</fn-cache>", "a b"),
    ],
    ids=lambda value: value[:30],
)
def test_the_visible_words_are_all_there_and_no_others(format_, body, expected):
    assert words(body, format_) == expected.split()


@pytest.mark.parametrize("format_", ["text", *ENGINES])
@pytest.mark.parametrize("tag", ["form", "fieldset", "hgroup", "nav", "summary", "center", "dd", "li"])
def test_a_block_does_not_run_into_its_neighbours(format_, tag):
    assert [word for word in words(f"a<{tag}>b</{tag}>c", format_) if word != "-"] == ["a", "b", "c"]


def test_text_has_a_line_for_each_block_and_row():
    assert content("<p>Menu</p>soup<div><h3>Drinks</h3></div><p><b>T</b>ea</p>") == "Menu\nsoup\nDrinks\nTea"
    assert content("<table><tr><th>a<th>b<tr><td><td>1<br>2</table>") == "a\tb\n\t1 2"
    assert content("<pre>if a:<div>  b</div></pre>") == "if a:\n  b"
    assert content("<a href=a>Home</a><a href=b>Ab</a><a href=b>out</a>") == "Home About"


def test_tags_json_files_all_text_once_under_its_nearest_block():
    body = "<h1>Menu</h1><div>a<p>b <i>c</i></p>d</div><ul><li>e</ul>"
    assert content(body, "tags_json") == {"h1": ["Menu"], "div": ["a", "d"], "p": ["b c"], "li": ["e"]}


def test_plain_text_and_markdown_responses_are_pages():
    body = "# Title\r\n\r\n<b>one</b>\r\n"
    record = extract(body, "turbohtml", ["p"], content_type="text/markdown").records[0]
    assert (record["title"], record["content"]) == ("Title", "# Title\n\n<b>one</b>\n")
    assert extract(body, content_type="text/plain").records[0]["title"] is None
    assert content("a\n\nb", "tags_json", ["h1", "p"], content_type="text/plain") == {
        "h1": [],
        "p": ["a", "b"],
    }


@pytest.mark.parametrize("content_type", ["application/zip", "application/octet-stream", "text/plain"])
def test_other_responses_are_skipped(content_type):
    assert extract(b"PK\x03\x04", content_type=content_type)[:2] == ("skipped", "content_type")


def test_the_title_is_not_a_drawings():
    assert extract("<svg><title>Icon</title></svg><title> A\n b </title>").records[0]["title"] == "A b"


def test_links_are_followed_whatever_the_filters_keep():
    body = """<meta http-equiv=Refresh content="5; url=/next"><nav hidden><a href=b#one></a><a href=b#two></a></nav>
    <a href="https://[x/"></a><a href=?page=2></a><a href=mailto:a@b.test></a><a href=#top></a><iframe src=/frame>"""
    links = extract(body, exclude=["a"], with_links=True).links
    assert [link.removeprefix(SITE) for link in links] == [
        *("/docs/b", "https://[x/", "/docs/a?page=2", "/frame", "/next")
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_base_applies_to_the_queue_the_markdown_and_the_images(engine):
    body = '<base href="/lib/"><a href="one">One</a> <img src="i.png">'
    result = extract(body, engine, with_links=True, with_images=True)
    assert (result.links, result.images) == ([f"{SITE}/lib/one"], [f"{SITE}/lib/i.png"])
    assert result.records[0]["content"] == f"[One]({SITE}/lib/one) ![]({SITE}/lib/i.png)"


def test_the_text_hash_ignores_the_url_and_is_none_for_an_empty_page():
    first, second = (
        extract("<a href=#>Sign in</a>", "turbohtml", path=path).text_hash for path in ("/a", "/b")
    )
    assert first == second is not None
    assert extract("<p>text", include=["main"]).text_hash is None
