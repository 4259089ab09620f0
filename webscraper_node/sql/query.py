"""Running a query on a connection of its own, for `webscraper sql`."""

from collections.abc import Mapping
from contextlib import closing
from math import isfinite
from pathlib import Path
from typing import Any

import duckdb

from webscraper_node.columns.numbers import unpadded
from webscraper_node.connections.databases.duckdb import connect
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.extract.rows.tables.table import distinct_names
from webscraper_node.model.nested import map_leaves
from webscraper_node.model.records import Record
from webscraper_node.sql.functions import Functions

_MISTAKES = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


def run_query(query: str, database: Path | None, http: Mapping[str, Any]) -> tuple[list[str], list[Record]]:
    """The names and rows of the last statement. One that gives no result, such as CREATE, has no names."""
    functions = Functions(http)
    try:
        options: dict[str, Any] = {"autoinstall_known_extensions": False}  # only INSTALL downloads code
        with closing(connect(database or ":memory:", False, options)) as connection:
            functions.add_to(connection)
            relation = connection.sql(query)
            if relation is None:
                return [], []
            table = relation.to_arrow_table()
    except duckdb.Error as error:
        failure = ConfigError if isinstance(error, _MISTAKES) else RunError
        raise functions.last_error or failure(str(error)) from None
    names = distinct_names(table.column_names, reserved=())
    return names, map_leaves(table.rename_columns(names).to_pylist(maps_as_pydicts="lossy"), _for_json, str)


def _for_json(value: Any) -> Any:
    """JSON has no NaN and no infinity, and a decimal needs no padding."""
    return str(value) if isinstance(value, float) and not isfinite(value) else unpadded(value)
