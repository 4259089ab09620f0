"""The shapes in which JSON holds rows, and making nested rows flat."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat, zip_longest
from types import NoneType
from typing import Any, NamedTuple

from webscraper_node.extract.rows.json_path import search
from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.model.column_paths import OF_ITEM, step_to
from webscraper_node.model.compact import ArrowValues, Values
from webscraper_node.model.records import MAX_COLUMNS, ByColumn, Record, batch_of
from webscraper_node.text.excerpts import excerpt

Path = tuple[str, ...]

_VALUES_OF = re.compile(r"(?:(.+)\.)?\s*\*\s*", re.DOTALL)
_LAST_STEP = re.compile(r"(?:(.+)\.)?\s*\w+\s*", re.DOTALL)
_HEADER_KEYS = ("columns", "column_names", "columnNames", "cols", "fields", "headers", "header")
_GRID_KEYS = ("rows", "data", "values")
_NAME_KEYS = ("name", "label", "title", "id")
_MAX_GROWTH = 10  # times the largest answer that is allowed
UNUSABLE_KEYS = RESERVED_NAMES | {""}


class ShapeError(Exception):
    """The answer is JSON, but the settings do not suit it."""


class Keyed(list[Record]):
    """The values of an object, with their keys in one column."""

    column = "key"


class Shaped(NamedTuple):
    records: Sequence[Record]
    paths: Mapping[str, str]  # by name. A column that is not here is one of the row's own keys

    def path_of(self, name: str) -> str:
        return self.paths.get(name) or step_to(name)


class _Column(NamedTuple):
    words: Path  # of its name
    path: str
    values: Values


def find_rows(document: Any, rows: str | None, header: str | None) -> list[Record] | None:
    """None if there is nothing at `rows`."""
    if rows and (keyed := _VALUES_OF.fullmatch(rows)):
        holder = search(keyed[1] or "@", document)
        if isinstance(holder, dict):
            return _with_keys({key: as_record(item) for key, item in holder.items() if item is not None})
        if holder == []:  # how PHP writes an empty object
            return []
    rows = rows or _grid_in(document)
    found = search(rows, document) if rows else document
    if not isinstance(found, list):
        return None if found is None else [as_record(found)]
    if found and _is_grid(found) and (names := _header_of(document, rows, header)):
        return _named(found, names)
    return list(map(as_record, found))


def exploded(rows: Shaped, path: Path, max_bytes: int) -> Shaped:
    """A row for each item of a list. A parent without items keeps one row, so that it is not lost."""
    parts = [_split(record, path) for record in rows.records]
    repeated = sum(len(repr(parent)) * len(items) for parent, items in parts if len(items) > _MAX_GROWTH)
    if repeated > _MAX_GROWTH * max_bytes:
        raise ShapeError(
            "output.explode would repeat too much data in each row; leave large values out with output.rows"
        )
    owners = [parent for parent, items in parts for _ in items or [{}]]
    items = [item for _, items in parts for item in items or [{}]]
    parents, of_items = rows._replace(records=owners), OF_ITEM + ".".join(map(step_to, path))
    return _named_columns(chain(_columns(parents), _inside(items, ("_".join(path),), of_items))) or parents


def flattened(rows: Shaped) -> Shaped:
    return _named_columns(_leaves(_columns(rows))) or rows


def has_path(record: Record, path: Path) -> bool:
    inner = record.get(path[0])
    return has_path(inner, path[1:]) if path[1:] and isinstance(inner, dict) else path[0] in record


def _by_key(objects: Sequence[Record]) -> Iterator[tuple[str, Values]]:
    for name in dict.fromkeys(chain.from_iterable(objects)):
        yield name, list(map(dict.get, objects, repeat(name)))


def _columns(rows: Shaped) -> Iterator[_Column]:
    columns = batch_of(rows.records).items() if isinstance(rows.records, ByColumn) else _by_key(rows.records)
    return (_Column((name,), rows.path_of(name), values) for name, values in columns)


def _inside(objects: Sequence[Record], words: Path, path: str) -> Iterator[_Column]:
    return (_Column((*words, key), f"{path}.{step_to(key)}", values) for key, values in _by_key(objects))


def _leaves(columns: Iterable[_Column]) -> Iterator[_Column]:
    """A null in the place of an object is not a column of its own."""
    for words, path, values in columns:
        if isinstance(values, ArrowValues) or dict not in (types := set(map(type, values))):
            yield _Column(words, path, values)
            continue
        yield from _leaves(_inside([value if type(value) is dict else {} for value in values], words, path))
        if types - {dict, NoneType}:
            yield _Column(words, path, [None if type(value) is dict else value for value in values])


def _named_columns(columns: Iterable[_Column]) -> Shaped | None:
    """The data's own names stay as they are. The others do not depend on the order of the rows."""
    found = list(islice(columns, MAX_COLUMNS + 1))
    if len(found) > MAX_COLUMNS:
        raise ShapeError(f"output.flatten or output.explode gives over {MAX_COLUMNS:,} columns")
    names, taken = {}, set(UNUSABLE_KEYS)
    for words, path, _ in sorted(found, key=lambda column: (len(column.words), column.words)):
        names[path] = _unused("_".join(words), taken)
        taken.add(names[path])
    batch = {names[path]: values for _, path, values in found}
    return Shaped(ByColumn(batch), {name: path for path, name in names.items()}) if found else None


