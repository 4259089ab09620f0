"""Reads a large delimited file into Arrow, a piece at a time.

Arrow's reader takes each piece that it is sure to read as Python's does. The others, such as one with a title
or a short row, go through the code for small files.
"""

import re
from array import array
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from webscraper_node.extract.html.grid import MAX_CELLS, TableTooLarge, check_blowup
from webscraper_node.extract.rows.large_records import arrow_threads
from webscraper_node.extract.rows.tables.rows import ArrowRows, Row, as_one_text, true_positions
from webscraper_node.extract.rows.tables.table import RawTable, file_table, is_surely_normalized, normalized
from webscraper_node.model.compact import ArrowValues, text_bytes
from webscraper_node.model.records import MAX_COLUMNS

PIECE_BYTES = 1 << 20

_EDGE_SHARE = 128  # titles and notes stand at the ends, so the pieces there are this much shorter
_LINES_IN_A_CELL = 1000
_CELLS_AT_ONCE = 100_000
_FEW_COLUMNS = 16
_LINE_END = re.compile(rb"\r\n?|\n")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # what `str.strip` takes
_ASCII = bytes(range(128))
_NULL = pa.scalar(None, pa.string())


class _Part(NamedTuple):
    rows: ArrowRows  # with the empty ones
    lengths: array  # type: ignore[type-arg]


def pieces_of(data: bytes, start: int, end: int) -> Iterator[slice]:
    """Each ends with a line, and as far as counting quotes can tell, with a row."""
    size = edge = PIECE_BYTES // _EDGE_SHARE
    while start < end:
        left = end - start
        stop = start + (min(size, left - edge) if left > 2 * edge else left)
        line_ends = (found.end() for found in islice(_LINE_END.finditer(data, stop, end), _LINES_IN_A_CELL))
        stop = counted = next(line_ends, end)
        quotes = data.count(b'"', start, stop) if data.find(b'"', start, stop) >= 0 else 0
        for later in line_ends if quotes % 2 else ():
            quotes += data.count(b'"', counted, counted := later)
            if quotes % 2 == 0:
                stop = later
                break
        yield slice(start, start := stop)
        size = PIECE_BYTES


def text_of(piece: bytes) -> str:
    return normalized(piece.decode(errors="replace"))


def table_of_pieces(
    data: bytes, pieces: Iterable[slice], separator: str, read: Callable[[str], Iterable[Row]]
) -> RawTable:
    """`read` gives the rows of a piece that Arrow may not take. What it raises is passed on."""

    def by_arrow(piece: slice) -> tuple[slice, _Part | None]:
        return piece, _regular_part(data[piece], separator)

    def parts() -> Iterator[_Part]:
        for piece, part in threads.map(by_arrow, pieces):
            yield from [part] if part else _parts_of(read(text_of(data[piece])))

    threads = arrow_threads()
    try:
        return _table(parts(), len(data))
    finally:
        threads.shutdown(cancel_futures=True)


def table_of_rows(rows: Iterable[Row], size: int) -> RawTable:
    return _table(_parts_of(rows), size)


