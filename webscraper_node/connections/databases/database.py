"""A SQL database, whichever library reaches it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from webscraper_node.errors import ConfigError, RunError, StorageError
from webscraper_node.model.floats import with_short_floats
from webscraper_node.model.records import Record
from webscraper_node.model.values import Rows
from webscraper_node.text.secrets import Secrets

LOCK_WAIT_S = 60  # for another process to let go of an embedded database

_ROWS_AT_ONCE = 1000
_SAME_AS = {
    **dict.fromkeys(("postgres", "postgresql+psycopg", "postgresql+psycopg2"), "postgresql"),
    "sqlite+pysqlite": "sqlite",
}


def kind_of(url: str) -> str:
    """The database that a URL names, with its driver unless that is the usual one. Empty if it names none."""
    scheme = match[0] if (match := re.match(r"[\w+]+(?=://)|duckdb(?=:)", url)) else ""
    return _SAME_AS.get(scheme, scheme)


class Database(ABC):
    """A failure is a `StorageError`, unless the values were refused: trying those again would not help."""

    kind: str

    def __init__(self, name: str) -> None:
        self.name = name
        # Not the run's: no site is sent this password, so scraped text that happens to equal it is left alone.
        self._secrets = Secrets()
        self._file: Path | None = None

    def rows(self, query: str) -> Rows:
        """The query is sent as typed, and cannot change the database."""

        def stream() -> Iterator[list[str] | Record]:
            with self._result(query) as (names, cursor):
                if repeated := next((name for name in names if names.count(name) > 1), None):
                    raise self._mistake(f"the query has two columns {repeated}; rename one with AS")
                yield names
                types = self._types_of(cursor)
                while part := cursor.fetchmany(_ROWS_AT_ONCE):
                    yield from with_short_floats((dict(zip(names, row, strict=True)) for row in part), types)

        rows = stream()
        return Rows(list(next(rows)), (row for row in rows if isinstance(row, dict)))

    @abstractmethod
    def execute(self, script: str) -> None:
        """Statements as typed, outside a transaction of ours, so that VACUUM and COMMIT work."""

    @abstractmethod
    def call(self, procedure: str, arguments: Sequence[Any]) -> None: ...

    @abstractmethod
    def driver(self, to_read: bool = False) -> AbstractContextManager[Any]:
        """The driver's own connection, which commits each statement unless it is told to BEGIN."""

    @abstractmethod
    def _result(self, query: str) -> AbstractContextManager[tuple[list[str], Any]]:
        """The columns, and a cursor."""

    def _types_of(self, cursor: Any) -> dict[str, str]:
        """By column, if the driver gives 32-bit floats with more digits than they have."""
        return {}

    def _keep_in_file(self, name: str | None, folder: Path) -> str:
        if not name or name == ":memory:":
            raise self._mistake(f"its url names no file; write {self.kind}:///file.db")
        self._file = folder / os.path.expanduser(name)  # noqa: PTH111, as Path's raises for ~draft.db
        return str(self._file)

    def _mistake(self, what: str) -> ConfigError:
        return ConfigError(self._secrets.mask_message(f"connection {self.name}: {what}"))

    def _not_a_query(self) -> ConfigError:
        return self._mistake("the query must be one SELECT; put other statements in pre_actions")

    @contextmanager
    def _using(self, api: Any, to_read: bool, *more_errors: type[Exception]) -> Iterator[None]:
        """`api` is the driver's module."""
        try:
            if self._file and not to_read:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            elif self._file and not self._file.exists():
                raise self._mistake(f"{self._file} does not exist; check its url")
            yield
        except (api.Error, OSError, *more_errors) as error:
            cause = getattr(error, "orig", None) or error
            kind = RunError if isinstance(cause, api.IntegrityError | api.DataError) else StorageError
            raise kind(self._secrets.mask_message(f"connection {self.name}: {str(cause).strip()}")) from None
