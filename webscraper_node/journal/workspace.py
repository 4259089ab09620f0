"""The folder where a run keeps its work, and the taking up of what an earlier run left there."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from filelock import FileLock, Timeout

from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.errors import StorageError
from webscraper_node.journal.queue import Journal
from webscraper_node.journal.results import Results
from webscraper_node.text.secrets import Secrets

MAX_IDLE = timedelta(hours=24)

Start = Literal["auto", "fresh", "resume"]

_STARTING, _IN_USE, _RESULTS = "starting.lock", "in-use.lock", "results.sqlite"


class ResumeTerms(NamedTuple):
    """What saved work has to agree with to be taken up."""

    settings: str  # a digest
    tick: str | None  # a schedule's tick, whose run never takes up another's work
    start: Start = "auto"
    accepts: bool = False  # the result that was refused is wanted as it is


@dataclass(frozen=True)
class Workspace:
    folder: Path
    run_id: str
    started_at: datetime
    results: Results
    journal: Journal
    is_resumed: bool

    @property
    def results_path(self) -> Path:
        return self.folder / _RESULTS

    @property
    def is_committed(self) -> bool:
        return bool(self.results.recall("is_committed"))

    def note_commit(self) -> None:
        self.results.note("is_committed", True)

    def hold(self) -> None:
        """The result was refused, so only a run that is told to resume takes it up."""
        self.results.note("is_held", True)


def new_run_id(started_at: datetime | None = None, unique: str | None = None) -> str:
    return f"{started_at or datetime.now(UTC):%Y%m%dT%H%M%S%f}Z-{(unique or uuid4().hex)[:6]}"


@contextmanager
def open_workspace(
    home: Path, terms: ResumeTerms, secrets: Secrets, run_id: str | None = None
) -> Iterator[Workspace]:
    """A folder of this run alone. It is removed when the block ends well, and otherwise kept for resuming."""
    with ExitStack() as stack:
        with disk_errors(home):
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / _STARTING):
                saved = _take_up(home, terms, secrets)
                folder = saved or home / (run_id or new_run_id())
                folder.mkdir(mode=0o700, exist_ok=True)  # queued URLs may hold secrets
                stack.enter_context(FileLock(folder / _IN_USE))
        scratch = folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        try:
            scratch.mkdir()
            results = stack.enter_context(closing(Results(folder / _RESULTS, secrets)))
            results.start_again(retries_failures=not terms.accepts)
            results.note("terms", {"settings": terms.settings, "tick": terms.tick})
            results.note("is_held", False)
            journal = stack.enter_context(closing(Journal(scratch / "journal.sqlite", results)))
            started_at = datetime.strptime(folder.name.partition("-")[0], "%Y%m%dT%H%M%S%f%z")
            yield Workspace(folder, folder.name, started_at, results, journal, saved is not None)
            results.note("terms", None)  # or another run could take it up before it is removed
        except (sqlite3.OperationalError, OSError) as error:
            raise StorageError(
                f"{folder}: {error}; free some space or set work_dir, and run again to resume"
            ) from error
    shutil.rmtree(folder, ignore_errors=True)


def has_living_run(home: Path) -> bool:
    """Of any partition or shard."""
    with disk_errors(home):
        return any(map(_is_held, home.rglob(_IN_USE)))


def discard_saved_work(home: Path) -> None:
    """So that the next run starts from the beginning."""
    if home.exists():
        with disk_errors(home), FileLock(home / _STARTING):
            _take_up(home, ResumeTerms("", None, "fresh"), Secrets())


def _is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _take_up(home: Path, terms: ResumeTerms, secrets: Secrets) -> Path | None:
    """The latest folder that no living run holds and that suits the terms. The other abandoned ones go."""
    chosen = None
    for lock in sorted(home.glob(f"*/{_IN_USE}"), reverse=True):
        if _is_held(lock):
            continue
        if chosen is None and terms.start != "fresh" and _suits(lock.parent / _RESULTS, terms, secrets):
            chosen = lock.parent
        else:
            shutil.rmtree(lock.parent, ignore_errors=True)
    return chosen


def _suits(path: Path, terms: ResumeTerms, secrets: Secrets) -> bool:
    if not path.exists():
        return False
    try:
        with closing(Results(path, secrets)) as results:
            saved: dict[str, Any] = results.recall("terms") or {}
            idle = datetime.now(UTC) - results.progressed_at()
            is_wanted = terms.start == "resume" or (
                terms.accepts if results.recall("is_held") else idle < MAX_IDLE
            )
            agrees = saved.get("settings") == terms.settings and terms.tick in (None, saved.get("tick"))
            if not (is_wanted and agrees and results.has_work()):
                return False
            return bool(results.db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.OperationalError as error:  # such as a disk that is still full
        raise StorageError(f"{path}: {error}") from error
    except sqlite3.DatabaseError:
        return False
