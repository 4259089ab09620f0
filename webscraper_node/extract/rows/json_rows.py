"""`format: json`."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jmespath.exceptions import JMESPathError

from webscraper_node.extract.checks.error_json import error_body, says_empty
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import read_text
from webscraper_node.extract.rows.json_path import exact_number, search
from webscraper_node.extract.rows.records import RESERVED_NAMES, ROW_COLUMNS, no_rows, records_extraction
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Record
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed, skipped, unexpected
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import JsonOutput

_HALF_A_PAIR = re.compile(r"\\\\|(\\ud[89ab]..\\ud[c-f]..)|(\\ud[89a-f]..)", re.IGNORECASE)
_NOT_DATA = ("image/", "video/", "audio/", "font/")
_UNUSABLE_KEYS = RESERVED_NAMES | {""}
EMPTY_LIST = Extraction(note=("empty_list", "the answer is an empty list"))


def reject_data_early(media_type: str, start: bytes) -> Problem | None:
    return (
        skipped("content_type", f"{excerpt(media_type)} is not text")
        if media_type.startswith(_NOT_DATA)
        else None
    )


_DECODER = json.JSONDecoder(parse_float=exact_number, parse_constant=str, strict=False)


def read_json(response: Response) -> Any:
    """One document, or JSON Lines as a list. Raises `ValueError`."""
    if isinstance(response.document, dict | list):
        return response.document
    text = read_text(response, is_json=True).strip()
    if "\\ud" in text or "\\uD" in text:  # half an emoji, left by a cut, is not text that can be stored
        text = _HALF_A_PAIR.sub(lambda match: r"\ufffd" if match[2] else match[0], text)
    try:
        value, end = _DECODER.raw_decode(text)
        return (
            value
            if end == len(text)
            else [_DECODER.decode(line) for line in text.split("\n") if line.strip()]
        )
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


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

    def find(self, answer: Any, has_no_rows: bool, is_the_record: bool = True) -> Problem | None:
        if self.path and (error := search(self.path, answer)):
            return unexpected(
                f"output.error gives {excerpt(json.dumps(error, ensure_ascii=False, default=str), 200)}"
            )
        return (
            error_body(answer, has_no_rows) if self.are_guessed and (has_no_rows or is_the_record) else None
        )


@dataclass(frozen=True)
class JsonExtractor:
    rows: str | None
    errors: ApiErrors = ApiErrors()

    reject_early = staticmethod(reject_data_early)
    is_light = True

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if not response.body.strip():
            return EMPTY_LIST if response.status == 204 else no_rows("no_rows", "the answer is empty")
        try:
            document = read_json(response)
            found = search(self.rows, document) if self.rows else document
            items = found if isinstance(found, list) else [] if found is None else [found]
            result = records_extraction(list(map(_as_record, items)), task, response)
            has_no_rows = result.text_hash is None
            problem = self.errors.find(document, has_no_rows, is_the_record=not self.rows)
        except JMESPathError as error:
            return failed(
                "bad_json", f"output.rows or output.error does not suit this answer: {excerpt(error, 200)}"
            )
        except ValueError as error:
            sent_as = excerpt(response.media_type or "such")
            return failed("bad_json", f"not JSON, though sent as {sent_as}: {error}")
        if problem and not (problem.says_missing and found == []):
            return problem
        if items:
            return result
        if found is not None or says_empty(document, self.rows or ""):
            return EMPTY_LIST
        keys = f"; its keys are {excerpt(', '.join(document), 300)}" if isinstance(document, dict) else ""
        return no_rows("no_rows", f"output.rows finds nothing in the answer{keys}")


def _as_record(item: Any) -> Record:
    if not isinstance(item, dict):
        return {"value": item}
    if not item.keys().isdisjoint(_UNUSABLE_KEYS):
        return {f"{key}_2" if key in RESERVED_NAMES else key or "_": value for key, value in item.items()}
    return item


def build(output: "JsonOutput", context: OutputContext) -> JsonExtractor:
    return JsonExtractor(output.rows, ApiErrors(output.error, context.doubts_answers))
