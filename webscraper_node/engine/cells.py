"""One table's cells, all or none: the same pipeline, with no destination."""

from collections.abc import Sequence

import pyarrow as pa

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


CELLS = {"row": INTEGER, "column": INTEGER, "value": STRING}


def read_cells(
    node: Node, connections: Connections, history: History, is_named: bool, names: Sequence[str] | None
) -> pa.Table:
    """For a node with one URL and `layout: cells`. Raises `RunError` if any of its pages gave trouble.

    Unless the host `is_named` by the user, it must be public. With `names`, only those columns come, in that order.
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
        records, schema = Records(plan, journal), arrow_schema(CELLS)
        cells = pa.Table.from_batches(
            [arrow_batch(b, schema) for b in records.batches(records.schema())], schema
        )
        return _only(names, cells, JournalReader(journal)) if names is not None and len(cells) else cells


def _only(names: Sequence[str], cells: pa.Table, reader: JournalReader) -> pa.Table:
    import pyarrow.compute as pc

    found: dict[str, None] = {}  # in the order of their numbers
    for page in reader.records():
        found |= dict.fromkeys(without_repeats(batch_of(page.records)["column"]))
    numbers = {spelling: at for at, name in enumerate(found) for spelling in (squashed(name), name)}
    if missing := [name for name in names if name not in numbers and squashed(name) not in numbers]:
        raise RunError(
            f"the table has no column {excerpt(missing[0])!r}; it has {excerpt(', '.join(found), 300)}. "
            "If the site has changed it, generate the view again"
        )
    wanted = pa.array([numbers.get(name, numbers.get(squashed(name))) for name in names], pa.int64())
    places = pc.index_in(cells["column"], wanted).cast(pa.int64())
    return cells.set_column(1, "column", places).filter(places.is_valid())


def _is_harmless(line: LedgerLine) -> bool:
    meaning = meaning_of(line.outcome, line.reason)
    return meaning.counts_as == "answer" or meaning == LIMIT or line.reason == "last_page"


def _may_pass(result: object) -> bool:
    """Also where the wait is too long to retry after."""
    return isinstance(result, Problem) and (
        result.transient or result.retry_after_s is not None or result.reason in ("rate_limit", "retry_after")
    )
