"""The columns of a large table, which hold no Python object for each row.

Each reads as the list that it stands for, so code that knows nothing of them is slower but right.
pyarrow is imported late, as a worker that meets only small answers never needs it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain, groupby, islice, repeat
from pickle import PickleBuffer
from types import NoneType
from typing import Any

Values = Sequence[Any]  # one column: a list, or one of the classes below

LARGE_BYTES = 2 << 20  # from this size on, an answer repays the import of pyarrow
LARGE_CELLS = 100_000  # and from this many on, so does a table that was read into lists

_FIRST_STEP, _LONGEST_STEP = 32, 1 << 14
_ARROW_TYPES = {str: "string", int: "int64", float: "float64", NoneType: "null"}
_SAMPLE = 1 << 15


class Compact(Values):
    def __arrow_array__(self, type: Any = None) -> Any:
        """What `pyarrow.array` calls. The result is not chunked."""
        raise NotImplementedError

    def stored(self) -> tuple[Any, ...]:
        """In plain values, for `restored`."""
        raise NotImplementedError


class ArrowValues(Compact):
    """Only types that come back from Arrow unchanged are held so, which rules out decimals."""

    def __init__(self, array: Any) -> None:
        self.array = array  # chunked or not
        self.known: dict[Any, Any] = {}  # what kernels have found, as both passes over a column ask for it

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return ArrowValues(self.array[index]) if isinstance(index, slice) else self.array[index].as_py()

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.array[part].to_pylist() for part in steps(len(self)))

    def __arrow_array__(self, type: Any = None) -> Any:
        chunks = self.chunks
        array = chunks[0] if len(chunks) == 1 else self.array.combine_chunks()
        return array.cast(type) if type else array

    @property
    def python_type(self) -> type:
        return type(next(iter(self.present), None))

    @property
    def present(self) -> "ArrowValues":
        """Without the nulls."""
        return self._present if self.array.null_count else self

    @cached_property
    def _present(self) -> "ArrowValues":
        return ArrowValues(self.array.drop_null())

    @property
    def chunks(self) -> list[Any]:
        return list(getattr(self.array, "chunks", [self.array]))

    def stored(self) -> tuple[Any, ...]:
        """Arrow's own buffers, which are neither copied nor compressed. Secrets are looked for in them."""
        import pyarrow as pa

        chunks = []
        for chunk in filter(len, self.chunks):
            chunk = pa.concat_arrays([chunk]) if _holds_more(chunk) else chunk
            buffers = [b if b is None else PickleBuffer(memoryview(b).toreadonly()) for b in chunk.buffers()]
            chunks.append((len(chunk), buffers, chunk.offset))
        return "arrow", (str(self.array.type), chunks)


def _holds_more(chunk: Any) -> bool:
    """A slice keeps what was cut off it. No such text may be saved, as a secret in it would not be masked."""
    if is_text(chunk):
        return bool(text_bytes(chunk).size < chunk.buffers()[2].size)
    return bool(2 * chunk.nbytes < chunk.get_total_buffer_size())


class Coded(Compact):
    """Values in the order that they are first met, and for each row the position of its own.

    In a slice, some of the values may be unused.
    """

    def __init__(self, values: Values, codes: Any) -> None:
        self.values = values
        self.codes = codes  # an Arrow array without nulls

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Coded(self.values, self.codes[index])
        return self.values[self.codes[index].as_py()]

    def __iter__(self) -> Iterator[Any]:
        if isinstance(self.values, ArrowValues) and len(self.values) > len(self):
            return iter(ArrowValues(self.values.array.take(self.codes)))
        return map(as_list(self.values).__getitem__, ArrowValues(self.codes))

    def __arrow_array__(self, type: Any = None) -> Any:
        import pyarrow as pa

        if len(self.values) > len(self) and isinstance(self.values, list):
            return pa.array(list(self), type)
        return pa.array(self.values, type).take(pa.array(ArrowValues(self.codes)))

    def stored(self) -> tuple[Any, ...]:
        return "coded", stored(self.values), ArrowValues(self.codes).stored()


class Repeated(Compact):
    def __init__(self, value: Any, length: int) -> None:
        self.value = value
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        picked = range(self._length)[index]
        return Repeated(self.value, len(picked)) if isinstance(index, slice) else self.value

    def __iter__(self) -> Iterator[Any]:
        return repeat(self.value, self._length)

    def __arrow_array__(self, type: Any = None) -> Any:
        import pyarrow as pa

        return pa.repeat(pa.scalar(self.value, type), self._length)

    def stored(self) -> tuple[Any, ...]:
        return "repeated", [self.value], self._length


