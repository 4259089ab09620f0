"""Pydantic's unions, rewritten so that a form can draw them. What a schema accepts stays the same.

A form shows a menu for each `anyOf`, and labels its entries by their titles.
"""

from typing import Any

Schema = dict[str, Any]

_UNIONS = ("anyOf", "oneOf")
_TITLES = {"array": "List", "object": "Names and values", "null": "None"}
_SCALARS = ("string", "number", "integer", "boolean", "null")  # a form draws the first that it finds


def simplified(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    if any(key in schema for key in _UNIONS):
        return _union(schema)
    if (
        "const" in schema
    ):  # react-jsonschema-form fills in a default when a variant is chosen, but not a constant
        own = {key: value for key, value in schema.items() if key != "const"}
        return own | {"enum": [schema["const"]], "default": schema["const"]}
    parts = {key: simplified(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    for key in schema.keys() & {"properties", "$defs"}:
        parts[key] = {name: simplified(each) for name, each in schema[key].items()}
    return schema | parts


def types_of(schema: Schema) -> list[str]:
    type_ = schema.get("type", [])
    return type_ if isinstance(type_, list) else [type_]


def _union(schema: Schema) -> Schema:
    own = {key: value for key, value in schema.items() if key not in _UNIONS}
    options = [simplified(option) for part in _parts(schema) for option in _flattened(part)]
    types = {type_ for option in options for type_ in types_of(option)}
    if all(option.get("type") for option in options) and types <= set(_SCALARS):
        merged = {key: value for option in options for key, value in option.items()}
        if "enum" in merged:
            merged["enum"] = [*merged["enum"], *[None] * ("null" in types)]
        return merged | own | {"type": [type_ for type_ in _SCALARS if type_ in types]}
    # Only groups exclude one another: an empty list, for one, fits several options.
    key = "oneOf" if "oneOf" in schema and all("$ref" in option for option in options) else "anyOf"
    return own | {key: list(map(_titled, options))}


def _parts(schema: Schema) -> list[Schema]:
    return [part for key in _UNIONS for part in schema.get(key, ())]


def _flattened(option: Schema) -> list[Schema]:
    if not (parts := _parts(option)):
        return [option]
    shared = {key: value for key, value in option.items() if key not in _UNIONS}
    options = [shared | each for part in parts for each in _flattened(part)]
    for each in options:
        if "title" in shared and "string" in types_of(each):
            each["title"] = f"{shared['title']}, as one text"
    return options


def _titled(option: Schema) -> Schema:
    return option if "$ref" in option else {"title": _TITLES.get(types_of(option)[0], "Text"), **option}
