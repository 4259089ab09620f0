"""A node's partitions and its schedule."""

from datetime import datetime, time

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.dagster import names
from webscraper_node.errors import ConfigError

_TICK = "webscraper/tick"  # a tag, which Dagster copies to a run's retries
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


def schedule_of(node: Node) -> dg.ScheduleDefinition | None:
    if node.schedule is None:
        return None
    key, partitions = names.dataset_key(node), node.partitions
    job_name = f"{names.op_name(key)}_job"
    job = dg.define_asset_job(job_name, dg.AssetSelection.assets(key))

    def at_tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        tick = context.scheduled_execution_time
        partition = str(day) if partitions and (day := partitions.last_ended(tick)) else None
        if partitions and partition is None:
            return dg.SkipReason("The first partition has not ended yet.")
        for record in context.instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
            run = record.dagster_run
            is_own = run.job_name == job_name or key in (run.asset_selection or ())
            if is_own and run.tags.get("dagster/partition") == partition:
                return dg.SkipReason(f"The run {run.run_id} of {node.name} is still going.")
        return dg.RunRequest(tags={_TICK: tick.isoformat()}, partition_key=partition)

    try:
        return dg.ScheduleDefinition(
            name=f"{names.op_name(key)}_schedule",
            description=f"Materializes {node.name}, unless its last run is still going.",
            job=job,
            cron_schedule=node.schedule.cron,
            execution_timezone=node.schedule.timezone,
            execution_fn=at_tick,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise ConfigError(f"{node.name} schedule: {error}") from None
