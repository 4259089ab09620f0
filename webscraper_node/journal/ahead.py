"""The tasks that may be fetched before their turn. They have no position, and no line in the ledger."""

import sqlite3
from collections import Counter

from webscraper_node.model.values import Request, Task
from webscraper_node.text.urls import host_of

_SCHEMA = """
CREATE TABLE ahead (id INTEGER PRIMARY KEY, host TEXT, url TEXT, role TEXT, depth INTEGER, found_on TEXT, lastmod TEXT);
CREATE INDEX ahead_by_host ON ahead (host);
"""


class AheadQueue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._db.executescript(_SCHEMA)
        self.waiting: Counter[str] = Counter()

    def add(self, task: Task) -> str:
        """For a plain GET. Gives its host."""
        host = host_of(url := task.request.url)
        row = (host, url, task.role, task.depth, task.found_on, task.lastmod)
        self._db.execute("INSERT INTO ahead VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        self.waiting[host] += 1
        return host

    def pop(self, host: str) -> Task:
        query = "SELECT id, url, role, depth, found_on, lastmod FROM ahead WHERE host = ? ORDER BY id LIMIT 1"
        id_, url, role, depth, found_on, lastmod = self._db.execute(query, (host,)).fetchone()
        self._db.execute("DELETE FROM ahead WHERE id = ?", (id_,))
        self.waiting[host] -= 1
        return Task(Request(url), role, depth, found_on, lastmod=lastmod)
