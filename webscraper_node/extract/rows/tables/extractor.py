"""`format: table`."""

from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.values.notation import with_notation
from webscraper_node.extract.rows.records import ROW_COLUMNS, grid_extraction, hash_of, no_rows
from webscraper_node.extract.rows.tables.accounts import accounts_of, reason_for, refusal_of
from webscraper_node.extract.rows.tables.candidates import (
    UNREADABLE,
    Picked,
    describe,
    pick,
    problem_of,
    reject_table_early,
    tables_of,
)
from webscraper_node.extract.rows.tables.table import FoundTable, Row, as_text
from webscraper_node.extract.rows.tables.tidying import tidied
from webscraper_node.model.column_types import INTEGER, STRING, Columns
from webscraper_node.model.records import Batch, ByColumn
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.criteria import Criteria, parse_criteria
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import TableOutput

CELL_COLUMNS = {"row": INTEGER, "column": INTEGER, "value": STRING, "_url": STRING}


@dataclass(frozen=True)
class TableExtractor:
    criteria: Criteria
    as_cells: bool
    with_footer: bool
    max_bytes: int

    reject_early = staticmethod(reject_table_early)

    @property
    def columns(self) -> Columns:
        return CELL_COLUMNS if self.as_cells else ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := reject_table_early(response.media_type, response.body):
            return problem
        try:
            picked = pick(tables_of(response, self.max_bytes, self.criteria.sheets), self.criteria)
        except UNREADABLE as error:
            return problem_of(error)
        if not isinstance(picked, Picked):
            return no_rows("no_table", describe(picked))
        table = picked.table
        result = refusal_of(table) or tidied(table, self.criteria, self.with_footer, self.as_cells)
        if isinstance(result, Problem):
            return result
        names, rows, asides = result
        found = (
            _cells(names, rows, task)
            if self.as_cells
            else with_notation(grid_extraction(names, rows, task, response), table.raw.notation)
        )
        # A ledger line has one reason: the first of these that has something to say.
        notes = {
            "empty_table": []
            if rows
            else [f"the table has only its header: {excerpt(', '.join(names), 200)}"],
            "uncomputed": _uncomputed(table, names, rows),
            reason_for(asides): accounts_of(asides),
            "commented_out": ["the table is inside an HTML comment"] if table.raw.is_commented_out else [],
            "other_tables": [f"table {picked.number} was read; these match too: {'; '.join(picked.others)}"]
            if picked.others
            else [],
        }
        reason = next((reason for reason, lines in notes.items() if lines), None)
        return found._replace(note=(reason, ". ".join(chain(*notes.values())))) if reason else found


def _uncomputed(table: FoundTable, names: list[str], rows: list[Row]) -> list[str]:
    empty = [name for at, name in enumerate(names) if all(row[at] is None for row in rows)]
    if not (empty and rows and table.raw.has_uncomputed_formulas()):
        return []
    return [
        f"{excerpt(', '.join(empty), 200)} came out empty, and the workbook has formulas without values; "
        "open it in a spreadsheet and save it"
    ]


def _cells(names: list[str], rows: list[Row], task: Task) -> Extraction:
    cells: Batch = {
        "row": [number for number in range(len(rows)) for _ in names],
        "column": names * len(rows),  # names, until the pages are put together and their columns aligned
        "value": [cell if type(cell) is str else as_text(cell) for row in rows for cell in row],
        "_url": [task.request.url] * (len(names) * len(rows)),
    }
    return Extraction(ByColumn(cells), text_hash=hash_of(repr(rows)) if rows else None)


def build(output: "TableOutput", context: OutputContext) -> TableExtractor:
    return TableExtractor(
        parse_criteria(output.criteria), output.layout == "cells", output.footers, context.max_bytes
    )
