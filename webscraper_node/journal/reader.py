"""Reading a journal once its work is done: the records, the images and the ledger. Secrets come out masked."""

import pickle
import sqlite3
from collections.abc import Collection, Iterator
from typing import NamedTuple

from webscraper_node.journal.queue import TASK, Journal, task_of
from webscraper_node.journal.state import Listed
from webscraper_node.model.reasons import Meaning, Outcome, meaning_of
from webscraper_node.model.records import Record
from webscraper_node.model.values import GONE_STATUSES, LedgerLine, ReasonCount, ResponseRecords, Task
from webscraper_node.text.urls import shortened

# Each row of parameters, or listed URL, with the responses of the chain that it asked for.
_ASKED = "tasks AS asker CROSS JOIN kept INDEXED BY chains ON chain = coalesce(asker.shares, asker.position)"


class RecordCounts(NamedTuple):
    records: int
    non_empty_records: int
    distinct_records: int  # non-empty, with responses that say the same counted once


class TaskOutcome(NamedTuple):
    """How the task for a request ended."""

    position: int
    outcome: Outcome
    reason: str | None
    is_kept: bool

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.outcome, self.reason)


class _FileNames(Collection[str]):
    """Sorted, and on disk, as there may be millions."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE file_names (name TEXT PRIMARY KEY) WITHOUT ROWID")
        self._length = db.execute(
            "INSERT INTO file_names SELECT name FROM images UNION SELECT file FROM kept WHERE file IS NOT NULL"
        ).rowcount

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[str]:
        return (name for (name,) in self._db.execute("SELECT name FROM file_names ORDER BY name"))

    def __contains__(self, name: object) -> bool:
        return bool(self._db.execute("SELECT 1 FROM file_names WHERE name = ?", (name,)).fetchone())


class JournalReader:
    def __init__(self, journal: Journal) -> None:
        self._db = journal.db
        self._results = journal.results
        self._mask = journal.results.secrets.mask

    def records(self) -> Iterator[ResponseRecords]:
        """In the source's order: by list or row of parameters, and then by page."""
        if not self._results.db.in_transaction:
            self._results.db.execute("BEGIN")  # or each read would lock the file anew
        for rest, depth, chain, position, url, stored, change in self._db.execute(
            f"SELECT asker.rest, asker.depth, chain, kept.position, page.url, kept.result, change FROM {_ASKED} "
            "CROSS JOIN tasks AS page ON page.position = kept.position "
            "CROSS JOIN outcomes ON outcomes.position = kept.position ORDER BY asker.position, kept.position"
        ):
            records, size = self._results.records(stored)
            url, parameters = self._mask(url), self._mask(pickle.loads(rest)[1]) if rest else None
            yield ResponseRecords(position, chain, url, depth, records, parameters, change == "stale", size)

    def record_counts(self) -> RecordCounts:
        row = self._db.execute(
            "SELECT total(each), total(each * (text_hash IS NOT NULL)), total(once * (text_hash IS NOT NULL)) "
            f"FROM (SELECT text_hash, sum(records) AS each, max(records) AS once FROM {_ASKED} GROUP BY text_hash)"
        ).fetchone()
        return RecordCounts(*map(int, row))

    def image(self, url: str) -> Record | None:
        row = self._db.execute("SELECT result FROM images WHERE url = ?", (url,)).fetchone()
        return self._results.records(row[0])[0][0] if row else None

    def image_count(self) -> int:
        return int(self._db.execute("SELECT count(DISTINCT name) FROM images").fetchone()[0])

    def file_names(self) -> Collection[str]:
        """Those of the dataset's images and files. To be called once."""
        return _FileNames(self._db)

    def ledger(self) -> Iterator[LedgerLine]:
        for url, role, rest, outcome, reason, detail, *facts, change, records, size in self._db.execute(
            "SELECT url, role, rest, outcome, reason, detail, status, attempts, found_on, final_url, change, "
            "iif(text_hash IS NULL, 0, records), short_size "
            "FROM tasks JOIN outcomes USING (position) LEFT JOIN kept USING (position) ORDER BY position"
        ):
            _, parameters, page = pickle.loads(rest) if rest else (None, None, None)
            asked = (shortened(self._mask(url)), role, self._mask(parameters))
            ending = (outcome, reason, self._said(detail), *self._mask(facts))
            yield LedgerLine._make((*asked, *ending, change, page and page.number, records, size))

    def reason_counts(self) -> list[ReasonCount]:
        """The ledger summed up, the most common first."""
        rows = self._db.execute(
            # SQLite takes the bare columns from the row that min() picks.
            "SELECT role, outcome, reason, count(*) AS lines, url, detail, min(position) AS first "
            "FROM tasks JOIN outcomes USING (position) GROUP BY role, outcome, reason ORDER BY lines DESC, first"
        )
        return [
            ReasonCount(role, outcome, reason, lines, shortened(self._mask(url)), self._said(detail))
            for role, outcome, reason, lines, url, detail, _ in rows
        ]

    def pages_by_host(self) -> dict[str, int]:
        query = "SELECT host, count(*) FROM tasks WHERE host IS NOT NULL AND role = 'page' GROUP BY host"
        return dict(self._db.execute(query))

    def index_by_key(self) -> None:
        """Needed by the methods below, which only incremental runs use."""
        self._db.execute("CREATE TABLE IF NOT EXISTS keys (position INTEGER PRIMARY KEY, key BLOB)")
        self._db.execute("CREATE TABLE IF NOT EXISTS stale_links (url TEXT PRIMARY KEY) WITHOUT ROWID")
        (last,) = self._db.execute("SELECT coalesce(max(position), 0) FROM keys").fetchone()
        query = f"SELECT {TASK} FROM tasks WHERE shares IS NULL AND position > ?"
        tasks = (task_of(*row) for row in self._db.execute(query, (last,)))
        self._db.executemany(
            "INSERT INTO keys VALUES (?, ?)", ((t.order, self._results.key_of(t)) for t in tasks)
        )
        self._db.execute("CREATE INDEX IF NOT EXISTS positions_by_key ON keys (key)")

    def set_key(self, position: int, key: bytes) -> None:
        self._db.execute("INSERT INTO keys VALUES (?, ?)", (position, key))

    def key_at(self, position: int) -> bytes:
        return bytes(self._db.execute("SELECT key FROM keys WHERE position = ?", (position,)).fetchone()[0])

    def outcome_of(self, key: bytes) -> TaskOutcome | None:
        row = self._db.execute(
            "SELECT position, outcome, reason, records IS NOT NULL AS is_kept FROM keys "
            "JOIN outcomes USING (position) LEFT JOIN kept USING (position) WHERE key = ? ORDER BY is_kept DESC",
            (key,),
        ).fetchone()
        return TaskOutcome(*row) if row else None

    def note_link_of_stale_page(self, url: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO stale_links VALUES (?)", (self._mask(url),))

    def is_linked_from_stale_page(self, url: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM stale_links WHERE url = ?", (url,)).fetchone())

    def set_change(self, position: int, change: str) -> None:
        self._db.execute("UPDATE outcomes SET change = ? WHERE position = ?", (change, position))

    def failed_images(self) -> list[Task]:
        query = f"SELECT {TASK} FROM tasks JOIN outcomes USING (position) WHERE role = 'image' AND outcome = 'failed' AND coalesce(status, 0) NOT IN {GONE_STATUSES}"
        return [task_of(*row) for row in self._db.execute(query)]

    def listing(self) -> Iterator[Listed]:
        for chain, *task in self._db.execute(
            f"SELECT chain, {TASK} FROM kept JOIN tasks USING (position) ORDER BY chain, position"
        ):
            yield Listed(self.key_at(task[0]), self.key_at(chain), task_of(*task))

    def _said(self, detail: str | None) -> str | None:
        return detail and self._results.secrets.mask_message(detail)
