"""`format: json`."""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from jmespath.exceptions import JMESPathError

from webscraper_node.extract.checks.error_json import error_body, graphql_error, says_empty
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import read_text, read_utf8
from webscraper_node.extract.rows.json_path import search
from webscraper_node.extract.rows.json_shapes import (
    Keyed,
    Path,
    Shaped,
    ShapeError,
    exploded,
    find_rows,
    flattened,
    has_path,
)
from webscraper_node.extract.rows.json_text import parse_json
from webscraper_node.extract.rows.large_records import compacted_if_large, large_extraction
from webscraper_node.extract.rows.records import ROW_COLUMNS, no_rows, records_extraction
from webscraper_node.model.column_paths import OBJECT_KEY
from webscraper_node.model.column_types import Columns
from webscraper_node.model.compact import is_large
from webscraper_node.model.lean_imports import load_arrow
from webscraper_node.model.records import ByColumn, Record
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed, skipped, unexpected
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import JsonOutput

_NOT_DATA = ("image/", "video/", "audio/", "font/")
EMPTY_LIST = Extraction(note=("empty_list", "the answer is an empty list"))


def reject_data_early(media_type: str, start: bytes) -> Problem | None:
    return (
        skipped("content_type", f"{excerpt(media_type)} is not text")
        if media_type.startswith(_NOT_DATA)
        else None
    )


def read_json(response: Response) -> Any:
    """One document, also as JSONP, or JSON Lines as a list. Raises `ValueError`."""
    if isinstance(response.document, dict | list):
        return response.document
    return parse_json(read_text(response, is_json=True))


def parsed_json(response: Response) -> Any:
    """None if it is not JSON."""
    with suppress(ValueError):
        return read_json(response)
    return None


@dataclass(frozen=True)
class ApiErrors:
    """The errors that an API reports with status 200."""

    path: str | None = None  # `output.error`
    are_guessed: bool = True
    rows: str = ""  # `output.rows`

    def find(self, answer: Any, has_no_rows: bool, is_the_record: bool = True) -> Problem | None:
        if self.path and (error := search(self.path, answer)):
            return unexpected(
                f"output.error gives {excerpt(json.dumps(error, ensure_ascii=False, default=str), 200)}"
            )
        if self.are_guessed and self.rows and not self.path and (problem := graphql_error(answer, self.rows)):
            return problem
        return (
            error_body(answer, has_no_rows) if self.are_guessed and (has_no_rows or is_the_record) else None
        )


@dataclass(frozen=True)
class JsonExtractor:
    rows: str | None
    errors: ApiErrors = ApiErrors()
    header: str | None = None
    explode: Path = ()
    flatten: bool = False
    max_bytes: int = OutputContext().max_bytes

    reject_early = staticmethod(reject_data_early)
    is_light = True

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if not response.body or response.body.isspace():
            return EMPTY_LIST if response.status == 204 else no_rows("no_rows", "the answer is empty")
        # Paging has read the whole answer already, and compares its rows with those of saved pages.
        if is_large(response.body) and not task.page and (result := self._in_pieces(task, response)):
            return result
        try:
            document = read_json(response)
        except ValueError as error:
            sent_as = excerpt(response.media_type or "such")
            return failed("bad_json", f"not JSON, although it was sent as {sent_as}: {error}")
        return self.rows_of([document], task, response)

    def _in_pieces(self, task: Task, response: Response) -> Extraction | Problem | None:
        """None where the answer has to be read whole, which also finds the words for what is wrong with it."""
        load_arrow()
        from webscraper_node.extract.rows.json_columns import read_in_pieces

        data = read_utf8(response, is_json=True)
        if self.explode or not (read := read_in_pieces(data, self.rows, self.errors.path)):
            return None
        document, records = read
        with suppress(ShapeError, RecursionError):
            flat = flattened(Shaped(records, {})) if self.flatten else Shaped(records, {})
            assert isinstance(flat.records, ByColumn)
            result = _with_paths(large_extraction(flat.records.batch, task, response), flat)
            if result.text_hash is not None:
                return self.errors.find(document, False, is_the_record=False) or result
        return None

    def rows_of(self, documents: list[Any], task: Task, response: Response) -> Extraction | Problem:
        """The rows of all documents together. The first one speaks for the answer."""
        document = documents[0]
        try:
            lists = [
                rows for each in documents if (rows := find_rows(each, self.rows, self.header)) is not None
            ]
            found = list(chain.from_iterable(lists)) if lists else None
            paths = {rows.column: OBJECT_KEY for rows in lists[:1] if isinstance(rows, Keyed)}
            result = self._extraction(found or [], paths, task, response)
            has_no_rows = result.text_hash is None
            problem = self.errors.find(document, has_no_rows, is_the_record=self.rows in (None, "*"))
        except ShapeError as error:
            return failed("bad_json", str(error))
        except RecursionError:
            return failed("bad_json", "it is nested too deeply")
        except JMESPathError as error:
            return failed(
                "bad_json", f"output.rows or output.error does not work on this answer: {excerpt(error, 200)}"
            )
        if problem and not (problem.says_missing and found == []):
            return problem
        if found:
            return result
        if found is not None or says_empty(document, self.rows or ""):
            return EMPTY_LIST
        keys = f"; its keys are {excerpt(', '.join(document), 300)}" if isinstance(document, dict) else ""
        return no_rows("no_rows", f"output.rows finds nothing in the answer{keys}")

    def _extraction(
        self, found: list[Record], paths: dict[str, str], task: Task, response: Response
    ) -> Extraction:
        rows = Shaped(found, paths)
        rows = exploded(rows, self.explode, self.max_bytes) if self.explode else rows
        rows = flattened(rows) if self.flatten else rows
        result = _with_paths(compacted_if_large(records_extraction(rows.records, task, response)), rows)
        if not (self.explode and found):
            return result
        if not any(has_path(record, self.explode) for record in found):
            keys = excerpt(", ".join(found[0]), 300)
            result = result._replace(note=("no_list", f"output.explode finds no list; the keys are {keys}"))
        return result._replace(parents=len(found))


def _with_paths(result: Extraction, rows: Shaped) -> Extraction:
    return (
        result._replace(paths={rows.path_of(name): name for name in result.names}) if rows.paths else result
    )


def build(output: "JsonOutput", context: OutputContext) -> JsonExtractor:
    errors = ApiErrors(output.error, context.doubts_answers, output.rows or "")
    explode = tuple(output.explode.split(".")) if output.explode else ()
    return JsonExtractor(output.rows, errors, output.header, explode, output.flatten, context.max_bytes)
