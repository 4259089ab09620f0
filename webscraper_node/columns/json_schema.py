"""Columns in JSON Schema's terms, as records stand in a JSONL file."""

from typing import Any

from webscraper_node.model.column_types import ColumnType

_SCALARS = {
    "string": "string",
    "integer": "integer",
    "float": "number",
    "decimal": "number",
    "boolean": "boolean",
}
_FORMATS = {"date": "date", "timestamp": "date-time"}


def json_schema(type_: ColumnType) -> dict[str, Any]:
    if type_.kind == "list":
        return {"type": ["array", "null"], "items": json_schema(type_.item)}
    if type_.kind == "map":
        return {"type": ["object", "null"], "additionalProperties": json_schema(type_.item)}
    if type_.kind == "struct":
        return {"type": ["object", "null"], "properties": {name: json_schema(t) for name, t in type_.fields}}
    if type_.kind in _FORMATS:
        return {"type": ["string", "null"], "format": _FORMATS[type_.kind]}
    return {"type": [_SCALARS[type_.kind], "null"]}
