"""A good run, and then a second on a site that has changed. Set GUARD_SEEDS to try more than the usual few."""

import os
import random

import pytest

from tests.support.shop import FAULTS, GROUPS, PAGE_SIZE, Shop
from webscraper_node import RefusedError, open_dataset, run

SEEDS = int(os.environ.get("GUARD_SEEDS", "0"))
MODES = {
    "replace": {},
    "incremental": {"incremental": True},
    "append": {"destination": {"mode": "append"}},
    "merge": {"destination": {"mode": "merge", "table": {"connection": "warehouse", "name": "teas"}}},
}
ONLY_WITH = {
    "price renamed": lambda shop: shop.output != "markdown",
    "pager renamed": lambda shop: shop.paging,
}


def first_run(chance, project, site, suits=lambda shop: True):
    while True:
        method = chance.choice(["urls", "template", "recursive", "sitemap"])
        output = chance.choice(["json", "table", "fields", "markdown"])
        paging = (
            chance.choice([None, "step", "next_link", "cursor"]) if method in ("urls", "template") else None
        )
        is_possible = output == "json" if paging == "cursor" else (method, output) != ("recursive", "json")
        if is_possible and suits(shop := Shop(site, output, paging)):
            break
    for group in GROUPS:
        shop.items[group] = {
            f"tea-{group}{n}": chance.randrange(10, 99) for n in range(chance.randrange(5, 4 * PAGE_SIZE))
        }
    mode = chance.choice(list(MODES))
    sections = {"http": {"retries": 0}} | MODES[mode]
    if mode == "merge":
        sections["destination"] = sections["destination"] | {"key": "url" if output == "markdown" else "name"}
    print(method, output, paging, mode)
    node = project.node(**shop.settings(method), **sections)
    report = run(node)
    assert (published(shop, node, report), report.losses(), report.warnings()) == (shop.truth(), [], [])
    return shop, node, report


def published(shop, node, report):
    records = open_dataset(node).to_arrow().to_pylist()
    return shop.pairs_in(
        record for record in records if record.get("_package_id", report.run_id) == report.run_id
    )


def change_honestly(chance, shop):
    for group, items in shop.items.items():
        for name in chance.sample(list(items), chance.randrange(len(items) // 3 + 1)):
            del items[name]
        items[chance.choice(list(items))] = chance.randrange(10, 99)
        items |= {f"tea-{group}new{n}": chance.randrange(10, 99) for n in range(chance.randrange(3))}
    if chance.random() < 0.5:
        shop.items[chance.choice(GROUPS)].clear()


@pytest.mark.parametrize("seed", range(SEEDS or 2 * len(FAULTS)))
def test_what_is_published_is_the_old_data_or_the_new_or_is_marked_as_incomplete(project, site, sqlite, seed):
    chance, fault = random.Random(seed), list(FAULTS)[seed % len(FAULTS)]
    shop, node, first = first_run(chance, project, site, ONLY_WITH.get(fault, lambda shop: True))
    old = shop.truth()
    for items in shop.items.values():
        items[next(iter(items))] += 100
    groups, from_page = (
        chance.sample(GROUPS, chance.choice([1, 3, 6])),
        chance.choice([1, 2]) if shop.paging else 1,
    )
    # No page shows alone that a column is gone, or that its words are a notice. It takes many.
    if fault == "price renamed" or (shop.output == "markdown" and fault.startswith("unknown notice")):
        groups, from_page = GROUPS, 1
    last_page = chance.choice([from_page, 99]) if groups != GROUPS else 99
    shop.fault, shop.is_faulty = (
        fault,
        lambda group, number: group in groups and from_page <= number <= last_page,
    )
    print(fault, groups, from_page, last_page)
    try:
        report = run(node)
    except RefusedError as error:
        assert published(shop, node, first) == old
        assert "--accept" in str(error)
        return
    now = published(shop, node, report)
    assert now == shop.truth() or report.losses()
    assert set(now) <= {*old, *shop.truth()}
    if node.incremental:
        assert [name for name, _ in now] == [name for name, _ in old]


@pytest.mark.parametrize("seed", range(SEEDS or 16))
def test_a_site_that_changes_honestly_meets_no_refusal_and_no_warning(project, site, sqlite, seed):
    chance = random.Random(seed)
    shop, node, _ = first_run(chance, project, site)
    change_honestly(chance, shop)
    report = run(node)
    assert (published(shop, node, report), report.losses(), report.warnings()) == (shop.truth(), [], [])
