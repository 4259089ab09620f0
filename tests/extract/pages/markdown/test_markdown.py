from urllib.parse import unquote

import pytest

from tests.support.pages import ENGINES, SITE, content, extract, rendered, words

pytestmark = pytest.mark.parametrize("engine", ENGINES)


def rows(markdown):
    assert "<table" not in markdown
    return [[cell.text for cell in row.select("td, th")] for row in rendered(markdown).select("tr")]


def test_links_are_absolute_and_dead_ones_are_text(engine):
    body = """Go!<a href="../a (1)" title='"T"\\'>a</a> <a href=#top>b</a> <a href=" JavaScript:x()">c</a> <a href="">d</a>"""
    page = rendered(content(body, engine))
    assert [unquote(link.attr("href")) for link in page.select("a")] == [
        f"{SITE}/a (1)",
        f"{SITE}/docs/a#top",
    ]
    assert page.text.split() == ["Go!a", "b", "c", "d"]


def test_a_heading_inside_a_link_is_still_a_heading(engine):
    assert content("<a href=x><h2>Card</h2><p>text</p></a>", engine) == f"## [Card]({SITE}/docs/x)\n\ntext"


@pytest.mark.parametrize("inside", ["<div>a</div><div>b</div>", "<p><img src=i.png></p>"])
def test_a_link_round_other_blocks_is_kept(engine, inside):
    assert rendered(content(f"<a href=/x>{inside}</a>", engine)).select_one("a").attr("href") == f"{SITE}/x"


@pytest.mark.parametrize(
    ("wrapping", "language"),
    [
        ('<pre><code class="hljs language-c++">{}</code></pre>', "c++"),
        ('<div class="highlight-python3"><div class=highlight><pre>{}</pre></div></div>', "python3"),
        ("<pre data-lang=sql>{}</pre>", "sql"),
        ("<pre><code class=language-none>{}</code></pre>", ""),
        ("<code><pre>{}</pre></code>", ""),
    ],
)
@pytest.mark.parametrize("include", [(), ("pre",)])
def test_code_is_fenced_with_its_language(engine, wrapping, language, include):
    markdown = content(wrapping.format("a *b* ```<br>  <span>c</span>"), engine, include)
    assert markdown == f"````{language}\na *b* ```\n  c\n````"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("<tr><th>a|b<th>c<tr><td><code>1|2</code><td>3", [["a|b", "c"], ["1|2", "3"]]),
        ("<tr><th colspan=2>a<th>b<tr><td>1<td>2<td>3", [["a", "", "b"], ["1", "2", "3"]]),
        ("<tr><th>a<th>b<tr><td rowspan=2>1<td>2<tr><td>3", [["a", "b"], ["1", "2"], ["1", "3"]]),
        ("<tr></tr><tr><td>a<tr><td>1<td>2", [["a", ""], ["1", "2"]]),
        ("<tr><td colspan=99>a<tr><td>1<td>2", [["a", ""], ["1", "2"]]),
        ("<caption>x</caption><tfoot><tr><td>2<tbody><tr><td>1<thead><tr><th>a", [["a"], ["1"], ["2"]]),
        ("<tr><td>x<td><table><tr><th>a<tr><td>1</table>", [["a"], ["1"]]),
        ("<tr><th>a<tr><td><h2>1</h2>2<hr><pre>3\n4</pre>", [["a"], ["1 2 3 4"]]),
    ],
)
def test_every_value_of_a_table_is_under_its_own_column(engine, table, expected):
    found = rows(content(f"<table>{table}</table>", engine))
    assert [[" ".join(cell.split()) for cell in row] for row in found] == expected


def test_a_list_in_a_cell_becomes_lines(engine):
    assert "| 1<br>2 3 |" in content("<table><tr><th>a<tr><td><ul><li>1<li>2</ul>3</table>", engine)


@pytest.mark.parametrize(
    "table",
    ["<td colspan=1000>x" * 100, f"<td rowspan=0>{'x' * 20_000}{'<tr>' * 100}"],
    ids=["cells", "text"],
)
def test_what_spans_add_is_bounded_over_the_whole_page(engine, table):
    assert extract(f"<table><tr>{table}</table>" * 10, engine).reason == "too_large"


def test_lists_keep_their_numbers_and_nesting(engine):
    assert content("<ol start=9><li>a<ul><li>b</ul><li>c</ol>", engine) == "9. a\n   - b\n10. c"
    assert content('<ol start="²"><li>a</ol>', engine) == "1. a"


def test_text_is_never_read_as_markup(engine):
    text = "# 1. *a* _b_ [c](d) <e> &amp; `f` ~~g~~"
    assert words(f"<p>{text.replace('&', '&amp;').replace('<', '&lt;')}", engine) == text.split()


def test_emphasis_leaves_no_stray_marks(engine):
    body = "<b>a.</b>b <i>c</i><i>d</i> <b>e:&nbsp;</b>f <b>g\n</b>h <b>i<div>j</div></b>"
    assert words(body, engine) == ["a.b", "cd", "e:", "f", "g", "h", "i", "j"]
    assert content("<b>T</b>ea, <i>hot</i>.", engine) == "**T**ea, *hot*."


def test_inlined_images_are_left_out(engine):
    assert content('a<img src="data:image/png;base64,AAAA">', engine) == "a"


def test_plain_markdown_is_written_wherever_it_will_do(engine):
    markdown = content("<h2>8.1.&nbsp;Types</h2><p><b>Note:</b>text</p><p>An <i>easy</i> one.</p>", engine)
    assert markdown.replace("\\", "").split()[:3] == ["##", "8.1.", "Types"]
    assert "An *easy* one." in markdown


def test_markup_that_a_page_quotes_stays_as_it_is(engine):
    assert "a <em>b</em> &#160;" in content(
        "<pre>a &lt;em>b&lt;/em> &amp;#160;</pre><h2>x&nbsp;y</h2>", engine
    )


def test_spaces_round_a_link_do_not_reach_the_markdown(engine):
    page = '<a href=" https://a.test/x ">one</a> <a href="\n/y#é z">two</a> <a href=" ">three</a>'
    one, two, three = content(page, engine).split(") ")
    assert (one, three) == ("[one](https://a.test/x", "three")
    assert two.endswith("/y#%C3%A9%20z")
