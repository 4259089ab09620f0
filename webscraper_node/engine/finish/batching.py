"""Putting the records of many responses together, column by column."""

import pickle
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from webscraper_node.columns.schema import check_width
from webscraper_node.model.column_types import Columns
from webscraper_node.model.compact import (
    ArrowValues,
    Repeated,
    Utf8,
    Values,
    are_many,
    compacted,
    counting,
    in_arrow,
)
from webscraper_node.model.records import (
    NOTATION,
    Batch,
    ByColumn,
    EncodedPage,
    Notation,
    Record,
    batch_of,
    is_compact,
)
from webscraper_node.model.values import ResponseRecords
from webscraper_node.text.urls import host_of

PARAMETER_PREFIX = "param_"

_BATCH_BYTES = 8 << 20
_RECORD_BYTES = 50  # what even an empty record costs
_RESPONSE_BYTES = (
    2000  # and the objects that hold a response's records, which share nothing with the next one's
)


class Untyped(NamedTuple):
    batch: Batch
    urls: Sequence[str]  # where each record came from
    notations: Sequence[Notation | None] | None = None


class Batcher:
    """Adds the columns that follow from a response's place in the run, which a saved result cannot know."""

    def __init__(
        self, declared: Columns, own_names: Iterable[str], stamps: Record, pinned: Collection[str] = ()
    ) -> None:
        """`pinned` are the columns that the pins read."""
        self._pinned = pinned
        self._declared = declared
        self._stamps = stamps
        self._taken = {name.casefold() for name in (*declared, *own_names)}
        self.parameter_columns: dict[str, str] = {}

    def batches(self, responses: Iterable[ResponseRecords]) -> Iterator[Untyped]:
        group: list[ResponseRecords] = []
        numbers: list[range] = []
        size = rows_before = 0
        for response in responses:
            rows_before = 0 if response.position == response.chain else rows_before
            if (is_large := _is_large(response)) and group:
                yield self._joined(group, numbers)
                group, numbers, size = [], [], 0
            numbers.append(range(rows_before, rows_before := rows_before + len(response.records)))
            group.append(response)
            size += response.size + _RESPONSE_BYTES + _RECORD_BYTES * len(response.records)
            if size > _BATCH_BYTES or is_large:
                yield self._joined(group, numbers)
                group, numbers, size = [], [], 0
        if group:
            yield self._joined(group, numbers)

    def _joined(self, group: list[ResponseRecords], numbers: list[range]) -> Untyped:
        """A large response is alone in its group."""
        counts, is_large = list(map(len, numbers)), _is_large(group[0])

        def spread(values: Iterable[Any]) -> Values:
            if is_large:
                return Repeated(next(iter(values)), counts[0])
            return list(chain.from_iterable(map(repeat, values, counts)))

        parameters = batch_of([response.parameters or {} for response in group])
        batch = {self._column_for(name, parameters): spread(values) for name, values in parameters.items()}
        batch |= batch_of(group[0].records) if is_large else _concatenated([each.records for each in group])
        batch |= {name: spread(repeat(value)) for name, value in self._stamps.items()}
        if "depth" in self._declared:
            batch["depth"] = spread(response.depth for response in group)
        if "_row" in self._declared:
            batch["_row"] = counting(numbers[0]) if is_large else list(chain.from_iterable(numbers))
        notations = batch.pop(NOTATION, None)
        if not is_large and are_many(sum(counts) * len(batch)) and _has_one_origin(group, notations):
            batch = {name: v if name in self._declared else _in_arrow(v) for name, v in batch.items()}
        return Untyped(batch, spread(response.url for response in group), notations)

    def _column_for(self, parameter: str, parameters: Collection[str]) -> str:
        """A pin of `param_x` keeps the parameter under that name, even if the answers have no `x`."""
        if parameter not in self.parameter_columns:
            column = PARAMETER_PREFIX + parameter
            while column.casefold() in self._taken or column in parameters:
                column = PARAMETER_PREFIX + column
            if column not in self._pinned:
                column = parameter
                while column.casefold() in self._taken:
                    column = PARAMETER_PREFIX + column
            self._taken.add(column.casefold())
            self.parameter_columns[parameter] = column
        return self.parameter_columns[parameter]


def _is_large(response: ResponseRecords) -> bool:
    return isinstance(response.records, ByColumn) and is_compact(response.records.batch)


def _has_one_origin(group: list[ResponseRecords], notations: Values | None) -> bool:
    """Several are typed apart, value by value."""
    return len({host_of(response.url) for response in group}) == len(set(notations or [None])) == 1


def _in_arrow(values: Values) -> Values:
    """Many small pages are then typed as quickly as one large file."""
    column = in_arrow(values) if isinstance(values, list) else values
    return compacted(column.array) if isinstance(column, ArrowValues) else column


def _concatenated(parts: list[Sequence[Record]]) -> Batch:
    if len(pages := [part.record for part in parts if isinstance(part, EncodedPage)]) == len(parts):
        batch = batch_of(pages)
        return batch | {"content": Utf8(batch["content"])}
    runs: list[Sequence[Record]] = []
    for kind, alike in groupby(parts, type):
        members = list(alike)
        runs += members if kind is ByColumn else [list(chain.from_iterable(members))]
    # Before any column is filled out, as rows that each have keys of their own would square the memory.
    check_width(set().union(*(r.batch if isinstance(r, ByColumn) else set().union(*r) for r in runs)))
    joined: dict[str, list[Any]] = {}
    length = 0
    for run in runs:
        for name, values in batch_of(run).items():
            column = joined.setdefault(name, [])
            column += repeat(None, length - len(column))
            column += values
        length += len(run)
    for column in joined.values():
        column += repeat(None, length - len(column))
    return dict(joined)


class Spool:
    """Batches that are read again. All but the last wait on disk."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._offsets: list[int] = []
        self._last: Untyped | None = None

    def add(self, untyped: Untyped) -> None:
        if self._last:
            self._file = self._file or TemporaryFile(dir=self._folder)  # noqa: SIM115
            self._offsets.append(self._file.tell())
            pickle.dump(self._last, self._file)
        self._last = untyped

    def __iter__(self) -> Iterator[Untyped]:
        for offset in self._offsets:
            assert self._file
            self._file.seek(offset)
            yield pickle.load(self._file)
        if self._last:
            yield self._last

    def close(self) -> None:
        if self._file:
            self._file.close()
