"""The queue of a run, and how each task ended. It is on disk, so memory stays flat; a preview's is in memory."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from webscraper_node.journal.results import Results
from webscraper_node.journal.rows import insert_columns
from webscraper_node.journal.seen import Seen, digest_of
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PageList,
    Problem,
    Request,
    Role,
    SourceEvent,
    Task,
    TaskResult,
)
from webscraper_node.text.urls import host_of, roots_of

_SCHEMA = """
PRAGMA cache_size = -8000;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
-- A task that was skipped has no host, nor has one that `shares` the fetch of an earlier one.
-- `rest` is null for a plain GET without parameters.
CREATE TABLE tasks (
    position INTEGER PRIMARY KEY, host TEXT, url TEXT, role TEXT, depth INTEGER, found_on TEXT, lastmod TEXT,
    rest BLOB, shares INTEGER
);
CREATE TABLE first_requests (digest BLOB PRIMARY KEY, position INTEGER) WITHOUT ROWID;
-- `result` is an id among the results.
CREATE TABLE outcomes (
    position INTEGER PRIMARY KEY, outcome TEXT, reason TEXT, detail TEXT, status INTEGER, attempts INTEGER,
    final_url TEXT, result INTEGER, change TEXT, names TEXT, short_text INTEGER
);
-- The responses whose records are in the dataset. A chain is the position of its first page.
CREATE TABLE kept (
    position INTEGER PRIMARY KEY, chain INTEGER, result INTEGER, records INTEGER, text_hash INTEGER, file TEXT,
    short_size INTEGER
);
CREATE INDEX chains ON kept (chain);
CREATE TABLE images (url TEXT PRIMARY KEY, name TEXT, result INTEGER);
"""
# Made at the first claim, which is quicker than keeping it up while a long list is queued.
_BY_HOST = "CREATE INDEX queue ON tasks (host) WHERE host IS NOT NULL"
NAME_SEPARATOR = "\x1f"
_EMPTY_RECORD = ("empty_record", "the page has nothing that the output reads")
TASK = "position, url, role, depth, found_on, lastmod, rest"
_TO_FOLLOW = (
    "tasks LEFT JOIN outcomes USING (position) WHERE position > ? AND +host IS NOT NULL AND role != 'image'"
)
_MAX_UNFOLLOWED, _MAX_UNFOLLOWED_LINKS = 2000, 100_000


class Journal:
    def __init__(self, path: Path | None, results: Results) -> None:
        # Collecting and finishing run on different threads, one after the other.
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.db.executescript(_SCHEMA)
        self.results = results
        self.folder = path.parent if path else None
        self.seen = cache(lambda purpose: Seen(self.db, purpose))
        self._unfollowed: dict[int, Extraction] = {}  # spares reading a recent result back
        self._unfollowed_links = 0
        self._claimed_up_to: dict[str, int] = {}
        self.last_position = 0
        self.waiting: Counter[str] = Counter()  # unclaimed tasks by host
        self.hosts_with_news: dict[str, None] = {}  # given tasks since the scheduler last looked
        self.queued = 0
        self.visited = 0
        self.failures = 0
        self.masked_answers = 0
        self.record_count = 0  # a record that several rows of parameters share counts once
        self.names: dict[str, None] = {}  # the data's own columns
        self.paths: set[tuple[tuple[str, str], ...]] = set()  # the different `paths` of the results
        self.has_parameters = False

    def close(self) -> None:
        self.db.close()

    def add(self, events: Iterable[SourceEvent]) -> None:
        for event in events:
            if isinstance(event, Task):
                self._queue(event)
            elif isinstance(event, PageList):
                self._add_pages(event)
            elif isinstance(event, LedgerNote):
                query = "UPDATE outcomes SET reason = ?, detail = ? WHERE position = ?"
                self.db.execute(query, (event.reason, event.detail, event.task.order))
            elif isinstance(event, BrokenChain):
                query = "SELECT position FROM kept WHERE chain = ?1 UNION SELECT ?1"
                for (position,) in self.db.execute(query, (event.chain,)).fetchall():
                    self.withdraw(position, event.problem)
            elif event.task.order:
                self.withdraw(event.task.order, event.problem)
            else:
                self.skip(*event)

    def skip(self, task: Task, problem: Problem) -> int:
        position = self._insert(task, None)
        self._note_problem(position, problem)
        return position

    def forget(self, position: int) -> None:
        """Take a task that was skipped out of the ledger, so that it can be queued after all."""
        for table in ("tasks", "outcomes"):
            self.db.execute(f"DELETE FROM {table} WHERE position = ?", (position,))

    def claim(self, host: str, limit: int) -> list[Task]:
        """The host's next tasks, in order."""
        if not self._claimed_up_to:
            self.db.execute(_BY_HOST)
        rows = self.db.execute(
            f"SELECT {TASK} FROM tasks WHERE host = ? AND position > ? ORDER BY position LIMIT ?",
            (host, self._claimed_up_to.get(host, 0), limit),
        )
        tasks = [task_of(*row) for row in rows]
        self.waiting[host] -= len(tasks)
        self._claimed_up_to[host] = tasks[-1].order
        if not self.waiting[host]:
            del self.waiting[host]
        return tasks

    def positions(self, after: int) -> list[tuple[int, Role]]:
        """Where the tasks queued after a position stand."""
        query = "SELECT position, role FROM tasks WHERE position > ? AND host IS NOT NULL ORDER BY position"
        return self.db.execute(query, (after,)).fetchall()

    def task(self, position: int) -> Task:
        return task_of(
            *self.db.execute(f"SELECT {TASK} FROM tasks WHERE position = ?", (position,)).fetchone()
        )

    def commit(self, done: TaskResult) -> None:
        task, result, response, stored = done
        if not task.order:  # it was fetched ahead of its turn
            return
        stored = self.results.put(done) if stored is None else stored
        self.visited += 1
        if isinstance(result, Extraction) and task.role != "image":
            self._hold(task.order, result)
        if isinstance(result, Problem) or response is None:
            assert isinstance(result, Problem)
            self._note_problem(task.order, result, stored)
            return
        is_empty = task.role == "page" and result.text_hash is None and len(result.records)
        ending = (
            result.problem[:3]
            if result.problem
            else ("scraped", *(result.note or (_EMPTY_RECORD if is_empty else (None, None))))
        )
        self.db.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?)",
            (
                task.order,
                *ending,
                response.status,
                response.attempts,
                response.final_url if response.final_url != task.request.url else None,
                stored,
                NAME_SEPARATOR.join(self.results.secrets.mask(list(result.names))) if result.names else None,
                result.short_text,
            ),
        )
        self.failures += ending[0] == "failed"
        self.masked_answers += result.is_masked
        if not result.problem:
            self.keep(task, (task.page and task.page.chain) or task.order, result, stored)

    def keep(self, task: Task, chain: int, result: Extraction, stored: int) -> None:
        """Put a result's records, or its image, into the dataset."""
        mask = self.results.secrets.mask
        self.names |= dict.fromkeys(map(mask, result.names))
        if result.paths:
            self.paths.add(tuple(sorted(result.paths.items())))
        if result.file_name and task.role == "image":
            self.db.execute(
                "INSERT OR IGNORE INTO images VALUES (?, ?, ?)",
                (mask(task.request.url), result.file_name, stored),
            )
        elif count := len(result.records):
            self.record_count += count
            self.has_parameters = self.has_parameters or task.parameters is not None
            size = result.short_size or (result.short_text and 0)  # an older state has no sizes
            self.db.execute(
                "INSERT INTO kept VALUES (?, ?, ?, ?, ?, ?, ?)",
                (task.order, chain, stored, count, result.text_hash, result.file_name, size),
            )

    def paths_at(self, position: int) -> dict[str, str]:
        (stored,) = self.db.execute("SELECT result FROM kept WHERE position = ?", (position,)).fetchone()
        result = self.results.result_without_records(self.task(position), stored).result
        return dict(result.paths or {}) if isinstance(result, Extraction) else {}

    def withdraw(self, position: int, problem: Problem) -> None:
        """Take back what a visited task gave."""
        query = "SELECT outcome, coalesce(records, 0), role, url, outcomes.result FROM outcomes JOIN tasks USING (position) LEFT JOIN kept USING (position) WHERE position = ?"
        outcome, records, role, url, stored = self.db.execute(query, (position,)).fetchone()
        self.record_count -= records
        self.failures += (problem.outcome == "failed") - (outcome == "failed")
        self.db.execute("DELETE FROM kept WHERE position = ?", (position,))
        if problem.reason == "unexpected_answer" and self.task(position).request.method == "GET":
            self.results.reopen(stored)
        if role == "image":
            self.db.execute("DELETE FROM images WHERE url = ?", (self.results.secrets.mask(url),))
        self.db.execute(
            "UPDATE outcomes SET outcome = ?, reason = ?, detail = ? WHERE position = ?",
            (problem.outcome, problem.reason, problem.detail, position),
        )

    def results_in_order(self, after: int, limit: int) -> tuple[list[TaskResult], int]:
        """The next results in queue order, up to the first that has not ended, and the position that they reach."""
        ended: list[TaskResult] = []
        for *task, stored in self.db.execute(
            f"SELECT {TASK}, result FROM {_TO_FOLLOW} ORDER BY position",
            (after,),
        ):
            if stored is None or len(ended) == limit:
                return ended, task[0] - 1
            ended.append(self._without_records(task_of(*task), stored))
        return ended, self.last_position

    def first_to_follow(self, after: int) -> str:
        """Its URL. Empty if there is none."""
        row = self.db.execute(f"SELECT url FROM {_TO_FOLLOW} ORDER BY position LIMIT 1", (after,)).fetchone()
        return row[0] if row else ""

    def results_of_host(self, host: str, after: int) -> Iterator[TaskResult]:
        """As `results_in_order`, but they are still to be followed afterwards."""
        query = f"SELECT {TASK}, result FROM {_TO_FOLLOW} AND host = ? ORDER BY position"
        for *row, stored in self.db.execute(query, (after, host)):
            if stored is None:
                return
            held = self._unfollowed.get((task := task_of(*row)).order)
            yield TaskResult(task, held) if held else self.results.result_without_records(task, stored)

    def positions_with_records(self) -> list[int]:
        return [position for (position,) in self.db.execute("SELECT position FROM kept ORDER BY position")]

    def _hold(self, position: int, result: Extraction) -> None:
        links = self._unfollowed_links + _links_in(result)
        if len(self._unfollowed) < _MAX_UNFOLLOWED and links <= _MAX_UNFOLLOWED_LINKS:
            self._unfollowed[position] = Extraction((), *result[1:])
            self._unfollowed_links = links

    def _without_records(self, task: Task, stored: int) -> TaskResult:
        if (result := self._unfollowed.pop(task.order, None)) is None:
            return self.results.result_without_records(task, stored)
        self._unfollowed_links -= _links_in(result)
        return TaskResult(task, result)

    def _queue(self, task: Task) -> None:
        if task.parameters is not None and not (task.page and task.page.chain):
            digest = (
                self.results.key_of(task)
                if self.results.depend_on_parameters
                else digest_of(task.request.key)
            )
            insert = "INSERT OR IGNORE INTO first_requests VALUES (?, ?)"
            if not self.db.execute(insert, (digest, self.last_position + 1)).rowcount:
                first = self.db.execute("SELECT position FROM first_requests WHERE digest = ?", (digest,))
                self._insert(task, None, shares=first.fetchone()[0])
                return
        host = host_of(task.request.url)
        self._insert(task, host)
        self.waiting[host] += 1
        self.hosts_with_news[host] = None
        self.queued += 1

    def _add_pages(self, pages: PageList) -> None:
        first, count = self.last_position + 1, len(pages.urls)
        columns: dict[str, Sequence[Any]] = {
            "position": range(first, first + count),
            "url": pages.urls,
            "found_on": pages.found_on,
        }
        if any(pages.lastmods):
            columns["lastmod"] = pages.lastmods
        if not pages.problem:
            roots = roots_of(pages.urls)
            host_at = {root: host_of(root) for root in dict.fromkeys(roots)}
            columns["host"] = hosts = list(map(host_at.__getitem__, roots))
            self.waiting.update(hosts)
            self.hosts_with_news |= dict.fromkeys(host_at.values())
            self.queued += count
        insert = f"INSERT INTO tasks (role, depth, {', '.join(columns)})"
        insert_columns(self.db, insert, f"('page', 0{', ?' * len(columns)})", *columns.values())
        self.last_position += count
        if problem := pages.problem:
            self.db.execute(
                "INSERT INTO outcomes (position, outcome, reason, detail, attempts) "
                "SELECT position, ?, ?, ?, 0 FROM tasks WHERE position >= ?",
                (*problem[:3], first),
            )

    def _insert(self, task: Task, host: str | None, shares: int | None = None) -> int:
        self.last_position += 1
        request = task.request
        is_plain = request.key == request.url and task.parameters is None and task.page is None
        rest = None if is_plain else pickle.dumps((tuple(request), task.parameters, task.page))
        row = (host, request.url, task.role, task.depth, task.found_on, task.lastmod, rest, shares)
        self.db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (self.last_position, *row))
        return self.last_position

    def _note_problem(self, position: int, problem: Problem, stored: int | None = None) -> None:
        self.failures += problem.outcome == "failed"
        detail = problem.detail.encode(errors="replace").decode()  # a server's bytes may not be text
        self.db.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, NULL, ?, NULL, NULL, NULL)",
            (position, problem.outcome, problem.reason, detail, problem.status, problem.attempts, stored),
        )


def _links_in(result: Extraction) -> int:
    """An inlined image counts as the links that its size could hold."""
    return len(result.links) + sum(map(len, result.images)) // 100


def task_of(
    position: int, url: str, role: Role, depth: int, found_on: str | None, lastmod: str | None, rest: Any
) -> Task:
    request, parameters, page = pickle.loads(rest) if rest else ((url,), None, None)
    return Task(Request(*request), role, depth, found_on, parameters, position, page, lastmod)