def _regular_part(piece: bytes, separator: str) -> _Part | None:
    """Its rows are equally long, and each quote opens or closes a cell, or is doubled inside one."""
    data, rare = piece, _beyond_ascii(piece)
    if not is_surely_normalized(rare):
        rare = _beyond_ascii(data := text_of(piece).encode())
    has_quotes = b'"' in data
    if data.startswith(BOM_UTF8) or (has_quotes and not _is_quoted_plainly(data, separator)):
        return None  # Arrow would drop that mark
    first_row = re.match(rb'[\r\n]*+((?:[^"\r\n]++|"[^"]*+")*+)', data)
    width = re.sub(rb'"[^"]*"', b"", first_row[1] if first_row else b"").count(separator.encode()) + 1
    # Arrow fills out an empty line to a whole row.
    if width > MAX_COLUMNS or (width > _FEW_COLUMNS and width * _line_count(data) > 2 * len(data)):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False),
            csv.ConvertOptions(
                check_utf8=bool(rare),
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    present = (each for each in _SPACES if (each.encode() in data if each.isascii() else each in rare))
    spaces = "".join(each for each in present if has_quotes or each not in ("\r", "\n", separator))
    columns = [_cleaned(column, spaces) if spaces else column for column in table.columns]
    if has_quotes and b"=" in data and any(pc.any(pc.starts_with(c, '="')).as_py() for c in columns):
        return None
    return _Part(ArrowRows(columns), array("i", [width]) * len(table))


def _beyond_ascii(data: bytes) -> str:
    return "" if data.isascii() else data.translate(None, _ASCII).decode(errors="replace")


def _is_quoted_plainly(data: bytes, separator: str) -> bool:
    parting = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{parting}]*)'
    whole = as_one_text(data).view(pa.binary())
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[\r\n{parting}]{cell})*\z")[0].as_py())


def _line_count(data: bytes) -> int:
    return data.count(b"\n") + (data.count(b"\r") if b"\r" in data else 0)


def _cleaned(column: pa.ChunkedArray, spaces: str) -> pa.ChunkedArray:
    """Looking for the spaces is much quicker than trimming, and most columns have none."""
    text = b"".join(map(text_bytes, filter(len, column.chunks)))
    if not any(each.encode()[-1] in text for each in spaces):
        return column
    if b"\r" in text:
        column = pc.replace_substring(pc.replace_substring(column, "\r\n", "\n"), "\r", "\n")
        spaces += "\n"
    column = pc.ascii_trim(column, spaces) if spaces.isascii() else pc.utf8_trim(column, spaces)
    is_empty = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(is_empty, _NULL, column) if pc.any(is_empty).as_py() else column


def _parts_of(rows: Iterable[Row]) -> Iterator[_Part]:
    group: list[Row] = []
    width = 1
    for row in rows:
        length = len(row) if any(row) else 0
        if length > MAX_COLUMNS:
            raise TooWide
        if group and max(width, length) * len(group) > _CELLS_AT_ONCE:
            yield _part(group, width)
            group, width = [], 1
        group.append(row if length else [])
        width = max(width, length)
    if group:
        yield _part(group, width)


class TooWide(Exception):
    """For an array a column. The columns may be empty ones, which are dropped later."""


def _part(rows: list[Row], width: int) -> _Part:
    lengths = array("i", map(len, rows))
    for row in rows:
        row += [None] * (width - len(row))
    return _Part(ArrowRows.of(rows, width), lengths)


def _table(parts: Iterable[_Part], size: int) -> RawTable:
    kept: list[ArrowRows] = []
    lengths, gaps = array("i"), set[int]()
    width = 0
    limit = max(MAX_CELLS, size + 1)  # a cell that is written takes a byte, so only padding can reach this
    for rows, own in parts:
        if all(column.null_count for column in rows.columns):
            is_filled = pc.coalesce(*rows.columns).is_valid()
            empty = true_positions(pc.invert(is_filled))
            gaps.update(len(lengths) + at - before for before, at in enumerate(empty))
            if empty:
                own = array("i", compress(own, ArrowValues(is_filled)))
                rows = ArrowRows([column.filter(is_filled) for column in rows.columns])
        if rows:
            kept.append(rows)
            lengths += own
            width = max(width, len(rows.columns))
            if width * len(lengths) > limit:
                raise TableTooLarge
    cells = (
        pc.sum(pa.Array.from_buffers(pa.int32(), len(lengths), [None, pa.py_buffer(lengths)])).as_py() or 0
    )
    check_blowup(width * len(lengths) - cells, cells, limit)
    return file_table(ArrowRows.joined(kept) if kept else [], lengths, gaps - {0, len(lengths)})
