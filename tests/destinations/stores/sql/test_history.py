"""`mode: history` and `mode: upsert`."""

import pytest

from tests.support.databases import TABLE
from tests.support.site import Reply, json_reply
from webscraper_node import ConfigError, RefusedError, run

HISTORY, UPSERT, MERGE = ({"mode": mode, "key": "id"} for mode in ("history", "upsert", "merge"))


def versions(outcome, *runs):
    """Each with the numbers of the runs that opened and closed it."""
    number = {each.report.started_at: n for n, each in enumerate(runs, 1)} | {None: None}
    rows = sorted(outcome.records, key=lambda r: (r["id"], r["_valid_from"]))
    return [(r["id"], r["price"], number[r["_valid_from"]], number[r["_valid_to"]]) for r in rows]


def test_each_change_is_a_version_and_a_row_may_go_and_come_back(into_table, warehouse):
    answers = [{1: 5, 2: None, 3: 7}, {2: None, 1: 5.5}, {3: 7, 2: 1, 1: 5.5}, {}]
    runs = [into_table([{"id": k, "price": v} for k, v in each.items()], **HISTORY) for each in answers]
    assert versions(runs[-1], *runs) == [
        *[(1, 5, 1, 2), (1, 5.5, 2, 4)],
        *[(2, None, 1, 3), (2, 1, 3, 4)],
        *[(3, 7, 1, 2), (3, 7, 3, 4)],
    ]


def test_a_field_of_another_row_or_the_order_of_keys_is_no_change(into_table, warehouse):
    into_table([{"id": 1, "price": {"a": 1, "b": [{"c": 2}]}}], **HISTORY)
    rows = [{"id": 2, "price": {"z": 1, "b": [{"d": 1}]}}, {"id": 1, "price": {"b": [{"c": 2}], "a": 1}}]
    assert into_table(rows, **HISTORY).column("_valid_to") == [None, None]


def test_a_failed_page_closes_nothing_and_a_missing_one_does(project, site, warehouse):
    urls = site.serve({f"/{n}": json_reply({"id": n, "price": 1}) for n in range(3)})
    node = {"output": {"format": "json"}, "destination": {"table": TABLE} | HISTORY}
    first = project.run(urls, **node)
    site.serve({"/0": Reply(status=500), "/1": Reply(status=404)})
    second = project.run(urls, **node)
    assert versions(second, first, second) == [(0, 1, 1, None), (1, 1, 1, 2), (2, 1, 1, None)]


def test_a_page_gets_a_version_only_when_its_content_changes(project, site, sqlite):
    for text in ("one", "one", "two"):
        urls = site.serve({"/": f"<p>{text}"})
        outcome = project.run(urls, destination={"table": TABLE, "mode": "history", "key": "url"})
    assert outcome.column("content") == ["one", "two"]


@pytest.mark.parametrize("mode", [HISTORY, UPSERT])
def test_the_rows_of_others_are_left_alone(into_table, warehouse, mode):
    into_table([{"id": 1, "price": 1}], **mode)
    warehouse("INSERT INTO quotes (id, price, _scraped_by) VALUES (1, 8, NULL), (1, 9, 'other')")
    theirs = "SELECT * FROM quotes WHERE price > 7 ORDER BY price"
    before = warehouse(theirs)
    into_table([{"id": 1, "price": 2}], **mode)
    into_table([], **mode)
    assert (len(before), warehouse(theirs)) == (2, before)


def test_history_goes_on_from_a_merge_and_no_other_mode_may_drop_it(into_table, warehouse):
    into_table([{"id": 1, "price": 1}, {"id": 2, "price": 1}], **MERGE)
    outcome = into_table([{"id": 1, "price": 2}, {"id": 2, "price": 1}], **HISTORY)
    assert (len(outcome.records), all(outcome.column("_valid_from"))) == (3, True)
    for mode in (MERGE, UPSERT, {"mode": "replace"}):
        with pytest.raises(ConfigError, match=r"rows of earlier runs.*Put `mode: history` back"):
            into_table([{"id": 1, "price": 3}], **mode)


def test_what_upserts_gathered_goes_only_when_that_is_accepted(into_table, project, sqlite):
    for id_ in (1, 2):
        into_table([{"id": id_}], **UPSERT)
    with pytest.raises(RefusedError, match="delete each row that this run did not fetch"):
        into_table([{"id": 2}], **MERGE)
    assert sqlite("SELECT id FROM quotes") == [(1,), (2,)]
    node = project.node(
        [into_table.site.url()], output={"format": "json"}, destination={"table": TABLE} | MERGE
    )
    run(node, accept=True)
    assert sqlite("SELECT id FROM quotes") == [(2,)]


def test_a_merge_that_deletes_most_rows_suggests_upsert(into_table, project, sqlite):
    into_table([{"id": n} for n in range(30)], **MERGE)
    (warning,) = into_table([{"id": n} for n in range(25, 55)], **MERGE).report.warnings()
    assert "deleted 25 of 30 rows. If the source gives only what changed, use mode: upsert" in warning
    urls = into_table.site.serve({"/": json_reply([{"id": 1}])})
    with pytest.raises(RefusedError, match=r"use destination\.mode: upsert"):
        run(project.node(urls, output={"format": "json"}, destination={"table": TABLE} | MERGE))


def test_a_column_that_becomes_text_makes_no_false_version(project, site, warehouse):
    for rows in (
        "1;4,50;31 Jan 2026\n2;7;1 Feb 2026\n3;1,5;2 Feb 2026",
        "1;4,50;31 Jan 2026\n2;7;1 Feb 2026\n3;ask;soon",
    ):
        urls = site.serve({"/": Reply(f"id;price;day\n{rows}", content_type="text/csv")})
        project.run(urls, output={"format": "table"}, destination={"table": TABLE} | HISTORY)
    assert warehouse("SELECT id FROM quotes WHERE _valid_to IS NOT NULL") == [(3,)]
    assert warehouse("SELECT price, day FROM quotes WHERE id = 1") == [("4,50", "31 Jan 2026")]


def test_a_wider_field_or_a_time_as_text_is_no_change_either(into_table, warehouse):
    same = {"id": 1, "price": {"n": 4, "all": [1.5]}, "at": "2026-01-01T10:00:00Z", "ok": True}
    into_table([same, same | {"id": 2}], **HISTORY)
    other = {"id": 3, "price": {"n": 4.5, "all": ["ask"]}, "at": "soon", "ok": "partly"}
    into_table([same, same | {"id": 2, "price": same["price"] | {"new": 1}}, other], **HISTORY)
    assert warehouse("SELECT id FROM quotes WHERE _valid_to IS NOT NULL") == [(2,)]


def test_a_run_says_once_that_the_old_name_of_a_column_stays_behind(project, site, sqlite):
    urls = site.serve({"/": json_reply([{"id": 1, "price": 2}])})

    def warnings(**columns):
        node = {"output": {"format": "json"}, "destination": {"table": TABLE} | MERGE}
        return project.run(urls, columns={"id": "integer"} | columns, **node).report.warnings()

    assert warnings(price="integer") == []
    assert "no longer gives the column price" in warnings(cost={"from": "price"})[0]
    assert warnings(cost={"from": "price"}) == []
