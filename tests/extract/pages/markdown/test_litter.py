import pytest

from benchmarks.litter import KINDS, litter_in
from tests.support.pages import ENGINES, FORMATS, SITE, content, rendered, words


def test_the_benchmark_sees_each_kind_but_not_in_code():
    markdown = "[](a) <em>b</em> [¶](c)\n\n-\n\n##\n\n>\n"
    assert litter_in(markdown) == dict.fromkeys(KINDS, 1)
    assert not litter_in(f"```\n{markdown}```")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("a<a href=x><svg></svg> </a>b<a href=y>&#x200b;</a>", "a b"),
        ("<ul><li><a href=x><i class=icon></i></a><li>a<li>&nbsp;</ul>", "- a"),
        ("<ul><li><ul><li>a</ul></ul>", "- a"),
        ("<ul><li>a<li><div><ul><li>b</ul></div></ul>", "- a\n- b"),
        ("<h2><a href=x></a></h2><h3>&nbsp;</h3>a", "a"),
        ("<h1><img src=/i.png></h1>", f"![]({SITE}/i.png)"),
        ("<blockquote> </blockquote><pre></pre><table><tr><td></table><p>&nbsp;</p>a<p>&nbsp;</p>", "a"),
        ("<b>Note:</b>text <i>(a)</i>b", "Note:text (a)b"),
        ("<b>Note:&nbsp;</b>text", "**Note:** text"),
        ("<code>os.</code><code>path</code><code>.x</code>", "`os.path.x`"),
        ('<p style="white-space:pre-wrap">a <b style="white-space: pre">b</b>', "a **b**"),
        ("<ul><li><div><p></p></div><p>a</p><li><p>&#x200d;</p>b</ul>", "- a - b"),
        ("a<br><br>b&#8239;<blockquote><p>&nbsp;<p>c</blockquote>", "a b > c"),
        ("max_size _a_ <code>b\n   c</code>", r"max_size \_a\_ `b c`"),
        (r"max_size <code>a\_b</code>", r"max\_size `a\_b`"),
        ('<table><tr><td><img src=/i alt="a  b\nc"></table>', f"| ![a b c]({SITE}/i) | | --- |"),
        ("<b>a.</b>b <code>&lt;em>c&lt;/em></code>", "a.b `<em>c</em>`"),
    ],
)
def test_markdown_has_no_litter(engine, markup, markdown):
    found = content(markup, engine)
    assert found.replace("\u200b", "").split() == markdown.split()
    assert not litter_in(found)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("markup", "items"),
    [
        ("<ol><li>a<li><li>b</ol>", ["1a", "3b"]),
        ("<ol><li>a<li value=7>b<li>c</ol>", ["1a", "7b", "8c"]),
        ("<ol reversed><li>a<li>b</ol>", ["2a", "1b"]),
    ],
)
def test_items_keep_their_numbers(engine, markup, items):
    lines = filter(None, content(markup, engine).split("\n"))
    assert [line[0] + line[-1] for line in lines] == items


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    "heading",
    [
        "<h2>Tea<a class=headerlink href=#tea>¶</a></h2>",
        "<h2><a href=a.html#tea>#</a> Tea</h2>",
        "<h2>Tea<span><a href=#tea><span>§</span></a></span></h2>",
        "<h2>Tea<a href=#tea>&#xf0c1;</a></h2>",
        "<h2>Tea</h2><a class=anchor-link href=#tea><span>Section titled Tea</span></a>",
        "<dl><dt>Tea<a href=#tea> ¶</a></dl>",
    ],
)
def test_permalink_marks_go(format_, heading):
    assert words(heading, format_) == ["Tea"]


