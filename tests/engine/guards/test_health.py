import pytest

from tests.support.site import json_reply
from webscraper_node import RefusedError, run

FIELDS = {"format": "fields", "rows": "li", "fields": {"name": "b", "price": ".price"}}


def shelf(count, priced=None, price_class="price", price="{}.50"):
    priced = count if priced is None else priced
    return "".join(
        f"<li><b>tea {n}</b>" + f"<i class={price_class}>{price.format(n)}</i>" * (n < priced)
        for n in range(count)
    )


@pytest.mark.parametrize(
    "sections",
    [
        {},
        {"columns": {"name": "string", "cost": {"from": "price", "type": "decimal"}}},
        {"destination": {"mode": "append"}},
        {"destination": {"mode": "merge", "key": "name", "table": {"connection": "warehouse", "name": "t"}}},
    ],
    ids=["replace", "pinned", "append", "merge"],
)
def test_a_collapsed_column_is_refused_until_it_is_accepted(project, site, sqlite, sections):
    node = project.node(site.serve({"/": shelf(30)}), output=FIELDS, **sections)
    column = "cost" if "columns" in sections else "price"
    assert run(node).fill_rates == {"name": 1, column: 1}
    site["/"] = shelf(30, price_class="amount")
    for _ in range(2):
        with pytest.raises(
            RefusedError, match=rf"{column} was filled in 100% of the records, and now is in 0%"
        ) as raised:
            run(node)
    assert f"leave {column} empty in 30 more records" in str(raised.value)
    assert raised.value.report["fill_rates"][column] == 0
    assert run(node, accept=True).fill_rates[column] == run(node).fill_rates[column] == 0


def test_values_that_a_pin_no_longer_finds_count_as_lost(project, site):
    node = project.node(site.serve({"/": shelf(9)}), output=FIELDS, columns={"price": {"regex": r"[\d.]+"}})
    run(node)
    site["/"] = shelf(9, price="Ask us")
    with pytest.raises(RefusedError, match="column price"):
        run(node)


def test_a_field_inside_an_object_has_health_too(project, site):
    node = project.node(
        site.serve({"/": json_reply({"quote": {"id": 1, "price": 2}})}), output={"format": "json"}
    )
    run(node)
    site["/"] = json_reply({"quote": {"id": 1, "last": 2}})
    with pytest.raises(RefusedError, match=r"column quote\.price"):
        run(node)


def test_a_new_partition_is_compared_with_the_last_one(project, site):
    node = project.node([site.url("/{partition:%d}")], output=FIELDS, partitions={"start": "2026-01-01"})
    site.serve({"/01": shelf(9), "/02": shelf(9, 0)})
    run(node.for_partition("2026-01-01"))
    with pytest.raises(RefusedError, match="column price"):
        run(node.for_partition("2026-01-02"))


@pytest.mark.parametrize(
    ("before", "now"), [((40, 12), (40, 0)), ((3, 3), (1, 0)), ((5, 3), (5, 1)), ((40, 40), (38, 25))]
)
def test_sparse_columns_and_chance_pass(project, site, before, now):
    node = project.node([site.url()], output=FIELDS)
    for counts in (before, now):
        site["/"] = shelf(*counts)
        assert run(node).warnings() == []


def test_a_floor_applies_to_the_first_run(project, site):
    node = project.node(
        site.serve({"/": shelf(10, 8)}), output=FIELDS, expect={"filled": {"price": 0.9, "prise": 0.1}}
    )
    with pytest.raises(RefusedError, match=r"price is filled in 80\.0%.* prise is not there"):
        run(node)


def test_one_bad_host_among_many_fails_alone_and_for_as_long_as_it_is_bad(project, new_site):
    shops = [new_site() for _ in range(4)]
    node = project.node([shop.serve({"/": shelf(8)})[0] for shop in shops], output=FIELDS, incremental=True)
    prices = run(node).dataset.to_arrow()["price"].to_pylist()
    shops[1]["/"] = shelf(8, 0)
    for _ in range(2):
        report = run(node)
        assert [(each.reason, each.url) for each in report.reasons] == [("column_collapsed", shops[1].url())]
        assert (report.changes["stale"], report.dataset.to_arrow()["price"].to_pylist()) == (8, prices)
    shops[2]["/"] = shelf(8, 0)
    with pytest.raises(RefusedError, match=f"on {shops[2].host}, the column price"):
        run(node)


@pytest.mark.parametrize("mode", ["replace", "append"])
def test_numbers_that_turn_into_words_are_lost_and_those_that_gain_a_unit_are_not(project, site, mode):
    node = project.node(site.serve({"/": shelf(9)}), output=FIELDS, destination={"mode": mode})
    run(node)
    site["/"] = shelf(9, price="Log in to see")
    with pytest.raises(RefusedError, match=r"price had a number or a date in 100% .* now has in 0%"):
        run(node)
    site["/"] = shelf(9, price="from {} a box")
    assert run(node).fill_rates["price"] == 1
