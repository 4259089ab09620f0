import pytest

from tests.detect.pages import MENU, TEAS, card, cards, column, page_of, shop
from webscraper_node.detect.examples import propose_from_examples
from webscraper_node.detect.layouts import propose_page_fields
from webscraper_node.detect.pointing import matches, propose_field, repeating_rows, selector_for_all_like
from webscraper_node.detect.proposal import run_proposal

SALE = shop(cards(TEAS[:3]) + card("Keemun", "<del>$20.00</del> <ins>$8.99</ins>"))


def click(html, selector, **options):
    part = page_of(html).select(selector)[0]
    return propose_field(part, repeating_rows(part), **options)


def product(name, **lines):
    facts = "".join(f"<tr><th>{label}<td>{value}" for label, value in lines.items())
    return page_of(
        f"{MENU}<main><h1>{name}</h1><p class=price>${len(name)}.50</p><table>{facts}</table>"
        f"<p>Item number: {name[:2].upper()}-7</p><div class=related>{cards(TEAS[4:])}</div></main>",
        name,
    )


@pytest.mark.parametrize(
    ("html", "values"),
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
def test_a_click_takes_the_same_value_of_each_row(html, values):
    proposal = click(html, "#it")
    assert column(proposal, proposal.fields[0].name) == list(values)


def table(names, head=""):
    rows = (f"<tr><td>{name}<td><b id={name}>{len(name)}</b>" for name in names)
    return f"<table>{head}{''.join(rows)}</table>"


@pytest.mark.parametrize("count", [3, 60])
@pytest.mark.parametrize("box", ["{}", "<section><div>{}</div></section>"])
@pytest.mark.parametrize(
    ("own", "other", "is_one_list"),
    [
        ("", "", False),
        ("<tr><th>Tea<th>Price", "", False),
        ("<tr><th>Tea<th>Price", "<tr><th>Zone<th>Days", False),
        ("<tr><th>Tea<th>Price", "<tr><th>Tea<th>Price", True),
    ],
)
def test_a_second_table_is_part_of_the_list_only_with_the_same_headings(count, box, own, other, is_one_list):
    teas = [f"tea{number}" for number in range(count)]
    html = box.format(table(["Town", "Abroad"], other)) + box.format(table(teas, own))
    assert len(click(html, "#tea1").records) == count + 2 * is_one_list


def test_tables_with_the_same_labels_are_a_row_each():
    html = "".join(f"<table><tr><td>Name<td>{tea}<tr><td>Stock<td><b>{len(tea)}</b></table>" for tea in TEAS)
    proposal = click(html, "b")
    assert column(proposal, proposal.fields[0].name) == [str(len(tea)) for tea in TEAS]


@pytest.mark.parametrize("selector", ["ins", ".price"])
def test_a_click_on_a_price_gives_what_is_paid_in_every_row(selector):
    assert column(click(SALE, selector), "price") == ["10.50", "11.50", "12.50", "8.99"]


def test_a_click_on_a_copy_of_the_price_gives_the_price_but_an_equal_saving_does_not():
    twice = "<del>$20.00</del> <ins>$10.00</ins> <span class=again>Current price is: $10.00.</span>"
    html = shop(cards(TEAS[:3]) + card("Keemun", f"{twice} <span class=off>Save $10.00</span>"))
    assert column(click(html, ".again"), "price") == ["10.50", "11.50", "12.50", "10.00"]
    assert click(html, ".off").fields[0].name != "price"


def test_a_piece_of_a_price_means_the_price_but_a_word_beside_it_does_not():
    html = shop("".join(card(tea, f"<b>{tea}</b> <i>$</i>{len(tea)}<sup>.50</sup>") for tea in TEAS))
    for piece in ("i", "sup"):
        assert column(click(html, piece), "price") == [f"{len(tea)}.50" for tea in TEAS]
    assert [value for record in click(html, "b").records for value in record.values()] == TEAS


def test_a_value_that_only_one_card_has_is_a_column_of_the_list():
    proposal = click(shop(cards(TEAS) + card("Keemun", "$8.99 <mark>New</mark>")), "mark")
    assert column(proposal, proposal.fields[0].name) == [None] * len(TEAS) + ["New"]


def test_a_click_on_a_struck_out_price_gives_the_old_prices():
    assert column(click(SALE, "del"), "old_price") == [None, None, None, "20.00"]


def test_a_link_is_taken_from_around_the_element():
    assert column(click(SALE, "img", attribute="href", taken=["link"]), "link_2")[0].endswith("/tea/Assam")


def test_an_element_outside_the_rows_gives_no_field():
    assert propose_field(page_of(SALE).heading, ".card") is None


def test_parts_of_a_page_are_selected_by_their_kind():
    page = page_of(SALE)
    assert selector_for_all_like(page.select("h3")[0]) == ".title"
    assert [part.text for part in matches(page, ["ins", ".price"], ".card")][2:] == ["$12.50", "$8.99"]
    assert matches(page, "p[") == []


def test_examples_give_rows_where_they_repeat():
    examples = {"tea": "sencha TEA", "cost": "11.50", "page": "/tea/Sencha", "shop": "Tea Ltd", "x": "absent"}
    found = propose_from_examples([page_of(SALE)], examples)
    assert found.proposal.records[3] == {
        "tea": "Keemun tea",
        "cost": "8.99",
        "page": "https://shop.test/tea/Keemun",
    }
    assert (found.not_found, found.outside_rows) == (("x",), ("shop",))


def test_examples_on_a_product_page_hold_when_a_line_is_missing():
    pages = [product("Assam", Origin="India", Weight="100 g", Leaf="Whole"), product("Sencha", Weight="50 g")]
    found = propose_from_examples(pages, {"weight": "100 g", "sku": "AS-7", "price": "$5.50"}).proposal
    assert found.rows is None
    assert found.records[1] == {"weight": "50 g", "sku": "SE-7", "price": "6.50"}


def test_pages_of_one_layout_give_what_varies():
    pages = [
        product("Assam", Origin="India", Weight="100 g", Kind="Tea"),
        product("Sencha", Origin="Japan", Weight="50 g", Kind="Tea"),
    ]
    proposal = propose_page_fields(pages)
    later = run_proposal([product("Rooibos", Weight="75 g")], None, proposal.fields)
    assert later.records == (
        {
            "name": "Rooibos",
            "price": "7.50",
            "currency": "$",
            "origin": None,
            "weight": "75 g",
            "item_number": "RO-7",
        },
    )
