"""The extractor of `format: python`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import is_html, parse_html
from webscraper_node.extract.html.values.notation import page_notation, with_notation
from webscraper_node.extract.rows.json_rows import EMPTY_LIST, ApiErrors, parsed_json
from webscraper_node.extract.rows.payload import lists_nothing
from webscraper_node.extract.rows.python import response as public
from webscraper_node.extract.rows.python.importing import USERS_ERRORS, described, imported
from webscraper_node.extract.rows.python.rows import NotARow, records_in
from webscraper_node.extract.rows.records import ROW_COLUMNS, no_rows, records_extraction
from webscraper_node.model.column_types import Columns
from webscraper_node.model.user_function import UserFunction
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.python_output import PythonOutput


@dataclass(frozen=True)
class PythonExtractor:
    function: UserFunction
    errors: ApiErrors

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    @staticmethod
    def reject_early(media_type: str, start: bytes) -> None:
        """The function may be able to read anything."""

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if response.status == 204:
            return EMPTY_LIST
        notation = None
        if is_html(response):  # first, since the function may change the page
            response = response._replace(document=(document := parse_html(response)))
            notation = page_notation(document)
        name = f"{self.function.module}:{self.function.name}"
        try:
            records = list(records_in(imported(self.function)(public.Response(response, task.parameters))))
        except NotARow as error:
            return failed("function_error", f"{name} {error}")
        except USERS_ERRORS as error:
            return failed("function_error", described(error, self.function))
        result = records_extraction(records, task, response)
        if result.text_hash is None and (answer := parsed_json(response._replace(document=None))) is not None:
            if problem := self.errors.find(answer, has_no_rows=True):
                return problem
            if not records and lists_nothing(answer):
                return EMPTY_LIST
        return with_notation(result, notation) if records else no_rows("no_rows", f"{name} gave no row")


def build(output: "PythonOutput", context: OutputContext) -> PythonExtractor:
    assert context.function is not None
    return PythonExtractor(context.function, ApiErrors(None, context.doubts_answers))
