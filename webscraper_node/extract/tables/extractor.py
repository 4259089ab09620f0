"""`format: table`."""

from dataclasses import dataclass
from itertools import tee

from webscraper_node.column_types import INTEGER, STRING, Columns
from webscraper_node.criteria import Criteria
from webscraper_node.extract.rows import ROW_COLUMNS, gist_of, grid_extraction, no_rows
from webscraper_node.extract.tables.candidates import (
    UNREADABLE,
    describe,
    pick,
    problem_of,
    screen_table,
    tables_of,
    tidied,
)
from webscraper_node.extract.tables.table import as_text
from webscraper_node.values import Batch, ByColumn, Extraction, Problem, Response, Task

CELL_COLUMNS = {"row": INTEGER, "column": INTEGER, "value": STRING, "_url": STRING}


@dataclass(frozen=True)
class TableExtractor:
    criteria: Criteria
    as_cells: bool
    with_footer: bool
    max_bytes: int

    screen = staticmethod(screen_table)

    @property
    def columns(self) -> Columns:
        return CELL_COLUMNS if self.as_cells else ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := screen_table(response.media_type, response.body):
            return problem
        tables, passed = tee(tables_of(response, self.max_bytes, self.criteria.sheets))
        try:
            picked = pick(tables, self.criteria)
        except UNREADABLE as error:
            return problem_of(error)
        if picked is None:
            return no_rows("no_table", describe(list(passed)))
        result = tidied(picked[1], self.criteria, self.with_footer)
        if isinstance(result, Problem):
            return result
        names, rows = result
        if not self.as_cells:
            return grid_extraction(names, rows, task, response)
        cells: Batch = {
            "row": [number for number in range(len(rows)) for _ in names],
            "column": names * len(rows),  # names, until the pages are put together and their columns aligned
            "value": [cell if type(cell) is str else as_text(cell) for row in rows for cell in row],
            "_url": [task.request.url] * (len(names) * len(rows)),
        }
        return Extraction(ByColumn(cells), gist=gist_of(repr(rows)) if rows else None)
