"""Comparing each record with the last run's: `_change`, `_changed_at` and the data version."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, ClassVar

from webscraper_node.columns.schema import as_pinned
from webscraper_node.config.sections.columns import Column
from webscraper_node.engine.finish.step import Step
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.journal.reader import JournalReader
from webscraper_node.journal.state import Mark, State
from webscraper_node.model.column_types import STRING, TIMESTAMP
from webscraper_node.model.records import NOTATION, Record
from webscraper_node.model.values import ResponseRecords
from webscraper_node.text.criteria import squashed

# What says nothing of the content. A page's `content` is stood for by its hash.
_BESIDE_A_ROW = frozenset(("_fetched_at", "_row", "_url", NOTATION))
_BESIDE_A_RESPONSE = _BESIDE_A_ROW | {"fetched_at", "status", "depth", "content"}
_as_json = json.JSONEncoder(sort_keys=True, default=repr, check_circular=False).encode


class Changes(Step):
    """A pass over the records. It also fills the next state, the ledger and the counts."""

    columns: ClassVar = {"_change": STRING, "_changed_at": TIMESTAMP}

    def __init__(
        self,
        earlier: State,
        following: State,
        reader: JournalReader,
        now: datetime,
        key: Mapping[str, Column],
        record: str,
        dropped: frozenset[str],
    ) -> None:
        """`key` has the pin of each of its columns: the records are not yet renamed."""
        self.earlier = earlier
        self.following = following
        self._reader = reader
        self.now = now
        self._key = dict.fromkeys(("row", "column"), Column()) if record == "cell" else key
        self._ignored = _BESIDE_A_ROW | dropped if record == "row" else _BESIDE_A_RESPONSE
        self._sum = 0
        self.counts = Counter(dict.fromkeys(("new", "changed", "unchanged", "stale"), 0))

    def data_version(self, columns: object) -> str:
        """It does not depend on the order of the records, as a stale one may have moved."""
        return f"{(self._sum + hash_of(repr(columns))) % 2**64:016x}"

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        head, since, identities = b"", {}, set()
        for response in responses:
            if response.position == response.chain or not head:  # rows move between the pages of a chain
                head = self._reader.key_at(response.chain)
                earlier = self.earlier.marks(head)
                since, identities = {m.content: m.changed_at for m in earlier}, {m.identity for m in earlier}
            marks = []
            for record in response.records:
                identity, content = (
                    _identity_of(record, self._key),
                    _content_of(record, response.parameters, self._ignored),
                )
                marks.append(Mark(identity, content, since.get(content, self.now)))
                change = "unchanged" if content in since else "changed" if identity in identities else "new"
                _stamp(record, response, change, marks[-1])
            self._note(response, head, marks)
            yield response

    def marked_chunks(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        """Follows `apply` and the splitting. The ledger goes on speaking of pages, and the counts of chunks."""
        counts = Counter(dict.fromkeys(self.counts, 0))
        head, since, survivors = b"", {}, 0
        for response in responses:
            if response.position == response.chain or not head:
                head = b"chunks " + self._reader.key_at(response.chain)
                since = {mark.identity: mark.changed_at for mark in self.earlier.marks(head)}
            marks = []
            for record in response.records:
                identity = int(record["chunk_id"][:16], 16)
                marks.append(Mark(identity, identity, since.get(identity, self.now)))
                _stamp(record, response, "unchanged" if identity in since else "new", marks[-1])
                counts[record["_change"]] += 1
                survivors += identity in since
            self.following.add_marks(head, marks)
            self._sum += sum(mark.content for mark in marks)
            yield response
        self.following.note("chunks", counts.total())
        counts["removed"] = max(0, (self.earlier.recall("chunks") or 0) - survivors)
        self.counts = counts

    def _note(self, response: ResponseRecords, head: bytes, marks: list[Mark]) -> None:
        changes = Counter(record["_change"] for record in response.records)
        self.counts.update(changes)
        self._reader.set_change(response.position, next(iter(changes)) if len(changes) == 1 else "changed")
        self.following.add_marks(head, marks)
        self._sum += sum(mark.content for mark in marks) * (hash_of(head.hex()) | 1)


class ChunkChanges(Step):
    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        return self._changes.marked_chunks(responses)


def _identity_of(record: Record, key: Mapping[str, Column]) -> int:
    """A page is known by its URL. A row is known by the destination's key, or else by its first column."""
    named: list[Any] = []
    for name, pin in key.items():
        if (source := source_in(record, pin.from_ or name)) is not None:
            named += as_pinned([record[source]], pin) if pin.regex else [record[source]]
    return hash_of(repr(named or next(iter(record.values()))))


def source_in(record: Mapping[str, Any], wanted: str) -> str | None:
    if wanted in record:
        return wanted
    return next((name for name in record if squashed(name) == squashed(wanted)), None)


def _stamp(record: Record, response: ResponseRecords, change: str, mark: Mark) -> None:
    record["_change"] = "stale" if response.is_stale else change
    record["_changed_at"] = mark.changed_at


def _content_of(record: Record, parameters: Mapping[str, Any] | None, ignored: frozenset[str]) -> int:
    """The parameters become columns too. The order of an object's keys does not reach the dataset."""
    content = {name: value for name, value in record.items() if name not in ignored}
    return hash_of(_as_json([content, parameters]))
