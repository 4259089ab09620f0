"""A server may give fewer rows on a page than were asked for, and then each step skips some."""

from collections.abc import Iterator

from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    PagePosition,
    Problem,
    Rejection,
    SourceEvent,
    Task,
    failed,
    skipped,
)
from webscraper_node.sources.paging.chains import ROUND, following_task, row_count, row_texts
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.source import SourceContext


class PageSizeCheck:
    def __init__(self, context: SourceContext, pager: Pager) -> None:
        self._scope = context.scope
        self._is_new_row = context.seen("paged_rows")
        self._pager = pager

    def ask(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[Task]:
        """For the rows between the first two pages, if there may be any."""
        size = page.rows if page.number == 2 else row_count(result)
        if page.number > 2 or not (request := self._pager.after_rows(task, page, size)):
            return
        self._count_new_rows(page, result)
        # Such a limit is a round number, and every page but the last reaches it.
        if page.number == 2 and page.names and (row_count(result) == size or size % ROUND == 0):
            following = following_task(task, page._replace(number=1, is_between=True), request)
            if not self._scope.malformed(following, request.url):
                yield following

    def judge(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if row_count(result) and self._count_new_rows(page, result):
            detail = (
                f"the site gives {page.rows:,} rows on a page, so the step skips rows; "
                f"set source.paging.step to {page.rows}"
            )
            yield BrokenChain(page.chain, failed("paging_failed", detail))
        else:
            yield Rejection(task, skipped("last_page", "no rows are missing between the first two pages"))

    def _count_new_rows(self, page: PagePosition, result: Extraction | Problem) -> int:
        rows = row_texts(result, sorted(page.names or result.names)) if isinstance(result, Extraction) else ()
        return sum(self._is_new_row(f"{page.chain} {row}") for row in rows)