@pytest.mark.parametrize(
    "markup",
    ["<p><a href=#sym>#</a> A", "<h2>A <a href=#note>*</a></h2>", "<h2>A <a href=#x><code>#</code></a></h2>"],
)
def test_a_sign_that_says_something_stays(markup):
    assert len(words(markup, "text")) == 2


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ruby>東京<rt>とうきょう</rt></ruby>へ", "東京(とうきょう)へ"),
        ("<ruby>東<rp>（</rp><rt>とう</rt><rp>）</rp>京<rt></rt></ruby>", "東(とう)京"),
        ("<del>120</del><ins>100</ins>", "120 100"),
        ("Now<s>$120</s>$100", "Now $120 $100"),
        ("<span>$120</span><span><b>$</b>100</span>", "$120 $100"),
        ("<span>120 kr</span><span>100 kr</span>", "120 kr 100 kr"),
        ("<span>4.5</span><!-- -->120", "4.5 120"),
        ("<span class=size>38</span><span class=size>40</span>", "38 40"),
        ("<span style='margin:4px'>38</span><span style='margin:4px'>40</span>", "38 40"),
        ("<span style='color:red'>38</span><span style='color:blue'>40</span>", "38 40"),
        ("<font>120</font><font>100</font> <font>1</font><i class=star></i><font>2</font>", "120 100 1 2"),
        ("<span class=digit>4</span><span class='digit on'>7</span>", "47"),
        ("In <b>202</b><b>5</b> <u>1</u><u>2</u><u>3</u>", "In 2025 123"),
        (
            "<span style='font-size:9pt'>In 20</span><span style='font-size: 9pt;mso-x:y'>25 we</span>",
            "In 2025 we",
        ),
        ("In 202<a name=_GoBack></a><span lang=EN-US>5</span>", "In 2025"),
        ("<span class=c1>In 202</span><span class=c1>5</span>", "In 2025"),
        ("$459<sup>.99</sup>", "$459.99"),
        ("<span>$</span><span>459</span><sup>99</sup> each", "$459.99 each"),
        ("Up in 2023.<sup>13</sup> At $5, or 10<sup>12</sup>", "Up in 2023.^13 At $5, or 10^12"),
        ("Only 459<sup>99</sup> € or EUR 12<sup>50</sup>", "Only 459.99 € or EUR 12.50"),
        ("<span>459<span>.</span></span><span>99</span>", "459.99"),
        ("1<span>,</span>299 10<sup>12</sup> C<sub>6</sub>H<sub>12</sub>", "1,299 10^12 C6H12"),
        ("20<!-- -->26 <mark>19</mark>99 <code><span>1</span><span>2</span></code>", "2026 1999 12"),
    ],
)
def test_what_only_the_layout_says_is_spelled_out(format_, markup, text):
    assert words(f"<p>{markup}", format_) == text.split()


@pytest.mark.parametrize(
    ("markup", "is_kept"),
    [
        ("<div role=tabpanel hidden>x</div>", True),
        ('<div class=tab__content style="display:none">x</div>', True),
        ("<div class=accordion-item><div hidden>x</div></div>", True),
        ("<h3><button aria-expanded=false></button></h3><div hidden>x</div>", True),
        ("<button aria-expanded=false aria-controls=p></button><hr><div id=p hidden>x</div>", True),
        ("<details><p>x</details>", True),
        ("<nav><button aria-expanded=false></button><div hidden>x</div></nav>", False),
        ('<div class="navbar-collapse collapse" hidden>x</div>', False),
        ("<span class=toggle-label hidden>x</span>", False),
        ("<div class=table hidden>x</div>", False),
    ],
)
def test_closed_tabs_and_accordions_are_kept_but_closed_menus_are_not(markup, is_kept):
    assert content(markup) == "x" * is_kept


@pytest.mark.parametrize("engine", ENGINES)
def test_a_split_number_can_be_searched_for(engine):
    assert content("<p>In <b>20</b><b>2</b><b>5</b> we", engine) == "In **2025** we"


@pytest.mark.parametrize("engine", ENGINES)
def test_links_false_leaves_out_the_targets_and_still_crawls(project, site, engine):
    page = '<h2><a href=/b>Tea</a></h2><a href=/b>one</a><a href=/c>two</a><img src=p.png alt="A pot"><img src=q.png>'
    start, *_ = site.serve({"/a": page, "/b": "b", "/c": "c"})
    source = {"method": "recursive", "urls": [start]}
    result = project.run(source=source, output={"links": False, "engine": engine})
    assert result.column("content") == ["## Tea\n\none two A pot", "b", "c"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_struck_out_price_is_still_struck_out(engine):
    page = rendered(content("Now<del>$120</del><ins>$100</ins>", engine))
    assert page.select_one("s").text == "$120"


def test_a_checkbox_stays_with_its_text_whether_or_not_the_page_has_a_price():
    item = "<ul><li><input type=checkbox><div><p>a</div></ul>"
    assert content(item, "turbohtml") == "- [ ] a"
    assert content(f"{item}$5", "turbohtml") == "- [ ] a\n\n$5"
