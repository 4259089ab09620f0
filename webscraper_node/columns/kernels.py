"""Arrow's kernels for the few steps that look at every value of a large column.

They hold no rule. Each is used only where the rules, applied to the shapes of the texts, have said what to do.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from webscraper_node.model.compact import ArrowValues
from webscraper_node.model.lean_imports import LateModule

pa, pc = LateModule("pyarrow"), LateModule("pyarrow.compute")  # the first request does not wait for them

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_NUMBERS = {"integer": "int64", "float": "float64"}


def _remembered(kernel: Kernel) -> Kernel:
    """Finding a column's type and converting it ask the same things."""

    @wraps(kernel)
    def remembering(values: ArrowValues, *arguments: Any) -> Any:
        if (key := (kernel.__name__, *arguments)) not in values.known:
            values.known[key] = kernel(values, *arguments)
        return values.known[key]

    return cast(Kernel, remembering)


@_remembered
def distinct_translations(texts: ArrowValues, table: bytes) -> set[str]:
    """`table` changes only ASCII bytes."""

    def translated(chunk: Any) -> Any:
        valid, offsets, data = chunk.buffers()
        buffers = [valid, offsets, pa.py_buffer(data.to_pybytes().translate(table))]
        return pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset)

    chunks = map(translated, filter(len, texts.chunks))
    return set(pa.chunked_array(chunks, pa.string()).unique().to_pylist())


def without_affixes(texts: ArrowValues, before: str, after: str) -> ArrowValues:
    array = texts.array
    if before:
        array = pc.if_else(pc.starts_with(array, before), pc.utf8_slice_codeunits(array, len(before)), array)
    if after:
        array = pc.if_else(pc.ends_with(array, after), pc.utf8_slice_codeunits(array, 0, -len(after)), array)
    return ArrowValues(array)


def as_numbers(values: ArrowValues, kind: str, replacements: Mapping[str, str] | None = None) -> ArrowValues:
    for old, new in (replacements or {}).items():
        values = ArrowValues(pc.replace_substring(values.array, old, new))
    return _as_numbers(values, kind)


@_remembered
def _as_numbers(values: ArrowValues, kind: str) -> ArrowValues:
    return ArrowValues(values.array.cast(_NUMBERS[kind]))


@_remembered
def as_moments(texts: ArrowValues, kind: str, is_zoned: bool, /) -> ArrowValues | None:
    """From ISO texts. None if one of them is no real day or time, or if only some have a zone."""
    utc = pa.timestamp("us", "UTC")
    try:
        if kind == "date":
            return ArrowValues(texts.array.cast(pa.date32()))
        return ArrowValues(texts.array.cast(utc if is_zoned else pa.timestamp("us")).cast(utc))
    except pa.ArrowInvalid:
        return None


@_remembered
def extremes(values: ArrowValues) -> list[Any]:
    return list(pc.min_max(values.array).as_py().values())


def not_round_at(numbers: ArrowValues, scale: float, limit: float) -> ArrowValues:
    """The floats that are past the limit, or change when they are rounded to this many parts of one."""
    array = numbers.array
    is_round = pc.equal(pc.divide(pc.round(pc.multiply(array, scale)), scale), array)
    return ArrowValues(array.filter(pc.invert(pc.and_(is_round, pc.less(pc.abs(array), limit)))))


@_remembered
def not_as_floats_print(texts: ArrowValues) -> ArrowValues:
    """Without the fractions that are the shortest spelling of a float."""
    array = texts.array
    try:
        printed = _as_numbers(texts, "float").array.cast(pa.string())
    except pa.ArrowInvalid:
        return texts
    return ArrowValues(
        array.filter(pc.invert(pc.and_(pc.equal(printed, array), pc.match_substring(array, "."))))
    )


def blanks_as_nulls(texts: ArrowValues) -> ArrowValues:
    is_blank = pc.equal(pc.binary_length(texts.array), 0)
    if not pc.any(is_blank).as_py():
        return texts
    return ArrowValues(pc.if_else(is_blank, pa.scalar(None, pa.string()), texts.array))


def with_nulls_of(original: ArrowValues, present: ArrowValues) -> ArrowValues:
    """`present` has a value for each one of `original` that is not null."""
    if len(present) == len(original):
        return present
    has_value = original.array.is_valid()
    places = pc.subtract(pc.cumulative_sum(has_value.cast(pa.int32())), 1)
    return ArrowValues(present.array.take(pc.if_else(has_value, places, pa.scalar(None, pa.int64()))))
