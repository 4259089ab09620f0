"""What is done to all the rows of a table. They are lists, or for a large file `ArrowRows`."""

import re
from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

from webscraper_node.model.compact import ArrowValues, Values, are_many, steps, text_bytes
from webscraper_node.model.lean_imports import load_arrow
from webscraper_node.model.records import MAX_COLUMNS

Row = list[Any]  # None for an empty cell; text, or what a spreadsheet holds
Rows = Sequence[Row]


class ArrowRows(Rows):
    """Texts, in an Arrow array for each column. There is at least one column."""

    def __init__(self, columns: list[Any]) -> None:
        self.columns = columns

    @classmethod
    def of(cls, rows: Rows, width: int) -> "ArrowRows":
        """The rows are equally long."""
        import pyarrow as pa

        if isinstance(rows, ArrowRows):
            return rows
        return cls([pa.array(column_of(rows, at), pa.string()) for at in range(width)])

    @classmethod
    def joined(cls, parts: Sequence["ArrowRows"]) -> "ArrowRows":
        """Narrower parts are filled out."""
        import pyarrow as pa

        def chunks(part: ArrowRows, at: int) -> list[Any]:
            is_there = at < len(part.columns)
            return ArrowValues(part.columns[at]).chunks if is_there else [pa.nulls(len(part), pa.string())]

        return cls(
            [
                pa.chunked_array([chunk for part in parts for chunk in chunks(part, at)], pa.string())
                for at in range(max(len(part.columns) for part in parts))
            ]
        )

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            start, stop, _ = index.indices(len(self))
            return ArrowRows([column.slice(start, max(stop - start, 0)) for column in self.columns])
        return [column[index].as_py() for column in self.columns]

    def __iter__(self) -> Iterator[Row]:
        for part in steps(len(self)):
            yield from map(list, zip(*(column[part].to_pylist() for column in self.columns), strict=True))


def in_arrow_if_many(rows: list[Row]) -> Rows:
    """For equally long rows of texts."""
    width = len(rows[0]) if rows else 0
    if not are_many(width * len(rows)) or width > MAX_COLUMNS:
        return rows
    load_arrow()
    return ArrowRows.of(rows, width)


def column_of(rows: Rows, at: int) -> Values:
    return ArrowValues(rows.columns[at]) if isinstance(rows, ArrowRows) else list(map(itemgetter(at), rows))


def is_empty_at(rows: Rows, at: int) -> bool:
    if isinstance(rows, ArrowRows):
        return bool(rows.columns[at].null_count == len(rows))
    return all(row[at] is None for row in rows)


def with_columns(rows: Rows, positions: Sequence[int]) -> Rows:
    if isinstance(rows, ArrowRows) and positions:
        return ArrowRows([rows.columns[at] for at in positions])
    return [[row[at] for at in positions] for row in rows]


def with_rows_below(rows: Rows, more: Rows) -> Rows:
    if not more:
        return rows
    if isinstance(rows, ArrowRows):
        return ArrowRows.joined([rows, ArrowRows.of(more, len(rows.columns))])
    return [*rows, *more]


def without_rows(rows: Rows, positions: Collection[int]) -> Rows:
    if not positions:
        return rows
    parts = [rows[gone + 1 : end] for gone, end in pairwise([-1, *sorted(set(positions)), len(rows)])]
    if not isinstance(rows, ArrowRows):
        return list(chain.from_iterable(parts))
    kept = ArrowRows.joined([ArrowRows.of(part, 0) for part in parts])
    # Many short chunks would slow every later step.
    return ArrowRows([each.combine_chunks() for each in kept.columns]) if len(parts) > 100 else kept


def filled_down(rows: Rows, at: int) -> Rows:
    """A blank takes the value above it. Lists are changed in place."""
    if isinstance(rows, ArrowRows):
        import pyarrow.compute as pc

        filled = pc.fill_null_forward(rows.columns[at])
        return ArrowRows([*rows.columns[:at], filled, *rows.columns[at + 1 :]])
    above = None
    for row in rows:
        above = row[at] = above if row[at] is None else row[at]
    return rows


def positions_of(rows: Rows, wanted: Row) -> list[int]:
    if not isinstance(rows, ArrowRows):
        return [at for at, row in enumerate(rows) if row == wanted]
    import pyarrow.compute as pc

    matches = None
    for column, cell in zip(rows.columns, wanted, strict=True):
        is_same = column.is_null() if cell is None else pc.equal(column, cell)
        matches = is_same if matches is None else pc.and_(matches, is_same)
        if not pc.any(matches).as_py():
            return []
    return true_positions(matches)


def reaching_past(rows: Rows, length: int) -> Rows:
    """Those with a value beyond this many cells."""
    if not isinstance(rows, ArrowRows):
        return [row for row in rows if any(row[length:])]
    import pyarrow.compute as pc

    has_more = pc.coalesce(*rows.columns[length:]).is_valid()
    return ArrowRows([column.filter(has_more) for column in rows.columns])


def starting_with(rows: Rows, label: re.Pattern[str]) -> list[int]:
    """The positions of the rows whose first cell is this. The pattern ignores case, and RE2 can read it."""
    if not isinstance(rows, ArrowRows):
        return [at for at, row in enumerate(rows) if type(row[0]) is str and label.fullmatch(row[0])]
    import pyarrow as pa
    import pyarrow.compute as pc

    def has_label(texts: Any) -> Any:
        # Only Python takes the two Turkish letters for an i.
        return pc.match_substring_regex(texts, f"{label.pattern}|ı|İ", ignore_case=True)

    column = ArrowValues(rows.columns[0])
    # One search of a long text is much quicker than many short ones.
    wholes = pa.chunked_array([as_one_text(text_bytes(c)) for c in column.chunks if len(c)], pa.string())
    if not pc.any(has_label(wholes)).as_py():
        return []
    may_be = has_label(column.array)
    texts = ArrowValues(column.array.filter(may_be))
    return [at for at, text in zip(true_positions(may_be), texts, strict=True) if label.fullmatch(text)]


def as_one_text(data: Any) -> Any:
    """An Arrow array that has these bytes of UTF-8 as its only value, without a copy."""
    import pyarrow as pa

    ends = array("i", [0, len(data)])
    return pa.StringArray.from_buffers(1, pa.py_buffer(ends), pa.py_buffer(data))


def true_positions(mask: Any) -> list[int]:
    import pyarrow.compute as pc

    return list(pc.indices_nonzero(mask).to_pylist())
