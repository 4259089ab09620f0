"""A node's partitions, its job and its schedule."""

from datetime import datetime, time

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.dagster import names

_TICK = "webscraper/tick"  # a tag, which Dagster copies to a run's retries
_JOB = "webscraper/job"
_UNFINISHED = [
    dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")
]


def partitions_of(node: Node) -> dg.TimeWindowPartitionsDefinition | None:
    if node.partitions is None:
        return None
    start = node.partitions.start
    days = {"day": "* * *", "week": f"* * {start.isoweekday() % 7}", "month": f"{start.day} * *"}
    return dg.TimeWindowPartitionsDefinition(
        start=datetime.combine(start, time()),
        fmt="%Y-%m-%d",
        cron_schedule=f"0 0 {days[node.partitions.every]}",
        timezone=node.partitions.timezone,
    )


def tick_of(run: dg.DagsterRun) -> str | None:
    """The tick that a run, or the run that it retries, was launched for."""
    return run.tags.get(_TICK)


def job_tags(node: Node) -> dict[str, str]:
    """A shared job finds its assets by this tag, as they may come from several components."""
    return {_JOB: node.dagster.job} if node.dagster.job else {}


def job_of(node: Node) -> dg.Definitions:
    """The node's job and schedule, which may be those of other nodes too."""
    key, partitions, shared = names.dataset_key(node), node.partitions, node.dagster.job
    job_name, what = f"{names.job_stem(node)}_job", shared or node.name
    selection = dg.AssetSelection.tag(_JOB, shared) if shared else dg.AssetSelection.assets(key)
    job = dg.define_asset_job(job_name, selection)
    if node.schedule is None:
        return dg.Definitions(jobs=[job] if shared else [])

    def at_tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        tick = context.scheduled_execution_time
        partition = str(day) if partitions and (day := partitions.last_ended(tick)) else None
        if partitions and partition is None:
            return dg.SkipReason("The first partition has not ended yet.")
        for record in context.instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
            run = record.dagster_run
            is_own = run.job_name == job_name or (not shared and key in (run.asset_selection or ()))
            if is_own and run.tags.get("dagster/partition") == partition:
                return dg.SkipReason(f"The run {run.run_id} of {what} is still going.")
        return dg.RunRequest(tags={_TICK: tick.isoformat()}, partition_key=partition)

    schedule = dg.ScheduleDefinition(
        name=f"{names.job_stem(node)}_schedule",
        description=f"Materializes {what}, unless its last run is still going.",
        job=job,
        cron_schedule=node.schedule.cron,
        execution_timezone=node.schedule.timezone,
        execution_fn=at_tick,
    )
    return dg.Definitions(schedules=[schedule])