def _split(record: Record, path: Path) -> tuple[Record, list[Record]]:
    """The record without the list, and the list's items."""
    parent = dict(record)
    if len(path) == 1:
        found = parent.pop(path[0], None)
        items = found if isinstance(found, list) else [found]
        return parent, [i if isinstance(i, dict) else {"value": i} for i in items if i is not None]
    if not isinstance(parent.get(path[0]), dict):
        return parent, []
    parent[path[0]], items = _split(parent[path[0]], path[1:])
    if not parent[path[0]]:
        del parent[path[0]]
    return parent, items


def _unused(name: str, taken: Container[str]) -> str:
    free, number = name, 1
    while free in taken:
        free = f"{name}_{(number := number + 1)}"
    return free


def as_record(item: Any) -> Record:
    if not isinstance(item, dict):
        return {"value": item}
    if not item.keys().isdisjoint(UNUSABLE_KEYS):
        return {f"{key}_2" if key in RESERVED_NAMES else key or "_": value for key, value in item.items()}
    return item


def _with_keys(records: dict[str, Record]) -> Keyed:
    """The keys go to one column, even if only some records have a `key` of their own."""
    is_free = all(record.get("key", key) == key for key, record in records.items())
    name = "key" if is_free else _unused("key", set(chain.from_iterable(records.values())))
    rows = Keyed(record if name in record else {name: key} | record for key, record in records.items())
    rows.column = name
    return rows


def _is_grid(rows: Any) -> bool:
    return isinstance(rows, list) and all(isinstance(row, list) for row in rows)


def _grid_in(document: Any) -> str | None:
    """Where the rows are, in an answer that is `columns` and `rows`."""
    return (
        next((key for key in _GRID_KEYS if _is_grid(document.get(key))), None) if _beside(document) else None
    )


def _header_of(document: Any, rows: str | None, header: str | None) -> list[str] | None:
    if not header:
        step = _LAST_STEP.fullmatch(rows or "")
        return _beside(search(step[1] or "@", document)) if step else None
    if not (names := _names_in(search(header, document))):
        raise ShapeError("output.header finds no list of names in the answer")
    return names


def _beside(holder: Any) -> list[str] | None:
    lists = map(holder.get, _HEADER_KEYS) if isinstance(holder, dict) else ()
    return next(filter(None, map(_names_in, lists)), None)


def _names_in(header: Any) -> list[str] | None:
    """A column is given by its name, or by an object that has one."""
    if not isinstance(header, list):
        return None
    names = [next(filter(None, map(c.get, _NAME_KEYS)), None) if isinstance(c, dict) else c for c in header]
    return list(map(str, names)) if all(type(name) in (str, int) for name in names) else None


def _named(rows: Sequence[list[Any]], header: list[str]) -> list[Record]:
    if (width := max(map(len, rows))) != len(header):
        raise ShapeError(
            f"the rows have {width:,} values, but {len(header):,} columns are named: "
            f"{excerpt(', '.join(header), 200)}; set output.header"
        )
    taken, names = set(UNUSABLE_KEYS), []
    for name in header:
        names.append(_unused(name, taken))
        taken.add(names[-1])
    return [dict(zip_longest(names, row)) for row in rows]
