"""Columns and records in Arrow's terms."""

import pyarrow as pa

from webscraper_node.columns.convert import column_fitter
from webscraper_node.columns.numbers import DECIMAL_DIGITS, DECIMAL_PLACES
from webscraper_node.model.column_types import Columns, ColumnType
from webscraper_node.model.records import Batch, Record

_SCALARS = {
    "string": pa.string(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "decimal": pa.decimal128(DECIMAL_DIGITS, DECIMAL_PLACES),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
}


def arrow_schema(columns: Columns) -> pa.Schema:
    return pa.schema({name: arrow_type(type_) for name, type_ in columns.items()})


def arrow_batch(batch: Batch, schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_pydict(batch, schema)


def typed_batch(rows: list[Record], columns: Columns) -> pa.RecordBatch:
    """Stored records, which may lack a column or hold it in a narrower type."""
    batch = {name: column_fitter(type_)([row.get(name) for row in rows]) for name, type_ in columns.items()}
    return arrow_batch(batch, arrow_schema(columns))


def arrow_type(type_: ColumnType) -> pa.DataType:
    if type_.kind == "list":
        return pa.list_(arrow_type(type_.item))
    if type_.kind == "map":
        return pa.map_(pa.string(), arrow_type(type_.item))
    if type_.kind == "struct":
        return pa.struct(arrow_schema(dict(type_.fields)))
    return _SCALARS[type_.kind]
