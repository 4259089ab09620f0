"""What each request gave, by its key. This is the part of a run that outlives its process.

A resumed run, a sharded one and an incremental one all start again from the seeds, and take from here what is
known already. So each gives exactly the records of an undisturbed run.
"""

import io
import pickle
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import count, islice
from pathlib import Path
from typing import Any

from webscraper_node.journal.seen import digest_of
from webscraper_node.model.nested import plain
from webscraper_node.model.records import Packed, PackedArrays, Record, packed, pickled, unpacked
from webscraper_node.model.values import Extraction, Problem, Response, Rows, Task, TaskResult
from webscraper_node.text.secrets import Secrets

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA cache_size = -4000;
PRAGMA journal_mode = TRUNCATE;
PRAGMA synchronous = OFF;  -- a killed process loses nothing by this, and a file is checked before it is resumed
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS inputs (id INTEGER PRIMARY KEY, rows BLOB);
-- `ending` is 'read', 'settled' (a problem that asking again would not, or must not, change), 'open' (a problem
-- that a resumed run tries again) or 'stale' (the last run's result, standing in for one that this run lacks).
CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY, key BLOB, ending TEXT, facts BLOB, records BLOB);
-- Images and files, in pieces so that none has to be in memory whole.
CREATE TABLE IF NOT EXISTS pieces (name TEXT, number INTEGER, data BLOB, PRIMARY KEY (name, number));
"""
_KEPT_HEADERS = ("etag", "last-modified", "date")
# What incremental state calls these fields of an `Extraction`.
_STORED_NAMES = {"text_hash": "gist", "problem": "remark", "note": "notice"}
_FIELD_NAMES = {stored: name for name, stored in _STORED_NAMES.items()}
_ROWS_AT_ONCE = 1000
_PIECE_BYTES = 1 << 20


class Results:
    def __init__(self, path: Path | None, secrets: Secrets) -> None:
        # Collecting and finishing run on different threads, one after the other.
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.db.executescript(_SCHEMA)
        self.secrets = secrets
        self.depend_on_parameters = False  # and not only on the request that was made from them
        self._has_progressed = False
        self._is_indexed = False
        self._has_a_file = path is not None
        # Large tables with their sizes, by id. With a file only the last is held, which is often the only one.
        self._held: dict[int, tuple[Packed, int]] = {}

    def close(self) -> None:
        """What was not saved is dropped."""
        self.db.close()
        self._held = {}

    def save(self) -> None:
        # Not the file's time, by which runs that fail again and again would keep old answers young.
        verb = "REPLACE" if self._has_progressed else "IGNORE"
        self.db.execute(
            f"INSERT OR {verb} INTO notes VALUES ('progressed_at', ?)", (encode(datetime.now(UTC)),)
        )
        self._has_progressed = False
        self.db.commit()

    def progressed_at(self) -> datetime:
        """When the last answer was saved, or else when the work began."""
        return self.recall("progressed_at") or datetime.now(UTC)

    def note(self, name: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, encode(value)))
        self.save()

    def recall(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return decode(row[0]) if row else None

    def input_rows(self, read: Callable[[], Rows]) -> Rows:
        """The run's parameters. They are read once, so a resumed run and every shard see the same."""
        if (names := self.recall("input_names")) is None:
            names, rows = read()
            self.db.execute("DELETE FROM inputs")
            while part := list(islice(rows, _ROWS_AT_ONCE)):
                self.db.execute("INSERT INTO inputs (rows) VALUES (?)", (encode(plain(part)),))
            self.note("input_names", names)
        parts = self.db.execute("SELECT rows FROM inputs ORDER BY id")
        return Rows(names, (row for (part,) in parts for row in decode(part)))

    def key_of(self, task: Task) -> bytes:
        key = task.request.key
        if self.depend_on_parameters and task.parameters:
            key += f" {sorted(task.parameters.items())}"
        return digest_of(f"{task.role} {self.secrets.mask_key(key)}")

    def last_id(self) -> int:
        return int(self.db.execute("SELECT coalesce(max(id), 0) FROM results").fetchone()[0])

    def has_work(self) -> bool:
        notes = self.db.execute(
            "SELECT count(*) FROM notes WHERE name NOT IN ('terms', 'is_held', 'progressed_at')"
        ).fetchone()[0]
        return bool(notes or self.last_id())

    def put(self, done: TaskResult, key: bytes | None = None, is_stale: bool = False) -> int:
        task, result, response = done[:3]
        records = None
        if isinstance(result, Problem):
            facts: dict[str, Any] = {"problem": self._saved_form(result)}
            ending = "open" if not result.attempts or _may_go_better(task, result) else "settled"
        else:
            assert response is not None
            facts = self._facts_of(task, result, response)
            ending = "open" if result.problem and _may_go_better(task, result.problem) else "read"
            self._has_progressed |= ending == "read" and not is_stale
            records = packed(result.records)
            if result.file_name:
                self._keep_file(result.file_name, response)
        if response and response.file and response.file.path:
            Path(response.file.path).unlink()
        row = (key or self.key_of(task), "stale" if is_stale else ending, encode(facts))
        if isinstance(records, PackedArrays):
            return self._put_large(row, records)
        data = None if records is None else records.data
        return self.db.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, ?)", (*row, data)).lastrowid or 0

    def _put_large(self, row: tuple[Any, ...], records: PackedArrays) -> int:
        """In place, as SQLite makes two copies of a value that it is given."""
        size = sum(map(len, parts := pickled(records.plain)))
        insert = "INSERT INTO results VALUES (NULL, ?, ?, ?, zeroblob(?))"
        id_ = self.db.execute(insert, (*row, size * self._has_a_file)).lastrowid or 0
        if not self._has_a_file:
            self._held[id_] = records, size
            return id_
        try:
            with self.db.blobopen("results", "records", id_) as blob:
                for part in parts:
                    blob.write(part)
        except BaseException:  # a later save must not keep half of it
            self.db.execute("DELETE FROM results WHERE id = ?", (id_,))
            raise
        self._held = {id_: (records, size)}
        return id_

    def find(self, task: Task, key: bytes | None = None, up_to: int = 1 << 62) -> TaskResult | None:
        """What the task's request gave, among the results up to an id. The result's task has the lastmod of then."""
        self._index_by_key()
        query = (
            "SELECT id, facts, records FROM results WHERE id = (SELECT id FROM results WHERE key = ? AND id <= ? "
            # A stale one is what the dataset holds, where a fresh page was withdrawn with its broken chain.
            "ORDER BY ending != 'stale', ending = 'open', id LIMIT 1)"
        )
        row = self.db.execute(query, (key or self.key_of(task), up_to)).fetchone()
        return self._task_result(task, *row) if row else None

    def result_without_records(self, task: Task, id_: int) -> TaskResult:
        (facts,) = self.db.execute("SELECT facts FROM results WHERE id = ?", (id_,)).fetchone()
        return self._task_result(task, id_, facts, None)

    def records(self, id_: int) -> tuple[Sequence[Record], int]:
        """With their size in bytes."""
        if held := self._held.get(id_):
            return held[0].read(), held[1]
        (data,) = self.db.execute("SELECT records FROM results WHERE id = ?", (id_,)).fetchone()
        return unpacked(decode(data)), len(data)

    def file(self, name: str) -> Iterator[bytes]:
        """Piece by piece. Raises `KeyError` if this run did not download it."""
        for number in count():
            row = self.db.execute(
                "SELECT data FROM pieces WHERE name = ? AND number = ?", (name, number)
            ).fetchone()
            if row is None and number == 0:
                raise KeyError(name)
            if row is None:
                return
            yield row[0]

    def reopen(self, id_: int) -> None:
        """The answer turned out to be a failure, so a resumed run asks again."""
        self.db.execute("UPDATE results SET ending = 'open' WHERE id = ?", (id_,))

    def start_again(self, retries_failures: bool) -> None:
        self.db.execute(
            "DELETE FROM results WHERE ending = 'stale' OR (ending = 'open' AND ?)", (retries_failures,)
        )

    def absorb(self, path: Path, only_read: bool = False) -> None:
        """Add the results of another file. With `only_read`, neither its problems nor its inputs and files."""
        self._index_by_key()
        self.save()
        # As bytes, since a path need not be valid text in this locale.
        self.db.execute("ATTACH CAST(? AS TEXT) AS other", (bytes(path),))
        # In two steps, as SQLite stages every row of an INSERT that reads its own table.
        self.db.execute(
            "CREATE TEMP TABLE wanted AS SELECT id FROM other.results AS theirs "
            "WHERE (ending IN ('read', 'stale') OR NOT ?) "
            "AND NOT EXISTS (SELECT 1 FROM main.results WHERE key = theirs.key) ORDER BY id",
            (only_read,),
        )
        self.db.execute(
            "INSERT INTO main.results SELECT NULL, key, ending, facts, records "
            "FROM wanted CROSS JOIN other.results USING (id)"
        )
        self.db.execute("DROP TABLE wanted")
        if not only_read:
            self.db.execute("INSERT OR IGNORE INTO pieces SELECT * FROM other.pieces")
            self.db.execute("INSERT OR IGNORE INTO inputs SELECT * FROM other.inputs")
            self.db.execute(
                "INSERT OR IGNORE INTO notes SELECT * FROM other.notes WHERE name IN ('input_names', 'pre_actions')"
            )
        self.save()
        self.db.execute("DETACH other")

    def _keep_file(self, name: str, response: Response) -> None:
        """An answer that an incremental run has only confirmed has no body."""
        insert = "INSERT OR IGNORE INTO pieces VALUES (?, ?, ?)"
        if response.file and response.file.path:
            with Path(response.file.path).open("rb") as file:
                for number, piece in enumerate(iter(lambda: file.read(_PIECE_BYTES), b"")):
                    self.db.execute(insert, (name, number, piece))
        elif response.body and not response.file:
            self.db.execute(insert, (name, 0, response.body))

    def _index_by_key(self) -> None:
        """A run that is neither resumed nor incremental looks nothing up."""
        if not self._is_indexed:
            self.db.execute("CREATE INDEX IF NOT EXISTS results_by_key ON results (key)")
            self._is_indexed = True

    def _saved_form(self, problem: Problem) -> dict[str, Any]:
        return problem._replace(body=b"", detail=self.secrets.mask_message(problem.detail))._asdict()

    def _facts_of(self, task: Task, result: Extraction, response: Response) -> dict[str, Any]:
        found = {
            name: value
            for name, value in zip(result._fields[1:], result[1:], strict=True)
            if value is not None and value is not False and value not in ((), [])
        }
        if result.problem:
            found["problem"] = self._saved_form(result.problem)
        if result.note:
            found["note"] = list(map(self.secrets.mask_message, result.note))
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        answer = (response.final_url, response.status, headers, response.fetched_at, response.attempts)
        facts = {
            "found": {_STORED_NAMES.get(name, name): value for name, value in found.items()},
            "count": len(result.records),
            "answer": list(answer),
            "lastmod": task.lastmod,
        }
        return {name: self.secrets.seal(value) for name, value in facts.items()}

    def _task_result(self, task: Task, id_: int, data: bytes, records: bytes | None) -> TaskResult:
        facts = self.secrets.unseal(decode(data))
        if "problem" in facts:
            return TaskResult(task, Problem(**facts["problem"]), None, id_)
        found = {_FIELD_NAMES.get(name, name): value for name, value in facts["found"].items()}
        if "problem" in found:
            found["problem"] = Problem(**found["problem"])
        final_url, status, headers, fetched_at, attempts = facts["answer"]
        result = Extraction((), **found)
        if records is not None:
            held = self._held.get(id_)
            result = result._replace(records=held[0] if held else Packed(records, facts["count"], decode))
            task = task._replace(lastmod=facts["lastmod"])
        return TaskResult(task, result, Response(final_url, status, headers, b"", fetched_at, attempts), id_)


def _may_go_better(task: Task, problem: Problem) -> bool:
    """A server may have acted on any request but a GET. A private host may have been allowed since."""
    return task.request.method == "GET" and (problem.outcome == "failed" or problem.reason == "private_host")


_ALLOWED = {
    (kind.__module__, kind.__name__): kind for kind in (date, datetime, time, timedelta, timezone, Decimal)
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (kind := _ALLOWED.get((module, name))) is None:
            raise pickle.UnpicklingError(f"{module}.{name} is not a plain value")
        return kind


def encode(value: Any) -> bytes:
    return pickle.dumps(value, protocol=5)


def decode(data: bytes) -> Any:
    return _PlainUnpickler(io.BytesIO(data)).load()
