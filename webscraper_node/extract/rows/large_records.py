"""The records of a large answer, which stay in Arrow from here to the destination."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, repeat
from operator import is_
from typing import Any

from webscraper_node.extract.html.grid import TableTooLarge
from webscraper_node.extract.rows.records import hash_of, hash_of_parts, stamped
from webscraper_node.model.compact import (
    ArrowValues,
    Coded,
    Repeated,
    Values,
    are_many,
    compacted,
    in_arrow,
    is_text,
    text_bytes,
    without_repeats,
)
from webscraper_node.model.lean_imports import load_arrow
from webscraper_node.model.records import ByColumn, batch_of
from webscraper_node.model.values import Extraction, Response, Task

_MAX_THREADS = 3
_ROWS_AT_ONCE = 1 << 14
_MAX_BYTES = 900 << 20  # the journal holds an answer's records as one value, and SQLite's end at 1 GB


class TooManyBytes(TableTooLarge):
    def __str__(self) -> str:
        return f"its rows take over {_MAX_BYTES >> 20} MB; fetch the data in several parts"


def arrow_threads() -> ThreadPoolExecutor:
    """Kernels let other threads run. Each thread keeps memory of its own, so there are few."""
    import pyarrow as pa

    return ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS))


def large_extraction(columns: dict[str, Values], task: Task, response: Response) -> Extraction:
    """There is at least one row."""
    with arrow_threads() as threads:
        batch = dict(zip(columns, threads.map(_compacted, columns.values()), strict=True))
    _check_size(batch.values())
    records = stamped(batch, len(next(iter(batch.values()))), task, response)
    own = batch_of(ByColumn(batch))
    has_values = any(value not in (None, []) for column in own.values() for value in without_repeats(column))
    return Extraction(
        records, text_hash=_hash(list(own.values()), task) if has_values else None, names=list(own)
    )


def compacted_if_large(result: Extraction) -> Extraction:
    """For records that were read into lists. The main process then has no work for each value."""
    records = result.records
    if not (isinstance(records, ByColumn) and records and are_many(len(records) * len(records.batch))):
        return result
    load_arrow()
    return result._replace(records=ByColumn({name: _compacted(each) for name, each in records.batch.items()}))


def large_cells(names: list[str], columns: list[Any], task: Task) -> Extraction:
    """`layout: cells`, from an Arrow array of texts for each column."""
    import pyarrow as pa
    import pyarrow.compute as pc

    width, height = len(columns), len(columns[0])
    step = min(max(8 * _ROWS_AT_ONCE // width, 1), height)
    places, count = pa.arange(0, step * width).cast(pa.int32()), pa.scalar(width, pa.int32())
    row = pc.divide(places, count)
    column = pc.subtract(places, pc.multiply(row, count))
    rows, codes, values = [], [], []
    for start in range(0, height, step):
        parts = [each.slice(start, step) for each in columns]
        by_column = pa.concat_arrays([chunk for part in parts for chunk in ArrowValues(part).chunks])
        own_row, own_column = row[: len(by_column)], column[: len(by_column)]
        rows.append(pc.add(own_row, pa.scalar(start, pa.int32())))
        codes.append(own_column.cast(pa.uint16()))
        values.append(by_column.take(pc.add(pc.multiply(own_column, len(parts[0])), own_row)).fill_null(""))
    cells: dict[str, Values] = {
        "row": ArrowValues(pa.chunked_array(rows)),
        "column": Coded(names, pa.chunked_array(codes)),
        "value": ArrowValues(pa.chunked_array(values)),
        "_url": Repeated(task.request.url, width * height),
    }
    _check_size(cells.values())
    return Extraction(ByColumn(cells), text_hash=_hash(list(map(ArrowValues, columns)), task))


def _compacted(column: Values) -> Values:
    if isinstance(column, list):
        first = column[0]
        if not isinstance(first, list | dict) and all(map(is_, column, repeat(first))):
            return Repeated(first, len(column))
        column = in_arrow(column)
    return compacted(column.array) if isinstance(column, ArrowValues) else column


def _check_size(columns: Iterable[Values]) -> None:
    if sum(map(_size, columns)) > _MAX_BYTES:
        raise TooManyBytes


def _size(column: Values) -> int:
    if isinstance(column, Coded):
        return _size(column.values) + int(column.codes.nbytes)
    return int(column.array.nbytes) if isinstance(column, ArrowValues) else 0


def _hash(columns: list[Values], task: Task) -> int:
    """A page is compared with the saved ones of its chain, so it is hashed as a small one is, which is slow."""
    if task.page:
        return hash_of_parts(_spelled(map(list, zip(*columns, strict=True))))
    with arrow_threads() as threads:
        return hash_of(repr([len(columns[0]), *threads.map(_digest, columns)]))


def _spelled(rows: Iterator[list[Any]]) -> Iterator[str]:
    """`repr(list(rows))`, in parts."""
    parts = iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
    texts = (", " * bool(number) + repr(part)[1:-1] for number, part in enumerate(parts))
    return chain("[", texts, "]")


def _digest(column: Sequence[Any]) -> bytes:
    """It does not depend on where the chunks end."""
    import pyarrow.compute as pc

    if isinstance(column, Coded):
        return _digest(column.values) + _digest(ArrowValues(column.codes))
    if not isinstance(column, ArrowValues):
        column = without_repeats(column)
        return hashlib.sha256(repr(column).encode(errors="replace")).digest()
    texts, numbers = hashlib.sha256(), hashlib.sha256()
    for chunk in filter(len, column.chunks):
        if is_text(chunk):
            texts.update(text_bytes(chunk))
            chunk = pc.binary_length(chunk)
        chunk = chunk.fill_null(-1) if chunk.null_count else chunk
        size = chunk.type.byte_width
        numbers.update(chunk.buffers()[1][size * chunk.offset : size * (chunk.offset + len(chunk))])
    return texts.digest() + numbers.digest()
