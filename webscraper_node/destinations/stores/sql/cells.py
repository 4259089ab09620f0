"""Values on their way into a table, and out of it. Nested ones travel as JSON text."""

import json
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from webscraper_node.columns.convert import to_json
from webscraper_node.destinations.stores.sql.dialect import Cells, Dialect
from webscraper_node.model.column_types import Columns, ColumnType
from webscraper_node.model.records import Batch
from webscraper_node.text.sql import quoted


def cells_of(batches: Iterable[Batch], types: Columns, is_compared: bool) -> Iterator[Cells]:
    for batch in batches:
        yield [
            [
                None if value is None else to_json(_canonical(value, type_) if is_compared else value)
                for value in batch[name]
            ]
            if type_.fields
            else batch[name]
            for name, type_ in types.items()
        ]


def _canonical(value: Any, type_: ColumnType) -> Any:
    """A struct has the fields of all the run's rows, in the order met, and neither is a change of this row."""
    if value is None or not type_.fields:
        return value
    inner = dict(type_.fields)
    if type_.kind == "list":
        return [_canonical(item, inner[""]) for item in value]
    if type_.kind == "map":
        return {key: _canonical(value[key], inner[""]) for key in sorted(value)}
    return {key: _canonical(value[key], inner[key]) for key in sorted(value) if value[key] is not None}


def read_rows(table: Dialect, columns: Columns, where: str = "true") -> Iterator[Sequence[Any]]:
    """JSON is read as text, as a driver would round its decimals."""
    nested = [index for index, type_ in enumerate(columns.values()) if type_.fields]
    selected = (f"CAST({quoted(name)} AS TEXT)" if t.fields else quoted(name) for name, t in columns.items())
    for row in map(list, table.stream(f"SELECT {', '.join(selected)} FROM {table.name} WHERE {where}")):
        for index in nested:
            row[index] = row[index] and json.loads(row[index], parse_float=Decimal)
        yield row
