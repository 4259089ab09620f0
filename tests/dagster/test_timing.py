import os
import signal
import subprocess
from datetime import UTC, datetime

import dagster as dg
import pytest

from tests.support.programs import SCRIPTS, running, wait_until
from tests.support.site import Reply, json_reply
from webscraper_node import Dataset, open_dataset
from webscraper_node.dagster import build_definitions, load_definitions

DAYS = ["2026-01-01", "2026-01-02", "2026-01-03"]
DAILY = {"output": {"format": "json"}, "partitions": {"start": DAYS[0]}}
DEFINITIONS = """
from pathlib import Path
import dagster as dg
from webscraper_node.dagster import load_definitions
defs = dg.Definitions.merge(load_definitions(Path(__file__).parent), dg.Definitions(executor=dg.in_process_executor))
"""


@pytest.fixture
def instance(tmp_path_factory):
    """A schedule can only be given one that is on disk."""
    folder = str(tmp_path_factory.mktemp("instance"))
    with dg.DagsterInstance.local_temp(folder, overrides={"telemetry": {"enabled": False}}) as made:
        yield made


def tick(defs, instance, day):
    context = dg.build_schedule_context(
        instance, datetime(2026, 1, day, 6, tzinfo=UTC), repository_def=defs.get_repository_def()
    )
    return defs.resolve_schedule_def("pages_schedule").evaluate_tick(context)


@pytest.mark.parametrize("shards", [1, 2])
def test_three_days_materialized_twice_leave_each_day_once(project, site, deployment, shards):
    site.fallback = lambda request: json_reply({"day": request.path[1:]})
    node = project.node([site.url("/{partition}")], **DAILY, dagster={"shards": shards})

    @dg.asset(partitions_def=dg.DailyPartitionsDefinition(DAYS[0]))
    def days(pages: Dataset) -> list:
        return pages.to_arrow()["day"].to_pylist()

    defs = dg.Definitions.merge(build_definitions(node), dg.Definitions(assets=[days]))
    job = defs.resolve_implicit_global_asset_job_def()
    for day in DAYS * (3 - shards):
        keys = [dg.AssetKey("pages"), dg.AssetKey("days")]
        result = job.execute_in_process(instance=deployment.instance, partition_key=day, asset_selection=keys)
        assert list(map(str, result.output_for_node("days"))) == [day]
    assert list(map(str, open_dataset(node).to_arrow()["_partition"].to_pylist())) == DAYS
    deployment.materialize(defs, "pages_preview")


@pytest.mark.parametrize("every", ["day", "week", "month"])
def test_dagster_and_the_command_line_agree_on_the_partitions(project, site, every):
    node = project.node(
        [site.url()], partitions={"every": every, "start": "2025-03-09", "timezone": "America/New_York"}
    )
    keys = build_definitions(node).resolve_assets_def("pages").partitions_def.get_partition_keys()
    assert [str(node.for_partition(key).partition) for key in keys] == keys
    assert (keys[0], keys[-1]) == ("2025-03-09", str(node.for_partition("latest").partition))


def test_a_tick_asks_for_the_last_whole_partition(project, site, instance):
    defs = build_definitions(project.node([site.url()], **DAILY, schedule="0 6 * * *"))
    assert "has not ended" in tick(defs, instance, 1).skip_message
    assert [each.partition_key for each in tick(defs, instance, 3).run_requests] == [DAYS[1]]


def test_a_tick_is_skipped_while_the_last_run_is_going(project, site, instance):
    defs = build_definitions(
        project.node([site.url()], schedule={"cron": "0 6 * * *", "timezone": "Asia/Tokyo"})
    )
    schedule = defs.resolve_schedule_def("pages_schedule")
    assert (schedule.execution_timezone, schedule.default_status.name) == ("Asia/Tokyo", "STOPPED")
    going = instance.create_run_for_job(defs.resolve_job_def("pages_job"))
    assert "still going" in tick(defs, instance, 1).skip_message
    instance.report_run_failed(going)
    assert len(tick(defs, instance, 1).run_requests) == 1


