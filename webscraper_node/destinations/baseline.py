"""The last published run with the same settings, which a new run is compared with."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from webscraper_node.destinations.report import RunReport
from webscraper_node.model.reasons import COUNT_AGREES
from webscraper_node.model.values import Task
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import host_of

_END = re.compile(r"paging stopped, as page \d+ (.*)", re.DOTALL)


class EarlierLine(NamedTuple):
    records: int
    outcome: str
    reason: str | None
    final_url: str | None
    short_size: int | None  # None for a full page, and 0 if the ledger is too old to say
    failure: str | None


class Baseline:
    """Its ledger is read when it is first asked for, which most runs never do."""

    def __init__(
        self,
        report: RunReport | None = None,
        ledger: Callable[[], Iterable[dict[str, Any]]] = tuple,
        secrets: Secrets | None = None,
        neighbour: RunReport | None = None,
    ) -> None:
        """`neighbour` is the last run of another partition, for one that has none of its own."""
        self.nearest = report or neighbour
        self.report = report
        self._ledger = ledger
        self._secrets = secrets or Secrets()
        self._ends: dict[str, set[str]] = {}
        self._right_counts: dict[str, bool] = {}

    def close(self) -> None:
        if "_lines" in vars(self):
            self._lines.close()

    def line_of(self, task: Task) -> EarlierLine | None:
        query = "SELECT records, outcome, reason, final_url, size, failure FROM lines WHERE request = ? AND coalesce(page, ?2) = ?2 ORDER BY 1 DESC"
        row = self._lines.execute(
            query, (self._request(task), task.page.number if task.page else 0)
        ).fetchone()
        return EarlierLine(*row) if row else None

    def records_of(self, task: Task) -> int:
        return line.records if (line := self.line_of(task)) else 0

    def has_failed(self, task: Task) -> bool:
        return bool((line := self.line_of(task)) and line.outcome == "failed" and not line.records)

    def page_after(self, task: Task) -> str | None:
        query = "SELECT url FROM lines WHERE after = ? AND records > 0"
        row = self._lines.execute(query, (self._request(task),)).fetchone()
        return self._secrets.unmask_like(row[0], task.request.url) if row else None

    def ended_otherwise(self, task: Task, why: str) -> bool:
        ends = self._ends.get(host_of(self._secrets.mask(task.request.url))) if self._lines else None
        return bool(ends and _without_numbers(self._secrets.mask_message(why)) not in ends)

    def count_was_right(self, task: Task) -> bool | None:
        return self._right_counts.get(host_of(self._secrets.mask(task.request.url))) if self._lines else None

    def knew_the_pager(self, task: Task) -> bool:
        line = self.line_of(task)
        return bool(line and line.records and line.reason != "no_next_link")

    def _request(self, task: Task) -> str:
        return _request(self._secrets.mask(task.request.url), self._secrets.mask(task.parameters))

    @cached_property
    def _lines(self) -> sqlite3.Connection:
        db = sqlite3.connect("", check_same_thread=False)  # spills to a temporary file
        db.execute(
            "CREATE TABLE lines (request, page, url, after, records, outcome, reason, final_url, size, failure)"
        )
        db.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self._rows())
        db.execute("CREATE INDEX by_request ON lines (request)")
        db.execute("CREATE INDEX by_page_before ON lines (after) WHERE after IS NOT NULL")
        return db

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        # A ledger of release 0.2 has no counts, so it does not say which of its records were empty.
        all_were_filled = bool(self.report and self.report.records == self.report.non_empty_records)
        for line in self._ledger():
            url, parameters, page = line["url"], line["parameters"], line.get("page")
            records = line.get(
                "records", all_were_filled and (line["outcome"] == "scraped" or line["change"] == "stale")
            )
            if page and line["reason"] == "last_page" and (end := _END.match(line["detail"])):
                self._ends.setdefault(host_of(url), set()).add(_without_numbers(end[1]))
            if line["reason"] == "fewer_rows":
                self._right_counts[host_of(url)] = False
            elif page and (line["detail"] or "").endswith(COUNT_AGREES):
                self._right_counts.setdefault(host_of(url), True)
            if line["role"] == "page" and (records or line["outcome"] == "failed"):
                after = _request(line["found_on"], parameters) if (page or 0) > 1 else None
                ending = (line["outcome"], line["reason"], line["final_url"], line.get("short_size", 0))
                failure = line["detail"] if line["outcome"] == "failed" else None
                yield _request(url, parameters), page, url, after, records, *ending, failure


def _request(url: str, parameters: Mapping[str, Any] | None) -> str:
    return f"{url} {json.dumps(parameters, sort_keys=True, default=str)}" if parameters else url


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)[:160]
