"""`format: json` and `format: payload`."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jmespath.exceptions import JMESPathError

from webscraper_node.column_types import INTEGER, STRING, TIMESTAMP, Columns
from webscraper_node.extract.json_path import exact_number, search
from webscraper_node.extract.media import read_text
from webscraper_node.extract.rows import RESERVED_NAMES, ROW_COLUMNS, gist_of, no_rows, records_extraction
from webscraper_node.records import Record
from webscraper_node.values import Extraction, Problem, Response, Task, failed, skipped

_HALF_A_PAIR = re.compile(r"\\\\|(\\ud[89ab]..\\ud[c-f]..)|(\\ud[89a-f]..)", re.IGNORECASE)
_NOT_DATA = ("image/", "video/", "audio/", "font/")
_UNUSABLE_KEYS = RESERVED_NAMES | {""}
_MAX_EMPTY_LENGTH = 4096


def screen_data(media_type: str, start: bytes) -> Problem | None:
    return (
        skipped("content_type", f"{media_type:.100} is not text")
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


@dataclass(frozen=True)
class JsonExtractor:
    rows: str | None

    screen = staticmethod(screen_data)

    @property
    def columns(self) -> Columns:
        return ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if not response.body.strip():
            return no_rows("no_rows", "the answer is empty")
        try:
            document = read_json(response)
            found = search(self.rows, document) if self.rows else document
        except JMESPathError as error:
            return failed("bad_json", f"output.rows does not suit this answer: {error!s:.200}")
        except ValueError as error:
            return failed(
                "bad_json", f"not JSON, though sent as {response.media_type or 'such':.100}: {error}"
            )
        if found is None:
            keys = f"; its keys are {', '.join(document):.300}" if isinstance(document, dict) else ""
            return no_rows("no_rows", f"output.rows finds nothing in the answer{keys}")
        items = found if isinstance(found, list) else [found]
        return records_extraction(list(map(_as_record, items)), task, response)


def _as_record(item: Any) -> Record:
    if not isinstance(item, dict):
        return {"value": item}
    if not item.keys().isdisjoint(_UNUSABLE_KEYS):
        return {f"{key}_2" if key in RESERVED_NAMES else key or "_": value for key, value in item.items()}
    return item


class PayloadExtractor:
    screen = staticmethod(screen_data)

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
        is_empty = not text.strip() or (task.page is not None and _lists_nothing(text))
        return Extraction([record], gist=None if is_empty else gist_of(text))


def _lists_nothing(text: str) -> bool:
    """Past its last page an API answers `[]`, or an object whose lists are all empty."""
    with suppress(ValueError, RecursionError):
        if len(text) < _MAX_EMPTY_LENGTH:
            value = json.loads(text)
            lists = (
                [item for item in value.values() if isinstance(item, list)] if isinstance(value, dict) else []
            )
            return not value or (
                bool(lists)
                and not any(lists)
                and not any(isinstance(v, dict) and len(v) > 8 for v in value.values())
            )
    return False
