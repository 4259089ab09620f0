"""`format: files`: the bytes of each answer, and a record that describes them."""

import hashlib
import re
from dataclasses import dataclass
from email.message import Message
from email.utils import collapse_rfc2231_value
from typing import TYPE_CHECKING
from urllib.parse import unquote

from webscraper_node.extract.checks.error_json import error_body
from webscraper_node.extract.checks.error_pages import KEEP_SUCH_ANSWERS
from webscraper_node.extract.checks.wrong_files import ending_of, is_office_html, is_page, wrong_file
from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import read_text
from webscraper_node.extract.rows.json_rows import parsed_json
from webscraper_node.extract.rows.records import hash_of, no_rows
from webscraper_node.model.column_types import INTEGER, STRING, Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task, skipped, unexpected
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.files_output import FilesOutput

_SUFFIX = re.compile(r"(?:\.tar)?\.[a-z0-9]{1,10}\Z")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_SCRIPT_SUFFIXES = (".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".cfm", ".do")
_XML_ERROR = re.compile(rb"\W{0,9}(?:\?xml[^>]*>\s*<)?Error(?:Response)?[\s>]")  # as object stores send
_A_MESSAGE = 8192  # bytes
_LONGEST_NAME = 255


@dataclass(frozen=True)
class FilesExtractor:
    context: OutputContext

    @property
    def columns(self) -> Columns:
        return {
            "url": STRING,
            "name": STRING,
            "content_type": STRING,
            "bytes": INTEGER,
            "sha256": STRING,
            "path": STRING,
        }

    @staticmethod
    def reject_early(media_type: str, start: bytes) -> Problem | None:
        return None

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if self.context.doubts_answers and (problem := _error_in(task.request.url, response)):
            return problem
        if not response.body:
            return no_rows("no_rows", "the answer is empty")
        name = _name_of(task.request.url, response)
        suffix = _suffix_of(name)
        if is_page(response) and not self._wants_page(response, suffix):
            return skipped("content_type", "it is a page, and not a file")
        file = response.file
        digest = file.sha256 if file else hashlib.sha256(response.body).hexdigest()
        path = f"files/{digest}{suffix}"  # nothing else that the server says reaches the path
        record = {
            "url": task.request.url,
            "name": name or None,
            "content_type": response.media_type or None,
            "bytes": file.size if file else len(response.body),
            "sha256": digest,
            "path": path,
        }
        return Extraction([record], text_hash=hash_of(digest), file_name=path)

    def _wants_page(self, response: Response, suffix: str) -> bool:
        is_attached = response.headers.get("content-disposition", "").lower().startswith("attachment")
        is_asked_for = suffix in _PAGE_SUFFIXES and not self.context.follows_links
        return is_attached or is_asked_for or is_office_html(suffix[1:], response)


def _error_in(url: str, response: Response) -> Problem | None:
    if problem := wrong_file(ending_of(url), response):
        return problem
    if response.file or len(response.body) > _A_MESSAGE:
        return None
    if _XML_ERROR.match(response.body):
        return unexpected(
            f"the answer is an error: {excerpt(read_text(response), 200)!r}. {KEEP_SUCH_ANSWERS}"
        )
    answer = parsed_json(response) if response.body.lstrip().startswith(b"{") else None
    return error_body(answer, False) if answer else None


def _name_of(url: str, response: Response) -> str:
    """The server's name for it, or else the end of its address. It is safe to print, and has no folder."""
    header = Message()
    header["content-disposition"] = response.headers.get("content-disposition", "")
    stated = [value for key, value in header.get_params([], "content-disposition") if key == "filename"]
    stated.sort(key=lambda value: not isinstance(value, tuple))  # `filename*` goes first (RFC 6266)
    in_address = [
        _last_part(unquote(each.partition("?")[0].partition("#")[0])) for each in (response.final_url, url)
    ]
    in_address.sort(key=lambda name: not _suffix_of(name))
    names = [*(_last_part(collapse_rfc2231_value(value)) for value in stated), *in_address]
    return next(filter(None, names), "")


def _last_part(path: str) -> str:
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", path)[-1].replace("\xa0", " "))).strip()
    return name[-_LONGEST_NAME:] if name.strip(".") else ""


def _suffix_of(name: str) -> str:
    suffix = _SUFFIX.search(name.lower())
    return suffix[0] if suffix and suffix[0] not in _SCRIPT_SUFFIXES else ""


def build(output: "FilesOutput", context: OutputContext) -> FilesExtractor:
    return FilesExtractor(context)
