"""How much of a list of JSON records a page shows."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from webscraper_node.extract.checks.wording import plain

_TAG = re.compile(r"<[^<>]*>")
_PHRASE_WORDS = 3  # a page may cut a text short, so only its start is looked for
_MAX_CREDIT = 60
_MAX_ROWS = 300
_MAX_DEPTH = 3


class Shown(NamedTuple):
    rows: int
    characters: int

    def is_most_of(self, items: list[Any]) -> bool:
        """A page may show only the first rows of a long answer."""
        return self.rows >= max(2, min(len(items) / 2, 8))


class ShownText:
    def __init__(self, text: str) -> None:
        words = plain(text).split()
        self._phrases = {
            " ".join(words[at : at + length])
            for at in range(len(words))
            for length in range(1, _PHRASE_WORDS + 1)
        }

    def of(self, items: list[Any]) -> Shown:
        """A value counts once, so that "in stock" in each row does not make the rows shown."""
        seen: set[str] = set()
        rows = characters = 0
        for item in items[:_MAX_ROWS]:
            texts = {plain(html.unescape(_TAG.sub(" ", text[:300]))) for text in _texts_in(item, 0)} - seen
            seen |= texts
            found = [text for text in texts if len(text) > 3 and self._has(text)]
            rows += bool(found)
            characters += sum(min(len(text), _MAX_CREDIT) for text in found)
        return Shown(rows, characters)

    def _has(self, text: str) -> bool:
        return " ".join(text.split()[:_PHRASE_WORDS]) in self._phrases


def _texts_in(value: Any, depth: int) -> Iterator[str]:
    """Not those of the records inside it, which are a list of their own."""
    if isinstance(value, dict | list):
        for item in (value.values() if isinstance(value, dict) else value) if depth < _MAX_DEPTH else ():
            if isinstance(value, dict) or not isinstance(item, dict):
                yield from _texts_in(item, depth + 1)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
