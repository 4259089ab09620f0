"""How each host writes a column: its decimal mark, and its order of day and month.

`1,250` and `03/04/2026` can each be read two ways. One host never decides that for another.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from webscraper_node.columns.convert import Spelling
from webscraper_node.columns.dates import DateEvidence
from webscraper_node.columns.numbers import (
    NumberEvidence,
    is_money_in_thousands,
    looks_like_number,
    marks_for,
)
from webscraper_node.model.compact import first_distinct, runs
from webscraper_node.model.records import Notation, Settled
from webscraper_node.text.urls import host_of

_SAMPLE = 50
_MARKS: dict[Notation | None, str] = {"point": ".", "comma": ","}


class Origin(NamedTuple):
    """Where values come from. One host may have pages in several languages, or files in several formats."""

    host: str = ""
    notation: Notation | None = None

    def __str__(self) -> str:
        return f"{self.host} ({self.notation})" if self.notation else self.host


Positions = dict[Origin, list[int] | None]
"""Which records of a batch are each origin's. None stands for all."""


def split_by_origin(urls: Sequence[str], notations: Sequence[Notation | None] | None) -> Positions:
    hosts = {url: host_of(url) for url, _ in runs(urls)}
    distinct_hosts = set(hosts.values()) or {""}
    distinct_notations = {notation for notation, _ in runs(notations or [None])}
    if len(distinct_hosts) == len(distinct_notations) == 1:
        return {Origin(distinct_hosts.pop(), distinct_notations.pop()): None}
    positions = defaultdict(list)
    for at, key in enumerate(zip(map(hosts.__getitem__, urls), notations or [None] * len(urls), strict=True)):
        positions[key].append(at)
    return {Origin(*key): found for key, found in positions.items()}


class SpellingEvidence:
    """What the values that one origin gave for one column show. `settle` fills in what they leave open."""

    def __init__(self, is_pinned: bool) -> None:
        self.numbers = NumberEvidence()
        self.dates = DateEvidence()
        self.sample: list[str] = []
        self._is_pinned = is_pinned
        self._pinned_marks = {".", ","}
        self._pinned_has_marks = False
        self.decimal_mark: str | None = None
        self.day_first: bool | None = None

    def add_texts(self, texts: Collection[str]) -> None:
        self.sample += first_distinct(texts, _SAMPLE - len(self.sample))
        if self._is_pinned:
            marks, has_marks = marks_for(texts)
            self._pinned_marks &= marks
            self._pinned_has_marks |= has_marks

    @property
    def shown_mark(self) -> str | None:
        marks: Collection[str] = self._pinned_marks if self._is_pinned else self.numbers.kinds
        if not marks and self.sample and all(map(looks_like_number, self.sample)):  # such as prices
            marks = marks_for(self.sample)[0]
        return next(iter(marks)) if len(marks) == 1 else None

    @property
    def shown_order(self) -> bool | None:
        orders = self.dates.day_first
        return next(iter(orders)) if len(orders) == 1 else None

    @property
    def lacks_mark(self) -> bool:
        if self._is_pinned:
            return not self.decimal_mark and len(self._pinned_marks) > 1 and self._pinned_has_marks
        return not self.decimal_mark and self.numbers.is_ambiguous

    @property
    def lacks_order(self) -> bool:
        return self.day_first is None and self.dates.is_ambiguous

    @property
    def spelling(self) -> Spelling:
        return Spelling(None if self.lacks_mark else self.decimal_mark or ".", self.day_first)


class HostColumn(NamedTuple):
    """A column, or a place inside a nested one, at one origin."""

    name: str
    origin: Origin
    evidence: SpellingEvidence
    is_json: bool
    pinned_kind: str | None
    earlier_kind: str | None


def settle(places: Iterable[HostColumn], earlier: Settled) -> Settled:
    """Give each place the spelling that the evidence allows. Returns what later runs should remember."""
    by_origin = defaultdict(list)
    settled = {origin: dict(columns) for origin, columns in earlier.items()}
    for place in places:
        by_origin[place.origin].append(place)
        evidence = place.evidence
        shown: dict[str, Any] = {
            "decimal_mark": evidence.shown_mark,
            "day_first": evidence.shown_order,
            "has_hundreds": evidence.numbers.has_hundreds or None,
        }
        if facts := {key: fact for key, fact in shown.items() if fact is not None}:
            columns = settled.setdefault(str(place.origin), {})
            columns[place.name] = columns.get(place.name, {}) | facts
    for origin, own in by_origin.items():
        columns = settled.get(str(origin), {})
        marks = _facts(columns, "decimal_mark") | {_MARKS.get(origin.notation)} - {None}
        orders = _facts(columns, "day_first")
        for place in own:
            evidence, facts = place.evidence, columns.get(place.name, {})
            evidence.day_first = facts.get("day_first", _only(orders))
            evidence.decimal_mark = facts.get("decimal_mark", _only(marks))
            if evidence.lacks_mark and not marks:
                had_hundreds = "has_hundreds" in earlier.get(str(origin), {}).get(place.name, {})
                evidence.decimal_mark = _usual_mark(place, had_hundreds)
    return settled


def _facts(columns: Mapping[str, Mapping[str, Any]], key: str) -> set[Any]:
    return {facts.get(key) for facts in columns.values()} - {None}


def _only(choices: set[Any]) -> Any:
    return next(iter(choices)) if len(choices) == 1 else None


def _usual_mark(place: HostColumn, had_hundreds: bool) -> str | None:
    """For values such as `1,250`, where no column and no language shows anything."""
    sample = place.evidence.sample
    has_commas = any("," in text for text in sample)
    if place.origin.notation == "usually point" or (place.is_json and not has_commas):
        return "."
    if any(map(is_money_in_thousands, sample)):
        return "."
    is_whole = place.pinned_kind == "integer" and not any(text[-1] in "kKMBTn%" for text in sample if text)
    # After 980 comes 1.020, but after 2 may come 2.125.
    if is_whole or (place.earlier_kind == "integer" and (has_commas or had_hundreds)):
        return "." if has_commas else ","
    return None
