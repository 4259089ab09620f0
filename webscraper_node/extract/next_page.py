"""What paging has to know of an answer, whatever its output format: the next page, the total and its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from turbohtml import Document, Element

from webscraper_node.extract.checks.error_json import has_key
from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import is_html, parse_html
from webscraper_node.extract.link_header import find_link
from webscraper_node.extract.pager.finder import DISABLED, find_pager
from webscraper_node.extract.rows.fields import select
from webscraper_node.extract.rows.hidden_rows import only_hidden
from webscraper_node.extract.rows.json_counts import stated_in
from webscraper_node.extract.rows.json_path import search
from webscraper_node.extract.rows.json_rows import parsed_json, read_json
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import resolve

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.paging import Paging

_WHOLE_NUMBER = re.compile(r"\d{1,3}(?:[,.'\s]\d{3})+(?!\d)|\d{1,18}")


@dataclass(frozen=True)
class NextLink:
    selector: str | None

    def read(self, response: Response) -> tuple[Any, bool]:
        """The next page, and whether the answer has a place for one."""
        header = response.headers.get("link", "")
        if self.selector is None and (url := find_link(header, "next", response.final_url)):
            return url, True
        if not isinstance(document := response.document, Document):
            return None, any(find_link(header, end, response.final_url) for end in ("first", "last"))
        matches = select(document, self.selector or "link[rel~=next i], a[rel~=next i]")
        for match in matches:
            if isinstance(match, Element):
                link = match.closest("[href]") or match.select_one("a[href]")
                match = link.attr("href") if link and not link.closest(DISABLED) else None
            if isinstance(match, str) and match.strip() and not match.strip().startswith("#"):
                return Resolver(document, response.final_url)[match.strip()], True
        if self.selector is None and not matches and (pager := find_pager(document, response.final_url)):
            return pager.next_url, bool(pager.next_url) or pager.is_last
        return None, bool(matches)


@dataclass(frozen=True)
class NextInJson:
    path: str
    is_cursor: bool

    def read(self, response: Response) -> tuple[Any, bool]:
        document = read_json(response) if response.body.strip() else None
        found = search(self.path, document)
        if found is None or found is False or found == "":
            return None, found is not None or has_key(document, self.path)
        if not isinstance(found, str) and not (self.is_cursor and not isinstance(found, dict | bool)):
            raise ValueError(f"json_path gives {found!r}")
        return (found if self.is_cursor else resolve(response.final_url, str(found)) or found), True


@dataclass(frozen=True)
class WithPaging:
    inner: Extractor
    next_page: NextLink | NextInJson | None  # None if the pages are counted
    total: str | None
    is_json: bool
    whole_rows: str | None

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        """The answer is looked at first, since the output changes the page as it reads."""
        reads_json = (
            self.is_json or isinstance(self.next_page, NextInJson) or response.media_type.endswith("json")
        )
        document = parsed_json(response) if reads_json else response.document
        if document is None and is_html(response):
            document = parse_html(response)
        response = response._replace(document=document)
        try:
            next_page, has_place = self.next_page.read(response) if self.next_page else (None, False)
            total = _total_in(response, self.total) if self.total else None
        except ValueError as error:
            result = self.inner.extract(task, response)
            trouble = failed(
                "bad_next_page", f"source.paging does not work on this answer: {excerpt(error, 200)}"
            )
            return result if isinstance(result, Problem) else trouble
        rows = _rows_in(document, self.whole_rows) if self.whole_rows else ""
        result = self.inner.extract(task, response)
        if isinstance(result, Problem):
            return result
        if task.page and task.page.known:
            return only_hidden(result, task.page.known)
        if self.is_json and (result.names or not result.records):
            stated = stated_in(document, response.headers, result.parents or len(result.records))
            result = result._replace(
                stated_rows=stated.rows, stated_at=stated.place, says_more=stated.has_more
            )
            has_place = has_place if self.next_page else stated.is_whole
        rows_hash = (
            hash_of(f"{result.text_hash} {rows}")
            if rows and result.text_hash is not None
            else result.text_hash
        )
        says_last = has_place and next_page is None
        return result._replace(next_page=next_page, says_last=says_last, total=total, rows_hash=rows_hash)


def _total_in(response: Response, place: str) -> int | None:
    """The largest number there, as in `1 to 20 of 1,497`."""
    kind, _, name = place.partition(":")
    if kind.lower() == "header":
        found = response.headers.get(name.strip().lower())
    elif isinstance(response.document, Document):
        found = next((getattr(match, "text", match) for match in select(response.document, place)), None)
    else:
        found = search(place, response.document)
    if isinstance(found, int | float) and not isinstance(found, bool):
        return int(found)
    numbers = _WHOLE_NUMBER.findall(found) if isinstance(found, str) else []
    return max((int(re.sub(r"\D", "", number)) for number in numbers), default=None)


def _rows_in(document: Any, selector: str) -> str:
    """Not the whole answer, which may repeat the page's number or give the time."""
    if isinstance(document, Document):
        return " ".join(match.text for match in select(document, selector) if isinstance(match, Element))
    return max(map(repr, _lists_in(document)), key=len, default=repr(document))


def _lists_in(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _lists_in(item)


def with_paging(inner: Extractor, paging: "Paging", is_json: bool, whole_rows: str | None) -> WithPaging:
    next_page: NextLink | NextInJson | None = None
    if paging.method != "step" and paging.json_path:
        next_page = NextInJson(paging.json_path, is_cursor=paging.method == "cursor")
    elif paging.method == "next_link":
        next_page = NextLink(paging.selector)
    return WithPaging(inner, next_page, paging.total, is_json, whole_rows)
