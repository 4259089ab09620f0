import re
from datetime import date
from decimal import Decimal

from tests.detect.pages import TEAS, card, cards, column, page_of, shop
from webscraper_node.detect.repair import repair_fields

FIELDS = {"tea": {"css": ".title"}, "url": {"css": "h3 a", "attribute": "href"}, "cost": {"css": ".price"}}
PUBLISHED = [
    {"tea": f"{name} tea", "url": f"https://shop.test/tea/{name}", "cost": Decimal(f"{10 + n}.5")}
    for n, name in enumerate(TEAS[:7])
]


def renamed(html):
    return page_of(re.sub(r"class=(\w+)", lambda name: f"class=new-{name[1][::-1]}", html))


def outcomes(repair):
    return {name: field.outcome for name, field in repair.fields.items()}


def test_values_come_back_when_rows_and_prices_have_changed_too():
    reduced = card("Sencha", "<del>$11.50</del> <ins>$7.25</ins>")
    repair = repair_fields([renamed(shop(reduced + cards(TEAS[2:])))], ".card", FIELDS, PUBLISHED)
    assert column(repair.proposal, "tea") == [f"{name} tea" for name in TEAS[1:]]
    assert column(repair.proposal, "cost") == ["$7.25", *(f"${n}.50" for n in range(12, 18))]
    assert outcomes(repair) == {"tea": "repaired", "url": "kept", "cost": "repaired"}
    assert repair.proposal.output["fields"]["url"] == FIELDS["url"]


def test_a_node_that_works_stays_as_it_is_though_every_price_changed():
    repair = repair_fields([page_of(shop(cards().replace(".50", ".75")))], ".card", FIELDS, PUBLISHED)
    assert repair.proposal.output == {"format": "fields", "rows": ".card", "fields": FIELDS}
    assert set(outcomes(repair).values()) == {"kept"}


def test_a_price_column_is_guessed_if_no_old_price_is_left():
    repair = repair_fields([renamed(shop(cards().replace(".50", ".75")))], ".card", FIELDS, PUBLISHED)
    assert (outcomes(repair)["cost"], column(repair.proposal, "cost")[0]) == ("guessed", "10.75")


def test_a_value_that_left_the_page_is_reported_as_lost():
    published = [record | {"origin": f"Hill {n}"} for n, record in enumerate(PUBLISHED)]
    repair = repair_fields(
        [renamed(shop(cards()))], ".card", FIELDS | {"origin": {"css": ".origin"}}, published
    )
    assert outcomes(repair)["origin"] == "lost"


def test_nothing_is_learned_from_an_unrelated_page():
    repair = repair_fields([page_of("<h1>Closed</h1>")], ".card", FIELDS, PUBLISHED)
    assert (repair.rows_found, repair.proposal.rows, set(outcomes(repair).values())) == (0, ".card", {"lost"})


def test_a_node_with_a_row_a_page_is_repaired_from_typed_values():
    pages = [
        page_of(f"<h2 class=a>{name} tea</h2><p class=b>Picked <i>{n} May 2026</i><p class=c>{n}00 g", name)
        for n, name in enumerate(TEAS[:3], 1)
    ]
    fields = {"name": {"css": "h1"}, "picked": {"css": ".day"}, "grams": {"css": ".size"}}
    published = [
        {"name": f"{t} tea", "picked": date(2026, 5, n), "grams": n * 100} for n, t in enumerate(TEAS[:2], 1)
    ]
    repair = repair_fields(pages, None, fields, published, {"grams": {"regex": r"(\d+) g"}})
    assert repair.proposal.records[2] == {"name": "Oolong tea", "picked": "3 May 2026", "grams": "300 g"}


def test_a_price_does_not_follow_its_values_when_all_of_them_are_struck_out():
    sale = "".join(
        card(name, f"<del>${10 + n}.50</del> <ins>${n + 5}.25</ins>") for n, name in enumerate(TEAS)
    )
    repair = repair_fields([renamed(shop(sale))], ".card", FIELDS, PUBLISHED)
    assert [cost.lstrip("$") for cost in column(repair.proposal, "cost")] == [f"{n + 5}.25" for n in range(8)]
