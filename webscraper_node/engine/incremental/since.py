"""`source.since`: a mark for each request, which is the highest value that a complete run has published.

A mark that is too low only fetches some rows again. So wherever there is doubt, the lower one is kept.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby
from math import ceil
from typing import Any

from webscraper_node.columns.dates import as_timestamps, read_iso_times
from webscraper_node.columns.ordinals import Ordinal, Rank, as_ordinal, as_unzoned_time, earlier_by, rank_of
from webscraper_node.columns.schema import NOT_FOUND, as_pinned
from webscraper_node.config.sections.columns import Column
from webscraper_node.config.sections.since import Since
from webscraper_node.destinations.marks import Mark, Marks
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.finish.step import Step
from webscraper_node.engine.incremental.changes import source_in
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.journal.queue import Journal
from webscraper_node.journal.seen import digest_of
from webscraper_node.model.records import Batch, batch_of
from webscraper_node.model.values import Request, ResponseRecords, Task
from webscraper_node.text.excerpts import excerpt

ReadMarks = Callable[[list[str]], Marks | None]
"""Gives the published marks, and adds to the list of remarks if they no longer hold."""

_KEPT_UNUSED = 10_000  # marks of requests that this run did not make, as under a one-off override
_BEYOND_ANY_ZONE = timedelta(days=1)


@dataclass
class _Progress:
    """What one request's answers have shown."""

    mark: Mark
    highest: Mark | None = None
    has_met_the_mark: bool = False
    pages: int = 0
    first_moved: Mark | None = None  # the lowest old value of a row that came again with a new one


