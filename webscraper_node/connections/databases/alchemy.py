"""Any database that SQLAlchemy reaches."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webscraper_node.connections.databases.database import LOCK_WAIT_S, Database, kind_of
from webscraper_node.text.secrets import HIDDEN

_CONNECT_WAIT_S = 15
_MYSQL = ("mysql", "mariadb")
_MULTI_STATEMENTS = 1 << 16  # a flag of MySQL's protocol
_EXTRAS = {"postgresql+psycopg": "postgres", "mysql+pymysql": "mysql", "mariadb+pymysql": "mysql"}
_READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    **dict.fromkeys(("postgresql", "oracle"), "SET TRANSACTION READ ONLY"),
    **dict.fromkeys(_MYSQL, "SET SESSION TRANSACTION READ ONLY"),
}
# Oracle, Snowflake and others commit these at once, so that no rollback undoes them.
_DEFINITION = re.compile(
    r"(?:\s|--[^\n]*|/\*.*?\*/)*+(?:create|alter|drop|truncate|rename|grant|revoke)\b", re.IGNORECASE | re.S
)


class AlchemyDatabase(Database):
    def __init__(self, name: str, url: str, folder: Path) -> None:
        super().__init__(name)
        url = self._secrets.fill_url(url, f"connection {name}")
        try:
            address = sa.make_url(url)
        except (sa.exc.ArgumentError, ValueError):
            raise self._mistake(
                "its url cannot be read; write it like postgresql://user:${PASSWORD}@host/database or duckdb:///file.db"
            ) from None
        self._secrets.hide(address.password or "", HIDDEN)
        self.kind = kind_of(url)
        options: dict[str, Any] = {}
        if self.kind == "sqlite":
            address = address.set(database=self._sqlite_file(address, folder))
            options = {"timeout": LOCK_WAIT_S, "check_same_thread": False}
        elif self.kind == "postgresql":
            address = address.set(drivername="postgresql+psycopg")
            options = {} if "connect_timeout" in address.query else {"connect_timeout": _CONNECT_WAIT_S}
        elif self.kind in _MYSQL and not find_spec("MySQLdb"):
            address = address.set(drivername=f"{self.kind}+pymysql")
        self._reader = self._writer = self._engine(address, options)
        if self._reader.driver == "pymysql" and "client_flag" not in address.query:
            self._writer = self._engine(
                address.update_query_dict({"client_flag": str(_MULTI_STATEMENTS)}), {}
            )

    def execute(self, script: str) -> None:
        with self._cursor() as cursor:
            (cursor.executescript if self.kind == "sqlite" else cursor.execute)(script)

    def call(self, procedure: str, arguments: Sequence[Any]) -> None:
        with self._cursor() as cursor:
            cursor.execute(*procedure_call(self._writer.dialect, procedure, arguments))

    @contextmanager
    def driver(self, to_read: bool = False) -> Iterator[Any]:
        with self._connected(to_read) as connection:
            with suppress(NotImplementedError, sa.exc.ArgumentError):  # a dialect need not offer it
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield connection.connection.driver_connection

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        with self.driver() as connection:
            yield (cursor := connection.cursor())
            # These tell of a later statement's error only when its result is asked for.
            while self._writer.name in (*_MYSQL, "mssql") and cursor.nextset():
                pass
            connection.commit()

    @contextmanager
    def _result(self, query: str) -> Iterator[tuple[list[str], Any]]:
        if _DEFINITION.match(query):
            raise self._not_a_query()
        with self._connected(to_read=True) as connection:  # which ends by rolling back
            if guard := _READ_ONLY.get(connection.dialect.name):
                connection.exec_driver_sql(guard)
            options = {"stream_results": True, "no_parameters": True}
            with connection.exec_driver_sql(query, execution_options=options) as result:
                if not result.returns_rows:
                    raise self._not_a_query()
                yield list(result.keys()), result

    @contextmanager
    def _connected(self, to_read: bool) -> Iterator[sa.Connection]:
        engine = self._reader if to_read else self._writer
        with self._using(engine.dialect.loaded_dbapi, to_read, sa.exc.SQLAlchemyError):
            try:
                connection = engine.connect()
            except (TypeError, ValueError) as error:  # the url's options are the driver's arguments
                raise self._mistake(f"the driver refuses an option ({error}); check the url") from None
            with connection:
                yield connection

    def _engine(self, address: sa.URL, options: dict[str, Any]) -> sa.Engine:
        try:
            if address.get_dialect().is_async:
                raise self._mistake(f"{address.drivername} is an asyncio driver; use a synchronous driver")
            return sa.create_engine(address, poolclass=sa.NullPool, connect_args=options)
        except (sa.exc.NoSuchModuleError, ImportError) as error:
            way_out = (
                f"install it with: pip install '.[{extra}]'"
                if (extra := _EXTRAS.get(address.drivername))
                else "check the start of the url, or install its SQLAlchemy driver"
            )
            raise self._mistake(f"there is no driver for {self.kind} ({error}); {way_out}") from None
        except (sa.exc.ArgumentError, TypeError, ValueError) as error:
            raise self._mistake(f"its url is not valid ({error}); check it") from None

    def _sqlite_file(self, address: sa.URL, folder: Path) -> str:
        name = address.database or ""
        if "uri" in address.query and name.startswith("file:"):
            return Path(self._keep_in_file(name.removeprefix("file:"), folder)).absolute().as_uri()
        return self._keep_in_file(name, folder)


def procedure_call(dialect: sa.Dialect, procedure: str, arguments: Sequence[Any]) -> tuple[str, Any]:
    """The statement and its parameters, as the dialect's driver takes them."""
    start, end = dialect.identifier_preparer.initial_quote, dialect.identifier_preparer.final_quote
    name = re.sub(r'"([^"]+)"', lambda part: start + part[1].replace(end, end * 2) + end, procedure)
    # Untyped, so that the database reads each as the type that the procedure declares.
    values = [sa.bindparam(f"a{index}", value, sa.types.NullType()) for index, value in enumerate(arguments)]
    marks = ", ".join(f":{value.key}" for value in values)
    statement = f"EXEC {name} {marks}" if dialect.name == "mssql" else f"CALL {name}({marks})"
    compiled = sa.text(statement).bindparams(*values).compile(dialect=dialect)
    return str(compiled), tuple(arguments) if dialect.positional else compiled.params
