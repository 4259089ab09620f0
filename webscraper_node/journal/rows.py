"""Inserting many rows at once."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

_MAX_VALUES = 999  # in a statement, for older versions of SQLite


def insert_rows(db: sqlite3.Connection, table: str, names: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        insert_columns(db, table, dict(zip(names.split(), zip(*rows, strict=True), strict=True)))


def insert_columns(db: sqlite3.Connection, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
    """`executemany` alone takes twice as long, with its statement for each row and its slow way with None."""
    given = {
        name: column for name, column in columns.items() if column[0] is not None or set(column) != {None}
    }
    width = len(given)
    values: list[Any] = [None] * sum(map(len, given.values()))
    for place, column in enumerate(given.values()):
        values[place::width] = column
    insert, row = f"INSERT INTO {table} ({', '.join(given)}) VALUES ", f"({', '.join('?' * width)})"
    size = _MAX_VALUES - _MAX_VALUES % width
    whole = len(values) - len(values) % size
    if whole:
        parts = (values[start : start + size] for start in range(0, whole, size))
        db.executemany(insert + ", ".join([row] * (size // width)), parts)
    db.executemany(insert + row, zip(*[iter(values[whole:])] * width, strict=True))
