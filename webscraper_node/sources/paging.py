"""Paging: from each request of a source on to its next pages, which together are a chain.

A chain gives all its pages or none. It ends only where the site says so.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Protocol

from webscraper_node.config.sections.paging import Paging
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PageList,
    PagePosition,
    Problem,
    Rejection,
    Request,
    SourceEvent,
    Task,
    failed,
    skipped,
    unexpected,
)
from webscraper_node.sources.pagers import Pager
from webscraper_node.sources.source import Source, SourceContext
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.plurals import counted

_ROUND = 5


class EarlierPaging(Protocol):
    """How the last run with the same settings went."""

    def records_of(self, task: Task) -> int: ...

    def page_after(self, task: Task) -> str | None:
        """The URL of the next page, if that gave records."""

    def ended_otherwise(self, task: Task, why: str) -> bool:
        """It found an end of the pages on this host, and none for this cause."""

    def knew_the_pager(self, task: Task) -> bool:
        """It read this page without a warning of a missing link."""


class Paged:
    def __init__(
        self,
        inner: Source,
        context: SourceContext,
        pager: Pager,
        rules: Paging,
        earlier: EarlierPaging,
        is_trusting: bool,
    ) -> None:
        """With `is_trusting`, a named page that lacks the rows is taken for the end."""
        self._inner = inner
        self._scope = context.scope
        self._is_new_request, self._is_new_answer = (
            context.seen("paged_requests"),
            context.seen("paged_answers"),
        )
        self._is_new_row = context.seen("paged_rows")
        self._with_gaps: dict[int, BrokenChain] = {}
        self._pager = pager
        self._rules = rules
        self._earlier = earlier
        self._is_trusting = is_trusting

    def seeds(self) -> Iterator[SourceEvent]:
        for event in self._inner.seeds():
            if isinstance(event, PageList) and not event.problem:
                yield from map(self._first_page, event.tasks())
            else:
                yield self._first_page(event) if isinstance(event, Task) else event

    def _first_page(self, task: Task) -> Task:
        return task._replace(request=self._pager.first(task), page=PagePosition(0, 1, task.request))

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if task.page is None:
            return iter(())
        page = task.page._replace(chain=task.page.chain or task.order)
        if page.chain in self._with_gaps:  # this page was on its way when that was found
            return iter([self._with_gaps[page.chain]])
        if page.is_between:
            return self._between_pages(task, page, result)
        if page.last_row is not None:
            return self._after_the_end(task, page, result)
        return chain(self._judge(task, page, result), self._check_page_size(task, page, result))

    def _judge(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if isinstance(result, Problem):
            return self._without_rows(task, page, result)
        if result.total is not None:
            page = page._replace(totals=(min(totals := (*page.totals, result.total)), max(totals)))
        problem = result.problem or _other_columns(page, result)
        if not problem and result.text_hash is None and result.records and not result.note:
            problem = skipped("no_rows", "the page has nothing that the output reads")
        if problem and (page.number > 1 or result.next_page is None):
            return self._without_rows(task, page, problem)
        if result.text_hash is not None and (repeat := self._if_repeated(task, page, result)):
            return repeat
        return self._go_on(task, page, result)

    def _without_rows(self, task: Task, page: PagePosition, problem: Problem) -> Iterator[SourceEvent]:
        is_missing = problem.is_gone or problem.says_missing
        if page.number == 1:
            return  # its own line in the ledger says why
        if not (is_missing or problem.meaning.may_end_paging):
            yield _broken(page, problem)
        elif self._pager.counts or (self._is_trusting and not is_missing):
            why = f"is {'missing' if is_missing else 'empty'} ({problem.detail})"
            yield from self._end_before(task, page, why, is_certain=problem.is_gone)
        else:
            detail = f"page {page.number - 1} names it as the next, but {problem.detail}"
            yield from _fail(task, page, problem if problem.is_gone else unexpected(detail))

    def _if_repeated(
        self, task: Task, page: PagePosition, result: Extraction
    ) -> Iterator[SourceEvent] | None:
        said = f"{page.chain} {result.rows_hash}"
        has_new_rows = self._is_new_answer(said)
        has_new_next = self._is_new_answer(f"{said} {result.next_page!r}")
        if has_new_rows or (has_new_next and not self._pager.counts and _may_be_equal_by_chance(result)):
            return None
        # Past the end, some sites give the last page again.
        is_last_again = result.rows_hash == page.last_hash and (
            task.request.repeat or (self._pager.follows_links and has_new_next and page.number > 2)
        )
        if self._pager.counts or is_last_again:
            return self._end_at_repeat(task, page, result)
        detail = (
            "it repeats an earlier page, so the site may ignore the cursor or the page; check source.paging"
        )
        return _fail(task, page, unexpected(detail))

    def _go_on(self, task: Task, page: PagePosition, result: Extraction) -> Iterator[SourceEvent]:
        is_empty = result.text_hash is None
        self._is_new_request(f"{page.chain} {task.request.key}")
        request = None if is_empty and self._pager.counts else self._pager.next(task, page, result)
        if request and self._pager.may_scroll and request.key == task.request._replace(repeat=0).key:
            request = None if is_empty else request._replace(repeat=task.request.repeat + 1)
        if not is_empty:
            names = page.names or result.names
            page = page._replace(
                rows=page.rows + _count(result),
                names=names,
                last_hash=result.rows_hash,
            )
        if request is None and is_empty and page.number > 1:
            yield from self._end_before(task, page, "is empty", is_certain=True)
        elif request is None:
            yield from self._end_with(task, page, result)
        elif self._is_new_request(f"{page.chain} {request.key}"):
            yield from self._ask(task, page, request)
        elif self._pager.follows_links:
            yield _last(task, result, f"the page after page {page.number} repeats an earlier page")
            yield from self._check_total(page)
            yield from self._check_earlier_next(task, page, result)
        else:
            yield _broken(page, unexpected("it gives the cursor of an earlier page"))

    def _ask(self, task: Task, page: PagePosition, request: Request) -> Iterator[SourceEvent]:
        following, rules = _following(task, page, request), self._rules
        if page.number >= rules.max_pages:
            detail = (
                f"{rules.max_pages:,} pages were read, and there may be more; see source.paging.max_pages"
            )
            if rules.max_pages_ok:
                yield Rejection(following, skipped("max_pages", detail))
                return
            problem: Problem | None = failed("max_pages", f"{detail}, or set source.paging.max_pages_ok=true")
        else:
            problem = self._scope.malformed(following, request.url)
        yield from (
            _fail(following, page._replace(number=page.number + 1), problem) if problem else [following]
        )

    def _end_at_repeat(self, task: Task, page: PagePosition, result: Extraction) -> Iterator[SourceEvent]:
        """A cache may repeat a page in the middle of a list, so the one after it is always asked for."""
        request = None if task.request.repeat else self._pager.next(task, page, result)
        is_new = request and self._is_new_request(f"check {page.chain} {request.key}")
        return self._end_before(task, page, "repeats an earlier page", False, request if is_new else None)

    def _end_before(
        self, task: Task, page: PagePosition, why: str, is_certain: bool, check: Request | None = None
    ) -> Iterator[SourceEvent]:
        """This page is past the end, unless the last run or the answer to `check` shows otherwise."""
        had_records = self._earlier.records_of(task)
        if had_records and not is_certain and self._earlier.ended_otherwise(task, why):
            yield from _fail(task, page, unexpected(f"it gave records in the last run, and now it {why}"))
            return
        yield Rejection(task, skipped("last_page", f"paging stopped, as page {page.number} {why}"))
        yield from self._check_total(page)
        if check and not page.totals:
            following = _following(task, page._replace(last_row=""), check)
            if not self._scope.malformed(following, check.url):
                yield following
        elif had_records and self._pager.counts and (request := self._pager.next(task, page, Extraction())):
            following = _following(task, page._replace(last_row=""), request)
            if self._earlier.records_of(following):
                yield following

    def _end_with(self, task: Task, page: PagePosition, result: Extraction) -> Iterator[SourceEvent]:
        """This page names no next one."""
        may_lack_its_link = (
            self._pager.follows_links and not result.says_last and result.text_hash is not None
        )
        if (
            may_lack_its_link
            and page.number == 1
            and not page.totals
            and not self._earlier.knew_the_pager(task)
        ):
            detail = "the first page has no link to a next one; if there are more pages, check source.paging"
            yield _last(task, result, detail, "no_next_link")
        elif result.text_hash is not None:
            yield _last(task, result, f"page {page.number} names no next page")
        yield from self._check_total(page)
        if may_lack_its_link:
            yield from self._check_earlier_next(task, page, result)

    def _check_earlier_next(
        self, task: Task, page: PagePosition, result: Extraction
    ) -> Iterator[SourceEvent]:
        """A full page that led on in the last run may only have lost its link."""
        is_full = len(result.records) >= self._earlier.records_of(task)
        if is_full and not page.totals and (url := self._earlier.page_after(task)):
            yield _following(task, page._replace(last_row=_last_row(result)), page.pattern._replace(url=url))

    def _after_the_end(
        self, task: Task, page: PagePosition, result: Extraction | Problem
    ) -> Iterator[SourceEvent]:
        """If this page has rows of its own, the end was a false one."""
        if (
            isinstance(result, Extraction)
            and result.text_hash is not None
            and self._is_new_answer(f"{page.chain} {result.rows_hash}")
            and _last_row(result) != page.last_row
        ):
            detail = f"it seemed to be the end, but page {page.number} still has rows; check source.paging"
            yield _broken(page._replace(number=page.number - 1), unexpected(detail))
        else:
            yield Rejection(task, skipped("last_page", f"page {page.number} is past the end"))

    def _check_page_size(
        self, task: Task, page: PagePosition, result: Extraction | Problem
    ) -> Iterator[SourceEvent]:
        """A server may give fewer rows on a page than were asked for, and then each step skips some."""
        if page.number > 2 or self._rules.total or self._is_trusting:
            return
        size = page.rows if page.number == 2 else _count(result)
        if not (request := self._pager.after_rows(task, page, size)):
            return
        self._count_new_rows(page, result)
        # Such a limit is a round number, and every page but the last reaches it.
        if page.number == 2 and page.names and (_count(result) == size or size % _ROUND == 0):
            following = _following(task, page._replace(number=1, is_between=True), request)
            if not self._scope.malformed(following, request.url):
                yield following

    def _between_pages(
        self, task: Task, page: PagePosition, result: Extraction | Problem
    ) -> Iterator[SourceEvent]:
        if _count(result) and self._count_new_rows(page, result):
            detail = (
                f"the site gives {page.rows:,} rows on a page, so the step skips rows; "
                f"set source.paging.step to {page.rows}"
            )
            yield self._with_gaps.setdefault(
                page.chain, BrokenChain(page.chain, failed("paging_failed", detail))
            )
        else:
            yield Rejection(task, skipped("last_page", "no rows are missing between the first two pages"))

    def _count_new_rows(self, page: PagePosition, result: Extraction | Problem) -> int:
        rows = _values(result, sorted(page.names or result.names)) if isinstance(result, Extraction) else ()
        return sum(self._is_new_row(f"{page.chain} {row}") for row in rows)

    def _check_total(self, page: PagePosition) -> Iterator[SourceEvent]:
        """A list may grow or shrink while it is read, so any count between its totals is right."""
        if not self._rules.total or (page.totals and page.totals[0] <= page.rows <= page.totals[1]):
            return
        if not page.totals:
            if not page.rows:
                return
            detail = f"source.paging.total, {self._rules.total}, finds no number in the answers"
        else:
            detail = f"the pages gave {counted(page.rows, 'row')}, but the site says that there are {page.totals[1]:,}"
            detail += self._pager.advice_on_total(page)
        yield BrokenChain(page.chain, failed("paging_failed", detail))


def _following(task: Task, page: PagePosition, request: Request) -> Task:
    page = page._replace(number=page.number + 1)
    return Task(request, "page", task.depth, task.request.url, task.parameters, page=page)


def _other_columns(page: PagePosition, result: Extraction) -> Problem | None:
    if page.names and result.names and set(page.names).isdisjoint(result.names):
        if not result.records:
            return skipped("no_table", f"it says {excerpt(', '.join(result.names))!r}")
        return unexpected(
            f"it has none of the columns of the first page; it has {excerpt(', '.join(result.names))}"
        )
    return None


def _count(result: Extraction | Problem) -> int:
    """The rows as the site counts them."""
    if isinstance(result, Problem) or result.text_hash is None:
        return 0
    return result.parents or len(result.records)


def _values(result: Extraction, names: Sequence[str] = ()) -> list[str]:
    return [repr([record.get(name) for name in names or result.names]) for record in result.records]


def _last_row(result: Extraction) -> str:
    return _values(result)[-1] if result.names else repr(result.text_hash)


def _may_be_equal_by_chance(result: Extraction) -> bool:
    return bool(result.names) and len(set(_values(result))) == 1


def _last(task: Task, result: Extraction, why: str, reason: str = "last_page") -> LedgerNote:
    """A ledger line has one reason, and what was left out of the page matters more."""
    own, *details = result.note or [reason]
    return LedgerNote(task, own if reason == "last_page" else reason, ". ".join([*details, why]))


def _fail(task: Task, page: PagePosition, problem: Problem) -> Iterator[SourceEvent]:
    yield _broken(page, problem)
    yield Rejection(task, problem)


def _broken(page: PagePosition, cause: Problem) -> BrokenChain:
    return BrokenChain(page.chain, chain_failure(page.number, cause))


def chain_failure(number: int, cause: Problem) -> Problem:
    detail = f"page {number} gave {cause.reason}, so none of these pages is kept: {cause.detail}"
    return failed("paging_failed", detail, transient=cause.transient)
