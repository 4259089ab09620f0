"""Records, and the forms in which they travel and are saved. Each form reads as a sequence of dicts."""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, Literal

from webscraper_node.model.compact import (
    ArrowValues,
    Compact,
    Repeated,
    Values,
    as_list,
    restored,
    stored,
    with_distinct,
    without_repeats,
)

Record = dict[str, Any]
Batch = dict[str, Values]  # records, column by column

Notation = Literal["point", "comma", "usually point"]
"""The decimal mark that a page's language has, or that is usual in a file's format."""

Settled = dict[str, dict[str, dict[str, Any]]]
"""By host and column, the decimal mark and the order of day and month that values have shown."""

NOTATION = "\0notation"  # the key under which records carry it until they are typed
# A column of a `ByColumn` whose records differ in their keys: which of the columns before it each one has.
LAYOUT = "\0layout"

MAX_COLUMNS = 2000

_SEPARATOR = "\0"


def content_hash(content: object) -> str:
    """Text has the same hash as its UTF-8."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False, default=str)
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def records_of(batch: Batch) -> list[Record]:
    return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]


def batch_of(records: Sequence[Mapping[str, Any]]) -> Batch:
    """The columns in the order that they are first met, with None where a record lacks one."""
    if isinstance(records, ByColumn):
        return {name: values for name, values in records.batch.items() if name != LAYOUT}
    names: Record = {}
    for record in records:
        if not record.keys() <= names.keys():
            names |= record
    return {name: [record.get(name) for record in records] for name in names}


def is_compact(batch: Batch) -> bool:
    return any(isinstance(values, Compact) for values in batch.values())


def constant_columns(values: Record, length: int, beside: Batch) -> Batch:
    is_large = is_compact(beside)
    return {name: Repeated(value, length) if is_large else [value] * length for name, value in values.items()}


class ByColumn(Sequence[Record]):
    """Records with at least one column. They all have the same ones, unless there is a `LAYOUT`."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __len__(self) -> int:
        return len(next(iter(self.batch.values())))

    def __getitem__(self, index: Any) -> Any:
        return self._own({name: values[index] for name, values in self.batch.items()})

    def __iter__(self) -> Iterator[Record]:
        records = (dict(zip(self.batch, row, strict=True)) for row in zip(*self.batch.values(), strict=True))
        return map(self._own, records) if LAYOUT in self.batch else records

    def _own(self, record: Record) -> Record:
        if LAYOUT not in record:
            return record
        items = list(record.items())
        return dict([*map(items.__getitem__, record[LAYOUT]), *items[list(record).index(LAYOUT) + 1 :]])


class EncodedPage(Sequence[Record]):
    """One record, whose `content` stays in UTF-8 until it is read."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: Any) -> Any:
        return list(iter(self))[index]

    def __iter__(self) -> Iterator[Record]:
        yield self.record | {"content": self.record["content"].decode()}


class Packed(Sequence[Record]):
    """Records pickled where they were made, so that the main process stores them without decoding them."""

    def __init__(self, data: bytes, length: int, load: Callable[[bytes], Any] = pickle.loads) -> None:
        self._data = data
        self._length = length
        self._load = load

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self._data, self._length, self._load)

    @property
    def data(self) -> bytes:
        return self._data

    def read(self) -> Sequence[Record]:
        return unpacked(self._load(self._data))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self.read()[index]

    def __iter__(self) -> Iterator[Record]:
        return iter(self.read())

    def with_values(self, change: Callable[[Any], Any]) -> "Packed":
        """`change` is given a list of records, or a dict with one column, which may lack its repeats."""
        records = self.read()
        if not isinstance(records, ByColumn):
            return packed(change(list(records)))
        batch: Batch = {}
        for name, values in records.batch.items():
            before = as_list(without_repeats(values))
            ((new_name, after),) = ({name: before} if name == LAYOUT else change({name: before})).items()
            batch[new_name] = values if after == before else with_distinct(values, after)
        return packed(ByColumn(batch))


class PackedArrays(Packed):
    """Columns that are a few long runs of bytes. Pickling them into one would only copy those."""

    def __init__(self, plain: dict[str, Any], length: int) -> None:
        self.plain = plain
        self._length = length

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedArrays, (self.plain, self._length)

    @property
    def data(self) -> bytes:
        return b"".join(pickled(self.plain))

    def read(self) -> Sequence[Record]:
        return unpacked(self.plain, may_be_damaged=False)


def packed(records: Sequence[Record]) -> Packed:
    plain: object
    match records:
        case Packed():
            return records
        case ByColumn():
            plain = {
                name: stored(v) if isinstance(v, Compact) else _joined(as_list(v))
                for name, v in records.batch.items()
            }
            if is_compact(records.batch) and all(map(_has_few_objects, records.batch.values())):
                return PackedArrays(plain, len(records))
        case EncodedPage():
            plain = (records.record,)
        case _:
            plain = list(records)
    return Packed(b"".join(pickled(plain)), len(records))


def _has_few_objects(column: Values) -> bool:
    distinct = without_repeats(column)
    return isinstance(distinct, ArrowValues) or len(distinct) <= MAX_COLUMNS


def pickled(value: object) -> list[Any]:
    """In parts, among which a long run of bytes is not a copy."""
    parts: list[Any] = []
    pickle.dump(value, SimpleNamespace(write=parts.append), protocol=5)
    return [part.raw() if type(part) is pickle.PickleBuffer else part for part in parts]


def unpacked(plain: Any, may_be_damaged: bool = True) -> Sequence[Record]:
    """From what `packed` pickled. Incremental state holds this, so each form must stay readable."""
    if isinstance(plain, dict):
        return ByColumn(
            {
                name: v.split(_SEPARATOR) if isinstance(v, str) else restored(v, may_be_damaged)
                for name, v in plain.items()
            }
        )
    return EncodedPage(plain[0]) if isinstance(plain, tuple) else list(plain)


def _joined(values: list[Any]) -> list[Any] | str:
    """Many different texts are pickled several times faster as one."""
    if len(set(map(id, values[:64]))) > 32:
        with suppress(TypeError):
            if (joined := _SEPARATOR.join(values)).count(_SEPARATOR) == len(values) - 1:
                return joined
    return values
