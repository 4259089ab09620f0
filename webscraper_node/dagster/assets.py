"""A node's two assets."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.dagster import metadata, names
from webscraper_node.dagster.checks import check_specs
from webscraper_node.dagster.handover import handed_type
from webscraper_node.dagster.io_manager import dataset_io_manager
from webscraper_node.dagster.launchpad import ACCEPT, config_schema
from webscraper_node.dagster.results import results
from webscraper_node.dagster.run_log import progress_to
from webscraper_node.dagster.sharded import SIGNAL_IO_MANAGER, sharded_asset, signals
from webscraper_node.dagster.step import step_of
from webscraper_node.dagster.timing import job_tags, partitions_of, tick_of
from webscraper_node.dagster.upstream import upstream_keys
from webscraper_node.engine.preview import preview
from webscraper_node.engine.run import run


def assets_of(node: Node) -> dg.Definitions:
    settings = node.dagster
    # Binding these to the assets instead would bind the default `io_manager` too, and clash with the user's.
    io_managers = {} if settings.io_manager_key else {names.io_manager_key(node): dataset_io_manager(node)}
    if settings.shards > 1:
        io_managers[SIGNAL_IO_MANAGER] = signals
    previews = [preview_asset(node)] if settings.preview else []
    return dg.Definitions(assets=[dataset_asset(node), *previews], resources=io_managers)


def dataset_asset(node: Node) -> dg.AssetsDefinition:
    key, settings = names.dataset_key(node), node.dagster
    out = dg.AssetOut(
        key=key,
        description=node.notes or None,
        group_name=settings.group,
        owners=settings.owners,
        tags=settings.tags | job_tags(node),
        # How Dagster's database IO managers find the rows of a partition.
        metadata={"partition_expr": "_partition"} if node.partitions else None,
        kinds={"web", "sql" if node.destination.table else node.destination.format},
        automation_condition=dg.AutomationCondition.eager() if settings.eager else None,
        io_manager_key=names.io_manager_key(node),
    )

    options: dict[str, Any] = {"deps": upstream_keys(node), "partitions_def": partitions_of(node)}
    if settings.shards > 1:
        return sharded_asset(node, out, **options)

    @dg.multi_asset(
        name=names.op_name(key),
        outs={"result": out},
        **options,
        check_specs=check_specs(key),
        config_schema=config_schema(node),
        retry_policy=dg.RetryPolicy(max_retries=settings.retries) if settings.retries else None,
        pool=settings.pool,
        required_resource_keys={names.io_manager_key(node)},
    )
    def scrape(context: dg.OpExecutionContext) -> Iterator[Any]:
        with step_of(node, context) as step:
            handed_type(step)  # a missing library is told before the crawl
            reports = [
                run(
                    current,
                    accept=context.op_config[ACCEPT],
                    tick=tick_of(context.run),
                    on_progress=progress_to(context.log),
                    connections=step.connections,
                )
                for current in step.partitions()
            ]
            yield from results(step, reports)

    return scrape


def preview_asset(node: Node) -> dg.AssetsDefinition:
    key, settings = names.preview_key(node), node.dagster
    spec = dg.AssetSpec(
        key,
        description=f"A sample of `{node.name}`, and its schema. Nothing is stored.",
        group_name=f"{settings.group}_previews" if settings.group else "previews",
        owners=settings.owners,
        tags=settings.tags,
        kinds={"web"},
        deps=upstream_keys(node),
    )

    @dg.multi_asset(
        name=names.op_name(key), specs=[spec], config_schema=config_schema(node), pool=settings.pool
    )
    def sample(context: dg.OpExecutionContext) -> dg.MaterializeResult[None]:
        with step_of(node, context) as step:
            day = context.partition_key if node.partitions and context.has_partition_key else None
            found = preview(
                step.node.for_partition(day),
                on_progress=progress_to(context.log),
                connections=step.connections,
            )
        if not found.records:
            raise dg.Failure("\n".join(["The preview found no records.", *map(str, found.reasons[:3])]))
        return dg.MaterializeResult(metadata=metadata.of_preview(found))

    return sample
