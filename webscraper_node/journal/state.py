"""What an incremental run leaves for the next: its results, which of them are in the dataset, and since when."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from webscraper_node.errors import ConfigError
from webscraper_node.journal.results import Results, decode, encode
from webscraper_node.model.values import Request, Task
from webscraper_node.text.secrets import Secrets

STATE_VERSION = 2  # version 1, whose records are all plain lists, is read as it is

_SCHEMA = """
-- A response whose records are in the dataset. `head` is the key of the first page of its chain.
CREATE TABLE IF NOT EXISTS listing (id INTEGER PRIMARY KEY, key BLOB, head BLOB, task BLOB);
CREATE TABLE IF NOT EXISTS marks (head BLOB, marks BLOB);
CREATE INDEX IF NOT EXISTS marks_by_head ON marks (head);
"""


class Listed(NamedTuple):
    key: bytes
    head: bytes
    task: Task  # secrets masked


class Mark(NamedTuple):
    identity: int  # of what the record is about
    content: int
    changed_at: datetime


class State(Results):
    def __init__(self, path: Path | None, secrets: Secrets) -> None:
        super().__init__(path, secrets)
        if self.db.execute("PRAGMA user_version").fetchone()[0] > STATE_VERSION:
            raise ConfigError(
                "incremental: the saved state was written by a later release of webscraper-node; upgrade "
                "the package"
            )
        self.db.executescript(f"{_SCHEMA} PRAGMA user_version = {STATE_VERSION};")

    def add_listing(self, listing: Iterable[Listed]) -> None:
        rows = (
            (key, head, encode(self.secrets.mask([task.request.url, task.depth, task.parameters])))
            for key, head, task in listing
        )
        self.db.executemany("INSERT INTO listing VALUES (NULL, ?, ?, ?)", rows)

    def listing(self) -> Iterator[Listed]:
        for key, head, task in self.db.execute("SELECT key, head, task FROM listing ORDER BY id"):
            url, depth, parameters = decode(task)
            yield Listed(key, head, Task(Request(url), depth=depth, parameters=parameters))

    def add_marks(self, head: bytes, marks: list[Mark]) -> None:
        self.db.execute("INSERT INTO marks VALUES (?, ?)", (head, encode(list(map(tuple, marks)))))

    def marks(self, head: bytes) -> list[Mark]:
        rows = self.db.execute("SELECT marks FROM marks WHERE head = ?", (head,))
        return [Mark(*mark) for (marks,) in rows for mark in decode(marks)]
