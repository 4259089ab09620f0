"""`format: table`."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from webscraper_node.extract.checks.wrong_files import ending_of, is_page, wrong_file
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.values.notation import with_notation
from webscraper_node.extract.rows.large_records import compacted_if_large, large_cells, large_extraction
from webscraper_node.extract.rows.records import ROW_COLUMNS, grid_extraction, hash_of, no_rows
from webscraper_node.extract.rows.tables.accounts import accounts_of, reason_for, refusal_of
from webscraper_node.extract.rows.tables.candidates import Picked, describe, pick, pick_all
from webscraper_node.extract.rows.tables.combining import TABLE_COLUMN, Combiner, doubt_header
from webscraper_node.extract.rows.tables.contents import UNREADABLE, problem_of, reject_table_early, tables_of
from webscraper_node.extract.rows.tables.rows import ArrowRows, Rows, is_empty_at
from webscraper_node.extract.rows.tables.table import FoundTable, Reader, as_text
from webscraper_node.extract.rows.tables.tidying import tidied
from webscraper_node.model.column_types import INTEGER, STRING, Columns
from webscraper_node.model.compact import ArrowValues, as_list, is_large
from webscraper_node.model.lean_imports import release_arrow_memory
from webscraper_node.model.records import Batch, ByColumn
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.criteria import Criteria, parse_criteria
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import TableOutput

CELL_COLUMNS = {"row": INTEGER, "column": INTEGER, "value": STRING, "_url": STRING}

_REASONS = (
    *("empty_table", "uncomputed", "doubtful_row", "row_left_out", "text_left_out"),
    *("commented_out", "other_tables"),
)
_NEVER_MARKUP = ("xlsx", "xlsm", "xlsb", "ods", "zip", "gz", "pdf")
_TABLE_FILES = (*_NEVER_MARKUP, "csv", "tsv", "xls")
_MAX_NOTES = 20  # of one reason, from all the tables of a response


class _Read(NamedTuple):
    found: Extraction
    notes: dict[str, list[str]]  # by reason


@dataclass(frozen=True)
class TableExtractor:
    criteria: Criteria
    as_cells: bool
    with_footer: bool
    max_bytes: int
    doubts_answers: bool = True

    reject_early = staticmethod(reject_table_early)

    @property
    def columns(self) -> Columns:
        columns = CELL_COLUMNS if self.as_cells else ROW_COLUMNS
        return {TABLE_COLUMN: STRING} | columns if self.criteria.takes_all else columns

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := reject_table_early(response.media_type, response.body):
            return problem
        ending = ending_of(task.request.url)
        wrong = wrong_file(ending, response) if self.doubts_answers and ending in _TABLE_FILES else None
        if wrong and ending in _NEVER_MARKUP and is_page(response):  # whatever tables that page has
            return wrong
        left_out: list[str] = []
        readers = tables_of(response, self.max_bytes, self.criteria, left_out)
        try:
            result = (self._all if self.criteria.takes_all else self._first)(readers, task, response)
        except UNREADABLE as error:
            return problem_of(error)
        if is_large(response.body):
            release_arrow_memory()
        members = excerpt(", ".join(left_out), 300)
        if isinstance(result, list):
            unread = f"; output.criteria does not pick these members: {members}" if members else ""
            return wrong or no_rows("no_table", describe(result) + unread)
        if isinstance(result, Problem):
            return result
        found, notes = result
        if members and not self.criteria.members:
            notes.setdefault("text_left_out", []).append(
                f"these members were not read: {members}; member in output.criteria picks others"
            )
        # A ledger line has one reason: the first that has something to say.
        reasons = [reason for reason in _REASONS if notes.get(reason)]
        detail = ". ".join(chain.from_iterable(notes[reason] for reason in reasons))
        return found._replace(note=(reasons[0], detail)) if reasons else found

    def _first(
        self, readers: Iterable[Reader], task: Task, response: Response
    ) -> _Read | Problem | list[FoundTable]:
        picked = pick(readers, self.criteria)
        return self._read(picked, task, response) if isinstance(picked, Picked) else picked

    def _all(
        self, readers: Iterable[Reader], task: Task, response: Response
    ) -> _Read | Problem | list[FoundTable]:
        combiner, passed, has_tables = Combiner(), list[FoundTable](), False
        notes: dict[str, list[str]] = {}
        before = None
        for picked in pick_all(readers, self.criteria, passed):
            if before and self.criteria.header_rows is None:
                doubt_header(picked.table, before)
            before = picked.table
            result, label, has_tables = self._read(picked, task, response), excerpt(picked.label, 100), True
            if isinstance(result, Problem):
                return result._replace(
                    detail=f"{label}: {result.detail}; or leave it out with columnname or sheet"
                )
            combiner.add(picked.label, result.found)
            for reason, lines in result.notes.items():
                said = notes.setdefault(reason, [])
                said += [f"{label}: {line}" for line in lines][: _MAX_NOTES - len(said)]
        if not has_tables:
            return passed
        found = combiner.extraction()
        if found.records:
            del notes["empty_table"]
        unsure = [
            f"page {t.raw.page}" if t.raw.page else t.title
            for t in passed
            if (t.raw.sheet or t.raw.page) and t.width
        ]
        if unsure and not self.criteria.picks_a_table:
            notes.setdefault("text_left_out", []).append(
                f"left out as not data: {excerpt(', '.join(unsure), 300)}"
            )
        return _Read(found, notes)

    def _read(self, picked: Picked, task: Task, response: Response) -> _Read | Problem:
        table = picked.table
        result = refusal_of(table) or tidied(table, self.criteria, self.with_footer, self.as_cells)
        if isinstance(result, Problem):
            return result
        names, rows, asides = result
        found = (
            _cells(names, rows, task)
            if self.as_cells
            else with_notation(_records(names, rows, task, response), table.raw.notation)
        )
        others = f"table {picked.number} was read; these match too: {'; '.join(picked.others)}"
        notes = {
            "empty_table": []
            if rows
            else [f"the table has only its header: {excerpt(', '.join(names), 200)}"],
            "uncomputed": _uncomputed(table, names, rows),
            reason_for(asides): accounts_of(asides),
            "commented_out": ["the table is inside an HTML comment"] if table.raw.is_commented_out else [],
            "other_tables": [others] if picked.others else [],
        }
        return _Read(found, notes)


def _uncomputed(table: FoundTable, names: list[str], rows: Rows) -> list[str]:
    empty = [name for at, name in enumerate(names) if is_empty_at(rows, at)]
    if not (empty and rows and table.raw.has_uncomputed_formulas()):
        return []
    return [
        f"{excerpt(', '.join(empty), 200)} came out empty, and the workbook has formulas without values; "
        "open it in a spreadsheet and save it"
    ]


def _records(names: list[str], rows: Rows, task: Task, response: Response) -> Extraction:
    if isinstance(rows, ArrowRows) and rows:
        return large_extraction(dict(zip(names, map(ArrowValues, rows.columns), strict=True)), task, response)
    return compacted_if_large(grid_extraction(names, as_list(rows), task, response))


def _cells(names: list[str], rows: Rows, task: Task) -> Extraction:
    """`column` has names, until the pages are put together and their columns aligned."""
    if isinstance(rows, ArrowRows) and rows:
        return large_cells(names, rows.columns, task)
    cells: Batch = {
        "row": [number for number in range(len(rows)) for _ in names],
        "column": names * len(rows),
        "value": [cell if type(cell) is str else as_text(cell) for row in rows for cell in row],
        "_url": [task.request.url] * (len(names) * len(rows)),
    }
    return compacted_if_large(Extraction(ByColumn(cells), text_hash=hash_of(repr(rows)) if rows else None))


def build(output: "TableOutput", context: OutputContext) -> TableExtractor:
    return TableExtractor(
        parse_criteria(output.criteria),
        output.layout == "cells",
        output.footers,
        context.max_bytes,
        context.doubts_answers,
    )
