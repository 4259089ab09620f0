"""`mode: merge`: keeping a table in step by key, and leaving the user's own columns alone."""

from collections.abc import Iterable, Mapping, Sequence

from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect
from webscraper_node.errors import RunError
from webscraper_node.model.column_types import ColumnType
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.sql import listed, matching, quoted

_NEW = "webscraper_new"


def merge(
    table: Dialect,
    columns: Mapping[str, ColumnType],
    batches: Iterable[Cells],
    key: Sequence[str],
    scope: Mapping[str, str],
) -> None:
    """`scope` has the columns and values of the rows that this run answers for."""
    table.execute(f"CREATE TEMP TABLE {_NEW} AS SELECT {listed(columns)} FROM {table.name} LIMIT 0")
    table.load(_NEW, columns, batches)
    _check_key(table, key)
    matched = [*key, *scope]
    same = " AND ".join(f"kept.{name} = {_NEW}.{name}" for name in map(quoted, matched))
    changes = ", ".join(f"{quoted(name)} = {_NEW}.{quoted(name)}" for name in columns if name not in matched)
    table.prepare_for_joins(_NEW, key)
    table.execute(
        f"DELETE FROM {table.name} AS kept WHERE {matching(scope)} AND NOT EXISTS (SELECT 1 FROM {_NEW} WHERE {same})"
    )
    table.execute(f"UPDATE {table.name} AS kept SET {changes} FROM {_NEW} WHERE {same}")
    table.execute(
        f"INSERT INTO {table.name} ({listed(columns)}) SELECT {listed(columns, f'{_NEW}.')} FROM {_NEW} "
        f"LEFT JOIN {table.name} AS kept ON {same} WHERE kept.{quoted(key[0])} IS NULL"
    )


def _check_key(table: Dialect, key: Sequence[str]) -> None:
    is_null = " OR ".join(f"{quoted(name)} IS NULL" for name in key)
    query = (
        f"SELECT count(*), {listed(key)} FROM {_NEW} GROUP BY {listed(key)} HAVING count(*) > 1 OR {is_null}"
    )
    for count, *values in table.execute(f"{query} LIMIT 1").fetchall():
        shown = ", ".join(
            f"{name} = {excerpt(repr(value), 80)}" for name, value in zip(key, values, strict=True)
        )
        raise RunError(
            f"destination.key: {count:,} of the records {'has' if count == 1 else 'have'} {shown}; "
            "name columns that always have a value, and that together tell the records apart"
        )
