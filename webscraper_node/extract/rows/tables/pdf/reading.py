"""The tables of all pages, with those that go on over a page break joined."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any

from webscraper_node.extract.pages.pdf.reading import SCANNED
from webscraper_node.extract.rows.tables.pdf.aligned import aligned_parts
from webscraper_node.extract.rows.tables.pdf.page import THIN, Page, Word, lines_of, read_page, text_of
from webscraper_node.extract.rows.tables.pdf.part import Part, PdfRow, is_figure
from webscraper_node.extract.rows.tables.pdf.ruled import ruled_parts
from webscraper_node.extract.rows.tables.table import RawTable, Row, normalized, plain_table
from webscraper_node.model.values import Problem

_WELL_FILLED = 0.6
_MARGIN = 0.05  # of a page's height
# The lines that may stand at the foot of one page, and at the head of the next, between the parts of a table.
_MARGIN_LINES, _MARGIN_LINES_WITH_HEADER = 3, 8
_PAGE_NUMBER = re.compile(r"\b(?:Page|P[aá]gina|Seite|Sida|Side|Strona) \d+\b")
_NUMBERED = re.compile(
    r"(?:Tab(?:le|elle|leau|la|ella|el|ela)?\.?|Exhibit|Schedule) ?[A-Z]?[\d.-]*\d", re.IGNORECASE
)


@dataclass
class _Table:
    rows: list[PdfRow]
    last: Part  # has all the columns
    heading: str
    page: int
    is_table: bool
    last_page: int = 0
    below: Sequence[str] = ()  # the lines that follow it on that page


def read_tables(document: Any) -> list[RawTable] | Problem:
    tables: list[_Table] = []
    has_text = False
    for number, page in enumerate(document, 1):
        with closing(page), closing(page.get_textpage()) as text:
            drawn = read_page(page, text)
        has_text = has_text or bool(drawn.words)
        for part, is_table, above, below in _parts(drawn):
            # What is no table may be a running head or foot, between the parts of one.
            recent = [table for table in tables[:-4:-1] if table.is_table][:1] + tables[-1:]
            table = next((each for each in recent if _go_on(each, part, number, above, below)), None)
            if not table:
                heading = next((line for line in above[:-3:-1] if _NUMBERED.match(line)), "".join(above[-1:]))
                tables.append(table := _Table(part.rows, part, heading, number, is_table))
            table.is_table, table.last_page, table.below = table.is_table or is_table, number, below
    if not has_text:
        return SCANNED
    return [_raw(table) for table in tables if table.is_table and len(table.rows) > 1]


def _parts(page: Page) -> Iterator[tuple[Part, bool, list[str], list[str]]]:
    """From the top. Each with whether it is a table, and the page's lines above and below it."""
    ruled, words = ruled_parts(page)
    parts = [(part, True) for part in ruled] + list(
        aligned_parts(_without_head_and_foot(lines_of(words), page))
    )
    lines = [(line[0].y, text_of(line)) for line in lines_of(page.words)] if parts else []
    for part, is_table in sorted(parts, key=lambda each: each[0].top):
        above = [text for y, text in lines if y < part.top]
        yield part, is_table, above, [text for y, text in lines if y > part.bottom]


def _without_head_and_foot(lines: list[list[Word]], page: Page) -> list[list[Word]]:
    """They may stand nearly as close to a table as its rows do."""
    margin = _MARGIN * (page.bottom - page.top)

    def is_outside(line: list[Word], *next_lines: list[Word]) -> bool:
        steps = [abs(a[0].y - b[0].y) for a, b in pairwise((line, *next_lines))]
        is_set_off = len(steps) == 2 and steps[0] > steps[1] + 1
        is_in_margin = not page.top + margin < line[0].y < page.bottom - margin
        has_count = re.search(r"\b\d+ ?/ ?\d+$", text := text_of(line))
        return (is_in_margin and (is_set_off or bool(has_count))) or bool(_PAGE_NUMBER.search(text))

    lines = lines[1:] if lines and is_outside(*lines[:3]) else lines
    return lines[:-1] if lines and is_outside(*lines[:-4:-1]) else lines


