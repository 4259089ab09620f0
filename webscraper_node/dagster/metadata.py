"""What the assets show. Scraped text goes only into tables and code blocks, where it stays text."""

import re
from collections.abc import Mapping
from typing import Any

import dagster as dg

from webscraper_node.columns.convert import to_text
from webscraper_node.config.files.pinning import columns_block
from webscraper_node.config.node import Node
from webscraper_node.destinations.report import Reason, RunReport
from webscraper_node.engine.preview import Preview
from webscraper_node.extract.image import thumbnail_url
from webscraper_node.model.records import Record
from webscraper_node.text.excerpts import excerpt

_SAMPLE_ROWS = 10
_CELL_CHARACTERS = 120
# The UI has room for about three columns, and `first_record` shows the rest.
_PAGE_COLUMNS = ("title", "content", "url")
_VALUE_CHARACTERS = 3000
_THUMBNAIL_SIZE = 160


def of_run(report: RunReport, node: Node) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "dagster/column_schema": _column_schema(report.columns),
        "dagster/partition_row_count" if report.partition else "dagster/row_count": report.records,
        "dagster/uri": report.dataset.location,
        "location": dg.MetadataValue.path(report.location),
        "ledger": dg.MetadataValue.path(report.ledger),
        **{f"urls_{outcome}": count for outcome, count in report.counts.items()},
        **(report.changes or {}),
        "seconds": round(report.seconds, 1),
    }
    optional = {
        "images": report.images,
        "connection": node.destination.connection,
        "since": report.since and report.since.lowest,
    }
    return (
        facts
        | {name: value for name, value in optional.items() if value}
        | of_fill_rates(report.fill_rates)
        | _reasons(report.reasons)
    )


def last_facts(
    instance: dg.DagsterInstance | None, key: dg.AssetKey, partitions: list[str] | None = None
) -> dict[str, Any]:
    """The metadata of the last materialization of the asset, or of any of these partitions."""
    wanted = dg.AssetRecordsFilter(key, asset_partitions=partitions)
    records = instance.fetch_materializations(wanted, limit=1).records if instance else []
    facts = last.metadata if records and (last := records[0].asset_materialization) else {}
    return {name: entry.value for name, entry in facts.items()}


def of_fill_rates(rates: Mapping[str, float]) -> dict[str, Any]:
    return {"fill_rates": dg.MetadataValue.json(dict(rates))} if rates else {}


def of_preview(preview: Preview) -> dict[str, Any]:
    first = "\n".join(
        f"{name}: {_shortened(value, _VALUE_CHARACTERS)}" for name, value in preview.records[0].items()
    )
    facts: dict[str, Any] = {
        "dagster/column_schema": _column_schema(preview.columns),
        "dagster/row_count": len(preview.records),
        "sample": _table([_essentials(record) for record in preview.records[:_SAMPLE_ROWS]]),
        "first_record": verbatim(first),
        "columns_to_pin": verbatim(columns_block(preview.columns), "yaml"),
    }
    if preview.images:
        facts["thumbnails"] = dg.MetadataValue.md(" ".join(map(_thumbnail, preview.images.values())))
    if preview.caveat:
        facts["caveat"] = preview.caveat
    if preview.estimate:
        facts["estimate"] = str(preview.estimate)
    if preview.drift:
        facts["schema_drift"] = verbatim("\n".join(preview.drift))
    return facts | _reasons(preview.reasons)


def verbatim(text: str, language: str = "text") -> dg.MetadataValue[str]:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return dg.MetadataValue.md(f"{fence}{language}\n{text.rstrip()}\n{fence}")


def _column_schema(columns: Mapping[str, object]) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, str(type_)) for name, type_ in columns.items()])


def _essentials(record: Record) -> Record:
    is_page = record.keys() >= {*_PAGE_COLUMNS, "content_hash"}
    return {name: record[name] for name in _PAGE_COLUMNS} if is_page else record


def _reasons(reasons: list[Reason]) -> dict[str, Any]:
    rows = [
        {
            "count": each.count,
            "outcome": f"{each.role} {each.outcome}",
            "reason": each.reason,
            "example": f"{each.url} ({each.detail})" if each.detail else each.url,
        }
        for each in reasons
    ]
    return {"not_scraped": _table(rows)} if rows else {}


def _table(records: list[Record]) -> dg.TableMetadataValue:
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = [
        dg.TableRecord({name: _shortened(record.get(name), _CELL_CHARACTERS) for name in names})
        for record in records
    ]
    return dg.MetadataValue.table(rows, dg.TableSchema([dg.TableColumn(name) for name in names]))


def _shortened(value: Any, length: int) -> str:
    return "" if value is None else excerpt(to_text(value), length)


def _thumbnail(data: bytes) -> str:
    url = thumbnail_url(data, _THUMBNAIL_SIZE, "png")
    return f"![thumbnail]({url})" if url else "(no thumbnail)"
