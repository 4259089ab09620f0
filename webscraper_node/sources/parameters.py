"""Rows of parameters from a file: CSV, a spreadsheet or Parquet, with the values as they were typed."""

import io
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain

from webscraper_node.criteria import Criteria
from webscraper_node.errors import ConfigError
from webscraper_node.extract.tables.candidates import UNREADABLE, pick, problem_of, tables_of
from webscraper_node.extract.tables.tidying import contents_of, shown
from webscraper_node.records import Record
from webscraper_node.sources.url_list import MAX_LIST_BYTES
from webscraper_node.user_files import SPREADSHEET, document_kind
from webscraper_node.values import LEFT_OUT, Response, Rows

_KINDS = {"title": "a title", "note": "a note", "units": "units", "totals": "totals"}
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
        picked = pick(tables_of(Response(name, 200, {}, data, datetime.now(UTC)), MAX_LIST_BYTES), Criteria())
    except UNREADABLE as error:
        raise ConfigError(f"{name}: {problem_of(error).detail}") from None
    if picked is None:
        raise ConfigError(f"{name} holds no table; {_WAY_OUT}")
    names, rows, asides = contents_of(picked[1])
    left_out = []
    for what, text, is_doubtful in asides:
        if not is_doubtful:
            left_out.append({LEFT_OUT: f"{name}: left out as {_KINDS[what]}: {text!r:.80}"})
        elif what == "units" or text == shown(rows[-1]):  # a request cannot be taken back
            raise ConfigError(
                f"{name}: the row {text!r:.80} may hold {what}; delete it, "
                "or, if it holds parameters, move it in among the other rows"
            )
    return Rows(names, chain((dict(zip(names, row, strict=True)) for row in rows), left_out))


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
    return Rows(file.schema_arrow.names, rows())
