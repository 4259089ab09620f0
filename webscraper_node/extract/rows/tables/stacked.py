"""Tables that stand below one another in a sheet or a CSV file: an empty row, and then a new header."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from webscraper_node.extract.rows.tables.roles.arranging import arranged
from webscraper_node.extract.rows.tables.roles.evidence import ROWS_COMPARED, weigh
from webscraper_node.extract.rows.tables.roles.wording import FIGURES, is_figure, kind_of
from webscraper_node.extract.rows.tables.table import Aside, Line, RawTable, Reader, Row
from webscraper_node.text.criteria import Criteria

_GAPS_JUDGED = 1000
_LINES_TO_DATA = 6  # titles and header rows


class _Start(NamedTuple):
    at: int
    header: Line
    is_certain: bool


def stacked_tables(read: Reader, criteria: Criteria) -> Iterator[Reader]:
    """The later ones are known, and given, only once the first has been read whole."""
    later: list[RawTable] = []

    def read_first(limit: int | None) -> RawTable:
        raw = read(limit)
        if limit is None and raw.gaps and criteria.header_rows != 0:
            raw, *later[:] = _parts(raw, criteria)
        return raw

    yield read_first
    yield from (partial(lambda table, limit: table, table) for table in later)


def _parts(raw: RawTable, criteria: Criteria) -> list[RawTable]:
    starts = list(_starts(raw))
    if criteria.header_rows is not None:
        starts = [start for start in starts if start.is_certain]
    if not starts:
        return [raw]
    edges = pairwise([0, *(start.at for start in starts), len(raw.rows)])
    parts = [replace(_between(raw, *edge), part=number) for number, edge in enumerate(edges, 1)]
    for above, start in zip(parts, starts, strict=False):
        if not (start.is_certain or criteria.numbers or criteria.takes_all):
            above.doubt = Aside("second header", start.header.text, True)
    return parts


def _starts(raw: RawTable) -> Iterator[_Start]:
    top, passed, whole = 0, 0, None
    for gap in sorted(raw.gaps)[:_GAPS_JUDGED]:
        if gap <= passed or not (found := _header_below(raw, gap)):
            continue
        at, header, below = found
        above = arranged(_between(raw, top, gap))
        if not above.rows or above.width < 2:
            continue
        whole = whole or arranged(raw)
        if gap <= len(whole.titles) and not (
            above.header and weigh(above.header[-1], above.rows).is_plainly_header
        ):
            continue  # these are facts about the file, above its only table
        names = [cell for cell in header.cells if cell is not None]
        if any(names == [cell for cell in row if cell is not None] for row in above.header):
            continue  # one table that repeats its header
        evidence = weigh(header.cells, below)
        is_named = evidence.known_names or any(cell in names for row in above.header for cell in row)
        is_other_shape = evidence.typed != weigh(header.cells, raw.rows[max(top, gap - 3) : gap]).typed
        yield _Start(gap, header, bool(is_named or is_other_shape or at > gap or len(names) != above.width))
        top, passed = gap, at + 1


def _header_below(raw: RawTable, gap: int) -> tuple[int, Line, list[Row]] | None:
    """Its position, itself and its first rows. Only titles and other header rows may come before it."""
    lines = map(raw.line, range(gap, min(gap + _LINES_TO_DATA, len(raw.rows) - 1)))
    for at, line in enumerate(takewhile(_has_no_values, lines), gap):
        if len(line.filled) < 2:
            continue
        end = min(at + ROWS_COMPARED, len(raw.rows))
        below = list(raw.rows[at + 1 : next((row for row in range(at + 2, end) if row in raw.gaps), end)])
        evidence = weigh(line.cells, below)
        names_figures = all(_may_name(line.cells[column]) for column in evidence.typed)
        # One figure that looks like a year may be a price.
        has_names = (
            evidence.labelled or len(evidence.typed) > 1 if evidence.typed else evidence.known_names > 1
        )
        if names_figures and has_names and evidence.for_header and not evidence.for_data:
            return at, line, below
    return None


def _has_no_values(line: Line) -> bool:
    return len(line.filled) == 1 or not any(is_figure(c) and kind_of(c) != "year" for c in line.cells)


def _may_name(cell: object) -> bool:
    return (kind := kind_of(cell)) is not None and (kind == "year" or kind not in FIGURES)


def _between(raw: RawTable, start: int, end: int) -> RawTable:
    gaps = {gap - start for gap in raw.gaps if start < gap < end}
    return replace(raw, rows=raw.rows[start:end], line=lambda at: raw.line(start + at), gaps=gaps)
