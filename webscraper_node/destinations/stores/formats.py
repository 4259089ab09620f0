"""The file formats. Each writes batches of records, and reads them back as Arrow with their types."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import pyarrow as pa

from webscraper_node.columns.arrow import arrow_batch, arrow_schema, arrow_type, typed_batch
from webscraper_node.columns.convert import to_json
from webscraper_node.columns.numbers import DECIMAL_PLACES
from webscraper_node.model.column_types import DECIMAL, STRING, Columns, ColumnType
from webscraper_node.model.compact import Values, as_dictionary, has_few_values, seldom_repeats
from webscraper_node.model.records import Batch, records_of

Batches = Iterable[Batch]

# Apostrophes in front count too, so that reading can tell the added one from the text's own.
_LIKE_A_FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?![-+]\d[\d.,]*\Z)[=+\-@＝＋－＠])")
# Dashes, or one signed figure and its unit: without an operator, a bracket or a name in front, nothing can run.
_HARMLESS = re.compile(
    r"[-+]+|[-+] ?[$€£¥]?[.,]?\d[\d., \xa0]*+(?:[eE][-+]\d+)?(?:[^\W\d_]|[ \xa0%‰°$€£¥.])*"
)
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_READ_BYTES = 8 << 20
_READ_ROWS = 4096
_CSV_BLOCK_BYTES = 1 << 28  # no row may be larger


def _write_parquet(file: IO[bytes], columns: Columns, batches: Batches) -> None:
    import pyarrow.parquet as pq

    schema = arrow_schema(columns)
    # Dictionaries and statistics only cost time on whole pages.
    short = [name for name in columns if name not in ("content", "payload")]
    first = list(islice(batches := iter(batches), 1))
    coded = [name for name in short if not (first and seldom_repeats(first[0][name]))]
    # Texts that we hold once are given as a dictionary. Readers are told only that they are texts.
    held_once = {
        name for name in short if first and columns[name] == STRING and has_few_values(first[0][name])
    }
    given = pa.schema(f.with_type(_CODED_TEXT) if f.name in held_once else f for f in schema)
    with (
        pq.ParquetWriter(
            file, given, use_dictionary=coded, write_statistics=short, store_schema=False
        ) as writer,
        ThreadPoolExecutor(1) as thread,
    ):
        writer.add_key_value_metadata({"ARROW:schema": b64encode(schema.serialize())})
        writing = None
        for batch in chain(first, batches):  # the next batch is made while the last is compressed
            converted = arrow_batch(batch | {name: as_dictionary(batch[name]) for name in held_once}, given)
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
    """Only text is quoted. Arrow's own writer would pad each decimal to nine places, or quote it."""
    import pyarrow.compute as pc

    def joined(*parts: Any, separator: str = "", nulls: str = "emit_null") -> Any:
        texts = (pa.scalar(p, pa.large_string()) if type(p) is str else p for p in (*parts, separator))
        return pc.binary_join_element_wise(*texts, null_handling=nulls)

    def cells(values: Values, type_: ColumnType) -> Any:
        if type_ == DECIMAL:
            return pa.array(map(_decimal_text, values), pa.large_string())
        if type_ != STRING and not type_.fields:
            return pa.array(values, arrow_type(type_)).cast(pa.large_string())
        texts = [to_json(value) if isinstance(value, dict | list) else _defused(value) for value in values]
        return joined('"', pc.replace_substring(pa.array(texts, pa.large_string()), '"', '""'), '"')

    def write(fields: list[Any]) -> None:
        lines = joined(joined(*fields, separator=",", nulls="replace"), "\n")
        whole = pc.binary_join(
            pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("", lines.type)
        )
        file.write(whole[0].as_buffer())

    write([cells([name], STRING) for name in columns])
    for batch in batches:
        write([cells(batch[name], type_) for name, type_ in columns.items()])


def _decimal_text(number: Decimal | None) -> str | None:
    """As it was written. One that comes back from Arrow has been padded."""
    if number is None:
        return None
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if len(text.partition(".")[2]) >= DECIMAL_PLACES else text


def _read_csv(file: IO[bytes], columns: Columns) -> Iterator[pa.RecordBatch]:
    from pyarrow import csv

    def value(name: str, cell: str | None) -> Any:
        if cell and columns[name].fields:
            return json.loads(cell, parse_float=Decimal)
        return cell[1:] if cell and cell[0] == "'" and _LIKE_A_FORMULA.match(cell) else cell

    headings = {name: _defused(name) for name in columns}
    # A heading such as "+4%" may be stored with an apostrophe that it does not need.
    guarded = {name: f"'{name}" for name in columns if headings[name] == name and _LIKE_A_FORMULA.match(name)}
    wanted = [*headings.values(), *guarded.values()]
    for batch in csv.open_csv(
        file,
        csv.ReadOptions(block_size=_CSV_BLOCK_BYTES),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    ):
        for start in range(0, len(batch), _READ_ROWS):
            rows = batch.slice(start, _READ_ROWS).to_pylist()
            for name, heading in guarded.items():
                rows = [row | {name: row[heading]} if row[name] is None else row for row in rows]
            yield typed_batch(
                [{name: value(name, row[headings[name]]) for name in columns} for row in rows], columns
            )


def _defused(value: Any) -> Any:
    may_run = isinstance(value, str) and _LIKE_A_FORMULA.match(value) and not _HARMLESS.fullmatch(value)
    return f"'{value}" if may_run else value


class Format(NamedTuple):
    write: Callable[[IO[bytes], Columns, Batches], None]
    read: Callable[[IO[bytes], Columns], Iterator[pa.RecordBatch]]


FORMATS = {
    "parquet": Format(_write_parquet, _read_parquet),
    "jsonl": Format(_write_jsonl, _read_jsonl),
    "csv": Format(_write_csv, _read_csv),
}
