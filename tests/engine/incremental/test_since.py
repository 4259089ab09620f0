"""`source.since`, against an API that filters its rows."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.databases import TABLE
from tests.support.site import Reply, json_reply
from webscraper_node import ConfigError, RefusedError, RunError, load_node, preview, run
from webscraper_node.columns.ordinals import as_ordinal, earlier_by
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.engine import shards
from webscraper_node.journal.workspace import new_run_id


def at(day):
    return f"2026-01-{day:02}T00:00:00Z"


def row(id_, day, **more):
    return {"id": id_, "at": at(day)} | more


class Api:
    """Gives the rows of a shop from `since` on, two on a page."""

    def __init__(self, project, site):
        self.project, self.site = project, site
        self.rows, self.asked, self.is_down = [], [], lambda query: False
        self.is_wanted = lambda value, since: value >= since
        site["/"] = self.answer

    def answer(self, request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        if self.is_down(query):
            return Reply(status=500)
        start = int(query.get("cursor", 0))
        if not start:
            self.asked.append(query["since"])
        rows = [r for r in self.rows if r.get("shop") == query.get("shop")]
        rows = [r for r in rows if self.is_wanted(r["at"], query["since"])]
        return json_reply({"rows": rows[start : start + 2], "next": start + 2 if rows[start + 2 :] else None})

    def node(self, since=None, shops=None, place="{since}", output=None, destination=None, **sections):
        source = {
            "url": self.site.url(f"/?since={place}" + ("&shop={shop}" if shops else "")),
            "parameters": shops and [{"shop": shop} for shop in shops],
            "paging": {"method": "cursor", "json_path": "next"},
            "since": {"column": "at", "start": "2026-01-01"} | (since or {}),
        }
        return self.project.node(
            method="template",
            source=source,
            output={"format": "json", "rows": "rows"} | (output or {}),
            destination={"table": TABLE, "mode": "upsert", "key": "id"} | (destination or {}),
            http={"retries": 0},
            **sections,
        )

    def __call__(self, *rows, **settings):
        """Changes or adds the rows, and runs."""
        changed = {(r["id"], r.get("shop")) for r in rows}
        self.rows = [r for r in self.rows if (r["id"], r.get("shop")) not in changed] + list(rows)
        self.asked = []
        return run(self.node(**settings))


@pytest.fixture
def api(project, site):
    return Api(project, site)


def test_a_run_asks_from_the_highest_value_and_keeps_the_other_rows(api, warehouse):
    api(row(1, 2, n=1), row(2, 5, n=1), row(3, 3, n=1))
    assert api.asked == ["2026-01-01"]
    report = api(row(4, 5, n=1), row(1, 6, n=2))
    assert (api.asked, report.records, report.since.lowest, report.warnings()) == ([at(5)], 3, at(6), [])
    assert warehouse("SELECT id, n FROM quotes ORDER BY id") == [(1, 2), (2, 1), (3, 1), (4, 1)]
    warehouse("DROP TABLE quotes")
    assert "began again" in api().warnings()[0]
    assert warehouse("SELECT count(*) FROM quotes") == [(4,)]


def test_a_table_that_was_restored_from_a_backup_is_loaded_again(api, warehouse):
    api(row(1, 2))
    warehouse("CREATE TABLE backup AS SELECT * FROM quotes")
    api(row(2, 3), row(3, 4))
    warehouse("DELETE FROM quotes", "INSERT INTO quotes SELECT * FROM backup")
    api()
    assert warehouse("SELECT count(*) FROM quotes") == [(3,)]


def test_a_table_that_is_dropped_during_a_run_is_loaded_again_by_the_next(api, sqlite):
    api(row(1, 2), row(2, 3))
    api.is_down = lambda query: sqlite("DROP TABLE quotes")
    api()
    api.is_down = lambda query: False
    api()
    assert sqlite("SELECT count(*) FROM quotes") == [(2,)]


@pytest.mark.parametrize("later", [[], [row(3, 4)]])
def test_an_api_that_leaves_out_the_mark_loses_no_row_that_shares_it(api, sqlite, later):
    api.is_wanted = lambda value, since: value > since
    api(row(1, 2))
    api(row(2, 2), *later)
    api(row(4, 5))
    api(row(5, 5))
    assert api.asked == ["2026-01-04T23:59:59Z"]
    assert sqlite("SELECT count(*) FROM quotes") == [(4 + len(later),)]


def test_a_row_that_shifts_to_an_earlier_page_during_a_run_comes_with_the_next(api, sqlite):
    def change_the_second_row(query):
        if query.get("cursor") == "2":
            api.rows = [r for r in api.rows if r["id"] != 2] + [row(2, 9)]

    api.is_down = change_the_second_row
    api(*(row(n, n) for n in range(1, 7)))
    assert (3,) not in sqlite("SELECT id FROM quotes")
    api.is_down = lambda query: False
    assert api().since.lowest == at(9)
    assert (api.asked, sqlite("SELECT count(*) FROM quotes")) == ([at(2)], [(6,)])


def test_small_and_empty_increments_are_quiet(api, sqlite):
    pins = {"columns": {"id": "integer", "at": "timestamp", "name": "string", "shipped": "string"}}
    api.rows = []
    assert api(**pins).warnings() == []
    api(*(row(n, 2, name="a", shipped="x" if n % 5 else None) for n in range(1, 40)), **pins)
    for rows in ([], [row(50, 3, name=None)], [row(n, 4, name="b") for n in range(60, 85)], []):
        api.rows = rows
        assert api(**pins).warnings() == []
    assert (api(**pins).since.lowest, sqlite("SELECT count(*) FROM quotes")) == (at(4), [(65,)])


def test_a_column_that_the_api_renames_is_refused_also_after_tiny_increments(api, sqlite):
    api(*(row(n, 2, total=1) for n in range(30)))
    api.rows = []
    api(row(40, 3, total=1))
    api.rows = []
    with pytest.raises(RefusedError, match="column total"):
        api(*(row(n, 4, amount=1) for n in range(3)))


def test_each_request_has_its_own_mark_and_none_moves_after_a_failure(api, sqlite):
    settings = {"shops": "ab", "destination": {"key": "shop, id"}}
    api(row(1, 2, shop="a"), row(1, 9, shop="b"), **settings)
    api.is_down = lambda query: query["shop"] == "b"
    assert "did not move" in api(row(2, 3, shop="a"), **settings).warnings()[0]
    api.is_down = lambda query: False
    api(row(1, 2, shop="c"), **settings | {"shops": "abc"})
    assert sorted(api.asked) == ["2026-01-01", at(2), at(9)]
    api(**settings | {"shops": "c"})
    api(**settings)
    assert sorted(api.asked) == [at(3), at(9)]


def test_a_limit_holds_the_mark(project, site, sqlite):
    site["/"] = json_reply({"rows": [row(1, 9)], "next": "/2"})
    paging = {"method": "next_link", "json_path": "next", "max_pages": 1, "max_pages_ok": True}
    node = {
        "source": {"since": {"column": "at", "start": "2026-01-01"}, "paging": paging},
        "output": {"format": "json", "rows": "rows"},
        "destination": {"table": TABLE, "mode": "upsert", "key": "id"},
    }
    assert project.run([site.url("/?s={since}")], **node).report.since.lowest == "2026-01-01"
    site["/"] = json_reply({"rows": [row(1, 9)], "next": None})
    for _ in range(2):
        project.run([site.url("/?s={since}")], **node)
    assert site.paths[-1] == "/?s=2026-01-09T00%3A00%3A00Z"


@pytest.mark.parametrize("start", ["auto", "fresh"])
@pytest.mark.parametrize("step", ["_write_files", "_write_report", "_announce"])
def test_no_row_is_lost_wherever_a_run_stops(api, sqlite, monkeypatch, step, start):
    api(row(1, 2))
    real = getattr(Publisher, step)

    def stop(self, *arguments):
        if getattr(arguments[-1], "status", None) != "publishing":
            raise KeyboardInterrupt
        real(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Publisher, step, stop)
        api(row(2, 3), row(3, 4))
    api.rows.append(row(4, 5))
    run(api.node(), start=start)
    assert (api().since.lowest, sqlite("SELECT count(*) FROM quotes")) == (at(5), [(4,)])


def test_a_row_that_comes_twice_keeps_its_latest_version(api, warehouse):
    api(row(1, 4, n="new"), row(2, 2, n="same"), row(1, 3, n="old"), row(2, 2, n="same"))
    assert warehouse("SELECT id, n FROM quotes ORDER BY id") == [(1, "new"), (2, "same")]
    with pytest.raises(RunError, match="2 of the records have id = 5"):
        api(row(5, 6, shop="a"), row(5, 7, shop="b"), shops="ab")


@pytest.mark.parametrize("mode", ["upsert", "history"])
def test_the_items_of_a_changed_row_replace_its_old_ones(api, warehouse, mode):
    def order(id_, day, *skus):
        return row(id_, day, lines=[{"sku": sku} for sku in skus])

    settings = {"output": {"explode": "lines"}, "destination": {"mode": mode, "key": "id, lines_sku"}}
    api(order(1, 2, "a", "b"), order(2, 2), order(3, 2, "a"), order(4, 3), **settings)
    api.rows = []
    api(order(1, 4, "a", "c"), order(1, 5, "a"), order(2, 4, "d"), **settings)
    api.rows = []
    api(order(5, 6), **settings)
    current = "WHERE _valid_to IS NULL" if mode == "history" else ""
    rows = warehouse(f"SELECT id, lines_sku FROM quotes {current} ORDER BY id")
    assert rows == [(1, "a"), (2, "d"), (3, "a"), (4, None), (5, None)]


@pytest.mark.parametrize(("parent", "left"), [("number", 3), ("account", 4)])
def test_a_parents_id_is_told_from_a_column_that_parents_share(api, sqlite, parent, left):
    def order(number, day, *lines):
        return {"number": number, "account": 7, "at": at(day), "lines": [{"id": n} for n in lines]}

    for rows in ([order(1, 2, 10, 11), order(2, 3, 20)], [order(1, 4, 10, 12)]):
        api.rows = rows
        run(api.node(output={"explode": "lines"}, destination={"key": [parent, "lines_id"]}))
    assert sqlite("SELECT count(*) FROM quotes") == [(left,)]


def test_a_key_of_the_items_alone_still_drops_those_that_their_parent_lost(api, warehouse):
    def order(shop, day, *lines):
        return row(1, day, shop=shop, lines=[{"id": n} for n in lines])

    settings = {"shops": "ab", "output": {"explode": "lines"}, "destination": {"key": "lines_id"}}
    api(order("a", 2, 10, 11), order("b", 2, 20), **settings)
    api.rows = []
    api(order("a", 3, 10, 12), **settings)
    assert warehouse("SELECT lines_id FROM quotes ORDER BY 1") == [(10,), (12,), (20,)]


@pytest.mark.parametrize("mode", ["upsert", "history"])
def test_a_key_that_would_turn_into_text_is_refused_and_doubles_no_row(api, sqlite, mode):
    api(row(at(1), 2), destination={"mode": mode})
    with pytest.raises(RunError, match="id has been timestamp"):
        api(row("soon", 3), destination={"mode": mode})
    assert sqlite("SELECT count(*) FROM quotes") == [(1,)]


@pytest.mark.parametrize(
    ("start", "old", "new"),
    [
        (0, "999", "1000"),
        ("2026-01-01", "2026-01-02T10:00:00Z", "2026-01-02T10:00:00.1234567Z"),
        ("2026-01-01", "Sat, 03 Jan 2026 10:00:00 GMT", "Mon, 05 Jan 2026 10:00:00 GMT"),
    ],
)
def test_the_later_of_two_versions_is_kept_where_the_column_is_text(api, warehouse, start, old, new):
    api.is_wanted = lambda value, since: True
    api({"id": 1, "at": new, "n": 2}, {"id": 1, "at": old, "n": 1}, since={"start": start})
    assert warehouse("SELECT n FROM quotes") == [(2,)]


def test_items_stay_if_the_key_does_not_name_their_parent(api, sqlite):
    settings = {"output": {"explode": "lines"}, "destination": {"key": "account, lines_id"}}
    api(row(1, 2, account=7, lines=[{"id": 1}]), **settings)
    api.rows = []
    assert "They stay" in api(row(2, 3, account=7, lines=[{"id": 2}]), **settings).warnings()[0]
    assert sqlite("SELECT count(*) FROM quotes") == [(2,)]


def test_an_edit_that_changes_the_rows_starts_again(api, sqlite):
    api(row(1, 2), row(2, 5))
    api(since={"overlap_s": 90})
    assert api.asked == ["2026-01-04T23:58:30Z"]
    renamed = {"since": {"column": "changed"}, "columns": {"id": "integer", "changed": {"from": "at"}}}
    assert "was edited" in api(**renamed).warnings()[0]
    api(**renamed)
    assert (api.asked, sqlite("SELECT count(changed) FROM quotes")) == ([at(5)], [(2,)])


def test_times_are_compared_as_instants_and_sent_as_the_api_wrote_them(api, sqlite):
    api.is_wanted = lambda value, since: True
    late = {"id": 2, "at": "2026-01-05T23:00:00.123456789-05:00"}
    api({"id": 1, "at": "2026-01-06T01:00:00+02:00"}, late, {"id": 3, "at": None})
    api()
    assert api.asked == [late["at"]]
    for _ in range(2):
        api(place="{since:%Y-%m-%dT%H:%MZ}")
    assert api.asked == ["2026-01-06T04:00Z"]


def test_a_value_after_the_start_of_the_run_is_no_mark(api, sqlite):
    def change_a_row(query):
        api.rows[-1]["at"] = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"

    api.is_down = change_a_row
    report = api(row(1, 2), {"id": 2, "at": "2999-01-01T00:00:00Z"}, row(3, 3))
    assert (report.since.lowest, "2999" in report.warnings()[0]) == (at(2), True)


@pytest.mark.parametrize(
    ("start", "clock"),
    [
        (0, lambda now: int(now.timestamp() * 1000)),
        ("2026-01-01", lambda now: f"{now - timedelta(hours=5):%Y-%m-%dT%H:%M:%S.%f}"),
    ],
    ids=["Unix time", "another zone"],
)
def test_a_change_during_the_run_is_not_missed_whatever_the_sites_clock(api, sqlite, start, clock):
    def change_the_first_and_the_last(query):
        if query.get("cursor"):
            now = datetime.now(UTC)
            api.rows[0] |= {"at": clock(now - timedelta(milliseconds=2)), "n": 2}
            api.rows[-1] |= {"at": clock(now), "n": 2}

    api.is_wanted = lambda value, since: value >= type(value)(since)
    api.is_down = change_the_first_and_the_last
    old = clock(datetime.now(UTC) - timedelta(minutes=1))
    api(*({"id": id_, "at": old, "n": 1} for id_ in (1, 2, 3)), since={"start": start})
    api.is_down = lambda query: False
    api(since={"start": start})
    assert sqlite("SELECT n FROM quotes ORDER BY id") == [(2,), (1,), (2,)]


def test_a_number_stays_a_number_in_a_body_on_every_page_and_files_can_be_appended(project, site):
    def answer(request):
        asked = json.loads(request.body)
        return json_reply([{"id": n} for n in (9, 10) if n > asked["after"]][asked["page"] - 1 :][:1])

    site["/"] = answer
    source = {"url": site.url(), "http_method": "post", "body": {"after": "{since}", "page": "{page}"}}
    source |= {"paging": {"method": "step"}, "since": {"column": "id", "start": 0}}
    for _ in range(3):
        outcome = project.run(
            method="template", source=source, output={"format": "json"}, destination={"mode": "append"}
        )
    assert outcome.column("id") == [9, 10]


@pytest.mark.parametrize(
    ("value", "format_", "earlier"),
    [
        ("2026-03-01", None, "2026-02-28"),
        ("2026-03-01 00:00:30", None, "2026-02-28 23:59:30"),
        ("2026-03-01T00:01:00.250+05:30", None, "2026-03-01T00:00:00.250+05:30"),
        ("Sun, 01 Mar 2026 00:01:00 GMT", None, "2026-03-01T00:00:00+00:00"),
        ("02/03/2026", "%d/%m/%Y", "2026-03-01"),
        (1_800_000_000, None, 1_799_999_940),
        (1_800_000_000_000, None, 1_799_999_940_000),
        ("100", None, "40"),
        (5, None, 0),
    ],
)
def test_an_overlap_of_a_minute(value, format_, earlier):
    assert earlier_by(as_ordinal(value, format_), 60) == earlier


def test_partitions_and_shards_keep_their_marks(api, sqlite):
    api.rows = [row(1, 3), row(2, 4)]
    node = api.node(since={"start": "{partition}"}, partitions={"start": "2026-01-01"})
    for day in ("2026-01-01", "2026-01-02", "2026-01-01"):
        step = node.for_partition(day), shards.Sharding(new_run_id(), 2)
        shards.prepare(*step)
        for index in range(2):
            shards.scrape_shard(*step, index)
        shards.merge(*step)
    assert (api.asked, sqlite("SELECT count(*) FROM quotes")) == (["2026-01-01", "2026-01-02", at(4)], [(4,)])


def test_a_preview_asks_from_the_start_and_moves_nothing(api, sqlite):
    api(row(1, 3))
    api.rows.append(row(2, 4))
    assert len(preview(load_node(api.project.folder / "pages.yaml")).records) == 2
    assert api.asked == ["2026-01-01"] * 2
    api()
    assert api.asked == [at(3)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"destination": {"mode": "merge"}}, "merge would delete the rows that did not change.*upsert"),
        ({"destination": {"mode": "replace"}}, "replace would delete the rows that did not change"),
        ({"incremental": True}, "incremental: needs all rows"),
        ({"place": "x"}, "since needs {since}"),
        ({"since": {"start": "yesterday"}}, "start: 'yesterday' is not valid"),
        ({"since": {"column": "changed"}}, "no column changed; use one of id, at"),
        ({"since": {"column": "id"}}, "id holds 1, which is not a date"),
    ],
)
def test_mistakes_are_named(api, sqlite, settings, message):
    with pytest.raises((ConfigError, RunError), match=message):
        api(row(1, 2), **settings)


def test_a_parents_column_may_be_named_like_those_of_its_items(api, sqlite):
    settings = {"output": {"explode": "order"}, "destination": {"key": "order_no, order_sku"}}
    for day, skus in ((2, "ab"), (3, "a")):
        api.rows = [{"order_no": 1, "at": at(day), "order": [{"sku": sku} for sku in skus]}]
        run(api.node(**settings))
    assert sqlite("SELECT order_no, order_sku FROM quotes") == [(1, "a")]
