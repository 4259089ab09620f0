"""Rows that the page before also had. The pages may overlap, the order may be unstable, or the rows may be equal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PagePosition,
    Rejection,
    RepeatedRows,
    Repeats,
    RowMarks,
    SourceEvent,
    Task,
    failed,
    skipped,
)
from webscraper_node.sources.paging.chains import last_note, row_count
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.paging.totals import stated_rows
from webscraper_node.text.plurals import counted

_BEYOND_CHANCE = 3  # different rows
_BETWEEN_TO_WITHIN = 5  # rows that are truly equal meet on two pages about twice as often as on one
_MOVED_BACK = "the site moved the last page back"
_ADVICE = "if the site's order changes between requests, ask for the list sorted by a unique column"


class _Overlap(NamedTuple):
    """What ends one page and starts the next."""

    records: int = 0
    rows: int = 0  # as the site counts them
    cause: str | None = None


class RepeatCheck:
    def __init__(self, pager: Pager) -> None:
        self._pager = pager

    def without_overlap(
        self, task: Task, page: PagePosition, result: Extraction, marks: RowMarks
    ) -> tuple[PagePosition, list[SourceEvent]]:
        """The position no longer counts the rows that the events withdraw."""
        if not (marks.rows and page.before and page.before.marks.rows):
            return page, []
        old, so_far = page.before.marks, page.repeats
        overlap, site_rows, cause = self._overlap(page, result, old, marks)
        known, rest = set(old.rows), marks.rows[overlap:]
        within = len(marks.rows) - len(set(marks.rows)) + (so_far is None) * (len(old.rows) - len(known))
        so_far = so_far or Repeats()
        repeats = Repeats(
            so_far.kept + sum(map(known.__contains__, rest)),
            so_far.dropped + (0 if cause else overlap),
            so_far.within + within,
            so_far.have_ids and bool(old.ids and marks.ids and not result.parents),
        )
        page = page._replace(repeats=repeats, rows=page.rows - site_rows)
        if not overlap:
            return page, []
        why = f"{cause or 'the pages overlap'}, so {counted(overlap, 'row')} came again"
        if not rest:
            return page, [Rejection(task, skipped("last_page", why))]
        return page, [RepeatedRows(task, overlap), last_note(task, result, why, "moved_rows")]

    def _overlap(self, page: PagePosition, result: Extraction, old: RowMarks, new: RowMarks) -> _Overlap:
        assert page.before
        before, now, is_exploded = page.before.stated, stated_rows(result), bool(result.parents)
        # A row is known by its id only if a number explains the overlap, as ids may repeat in a list.
        first, second = (old.ids, new.ids) if old.ids and new.ids else (old.rows, new.rows)
        if before and now and now > before and (size := _seam(first, second)):
            return _Overlap(size, 0 if is_exploded else size, "the list became longer")
        step = self._pager.rows_in_a_step(has_overlapped=bool(page.repeats and page.repeats.dropped))
        for rows, different, cause in (
            (step and page.before.rows - step, 2, f"source.paging.step is {step}, which is less than a page"),
            (page.rows + row_count(result) - now if now else 0, _BEYOND_CHANCE, _MOVED_BACK),
        ):
            size = _seam(first, second) if is_exploded else rows
            if 0 < rows <= row_count(result) and _overlap_by(size, first, second, different):
                return _Overlap(size, rows, cause)
        is_told_apart = old.ids or len(set(old.rows)) >= _BEYOND_CHANCE
        if is_told_apart and len(new.rows) > len(old.rows) and new.rows[-len(old.rows) :] == old.rows:
            # A full page that ends where the short last one did.
            return _Overlap(len(new.rows), row_count(result), _MOVED_BACK)
        size = 0 if is_exploded else _seam(old.rows, new.rows)
        return _Overlap(size, size) if size >= _BEYOND_CHANCE else _Overlap()

    def at_the_end(self, task: Task, page: PagePosition) -> Iterator[BrokenChain | LedgerNote]:
        """Where the site gives as many rows as it counts, each one that came again took another's place."""
        if not (repeats := page.repeats):
            return
        count = page.totals[0] if page.totals else page.least_stated[0] if page.least_stated else 0
        stand_out = repeats.kept > _BETWEEN_TO_WITHIN * repeats.within
        is_odd = repeats.have_ids or (count and repeats.kept >= _BEYOND_CHANCE)
        kept = repeats.kept if stand_out and is_odd else 0
        again, distinct = kept + repeats.dropped, page.rows - kept
        is_sure = again >= _BEYOND_CHANCE and (repeats.have_ids or repeats.dropped)
        if is_sure and distinct < count <= distinct + again:
            detail = (
                f"{again:,} rows came twice, so the pages gave only {distinct:,} of the site's {count:,} rows"
            )
            yield BrokenChain(page.chain, failed("paging_failed", f"{detail}; {_ADVICE}"))
        elif kept or (again and distinct != count):
            fate = "twice" if kept else "once"
            detail = (
                f"{counted(again, 'row')} came again on the next page (kept {fate}), so others may be missing"
            )
            yield LedgerNote(task._replace(order=page.chain), "repeated_rows", f"{detail}; {_ADVICE}")


def _seam(first: Sequence[int], second: Sequence[int]) -> int:
    """The overlap of two pages, if the first has no equal rows."""
    if second[0] not in first or len(set(first)) < len(first):
        return 0
    size = len(first) - first.index(second[0])
    return size if first[-size:] == second[:size] else 0


def _overlap_by(size: int, first: Sequence[int], second: Sequence[int], different: int) -> bool:
    """Where the first page has equal rows, the overlap needs that many `different` ones."""
    if not 0 < size <= min(len(first), len(second)) or first[-size:] != second[:size]:
        return False
    return len(set(first)) == len(first) or len(set(second[:size])) >= different
