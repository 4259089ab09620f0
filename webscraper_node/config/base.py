"""What every group of settings has in common."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetCoreSchemaHandler,
    Tag,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, PydanticCustomError

from webscraper_node.model.nested import map_leaves

SHAPES_DATA = object()
"""Marks a setting that changes what the dataset holds, as opposed to how fast or where it arrives."""

TAKES_SECRETS = object()
"""Marks a setting whose text may hold `${VAR}`."""

CHOOSING_KEYS = ("method", "format", "type")
"""The settings that pick one variant of a section."""

SettingPath = tuple[str | int, ...]

_COMMA_OUTSIDE_BRACKETS = re.compile(r"""(?:"[^"]*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|[^,\n])+""")


METHOD = Field(title="Scrape method", description="How pages are found.")
FORMAT = Field(title="Output format", description="What a record holds.")


class Bare(str):
    """Text that was typed without quotes."""


def as_typed(value: Any) -> Any:
    """A value of JSON's, as it would be read from a node file."""
    return map_leaves(
        value,
        lambda leaf: Bare(str(leaf).lower().removesuffix(".0")) if isinstance(leaf, int | float) else leaf,
    )


def _text_needs_no_quotes(schema: Any) -> None:
    """We read `30` and `true` as text where text is wanted, but whoever applies the schema has read them as YAML."""
    if isinstance(schema, dict) and schema.get("type") == "string" and not schema.keys() & {"enum", "const"}:
        schema["type"] = ["string", "number", "boolean"]
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        _text_needs_no_quotes(inner)


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        serialize_by_alias=True,
        json_schema_extra=_text_needs_no_quotes,
        field_title_generator=lambda name, _: name.replace("_", " ").strip().capitalize(),
    )

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, data: Any) -> Any:
        """Choices may be in any letter case, and a key left empty keeps its default."""
        if not isinstance(data, dict):
            return data
        cleaned = {}
        for key, value in data.items():
            if field := cls.model_fields.get(key):
                if value is None and not is_nullable(field):
                    continue
                if isinstance(value, str) and value.strip().lower() in choices_in(field.annotation):
                    value = value.strip().lower()
            cleaned[key] = value
        return cleaned


def _flatten(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) not in (Literal, list, dict):
        for argument in get_args(annotation):
            yield from _flatten(argument)


def is_nullable(field: FieldInfo) -> bool:
    return type(None) in _flatten(field.annotation)


def choices_in(annotation: Any) -> list[str]:
    literals = (part for part in _flatten(annotation) if get_origin(part) is Literal)
    return [choice for literal in literals for choice in get_args(literal)]


def choices_of(model: type[BaseModel]) -> list[tuple[str, str]]:
    """The setting that picks this variant, with each value that does."""
    fields = model.model_fields
    return [
        (key, choice)
        for key in CHOOSING_KEYS
        if key in fields
        for choice in choices_in(fields[key].annotation)
    ]


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """By the names that are typed."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def setting_error(path: SettingPath, message: str) -> PydanticCustomError:
    """An error found by looking at a whole model, to be reported at one of its settings."""
    return PydanticCustomError("setting", "{message}", {"path": path, "message": message})


def models_in(annotation: Any) -> list[type[Settings]]:
    """The groups of settings that a field can hold."""
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return [annotation]
    return [model for argument in get_args(annotation) for model in models_in(argument)]


def is_marked(field: FieldInfo, mark: object) -> bool:
    return any(item is mark for item in field.metadata)


def variant_tag(name: str) -> str:
    """Pydantic puts a union's tag in an error's path; the brackets tell it from a setting."""
    return f"<{name}>"


@dataclass(frozen=True)
class ChosenBy:
    """Marks a union whose variant is picked by one of its settings."""

    key: str
    default: str | None = None

    def __get_pydantic_core_schema__(self, union: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        models = {choices_in(model.model_fields[self.key].annotation)[0]: model for model in get_args(union)}
        tagged = reduce(or_, (Annotated[model, Tag(variant_tag(choice))] for choice, model in models.items()))
        discriminator = Discriminator(
            self._choose,
            custom_error_type="variant",
            custom_error_message="{key} must be one of {choices}",
            custom_error_context={"key": self.key, "choices": ", ".join(models)},
        )
        return handler.generate_schema(Annotated[tagged, discriminator])

    def _choose(self, value: Any) -> str:
        choice = dict(value).get(self.key) if isinstance(value, dict | Settings) else None
        return variant_tag(str(self.default if choice is None else choice).strip().lower())


def matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not valid; {advice}")
        return text

    return AfterValidator(check)


def or_one_text(split: Callable[[str], list[str]]) -> BeforeValidator:
    """Lets a list be typed as one piece of text."""

    def as_list(value: Any) -> Any:
        if not isinstance(value, str | list):
            return value
        items: list[Any] = []
        for item in [value] if isinstance(value, str) else value:
            if isinstance(item, str):
                items += [part.strip() for part in split(item) if part.strip()]
            elif item is not None:
                items.append(item)
        return items

    return BeforeValidator(as_list, json_schema_input_type=list[str] | str)


def or_only(name: str, model: type[Settings]) -> BeforeValidator:
    """Lets a group be typed as the text of one of its settings."""
    return BeforeValidator(
        lambda value: {name: value} if isinstance(value, str) else value, json_schema_input_type=str | model
    )


COMMA_SEPARATED = or_one_text(_COMMA_OUTSIDE_BRACKETS.findall)

Words = Annotated[list[str], COMMA_SEPARATED]
