import pytest
import trafilatura

from tests.support.pages import ENGINES, FORMATS, SITE, content, extract, words
from webscraper_node.extract.pages.main_content import choice

PROSE = "".join(
    f"<p>On day {day} the crew sanded the hull, mixed the varnish and waited for the weather to turn dry again.</p>"
    for day in range(8)
)
PAGE = f"""<nav><a href=/>Homepage</a> <a href=/shop>Shop</a><img src=/logo.png></nav>
<article><h1>Varnishing</h1>{PROSE}<pre class=language-sh>sand --grit 120</pre><img src=/hull.png>
<table><tr><th>Coat<th>Hours<tr><td>First<td>12</table><p class=last>Leave the last coat to harden for a whole week.</p>
</article><footer><p>Copyright Boatyard</p></footer>"""


@pytest.mark.parametrize("format_", FORMATS)
def test_menus_and_footers_are_dropped(format_):
    found = set(words(PAGE, format_, main_only=True))
    assert {"Varnishing", "crew", "--grit", "Hours", "week."} <= found
    assert not {"Homepage", "Copyright"} & found


@pytest.mark.parametrize("engine", ENGINES)
def test_code_and_tables_keep_their_form(engine):
    markdown = content(PAGE, engine, main_only=True)
    assert "```sh\nsand --grit 120\n```" in markdown
    assert "| First | 12 |" in markdown


def test_filters_and_images_apply_to_the_main_content_and_links_to_the_page():
    assert words(PAGE, "text", [".last", "footer"], main_only=True)[-1] == "week."
    result = extract(PAGE, main_only=True, with_images=True, with_links=True)
    assert (result.images, result.links) == ([f"{SITE}/hull.png"], [f"{SITE}/", f"{SITE}/shop"])


def test_a_table_that_only_turns_pages_is_dropped_and_paged_data_is_not():
    bar = "<table><tr><th colspan=2>Hulls<tr><td><a accesskey=p href=a>Prev</a><td><a accesskey=n href=b>Next</a></table>"
    data = "<table><tr><th>Coat<th>Hours<tr><td>First<td>12<tr><td><a rel=next href=c>More</a></table>"
    found = set(
        words(f"<div>{bar}</div><h1>Varnishing</h1>{PROSE}{data}{PROSE}{bar}", "text", main_only=True)
    )
    assert {"Varnishing", "crew", "Hours", "First"} <= found
    assert not {"Prev", "Next"} & found


def test_a_page_without_prose_loses_only_its_landmarks():
    assert content("<nav>Menu</nav><p>Closed", main_only=True) == "Closed"
    assert content("", main_only=True) == ""


def sentence(about):
    return f"This is what there is to say about {about}, at about the length that people tend to write it."


def framed(main):
    """A page with no semantic tags."""
    menu = "".join(f"<li><a href=/{number}>Department {number}</a>" for number in range(8))
    return f"""<title>Kettle | Shop</title><div class=top-menu><ul>{menu}</ul></div>
    <div class=cookie-notice><p>We use cookies to improve your visit. By staying you consent to them.</p></div>
    <div class="page has-sidebar"><div class=content><h1>Kettle</h1>{main}</div>
    <div class=sidebar><h3>Popular</h3><ul>{menu}</ul><p>Subscribe to our newsletter for weekly offers.</p></div>
    </div><div id=footer>Copyright Boatyard, all rights reserved</div>"""


