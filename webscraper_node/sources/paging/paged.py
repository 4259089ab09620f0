"""A source whose pages lead on to their next ones, and the signs that a list has ended."""

from collections.abc import Iterator

from webscraper_node.config.sections.paging import Paging
from webscraper_node.model.reasons import COUNT_AGREES
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    PageBefore,
    PageList,
    PagePosition,
    Problem,
    Rejection,
    Request,
    RowMarks,
    SourceEvent,
    Task,
    failed,
    skipped,
    unexpected,
)
from webscraper_node.sources.paging.chains import (
    EarlierPaging,
    broken_at,
    following_task,
    last_note,
    row_count,
    row_texts,
)
from webscraper_node.sources.paging.moved_rows import MovedRowsCheck, ReadPage
from webscraper_node.sources.paging.page_size import PageSizeCheck
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.paging.repeats import RepeatCheck
from webscraper_node.sources.paging.row_marks import marks_of
from webscraper_node.sources.paging.same_page import judge_same_page
from webscraper_node.sources.paging.totals import TotalCheck, stated_rows
from webscraper_node.sources.source import Source, SourceContext
from webscraper_node.text.excerpts import excerpt


class Paged:
    def __init__(
        self,
        inner: Source,
        context: SourceContext,
        pager: Pager,
        rules: Paging,
        earlier: EarlierPaging,
        read_page: ReadPage,
        is_trusting: bool,
    ) -> None:
        """With `is_trusting`, a named page that lacks the rows is taken for the end."""
        self._inner = inner
        self._scope = context.scope
        self._is_new_request, self._is_new_answer = (
            context.seen("paged_requests"),
            context.seen("paged_answers"),
        )
        self._page_size = PageSizeCheck(context, pager)
        self._moved_rows = MovedRowsCheck(pager, read_page)
        self._repeats = RepeatCheck(pager)
        self._totals = TotalCheck(pager, rules, earlier, is_trusting)
        self._broken: dict[int, BrokenChain] = {}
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
            return
        page = task.page._replace(chain=task.page.chain or task.order)
        for event in self._events(task, page, result):
            if isinstance(event, BrokenChain):
                self._broken[page.chain] = event
            yield event

    def _events(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if page.last_row is not None:
            yield from self._after_the_end(task, page, result)
        elif page.chain in self._broken:  # this page was on its way when that was found
            yield self._broken[page.chain]
        elif page.is_between:
            yield from self._page_size.judge(task, page, result, self._is_unseen(page, result))
        elif page.known:
            yield from self._moved_rows.judge(task, page, result)
        elif self._is_trusting:
            yield from self._judge(task, page, result, RowMarks())
        else:
            names_no_next = isinstance(result, Extraction) and result.next_page is None
            is_alone = page.number == 1 and names_no_next and not self._pager.counts
            marks = RowMarks() if is_alone else marks_of(result)
            yield from self._moved_rows.ask(task, page, result)
            yield from self._judge(task, page, result, marks)
            yield from () if self._rules.total else self._page_size.ask(task, page, result, marks)

    def _is_unseen(self, page: PagePosition, result: Extraction | Problem) -> bool:
        """It has rows, and is not an earlier page again."""
        if isinstance(result, Problem) or result.text_hash is None:
            return False
        return self._is_new_answer(f"{page.chain} {result.rows_hash}")

    def _judge(
        self, task: Task, page: PagePosition, result: Extraction | Problem, marks: RowMarks
    ) -> Iterator[SourceEvent]:
        if isinstance(result, Problem):
            return self._without_rows(task, page, result)
        page = self._totals.noted(page, result)
        problem = result.problem or _other_columns(page, result)
        if not problem and result.text_hash is None and result.records and not result.note:
            problem = skipped("no_rows", "the page has nothing that the output reads")
        if problem and (page.number > 1 or result.next_page is None):
            return self._without_rows(task, page, problem)
        if result.text_hash is not None and (repeat := self._if_repeated(task, page, result)):
            return repeat
        return self._go_on(task, page, result, marks)

    def _without_rows(self, task: Task, page: PagePosition, problem: Problem) -> Iterator[SourceEvent]:
        is_missing = problem.is_gone or problem.says_missing
        if page.number == 1:
            return  # its own line in the ledger says why
        if not (is_missing or problem.meaning.may_end_paging):
            yield broken_at(page, problem)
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

    def _go_on(
        self, task: Task, page: PagePosition, result: Extraction, marks: RowMarks
    ) -> Iterator[SourceEvent]:
        is_empty = result.text_hash is None
        self._is_new_request(f"{page.chain} {task.request.key}")
        request = None if is_empty and self._pager.counts else self._pager.next(task, page, result)
        if request and self._pager.may_scroll and request.key == task.request._replace(repeat=0).key:
            request = None if is_empty else request._replace(repeat=task.request.repeat + 1)
        if not is_empty:
            page, withdrawals = self._repeats.without_overlap(task, page, result, marks)
            yield from withdrawals
            names = page.names or result.names
            page = page._replace(
                rows=page.rows + row_count(result),
                names=names,
                last_hash=result.rows_hash,
                first_rows=page.first_rows or row_count(result),
                before=PageBefore(task.order, row_count(result), stated_rows(result), marks),
            )
        if request is None and is_empty and page.number > 1:
            yield from self._end_before(task, page, "is empty", is_certain=True, says_more=result.says_more)
        elif request is None:
            yield from self._end_with(task, page, result)
        elif self._is_new_request(f"{page.chain} {request.key}"):
            yield from self._ask(task, page, request)
        elif self._pager.follows_links:
            yield last_note(task, result, f"the page after page {page.number} repeats an earlier page")
            yield from self._at_the_end(task, page)
            yield from self._check_earlier_next(task, page, result)
        else:
            yield broken_at(page, unexpected("it gives the cursor of an earlier page"))

    def _ask(self, task: Task, page: PagePosition, request: Request) -> Iterator[SourceEvent]:
        following, rules = following_task(task, page, request), self._rules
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
        if page.number == 2 and self._pager.counts and not self._is_trusting:
            verdict = judge_same_page(task, page, result, self._pager, self._totals)
            if isinstance(verdict, Problem):
                yield from _fail(task, page, verdict)
                return
            yield from [verdict] if verdict else ()
        yield from self._end_before(task, page, "repeats an earlier page", False, request if is_new else None)

    def _at_the_end(self, task: Task, page: PagePosition, says_more: bool = False) -> list[SourceEvent]:
        """One verdict. A failure goes before a warning, and repeats explain a wrong count."""
        verdicts = [*self._repeats.at_the_end(task, page), *self._totals.at_the_end(task, page, says_more)]
        return sorted(verdicts, key=lambda each: not isinstance(each, BrokenChain))[:1]

    def _end_before(
        self,
        task: Task,
        page: PagePosition,
        why: str,
        is_certain: bool,
        check: Request | None = None,
        says_more: bool = False,
    ) -> Iterator[SourceEvent]:
        """This page is past the end, unless the last run or the answer to `check` shows otherwise."""
        had_records = self._earlier.records_of(task)
        if had_records and not is_certain and self._earlier.ended_otherwise(task, why):
            yield from _fail(task, page, unexpected(f"it gave records in the last run, and now it {why}"))
            return
        yield Rejection(task, skipped("last_page", f"paging stopped, as page {page.number} {why}"))
        yield from self._at_the_end(task, page, says_more)
        if check and not page.totals:
            following = following_task(task, page._replace(last_row=""), check)
            if not self._scope.malformed(following, check.url):
                yield following
        elif had_records and self._pager.counts and (request := self._pager.next(task, page, Extraction())):
            following = following_task(task, page._replace(last_row=""), request)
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
            yield last_note(task, result, detail, "no_next_link")
        elif result.text_hash is not None:
            agreed = COUNT_AGREES * self._totals.agrees(page)
            yield last_note(task, result, f"page {page.number} names no next page{agreed}")
        yield from self._at_the_end(task, page, result.says_more)
        # The ledger has no cursor that was sent in a body.
        is_in_url = self._pager.follows_links or page.pattern.body is None
        if is_in_url and result.text_hash is not None and not self._totals.agrees(page):
            yield from self._check_earlier_next(task, page, result)

    def _check_earlier_next(
        self, task: Task, page: PagePosition, result: Extraction
    ) -> Iterator[SourceEvent]:
        """A full page that led on in the last run may only have lost its link or its cursor."""
        is_full = len(result.records) >= self._earlier.records_of(task)
        if (
            is_full
            and not page.totals
            and (url := self._earlier.page_after(task))
            and url != task.request.url
        ):
            yield following_task(
                task, page._replace(last_row=_last_row(result)), page.pattern._replace(url=url)
            )

    def _after_the_end(
        self, task: Task, page: PagePosition, result: Extraction | Problem
    ) -> Iterator[SourceEvent]:
        """If this page has rows of its own, the end was a false one."""
        if (
            isinstance(result, Extraction)
            and self._is_unseen(page, result)
            and _last_row(result) != page.last_row
        ):
            detail = f"it seemed to be the end, but page {page.number} still has rows; check source.paging"
            yield broken_at(page._replace(number=page.number - 1), unexpected(detail))
        else:
            yield Rejection(task, skipped("last_page", f"page {page.number} is past the end"))


def _other_columns(page: PagePosition, result: Extraction) -> Problem | None:
    if page.names and result.names and set(page.names).isdisjoint(result.names):
        if not result.records:
            return skipped("no_table", f"it says {excerpt(', '.join(result.names))!r}")
        return unexpected(
            f"it has none of the columns of the first page; it has {excerpt(', '.join(result.names))}"
        )
    return None


def _last_row(result: Extraction) -> str:
    return row_texts(result)[-1] if result.names else repr(result.text_hash)


def _may_be_equal_by_chance(result: Extraction) -> bool:
    return bool(result.names) and len(set(row_texts(result))) == 1


def _fail(task: Task, page: PagePosition, problem: Problem) -> Iterator[SourceEvent]:
    yield broken_at(page, problem)
    yield Rejection(task, problem)
