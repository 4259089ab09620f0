"""The outputs whose record is a row or a response: table, fields, product, json and payload."""

import re
from collections.abc import Callable
from itertools import count
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from webscraper_node.config.base import FORMAT, Settings, matching
from webscraper_node.config.traits import WHOLE_PAGE, OutputTraits
from webscraper_node.text.criteria import compile_regex, parse_criteria
from webscraper_node.text.selectors import check_css, check_selector, check_xpath, is_xpath


def check_json_path(expression: str) -> str:
    import jmespath

    try:
        jmespath.compile(expression)
    except ValueError:
        raise ValueError(
            f"{expression!r} is not a JMESPath expression; write it like data.items, without $, "
            "and put double quotes around a key with special characters"
        ) from None
    return expression


def _check_regex(pattern: str) -> str:
    return compile_regex(pattern).pattern


def _check_criteria(text: str) -> str:
    parse_criteria(text)
    return text


def _one_or_several(check: Callable[[str], str]) -> AfterValidator:
    def check_each(value: str | list[str]) -> str | list[str]:
        if not value and isinstance(value, list):
            raise ValueError("the list is empty; give at least one selector")
        return check(value) if isinstance(value, str) else list(map(check, value))

    return AfterValidator(check_each)


JsonPath = Annotated[str, AfterValidator(check_json_path)]
Selector = Annotated[str, AfterValidator(check_selector)]
Regex = Annotated[str, AfterValidator(_check_regex)]

_WHOLE_PAGE = WHOLE_PAGE
_IN_EACH_ROW = ("_url", "_row", "_fetched_at")
_ERROR = Field(
    title="Error",
    description="A JMESPath to the API's own error, as in `errors`. An answer fails if it has a value there.",
)


class TableOutput(Settings, title="Table"):
    format: Annotated[Literal["table"], FORMAT]
    criteria: Annotated[str, AfterValidator(_check_criteria)] = Field(
        "", description="Which table, as in `columnname=Price && skiprowcount=1`; by default the first."
    )
    layout: Literal["rows", "cells"] = Field(
        "rows", description="Named, typed columns, or one record for each cell."
    )
    footers: bool = Field(False, description="Also take footer rows, such as totals.")

    def traits(self) -> OutputTraits:
        whole_rows = "table" if parse_criteria(self.criteria).excluded else None
        record: Literal["row", "cell"] = "cell" if self.layout == "cells" else "row"
        return OutputTraits("extract.rows.tables.extractor:build", record, whole_rows=whole_rows)


class PageField(Settings, title="Field"):
    css: Annotated[str | list[str], _one_or_several(check_css)] | None = Field(
        None,
        title="CSS selector",
        description="If you give several, the first that finds a value is used. Without a selector, the "
        "row's own element is used.",
    )
    xpath: Annotated[str | list[str], _one_or_several(check_xpath)] | None = Field(
        None, title="XPath", description="With `rows`, one that starts with `//` looks inside the row."
    )
    json_ld: JsonPath | None = Field(
        None, title="JSON-LD path", description="A value of the page's JSON-LD, as in `Product.offers.price`."
    )
    value: str | None = Field(
        None, title="Constant", description="The same text in every row.", coerce_numbers_to_str=True
    )
    attribute: str | None = Field(
        None, description="Take this attribute instead of the text. URLs become absolute."
    )
    all: bool = Field(False, title="All matches", description="A list of every match, instead of the first.")
    regex: Regex | None = Field(
        None,
        title="Regular expression",
        description="Keep only the first group of this regex, or else its whole match.",
    )
    read_as: Literal["price", "amount", "text"] | None = Field(
        None,
        description="`price` gives what the buyer pays. With `price` or `amount`, a regex reads `£1.2m` as "
        "`£1200000`. `text` does neither. By default, the field's name decides.",
    )

    @model_validator(mode="after")
    def _has_one_selector(self) -> Self:
        if sum(selector is not None for selector in (self.css, self.xpath, self.json_ld)) > 1:
            raise ValueError("has more than one of css, xpath and json_ld; keep one")
        if self.value is not None and self.model_dump(exclude_defaults=True).keys() != {"value"}:
            raise ValueError("a constant value takes no other setting; remove them, or remove value")
        if self.json_ld and self.attribute:
            raise ValueError("attribute does not apply to json_ld; remove it")
        return self