KINDS = {
    "forum": (
        "".join(f"<div class=post><div class=message>{sentence(f'reply{n}')}</div></div>" for n in range(5)),
        ["reply0", "reply4"],
    ),
    "product": (
        f"<p class=price>£24.00</p><div><img src=/kettle.png></div><p>{sentence('steel')}</p><h2>Details</h2>"
        "<ul><li>Cordless<li>Quiet</ul><table><tr><th>Volume<td>1.7 litres</table>",
        ["£24.00", "kettle.png", "steel", "## Details", "Cordless", "litres"],
    ),
    "listing": (
        "".join(
            f"<div class=card><h2><a href=/{n}>Model{n}</a></h2><p>{sentence(f'spout{n}')}</p></div>"
            for n in range(6)
        ),
        ["Model0", "spout0", "Model5", "spout5"],
    ),
    "manual": (
        f"<p>{sentence('boiling')}</p><h2>Install</h2><div class=highlight><pre>make tea</pre></div>"
        f"<h2>Options</h2><dl><dt id=cookie.login>heat<dd>In degrees</dl><p>{sentence('cooling')}</p><p>Enjoy.</p>",
        ["## Install", "make tea", "## Options", "heat", "In degrees", "Enjoy."],
    ),
    "chinese": ("<p>绿茶是不发酵的茶，保留了鲜叶的天然物质，冲泡时水温不宜过高。</p>" * 3, ["绿茶"]),
    "folded": (
        f"<p>{sentence('steel')}</p><div role=tabpanel hidden><p>{sentence('descaling')}</p></div>"
        f"<p hidden>{sentence('cookies')}</p>",
        ["steel", "descaling"],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_page_keeps_its_content_and_loses_its_frame(kind):
    main, wanted = KINDS[kind]
    markdown = content(framed(main), "turbohtml", main_only=True)
    assert [text for text in ["# Kettle", *wanted] if text not in markdown] == []
    assert [text for text in ("Department", "cookies", "newsletter", "Copyright") if text in markdown] == []


def test_trafilatura_is_asked_only_where_the_choice_is_unsure(monkeypatch):
    asked, real = [], trafilatura.extract
    monkeypatch.setattr(trafilatura, "extract", lambda html, **how: asked.append(html) or real(html, **how))
    sure = content(PAGE, main_only=True)
    assert not asked
    monkeypatch.setattr(choice, "_SURE", 2)
    assert (content(PAGE, main_only=True), len(asked)) == (sure, 1)


def test_a_page_of_links_keeps_them():
    items = "".join(f"<li><a href=/{number}>Chapter{number}</a>" for number in range(12))
    found = words(f"<nav>Menu</nav><main><h1>Contents</h1><ul>{items}</ul></main>", "text", main_only=True)
    assert found == ["Contents", *(f"Chapter{number}" for number in range(12))]


WORDS = ["cookies", "more-on-conditions", "comments", "related-work", "footer", "navigation", "ads", "search"]
MARKS = ["<main>{}</main>", "<div role=main>{}</div>", "<article>{}</article>"]
DESCRIBED = "<meta name=description content='All about boats'>"
FOOTER = (
    "<div class=footer>This page is licensed under the Boatyard licence, and was last updated in May.</div>"
)


@pytest.mark.parametrize("head", ["", DESCRIBED])
@pytest.mark.parametrize("mark", MARKS)
def test_the_marked_part_keeps_its_prose_code_and_headings_whatever_their_ids(mark, head):
    sections = "".join(
        f"<div id={word}><h2>Part{number}</h2><p>{sentence(f'topic{number}')}<p>Short{number} too.<pre>run{number}</pre></div>"
        for number, word in enumerate(WORDS)
    )
    found = content(head + mark.format(f"<h1>Boats</h1>{PROSE}{sections}") + FOOTER, main_only=True)
    wanted = [f"{name}{number}" for name in ("Part", "topic", "Short", "run") for number in range(len(WORDS))]
    assert [text for text in wanted if text not in found] == []
    assert "licensed" not in found


@pytest.mark.parametrize(
    "part",
    [
        "<section aria-label='More on menus'><p>{}</section>",
        "<div class='post tag-cookies category-social'><p>{}</div>",
        "<blockquote><p>Keep her steady.<footer>{}</footer></blockquote>",
        "<aside><p>{}</aside>",
    ],
)
def test_what_only_looks_like_boilerplate_stays_in_the_marked_part(part):
    page = f"{DESCRIBED}<main><h1>Boats</h1>{PROSE}{part.format(sentence('keels'))}</main>"
    assert "keels" in content(page, main_only=True)


def test_what_calls_itself_boilerplate_goes_from_the_marked_part_too():
    extras = f"""<div class=newsletter-signup><p>Subscribe to our newsletter, and get the best of the week by email.</div>
    <div class=comments><h2>Comments</h2><p>{sentence("spam")}</div><nav><p>{sentence("elsewhere")}</nav>"""
    found = content(f"{DESCRIBED}<main><h1>Boats</h1>{PROSE}{extras}</main>", main_only=True)
    assert [text for text in ("crew", "newsletter", "spam", "elsewhere") if text in found] == ["crew"]


@pytest.mark.parametrize(
    "footer", [FOOTER, "<address>Generated by a tool</address>", "<p><small>Changed in May.</small>"]
)
def test_a_page_that_says_next_to_nothing_still_loses_its_footer(footer):
    assert words(f"<div class=body><h1>Index</h1></div>{footer}", "text", main_only=True) == ["Index"]


def test_a_manual_with_no_marked_part_keeps_its_lists_of_links_and_its_footnotes():
    pager = "<p>Next: <a rel=next href=b>Masts</a>, Up: <a rel=up href=a>Rigging</a></p>"
    links = "".join(f"<li><a href=/{number}>Chapter{number}</a>" for number in range(4))
    page = f"{pager}<div><h2>Hulls</h2>{PROSE}<ul>{links}</ul>{PROSE}</div>{pager.replace('rel', 'x')}<div><p>{sentence('notes')}</div>"
    found = content(page, main_only=True)
    assert [text for text in ("Chapter0", "Chapter3", "notes", "Masts") if text not in found] == ["Masts"]


def test_an_anchor_that_is_never_closed_does_not_turn_prose_into_links():
    page = (
        f"{DESCRIBED}<main><h1>Boats</h1>{PROSE}<div><a id='end'/><p>{sentence('anchors')}</p></div></main>"
    )
    assert "anchors" in content(page, main_only=True)


def test_a_product_keeps_its_price_and_a_shop_s_list_its_names_and_prices():
    product = f"<meta property=og:type content=product><main><h1>Kettle</h1><div>€ 19,95</div>{PROSE}</main>"
    assert "19,95" in content(product, main_only=True)
    cards = "".join(
        f"<div><a href=/{n}>Copper kettle, model{n}</a><div>${n}9.00</div><div><button>Add</button></div></div>"
        for n in range(8)
    )
    found = content(f"{DESCRIBED}<main><h1>Kettles</h1><div>{cards}</div>{PROSE}</main>", main_only=True)
    assert [n for n in range(8) if f"model{n}" not in found or f"{n}9.00" not in found] == []


def test_deep_nesting_is_read(project, site):
    urls = site.serve({"/": "<section>" * 1500 + f"<p>{sentence('depth')}"})
    assert project.run(urls, output={"main_only": True}).column("content") == [sentence("depth")]