class Utf8(Values):
    """Whole pages, which go into Arrow as they are. Decoding and encoding them takes longer than writing them."""

    def __init__(self, encoded: Sequence[bytes]) -> None:
        self.encoded = encoded

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, index: Any) -> Any:
        return Utf8(self.encoded[index]) if isinstance(index, slice) else self.encoded[index].decode()

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.encoded)

    def __arrow_array__(self, type: Any = None) -> Any:
        import pyarrow as pa

        offsets = pa.array(accumulate(map(len, self.encoded), initial=0), pa.int32()).buffers()[1]
        return pa.StringArray.from_buffers(len(self), offsets, pa.py_buffer(b"".join(self.encoded)))


def are_many(cells: int) -> bool:
    return cells >= LARGE_CELLS


def is_large(body: bytes) -> bool:
    return len(body) >= LARGE_BYTES


def stored(column: Values) -> Any:
    return column.stored() if isinstance(column, Compact) else column


def restored(plain: Any, may_be_damaged: bool = True) -> Values:
    """Incremental state holds these forms, so each must stay readable."""
    match plain:
        case tuple(("repeated", [value], length)):
            return Repeated(value, length)
        case tuple(("coded", values, codes)):
            return Coded(restored(values, may_be_damaged), _array_in(codes[1], may_be_damaged))
        case tuple(("arrow", form)):
            return ArrowValues(_array_in(form, may_be_damaged))
    column: Values = plain
    return column


def _array_in(form: Any, may_be_damaged: bool) -> Any:
    import pyarrow as pa

    if isinstance(form, list):  # the earlier form: the parts of an IPC stream
        array = pa.ipc.open_stream(b"".join(form)).read_all().column(0)
    else:
        type_ = pa.type_for_alias(form[0])
        chunks = (
            pa.Array.from_buffers(
                type_, length, [b if b is None else pa.py_buffer(b) for b in buffers], -1, at
            )
            for length, buffers, at in form[1]
        )
        array = pa.chunked_array(chunks, type_)
    array.validate(full=may_be_damaged)  # kernels trust the offsets
    return array


def in_arrow(values: list[Any]) -> Values:
    """If all are of one simple type. 1 and 1.0 are not, as they would be different texts."""
    import pyarrow as pa

    types = set(map(type, values)) - {NoneType} or {NoneType}
    if len(types) == 1 and (name := _ARROW_TYPES.get(types.pop())):
        with suppress(OverflowError):
            return ArrowValues(pa.array(values, pa.type_for_alias(name)))
    return values


def compacted(array: Any) -> Compact:
    """Texts that repeat are coded, so that each is judged and converted once."""
    import pyarrow as pa

    if not is_text(array) or seldom_repeats(ArrowValues(array)):
        return ArrowValues(array)
    chunks = ArrowValues(array.dictionary_encode("encode")).chunks
    values = chunks[-1].dictionary
    narrow = pa.uint8() if len(values) <= 1 << 8 else pa.uint16() if len(values) <= 1 << 16 else pa.int32()
    return Coded(ArrowValues(values), pa.chunked_array([chunk.indices.cast(narrow) for chunk in chunks]))


def seldom_repeats(column: Values) -> bool:
    """Judged by the start of a column that is in Arrow."""
    if not isinstance(column, ArrowValues):
        return False
    sample = column.array[:_SAMPLE]
    return 10 * len(sample.unique()) >= 9 * len(sample)


def has_few_values(column: Values) -> bool:
    return isinstance(column, Coded | Repeated) and 8 * len(without_repeats(column)) <= len(column)


def as_dictionary(texts: Values) -> Any:
    """An Arrow dictionary array."""
    import pyarrow as pa

    if not has_few_values(texts):
        return pa.array(texts, pa.string()).dictionary_encode()
    codes = ArrowValues(texts.codes) if isinstance(texts, Coded) else Repeated(0, len(texts))
    return pa.array(without_repeats(texts), pa.string()).dictionary_encode().take(pa.array(codes, pa.int32()))


def counting(numbers: range) -> ArrowValues:
    import pyarrow as pa

    return ArrowValues(pa.arange(numbers.start, numbers.stop))


def shifted(numbers: Values, by: int) -> Values:
    if not (by and isinstance(numbers, ArrowValues)):
        return [number + by for number in numbers] if by else numbers
    import pyarrow.compute as pc

    return ArrowValues(pc.add(numbers.array, by))


