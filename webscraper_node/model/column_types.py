"""Column types, and their spelling in `columns:` and run.json."""

import json
import re
from typing import NamedTuple

SCALAR_KINDS = ("string", "integer", "float", "decimal", "boolean", "date", "timestamp")

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s<>,:"]+|\S')
_MAX_NESTING = 32


class ColumnType(NamedTuple):
    kind: str
    fields: tuple[tuple[str, "ColumnType"], ...] = ()  # a list or a map has one, without a name

    @property
    def item(self) -> "ColumnType":
        return self.fields[0][1]

    def __str__(self) -> str:
        if self.kind == "list":
            return f"list<{self.item}>"
        if self.kind == "map":
            return f"map<string, {self.item}>"
        if self.kind == "struct":
            return f"struct<{', '.join(f'{_quoted(name)}: {type_}' for name, type_ in self.fields)}>"
        return self.kind


Columns = dict[str, ColumnType]

STRING, INTEGER, FLOAT, DECIMAL, BOOLEAN, DATE, TIMESTAMP = map(ColumnType, SCALAR_KINDS)


def list_of(item: ColumnType) -> ColumnType:
    return ColumnType("list", (("", item),))


def map_of(item: ColumnType) -> ColumnType:
    return ColumnType("map", (("", item),))


def struct_of(fields: Columns) -> ColumnType:
    return ColumnType("struct", tuple(fields.items()))


def parse_type(text: str) -> ColumnType:
    tokens = _TOKEN.findall(text)[::-1]
    try:
        parsed = _parse(tokens, _MAX_NESTING)
        if not tokens:
            return parsed
    except (IndexError, ValueError):
        pass
    raise ValueError(
        f"{text!r} is not a type; use {', '.join(SCALAR_KINDS)}, "
        "list<TYPE>, map<string, TYPE> or struct<name: TYPE, ...>"
    )


def _parse(tokens: list[str], room: int) -> ColumnType:
    def expect(*wanted: str) -> str:
        token = tokens.pop().lower()
        if token not in wanted or not room:
            raise ValueError(token)
        return token

    kind = expect(*SCALAR_KINDS, "list", "map", "struct")
    if kind in SCALAR_KINDS:
        return ColumnType(kind)
    expect("<")
    if kind == "struct":
        fields: Columns = {}
        while True:
            token = tokens.pop()
            name = json.loads(token) if token.startswith('"') else token
            if name in fields:
                raise ValueError(name)
            expect(":")
            fields[name] = _parse(tokens, room - 1)
            if expect(",", ">") == ">":
                return struct_of(fields)
    if kind == "map":
        expect("string")
        expect(",")
    item = _parse(tokens, room - 1)
    expect(">")
    return map_of(item) if kind == "map" else list_of(item)


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else json.dumps(name, ensure_ascii=False)
