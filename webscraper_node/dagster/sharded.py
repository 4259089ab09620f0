"""`dagster.shards`: the asset as a graph of a plan, a dynamic step for each shard, and a merge."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.dagster import names
from webscraper_node.dagster.checks import check_specs
from webscraper_node.dagster.launchpad import ACCEPT, config_schema
from webscraper_node.dagster.results import results
from webscraper_node.dagster.run_log import progress_to
from webscraper_node.dagster.step import Step, step_of
from webscraper_node.engine import shards
from webscraper_node.journal.workspace import new_run_id

SIGNAL_IO_MANAGER = "webscraper_signal"

_STEPS = ("plan", "shard", "merge")
_LEAST_SHARD_RETRIES = 2  # with many machines, losing one is ordinary


class _Signals(dg.IOManager):
    """The steps pass each other no values, so they need no storage in common but the destination."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        pass

    def load_input(self, context: dg.InputContext) -> None:
        return None


signals = dg.IOManagerDefinition.hardcoded_io_manager(_Signals())


def sharded_asset(node: Node, out: dg.AssetOut, **options: Any) -> dg.AssetsDefinition:
    """`options` are those that the unsharded asset takes too."""
    name, settings = names.op_name(key := names.dataset_key(node)), node.dagster
    checks = check_specs(key)
    deps = {f"dependency_{number}": dg.AssetIn(dep) for number, dep in enumerate(options.pop("deps"))}

    def op(role: str, retries: int = settings.retries, **more: Any) -> Any:
        policy = dg.RetryPolicy(max_retries=retries) if retries else None
        return dg.op(
            name=f"{name}_{role}",
            config_schema=config_schema(node),
            retry_policy=policy,
            pool=settings.pool,
            **more,
        )

    def plan(context: dg.OpExecutionContext) -> Iterator[dg.DynamicOutput[Any]]:
        refuse_dask(context.job_def)
        with step_of(node, context) as step:
            for current, sharding in _shardings(step):
                shards.prepare(current, sharding)
        for index in range(settings.shards):
            yield dg.DynamicOutput(None, mapping_key=str(index))

    def shard(context: dg.OpExecutionContext, planned: Any) -> dg.Output[Any]:
        index = int(context.get_mapping_key() or 0)
        with step_of(node, context) as step:
            records = sum(shards.scrape_shard(*each, index) for each in _shardings(step))
        return dg.Output(None, metadata={"records": records})

    def merge(context: dg.OpExecutionContext, scraped: list[Any]) -> Iterator[Any]:
        with step_of(node, context) as step:
            yield from results(step, [shards.merge(*each) for each in _shardings(step)])

    outs = {"result": dg.Out(io_manager_key=names.io_manager_key(node))}
    outs |= {check.get_python_identifier(): dg.Out(dg.Nothing) for check in checks}
    plan_op = op(
        "plan",
        ins={each: dg.In(dg.Nothing) for each in deps},
        out=dg.DynamicOut(io_manager_key=SIGNAL_IO_MANAGER),
    )(plan)
    shard_op = op(
        "shard", max(settings.retries, _LEAST_SHARD_RETRIES), out=dg.Out(io_manager_key=SIGNAL_IO_MANAGER)
    )(shard)
    merge_op = op("merge", out=outs, required_resource_keys={names.io_manager_key(node)})(merge)
    config = dg.ConfigMapping(
        lambda given: {f"{name}_{role}": {"config": given} for role in _STEPS}, config_schema(node)
    )

    @dg.graph_multi_asset(
        name=name, outs={"result": out}, ins=deps, check_specs=checks, config=config, **options
    )
    def graph(**upstream: Any) -> dict[str, Any]:
        return dict(zip(outs, merge_op(plan_op(**upstream).map(shard_op).collect()), strict=True))

    return graph


def refuse_dask(job: dg.JobDefinition) -> None:
    """It reports success after the first step."""
    if job.executor_def.name == "dask":
        raise dg.Failure(
            "dagster.shards: the Dask executor skips dynamic steps; use another", allow_retries=False
        )


def _shardings(step: Step) -> Iterator[tuple[Node, shards.Sharding]]:
    """Each step works it out from the Dagster run that made the plan: this one, or one that it re-executes."""
    context, node, connections = step
    plan_step = f"{names.op_name(names.dataset_key(node))}_plan"
    record = context.instance.get_run_record_by_id(context.run.run_id)
    assert record is not None
    while (run := record.dagster_run).parent_run_id and run.step_keys_to_execute is not None:
        parent = context.instance.get_run_record_by_id(run.parent_run_id)
        if parent is None or any(key.endswith(f".{plan_step}") for key in run.step_keys_to_execute):
            break
        record = parent
    accept, on_progress = context.op_config[ACCEPT], progress_to(context.log)
    for number, current in enumerate(step.partitions()):
        # Each partition of a range is a run of its own, and needs an id of its own.
        run_id = new_run_id(record.create_timestamp + timedelta(microseconds=number), run.run_id)
        yield current, shards.Sharding(run_id, node.dagster.shards, accept, on_progress, connections)
