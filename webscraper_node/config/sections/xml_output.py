"""`format: xml`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from webscraper_node.config.base import FORMAT, Settings
from webscraper_node.config.sections.row_outputs import Regex
from webscraper_node.config.traits import OutputTraits
from webscraper_node.text.xml_selectors import check_xml_selector, readings_of

XmlSelector = Annotated[str, AfterValidator(check_xml_selector)]


class XmlField(Settings, title="XML field"):
    xpath: XmlSelector | None = Field(
        None, title="Path", description="A name, a path such as `author/name` or `link/@href`, or any XPath."
    )
    css: XmlSelector | None = Field(
        None, title="CSS selector", description="A CSS selector, instead of a path."
    )
    attribute: str | None = Field(None, description="Take this attribute instead of the text.")
    all: bool = Field(False, title="All matches", description="A list of every match, instead of the first.")
    regex: Regex | None = Field(
        None,
        title="Regular expression",
        description="Keep only the first group of this regex, or else its whole match.",
    )

    @model_validator(mode="after")
    def _has_one_selector(self) -> Self:
        if self.css and self.xpath:
            raise ValueError("has both css and xpath; keep one")
        return self


def _from_selector_alone(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return {"xpath" if readings_of(value)[0].is_xpath else "css": value}


class XmlOutput(Settings, title="XML"):
    format: Annotated[Literal["xml"], FORMAT]
    rows: XmlSelector | None = Field(
        None,
        description="An element's name, as in `item`, or a path. By default a feed's items, or else the whole answer.",
    )
    fields: dict[
        str, Annotated[XmlField, BeforeValidator(_from_selector_alone, json_schema_input_type=str | XmlField)]
    ] = Field({}, description="Without fields, each child and attribute of a row is a column.")

    def traits(self) -> OutputTraits:
        whole_rows = readings_of(self.rows, is_for_rows=True)[-1].text if self.rows else "item, entry"
        return OutputTraits(
            "extract.rows.xml.extractor:build",
            "row",
            "xml",
            guesses_lists=not self.fields,
            whole_rows=whole_rows if self.fields else None,
        )
