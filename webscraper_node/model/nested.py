"""Changing each value inside dicts and lists, at any depth."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any

_PLAIN = {type(None), str, int, float, bool, date, Decimal}


def map_leaves(
    value: Any, change: Callable[[Any], Any], change_key: Callable[[Any], Any] | None = None
) -> Any:
    if isinstance(value, dict):
        return {
            change_key(k) if change_key else k: map_leaves(v, change, change_key) for k, v in value.items()
        }
    return (
        [map_leaves(item, change, change_key) for item in value] if isinstance(value, list) else change(value)
    )


def map_strings(value: Any, change: Callable[[str], Any], with_keys: bool = False) -> Any:
    return map_leaves(
        value, lambda leaf: change(leaf) if isinstance(leaf, str) else leaf, change if with_keys else None
    )


def plain(value: Any) -> Any:
    return value if type(value) is list and _are_plain_rows(value) else map_leaves(value, plain_value, str)


def _are_plain_rows(rows: list[Any]) -> bool:
    """Most are, and looking at each value by itself takes several times as long."""
    return (
        set(map(type, rows)) == {dict}
        and set(map(type, chain.from_iterable(rows))) <= {str}
        and set(map(type, chain.from_iterable(map(dict.values, rows)))) <= _PLAIN
    )


def plain_value(value: Any) -> Any:
    """A value from a database, a file or the user's code, as one that can be saved: a UUID becomes its text."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, tuple):
        return plain(list(value))
    if isinstance(value, datetime):
        moment = datetime.combine(value.date(), value.time(), value.tzinfo)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value.isoformat() if isinstance(value, time) else str(value)