def test_a_retry_takes_up_its_ticks_work_and_the_next_tick_does_not(project, site, instance, sqlite):
    site["/"] = Reply("page")
    sqlite("CREATE TABLE log (n)")
    statements = ("INSERT INTO log VALUES (1)", "SELECT * FROM missing")
    pre_actions = [{"connection": "warehouse", "sql": sql} for sql in statements]
    defs = build_definitions(project.node([site.url()], schedule="@daily", pre_actions=pre_actions))
    counts = []
    for day in (1, 1, 2):
        (request,) = tick(defs, instance, day).run_requests
        defs.resolve_job_def("pages_job").execute_in_process(tags=request.tags, raise_on_error=False)
        counts += sqlite("SELECT count(*) FROM log")[0]
    assert counts == [1, 1, 2]


def test_a_node_comes_after_the_node_that_it_reads(project, site):
    project.write([site.url()], dagster={"key_prefix": "raw"})
    project.write({"node": "pages"}, name="details", dagster={"deps": ["portfolio"]})
    spec = load_definitions(project.folder).resolve_assets_def("details").get_asset_spec()
    assert {dep.asset_key.to_user_string() for dep in spec.deps} == {"portfolio", "raw/pages"}


def test_the_daemon_launches_a_tick_of_a_schedule_that_was_switched_on(project, site, dagster_home):
    node = project.node(site.serve({"/": "page"}), schedule="* * * * *", destination={"mode": "append"})
    (project.folder / "definitions.py").write_text(DEFINITIONS)
    where = ["-f", "definitions.py"]
    options = {"cwd": project.folder, "env": os.environ | {"DAGSTER_HOME": str(dagster_home)}}
    subprocess.run(
        [SCRIPTS / "dagster", "schedule", "start", "pages_schedule", *where], check=True, **options
    )
    with dg.DagsterInstance.from_config(str(dagster_home)) as instance:
        # As if it had been switched on a minute ago, so that a tick is due at once.
        (state,) = instance.all_instigator_state()
        data = state.instigator_data
        instance.update_instigator_state(
            state.with_data(data._replace(start_timestamp=data.start_timestamp - 60))
        )
        with running([SCRIPTS / "dagster-daemon", "run", *where], stop=signal.SIGKILL, **options):
            done = wait_until(lambda: [run for run in instance.get_runs() if run.is_finished], 120)[-1]
    assert (done.is_success, done.tags["dagster/schedule_name"]) == (True, "pages_schedule")
    assert open_dataset(node).to_arrow()["content"][0].as_py() == "page"


def test_a_partition_that_was_published_elsewhere_is_not_left_out(project, site, deployment):
    site.fallback = lambda request: json_reply({"day": request.path[-1]})
    defs = build_definitions(project.node([site.url("/{partition}")], **DAILY))
    read = []

    @dg.asset(partitions_def=dg.DailyPartitionsDefinition(DAYS[0]))
    def daily(pages: Dataset) -> None:
        read.extend(pages.to_arrow()["day"].to_pylist())

    @dg.asset
    def whole(pages: Dataset) -> None: ...

    defs = dg.Definitions.merge(defs, dg.Definitions([daily, whole]))
    deployment.materialize(defs, "pages", partition_key=DAYS[0])
    deployment.materialize(defs, "pages", partition_key=DAYS[1], launchpad={"destination": {"path": "other"}})
    for day in DAYS:
        deployment.materialize(defs, "daily", partition_key=day)
    assert read == ["1", "2"]
    assert f"lacks the partition {DAYS[0]}" in deployment.failure(defs, "whole")


@pytest.mark.parametrize(
    "cron", ["0 6 ? * MON", "0 6 1 * ?", "0 6 * * L5", "*/05 6 * * *", "R(0-30) 6 * * *"]
)
def test_the_rarer_cron_forms_of_dagster_are_accepted(project, site, cron):
    defs = build_definitions(project.node([site.url()], schedule=cron))
    assert defs.resolve_schedule_def("pages_schedule").cron_schedule == cron.lower()
