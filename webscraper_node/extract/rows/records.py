"""What the row formats have in common."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from webscraper_node.model.column_types import INTEGER, STRING, TIMESTAMP
from webscraper_node.model.compact import as_list
from webscraper_node.model.records import Batch, ByColumn, Record, constant_columns
from webscraper_node.model.values import Extraction, Response, Task, skipped

ROW_COLUMNS = {"_url": STRING, "_row": INTEGER, "_fetched_at": TIMESTAMP}
RESERVED_NAMES = frozenset(
    (*ROW_COLUMNS, "_package_id", "_partition", "_change", "_changed_at", "_valid_from", "_valid_to")
)


def hash_of(wording: str) -> int:
    return hash_of_parts((wording,))


def hash_of_parts(parts: Iterable[str]) -> int:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode(errors="replace"))
    return int.from_bytes(digest.digest()[:8], signed=True)


def grid_extraction(names: list[str], rows: list[list[Any]], task: Task, response: Response) -> Extraction:
    """For rows that all have the same columns. An empty table has its names too."""
    batch: Batch = {name: list(map(itemgetter(at), rows)) for at, name in enumerate(names)}
    return Extraction(stamped(batch, len(rows), task, response), text_hash=_hash_of_rows(rows), names=names)


def stamped(batch: Batch, rows: int, task: Task, response: Response) -> ByColumn:
    stamps = {"_url": task.request.url, "_fetched_at": response.fetched_at}
    return ByColumn(batch | constant_columns(stamps, rows, batch))


def records_extraction(records: Sequence[Record], task: Task, response: Response) -> Extraction:
    if isinstance(records, ByColumn):
        batch, text_hash = records.batch, _hash_of_rows(list(map(as_list, records.batch.values())))
        return Extraction(
            stamped(batch, len(records), task, response), text_hash=text_hash, names=list(batch)
        )
    rows = list(map(list, map(dict.values, records)))
    layouts = dict.fromkeys(map(tuple, records))
    names = list(dict.fromkeys(chain.from_iterable(layouts)))
    if len(layouts) == 1 and len(records) > 1:
        return grid_extraction(names, rows, task, response)
    url, fetched_at = task.request.url, response.fetched_at
    own = [{**record, "_url": url, "_fetched_at": fetched_at} for record in records]
    return Extraction(own, text_hash=_hash_of_rows(rows), names=names)


def _hash_of_rows(rows: list[list[Any]]) -> int | None:
    """Saved pages are compared with fresh ones by this, so it has to stay the same in every release."""
    says_something = any(value not in (None, []) for row in rows for value in row)
    return hash_of(repr(rows)) if says_something else None


def no_rows(reason: str, detail: str) -> Extraction:
    """The response gave nothing, but its links may still be followed."""
    return Extraction(problem=skipped(reason, detail))
