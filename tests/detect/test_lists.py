import pytest

from tests.detect.pages import MENU, TEAS, card, cards, column, page_of, shop
from tests.support.growth import processor_seconds
from webscraper_node.detect.lists import find_lists
from webscraper_node.detect.proposal import run_proposal

NAMES = [f"{name} tea" for name in TEAS]


def best(html):
    return find_lists(page_of(html)).readings[0]


def test_a_shop_gives_named_and_typed_fields():
    lists = find_lists(page_of(shop(cards())))
    proposal = lists.readings[0]
    assert (proposal.rows, proposal.columns) == (".card", {"price": "decimal"})
    assert proposal.records[1] == {
        "name": "Sencha tea",
        "link": "https://shop.test/tea/Sencha",
        "price": "11.50",
        "currency": "$",
        "image": "https://shop.test/Sencha.jpg",
    }
    assert lists.confidence > 0.5


@pytest.mark.parametrize(
    "body",
    [
        f"<div class=row>{cards(TEAS[:3])}</div><div class=row>{cards(TEAS[3:6])}</div><div class=row>{cards(TEAS[6:])}</div>",
        f"{cards(TEAS[:6])}<section><div>{cards(TEAS[6:])}</div></section>",
        f"{cards(TEAS[:4])}<div class=card><b>Join our club</b></div>{cards(TEAS[4:])}",
        f"{cards()}<div class=related><div>{card('Mug', '$5.00')}{card('Pot', '$9.00')}</div></div>",
    ],
    ids=["in lines", "in two places", "with an advertisement", "with related products"],
)
def test_the_rows_are_all_of_the_list_and_nothing_else(body):
    assert column(best(shop(body)), "name") == NAMES


@pytest.mark.parametrize(
    ("sale", "old"),
    [
        ("<del>$20.00</del> <ins>$8.99</ins>", "20.00"),
        ("<span class=a>$20.00</span> <span class=b>$8.99</span>", "20.00"),
        ("<span>Save $11.01</span> <b>$8.99</b>", None),
        ("<b>$8.99</b> <span>Open box: $6.00</span>", None),
        ("<s>$25.00</s> <span class=a>$20.00</span> <span class=b>$8.99</span>", "20.00"),
        ("$8<sup>99</sup>", None),
        ("<b>$8.99</b> <small>$2.25 / 100 g</small>", None),
        ("<b>$8.99</b> - <b>$12.99</b>", None),
    ],
)
def test_the_price_is_the_one_that_the_buyer_pays(sale, old):
    proposal = best(shop(cards(TEAS[:7]) + card("Keemun", sale)))
    assert column(proposal, "price") == [*(f"{10 + n}.50" for n in range(7)), "8.99"]
    assert [record.get("old_price") for record in proposal.records] == [None] * 7 + [old]


def test_thousands_after_a_point_are_pinned():
    proposal = best(shop("".join(card(name, f"1.{n}50 €") for n, name in enumerate(TEAS))))
    assert proposal.columns["price"] == {"type": "decimal", "decimal_mark": ","}


def test_generated_class_names_are_avoided():
    html = shop(cards()).replace("class=card", "class='css-1x9z2k Tile_root__a8Xk2'")
    assert best(html).rows == "[class*=Tile_root__]"


def test_other_fields_are_named_by_label_or_class():
    def more(n):
        origin = f"<p><b>Origin:</b> <i>Hill {n}</i></p>" if n % 2 else ""
        return f"{origin}<span class=card__brand>Maker {n}</span><time datetime=2026-01-0{n + 1}>then</time>"

    proposal = best(shop("".join(card(name, "$5.00", more(n)) for n, name in enumerate(TEAS))))
    assert column(proposal, "origin")[:2] == [None, "Hill 1"]
    assert (proposal.records[0]["brand"], proposal.columns["date"]) == ("Maker 0", "date")


def test_a_record_may_go_on_in_the_elements_beside_its_row():
    entries = "".join(
        f"<dt><a href=/{name}>All about {name} tea</a></dt><dd>Notes on the taste of {name}</dd>"
        for name in TEAS
    )
    record = best(f"<h1>Notes</h1><dl>{entries}</dl>").records[1]
    assert {"All about Sencha tea", "https://shop.test/Sencha", "Notes on the taste of Sencha"} <= {
        *record.values()
    }


