"""What a step gives Dagster once it has published: the value, the metadata and the checks."""

import hashlib
from collections.abc import Iterator
from typing import Any

import dagster as dg

from webscraper_node.config.sections.dagster import FrameType
from webscraper_node.dagster import frames, metadata, names
from webscraper_node.dagster.checks import check_results
from webscraper_node.dagster.run_log import log_warnings
from webscraper_node.dagster.step import Step
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.published import open_dataset

_ORDER = "columns_handed_over"


def results(step: Step, reports: list[RunReport]) -> Iterator[Any]:
    """A backfill may make one step of several partitions, each with a report."""
    context, node = step.context, step.node
    for report in reports:
        log_warnings(context.log, report)
    value, facts = reports[-1].dataset, metadata.of_run(reports[-1], node)
    if len(reports) > 1:
        facts, asset = {}, dg.AssetExecutionContext(context)
        for report in reports:
            asset.add_asset_metadata(metadata.of_run(report, node), partition_key=str(report.partition))
    if frame_type := handed_type(step):
        table = _table_to_hand_over(step, reports)
        value, facts = frames.as_frame(table, frame_type), facts | {_ORDER: table.column_names}
    yield dg.MaterializeResult(value=value, metadata=facts, data_version=_data_version(reports))
    yield from check_results(reports)


def handed_type(step: Step) -> FrameType | None:
    """What the user's IO manager is given, if the node has one."""
    settings = step.node.dagster
    if not (key := settings.io_manager_key):
        return None
    frame_type = settings.io_type or frames.type_taken_by(getattr(step.context.resources, key))
    frames.require(frame_type)
    return frame_type


def _table_to_hand_over(step: Step, reports: list[RunReport]) -> Any:
    """Some IO managers insert by position, so the columns keep the order that they had last time."""
    days = [report.partition for report in reports if report.partition] or None
    table = open_dataset(step.node, partitions=days, connections=step.connections).to_arrow()
    earlier = metadata.last_facts(step.context.instance, names.dataset_key(step.node)).get(_ORDER, [])
    order = dict.fromkeys([*earlier, *table.column_names])
    return table.select([name for name in order if name in table.column_names])


def _data_version(reports: list[RunReport]) -> dg.DataVersion | None:
    versions = [report.data_version for report in reports if report.data_version]
    if len(versions) < len(reports):
        return None
    return dg.DataVersion(hashlib.sha256(str(versions).encode()).hexdigest() if versions[1:] else versions[0])
