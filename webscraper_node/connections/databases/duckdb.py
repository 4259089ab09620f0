"""A DuckDB file, through DuckDB's own client: its SQLAlchemy dialect lags behind both libraries."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

import duckdb

from webscraper_node.connections.databases.database import LOCK_WAIT_S, Database

_IS_LOCKED = re.compile("lock on file|already open in|used by another process")  # the last two on Windows


def connect(path: str | Path, read_only: bool, options: dict[str, Any]) -> Any:
    """A new file gets the format that every DuckDB since 1.0 reads, and it keeps that format."""
    if not read_only and str(path) != ":memory:" and not Path(path).exists():
        # Apart, as the connections of one process must all have the same options.
        duckdb.connect(path, config={"storage_compatibility_version": "v1.0.0"} | options).close()
    return duckdb.connect(path, read_only, options)


class DuckDbFile(Database):
    kind = "duckdb"

    def __init__(self, name: str, url: str, folder: Path) -> None:
        super().__init__(name)
        address, _, query = self._secrets.fill_url(url, f"connection {name}").partition("?")
        self._path = self._keep_in_file(unquote(address.partition(":///")[2]), folder)
        self._options: dict[str, Any] = dict(parse_qsl(query))

    def execute(self, script: str) -> None:
        with self.driver() as connection:
            connection.execute(script)

    def call(self, procedure: str, arguments: Sequence[Any]) -> None:
        with self.driver() as connection:
            connection.execute(f"CALL {procedure}({', '.join('?' * len(arguments))})", arguments).fetchall()

    @contextmanager
    def driver(self, to_read: bool = False) -> Iterator[Any]:
        with self._using(duckdb, to_read), closing(self._open(to_read)) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection

    @contextmanager
    def _result(self, query: str) -> Iterator[tuple[list[str], Any]]:
        with self.driver(to_read=True) as connection:
            if [each.type.name for each in connection.extract_statements(query)] != ["SELECT"]:
                raise self._not_a_query()
            connection.execute("BEGIN TRANSACTION READ ONLY")
            cursor = connection.execute(query)
            yield [column[0] for column in cursor.description], cursor

    def _types_of(self, cursor: Any) -> dict[str, str]:
        return {column[0]: str(column[1]) for column in cursor.description}

    def _open(self, read_only: bool) -> Any:
        deadline = time.monotonic() + LOCK_WAIT_S
        while True:
            try:
                return connect(self._path, read_only, self._options)
            except (duckdb.ConnectionException, duckdb.IOException) as error:
                is_open_here = isinstance(error, duckdb.ConnectionException)  # in the other mode
                if not (is_open_here or _IS_LOCKED.search(str(error))):
                    raise
                if (
                    time.monotonic() > deadline
                ):  # DuckDB's own advice, to open it read-only, is of no use to a run
                    holder = re.search(r" \(PID \d+\)", str(error))
                    raise duckdb.IOException(
                        f"another connection{holder[0] if holder else ''} has had {self._path} open for "
                        f"{LOCK_WAIT_S} s; close it, even if it only reads, and run again"
                    ) from None
                read_only = read_only and not is_open_here
                time.sleep(0.05)