def is_text(array: Any) -> bool:
    return str(array.type) == "string"


def concatenated(parts: Sequence[Values]) -> Values:
    """It is compact if a part is, and the others hold only texts or repeat a value."""
    if not any(isinstance(part, Compact) for part in parts):
        return list(chain.from_iterable(parts))
    import pyarrow as pa

    distinct = [without_repeats(part) for part in parts]
    if all(isinstance(part, list | Repeated) for part in parts):
        starts = accumulate(map(len, distinct), initial=0)
        codes = (
            pa.repeat(start, len(part)) if isinstance(part, Repeated) else pa.arange(start, start + len(part))
            for part, start in zip(parts, starts, strict=False)
        )
        return Coded(list(chain.from_iterable(distinct)), pa.chunked_array(codes).cast(pa.int32()))
    types = ({each.python_type} if isinstance(each, ArrowValues) else map(type, each) for each in distinct)
    if set().union(*types) <= {str, NoneType}:
        return compacted(pa.chunked_array([pa.array(part, pa.string()) for part in parts]))
    return list(chain.from_iterable(parts))


def cut(batch: dict[str, Values], rows: int) -> Iterator[dict[str, Values]]:
    """Into batches of at most so many rows."""
    length = len(next(iter(batch.values()), ()))
    if length <= rows:
        yield batch
    for start in range(0, length, rows) if length > rows else ():
        yield {name: values[start : start + rows] for name, values in batch.items()}


def steps(length: int) -> Iterator[slice]:
    """They start short, as many readers stop at the first few values."""
    start, step = 0, _FIRST_STEP
    while start < length:
        yield slice(start, start := start + step)
        step = min(4 * step, _LONGEST_STEP)


def without_repeats(column: Values) -> Values:
    """All of the column's values, and fewer repeats where that costs nothing."""
    if isinstance(column, Repeated):
        return [column.value]
    return column.values if isinstance(column, Coded) else column


def with_distinct(column: Values, values: Values) -> Values:
    """The column with other values in the place of those that `without_repeats` gave."""
    if isinstance(column, Repeated):
        return Repeated(values[0], len(column))
    return Coded(values, column.codes) if isinstance(column, Coded) else values


def changed(column: Values, change: Callable[[Values], Values]) -> Values:
    """`change` gives a value for each value, whatever its neighbours are."""
    values = without_repeats(column)
    return column if (result := change(values)) is values else with_distinct(column, result)


def count_filled(column: Values, is_filled: Callable[[Any], object]) -> int:
    """In Arrow, only a null or an empty text may count as not filled."""
    if isinstance(column, Repeated):
        return len(column) * bool(is_filled(column.value))
    if isinstance(column, Coded):
        if count_filled(column.values, is_filled) == len(column.values):
            return len(column)
        codes, counts = (each.to_pylist() for each in column.codes.value_counts().flatten())
        values = as_list(column.values)
        return sum(count for code, count in zip(codes, counts, strict=True) if is_filled(values[code]))
    if not isinstance(column, ArrowValues):
        return sum(map(bool, map(is_filled, column.encoded if isinstance(column, Utf8) else column)))
    import pyarrow.compute as pc

    blanks = pc.sum(pc.equal(pc.binary_length(column.array), 0)).as_py() if is_text(column.array) else 0
    return int(len(column) - column.array.null_count - (0 if is_filled("") else blanks or 0))


def first_distinct(values: Collection[Any], count: int) -> list[Any]:
    """Unless they are in Arrow, the values are distinct already."""
    if not isinstance(values, ArrowValues):
        return list(islice(values, count))
    for length in (4 * count, _SAMPLE, len(values)):
        if len(found := values.array[:length].unique()) >= count:
            break
    return list(found[:count].to_pylist())


def runs(column: Values) -> Iterator[tuple[Any, int]]:
    """Each stretch of equal values, and its length."""
    if isinstance(column, Repeated):
        return iter([(column.value, len(column))])
    return ((value, len(list(run))) for value, run in groupby(column))


def as_list(column: Values) -> list[Any]:
    return column if isinstance(column, list) else list(column)


def text_bytes(chunk: Any) -> Any:
    """The buffer in which an Arrow array's texts stand one after the other."""
    _, offsets, data = chunk.buffers()
    ends = memoryview(offsets).cast("B")[: 4 * (chunk.offset + len(chunk) + 1)].cast("i")
    return data[ends[chunk.offset] : ends[-1]]