class SinceMarks(Step):
    """Gives the sources their values, and then finds the next ones as the records pass."""

    edits_records = False

    def __init__(self, since: Since, plan: Plan, journal: Journal, read: ReadMarks | None) -> None:
        self._since = since
        self._plan = plan
        self._journal = journal
        self._read = read
        self._pin = plan.pins.get(since.column, Column())
        self._progress: dict[str, _Progress] = {}
        self._names: dict[str, str] = {}  # of the marks, by the request as it was sent
        self._future: Ordinal | None = None
        self._remarks: list[str] = []
        self.started_at = datetime.now(UTC)
        self.is_item_column: Callable[[str], bool] = plan.is_item_column  # until the answers are known
        is_whole_number = since.start.isdecimal() and str(int(since.start)) == since.start
        self._start = Mark(value=int(since.start) if is_whole_number else since.start)
        try:
            self._is_time = isinstance(rank_of(self._start.value), datetime)
        except ValueError:
            raise ConfigError(f"source.since.start: {since.start} is not a number or a date") from None

    @cached_property
    def earlier(self) -> Marks:
        """Read when the first request is made, since the pre-actions may have emptied the table."""
        return self._published(self._remarks)

    def value_for(self, request_with: Callable[[Ordinal], Request]) -> Ordinal:
        """`request_with` makes a first request. It is known by what it would be in the first run."""
        name = self._name_of(request_with(self._start.value))
        mark = self.earlier.by_request.get(name)
        value = self._start.value
        if mark:
            value = earlier_by(mark.value, self._since.overlap_s or int(mark.is_exclusive))
        self._progress.setdefault(name, _Progress(mark or self._start))
        self._names[self._name_of(request_with(value))] = name
        return value

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        columns: dict[str, None] = {}
        has_column, chain = False, None
        seen: dict[int, Any] = {}
        for response in responses:
            batch = batch_of(response.records)
            if (source := source_in(batch, self._pin.from_ or self._since.column)) is None:
                columns |= dict.fromkeys(name for name in batch if not name.startswith("_"))
            else:
                has_column = True
                progress = self._progress_of(self._journal.task(response.chain))
                values = as_pinned(batch[source], self._pin)
                self._note(progress, values, batch, response.url)
                if self._plan.source.paging:
                    progress.pages += 1
                    if response.chain != chain:
                        seen, chain = {}, response.chain
                    self._note_moved_rows(progress, seen, values, batch)
            yield response
        if columns and not has_column:
            raise RunError(
                f"source.since.column: there is no column {self._since.column}; "
                f"use one of {excerpt(', '.join(columns), 300)}"
            )

    def conclude(self, report: RunReport) -> None:
        """Puts the next run's marks into the report, once the records have passed."""
        # The table may have been dropped during this run, which then has only a part of the rows.
        marks = self._published(self._remarks)
        is_complete = not report.losses()
        used = {name: marks.by_request.get(name) for name in self._progress}
        if marks.by_request and not any(used.values()) and report.records:
            self._remarks.append(f"the requests are new, so they began at {self._since.start}")
        if not is_complete:
            self._remarks.append("source.since did not move, because the run is not complete")
        elif marks.by_request == self.earlier.by_request:
            used = {name: self._moved(each) or used[name] for name, each in self._progress.items()}
        if self._future is not None:
            self._remarks.append(f"source.since ignores values in the future, such as {self._future}")
        unused = [(name, mark) for name, mark in marks.by_request.items() if name not in used]
        lowest = min(((mark or self._start).value for mark in used.values()), key=rank_of, default=None)
        report.since = Marks(
            settings=marks.settings,
            by_request={name: mark for name, mark in (*used.items(), *unused[:_KEPT_UNUSED]) if mark},
            lowest=None if lowest is None else str(lowest),
            written_at=report.started_at if report.records else marks.written_at,
        )
        self.earlier = marks
        report.remarks += dict.fromkeys(self._remarks)
        if marks.written_at or not report.records:  # a few rows need not have every column
            report.drift = [line for line in report.drift if not line.endswith(NOT_FOUND)]

    def _published(self, remarks: list[str]) -> Marks:
        plan = self._plan
        paging = plan.source.paging and plan.source.paging.model_dump(
            exclude_defaults=True, exclude={"max_pages"}
        )
        destination = plan.destination
        # Packages are never written again, so to start again would only repeat their rows.
        shape = plan.target.fingerprint("output", "columns", "images", "browser")
        rows = None if plan.target.adds_a_package else (shape, paging, destination.key)
        settings = digest_of(repr((self._since.column, str(destination.table), destination.mode, rows))).hex()
        marks = self._read(remarks) if self._read else None
        if marks and marks.settings != settings:
            remarks.append(f"the node was edited, so source.since began again at {self._since.start}")
        return marks if marks and marks.settings == settings else Marks(settings=settings)

    def _name_of(self, request: Request) -> str:
        request = request._replace(url=request.url.partition("#")[0])
        return self._journal.results.key_of(Task(request)).hex()

    def _progress_of(self, first: Task) -> _Progress:
        return self._progress[self._names[self._name_of(first.page.pattern if first.page else first.request)]]

    def _note(self, progress: _Progress, values: Sequence[Any], batch: Batch, url: str) -> None:
        present = [value for value, _ in groupby(values) if value not in (None, "")]
        by_rank = dict(zip(self._ranks(present, url), present, strict=True))
        if not by_rank:
            return
        mark = progress.mark
        if not progress.has_met_the_mark and mark.row is not None:
            is_at_the_mark = min(by_rank) <= rank_of(mark.value)
            progress.has_met_the_mark = is_at_the_mark or mark.row in self._rows(batch, range(len(values)))
        ranks: Iterable[Rank] = by_rank
        if self._is_time and self._plan.destination.by_key:
            # A row may have changed after its page was read, and before one with a later value did.
            ranks = [rank for rank in by_rank if rank <= self.started_at]
            if max(by_rank) > self.started_at + _BEYOND_ANY_ZONE:
                self._future = excerpt(by_rank[max(by_rank)], 80)
        top = max(ranks, default=None)
        if top is not None and (progress.highest is None or top > rank_of(progress.highest.value)):
            row = next(self._rows(batch, [values.index(by_rank[top])]), None)
            progress.highest = Mark(value=as_ordinal(by_rank[top], self._pin.format), row=row)

    def _note_moved_rows(
        self, progress: _Progress, seen: dict[int, Any], values: Sequence[Any], batch: Batch
    ) -> None:
        """A row that changed after it was read went to the end of the list. The rows behind it moved forward, so
        one of them may have passed to a page that was read already."""
        if not (columns := self._key_columns(batch)):
            return
        page = dict(
            zip(map(hash, zip(*(map(str, each) for each in columns), strict=True)), values, strict=True)
        )
        old = [seen[key] for key in page.keys() & seen.keys() if seen[key] not in (page[key], None, "")]
        moved = [Mark(value=as_ordinal(value, self._pin.format)) for value in old]
        progress.first_moved = _lowest(progress.first_moved, *moved)
        seen |= page

    def _ranks(self, values: list[Any], url: str) -> list[Rank]:
        with suppress(TypeError, ValueError):
            if self._is_time and not self._pin.format and (times := read_iso_times(values)):
                return as_timestamps(times)
        return [self._rank(value, url) for value in values]

    def _rank(self, value: Any, url: str) -> Rank:
        try:
            rank = rank_of(as_ordinal(value, self._pin.format))
            if isinstance(rank, datetime) == self._is_time:
                return rank
        except (ValueError, OverflowError):
            pass
        raise RunError(
            f"source.since: at {url}, {self._since.column} holds {excerpt(repr(value), 80)}, which is not "
            f"{'a date or a time' if self._is_time else 'a number'} as source.since.start is; "
            f"change start, or give columns.{self._since.column} a format or null_values"
        )

    def _rows(self, batch: Batch, positions: Sequence[int]) -> Iterator[int]:
        """Their keys, hashed. There are none unless several rows can have the same value."""
        if (columns := self._key_columns(batch)) is not None:
            for at in positions:
                yield hash_of(repr([column[at] for column in columns]))

    def _key_columns(self, batch: Batch) -> list[list[Any]] | None:
        plan = self._plan
        key = [name for name in plan.destination.key if not self.is_item_column(name)]
        if not plan.destination.by_key or self._since.column in key:
            return None
        return [list(batch[source]) for name in key if (source := source_in(batch, plan.source_of(name)))]

    def _safe(self, progress: _Progress) -> Mark | None:
        """The highest value, or a lower one if rows below it may have changed while the pages were read."""
        if not (highest := progress.highest):
            return None
        time, now = as_unzoned_time(highest.value), datetime.now(UTC)
        is_recent = time is not None and abs(now.timestamp() - time) < _BEYOND_ANY_ZONE.total_seconds()
        if is_recent and progress.pages > 1 and self._plan.destination.by_key:
            # Whatever the site's clock says, it moved no further during the run than ours did.
            highest = Mark(value=earlier_by(highest.value, ceil((now - self.started_at).total_seconds())))
        return _lowest(highest, progress.first_moved)

    def _moved(self, progress: _Progress) -> Mark | None:
        mark, highest = progress.mark, self._safe(progress)
        # The row at the mark did not come again, so the API reads `{since}` as "later than". Others may have
        # got the same value after the last run, and the next one asks for them.
        may_have_skipped = mark.row is not None and not progress.has_met_the_mark
        if may_have_skipped and not (mark.is_exclusive or self._since.overlap_s):
            return mark.model_copy(update={"is_exclusive": True})
        if highest is None or rank_of(highest.value) < rank_of(mark.value):
            return None
        return highest.model_copy(update={"is_exclusive": mark.is_exclusive})


def _lowest(*marks: Mark | None) -> Mark | None:
    return min(filter(None, marks), key=lambda mark: rank_of(mark.value), default=None)
