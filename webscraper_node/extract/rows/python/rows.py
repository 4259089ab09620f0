"""What the user's function gave, as records that can be saved and typed."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any
from uuid import UUID

from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.model.nested import plain_value
from webscraper_node.model.records import Record
from webscraper_node.text.decoding import join_surrogates
from webscraper_node.text.excerpts import excerpt


class NotARow(Exception):
    """The message follows the function's name."""


def records_in(given: Any) -> Iterator[Record]:
    """Each is copied as it comes, since a generator may fill the same dict again."""
    is_many = isinstance(given, Iterable) and not isinstance(given, Mapping | str | bytes)
    for row in given if is_many else [given]:
        if row is None:
            continue
        if not isinstance(row, Mapping):
            raise NotARow(
                f"gave a value of the type {type(row).__name__}; return or yield a dict for each row"
            )
        for name in row:
            if not isinstance(name, str) or not name.strip() or "\0" in name or name in RESERVED_NAMES:
                raise NotARow(f"gave a column the name {excerpt(repr(name))}; use another name")
        yield {_stored(name, name): _stored(value, name) for name, value in row.items()}


def _stored(value: Any, column: str) -> Any:
    match value:
        case None | bool():
            return value
        case Enum():
            return _stored(value.value, column)
        case str():
            return str(value) if value.isascii() else join_surrogates(str(value))
        case Integral():
            return int(value)
        case Real() | Decimal() | date() if value != value:  # NaN and NaT are how pandas says null
            return None
        case Real():
            return float(value)
        case Decimal() | date() | time() | UUID():
            return plain_value(value)
        case Mapping():
            return {_stored(str(key), column): _stored(item, column) for key, item in value.items()}
        case set() | frozenset():
            return sorted((_stored(item, column) for item in value), key=repr)
        case list() | tuple():
            return [_stored(item, column) for item in value]
    if type(value).__module__ == "numpy":
        return _stored(value.tolist(), column)
    raise NotARow(
        f"gave a value of the type {type(value).__name__} for {excerpt(column)}; "
        "give text, a number, a date, a list or a dict (for an element, its .text)"
    )
