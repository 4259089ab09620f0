"""The rows of a large JSON answer, put into columns a piece at a time, so that they are never all objects."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from operator import itemgetter
from typing import Any
from uuid import uuid4

import pyarrow as pa

from webscraper_node.extract.html.grid import MAX_CELLS
from webscraper_node.extract.rows.json_path import search
from webscraper_node.extract.rows.json_shapes import UNUSABLE_KEYS, as_record
from webscraper_node.extract.rows.json_text import items_in_pieces, lines_in_pieces, parse_json
from webscraper_node.model.compact import ArrowValues, Coded, Values, in_arrow
from webscraper_node.model.records import LAYOUT, MAX_COLUMNS, Batch, ByColumn

_PLAIN_PATH = re.compile(r"(?:[A-Za-z_]\w*\.)*([A-Za-z_]\w*)", re.ASCII)
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?[ \t\r\n]*([\[{])")
_TWO_LINES = re.compile(rb"[^\n]*+(?<=[}\r])\n\s*+\{")


def read_in_pieces(data: bytes, rows: str | None, error: str | None) -> tuple[Any, ByColumn] | None:
    """The answer with a stand-in for its list, and the rows. None unless they are a plain list of objects."""
    if not (opening := _OPENING.match(data)):
        return None
    if error and not (rows and _PLAIN_PATH.fullmatch(error) and not _overlap(error, rows)):
        return None
    columns, stand_in = _Columns(len(data)), uuid4().hex
    with suppress(ValueError, RecursionError):  # the reader of whole answers says what is wrong
        if not rows and opening[1] == b"{" and _TWO_LINES.match(data, opening.end()):
            for lines in lines_in_pieces(data):
                columns.add(lines)
            return [stand_in], columns.records()
        if (start := _start_of_list(data, opening, rows)) is None:
            return None
        after = columns.add_all(items_in_pieces(data, start))
        before = data[opening.start(1) : start - 1].decode(errors="replace")
        document = parse_json(f'{before}["{stand_in}"]{after}')
        if search(rows or "@", document) == [stand_in]:  # so the list was the right one
            return document, columns.records()
    return None


def _overlap(one: str, other: str) -> bool:
    return all(mine == theirs for mine, theirs in zip(one.split("."), other.split("."), strict=False))


def _start_of_list(data: bytes, opening: re.Match[bytes], rows: str | None) -> int | None:
    if not rows:
        return opening.end() if opening[1] == b"[" else None
    path = _PLAIN_PATH.fullmatch(rows)
    found = path and re.search(rb'"%b"\s*+:\s*+\[(?=\s*+\{)' % path[1].encode(), data)
    return found.end() if found else None


class _Columns:
    """Raises `ValueError` for rows that do not suit columns."""

    def __init__(self, size: int) -> None:
        self._max_cells = max(size, MAX_CELLS)
        self._parts: dict[str, list[Values]] = {}
        self._layouts: dict[tuple[str, ...], int] = {}
        self._layout_of_row = array("i")

    def add_all(self, pieces: Iterator[list[Any]]) -> Any:
        """Returns what the generator does."""
        while True:
            try:
                self.add(next(pieces))
            except StopIteration as end:
                return end.value

    def add(self, items: list[Any]) -> None:
        if set(map(type, items)) - {dict}:
            raise ValueError
        layouts = list(map(tuple, items))
        is_even = not layouts or layouts.count(layouts[0]) == len(layouts)
        distinct = layouts[:1] if is_even else dict.fromkeys(layouts)
        names = dict.fromkeys(chain.from_iterable(distinct))
        if not UNUSABLE_KEYS.isdisjoint(names):
            self.add(list(map(as_record, items)))
            return
        before, width = len(self._layout_of_row), len(names.keys() | self._parts.keys())
        if width > MAX_COLUMNS or width * (before + len(items)) > self._max_cells or LAYOUT in names:
            raise ValueError
        for layout in distinct:
            self._layouts.setdefault(layout, len(self._layouts))
        if is_even and layouts:
            self._layout_of_row += array("i", [self._layouts[layouts[0]]]) * len(items)
        else:
            self._layout_of_row.extend(map(self._layouts.__getitem__, layouts))
        for name in names:
            values = map(itemgetter(name), items) if is_even else map(dict.get, items, repeat(name))
            self._parts.setdefault(name, [ArrowValues(pa.nulls(before))]).append(in_arrow(list(values)))
        for name in self._parts.keys() - names.keys():
            self._parts[name].append(ArrowValues(pa.nulls(len(items))))

    def records(self) -> ByColumn:
        if not self._parts:
            raise ValueError
        batch: Batch = {name: _joined(parts) for name, parts in self._parts.items()}
        if len(self._layouts) > 1:
            places = {name: at for at, name in enumerate(batch)}
            codes = [None, pa.py_buffer(self._layout_of_row)]
            batch[LAYOUT] = Coded(
                [[places[name] for name in layout] for layout in self._layouts],
                pa.Array.from_buffers(pa.int32(), len(self._layout_of_row), codes),
            )
        return ByColumn(batch)


def _joined(parts: list[Values]) -> Values:
    arrays = [part for part in parts if isinstance(part, ArrowValues)]
    types = {part.array.type for part in arrays} - {pa.null()} or {pa.string()}
    if len(arrays) < len(parts) or len(types) > 1:
        return list(chain.from_iterable(parts))
    (type_,) = types
    return ArrowValues(
        pa.chunked_array([c.cast(type_) for part in arrays for c in part.chunks if len(c)], type_)
    )
