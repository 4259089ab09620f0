"""One table's cells, all or none: the same pipeline, with no destination."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from webscraper_node.columns.arrow import arrow_batch, arrow_schema
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.collect.scheduler import RunScheduler
from webscraper_node.engine.finish.records import Records
from webscraper_node.engine.pipeline import seeded
from webscraper_node.errors import RunError
from webscraper_node.fetch.policy.pacing import History
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import INTEGER, STRING
from webscraper_node.model.compact import without_repeats
from webscraper_node.model.reasons import LIMIT, meaning_of
from webscraper_node.model.records import batch_of
from webscraper_node.model.values import LedgerLine, Problem, Task, TaskResult
from webscraper_node.text.criteria import squashed
from webscraper_node.text.excerpts import excerpt


class Unavailable(RunError):
    """The trouble may pass."""


_SCHEMA = arrow_schema({"row": INTEGER, "column": INTEGER, "value": STRING})
_ROWS = pa.schema({"cells": pa.list_(pa.string())})


def read_cells(
    node: Node, connections: Connections, history: History, is_named: bool, names: Sequence[str] | None
) -> pa.Table:
    """For a node with one URL and `layout: cells`. Raises `RunError` if any of its pages gave trouble.

    Unless the host `is_named` by the user, it must be public. With `names`, the table has one column: for each row,
    a list of the texts under those names.
    """
    last_result: list[object] = [None]

    def noting_results(inner: Handler) -> Handler:
        async def handle(task: Task) -> TaskResult:
            last_result[0] = (done := await inner(task)).result
            return done

        return handle

    with seeded(plan := plan_of(node), connections) as (pipeline, journal):
        pipeline.http.carry_on(history)
        if not is_named:
            pipeline.http.trust.refuse_private()
        pipeline.collect(RunScheduler(journal, 1, stop_at_failure=False), [noting_results])
        for line in reversed(list(JournalReader(journal).ledger())):  # the cause comes after what it spoilt
            if line.outcome == "failed" or not _is_harmless(line) or (names and line.reason == "no_table"):
                error = Unavailable if _may_pass(last_result[0]) else RunError
                raise error(f"{line.url}: {line.detail} ({line.reason})")
        records = Records(plan, journal)
        batches = (arrow_batch(batch, _SCHEMA) for batch in records.batches(records.schema()))
        if names is None:
            return pa.Table.from_batches(batches, _SCHEMA)
        return _rows(batches, _numbers_of(names, JournalReader(journal)) if journal.record_count else [])


def _numbers_of(names: Sequence[str], reader: JournalReader) -> list[int]:
    found: dict[str, None] = {}  # in the order of their numbers
    for page in reader.records():
        found |= dict.fromkeys(without_repeats(batch_of(page.records)["column"]))
    numbers = {spelling: at for at, name in enumerate(found) for spelling in (squashed(name), name)}
    if missing := [name for name in names if name not in numbers and squashed(name) not in numbers]:
        raise RunError(
            f"the table has no column {excerpt(missing[0])!r}; it has {excerpt(', '.join(found), 300)}. "
            "If the site has changed it, generate the view again"
        )
    return [numbers[name if name in numbers else squashed(name)] for name in names]


def _rows(batches: Iterable[pa.RecordBatch], wanted: list[int]) -> pa.Table:
    """Pages may differ in their columns. A row that has none of the wanted ones is left out."""
    import numpy as np  # only a query may load it

    width, texts, parts = len(wanted), [], []
    for cells in batches:
        places = pc.index_in(cells["column"], pa.array(wanted, pa.int64()))
        parts.append(pc.add(pc.multiply(cells["row"], width), places).drop_null().cast(pa.int32()))
        texts.append(cells["value"].filter(places.is_valid()) if places.null_count else cells["value"])
    slots = pa.chunked_array(parts, pa.int32()).to_numpy()  # where each text goes, counted row by row
    if not len(slots):
        return empty_cells(as_rows=True)
    values, size = pa.concat_arrays(texts), (slots.max() // width + 1) * width
    if len(slots) < size or (slots[1:] < slots[:-1]).any():
        sources = np.full(size, -1, np.int32)
        sources[slots] = np.arange(len(slots), dtype=np.int32)
        grid = sources.reshape(-1, width)
        sources = grid[(grid >= 0).any(axis=1)].ravel()
        values = values.take(pa.array(sources, mask=sources < 0))
    starts = np.arange(0, len(values) + 1, width, dtype=np.int32)
    return pa.table([pa.ListArray.from_arrays(starts, values)], schema=_ROWS)


def empty_cells(as_rows: bool) -> pa.Table:
    return (_ROWS if as_rows else _SCHEMA).empty_table()


def _is_harmless(line: LedgerLine) -> bool:
    meaning = meaning_of(line.outcome, line.reason)
    return meaning.counts_as == "answer" or meaning == LIMIT or line.reason == "last_page"


def _may_pass(result: object) -> bool:
    """Also where the wait is too long to retry after."""
    return isinstance(result, Problem) and (
        result.transient or result.retry_after_s is not None or result.reason in ("rate_limit", "retry_after")
    )
