"""A table inside a transaction, and what each database does its own way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from webscraper_node.config.sections.destination import Table
from webscraper_node.model.column_types import ColumnType
from webscraper_node.text.sql import quoted

Cells = Sequence[Sequence[Any]]  # a batch, column by column, with nested values as JSON text

FEWER_COLUMNS = "choose fewer under `output`, or publish to files"

# By the type's name in the database. A `number` is an exact one whose size is not ours to judge.
_KINDS = {
    "json": r"jsonb?",
    "decimal": r"decimal_text|decimal\(38,9\)",
    "number": r"(numeric|decimal)[\d(), ]*",
    "integer": r"u?(tiny|small|big|huge)?int(eger|\d)?",
    "float": r"double( precision)?|real|float",
    "string": r"text|(var)?char(acter)?( varying)?[\d() ]*",
    "boolean": r"bool(ean)?",
    "date": r"date",
    "timestamp": r"(timestamp|datetime)[\w ]*",
}


def kind_of(type_: ColumnType) -> str:
    return "json" if type_.fields else type_.kind


class Dialect(ABC):
    TYPES: ClassVar[Mapping[str, str]]
    BEGIN: ClassVar[str] = "BEGIN"
    IS_ALIKE: ClassVar[str] = "IS NOT DISTINCT FROM"
    MAX_NAME_BYTES: ClassVar[int] = 1000
    MAX_COLUMNS: ClassVar[int | None] = None
    RESERVED: ClassVar[tuple[str, ...]] = ()

    def __init__(self, connection: Any, table: Table) -> None:
        self.connection = connection
        self.parts = table.parts(str)
        self.remarks: list[str] = []

    @property
    def name(self) -> str:
        return ".".join(map(quoted, self.parts))

    def execute(self, statement: str) -> Any:
        return self.connection.execute(statement)

    def begin(self) -> None:
        self.execute(self.BEGIN)

    def stream(self, query: str) -> Iterator[Sequence[Any]]:
        cursor = self.execute(query)
        while rows := cursor.fetchmany(1000):
            yield from rows

    def has_rows(self, condition: str = "true") -> bool:
        return bool(self.execute(f"SELECT 1 FROM {self.name} WHERE {condition} LIMIT 1").fetchall())

    def kinds(self) -> dict[str, str | None]:
        """Each column's kind, or None for a type that is left to the database. Empty if there is no table."""
        return {
            name: next(
                (kind for kind, names in _KINDS.items() if re.fullmatch(names, declared.lower())), None
            )
            for name, declared in self.declared().items()
        }

    def create(self, columns: Mapping[str, ColumnType]) -> None:
        definitions = (f"{quoted(name)} {self.TYPES[kind_of(type_)]}" for name, type_ in columns.items())
        self.execute(f"CREATE TABLE {self.name} ({', '.join(definitions)})")

    def add(self, column: str, type_: ColumnType) -> None:
        self.execute(f"ALTER TABLE {self.name} ADD COLUMN {quoted(column)} {self.TYPES[kind_of(type_)]}")

    def alter(self, column: str, old: ColumnType, new: ColumnType) -> None:
        """By way of text, as a direct cast from a float rounds."""
        name, type_ = quoted(column), self.TYPES[kind_of(new)]
        self.execute(f"ALTER TABLE {self.name} ALTER COLUMN {name} TYPE {type_} USING {name}::text::{type_}")

    @abstractmethod
    def prepare_for_joins(self, temporary: str, key: Sequence[str]) -> None:
        """Whatever keeps a merge from comparing every row with every other."""

    @abstractmethod
    def declared(self) -> dict[str, str]:
        """The type of each column, in the database's words."""

    @abstractmethod
    def load(self, into: str, columns: Mapping[str, ColumnType], batches: Iterable[Cells]) -> None: ...