def test_an_article_with_teasers_is_no_list():
    text = "".join(f"<p>{f'Sentence {n} about the history of tea. ' * 12}</p>" for n in range(20))
    teasers = "".join(
        f"<li><a href=/{name}><img src={name}.jpg><h3>About {name}</h3></a>" for name in TEAS[:4]
    )
    assert find_lists(page_of(f"{MENU}<main><h1>Tea</h1>{text}<ul>{teasers}</ul></main>")).confidence < 0.5


def test_a_data_table_is_told_apart():
    rows = "".join(f"<tr><td>{name}<td>{n}00<td>Hill {n}" for n, name in enumerate(TEAS))
    lists = find_lists(page_of(f"<table><tr><th>Tea<th>Tonnes<th>Origin{rows}</table>"))
    assert lists.is_table
    assert column(lists.readings[0], "tonnes")[1] == "100"


@pytest.mark.parametrize("html", ["", "<p>Closed", "<frameset></frameset>", "<div>" * 2000 + "deep"])
def test_a_page_without_repeats_has_no_list(html):
    assert find_lists(page_of(html)).readings == ()


def test_time_grows_linearly_with_the_rows():
    def seconds(count):
        html = shop("".join(card(f"Blend{n}", f"${n}.50") for n in range(count)))
        assert len(best(html).records) == count
        return processor_seconds(lambda: best(html))

    assert seconds(800) < 24 * seconds(100)


@pytest.mark.parametrize(
    "prices",
    [
        "${0}.50 <span class=price-tax>Ex Tax: ${1}.00</span>",
        "${0}.50 Ex Tax: ${1}.00",
        "<span>Excl. VAT: £{1}.00</span> <span>Incl. VAT: £{0}.50</span>",
        "£{1}.00 ex VAT £{0}.50 inc VAT",
        "{0}.50€ <small>Netto {1}.00€</small>",
        "{0}.50 Kč <small>{1}.00 Kč bez DPH</small>",
        "${0}.50 <small>Shipping ${1}.00</small>",
    ],
)
def test_the_label_of_a_second_amount_is_not_the_first_ones(prices):
    proposal = best(shop("".join(card(name, prices.format(20 + n, 17 + n)) for n, name in enumerate(TEAS))))
    assert column(proposal, "price") == [f"{20 + n}.50" for n in range(8)]
    assert "old_price" not in proposal.columns


@pytest.mark.parametrize(
    ("usual", "later", "price"),
    [
        ("${}.50", "<b>-20%</b> $8.99", "8.99"),
        ("${}.50", "Call 0800 123 456", None),
        ("{},50 zł", "1 299,50 zł", "1 299,50"),
        ("CHF {}.50", "CHF 1'299.50", "1'299.50"),
    ],
)
def test_the_price_field_holds_for_prices_that_the_page_does_not_have(usual, later, price):
    proposal = best(shop("".join(card(name, usual.format(10 + n)) for n, name in enumerate(TEAS))))
    read = run_proposal([page_of(shop(card("Puerh", later)))], proposal.rows, proposal.fields)
    assert column(read, "price") == [price]


def test_a_percentage_explains_a_deep_reduction():
    sale = card("Keemun", "<span>-90%</span> <span>$29.99</span> <span>$2.99</span>")
    assert column(best(shop(cards(TEAS[:7]) + sale)), "price")[-1] == "2.99"


def test_a_title_with_an_element_for_each_word_is_read_whole():
    titles = [f"{name} is {'very ' * (n % 3)}good" for n, name in enumerate(TEAS)]
    posts = "".join(
        f"<article><a href=/{title.replace(' ', '-')}><div class=post-title>"
        f"{' '.join(f'<span>{word}</span>' for word in title.split())}</div></a></article>"
        for title in titles
    )
    assert column(best(shop(posts)), "name") == titles


def test_one_odd_row_of_a_long_list_gets_its_own_name():
    def row(number):
        more = f"<div class=colours><a class=name href=/p/{number}>+ More</a></div>" * (number == 70)
        name = f"<a class=name href=/p/{number}>Clay teapot number {number}</a>"
        return f"<div class=card>{more}<div class=about>{name}</div><p class=price>${number + 5}.50</p></div>"

    names = column(best(shop("".join(map(row, range(160))))), "name")
    assert names == [f"Clay teapot number {number}" for number in range(160)]
