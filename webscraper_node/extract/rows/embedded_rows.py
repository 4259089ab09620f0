"""`format: json` with `embedded`: the rows of the JSON inside a page."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import is_html, parse_html, reject_page_early
from webscraper_node.extract.rows import json_rows
from webscraper_node.extract.rows.embedded_json import embedded_values
from webscraper_node.extract.rows.records import ROW_COLUMNS, no_rows
from webscraper_node.model.column_types import Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import JsonOutput


@dataclass(frozen=True)
class EmbeddedExtractor:
    selector: str
    json: json_rows.JsonExtractor

    reject_early = staticmethod(reject_page_early)

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if not is_html(response):
            return no_rows("content_type", "output.embedded reads HTML pages only")
        try:
            values = embedded_values(parse_html(response), self.selector)
        except ValueError as error:
            return failed("bad_json", f"what output.embedded matches cannot be read: {error}")
        if not values:
            return no_rows("no_rows", f"nothing on the page matches output.embedded, {self.selector}")
        return self.json.rows_of(values, task, response)


def build(output: "JsonOutput", context: OutputContext) -> EmbeddedExtractor:
    return EmbeddedExtractor(output.embedded or "", json_rows.build(output, context))
