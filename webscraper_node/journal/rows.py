"""Inserting many rows at once."""

import sqlite3
from collections.abc import Sequence
from typing import Any

_ROWS_AT_ONCE = 200  # older versions of SQLite take 999 values in a statement


def insert_columns(db: sqlite3.Connection, insert: str, row: str, *columns: Sequence[Any]) -> None:
    """Like `executemany`, which takes twice as long with its statement for each row."""
    width = len(columns)
    values: list[Any] = [None] * (width * len(columns[0]))
    for place, column in enumerate(columns):
        values[place::width] = column
    size = width * _ROWS_AT_ONCE
    whole = len(values) - len(values) % size
    if whole:
        parts = (values[start : start + size] for start in range(0, whole, size))
        db.executemany(f"{insert} VALUES {', '.join([row] * _ROWS_AT_ONCE)}", parts)
    rest = (values[start : start + width] for start in range(whole, len(values), width))
    db.executemany(f"{insert} VALUES {row}", rest)
