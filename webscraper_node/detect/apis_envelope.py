"""What an answer says around its rows, such as the total and the next page."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

from webscraper_node.detect.apis_request import whole_number
from webscraper_node.detect.apis_rows import ASIDE, Rows, is_writable, path_to
from webscraper_node.extract.rows.json_counts import (
    COUNT_KEYS,
    TOTAL_HEADERS,
    TOTAL_KEYS,
    marks_an_estimate,
    plain_key,
)
from webscraper_node.extract.rows.json_path import search

_ABOUT_PAGING = ("links", "meta", "metadata")
_MAX_DEPTH = 4


class Fact(NamedTuple):
    path: str
    key: str  # as `plain_key` spells it
    name: str
    holder: str  # the plain key of the object that has it
    value: Any


class Envelope:
    def __init__(self, document: Any, headers: Mapping[str, str], rows: Rows) -> None:
        self.headers = headers
        self.rows = rows
        self._document = document
        facts = (fact for fact in self._facts_in(document, "", "", 0) if is_writable(fact.path))
        self.facts = sorted(facts, key=lambda fact: self._distance(fact.path))

    def all(self, keys: str | re.Pattern[str]) -> list[Fact]:
        """The nearest to the rows first."""
        return [fact for fact in self.facts if re.fullmatch(keys, fact.key)]

    def number(self, keys: str | re.Pattern[str]) -> tuple[Fact, int] | None:
        numbers = ((fact, whole_number(fact.value)) for fact in self.all(keys))
        return next(((fact, number) for fact, number in numbers if number is not None), None)

    def total(self) -> tuple[str, int] | None:
        """`paging.total`, and what it is now. An estimate is of no use as a check."""
        if any(marks_an_estimate(fact.key, fact.value) for fact in self.facts):
            return None
        count = len(self.rows.items)
        exact = [fact for fact in self.all("value") if fact.holder == "total"]
        for facts, least in ((exact + self.all(TOTAL_KEYS), count), (self.all(COUNT_KEYS), count + 1)):
            for fact in facts:
                if (number := whole_number(fact.value)) is not None and number >= least:
                    return fact.path, number
        for name in (*TOTAL_HEADERS, "content-range"):
            if (number := whole_number(self.headers.get(name, "").rpartition("/")[2])) is not None:
                return f"header:{name}", number
        return None

    def has_in_rows(self, key: str) -> bool:
        """In the items as the answer has them, before they are unwrapped."""
        items = search(self.rows.list_path, self._document) if self.rows.list_path else self._document
        return isinstance(items, list) and bool(items) and isinstance(items[-1], dict) and key in items[-1]

    def _leads_to_rows(self, path: str) -> bool:
        return not path or self.rows.list_path.startswith((f"{path}.", f"{path}["))

    def _distance(self, path: str) -> tuple[int, int]:
        steps = path.split(".")
        shared = sum(takewhile(bool, map(eq, steps, self.rows.list_path.split("."))))
        return -shared, len(steps)

    def _facts_in(self, value: Any, path: str, holder: str, depth: int) -> Iterator[Fact]:
        """`depth` counts the steps away from the way to the rows."""
        if isinstance(value, dict) and depth < _MAX_DEPTH and (path or self.rows.list_path != "*"):
            if depth and ("edges" in value or "nodes" in value):  # another list, with paging of its own
                return
            for name, item in value.items():
                inner, key = path_to(path, name), plain_key(name)
                if not name or self.rows.list_path in (inner, f"{inner}.*"):
                    continue
                if not isinstance(item, dict | list):
                    yield Fact(inner, key, name, holder, item)
                elif self._leads_to_rows(inner):
                    yield from self._facts_in(item, inner, key, 0)
                elif key in _ABOUT_PAGING or not ASIDE.fullmatch(key):
                    yield from self._facts_in(item, inner, key, depth + 1)
        elif isinstance(value, list) and path != self.rows.list_path:
            for index, item in enumerate(value):
                if self._leads_to_rows(f"{path}[{index}]"):
                    yield from self._facts_in(item, f"{path}[{index}]", holder, 0)
                elif isinstance(item, dict) and holder in ("links", "link"):
                    for relation in (name for name in ("rel", "relation") if item.get(name) == "next"):
                        yield from self._facts_in(item, f"{path}[?{relation}=='next'] | [0]", "next", 1)
