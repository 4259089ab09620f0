"""The names that a run has met, such as URLs. All but the latest are on disk, so memory stays flat."""

import hashlib
import sqlite3

_MAX_IN_MEMORY = 50_000
_MAX_KEPT_LENGTH = 200


def digest_of(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=16).digest()


class Seen:
    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db = db
        self._table = f"seen_{table}"
        self._db.execute(f"CREATE TABLE {self._table} (digest BLOB PRIMARY KEY) WITHOUT ROWID")
        self._recent: set[str] = set()
        self._is_on_disk = False

    def first_time(self, name: str) -> bool:
        """True once for each name."""
        if name in self._recent:  # most links repeat recent ones
            return False
        if len(name) > _MAX_KEPT_LENGTH:
            return self.first_time(f"long {digest_of(name).hex()}")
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
