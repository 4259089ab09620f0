"""The ways to make the request for the next page."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import quote, unquote_plus

from webscraper_node.columns.convert import to_json, to_text
from webscraper_node.config.sections.paging import Paging
from webscraper_node.model.values import Extraction, PagePosition, Request, Task
from webscraper_node.text.urls import with_page


class Pager(ABC):
    counts: ClassVar[bool] = False  # it counts the pages, and the site does not name them
    follows_links: ClassVar[bool] = False
    may_scroll = False  # an answer that names its own request as the next may mean it

    def first(self, task: Task) -> Request:
        return task.request

    @abstractmethod
    def next(self, task: Task, page: PagePosition, result: Extraction) -> Request | None:
        """The request for the page after this one, or None if this one says that it is the last."""

    def after_rows(self, task: Task, page: PagePosition, rows: int) -> Request | None:
        """The request that starts after this many rows of the page before, if this one may start later."""
        return None

    def rows_in_a_step(self, has_overlapped: bool = False) -> int:
        """How far each page starts after the last, if the pages are asked for by an offset. Otherwise 0."""
        return 0

    def advice_on_total(self, page: PagePosition) -> str:
        """What may be the cause of a wrong number of rows."""
        return f"; page {page.number} names no further page"


@dataclass(frozen=True)
class Stepping(Pager):
    start: int
    step: int
    fill: Callable[[Task, int], Request] | None = None  # a template's; a listed URL has `{page}` in it

    counts = True

    def first(self, task: Task) -> Request:
        return self._request(task, task.request, self.start)

    def next(self, task: Task, page: PagePosition, result: Extraction) -> Request | None:
        return self._request(task, page.pattern, self.start + page.number * self.step)

    def after_rows(self, task: Task, page: PagePosition, rows: int) -> Request | None:
        is_short_of_an_offset = self.start in (0, 1) and 1 < rows < self.step
        offset = self.start + (page.number - 2) * self.step + rows
        return self._request(task, page.pattern, offset) if is_short_of_an_offset else None

    def rows_in_a_step(self, has_overlapped: bool = False) -> int:
        return self.step if self.step > 1 or (self.step == 1 and has_overlapped) else 0

    def advice_on_total(self, page: PagePosition) -> str:
        return (
            f"; source.paging.step is {self.step}, and it must be 1 for page numbers, or the rows on a page for "
            "offsets. The site may give fewer rows on a page than were asked for"
        )

    def _request(self, task: Task, pattern: Request, value: int) -> Request:
        return self.fill(task, value) if self.fill else Request(with_page(pattern.url, value))


@dataclass(frozen=True)
class FollowingLinks(Pager):
    may_scroll: bool
    follows_links = True

    def next(self, task: Task, page: PagePosition, result: Extraction) -> Request | None:
        if result.next_page is None:
            return None
        return page.pattern._replace(url=result.next_page.partition("#")[0])


@dataclass(frozen=True)
class PassingCursor(Pager):
    parameter: str
    may_scroll = True

    def advice_on_total(self, page: PagePosition) -> str:
        return f"; page {page.number} gives no further cursor"

    def next(self, task: Task, page: PagePosition, result: Extraction) -> Request | None:
        request, cursor = page.pattern, result.next_page
        if cursor is None:
            return None
        path, _, query = request.url.partition("?")
        if request.body is None or self.parameter in map(_name_of, query.split("&")):
            return request._replace(url=f"{path}?{self._in_query(query, cursor)}")
        if not request.body.startswith(b"{"):
            return request._replace(body=self._in_query(request.body.decode(), cursor).encode())
        holder = body = json.loads(request.body)
        *parents, name = self.parameter.split(".")
        for parent in parents:
            holder[parent] = dict(holder.get(parent) or {})
            holder = holder[parent]
        holder[name] = cursor
        return request._replace(body=to_json(body).encode())

    def _in_query(self, query: str, cursor: Any) -> str:
        others = [pair for pair in query.split("&") if pair and _name_of(pair) != self.parameter]
        return "&".join([*others, f"{quote(self.parameter, safe='')}={quote(to_text(cursor), safe='')}"])


def _name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def pager_for(paging: Paging, fill: Callable[[Task, int], Request] | None) -> Pager:
    if paging.method == "step":
        return Stepping(paging.start, paging.step, fill)
    if paging.method == "cursor":
        return PassingCursor(paging.parameter)
    return FollowingLinks(bool(paging.json_path))
