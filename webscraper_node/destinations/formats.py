"""The file formats. Each writes batches of records, and reads them back as Arrow with their types."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import IO, Any, NamedTuple

import pyarrow as pa

from webscraper_node.column_types import STRING, Columns
from webscraper_node.columns.arrow import arrow_batch, arrow_schema, typed_batch
from webscraper_node.columns.fitting import to_json
from webscraper_node.records import Batch, records_of

Batches = Iterable[Batch]

# Apostrophes in front count too, so that reading can tell the added one from the text's own.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?![-+]\d[\d.,]*\Z)[=+\-@＝＋－＠])")
_READ_BYTES = 8 << 20
_READ_ROWS = 4096
_CSV_BLOCK_BYTES = 1 << 28  # no row may be larger


def _write_parquet(file: IO[bytes], columns: Columns, batches: Batches) -> None:
    import pyarrow.parquet as pq

    schema = arrow_schema(columns)
    # Dictionaries and statistics only cost time on whole pages.
    short = [name for name in columns if name not in ("content", "payload")]
    with (
        pq.ParquetWriter(file, schema, use_dictionary=short, write_statistics=short) as writer,
        ThreadPoolExecutor(1) as thread,
    ):
        writing = None
        for batch in batches:  # the next batch is made while the last is compressed
            converted = arrow_batch(batch, schema)
            if writing:
                writing.result()
            writing = thread.submit(writer.write_batch, converted)
        if writing:
            writing.result()


def _read_parquet(file: IO[bytes], columns: Columns) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    parquet, schema = pq.ParquetFile(file), arrow_schema(columns)
    for group in range(parquet.num_row_groups):
        for batch in parquet.iter_batches(_READ_ROWS, row_groups=[group]):
            if batch.schema == schema:
                yield batch
            else:  # written before a column came, or was widened
                wanted = batch.select([name for name in batch.schema.names if name in columns])
                yield typed_batch(wanted.to_pylist(maps_as_pydicts="strict"), columns)


def _write_jsonl(file: IO[bytes], columns: Columns, batches: Batches) -> None:
    for batch in batches:
        file.writelines(f"{to_json(record)}\n".encode() for record in records_of(batch))


def _read_jsonl(file: IO[bytes], columns: Columns) -> Iterator[pa.RecordBatch]:
    while lines := file.readlines(_READ_BYTES):
        yield typed_batch([json.loads(line, parse_float=Decimal) for line in lines], columns)


def _write_csv(file: IO[bytes], columns: Columns, batches: Batches) -> None:
    from pyarrow import csv

    def cell(value: Any) -> Any:
        return to_json(value) if isinstance(value, dict | list) else _defused(value)

    schema = arrow_schema({_defused(name): STRING if t.fields else t for name, t in columns.items()})
    with csv.CSVWriter(file, schema) as writer:
        for batch in batches:
            cells = [
                list(map(cell, values)) if field.type == pa.string() else values
                for field, values in zip(schema, batch.values(), strict=True)
            ]
            writer.write_batch(pa.record_batch(cells, schema))


def _read_csv(file: IO[bytes], columns: Columns) -> Iterator[pa.RecordBatch]:
    from pyarrow import csv

    def value(name: str, cell: str | None) -> Any:
        if cell and columns[name].fields:
            return json.loads(cell, parse_float=Decimal)
        return cell[1:] if cell and cell[0] == "'" and _FORMULA.match(cell) else cell

    headings = {name: _defused(name) for name in columns}
    for batch in csv.open_csv(
        file,
        csv.ReadOptions(block_size=_CSV_BLOCK_BYTES),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(headings.values(), pa.string()),
            include_columns=list(headings.values()),
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    ):
        for start in range(0, len(batch), _READ_ROWS):
            rows = batch.slice(start, _READ_ROWS).to_pylist()
            yield typed_batch(
                [{name: value(name, row[headings[name]]) for name in columns} for row in rows], columns
            )


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


class Format(NamedTuple):
    write: Callable[[IO[bytes], Columns, Batches], None]
    read: Callable[[IO[bytes], Columns], Iterator[pa.RecordBatch]]


FORMATS = {
    "parquet": Format(_write_parquet, _read_parquet),
    "jsonl": Format(_write_jsonl, _read_jsonl),
    "csv": Format(_write_csv, _read_csv),
}
