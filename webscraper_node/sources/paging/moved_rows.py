"""Rows move between the pages of a list that changes while it is read. The site's count of them shows when.

If it falls, the page before is read again for the rows that moved to it.
"""

from collections.abc import Callable, Iterator, Sequence

from webscraper_node.extract.rows.hidden_rows import known_rows
from webscraper_node.model.records import Record
from webscraper_node.model.values import (
    Extraction,
    LedgerNote,
    PagePosition,
    Problem,
    Rejection,
    SourceEvent,
    Task,
    skipped,
)
from webscraper_node.sources.paging.chains import broken_at
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.paging.totals import stated_rows
from webscraper_node.text.plurals import counted

ReadPage = Callable[[int], tuple[Task, Sequence[Record]]]  # by its order


class MovedRowsCheck:
    def __init__(self, pager: Pager, read_page: ReadPage) -> None:
        self._pager = pager
        self._read_page = read_page

    def ask(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[SourceEvent]:
        before, now = page.before, stated_rows(result)
        if isinstance(result, Problem) or not (before and before.stated and now) or task.request.repeat:
            return
        deleted = before.stated - now
        counts_the_rest = deleted == before.rows and not self._pager.counts
        if deleted <= 0 or counts_the_rest or result.problem:
            return
        earlier, rows = self._read_page(before.order)
        if not (rows and earlier.page):
            return
        again = earlier.page._replace(chain=page.chain, known=known_rows(rows, result.records, deleted))
        yield earlier._replace(request=earlier.request._replace(repeat=1), order=0, page=again)

    def judge(self, task: Task, page: PagePosition, result: Extraction | Problem) -> Iterator[SourceEvent]:
        why = f"page {page.number} was read again, as the list became shorter"
        if isinstance(result, Problem) and not (self._pager.counts or self._pager.follows_links):
            yield Rejection(task, skipped("last_page", f"{why}, but its cursor no longer works"))
        elif problem := result if isinstance(result, Problem) else result.problem:
            yield broken_at(page, problem._replace(detail=f"{why}: {problem.detail}"))
        elif isinstance(result, Extraction) and result.records:
            yield LedgerNote(
                task, "moved_rows", f"{why}; {counted(len(result.records), 'row')} had moved to it"
            )
        else:
            yield Rejection(task, skipped("last_page", f"{why}; no row had moved to it"))