def _from_selector_alone(value: Any) -> Any:
    first = value[0] if value and isinstance(value, list) else value
    return {"xpath" if is_xpath(first) else "css": value} if isinstance(first, str) else value


class FieldsOutput(Settings, title="Fields"):
    format: Annotated[Literal["fields"], FORMAT]
    rows: Selector | None = Field(
        None, description="A CSS or XPath selector; each match is a row. Without it, each page is one row."
    )
    fields: dict[
        str,
        Annotated[
            PageField,
            BeforeValidator(_from_selector_alone, json_schema_input_type=str | list[str] | PageField),
        ],
    ] = Field(min_length=1, description="For each column, a selector or its settings.")

    @field_validator("fields")
    @classmethod
    def _with_free_names(cls, fields: dict[str, PageField]) -> dict[str, PageField]:
        """A field must not be lost under a column that each row gets. It takes a number, as in a table."""

        def free(name: str) -> str:
            return next(each for number in count(2) if (each := f"{name}_{number}") not in fields)

        return {free(name) if name in _IN_EACH_ROW else name: field for name, field in fields.items()}

    @model_validator(mode="after")
    def _reads_something(self) -> Self:
        if all(field.value is not None for field in self.fields.values()):
            raise ValueError("has only constant fields; add one with a selector")
        return self

    def traits(self) -> OutputTraits:
        return OutputTraits(
            "extract.rows.fields:build",
            "row",
            row_selector=self.rows,
            whole_rows=self.rows or _WHOLE_PAGE,
            fields={name: field.value for name, field in self.fields.items()},
        )


class ProductOutput(Settings, title="Product"):
    format: Annotated[Literal["product"], FORMAT]

    def traits(self) -> OutputTraits:
        return OutputTraits("extract.rows.product.extractor:build", "row", whole_rows=_WHOLE_PAGE)


class JsonOutput(Settings, title="JSON, for APIs"):
    format: Annotated[Literal["json"], FORMAT]
    rows: JsonPath | None = Field(
        None,
        description="A JMESPath to the rows, as in `data.items`; by default the whole answer. "
        "`days.*` makes a row of each value of an object, with its key in the column `key`.",
    )
    embedded: Selector | None = Field(
        None,
        description="For JSON inside a page: the script or attribute that holds it, as in `script#__NEXT_DATA__`.",
    )
    explode: Annotated[str, matching(r"[^.\[\]*]+(\.[^.\[\]*]+)*", "name a list, such as lines")] | None = (
        Field(
            None,
            description="A list in each row, as in `lines`. Each item becomes a row, with the columns `lines_NAME`.",
        )
    )
    flatten: bool = Field(False, description="Nested objects become columns, as in `customer_name`.")
    header: JsonPath | None = Field(
        None,
        description="For rows that are lists: a JMESPath to the column names, unless they are beside the rows.",
    )
    error: Annotated[JsonPath | None, _ERROR] = None

    def traits(self) -> OutputTraits:
        is_whole = re.fullmatch(r"[\w.]*\*?", self.rows or "")
        return OutputTraits(
            f"extract.rows.{'embedded_rows' if self.embedded else 'json_rows'}:build",
            "row",
            "html" if self.embedded else "json",
            whole_rows=None if is_whole else self.embedded or self.rows,
            has_json_values=True,
            item_prefix=self.explode and f"{self.explode.replace('.', '_')}_",
        )


class PayloadOutput(Settings, title="Payload"):
    format: Annotated[Literal["payload"], FORMAT]
    error: Annotated[JsonPath | None, _ERROR] = None

    def traits(self) -> OutputTraits:
        return OutputTraits("extract.rows.payload:build", "response", "json", has_json_values=True)
