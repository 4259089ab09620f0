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
)
from webscraper_node.extract.tables.table import Row, as_text
from webscraper_node.extract.tables.tidying import Aside, tidied
from webscraper_node.records import Batch, ByColumn
from webscraper_node.values import Extraction, Problem, Response, Task

CELL_COLUMNS = {"row": INTEGER, "column": INTEGER, "value": STRING, "_url": STRING}

_TEXTS_SHOWN = 3
# By the kind of a row, and whether that is in doubt.
_ACCOUNTS = {
    ("title", False): "left out as a title: {}",
    ("note", False): "left out as a note: {}; output.footers keeps it",
    ("units", False): "left out as units: {}; skiprowcount=0 in output.criteria keeps it",
    (
        "units",
        True,
    ): "kept, but may be units: {}; in output.criteria, skiprowcount=1 drops it and =0 keeps it",
    ("totals", False): "left out as totals: {}; output.footers keeps it",
    ("totals", True): "kept, but may be totals: {}; if that is as it should be, set output.footers",
}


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
        result = tidied(picked[1], self.criteria, self.with_footer, self.as_cells)
        if isinstance(result, Problem):
            return result
        names, rows, asides = result
        found = _cells(names, rows, task) if self.as_cells else grid_extraction(names, rows, task, response)
        reason, accounts = _reason(asides), _accounts(asides)
        if uncomputed := [name for name in picked[1].uncomputed if name in names]:
            reason = "uncomputed"
            accounts.append(
                f"{', '.join(uncomputed):.200} came out empty, and the workbook has formulas without values; "
                "open it in a spreadsheet and save it"
            )
        return found._replace(notice=(reason, ". ".join(accounts))) if accounts else found


def _cells(names: list[str], rows: list[Row], task: Task) -> Extraction:
    cells: Batch = {
        "row": [number for number in range(len(rows)) for _ in names],
        "column": names * len(rows),  # names, until the pages are put together and their columns aligned
        "value": [cell if type(cell) is str else as_text(cell) for row in rows for cell in row],
        "_url": [task.request.url] * (len(names) * len(rows)),
    }
    return Extraction(ByColumn(cells), gist=gist_of(repr(rows)) if rows else None)


def _reason(asides: list[Aside]) -> str:
    if any(aside.is_doubtful for aside in asides):
        return "doubtful_row"
    return "text_left_out" if all(aside.kind in ("title", "note") for aside in asides) else "row_left_out"


def _accounts(asides: list[Aside]) -> list[str]:
    groups: dict[tuple[str, bool], list[str]] = {}
    for kind, text, is_doubtful in asides:
        groups.setdefault((kind, is_doubtful), []).append(f"{text!r:.80}")
    accounts = []
    for key, texts in groups.items():
        more = f" and {len(texts) - _TEXTS_SHOWN:,} more" if len(texts) > _TEXTS_SHOWN else ""
        accounts.append(_ACCOUNTS[key].format(", ".join(texts[:_TEXTS_SHOWN]) + more))
    return accounts
