"""Where a known value stands in a page, and how a field would read it there."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from webscraper_node.columns.dates import as_timestamp, read_datetime
from webscraper_node.columns.numbers import parse_formatted_number
from webscraper_node.detect.field_selectors import TEXT
from webscraper_node.detect.page import Part
from webscraper_node.extract.rows.fields import Field

_NEVER_VALUES = frozenset(("class", "style", "srcset", "sizes", "width", "height", "tabindex"))


@dataclass(frozen=True)
class Comparison:
    """Compares a text from a page with a value that was typed, perhaps by a pin in `columns`."""

    pin: Mapping[str, Any]

    def is_same(self, read: Any, value: Any) -> bool:
        if isinstance(read, list):
            return (
                isinstance(value, list | tuple)
                and len(read) == len(value)
                and all(map(self.is_same, read, value))
            )
        if read is None or value is None:
            return False
        text = str(read)
        if regex := self.pin.get("regex"):
            text = match[min(match.re.groups, 1)] or "" if (match := re.search(regex, text)) else ""
        if isinstance(value, date):
            return any(as_timestamp(each) == as_timestamp(value) for each in self._moments(text))
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            return Decimal(str(value)) in _numbers(text)
        return text.split() == str(value).split() or (
            isinstance(value, bool) and text.lower() == str(value).lower()
        )

    def _moments(self, text: str) -> Iterator[date]:
        with suppress(ValueError):
            yield datetime.strptime(text, self.pin.get("format") or "")
        for day_first in (True, False):
            with suppress(ValueError):
                yield read_datetime(text, day_first)


def ways_to_read(part: Part, regex: str | None = None) -> Iterator[Field]:
    """Its text or picture, and each attribute."""
    yield TEXT._replace(regex=regex)
    for name in part.element.attrs:
        if name not in _NEVER_VALUES and (part.tag, name) not in (("img", "src"), ("meta", "content")):
            yield Field(attribute=name, regex=regex)


def innermost(parts: Iterable[Part]) -> list[Part]:
    """Those that hold none of the others. They are in page order."""
    found = list(parts)
    return (
        [
            part
            for part, after in zip(found, [*found[1:], None], strict=True)
            if not (after and part.holds(after))
        ]
        if found
        else []
    )


def _numbers(text: str) -> Iterator[Decimal]:
    for mark in ".," if len(text) < 40 else "":
        with suppress(ValueError):
            yield parse_formatted_number(text, mark)
