"""A JSON Schema and its form layout, read into one tree that says how each setting is edited."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from webscraper_node.config.export.documents import form_layouts, setting_schemas
from webscraper_node.config.export.unions import types_of

Document = dict[str, Any]
Kind = Literal["text", "number", "boolean", "choice", "words", "list", "map", "group", "union", "any"]


@dataclass(frozen=True)
class Shape:
    kind: Kind
    title: str = ""
    help: str = ""
    default: Any = None
    is_nullable: bool = False
    is_required: bool = False
    widget: str | None = None
    options: Document = field(default_factory=dict)
    choices: tuple[str, ...] = ()
    fields: dict[str, "Shape"] = field(default_factory=dict)  # of a group
    inner: tuple["Shape", ...] = ()  # a union's variants, or the one item of a list or a map
    has_shorthand: bool = False  # a group that may be given as the text of its leading setting

    @property
    def choosing_key(self) -> str | None:
        """The setting whose value tells a union's variants apart."""
        fixed = [[name for name, each in one.fields.items() if len(each.choices) == 1] for one in self.inner]
        return next((name for name in fixed[0] if all(name in names for names in fixed)), None)

    def variant_for(self, value: Any) -> "Shape":
        if key := self.choosing_key:
            choice = str(value.get(key) if isinstance(value, dict) else None).strip().lower()
            return max(
                self.inner, key=lambda v: (choice in v.fields[key].choices, not v.fields[key].is_required)
            )
        if isinstance(value, dict):
            return max(self.inner, key=lambda v: (len(v.fields.keys() & value), v.kind in ("group", "map")))
        kinds = ("words", "list") if isinstance(value, list) else ("words", "text", "number")
        return next((variant for variant in self.inner if variant.kind in kinds), self.inner[0])

    def blank(self) -> Any:
        """The least that tells this shape from its fellow variants."""
        if self.kind == "union":
            return self.inner[0].blank()
        if self.kind == "group":
            needed = {name: each for name, each in self.fields.items() if each.is_required}
            return {name: each.choices[0] if each.choices else None for name, each in needed.items()}
        return [] if self.kind in ("words", "list") else {} if self.kind == "map" else None


@cache
def node_shape() -> Shape:
    schema = setting_schemas()["node"]
    return read_shape(schema, form_layouts()["node"], schema["$defs"])


@cache
def connection_shape() -> Shape:
    schema, layout = setting_schemas()["connections"], form_layouts()["connections"]
    return read_shape(schema["additionalProperties"], layout["additionalProperties"], schema["$defs"])


def read_shape(schema: Document, layout: Document, definitions: Document) -> Shape:
    every = _alternatives(schema, definitions)
    shapes = [_single(each, layout, definitions) for each in every if each.get("type") != "null"]
    kinds = {shape.kind for shape in shapes}
    if kinds == {"words", "text"}:
        shape = next(each for each in shapes if each.kind == "words")
    elif len(shapes) == len(kinds) and kinds - {"words"} == {"text", "group"}:
        shape = replace(next(each for each in shapes if each.kind == "group"), has_shorthand=True)
    elif len(shapes) == 1:
        shape = shapes[0]
    elif "group" in kinds:
        has_words = "words" in kinds
        shape = Shape(
            "union", inner=tuple(each for each in shapes if not (has_words and each.kind == "text"))
        )
    else:
        shape = Shape("text" if kinds <= {"text", "number", "boolean"} else "any")
    is_renamed = shape.kind == "union" and "ui:title" in layout
    return replace(
        shape,
        title=layout["ui:title"] if is_renamed else schema.get("title", shape.title),
        help=schema.get("description", ""),
        default=schema.get("default"),
        is_nullable=len(shapes) < len(every),
        widget=_control(layout),
        options=layout.get("ui:options", {}),
    )


def _control(layout: Document) -> str | None:
    control: str | None = layout.get("ui:options", {}).get("control")
    return control


def _alternatives(schema: Document, definitions: Document) -> list[Document]:
    if "$ref" in schema:
        return _alternatives(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if parts := schema.get("anyOf") or schema.get("oneOf"):
        return [each for part in parts for each in _alternatives(part, definitions)]
    if len(types := types_of(schema)) > 1:  # the first one says how it is typed
        return [schema | {"type": types[0]}, *[{"type": "null"}] * ("null" in types)]
    return [schema]


def _single(schema: Document, layout: Document, definitions: Document) -> Shape:
    title, type_ = schema.get("title", ""), schema.get("type")
    if "enum" in schema or "const" in schema:
        return Shape("choice", title, choices=tuple(filter(None, schema.get("enum") or [schema["const"]])))
    if "properties" in schema:
        order = layout.get("ui:order", [])
        names = sorted(
            schema["properties"], key=lambda name: order.index(name) if name in order else len(order)
        )
        fields = {
            name: replace(
                read_shape(schema["properties"][name], layout.get(name, {}), definitions),
                is_required=name in schema.get("required", ()),
            )
            for name in names
        }
        return Shape("group", title, fields=fields)
    if type_ == "array":
        item = read_shape(schema.get("items") or {}, layout.get("items", {}), definitions)
        if item.kind in ("text", "number", "choice"):
            return Shape("words", title, widget=_control(layout), choices=item.choices)
        return Shape("list", title, inner=(item,))
    if type_ == "object":
        values = schema.get("additionalProperties")
        item = read_shape(
            values if isinstance(values, dict) else {}, layout.get("additionalProperties", {}), definitions
        )
        return Shape("map", title, inner=(item,))
    kinds: dict[Any, Kind] = {"string": "text", "integer": "number", "number": "number", "boolean": "boolean"}
    return Shape(kinds.get(type_, "any"), title)
