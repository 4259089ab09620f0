"""The queue of a run, and how each task ended. It is on disk, so memory stays flat; a preview's is in memory."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress
from operator import not_
from pathlib import Path
from typing import Any

from webscraper_node.journal.results import Results
from webscraper_node.journal.rows import insert_columns, insert_rows
from webscraper_node.journal.seen import Seen, digest_of
from webscraper_node.model.records import Record
from webscraper_node.model.values import (
    BrokenChain,
    Extraction,
    LedgerNote,
    PageList,
    Problem,
    Rejection,
    RepeatedRows,
    Request,
    Response,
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
-- `rest` is null for a plain GET without parameters. `key` names the fetch, where its URL alone does not.
CREATE TABLE tasks (
    position INTEGER PRIMARY KEY, host TEXT, url TEXT, role TEXT DEFAULT 'page', depth INTEGER DEFAULT 0,
    found_on TEXT, lastmod TEXT, rest BLOB, key TEXT, shares INTEGER
);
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
# Made when a fetch is first shared, which in most runs is never.
_BY_KEY = "CREATE INDEX IF NOT EXISTS fetches ON tasks (coalesce(key, url)) WHERE host IS NOT NULL"
_SHARE = """
UPDATE tasks SET shares = (
    SELECT position FROM tasks AS first
    WHERE coalesce(first.key, first.url) = coalesce(tasks.key, tasks.url) AND first.host IS NOT NULL
    ORDER BY position LIMIT 1
) WHERE position = ?
"""
_OUTCOME = "position outcome reason detail status attempts final_url result names short_text"
_KEPT = "position chain result records text_hash file short_size"
_TASKS_AT_ONCE = 2000
NAME_SEPARATOR = "\x1f"
_EMPTY_RECORD = ("empty_record", "the page has nothing that the output reads")
TASK = "position, url, role, depth, found_on, lastmod, rest"
_TO_FOLLOW = (
    "tasks LEFT JOIN outcomes USING (position) WHERE position > ? AND +host IS NOT NULL AND role != 'image'"
)
_MAX_UNFOLLOWED, _MAX_UNFOLLOWED_LINKS = 2000, 100_000


Row = tuple[Any, ...]


class Journal:
    def __init__(self, path: Path | None, results: Results) -> None:
        # Collecting and finishing run on different threads, one after the other.
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.db.executescript(_SCHEMA)
        self.results = results
        self.folder = path.parent if path else None
        self.seen = cache(lambda purpose: Seen(self.db, purpose))
        self._unfollowed: dict[int, tuple[Task, Extraction]] = {}  # spares reading a recent result back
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
        new: list[Task | Rejection] = []
        for event in events:
            if isinstance(event, Task) or (isinstance(event, Rejection) and not event.task.order):
                new.append(event)
                if len(new) == _TASKS_AT_ONCE:
                    self._add_tasks(new)
                continue
            self._add_tasks(new)
            if isinstance(event, PageList):
                self._add_pages(event)
            elif isinstance(event, LedgerNote):
                query = "UPDATE outcomes SET reason = ?, detail = ? WHERE position = ?"
                self.db.execute(query, (event.reason, event.detail, event.task.order))
            elif isinstance(event, RepeatedRows):
                self._drop_first_rows(event.task.order, event.rows)
            elif isinstance(event, BrokenChain):
                query = "SELECT position FROM kept WHERE chain = ?1 UNION SELECT ?1"
                for (position,) in self.db.execute(query, (event.chain,)).fetchall():
                    self.withdraw(position, event.problem)
            else:
                self.withdraw(event.task.order, event.problem)
        self._add_tasks(new)

    def skip(self, task: Task, problem: Problem) -> int:
        self._add_tasks([Rejection(task, problem)])
        return self.last_position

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

    def commit(self, *ended: TaskResult) -> None:
        outcomes: list[Row] = []
        kept: list[Row] = []
        for done in ended:
            task, result, response, stored = done
            if not task.order:  # it was fetched ahead of its turn
                continue
            stored = self.results.put(done) if stored is None else stored
            self.visited += 1
            if isinstance(result, Problem):
                outcomes.append(self._outcome_of_problem(task.order, result, stored))
                continue
            assert response
            if task.role != "image":
                self._hold(task, result)
            outcomes.append(self._outcome_of(task, result, response, stored))
            if not result.problem:
                kept += self._kept(task, (task.page and task.page.chain) or task.order, result, stored)
        insert_rows(self.db, "outcomes", _OUTCOME, outcomes)
        insert_rows(self.db, "kept", _KEPT, kept)

    def keep(self, task: Task, chain: int, result: Extraction, stored: int) -> None:
        """Put a result's records, or its image, into the dataset."""
        insert_rows(self.db, "kept", _KEPT, self._kept(task, chain, result, stored))

    def page_at(self, position: int) -> tuple[Task, Sequence[Record]]:
        """With the records that it has in the dataset."""
        row = self.db.execute("SELECT result FROM kept WHERE position = ?", (position,)).fetchone()
        return self.task(position), self.results.records(row[0])[0] if row else ()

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
        query = f"SELECT position, result FROM {_TO_FOLLOW} ORDER BY position"
        for position, stored in self.db.execute(query, (after,)):
            if stored is None or len(ended) == limit:
                return ended, position - 1
            if held := self._unfollowed.pop(position, None):
                self._unfollowed_links -= _links_in(held[1])
            ended.append(TaskResult(*held) if held else self._read_back(position, stored))
        return ended, self.last_position

    def first_to_follow(self, after: int) -> str:
        """Its URL. Empty if there is none."""
        row = self.db.execute(f"SELECT url FROM {_TO_FOLLOW} ORDER BY position LIMIT 1", (after,)).fetchone()
        return row[0] if row else ""

    def results_of_host(self, host: str, after: int) -> Iterator[TaskResult]:
        """As `results_in_order`, but they are still to be followed afterwards."""
        query = f"SELECT position, result FROM {_TO_FOLLOW} AND host = ? ORDER BY position"
        for position, stored in self.db.execute(query, (after, host)):
            if stored is None:
                return
            held = self._unfollowed.get(position)
            yield TaskResult(*held) if held else self._read_back(position, stored)

    def positions_with_records(self) -> list[int]:
        return [position for (position,) in self.db.execute("SELECT position FROM kept ORDER BY position")]

    def _drop_first_rows(self, position: int, count: int) -> None:
        """The rest is saved as a stale result is: no 304 confirms it, and a resumed run makes it again."""
        (stored,) = self.db.execute("SELECT result FROM kept WHERE position = ?", (position,)).fetchone()
        task, records = self.page_at(position)
        _, result, response, _ = self.results.result_without_records(task, stored)
        assert isinstance(result, Extraction) and response
        rest = result._replace(records=list(records)[count:])
        stored = self.results.put(TaskResult(task, rest, response._replace(headers={})), is_stale=True)
        self.db.execute(
            "UPDATE kept SET result = ?, records = records - ? WHERE position = ?", (stored, count, position)
        )
        self.record_count -= count

    def _hold(self, task: Task, result: Extraction) -> None:
        links = self._unfollowed_links + _links_in(result)
        if len(self._unfollowed) < _MAX_UNFOLLOWED and links <= _MAX_UNFOLLOWED_LINKS:
            self._unfollowed[task.order] = task, Extraction._make(((), *result[1:]))
            self._unfollowed_links = links

    def _read_back(self, position: int, stored: int) -> TaskResult:
        return self.results.result_without_records(self.task(position), stored)

    def _outcome_of(self, task: Task, result: Extraction, response: Response, stored: int) -> Row:
        is_empty = task.role == "page" and result.text_hash is None and len(result.records)
        ending = (
            result.problem[:3]
            if result.problem
            else ("scraped", *(result.note or (_EMPTY_RECORD if is_empty else (None, None))))
        )
        self.failures += ending[0] == "failed"
        self.masked_answers += result.is_masked
        return (
            task.order,
            *ending,
            response.status,
            response.attempts,
            response.final_url if response.final_url != task.request.url else None,
            stored,
            NAME_SEPARATOR.join(self.results.secrets.mask(list(result.names))) if result.names else None,
            result.short_text,
        )

    def _outcome_of_problem(self, position: int, problem: Problem, stored: int | None = None) -> Row:
        self.failures += problem.outcome == "failed"
        detail = problem.detail.encode(errors="replace").decode()  # a server's bytes may not be text
        return (position, *problem[:2], detail, problem.status, problem.attempts, None, stored, None, None)

    def _kept(self, task: Task, chain: int, result: Extraction, stored: int) -> list[Row]:
        mask = self.results.secrets.mask
        if result.names:
            self.names |= dict.fromkeys(mask(list(result.names)))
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
            return [(task.order, chain, stored, count, result.text_hash, result.file_name, size)]
        return []

    def _add_tasks(self, new: list[Task | Rejection]) -> None:
        """Empties the list."""
        if not new:
            return
        rows, outcomes = [], []
        for position, event in enumerate(new, self.last_position + 1):
            if isinstance(event, Task):
                task, host = event, host_of(event.request.url)
                is_first = task.parameters is not None and not (task.page and task.page.chain)
            else:
                task, host, is_first = event.task, None, False
                outcomes.append(self._outcome_of_problem(position, event.problem))
            request, role, depth, found_on, parameters, _, page, lastmod = task
            own = None if request.key == request.url else tuple(request)
            rest = pickle.dumps((own, parameters, page)) if own or page or parameters is not None else None
            key = self._key_of(task) if is_first else None
            rows.append((host, request.url, role, depth, found_on, lastmod, rest, key))
        new.clear()
        names = ("host", "url", "role", "depth", "found_on", "lastmod", "rest", "key")
        self._insert(dict(zip(names, zip(*rows, strict=True), strict=True)))
        insert_rows(self.db, "outcomes", _OUTCOME, outcomes)

    def _add_pages(self, pages: PageList) -> None:
        if not pages.urls:
            return
        first = self.last_position + 1
        columns: dict[str, Sequence[Any]] = {
            "url": pages.urls,
            "found_on": pages.found_on,
            "lastmod": pages.lastmods,
        }
        if pages.parameters:
            columns["rest"] = [pickle.dumps((None, each, None)) for each in pages.parameters]
        if not pages.problem:
            roots = roots_of(pages.urls)
            host_at = {root: host_of(root) for root in dict.fromkeys(roots)}
            columns["host"] = list(map(host_at.__getitem__, roots))
            if pages.parameters:
                is_by_url = not self.results.depend_on_parameters
                columns["key"] = pages.urls if is_by_url else list(map(self._key_of, pages.tasks()))
        self._insert(columns)
        if problem := pages.problem:
            self.db.execute(
                "INSERT INTO outcomes (position, outcome, reason, detail, attempts) "
                "SELECT position, ?, ?, ?, 0 FROM tasks WHERE position >= ?",
                (*problem[:3], first),
            )

    def _key_of(self, task: Task) -> str:
        if self.results.depend_on_parameters:
            return self.results.key_of(task).hex()
        return key if (key := task.request.key) == task.request.url else digest_of(key).hex()

    def _insert(self, columns: dict[str, Sequence[Any]]) -> None:
        """Those with a host are queued, but for one whose key has been met before."""
        positions = range(self.last_position + 1, self.last_position + 1 + len(columns["url"]))
        keys, sharing = columns.get("key", ()), []
        if any(keys):
            are_new = self.seen("fetches").first_times(list(filter(None, keys)))
            if not all(are_new):
                sharing = list(compress(compress(positions, keys), map(not_, are_new)))
                columns["host"] = hosts = list(columns["host"])
                for position in sharing:
                    hosts[position - positions.start] = None
            if keys == columns["url"]:
                del columns["key"]
        insert_columns(self.db, "tasks", columns | {"position": positions})
        self.last_position = positions[-1]
        if sharing:
            self.db.execute(_BY_KEY)
            self.db.executemany(_SHARE, zip(sharing))
        counts = Counter(columns.get("host", ()))
        del counts[None]
        self.waiting.update(counts)
        self.hosts_with_news |= dict.fromkeys(counts)
        self.queued += counts.total()


def _links_in(result: Extraction) -> int:
    """An inlined image counts as the links that its size could hold."""
    return len(result.links) + (sum(map(len, result.images)) // 100 if result.images else 0)


def task_of(
    position: int, url: str, role: Role, depth: int, found_on: str | None, lastmod: str | None, rest: Any
) -> Task:
    request, parameters, page = pickle.loads(rest) if rest else (None, None, None)
    return Task(Request(*request or (url,)), role, depth, found_on, parameters, position, page, lastmod)
