"""Records, and the forms in which they travel and are saved. Each form reads as a sequence of dicts."""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

Record = dict[str, Any]
Batch = dict[str, list[Any]]  # records, column by column

Notation = Literal["point", "comma", "usually point"]
"""The decimal mark that a page's language has, or that is usual in a file's format."""

Settled = dict[str, dict[str, dict[str, Any]]]
"""By host and column, the decimal mark and the order of day and month that values have shown."""

NOTATION = "\0notation"  # the key under which records carry it until they are typed

MAX_COLUMNS = 2000

_SEPARATOR = "\0"


def content_hash(content: object) -> str:
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=str)
    return hashlib.sha256(text.encode()).hexdigest()


def records_of(batch: Batch) -> list[Record]:
    return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]


def batch_of(records: Sequence[Mapping[str, Any]]) -> Batch:
    """The columns in the order that they are first met, with None where a record lacks one."""
    if isinstance(records, ByColumn):
        return records.batch
    names: Record = {}
    for record in records:
        if not record.keys() <= names.keys():
            names |= record
    return {name: [record.get(name) for record in records] for name in names}


class ByColumn(Sequence[Record]):
    """Records that all have the same columns, of which there is at least one. A large table travels so."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __len__(self) -> int:
        return len(next(iter(self.batch.values())))

    def __getitem__(self, index: Any) -> Any:
        return {name: values[index] for name, values in self.batch.items()}

    def __iter__(self) -> Iterator[Record]:
        return iter(records_of(self.batch))


class Packed(Sequence[Record]):
    """Records pickled where they were made, so that the main process stores them without decoding them."""

    def __init__(self, data: bytes, length: int, load: Callable[[bytes], Any] = pickle.loads) -> None:
        self.data = data
        self._length = length
        self._load = load

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self.data, self._length, self._load)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return unpacked(self._load(self.data))[index]

    def __iter__(self) -> Iterator[Record]:
        return iter(unpacked(self._load(self.data)))

    def with_values(self, change: Callable[[Any], Any]) -> "Packed":
        """`change` is given all the values at once, in plain lists and dicts, with text as text."""
        records = unpacked(self._load(self.data))
        return packed(
            ByColumn(change(records.batch)) if isinstance(records, ByColumn) else change(list(records))
        )


def packed(records: Sequence[Record]) -> Packed:
    plain: object
    match records:
        case Packed():
            return records
        case ByColumn():
            plain = {name: _joined(values) for name, values in records.batch.items()}
        case _:
            plain = list(records)
    return Packed(pickle.dumps(plain), len(records))


def unpacked(plain: Any) -> Sequence[Record]:
    """From what `packed` pickled. Incremental state holds this, so each form must stay readable."""
    if isinstance(plain, dict):
        return ByColumn({name: v.split(_SEPARATOR) if isinstance(v, str) else v for name, v in plain.items()})
    if isinstance(plain, tuple):  # state version 2 has a page with its content in UTF-8
        return [plain[0] | {"content": plain[0]["content"].decode()}]
    return list(plain)


def _joined(values: list[Any]) -> list[Any] | str:
    """Many different texts are pickled several times faster as one."""
    if len(set(map(id, values[:64]))) > 32:
        with suppress(TypeError):
            if (joined := _SEPARATOR.join(values)).count(_SEPARATOR) == len(values) - 1:
                return joined
    return values
