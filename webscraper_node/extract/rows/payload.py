"""`format: payload`: each answer as text."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from webscraper_node.extract.checks.error_pages import reported_error
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import read_text
from webscraper_node.extract.rows.json_rows import EMPTY_LIST, ApiErrors, parsed_json, reject_data_early
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.model.column_types import INTEGER, STRING, TIMESTAMP, Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task, skipped

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.row_outputs import PayloadOutput

_MAX_ERROR_LENGTH = 8192


@dataclass(frozen=True)
class PayloadExtractor:
    errors: ApiErrors

    reject_early = staticmethod(reject_data_early)
    is_light = True

    @property
    def columns(self) -> Columns:
        return {
            "url": STRING,
            "status": INTEGER,
            "content_type": STRING,
            "fetched_at": TIMESTAMP,
            "payload": STRING,
        }

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if response.body.startswith((b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")):
            return skipped("content_type", "binary data is not text")
        text = read_text(response)
        record = {
            "url": task.request.url,
            "status": response.status,
            "content_type": response.media_type or None,
            "fetched_at": response.fetched_at,
            "payload": text,
        }
        is_short = len(text) < _MAX_ERROR_LENGTH
        answer = parsed_json(response) if is_short or self.errors.path else None
        is_empty_list = task.page is not None and is_short and lists_nothing(answer)
        if answer is not None:
            error = self.errors.find(answer, has_no_rows=is_empty_list)
        else:
            error = (
                reported_error(response, task.request.url) if is_short and self.errors.are_guessed else None
            )
        if error:
            return error
        if is_empty_list or response.status == 204:
            return EMPTY_LIST._replace(records=[] if task.page and task.page.number > 1 else [record])
        return Extraction([record], text_hash=hash_of(text) if text.strip() else None)


def lists_nothing(answer: Any) -> bool:
    """Past its last page an API answers `[]`, or an object whose lists are all empty."""
    if not isinstance(answer, dict) or not answer:
        return answer in ([], {})
    lists = [item for item in answer.values() if isinstance(item, list)]
    return (
        bool(lists)
        and not any(lists)
        and not any(isinstance(v, dict) and len(v) > 8 for v in answer.values())
    )


def build(output: "PayloadOutput", context: OutputContext) -> PayloadExtractor:
    return PayloadExtractor(ApiErrors(output.error, context.doubts_answers))
