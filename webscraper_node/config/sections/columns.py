"""`columns`: the pinned schema."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer

from webscraper_node.config.base import Settings, or_only
from webscraper_node.config.sections.row_outputs import Regex
from webscraper_node.model.column_types import parse_type

_SPELLED_OUT = {
    **{"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m", "dd": "%d", "d": "%d"},
    **{"hh": "%H", "h": "%H", ":mm": ":%M", "ss": "%S"},
}


def _as_strptime(format_: str) -> str:
    if "%" not in format_:
        format_ = re.sub(
            "|".join(_SPELLED_OUT), lambda match: _SPELLED_OUT[match[0].lower()], format_, flags=re.I
        )
    try:
        example = datetime.fromisoformat("2001-02-03T04:05:06+00:00")
        is_readable = datetime.strptime(example.strftime(format_), format_).year == example.year
    except (ValueError, re.error):
        is_readable = False
    if not is_readable:
        raise ValueError(
            f"{format_!r} is not a date format with a year; write it like DD/MM/YYYY or '%d/%m/%Y'"
        )
    return format_


def _as_texts(value: Any) -> Any:
    """In YAML a bare null is not text, but here it can only mean the word."""
    return ["null" if item is None else item for item in value] if isinstance(value, list) else [value]


class Column(Settings, title="Column"):
    type: Annotated[str, AfterValidator(lambda text: str(parse_type(text)))] | None = Field(
        None,
        description="string, integer, float, decimal, boolean, date, timestamp, `list<TYPE>`, "
        "`map<string, TYPE>` or `struct<name: TYPE, ...>`. Without it, the type is inferred.",
    )
    from_: str | None = Field(None, alias="from", description="The column's name in the source.")
    format: Annotated[str, AfterValidator(_as_strptime)] | None = Field(
        None, title="Date format", description="Such as `DD/MM/YYYY`, or strptime's `%d/%m/%Y`."
    )
    decimal_mark: Literal[".", ","] | None = Field(
        None,
        description="By default it is inferred from the values, the other columns or the page's language.",
    )
    null_values: Annotated[list[str], BeforeValidator(_as_texts, json_schema_input_type=list[str] | str)] = (
        Field([], description="Texts that mean no value, such as `N/A`, in any letter case.")
    )
    regex: Regex | None = Field(
        None,
        title="Regular expression",
        description="Keep only the first group of this regex, or else its whole match. No match gives null.",
    )
    drop: bool = Field(False, description="Leave this column out of the rows.")

    @model_serializer(mode="wrap")
    def _only_what_is_set(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if value}


PinnedColumn = Annotated[Column, or_only("type", Column)]
