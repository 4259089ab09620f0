"""DuckDB: loading from Arrow."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect
from webscraper_node.model.column_types import STRING, ColumnType
from webscraper_node.text.sql import listed, literal, quoted


class DuckDb(Dialect):
    TYPES: ClassVar[Mapping[str, str]] = {
        **{"string": "VARCHAR", "integer": "BIGINT", "float": "DOUBLE", "decimal": "DECIMAL(38,9)"},
        **{"boolean": "BOOLEAN", "date": "DATE", "timestamp": "TIMESTAMPTZ", "json": "JSON"},
    }

    def prepare_for_joins(self, temporary: str, key: Sequence[str]) -> None:
        """It joins by hashing."""

    def declared(self) -> dict[str, str]:
        return dict(self._catalog("column_name, data_type FROM duckdb_columns()"))

    def alter(self, column: str, old: ColumnType, new: ColumnType) -> None:
        """DuckDB alters no column of a table that has an index."""
        indexes = self._catalog("schema_name, index_name, sql FROM duckdb_indexes()")
        for *name, _ in indexes:
            self.execute(f"DROP INDEX {'.'.join(map(quoted, name))}")
        super().alter(column, old, new)
        for *_, statement in indexes:
            self.execute(statement)

    def load(self, into: str, columns: Mapping[str, ColumnType], batches: Iterable[Cells]) -> None:
        import pyarrow as pa

        from webscraper_node.columns.arrow import arrow_schema

        schema = arrow_schema(
            {f"c{index}": STRING if t.fields else t for index, t in enumerate(columns.values())}
        )
        for batch in batches:
            self.connection.register("webscraper_batch", pa.record_batch(list(batch), schema))
            self.execute(f"INSERT INTO {into} ({listed(columns)}) SELECT * FROM webscraper_batch")

    def _catalog(self, selection: str) -> Any:
        """With literals, as DuckDB imports pandas to bind a value."""
        parts = map(literal, self.parts)
        schema, name = ["current_schema()", *parts][-2:]
        return self.execute(
            f"SELECT {selection} WHERE database_name = current_database() "
            f"AND lower(schema_name) = lower({schema}) AND lower(table_name) = lower({name})"
        ).fetchall()
