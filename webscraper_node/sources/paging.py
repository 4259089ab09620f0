"""Paging: from each request of a source on to its next pages, which together are a chain."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import quote, unquote_plus

from webscraper_node.columns.fitting import to_json, to_text
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source
from webscraper_node.urls import with_page
from webscraper_node.values import (
    BrokenChain,
    Extraction,
    Lead,
    Page,
    Problem,
    Refusal,
    Remark,
    Request,
    Task,
    failed,
    skipped,
)


class Pager(Protocol):
    def first(self, task: Task) -> Request: ...

    def next(self, task: Task, page: Page, result: Extraction) -> Request | None:
        """The request for the page after this one, or None if this one says that it is the last."""


@dataclass(frozen=True)
class Stepping:
    start: int
    step: int
    fill: Callable[[Task, int], Request] | None = None  # a template's; a listed URL has `{page}` in it

    def first(self, task: Task) -> Request:
        return self._request(task, task.request, self.start)

    def next(self, task: Task, page: Page, result: Extraction) -> Request | None:
        return self._request(task, page.pattern, self.start + page.number * self.step)

    def _request(self, task: Task, pattern: Request, value: int) -> Request:
        return self.fill(task, value) if self.fill else Request(with_page(pattern.url, value))


class FollowingLinks:
    def first(self, task: Task) -> Request:
        return task.request

    def next(self, task: Task, page: Page, result: Extraction) -> Request | None:
        if result.next_page is None:
            return None
        return page.pattern._replace(url=result.next_page.partition("#")[0])


@dataclass(frozen=True)
class PassingCursor:
    parameter: str

    def first(self, task: Task) -> Request:
        return task.request

    def next(self, task: Task, page: Page, result: Extraction) -> Request | None:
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


class Paged:
    def __init__(self, inner: Source, scope: Scope, pager: Pager, max_pages: int, max_pages_ok: bool) -> None:
        self._inner = inner
        self._scope = scope
        self._pager = pager
        self._max_pages = max_pages
        self._max_pages_ok = max_pages_ok

    def seeds(self) -> Iterator[Lead]:
        for lead in self._inner.seeds():
            yield (
                lead._replace(request=self._pager.first(lead), page=Page(0, 1, lead.request))
                if isinstance(lead, Task)
                else lead
            )

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[Lead]:
        if task.page is None:
            return
        page = task.page._replace(chain=task.page.chain or task.order)
        problem = result if isinstance(result, Problem) else result.remark
        if isinstance(result, Problem) or (problem and problem.outcome == "failed"):
            if problem and page.number > 1:
                yield (
                    _end(task, f"is missing ({problem.detail})")
                    if problem.is_gone
                    else _broken(page, problem)
                )
        elif result.gist is None:
            if page.number > 1:
                yield _end(task, "is empty" + (f" ({problem.detail})" if problem else ""))
        elif not self._scope.first_time(f"chain {page.chain} said {result.gist}"):
            yield _end(task, "repeats an earlier page")
        else:
            yield from self._go_on(task, page, result)

    def _go_on(self, task: Task, page: Page, result: Extraction) -> Iterator[Lead]:
        self._scope.first_time(f"chain {page.chain} asked {task.request.key}")
        request = self._pager.next(task, page, result)
        if request is None:
            yield _last(task, result, f"page {page.number} names no next page")
            return
        if not self._scope.first_time(f"chain {page.chain} asked {request.key}"):
            yield _last(task, result, f"the page after page {page.number} repeats an earlier page")
            return
        following = Task(
            request,
            "page",
            task.depth,
            task.request.url,
            task.parameters,
            page=page._replace(number=page.number + 1),
        )
        problem = self._scope.malformed(following, request.url)
        if page.number >= self._max_pages:
            detail = (
                f"{self._max_pages:,} pages were read, and there may be more; see source.paging.max_pages"
            )
            problem = (skipped if self._max_pages_ok else failed)("max_pages", detail)
        yield Refusal(following, problem) if problem else following
        if problem and not (problem.reason == "max_pages" and self._max_pages_ok):
            yield _broken(page._replace(number=page.number + 1), problem)


def _last(task: Task, result: Extraction, why: str) -> Remark:
    """A ledger line has one reason, and what was left out of the page matters more."""
    reason, *details = result.notice or ["last_page"]
    return Remark(task, reason, ". ".join([*details, why]))


def _end(task: Task, why: str) -> Refusal:
    return Refusal(
        task, skipped("last_page", f"paging stopped, as page {task.page and task.page.number} {why}")
    )


def _broken(page: Page, cause: Problem) -> BrokenChain:
    detail = f"page {page.number} gave {cause.reason}, so none of these pages is kept: {cause.detail}"
    return BrokenChain(page.chain, failed("paging_failed", detail, transient=cause.transient))
