"""Changing each value inside dicts and lists, at any depth."""

from collections.abc import Callable
from typing import Any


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
