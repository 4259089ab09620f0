"""Telling a changed value from one that is only written in another way, now that its column has a wider type."""

import json
from contextlib import suppress
from decimal import Decimal
from typing import Any

from webscraper_node.columns.convert import Spelling, fitter
from webscraper_node.columns.versions import is_version_name
from webscraper_node.model.column_types import STRING, ColumnType

_SPELLINGS = (Spelling(".", day_first=False), Spelling(",", day_first=True))


def is_respelled(name: str, stored: Any, new: Any, earlier: ColumnType) -> bool:
    """Whether `new` would have been stored as `stored` in the earlier type, as `4.50` would as the float 4.5."""
    if stored is None or new is None or stored == new or earlier == STRING:
        return bool(stored == new)
    if earlier.fields:
        return _is_respelled_inside(name, _parsed(stored), _parsed(new), earlier)
    if is_version_name(name) and isinstance(new, str):  # 3.10 comes after 3.1
        return False
    for spelling in _SPELLINGS:
        with suppress(ValueError, OverflowError):
            if fitter(earlier)(stored) == fitter(earlier, spelling)(new):
                return True
    return False


def _is_respelled_inside(name: str, stored: Any, new: Any, earlier: ColumnType) -> bool:
    if isinstance(stored, list) and isinstance(new, list) and len(stored) == len(new):
        return all(is_respelled(name, *pair, earlier.item) for pair in zip(stored, new, strict=True))
    if not (isinstance(stored, dict) and isinstance(new, dict)):
        return False
    inner = dict(earlier.fields)
    return all(
        is_respelled(key, stored.get(key), new.get(key), inner.get(key) or inner.get("") or STRING)
        for key in stored | new
    )


def _parsed(value: Any) -> Any:
    with suppress(ValueError, TypeError):
        return json.loads(value, parse_float=Decimal)
    return value
