"""Comparing a chain's rows with the number that the site gives: at `paging.total`, or else where answers have one."""

import re
from collections.abc import Iterator

from webscraper_node.config.sections.paging import Paging
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PagePosition,
    Problem,
    SourceEvent,
    Task,
    failed,
)
from webscraper_node.sources.paging.chains import ROUND, EarlierPaging
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.text.plurals import counted

_STOPS_EARLY_OR_GOES_BACK = re.compile(r"[<>=!(]|prev|before|startcursor", re.IGNORECASE)
_WAY_OUT = "If the site never gives more, set source.paging.max_pages_ok=true"


def stated_rows(result: Extraction | Problem) -> int | None:
    if isinstance(result, Problem):
        return None
    return result.stated_rows if result.total is None else result.total


class TotalCheck:
    def __init__(self, pager: Pager, rules: Paging, earlier: EarlierPaging, is_trusting: bool) -> None:
        self._pager = pager
        self._rules = rules
        self._earlier = earlier
        if rules.method == "step":
            wants_all = rules.start in (0, 1) and rules.step > 0
        else:
            wants_all = not _STOPS_EARLY_OR_GOES_BACK.search(rules.json_path or "")
        self._believes_answers = wants_all and not (rules.total or rules.max_pages_ok or is_trusting)

    def noted(self, page: PagePosition, result: Extraction) -> PagePosition:
        # Past the end, some sites count 0.
        if result.total is not None and (result.total or result.text_hash is not None or not page.rows):
            return page._replace(totals=(min(totals := (*page.totals, result.total)), max(totals)))
        if self._believes_answers and result.stated_rows and result.stated_at:
            own = (result.stated_rows, result.stated_at)
            most = max(page.most_stated, result.stated_rows)
            return page._replace(least_stated=min(page.least_stated or own, own), most_stated=most)
        return page

    def agrees(self, page: PagePosition) -> bool:
        return bool(page.least_stated and page.least_stated[0] == page.rows)

    def at_the_end(self, task: Task, page: PagePosition, says_more: bool = False) -> Iterator[SourceEvent]:
        if self._rules.total:
            yield from self._compare_with_total(page)
        elif says_more and self._believes_answers and not self._pager.counts:
            detail = f"page {page.number} says that there are more rows, but source.paging finds no next page"
            yield BrokenChain(page.chain, failed("paging_failed", f"{detail}. {_WAY_OUT}"))
        elif page.least_stated and 0 < page.rows < page.least_stated[0]:
            yield self._too_few(task, page, *page.least_stated)
        elif page.least_stated and page.number < page.most_stated < page.rows:  # a lower one may count pages
            detail = (
                f"the pages gave {page.rows:,} rows, but the site counts {page.most_stated:,} in "
                f"{page.least_stated[1]}, so some may have come twice; if that count is exact, name it in source.paging.total"
            )
            yield LedgerNote(task._replace(order=page.chain), "more_rows", detail)

    def expects_more(self, task: Task, page: PagePosition, says_more: bool) -> bool:
        """Whether an end here would be one too early."""
        if page.totals:
            return page.rows < page.totals[0]
        is_too_few = any(isinstance(each, BrokenChain) for each in self.at_the_end(task, page))
        return self._believes_answers and (says_more or is_too_few)

    def _compare_with_total(self, page: PagePosition) -> Iterator[BrokenChain]:
        """A list may grow or shrink while it is read, so any count between its totals is right."""
        if page.totals and not page.totals[0] <= page.rows <= page.totals[1]:
            detail = f"the pages gave {counted(page.rows, 'row')}, but the site says that there are {page.totals[1]:,}"
            yield BrokenChain(page.chain, failed("paging_failed", detail + self._pager.advice_on_total(page)))
        elif page.rows and not page.totals:
            detail = f"source.paging.total, {self._rules.total}, finds no number in the answers"
            yield BrokenChain(page.chain, failed("paging_failed", detail))

    def _too_few(self, task: Task, page: PagePosition, stated: int, place: str) -> SourceEvent:
        """A count may be an estimate, or include rows that we may not see. But a true end is seldom a full page."""
        assert page.before
        size, last = page.first_rows, page.before.rows
        is_full = last >= size if page.rows > last else size > ROUND and size % ROUND == 0
        was_right = self._earlier.count_was_right(task)
        detail = f"the pages gave {counted(page.rows, 'row')}, but the site counts {stated:,} in {place}"
        if (is_full and was_right is None) or (was_right and (is_full or stated - page.rows >= size)):
            detail += f"{self._pager.advice_on_total(page)}. {_WAY_OUT}"
            return BrokenChain(page.chain, failed("paging_failed", detail))
        detail += "; if that count is exact, name it in source.paging.total"
        return LedgerNote(task._replace(order=page.chain), "fewer_rows", detail)
