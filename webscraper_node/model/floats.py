"""A 32-bit float, such as 51.1, reaches Python as 51.099998474121094. It should read as its database shows it."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from webscraper_node.model.records import Record


def with_short_floats(rows: Iterable[Record], types: Mapping[str, str]) -> Iterator[Record]:
    """`types` names each column's type, as DuckDB or Arrow does."""
    words = {name: re.findall(r"\w+", type_.lower()) for name, type_ in types.items()}
    narrow = [name for name in types if "float" in words[name] and "double" not in words[name]]
    return (row | {name: _shortest(row[name]) for name in narrow} for row in rows) if narrow else iter(rows)


def _shortest(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shortest(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_shortest, value))
    for digits in range(1, 10) if isinstance(value, float) else ():
        with suppress(OverflowError):  # rounded up past the largest
            if struct.unpack("<f", struct.pack("<f", short := float(f"{value:.{digits}g}")))[0] == value:
                return short
    return value
