"""Rows of parameters from a file: CSV, a spreadsheet or Parquet, with the values as they were typed."""

import io
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain

from webscraper_node.errors import ConfigError
from webscraper_node.extract.rows.tables.accounts import accounts_of, name_of, quoted
from webscraper_node.extract.rows.tables.candidates import Picked, pick
from webscraper_node.extract.rows.tables.contents import UNREADABLE, problem_of, tables_of
from webscraper_node.extract.rows.tables.roles.arranging import data_of
from webscraper_node.extract.rows.tables.table import FoundTable, normalized, shown
from webscraper_node.model.floats import with_short_floats
from webscraper_node.model.records import Record
from webscraper_node.model.values import LEFT_OUT, Response, Rows
from webscraper_node.sources.inputs.url_list import MAX_LIST_BYTES
from webscraper_node.text.criteria import Criteria
from webscraper_node.text.user_files import SPREADSHEET, document_kind

_AS_TYPED = Criteria(keeps_characters=True)  # a server may tell a no-break space from a space
_WAY_OUT = "save the parameters as CSV, Excel or Parquet, with a header row"


def rows_of_files(files: Iterable[tuple[str, bytes]]) -> Rows:
    """The columns are those of the first file."""
    tables = (_rows_of_file(name, data) for name, data in files)
    first = next(tables)
    return Rows(first.names, chain(first.rows, (row for table in tables for row in table.rows)))


def _rows_of_file(name: str, data: bytes) -> Rows:
    if data.startswith(b"PAR1"):
        return _parquet_rows(name, data)
    if (kind := document_kind(data)) not in (None, SPREADSHEET):
        raise ConfigError(f"{name} is {kind}; {_WAY_OUT}")
    try:
        picked = pick(
            tables_of(Response(name, 200, {}, data, datetime.now(UTC)), MAX_LIST_BYTES, _AS_TYPED),
            Criteria(),
        )
    except UNREADABLE as error:
        raise ConfigError(f"{name}: {problem_of(error).detail}") from None
    if not isinstance(picked, Picked):
        raise ConfigError(f"{name} holds no table; {_WAY_OUT}")
    if picked.table.raw.part:
        raise ConfigError(f"{name} has another table below an empty row; keep only the one with parameters")
    _check_header(name, picked.table)
    names = list(map(normalized, picked.table.names))
    rows, asides = data_of(picked.table, Criteria(), with_footer=False, as_displayed=False)
    for aside in asides:  # a request cannot be taken back
        if aside.is_doubtful and (aside.role != "totals" or aside.text == shown(rows[-1])):
            raise ConfigError(
                f"{name}: the row {quoted(aside.text)} may hold {name_of(aside)}; delete it, or move it "
                "between the other rows if it holds parameters"
            )
    accounts = accounts_of((aside for aside in asides if not aside.is_doubtful), names_settings=False)
    if picked.others:
        accounts.append(f"only sheet {picked.table.raw.sheet!r} was read, and not {'; '.join(picked.others)}")
    left_out = [{LEFT_OUT: f"{name}: {'. '.join(accounts)}"}] if accounts else []
    return Rows(names, chain((dict(zip(names, row, strict=True)) for row in rows), left_out))


def _check_header(name: str, table: FoundTable) -> None:
    """A first row in doubt passes as the header: if it is none, no placeholder finds its column."""
    if table.unclear and (table.unclear.role == "row names" or len(table.header) > 1):
        raise ConfigError(
            f"{name}: the header is unclear at the row {quoted(table.unclear.text)}; "
            "give each column a name of its own, in one row"
        )


def _parquet_rows(name: str, data: bytes) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def rows() -> Iterator[Record]:
        for batch in file.iter_batches():
            yield from batch.to_pylist(maps_as_pydicts="strict")

    try:
        file = pq.ParquetFile(io.BytesIO(data))
    except (pa.ArrowException, OSError) as error:
        raise ConfigError(f"{name} is a damaged Parquet file ({error})") from None
    types = {field.name: str(field.type) for field in file.schema_arrow}
    return Rows(file.schema_arrow.names, with_short_floats(rows(), types))
