"""What a click on a page proposes."""

from datetime import UTC, datetime

import pytest

from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.page_copy import inert_copy
from webscraper_node.designer.model.picks import Picks
from webscraper_node.designer.model.shapes import node_shape
from webscraper_node.detect.page import Page
from webscraper_node.errors import ConfigError
from webscraper_node.model.values import Response

SALE = """<ul>
<li class=card><a href=/a><h3>Assam</h3></a><p><span class=price>6,50 €</span></p>
<li class=card><a href=/b><h3>Sencha</h3></a><p><del class=price>12,00 €</del> <ins class=now>9,80 €</ins></p>
<li class=card><a href=/c><h3>Oolong</h3></a><p><span class=price>12,40 €</span></p>
<li class=card><a href=/d><h3>Rooibos</h3></a><p><span class=price>4,10 €</span></p></ul>
<div class=pagination><b>1</b> <a href=?page=2>2</a> <a href=?page=3>3</a> <a href=?page=2>Next</a></div>
<footer><a class=on href=/further>Further</a></footer>"""


def page_of(html):
    headers = {"content-type": "text/html; charset=utf-8"}
    return Page(Response("https://a.test/", 200, headers, html.encode(), datetime.now(UTC)))


def picks_on(html, **output):
    settings = {"source": {"urls": ["a.test"]}, "output": {"format": "fields", "fields": {}} | output}
    return Picks(Draft(settings, node_shape()), page_of(html))


def click(picks, selector):
    return picks.field_at(picks.page.select(selector)[0])


def values(proposal):
    return [value for record in proposal.records for value in record.values()]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<div class=card><p>a<p>1</div><div class='card odd'><p>b<p id=it>2</div><div><p>no<p>no</div>",
            "12",
        ),
        (
            "<table><tr><th>N<th>P<tr><td>a<td id=it>1<tr><td>b<td>2</table><table><tr><td>no<td>no</table>",
            "12",
        ),
        ("<ul><li><b>no</b></ul><ol><li><b>1</b><li><b id=it>2</b><li><b>3</b></ol>", "123"),
        ("<ul><li class='w-1/2 css-x1 tea'>1<li class=tea id=it>2</ul>", "12"),
    ],
)
def test_a_click_takes_the_same_value_of_each_repeating_row(html, expected):
    assert values(click(picks_on(html), "#it")) == list(expected)


def test_a_value_that_does_not_repeat_belongs_to_the_page():
    proposal = click(picks_on("<h1 class=product__title>Tea</h1><p>Text"), "h1")
    assert (proposal.rows, values(proposal)) == (None, ["Tea"])


def test_a_click_on_a_price_gives_what_the_buyer_pays_with_its_pin():
    picks = picks_on(SALE, fields={"shop": {"value": "Ours"}})
    proposal = click(picks, "span.price")
    assert values(proposal) == ["6,50", "9,80", "12,40", "4,10"]
    settings = picks.adding_field(proposal, "cost")
    assert settings["columns"] == {"cost": {"type": "decimal", "decimal_mark": ","}}
    assert settings["output.fields"]["shop"] == {"value": "Ours"}


def test_a_clicked_price_is_shown_and_added_with_its_millions():
    picks = picks_on(SALE.replace("4,10", "1,2 Mio."))
    proposal = click(picks, "span.price")
    assert values(proposal)[-1] == "1200000"
    assert picks.adding_field(proposal, "asking")["output.fields"]["asking"]["read_as"] == "price"


def test_a_list_of_selectors_is_marked_and_edited():
    picks = picks_on(SALE, rows="li", fields={"price": {"css": ["ins", ".price"]}, "shop": {"value": "Ours"}})
    assert [part.tag for part in picks.taken("li")["kept"]] == ["span", "ins", "span", "span"]
    edited = picks.with_selectors(click(picks, "h3"), ["del", "h3"])
    assert values(edited) == ["Assam", "12,00 €", "Oolong", "Rooibos"]
    assert picks.adding_field(edited, "price")["output.fields"]["price_2"] == ["del", "h3"]
    assert "url" in picks.adding_field(edited, "_url")["output.fields"]
    for wrong in ([], ["h3["], ["h3", "//h3"]):
        with pytest.raises(ConfigError):
            picks.with_selectors(edited, wrong)


def test_any_link_of_the_pager_sets_paging_and_another_link_can_be_named():
    picks = picks_on(SALE)
    in_a_row, *_, two, three, next_, further = picks.page.select("a")
    for link in (two, three, next_):
        assert picks.paging_at(link) == {"source.paging": {"method": "next_link"}}
    assert picks.paging_at(in_a_row) is picks.paging_at(further) is None
    assert picks.page.select(picks.paging_by(further)["source.paging"]["selector"])[0] is further


def test_the_copy_holds_nothing_that_runs_or_loads():
    page = page_of(
        "<meta http-equiv=refresh content='0;url=//evil'><base href=//evil><link rel=prefetch href=//evil>"
        "<script>evil()</script><a href=javascript:evil() onclick=evil()>Tea</a><iframe src=//evil></iframe>"
        "<img src=//evil srcset='//evil 2x'><svg onload=evil()><script>evil()</script></svg>"
    )
    copy = inert_copy(page, {})
    assert "Tea" in copy
    assert "evil" not in copy


@pytest.mark.parametrize("veil", ["hidden id=S:1", "style='display: none'"])
def test_the_copy_shows_what_a_run_reads_though_a_script_would_show_it(veil):
    copy = page_of(inert_copy(page_of(f"<div {veil}>" + "Tea for two. " * 100), {}))
    assert not copy.select("[hidden], [style]")
