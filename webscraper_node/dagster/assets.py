"""A node's two assets."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.dagster import metadata, names
from webscraper_node.dagster.checks import check_results, check_specs
from webscraper_node.dagster.launchpad import ACCEPT, config_schema, configured
from webscraper_node.dagster.resources import DagsterConnections
from webscraper_node.dagster.run_log import errors_as_failures, log_warnings, progress_to
from webscraper_node.dagster.sharded import sharded_asset
from webscraper_node.dagster.timing import partitions_of, tick_of
from webscraper_node.dagster.upstream import upstream_keys
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.preview import preview
from webscraper_node.engine.run import run


def dataset_asset(node: Node) -> dg.AssetsDefinition:
    key, settings = names.dataset_key(node), node.dagster
    out = dg.AssetOut(
        key=key,
        description=node.notes or None,
        group_name=settings.group,
        owners=settings.owners,
        tags=settings.tags,
        kinds={"web", "sql" if node.destination.table else node.destination.format},
        automation_condition=dg.AutomationCondition.eager() if settings.eager else None,
        io_manager_key=names.io_manager_key(node),
    )

    options: dict[str, Any] = {"deps": upstream_keys(node), "partitions_def": partitions_of(node)}
    if settings.shards > 1:
        return sharded_asset(node, out, _step, _results, **options)

    @dg.multi_asset(
        name=names.op_name(key),
        outs={"result": out},
        **options,
        check_specs=check_specs(key),
        config_schema=config_schema(node),
        retry_policy=dg.RetryPolicy(max_retries=settings.retries) if settings.retries else None,
        pool=settings.pool,
    )
    def scrape(context: dg.OpExecutionContext) -> Iterator[Any]:
        with _step(node, context) as (current, connections):
            report = run(
                current,
                accept=context.op_config[ACCEPT],
                tick=tick_of(context.run),
                on_progress=progress_to(context.log),
                connections=connections,
            )
        yield from _results(context, report, current)

    return scrape


def _results(context: dg.OpExecutionContext, report: RunReport, node: Node) -> Iterator[Any]:
    log_warnings(context.log, report)
    version = dg.DataVersion(report.data_version) if report.data_version else None
    yield dg.MaterializeResult(
        value=report.dataset, metadata=metadata.of_run(report, node), data_version=version
    )
    yield from check_results(report)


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
        with _step(node, context) as (current, connections):
            found = preview(current, on_progress=progress_to(context.log), connections=connections)
        if not found.records:
            raise dg.Failure("\n".join(["The preview found no records.", *map(str, found.reasons[:3])]))
        return dg.MaterializeResult(metadata=metadata.of_preview(found))

    return sample


@contextmanager
def _step(node: Node, context: dg.OpExecutionContext) -> Iterator[tuple[Node, Connections]]:
    """The node as this run has configured it, and its connections."""
    connections = DagsterConnections(
        node.folder, context.job_def.resource_defs, context.instance, context.run
    )
    with errors_as_failures(), closing(connections):
        partition = context.partition_key if node.partitions and context.has_partition_key else None
        yield configured(node, context.op_config).for_partition(partition), connections
