"""A server may give fewer rows on a page than were asked for, and then the step skips some."""

from collections.abc import Iterator

from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    PagePosition,
    Problem,
    Rejection,
    RowMarks,
    SourceEvent,
    Task,
    failed,
    skipped,
)
from webscraper_node.sources.paging.chains import ROUND, following_task, row_count
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.paging.row_marks import marks_of
from webscraper_node.sources.source import SourceContext


class PageSizeCheck:
    def __init__(self, context: SourceContext, pager: Pager) -> None:
        self._scope = context.scope
        self._is_new_size = context.seen("paged_sizes")
        self._pager = pager

    def ask(
        self, task: Task, page: PagePosition, result: Extraction | Problem, marks: RowMarks
    ) -> Iterator[Task]:
        """For the rows between the page before and this one, if there may be any."""
        if not (before := page.before) or not before.marks.rows:
            return
        size, rows = before.rows, row_count(result)
        is_complete = not rows and page.least_stated and page.least_stated[0] == page.rows
        # A limit is most often a round number, and every page but the last reaches it.
        is_limit = size % ROUND == 0 or rows == size
        if is_complete or not (is_limit or rows):
            return
        request = self._pager.after_rows(task, page, size)
        # A site that hides rows has many short pages, and a request for each would double the run.
        if request and self._is_new_size(f"{page.chain} {size if is_limit else 'other'}"):
            old = before.marks
            ids = (*old.ids, *marks.ids) if old.ids and (marks.ids or not rows) else ()
            both = before._replace(marks=RowMarks((*old.rows, *marks.rows), ids))
            between = page._replace(number=page.number - 1, is_between=True, before=both)
            following = following_task(task, between, request)
            if not self._scope.malformed(following, request.url):
                yield following

    def judge(
        self, task: Task, page: PagePosition, result: Extraction | Problem, is_new_answer: bool
    ) -> Iterator[SourceEvent]:
        assert page.before
        number, size = page.number - 1, page.before.rows
        if is_new_answer and self._fills_a_gap(page.before.marks, size, result):
            detail = (
                f"the site gives {size:,} rows on page {number}, so the step skips rows; "
                f"set source.paging.step to {size}"
            )
            yield BrokenChain(page.chain, failed("paging_failed", detail))
        else:
            yield Rejection(task, skipped("last_page", f"no rows are missing after page {number}"))

    def _fills_a_gap(self, around: RowMarks, size: int, result: Extraction | Problem) -> bool:
        marks, step = marks_of(result), self._pager.rows_in_a_step()
        known, rows = (
            (set(around.ids), marks.ids) if around.ids and marks.ids else (set(around.rows), marks.rows)
        )
        # It reaches into the next page, so some rows must be known, unless values change with each request.
        if size % ROUND and size + row_count(result) > step and known.isdisjoint(rows):
            return False
        is_exploded = len(rows) != row_count(result)
        return not known.issuperset(rows if is_exploded else rows[: step - size])
