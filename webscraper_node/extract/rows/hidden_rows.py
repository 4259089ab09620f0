"""A deleted row moves those behind it forward, so one may pass to a page that was read."""

import re
from collections.abc import Sequence

from webscraper_node.extract.rows.records import RESERVED_NAMES, hash_of
from webscraper_node.model.records import NOTATION, Record
from webscraper_node.model.values import Extraction, KnownRows, failed

IDENTIFIES = re.compile(r"_?id|uuid|sku|link", re.IGNORECASE)
_MOVED_TOO_FAR = failed("paging_failed", "the list changed too much while it was read; run again")


def known_rows(first: Sequence[Record], second: Sequence[Record], deleted: int) -> KnownRows:
    """A row is known by its id if it has one, as its other values may change."""
    first, second = list(first), list(second)
    ids = filter(IDENTIFIES.fullmatch, first[0])
    column = next((name for name in ids if len({repr(row.get(name)) for row in first}) == len(first)), None)
    old, new = ({_hash(row, column) for row in rows} for rows in (first, second))
    return KnownRows(column, old, new, deleted)


def only_hidden(result: Extraction, known: KnownRows) -> Extraction:
    """Of the first of two pages, read again: the rows that now follow its own, and that the second did not have."""
    rows = [(row, _hash(row, known.column)) for row in result.records]
    own = [at for at, (_, each) in enumerate(rows) if each in known.first]
    if not own:
        return Extraction(problem=_MOVED_TOO_FAR)
    hidden = [(row, each) for row, each in rows[own[-1] + 1 :] if each not in known.second]
    if len(hidden) > known.deleted and not result.parents:
        return Extraction(problem=_MOVED_TOO_FAR)
    text_hash = hash_of(repr([each for _, each in hidden])) if hidden else None
    return Extraction([row for row, _ in hidden], text_hash=text_hash, names=result.names, paths=result.paths)


def _hash(row: Record, column: str | None) -> int:
    names = [column] if column else sorted(row.keys() - RESERVED_NAMES - {NOTATION})
    return hash_of(repr([(name, row[name]) for name in names if row.get(name) is not None]))
