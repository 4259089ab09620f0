"""The names that a run has met, such as URLs. All but the latest are on disk, so memory stays flat."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING

from webscraper_node.model.lean_imports import stop_hiding

if TYPE_CHECKING:
    from webscraper_node.journal.hashes import Hashes

_MAX_IN_MEMORY = 50_000
_MAX_KEPT_LENGTH = 200
_MAX_LISTED = 4_000_000
_WORTH_A_BATCH = 20


def digest_of(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=16).digest()


def _kept_form(name: str) -> str:
    return f"long {digest_of(name).hex()}" if len(name) > _MAX_KEPT_LENGTH else name


class Seen:
    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db = db
        self._table = f"seen_{table}"
        self._db.execute(f"CREATE TABLE {self._table} (digest BLOB PRIMARY KEY) WITHOUT ROWID")
        self._recent: set[str] = set()
        self._is_on_disk = False
        self._listed: Hashes | None = None  # those of long lists, which the disk would be too slow for

    def __contains__(self, name: str) -> bool:
        if (kept := _kept_form(name)) in self._recent or (self._listed is not None and name in self._listed):
            return True
        query = f"SELECT 1 FROM {self._table} WHERE digest = ?"
        return self._is_on_disk and self._db.execute(query, (digest_of(kept),)).fetchone() is not None

    def first_time(self, name: str) -> bool:
        """True once for each name."""
        is_new = self._is_new_here(_kept_form(name))
        return is_new and (self._listed is None or name not in self._listed)

    def without_recent(self, names: Iterable[str]) -> Iterator[str]:
        """Most links repeat recent ones, and are dropped here without a call for each."""
        return filterfalse(self._recent.__contains__, names)

    def first_times(self, names: Sequence[str]) -> list[bool]:
        """`first_time` for each."""
        if self._listed is None and len(self._recent) + len(names) >= _MAX_IN_MEMORY // 2:
            stop_hiding("numpy")  # it is slow to import, so only a long list loads it
            from webscraper_node.journal.hashes import Hashes

            self._listed = Hashes()
        if (
            self._listed is None
            or self._is_on_disk
            or len(names) < _WORTH_A_BATCH
            or len(self._listed) > _MAX_LISTED
        ):
            return list(map(self.first_time, names))
        are_new = self._listed.add(names)
        if not self._recent or (self._recent.isdisjoint(names) and max(map(len, names)) <= _MAX_KEPT_LENGTH):
            return are_new
        return [
            is_new and _kept_form(name) not in self._recent
            for name, is_new in zip(names, are_new, strict=True)
        ]

    def _is_new_here(self, name: str) -> bool:
        if name in self._recent:
            return False
        if len(self._recent) >= _MAX_IN_MEMORY:
            if not self._is_on_disk:
                self._db.executemany(
                    f"INSERT INTO {self._table} VALUES (?)", zip(sorted(map(digest_of, self._recent)))
                )
            self._is_on_disk = True
            self._recent.clear()
        self._recent.add(name)
        insert = f"INSERT OR IGNORE INTO {self._table} VALUES (?)"
        return not self._is_on_disk or self._db.execute(insert, (digest_of(name),)).rowcount == 1
