"""From a reader's cells to a header and data, with an account of every other row."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from webscraper_node.extract.rows.tables.roles.body import (
    OddRow,
    is_full,
    is_shifted,
    note_rows,
    total_rows,
    units_row,
)
from webscraper_node.extract.rows.tables.roles.evidence import ROWS_COMPARED, evidence_at
from webscraper_node.extract.rows.tables.roles.header import Header, find_header
from webscraper_node.extract.rows.tables.roles.row_names import has_row_names
from webscraper_node.extract.rows.tables.roles.titles import count_titles
from webscraper_node.extract.rows.tables.rows import (
    Rows,
    is_empty_at,
    positions_of,
    reaching_past,
    with_columns,
    with_rows_below,
    without_rows,
)
from webscraper_node.extract.rows.tables.table import Aside, FoundTable, Line, RawTable, Role, Row, shown
from webscraper_node.text.criteria import Criteria

_LINES_JUDGED = 60
_LINES_JUDGED_IN_PAGE = 12  # its titles are few, and its rows take longer to look at


class Data(NamedTuple):
    rows: Rows
    asides: list[Aside]


def arranged(raw: RawTable, header_rows: int | None = None, row_names: bool | None = None) -> FoundTable:
    """Tells the titles, the header and the notes from the body. It looks only at the two ends."""
    end = len(raw.rows) - raw.footer_height
    top = [raw.line(at) for at in range(min(end, _LINES_JUDGED if raw.is_file else _LINES_JUDGED_IN_PAGE))]
    if not top:
        return FoundTable(raw, [], [])
    start = count_titles(top, raw.is_file)
    header = find_header(top[start:], raw.is_file)
    if header_rows is not None:
        start, header = _start_for(header_rows, top, start, header), Header(header_rows)
    body = min(start + header.height, end)
    table = FoundTable(
        raw, list(raw.rows[start:body]), raw.rows[body:end], [line.text for line in top[:start] if line.text]
    )
    if header.is_unclear:
        table.unclear = Aside("header", top[body - 1].text, True)
    if header.is_next_doubtful:
        table.doubts.append(Aside("header", top[body].text, True))
    notes = _take_notes(table, top[body:], body, end)
    table.footer = [row for row in raw.rows[end:] if row not in table.header]
    if raw.is_file:
        is_decided = row_names is not None
        if header.height == 1 and row_names is None:
            row_names = has_row_names(top[start], [line for line in top[body:] if line not in notes])
            if row_names is None:
                table.unclear = table.unclear or Aside("row names", top[start].text, True)
        if row_names and table.header and table.header[-1][-1] is None:
            table.header = [[None, *row[:-1]] for row in table.header]
        table.unclear = table.unclear or raw.doubt
        if header.height == 1 and not row_names:
            overlong = _overlong_rows(table, top[start].length, top[body:])
            table.doubts += [Aside("overlong", shown(row), True) for row in overlong]
            usual = [line.cells for line in top[body:] if line.length <= top[start].length]
            split = (row for row in overlong[:_LINES_JUDGED] if is_shifted(row, usual, top[start].length))
            if not is_decided and (row := next(split, None)):
                table.unclear = table.unclear or Aside("overlong", shown(row), True)
        _drop_unused_columns(table)
        table.header = _with_groups_spread(table.header)
    table.notes = [[line.text, *[None] * (table.width - 1)] for line in notes]
    return table


def _start_for(header_rows: int, top: list[Line], start: int, found: Header) -> int:
    """The user's count wins over the guess that the lines just above the header are titles."""
    if header_rows == 0:
        while start and not top[start].is_set_off and not top[start - 1].spans_all and not found.height:
            start -= 1
        return start
    for _ in range(header_rows - found.height):
        is_taller = start + header_rows - 1 < len(top) and evidence_at(top, start + header_rows - 1).labelled
        if start and not top[start].is_set_off and not is_taller and found.height:
            start -= 1
    return start


def _take_notes(table: FoundTable, data: list[Line], body: int, end: int) -> list[Line]:
    if not (table.rows and (table.header or table.raw.is_file)) or is_full(table.raw.line(end - 1), data):
        return []
    first = max(body, end - _LINES_JUDGED)
    lines = [table.raw.line(at) for at in range(first, end)]
    found = list(note_rows(lines, data[:ROWS_COMPARED]))
    table.doubts += [Aside("note", lines[at].text, True) for at, is_certain in found if not is_certain]
    places = [at for at, is_certain in found if is_certain]
    table.rows = without_rows(table.rows, [first - body + at for at in places])
    return [lines[at] for at in places]


def _overlong_rows(table: FoundTable, length: int, data: list[Line]) -> Rows:
    """As `Tea,1,200` is under `name,price`. If every row is as long, the header only lacks a name."""
    if length >= table.width or all(line.length > length for line in data):
        return []
    return reaching_past(table.rows, length)


def _drop_unused_columns(table: FoundTable) -> None:
    parts = (table.header, table.rows)
    used = [at for at in range(table.width) if not all(is_empty_at(rows, at) for rows in parts)]
    if len(used) < table.width:
        table.header, table.rows = list(with_columns(table.header, used)), with_columns(table.rows, used)


def _with_groups_spread(header: list[Row]) -> list[Row]:
    """Saved as CSV, a merged heading leaves gaps above the names that it spans."""
    header = list(map(list, header))
    for level, row in enumerate(header[:-1]):
        below = header[level + 1]
        for at in range(1, len(row)):
            is_same_group = all(above[at] == above[at - 1] for above in header[:level])
            if row[at] is None and below[at] is not None and below[at - 1] is not None and is_same_group:
                row[at] = row[at - 1]
    return header


def _titles_above(repeats: list[int], table: FoundTable) -> list[int]:
    """Each stands alone, between an empty row and the repeated header."""
    body = len(table.titles) + len(table.header)
    set_off = (at - 1 for at in repeats if at and body + at - 1 in table.raw.gaps)
    return [at for at in set_off if len(table.raw.line(body + at).filled) == 1 < table.width]


def data_of(table: FoundTable, criteria: Criteria, with_footer: bool, as_displayed: bool) -> Data:
    """`as_displayed` keeps units and totals, for those who count on the position of each cell."""
    asides = [Aside("title", title) for title in table.titles]
    asides += [doubt for doubt in table.doubts if not (with_footer and doubt.role == "note")]
    repeats = [positions_of(table.rows, row) for row in table.header]  # long tables repeat their header
    asides += [Aside("repeat", shown(row)) for row, found in zip(table.header, repeats, strict=True) if found]
    titles = _titles_above(repeats[0], table) if repeats else []
    asides += [Aside("title", shown(table.rows[at])) for at in titles]
    rows = without_rows(table.rows, list(chain(titles, *repeats)))
    rows = rows[criteria.skipped_rows :]

    def without(role: Role, odd_rows: Iterable[OddRow]) -> Rows:
        found = list(odd_rows)
        asides.extend(Aside(role, shown(rows[at]), not is_certain) for at, is_certain in found)
        return without_rows(rows, [at for at, is_certain in found if is_certain])

    if table.header and not as_displayed:
        if criteria.skipped_rows is None and (units := units_row(rows)):
            rows = without("units", [units])
        if not with_footer:
            rows = without("totals", total_rows(rows))
    if with_footer:
        return Data(with_rows_below(rows, table.notes + table.footer), asides)
    asides += [Aside("note", shown(row)) for row in table.notes]
    return Data(rows, asides + [Aside("footer", shown(row)) for row in table.footer])
