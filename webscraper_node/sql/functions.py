"""The functions that `register` adds to a DuckDB connection."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa

from webscraper_node.columns.arrow import arrow_type
from webscraper_node.columns.convert import Spelling, column_fitter, first_misfit
from webscraper_node.columns.numbers import DECIMAL_DIGITS, DECIMAL_PLACES
from webscraper_node.engine.cells import Unavailable, empty_cells, read_cells
from webscraper_node.errors import ConfigError, RunError, WebScraperError
from webscraper_node.fetch.policy.pacing import History
from webscraper_node.model.column_types import ColumnType
from webscraper_node.model.compact import ArrowValues, Values, runs
from webscraper_node.sql.arguments import check_shared_settings, translate
from webscraper_node.text.excerpts import excerpt

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_log = logging.getLogger("webscraper_node.sql")

_NUMBER = ("decimal_mark VARCHAR := '.'", "decimal_mark, NULL")
_MOMENT = ("day_first BOOLEAN := NULL", "'.', day_first")
# For each type: its SQL type, the function's option, and the Spelling that this gives.
_READERS = {
    "integer": ("BIGINT", *_NUMBER),
    "float": ("DOUBLE", *_NUMBER),
    "decimal": (f"DECIMAL({DECIMAL_DIGITS}, {DECIMAL_PLACES})", *_NUMBER),
    "boolean": ("BOOLEAN", "", "'.', NULL"),
    "date": ("DATE", *_MOMENT),
    "timestamp": ("TIMESTAMPTZ", *_MOMENT),
}


def register(connection: "DuckDBPyConnection", http: Mapping[str, Any] | None = None) -> None:
    """Add `WebGetTable`, `WebGetColumns`, and `WebInteger` to `WebTimestamp`, for as long as the connection is open.

    `http` takes a node's `http` settings, such as `retries` or `ca_bundle`, for every call.
    """
    Functions(http or {}).add_to(connection)


def reader_name(kind: str) -> str:
    return f"Web{kind.title()}"


class Functions:
    def __init__(self, http: Mapping[str, Any]) -> None:
        check_shared_settings(http)
        self._http = http
        self._history = History()
        self._one_call_at_a_time = threading.Lock()  # DuckDB calls from several threads
        self.last_error: WebScraperError | None = None  # DuckDB hands on only its text, with a traceback

    def add_to(self, connection: "DuckDBPyConnection") -> None:
        parameters = ["VARCHAR"] * 4 + ["VARCHAR[]"]

        def body(columns: str, names: str) -> str:
            """alias() gives an argument as the query spells it."""
            read = partial(self._tables, [column.split()[0] for column in columns.split(", ")])
            tables = self._add(connection, read, parameters, f"STRUCT({columns})[]", side_effects=True)
            arguments = f"parseUrl, criteria, config, alias(parseUrl), {names}"
            return f"TABLE (SELECT unnest({tables}(row({arguments})), max_depth := 2))"

        cells = body("RowNumber BIGINT, ColumnNumber BIGINT, Value VARCHAR", "NULL")
        rows = body("Cells VARCHAR[]", "coalesce(names, [])")
        connection.execute(
            f"CREATE OR REPLACE TEMP MACRO WebGetTable(parseUrl, criteria, config) AS {cells}, "
            f"(serviceUrl, parseUrl, criteria, config) AS {cells}; "
            f"CREATE OR REPLACE TEMP MACRO WebGetColumns(parseUrl, criteria, config, names) AS {rows}"
        )
        for kind, (sql_type, option, spelling) in _READERS.items():
            read = self._add(connection, _reader(kind), ["VARCHAR", "VARCHAR", "BOOLEAN"], sql_type)
            connection.execute(
                f"CREATE OR REPLACE TEMP MACRO {reader_name(kind)}(text{', ' * bool(option)}{option}) "
                f"AS {read}(row(text, {spelling}))"
            )

    def _add(
        self,
        connection: "DuckDBPyConnection",
        function: Callable[..., Any],
        parameters: list[str],
        returns: str,
        side_effects: bool = False,
    ) -> str:
        """Functions belong to the database and macros to the connection, so each function gets a name of its own."""
        from duckdb import row_type
        from duckdb.func import FunctionNullHandling, PythonUDFType

        def called(arguments: Any) -> Any:
            try:
                return function(*map(ArrowValues, arguments.flatten()))
            except WebScraperError as error:
                self.last_error = error
                raise error.with_traceback(None) from None

        connection.create_function(
            name := f"webscraper_{uuid4().hex}",
            called,
            [row_type([connection.sqltype(each) for each in parameters])],
            returns,
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
            side_effects=side_effects,
        )
        return name

    def _tables(self, columns: list[str], *arguments: ArrowValues) -> Any:
        calls: list[Any] = [
            (*texts, tuple(map(str, names)) if names is not None else None)
            for *texts, names in zip(*arguments, strict=True)
        ]
        with self._one_call_at_a_time:
            found = {call: self._table(*call) for call in dict.fromkeys(calls)}
        tables = [pa.StructArray.from_arrays(found[call], columns) for call in calls]
        lists = [pa.ListArray.from_arrays([0, len(table)], table) for table in tables]
        return lists[0] if len(lists) == 1 else pa.concat_arrays(lists)

    def _table(
        self,
        parse_url: str | None,
        criteria: str | None,
        config: str | None,
        spelled: str,
        names: Sequence[str] | None,
    ) -> list[Any]:
        cells = empty_cells(as_rows=names is not None)
        if parse_url is not None:
            call = translate(parse_url, criteria, config, self._http)
            is_typed = call.is_typed_in(spelled)
            if call.address.startswith("file:") and not is_typed:
                raise ConfigError("parseUrl: a file: URL works only where it is typed in the call")
            try:
                cells = read_cells(call.node, call.connections, self._history, is_typed, names)
            except Unavailable as error:
                if not call.is_relaxed:
                    raise
                _log.warning("WebGetTable gives no rows: %s", error)
        return [pa.array(ArrowValues(column)) for column in cells.columns]


def _reader(kind: str) -> Callable[..., Any]:
    """Reads texts as a pinned column does. Unlike CAST, it never rounds 12.5 to a whole number."""
    type_, name = ColumnType(kind), reader_name(kind)

    def read(texts: Values, spelling: Spelling) -> Values:
        if spelling.decimal_mark not in (".", ","):
            raise ConfigError(f"{name}: {spelling.decimal_mark!r} is not a decimal mark; use '.' or ','")
        fit = column_fitter(type_, spelling)
        try:
            return fit(texts)
        except (ValueError, OverflowError):
            option = "day_first" if kind in ("date", "timestamp") else "decimal_mark"
            advice = "" if kind == "boolean" else f"set {option}, or "
            raise RunError(
                f"{name}: {excerpt(texts[first_misfit(fit, texts)])!r} does not fit {kind}; "
                f"{advice}leave it out with nullif"
            ) from None

    def read_all(texts: ArrowValues, marks: ArrowValues, day_first: ArrowValues) -> Any:
        texts = ArrowValues(texts.array.cast(pa.string()))
        if len(marks.array.unique()) == len(day_first.array.unique()) == 1:
            return pa.array(read(texts, Spelling(marks[0], day_first[0])), arrow_type(type_))
        values: list[Any] = []
        for options, count in runs(list(zip(marks, day_first, strict=True))):
            values += read(list(texts[len(values) : len(values) + count]), Spelling(*options))
        return pa.array(values, arrow_type(type_))

    return read_all
