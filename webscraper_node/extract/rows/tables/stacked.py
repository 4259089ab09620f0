"""Tables that stand below one another in a sheet or a CSV file: an empty row, and then a new header."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from webscraper_node.extract.rows.tables.roles.arranging import arranged
from webscraper_node.extract.rows.tables.roles.evidence import ROWS_COMPARED, weigh
from webscraper_node.extract.rows.tables.roles.wording import FIGURES, is_figure, kind_of
from webscraper_node.extract.rows.tables.rows import column_of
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
    asks_for_parts = bool(criteria.numbers or criteria.takes_all)
    starts = list(_starts(raw, asks_for_parts))
    if criteria.header_rows is not None:
        starts = [start for start in starts if start.is_certain]
    if not starts:
        return [raw]
    edges = pairwise([0, *(start.at for start in starts), len(raw.rows)])
    parts = [replace(_between(raw, *edge), part=number) for number, edge in enumerate(edges, 1)]
    for above, start in zip(parts, starts, strict=False):
        if not (start.is_certain or asks_for_parts):
            above.doubt = Aside("second header", start.header.text, True)
    return parts


def _starts(raw: RawTable, splits_repeats: bool) -> Iterator[_Start]:
    top, passed, whole = 0, 0, None
    for gap in sorted(raw.gaps)[:_GAPS_JUDGED]:
        if gap <= passed or not (found := _header_below(raw, top, gap)):
            continue
        at, header, below, is_plain = found
        above = arranged(_between(raw, top, gap))
        if not above.rows or above.width < 2:
            continue
        whole = whole or arranged(raw)
        is_named = any(cell in header.cells for row in above.header for cell in row if cell is not None)
        is_plain_above = above.header and weigh(above.header[-1], above.rows).is_plainly_header
        if gap <= len(whole.titles) and not (is_plain_above or is_named):
            continue  # these are facts about the file, above its only table
        names = [cell for cell in header.cells if cell is not None]
        is_repeat = any(names == [cell for cell in row if cell is not None] for row in above.header)
        if is_repeat and not (splits_repeats and at > gap):
            continue  # one table that repeats its header
        evidence = weigh(header.cells, below)
        is_certain = (
            is_named
            or evidence.known_names
            or evidence.typed != weigh(header.cells, raw.rows[max(top, gap - 3) : gap]).typed
            or at > gap
            or len(names) != above.width
        )
        yield _Start(gap, header, bool(is_certain) and is_plain)
        top, passed = gap, at + 1


def _header_below(raw: RawTable, top: int, gap: int) -> tuple[int, Line, list[Row], bool] | None:
    """Its position, itself, its first rows, and whether it looks like a header.

    Only titles and other header rows may come before it. The table above starts at `top`.
    """
    for at in range(gap, min(gap + _LINES_TO_DATA, len(raw.rows) - 1)):
        if len((line := raw.line(at)).filled) < 2:
            continue
        end = min(at + ROWS_COMPARED, len(raw.rows))
        end = next((row for row in range(at + 2, end) if row in raw.gaps), end)
        if _starts_like_the_header(line, raw, top, gap):
            evidence = weigh(line.cells, below := list(raw.rows[at + 1 : end]))
            return at, line, below, evidence.for_header > evidence.for_data
        if any(is_figure(cell) and kind_of(cell) != "year" for cell in line.cells):
            break
        evidence = weigh(line.cells, below := list(raw.rows[at + 1 : end]))
        if evidence.for_data or not all(_may_name(line.cells[column]) for column in evidence.typed):
            continue
        # One figure that looks like a year may be a price.
        has_names = (
            evidence.labelled or len(evidence.typed) > 1 if evidence.typed else evidence.known_names > 1
        )
        if has_names and evidence.for_header:
            return at, line, below, True
        if not evidence.typed and _has_other_width(raw, range(max(top, gap - 3), gap), range(at, end)):
            return at, line, below, evidence.for_header > 1
    return None


def _starts_like_the_header(line: Line, raw: RawTable, top: int, gap: int) -> bool:
    """As `item,2026-03-01` does below a table that has `item,2026-01-01`."""
    first, start = line.cells[0], raw.rows[top : min(gap, top + _LINES_TO_DATA + ROWS_COMPARED)]
    if kind_of(first) != "word" or list(column_of(start, 0)).count(first) != 1:
        return False
    header = arranged(_between(raw, top, top + len(start))).header
    return bool(header) and header[0][0] == first


def _has_other_width(raw: RawTable, above: range, below: range) -> bool:
    """Between tables of words, the number of cells that are written may be the only difference."""
    upper, lower = ({raw.line(at).length for at in rows} for rows in (above, below))
    return len(upper) == len(lower) == 1 and upper != lower


def _may_name(cell: object) -> bool:
    return (kind := kind_of(cell)) is not None and (kind == "year" or kind not in FIGURES)


def _between(raw: RawTable, start: int, end: int) -> RawTable:
    gaps = {gap - start for gap in raw.gaps if start < gap < end}
    return replace(raw, rows=raw.rows[start:end], line=lambda at: raw.line(start + at), gaps=gaps)
