import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.support.programs import webscraper
from tests.support.site import json_reply
from webscraper_node import ConfigError, RunError, open_dataset, preview, run

DAYS = ["2026-01-01", "2026-01-02", "2026-01-03"]
DAILY = {"output": {"format": "json"}, "partitions": {"start": DAYS[0]}}


def rows(dataset, column="v"):
    return sorted((str(row["_partition"]), row[column]) for row in dataset.to_arrow().to_pylist())


@pytest.mark.parametrize("mode", [{}, {"mode": "append"}, {"mode": "merge", "key": "id"}], ids=str)
def test_a_partition_run_again_replaces_only_its_own_rows(project, site, warehouse, mode):
    table = {"connection": "warehouse", "name": "rates"}
    node = project.node([site.url("/{partition}")], **DAILY, destination={"table": table} | mode)
    for day, value in ((DAYS[0], 1), (DAYS[1], 2), (DAYS[0], 3)):
        site[f"/{day}"] = json_reply([{"id": 1, "v": value}])
        run(node.for_partition(day))
    assert rows(open_dataset(node)) == [(DAYS[0], 3), (DAYS[1], 2)]
    assert rows(open_dataset(node, partitions=[DAYS[1]])) == [(DAYS[1], 2)]


def test_partitions_that_run_at_once_share_a_schema_and_may_be_empty(project, site):
    site.serve(
        {
            "/2026/01/01": json_reply([]),
            "/2026/01/02": json_reply([{"v": 1}]),
            "/2026/01/03": json_reply([{"v": 1.5}]),
        }
    )
    node = project.node([site.url("/{partition:%Y/%m/%d}")], **DAILY, expect={"min_records": 0})
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(run, map(node.for_partition, DAYS * 2)))
    assert sorted(path.stem for path in project.output.glob("data/*")) == DAYS
    assert rows(open_dataset(node)) == [(DAYS[1], 1), (DAYS[2], 1.5)]


def test_expect_and_incremental_state_are_each_partitions_own(project, site):
    node = project.node([site.url()], **DAILY, incremental=True)
    site["/"] = json_reply([{"v": n} for n in range(20)])
    run(node.for_partition(DAYS[0]))
    site["/"] = json_reply([{"v": 0}])
    assert run(node.for_partition(DAYS[1])).changes["new"] == 1
    with pytest.raises(RunError, match="fell from 20 to 1"):
        run(node.for_partition(DAYS[0]))
    assert run(node.for_partition(DAYS[1])).changes["unchanged"] == 1


def test_the_date_fills_a_template_its_query_and_the_pre_actions(project, site, sqlite):
    site.fallback = json_reply({"v": 1})
    source = {
        "url": site.url("/{partition:%d}/{s}"),
        "http_method": "POST",
        "body": {"on": "{partition}", "kept": "{{partition}}"},
        "parameters": {"connection": "warehouse", "query": "SELECT s FROM p WHERE s = '{partition:%Y}'"},
    }
    pre_actions = [{"connection": "warehouse", "sql": "CREATE TABLE p AS SELECT '{partition:%Y}' AS s"}]
    run(
        project.node(method="template", source=source, pre_actions=pre_actions, **DAILY).for_partition(
            DAYS[1]
        )
    )
    assert site.paths == ["/02/2026"]
    assert json.loads(site.requests[-1].body) == {"on": DAYS[1], "kept": "{partition}"}


def test_a_partition_reads_the_same_days_of_another_node(project, site):
    site.fallback = lambda request: json_reply({"v": request.path[1:]})
    daily = project.node([site.url("/{partition:%d}")], **DAILY)
    for day in (DAYS[0], DAYS[1], "2026-01-08"):
        run(daily.for_partition(day))
    source = {"url": site.url("/of-{v}"), "parameters": {"node": "pages", "column": "v"}}
    settings = DAILY | {"partitions": {"start": DAYS[0], "every": "week"}}
    weekly = project.node(name="weekly", method="template", source=source, **settings)
    assert rows(run(weekly.for_partition(DAYS[0])).dataset) == [(DAYS[0], "of-01"), (DAYS[0], "of-02")]


def test_a_run_needs_a_partition_and_a_preview_takes_the_latest(project, site):
    site.fallback = json_reply({"v": 1})
    node = project.node([site.url("/{partition}")], **DAILY)
    assert preview(node).records[0]["_partition"] == datetime.now(UTC).date() - timedelta(1)
    with pytest.raises(ConfigError, match="give --partition"):
        run(node)
    done = webscraper("run", project.folder / "pages.yaml", "--partition", DAYS[2], "--json")
    assert (json.loads(done.stdout)["partition"], site.paths[-1]) == (DAYS[2], f"/{DAYS[2]}")


def test_only_the_first_day_of_a_partition_names_it(project, site):
    node = project.node([site.url()], partitions={"every": "month", "start": "2026-01-15"})
    assert node.for_partition("2026-03-15").partition == date(2026, 3, 15)
    for key, message in (
        ("2026-03-14", "nearest is 2026-02-15"),
        ("2025-12-15", "nearest is 2026-01-15"),
        ("../x", "not a date"),
    ):
        with pytest.raises(ConfigError, match=message):
            node.for_partition(key)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "source.urls: has {partition}; add partitions"),
        ({"partitions": {"start": "1/2/2026"}}, "partitions.start: '1/2/2026' is not a date"),
        ({"partitions": {"start": DAYS[0], "timezone": "Mars"}}, "not a time zone"),
        (DAILY | {"columns": {"day": {"from": "_partition"}}}, "cannot get another name"),
        (DAILY | {"schedule": "daily"}, "not a cron expression"),
        (DAILY | {"schedule": {"cron": "0 24 * * *"}}, "schedule.cron: '24' is not a valid hour"),
    ],
)
def test_a_mistake_is_named(project, site, settings, message):
    with pytest.raises(ConfigError, match=message):
        project.node([site.url("/{partition}")], **settings)
