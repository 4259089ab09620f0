"""SQLite, which keeps dates and decimals as text and cannot alter a column."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from webscraper_node.columns.convert import fitter, to_text
from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect, kind_of
from webscraper_node.errors import StorageError
from webscraper_node.model.column_types import ColumnType
from webscraper_node.text.sql import listed, quoted

_AS_TEXT = ("decimal", "date", "timestamp")


class Sqlite(Dialect):
    # A type whose name lacks TEXT would have its decimals turned into floats.
    TYPES: ClassVar[Mapping[str, str]] = {
        **{"string": "TEXT", "integer": "INTEGER", "float": "REAL", "decimal": "DECIMAL_TEXT"},
        **{"boolean": "BOOLEAN", "date": "DATE", "timestamp": "TIMESTAMP", "json": "JSON"},
    }
    MAX_COLUMNS = 2000
    BEGIN = "BEGIN IMMEDIATE"
    IS_ALIKE = "IS"

    def prepare_for_joins(self, temporary: str, key: Sequence[str]) -> None:
        self.execute(f"CREATE INDEX {temporary}_key ON {temporary} ({listed(key)})")

    def declared(self) -> dict[str, str]:
        return dict(self.connection.execute("SELECT name, type FROM pragma_table_info(?)", self.parts[-1:]))

    def alter(self, column: str, old: ColumnType, new: ColumnType) -> None:
        """The table is made again from its own definition, with its indexes and triggers. Views find it by name."""
        declared = self.declared()
        query = "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql NOT NULL ORDER BY type != 'table'"
        table, *dependents = (sql for (sql,) in self.connection.execute(query, self.parts[-1:]))
        spellings = "|".join(map(re.escape, (quoted(column), f"`{column}`", f"[{column}]", column)))
        table, found = re.subn(
            rf"([(,]\s*(?:--.*\n\s*)*(?:{spellings})\s*){re.escape(declared[column])}",
            rf"\1{self.TYPES[kind_of(new)]}",
            table,
            count=1,
            flags=re.IGNORECASE,
        )
        if not found:
            raise StorageError(
                f"destination.table: the column {column} has to become {new}; change it by hand"
            )
        read, fit = fitter(old), fitter(new)
        self.connection.create_function(
            "widened", 1, lambda value: value if old.fields else _stored(fit(read(value)), new)
        )
        values = ", ".join(
            f"widened({quoted(name)})" if name == column else quoted(name) for name in declared
        )
        for statement in (
            f"CREATE TEMP TABLE webscraper_copy AS SELECT {listed(declared)} FROM {self.name}",
            f"DROP TABLE {self.name}",
            table,
            f"INSERT INTO {self.name} ({listed(declared)}) SELECT {values} FROM webscraper_copy",
            "DROP TABLE webscraper_copy",
            *dependents,
        ):
            self.execute(statement)

    def load(self, into: str, columns: Mapping[str, ColumnType], batches: Iterable[Cells]) -> None:
        statement = f"INSERT INTO {into} ({listed(columns)}) VALUES ({', '.join('?' * len(columns))})"
        for batch in batches:
            stored = (
                [_stored(value, type_) for value in values] if type_.kind in _AS_TEXT else values
                for type_, values in zip(columns.values(), batch, strict=True)
            )
            self.connection.executemany(statement, zip(*stored, strict=True))


def _stored(value: Any, type_: ColumnType) -> Any:
    return to_text(value) if value is not None and type_.kind in _AS_TEXT else value
