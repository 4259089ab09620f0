"""What a step gives Dagster once it has published: the value, the metadata and the checks."""

import hashlib
from collections.abc import Iterator
from typing import Any

import dagster as dg

from webscraper_node.dagster import frames, metadata
from webscraper_node.dagster.checks import check_results
from webscraper_node.dagster.handover import handed_type, remember, table_to_hand_over
from webscraper_node.dagster.run_log import log_warnings
from webscraper_node.dagster.step import Step
from webscraper_node.destinations.report import RunReport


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
        table, columns = table_to_hand_over(step, reports)
        value, facts = frames.as_frame(table, frame_type), facts | columns
    yield dg.MaterializeResult(value=value, metadata=facts, data_version=_data_version(reports))
    if frame_type:
        remember(step, columns)  # Dagster comes back here only if the IO manager has stored the value
    yield from check_results(reports)


def _data_version(reports: list[RunReport]) -> dg.DataVersion | None:
    versions = [report.data_version for report in reports if report.data_version]
    if len(versions) < len(reports):
        return None
    return dg.DataVersion(hashlib.sha256(str(versions).encode()).hexdigest() if versions[1:] else versions[0])
