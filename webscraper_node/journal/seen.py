"""The names that a run has met, such as URLs. All but the latest are on disk, so memory stays flat."""

import hashlib
import sqlite3

_MAX_IN_MEMORY = 50_000
_MAX_KEPT_LENGTH = 200


def digest_of(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=16).digest()


class Seen:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._db.execute("CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID")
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
                self._db.executemany("INSERT INTO seen VALUES (?)", zip(sorted(map(digest_of, self._recent))))
            self._is_on_disk = True
            self._recent.clear()
        self._recent.add(name)
        insert = "INSERT OR IGNORE INTO seen VALUES (?)"
        return not self._is_on_disk or self._db.execute(insert, (digest_of(name),)).rowcount == 1
