"""From a journal to typed records, in streaming passes."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from webscraper_node.column_types import DATE, STRING, Columns
from webscraper_node.columns.inference import Strings
from webscraper_node.columns.schema import Schema, Survey, Widen
from webscraper_node.config.node import Node
from webscraper_node.config.output import MarkdownOutput, PageOutput
from webscraper_node.config.rows import JsonOutput, TableOutput
from webscraper_node.destinations.report import Reason
from webscraper_node.engine.batching import Batcher, Spool, Untyped
from webscraper_node.engine.changes import CHANGE_COLUMNS, Changes
from webscraper_node.engine.chunks import CHUNK_COLUMNS, Chunks
from webscraper_node.engine.extractors import build_record_extractor
from webscraper_node.engine.repeated_blocks import RepeatedBlocks
from webscraper_node.extract.outline import OUTLINE
from webscraper_node.journal.findings import Findings, Substance
from webscraper_node.journal.journal import Journal
from webscraper_node.records import Batch, ByColumn, EncodedPage, Record, Settled, batch_of
from webscraper_node.urls import shortened
from webscraper_node.values import Staged, Tally

Pass = Callable[[Iterable[Staged]], Iterator[Staged]]


class Records:
    """A journal's records: first their schema is settled, and then they are typed."""

    def __init__(
        self,
        node: Node,
        journal: Journal,
        changes: Changes | None = None,
        is_sample: bool = False,
        run_id: str | None = None,
    ) -> None:
        self._node = node
        self._journal = journal
        self._findings = Findings(journal)
        self._declared: Columns = build_record_extractor(node).columns | (CHANGE_COLUMNS if changes else {})
        chunk = getattr(node.output, "chunk", None)
        self._chunks = chunks = Chunks(chunk, isinstance(node.output, MarkdownOutput)) if chunk else None
        self._declared |= CHUNK_COLUMNS if chunks else {}
        drops_repeated = isinstance(node.output, PageOutput) and node.output.drops_repeated
        repeated = (
            RepeatedBlocks(self._findings.records(), changes) if drops_repeated and not is_sample else None
        )
        self._repeated = repeated
        stamps: Record = {}
        if run_id and node.destination.mode == "append":
            self._declared["_package_id"], stamps["_package_id"] = STRING, run_id
        if node.partition:
            self._declared["_partition"], stamps["_partition"] = DATE, node.partition
        self._batcher = Batcher(self._declared, journal.names, stamps)
        needs_survey = (
            journal.names or journal.has_parameters or node.columns or changes or chunks or repeated
        )
        self._surveyed = Spool(journal.folder) if needs_survey else None
        self._is_cells = isinstance(node.output, TableOutput) and node.output.layout == "cells"
        passes: list[tuple[object, Pass]] = [
            ("images" in self._declared, self._with_images),
            (changes, partial(changes.marked, is_cells=self._is_cells) if changes else iter),
            (repeated, repeated.dropped if repeated else iter),
            (chunks, chunks.split if chunks else iter),
            (chunks and changes, changes.marked_chunks if changes else iter),
            (drops_repeated, _without_outlines),
        ]
        self._passes = [each for is_needed, each in passes if is_needed]

    def close(self) -> None:
        if self._surveyed:
            self._surveyed.close()

    def schema(self, widen: Widen | None = None, earlier: Settled | None = None) -> Schema:
        """To be called once, and first. No record goes through the passes twice."""
        survey = Survey(self._declared, self._node.columns, self._strings_of)
        if self._surveyed:
            for untyped in self._untyped():
                survey.add(*untyped)
                self._surveyed.add(untyped)
            if not self._journal.record_count:  # an empty table still has columns
                survey.add({name: [] for name in self._journal.names}, [])
        return survey.schema(widen, earlier)

    def batches(
        self,
        schema: Schema,
        may_be_encoded: bool = False,
        on_batch: Callable[[Batch, list[str]], None] | None = None,
    ) -> Iterator[Batch]:
        """With `may_be_encoded`, a page's content that nothing has to read stays in UTF-8."""
        for untyped in self._surveyed or self._untyped(may_be_encoded):
            batch = schema.typed(*untyped)
            if on_batch:
                on_batch(batch, untyped.urls)
            yield batch

    @property
    def parameter_columns(self) -> Collection[str]:
        return self._batcher.parameter_columns.values()

    def substance(self) -> Substance:
        """How many records there are, once `schema` has been called."""
        return self._chunks.substance if self._chunks else self._findings.substance()

    def repeated_blocks(self) -> list[str]:
        return self._repeated.excerpts if self._repeated else []

    def _strings_of(self, column: str) -> Strings:
        if column in self._batcher.parameter_columns.values():
            return "exact"
        return "json" if isinstance(self._node.output, JsonOutput) else "text"

    def _untyped(self, may_be_encoded: bool = False) -> Iterator[Untyped]:
        responses = self._findings.records()
        if self._is_cells:
            responses = _with_cells_aligned(responses)
        if self._passes:  # they change records in place
            responses = (staged._replace(records=list(staged.records)) for staged in responses)
        elif may_be_encoded:
            responses = map(_left_encoded, responses)
        for each in self._passes:
            responses = each(responses)
        return self._batcher.batches(responses)

    def _with_images(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        for staged in responses:
            for record in staged.records:
                found = ((image, self._findings.image(image["url"])) for image in record["images"])
                record["images"] = [
                    image | facts | {"url": shortened(image["url"])} for image, facts in found if facts
                ]
            yield staged


def _left_encoded(staged: Staged) -> Staged:
    page = staged.records
    return staged._replace(records=[page.record]) if isinstance(page, EncodedPage) else staged


def _without_outlines(responses: Iterable[Staged]) -> Iterator[Staged]:
    for staged in responses:
        for record in staged.records:
            record.pop(OUTLINE, None)
        yield staged


def _with_cells_aligned(responses: Iterable[Staged]) -> Iterator[Staged]:
    """The pages of a chain make one grid."""
    positions: dict[str, int] = {}
    rows_before = 0
    for staged in responses:
        if staged.position == staged.chain:
            positions, rows_before = {}, 0
        cells = batch_of(staged.records)
        for name in dict.fromkeys(cells["column"]):
            positions.setdefault(name, len(positions))
        rows = [rows_before + row for row in cells["row"]]
        rows_before = rows[-1] + 1
        aligned = cells | {"row": rows, "column": [positions[name] for name in cells["column"]]}
        yield staged._replace(records=ByColumn(aligned))


def reasons_of(tallies: list[Tally]) -> list[Reason]:
    """Why URLs gave no data: failures first, then pages that lacked the rows, and then the most common."""
    ranked = sorted(tallies, key=lambda t: (t.outcome != "failed", not t.meaning.is_lacking))
    return [
        Reason(role=role, outcome=outcome, reason=reason, count=lines, url=url, detail=detail or "")
        for role, outcome, reason, lines, url, detail in ranked
        if reason
    ]
