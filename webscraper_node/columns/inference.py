"""Inferring a column's type from all of its values. No value is changed: what could be read two ways stays text."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from decimal import Decimal
from itertools import filterfalse, islice
from typing import Any, Literal

from webscraper_node.column_types import BOOLEAN, STRING, ColumnType, list_of, map_of, struct_of
from webscraper_node.columns.fitting import FitColumn, Spelling, column_fitter, nested_fitter
from webscraper_node.columns.moments import ISO_START, MomentEvidence
from webscraper_node.columns.numbers import NumberEvidence, is_plain, looks_like_number, marks_for

Strings = Literal["text", "json", "exact"]
"""What a string may stand for: any type, where the source has only text; an ISO date, in JSON; only itself."""

MAX_STRUCT_FIELDS = 200  # an object with more distinct keys is a map
_MAX_NESTING = 16  # anything deeper stays JSON text
_NOTE_SAMPLE = 200
_FEW_WORDS = 3
_FAMILIES: dict[type, str] = {
    **{str: "text", int: "number", float: "number", Decimal: "number", bool: "boolean"},
    **{date: "moment", datetime: "moment", list: "list", dict: "object"},
}


class Evidence:
    """What the values of one column, or of one place inside a nested column, have shown so far."""

    def __init__(self, strings: Strings, is_pinned: bool = False, depth: int = 0) -> None:
        self._strings = strings
        self._is_pinned = is_pinned
        self._depth = depth
        self._families: set[str] = set()
        self._numbers = NumberEvidence()
        self._moments = MomentEvidence()
        self._pinned_marks = {".", ","}
        self._is_boolean = True
        self._sample: list[str] = []
        self._stray: str | None = None  # the first text that kept the column from being numbers
        self._fields: dict[str, Evidence] = {}
        self._items: Evidence | None = None  # of a list, or of an object that has become a map

    @property
    def is_empty(self) -> bool:
        return not self._families

    def add(self, values: Collection[Any]) -> None:
        found = set(map(type, values))
        for type_ in found - {type(None)}:
            family = _FAMILIES.get(type_, "other")
            if family in ("list", "object") and self._depth >= _MAX_NESTING:
                family = "other"
            self._families.add(family)
            own: list[Any] = list(values) if len(found) == 1 else [v for v in values if type(v) is type_]
            if family == "text":
                self._add_texts(dict.fromkeys(own).keys())
            elif family == "number":
                self._numbers.add_numbers(own)
            elif family == "moment":
                self._moments.add_moments(own)
            elif family == "list":
                self._item_evidence().add([item for items in own for item in items])
            elif family == "object":
                self._add_objects(own)

    def _add_texts(self, texts: Collection[str]) -> None:
        self._sample += islice(texts, _NOTE_SAMPLE - len(self._sample))
        if (
            self._is_pinned
            or self._strings == "text"
            or (self._strings == "json" and all(map(ISO_START, texts)))
        ):
            self._moments.add_texts(texts, ignore_others=self._is_pinned)
        else:
            self._moments.day_first.clear()
        if self._is_pinned:
            self._pinned_marks &= marks_for(texts)
        if self._strings == "text":
            self._numbers.add_texts(texts)
            if self._stray is None and not any(self._numbers.kinds.values()):
                self._stray = next(filterfalse(is_plain, texts), self._sample[0])
            self._is_boolean = self._is_boolean and all(text.lower() in ("true", "false") for text in texts)
        else:
            self._numbers.kinds.clear()
            self._is_boolean = False

    def _add_objects(self, objects: list[dict[str, Any]]) -> None:
        by_key: dict[str, list[Any]] = {}
        for each in objects:
            for key, value in each.items():
                by_key.setdefault(key, []).append(value)
        # The values are always seen as a map's too, since later objects may bring the keys that make it one.
        self._item_evidence(for_map=True).add([value for values in by_key.values() for value in values])
        for key, values in by_key.items():
            if len(self._fields) > MAX_STRUCT_FIELDS:
                break
            if key not in self._fields:
                self._fields[key] = Evidence(self._strings, self._is_pinned, self._depth + 1)
            self._fields[key].add(values)

    def _item_evidence(self, for_map: bool = False) -> "Evidence":
        if self._items is None:
            # Seeing values twice at every level would double the work each time, so a map's go less deep.
            depth = max(self._depth + 1, _MAX_NESTING - 3) if for_map else self._depth + 1
            self._items = Evidence(self._strings, self._is_pinned, depth)
        return self._items

    def type(self, decimal_mark: str | None = None) -> ColumnType:
        families = self._families
        if families == {"list"}:
            return list_of(self._item_evidence().type(decimal_mark))
        if families == {"object"}:
            names = {name.casefold() for name in self._fields if name}  # engines ignore case in field names
            if 0 < len(names) == len(self._fields) <= MAX_STRUCT_FIELDS:
                return struct_of({name: field.type(decimal_mark) for name, field in self._fields.items()})
            return map_of(self._item_evidence().type(decimal_mark))
        if not families:
            return STRING
        if families <= {"text", "boolean"} and self._is_boolean:
            return BOOLEAN
        kind = None
        if families <= {"text", "number"} and (decimal_mark or not self._numbers.is_ambiguous):
            kind = self._numbers.kind(decimal_mark or self._decimal_mark)
        if not kind and families <= {"text", "moment"} and not self._moments.is_ambiguous:
            kind = self._moments.kind
        return ColumnType(kind or "string")

    def fitter(
        self, type_: ColumnType, decimal_mark: str | None = None, format_: str | None = None
    ) -> FitColumn:
        """Fits this column's values to a type, which need not be the inferred one."""
        if type_.fields:
            blank = Evidence(self._strings)
            inner = {
                name: self._fields.get(name, blank) if name else self._items or blank
                for name, _ in type_.fields
            }
            return nested_fitter(
                type_, {n: inner[n].fitter(t, decimal_mark, format_) for n, t in type_.fields}
            )
        return column_fitter(
            type_, Spelling(decimal_mark or self._decimal_mark, self.spelling.day_first, format_)
        )

    @property
    def spelling(self) -> Spelling:
        orders = self._moments.day_first
        return Spelling(self._decimal_mark, next(iter(orders)) if len(orders) == 1 else None)

    @property
    def _decimal_mark(self) -> str:
        marks: Iterable[str] = self._pinned_marks if self._is_pinned else self._numbers.kinds
        return "," if set(marks) == {","} else "."

    @property
    def _is_written_out(self) -> bool:
        return "text" in self._families and self._families <= {"text", "number", "moment"}

    def ambiguity(self) -> str | None:
        """A value that could be read two ways, and the setting that says which."""
        if not self._is_written_out:
            return None
        if self._numbers.is_ambiguous:
            example = next((text for text in self._sample if "." in text or "," in text), self._sample[0])
            return f"{example!r} could have a decimal mark or a thousands separator; pin its decimal_mark"
        if self._moments.is_ambiguous:
            return f"{self._moments.depends_on_order!r} could be day first or month first; pin its format"
        return None

    def doubt(self) -> str | None:
        """Why a column that looks like numbers or dates is text, and the way to type it."""
        if (ambiguity := self.ambiguity()) or not self._is_written_out:
            return ambiguity
        others = [text for text in self._sample if not looks_like_number(text)]
        is_mostly_numbers = len(others) * 2 < len(self._sample) or (
            "number" in self._families
            and len(others) <= _FEW_WORDS  # a spreadsheet's are not among the texts
        )
        if self._stray is None or not is_mostly_numbers:
            return None
        if others or not looks_like_number(self._stray):
            return f"{[*others, self._stray][0]!r:.40} is not a number; pin a number type, with null_values"
        if not all(text.isdigit() for text in (*self._sample, self._stray)):
            return f"values such as {self._stray!r} are not plain numbers; pin a number type to read them"
        return None