def _between(table: _Table, part: Part, below: list[str]) -> Sequence[str]:
    """The lines between a table and a later part on the same page."""
    return table.below[: max(0, len(table.below) - len(below) - part.line_count)]


def _is_near(table: _Table, part: Part, page: int, above: list[str], below: list[str]) -> bool:
    has_header = part.rows[0].cells == table.rows[0].cells
    if part.is_ruled != table.last.is_ruled or page > table.last_page + 1:
        return False
    if page == table.last_page:  # a group of rows, after an empty line
        between = _between(table, part, below)
        is_next = len(between) <= 1 and not any(map(_NUMBERED.match, between))
        return table.is_table and is_next and not (part.is_ruled or has_header)
    titles = filter(None, map(_NUMBERED.match, above))
    if any(map(_NUMBERED.match, table.below)) or any(not table.heading.startswith(t[0]) for t in titles):
        return False
    return max(len(above), len(table.below)) <= (_MARGIN_LINES_WITH_HEADER if has_header else _MARGIN_LINES)


def _go_on(table: _Table, part: Part, page: int, above: list[str], below: list[str]) -> bool:
    """Adds the part to the table, if it is more of the same."""
    if not _is_near(table, part, page, above, below):
        return False
    if part.rows[0].cells == table.rows[0].cells:
        repeated = takewhile(lambda pair: pair[0] == pair[1], zip(part.rows, table.rows, strict=False))
        header = takewhile(
            lambda pair: pair[0] is part.rows[0] or not any(map(is_figure, pair[0].cells)), repeated
        )
        table.rows += part.rows[len(list(header)) :]
        table.last = part
        return True
    if (places := _places(part, table.last)) is None:
        return False
    width = len(table.last.columns)
    rows = [
        PdfRow(
            [dict(zip(places, cells, strict=True)).get(at, "") for at in range(width)],
            {places[at] for at in repeats},
        )
        for cells, repeats in part.rows
    ]
    had_figures = [
        at for at, cell in enumerate(table.rows[-1].cells) if is_figure(cell) and rows[0].cells[at]
    ]
    if had_figures and not any(is_figure(rows[0].cells[at]) for at in had_figures):  # it is another header
        return False
    if page == table.last_page:  # the heading of the group
        table.rows += [PdfRow([line] + [""] * (width - 1)) for line in _between(table, part, below)]
    table.rows += rows
    return True


def _places(part: Part, earlier: Part) -> list[int] | None:
    """Where the part's columns are among the earlier ones. It may lack a column that is empty on its page."""
    count = len(earlier.columns)
    if len(part.columns) == count:  # left and right pages have other margins
        shifts = [new[0] - old[0] for new, old in zip(part.columns, earlier.columns, strict=True)]
        if max(shifts) - min(shifts) <= THIN:
            return list(range(count))
    found = [
        [at for at, (left, right) in enumerate(earlier.columns) if left < end - 1 and start + 1 < right]
        for start, end in part.columns
    ]
    places = [each[0] for each in found if len(each) == 1]
    is_same = len(set(places)) == len(found) and 2 * len(found) > count
    return places if is_same else None


def _raw(table: _Table) -> RawTable:
    grid: list[Row] = [[normalized(cell) or None for cell in row.cells] for row in table.rows]
    raw = plain_table(grid, {number: row.repeats for number, row in enumerate(table.rows)})
    raw.heading, raw.page = table.heading, table.page
    # Formulas, code and the labels of a chart also have gaps, but ragged ones.
    filled = sum(sum(map(bool, row.cells)) - len(row.repeats) for row in table.rows)
    raw.is_layout = not table.last.is_ruled and filled < _WELL_FILLED * len(grid) * len(grid[0])
    return raw
