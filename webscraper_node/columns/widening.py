"""One schema for the records of many runs. A type only widens, and only as far as keeps every value."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import islice
from typing import Any

from webscraper_node.columns.convert import all_fit, column_fitter
from webscraper_node.columns.inference import MAX_STRUCT_FIELDS
from webscraper_node.columns.numbers import NUMBERS
from webscraper_node.columns.schema import Widen
from webscraper_node.model.column_types import (
    DECIMAL,
    FLOAT,
    STRING,
    TIMESTAMP,
    Columns,
    ColumnType,
    list_of,
    map_of,
    struct_of,
)
from webscraper_node.model.compact import Values
from webscraper_node.model.records import Batch

# Inference calls a place that holds only nulls a string, and an empty object a map. Neither should widen anything.
_NOTHING, _EMPTY_OBJECT = ColumnType("nothing"), struct_of({})

ValuesOf = Callable[[str], Iterable[Any]]


def reading_like(earlier: Columns) -> Widen:
    """Where earlier runs left text, `1.50` is not to be read as a number first. A column without values follows them."""

    def widen(name: str, found: ColumnType | None) -> ColumnType | None:
        if name not in earlier or found is None:
            return earlier.get(name)
        return STRING if _wider(earlier[name], found) == STRING else found

    return widen


def shared_columns(earlier: Columns, new: Columns, earlier_values: ValuesOf, new_values: ValuesOf) -> Columns:
    """Values are read only where the types alone do not say: neither a float nor a decimal holds every number."""
    shared = earlier | new
    for name in (name for name in new if name in earlier and earlier[name] != new[name]):
        old, found = earlier[name], new[name]
        if old.fields and found.fields:
            old, found = _as_seen(old, earlier_values(name), found), _as_seen(found, new_values(name), old)
        shared[name], safe = (_settled(_wider(old, found, mixes)) for mixes in (True, False))
        sides = ((earlier[name], earlier_values), (new[name], new_values))
        if safe != shared[name] and not all(
            type_ == shared[name] or _all_fit(values(name), shared[name]) for type_, values in sides
        ):
            shared[name] = safe
    return dict(sorted(shared.items(), key=lambda column: column[0].startswith("_")))


def widened(batch: Batch, found: Columns, shared: Columns) -> Batch:
    length = len(next(iter(batch.values())))

    def column(name: str) -> Values:
        if name not in batch:
            return [None] * length
        return batch[name] if found[name] == shared[name] else column_fitter(shared[name])(batch[name])

    return {name: column(name) for name in shared}


def _as_seen(type_: ColumnType, values: Iterable[Any], other: ColumnType) -> ColumnType:
    """The type without the places that hold nothing. Values are read only while that matters to the other type."""
    seen: set[tuple[str, ...]] = set()

    def note(inner: ColumnType, value: Any, path: tuple[str, ...]) -> None:
        if value is None:
            return
        seen.add(path)
        if inner.kind == "struct":
            for name, field in inner.fields:
                note(field, value.get(name), (*path, name))
        elif inner.fields:
            for item in value.values() if inner.kind == "map" else value:
                seen.add((*path, "", "any entry"))
                note(inner.item, item, (*path, ""))

    def pruned(inner: ColumnType, path: tuple[str, ...]) -> ColumnType:
        if inner == STRING and path not in seen:
            return _NOTHING
        if inner == map_of(STRING) and (*path, "", "any entry") not in seen:
            return _EMPTY_OBJECT
        return inner._replace(
            fields=tuple((name, pruned(each, (*path, name))) for name, each in inner.fields)
        )

    widest, parts = _settled(_wider(type_, other)), _parts(values)
    while _settled(_wider(pruned(type_, ()), other)) != widest:
        if not (part := next(parts, None)):
            return pruned(type_, ())
        for value in part:
            note(type_, value, ())
    return type_


def _settled(type_: ColumnType) -> ColumnType:
    if type_ in (_NOTHING, _EMPTY_OBJECT):
        return STRING if type_ == _NOTHING else map_of(STRING)
    return type_._replace(fields=tuple((name, _settled(inner)) for name, inner in type_.fields))


def _all_fit(values: Iterable[Any], type_: ColumnType) -> bool:
    fit = column_fitter(type_)
    return all(all_fit(fit, part) for part in _parts(values))


def _parts(values: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(values)
    return iter(lambda: list(islice(remaining, 1000)), [])


def _wider(first: ColumnType, second: ColumnType, mixes_numbers: bool = True) -> ColumnType:
    def both(one: ColumnType, other: ColumnType) -> ColumnType:
        return _wider(one, other, mixes_numbers)

    kinds = {first.kind, second.kind}
    if first == second or _NOTHING in (first, second):
        return second if first == _NOTHING else first
    if kinds <= NUMBERS and mixes_numbers:
        return DECIMAL if "decimal" in kinds else FLOAT
    if kinds == {"date", "timestamp"}:
        return TIMESTAMP
    if kinds == {"list"}:
        return list_of(both(first.item, second.item))
    if kinds == {"struct"}:
        fields = dict(first.fields)
        fields |= {name: both(fields.get(name, type_), type_) for name, type_ in second.fields}
        if len({name.casefold() for name in fields}) == len(fields) <= MAX_STRUCT_FIELDS:
            return struct_of(fields)
    if kinds <= {"struct", "map"}:
        return map_of(reduce(both, (type_ for _, type_ in first.fields + second.fields)))
    return STRING
