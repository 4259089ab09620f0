"""Inferring a column's type from all of its values. No value is changed: what could be read two ways stays text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import filterfalse
from typing import Any, Literal, NamedTuple

from webscraper_node.columns.convert import FitColumn, Spelling, column_fitter, nested_fitter
from webscraper_node.columns.dates import all_start_as_iso, kind_of_dates
from webscraper_node.columns.numbers import NUMBERS, is_plain, looks_like_number, narrowest
from webscraper_node.columns.spelling import HostColumn, Origin, SpellingEvidence
from webscraper_node.columns.versions import IP_ADDRESS, YEAR_AND_MONTH, is_version_name, version_among
from webscraper_node.model.column_types import BOOLEAN, STRING, ColumnType, list_of, map_of, struct_of
from webscraper_node.model.compact import ArrowValues, Values, first_distinct, runs, without_repeats
from webscraper_node.text.excerpts import excerpt

Strings = Literal["text", "json", "exact"]
"""What a string may stand for: any type, where the source has only text; an ISO date, in JSON; only itself."""

MAX_STRUCT_FIELDS = 200  # an object with more distinct keys is a map
_MAX_NESTING = 16  # anything deeper stays JSON text
_NOTE_SAMPLE = 200
_FEW_WORDS = 3
_FEW_MONTHS = 2  # so few may be prices
_FAMILIES: dict[type, str] = {
    **{str: "text", int: "number", float: "number", Decimal: "number", bool: "boolean"},
    **{date: "date", datetime: "date", list: "list", dict: "object"},
}


class Ambiguity(NamedTuple):
    advice: str  # a value that could be read two ways, and the setting that says which
    kinds: Collection[str]  # the types that the column could have but for it


def _entries(value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, dict):
        return value.items()
    return (("", item) for item in value) if isinstance(value, list) else ()


class TypeEvidence:
    """What the values of one column, or of one place inside a nested column, have shown so far."""

    def __init__(self, strings: Strings, is_pinned: bool = False, depth: int = 0) -> None:
        self._strings = strings
        self._is_pinned = is_pinned
        self._depth = depth
        self._families: set[str] = set()
        self._by_origin: dict[Origin, SpellingEvidence] = {}
        self._is_boolean = True
        self._has_own_decimals = False  # from the user's table or another node, which chose that type
        self._sample: list[str] = []
        self._stray: str | None = None  # the first text that kept the column from being numbers
        self._version: str | None = None  # a text whose last zero matters
        self._codes = [] if is_pinned else [IP_ADDRESS, YEAR_AND_MONTH]  # those that every text matches
        self._fields: dict[str, TypeEvidence] = {}
        self._items: TypeEvidence | None = None  # of a list, or of an object that has become a map

    @property
    def is_empty(self) -> bool:
        return not self._families

    @property
    def _is_code(self) -> bool:
        """It has digits and points, and yet is no number."""
        if self._version or not self._codes or self._families != {"text"}:
            return bool(self._version)
        return IP_ADDRESS in self._codes or len(set(self._sample)) > _FEW_MONTHS

    def add(self, values: Values, origin: Origin) -> None:
        values = without_repeats(values)
        if isinstance(values, ArrowValues):
            values = values.present
        found = {values.python_type} if isinstance(values, ArrowValues) else set(map(type, values))
        for type_ in found - {type(None)}:
            family = _FAMILIES.get(type_, "other")
            if family in ("list", "object") and self._depth >= _MAX_NESTING:
                family = "other"
            self._families.add(family)
            own: Values = values if len(found) == 1 else [v for v in values if type(v) is type_]
            if family == "text":
                self._add_texts(
                    own if isinstance(own, ArrowValues) else dict.fromkeys(own).keys(), self._at(origin)
                )
            elif family == "number":
                self._at(origin).numbers.add_numbers(own)
                self._has_own_decimals |= type_ is Decimal and self._strings == "exact"
            elif family == "date":
                self._at(origin).dates.add_dates(own)
            elif family == "list":
                self._item_evidence().add([item for items in own for item in items], origin)
            elif family == "object":
                self._add_objects(own, origin)

    def _at(self, origin: Origin) -> SpellingEvidence:
        if origin not in self._by_origin:
            self._by_origin[origin] = SpellingEvidence(self._is_pinned)
        return self._by_origin[origin]

    def _add_texts(self, texts: Collection[str], shown: SpellingEvidence) -> None:
        """Only a large column may have repeats."""
        self._sample += first_distinct(texts, _NOTE_SAMPLE - len(self._sample))
        self._codes = [code for code in self._codes if all(map(code.fullmatch, texts))]
        shown.add_texts(texts)
        if (
            self._is_pinned
            or self._strings == "text"
            or (self._strings == "json" and all_start_as_iso(texts))
        ):
            shown.dates.add_texts(texts, ignore_others=self._is_pinned)
        else:
            shown.dates.day_first.clear()
        if self._strings == "text":
            shown.numbers.add_texts(texts)
            if self._stray is None and not any(shown.numbers.kinds.values()):
                self._stray = next(filterfalse(is_plain, texts), self._sample[0])
            self._is_boolean = self._is_boolean and all(text.lower() in ("true", "false") for text in texts)
        else:
            shown.numbers.kinds.clear()
            self._is_boolean = False

    def find_versions(self, name: str, values: Values, urls: Sequence[str]) -> None:
        """Follows `add`. Only what one page keeps apart counts: another page may just write 1.50 as 1.5."""
        if self._strings != "text" or self._is_pinned or self._version:
            return
        if self._items or self._fields:
            inside = defaultdict(list)
            for value, url in zip(values, urls, strict=True):
                for key, item in _entries(value):
                    inside[key].append((item, url))
            for key, pairs in inside.items():
                for inner in filter(None, (self._fields.get(key), self._items)):
                    inner.find_versions(key or name, *map(list, zip(*pairs, strict=True)))
        elif self._stray is None and any(
            shown.numbers.has_padding and (len(shown.numbers.fraction_lengths) > 1 or is_version_name(name))
            for shown in self._by_origin.values()
        ):
            at = 0
            for _, count in runs(urls):
                page = without_repeats(values) if count == len(values) else values[at : (at := at + count)]
                texts = dict.fromkeys(value for value in page if type(value) is str)
                self._version = self._version or version_among(texts, name)

    def places(
        self, name: str, pinned: ColumnType | None, earlier: ColumnType | None
    ) -> Iterator[HostColumn]:
        for origin, shown in self._by_origin.items():
            if shown.sample and not self._is_code:
                kinds = (type_.kind if type_ else None for type_ in (pinned, earlier))
                yield HostColumn(name, origin, shown, self._strings != "text", *kinds)
        is_struct = 0 < len(self._fields) <= MAX_STRUCT_FIELDS
        for key, inner in (*(self._fields.items() if is_struct else ()), ("", self._items)):
            if inner:
                types = (dict(type_.fields).get(key) if type_ else None for type_ in (pinned, earlier))
                yield from inner.places(f"{name}.{key}", *types)

    def _add_objects(self, objects: Values, origin: Origin) -> None:
        by_key: dict[str, list[Any]] = {}
        for each in objects:
            for key, value in each.items():
                by_key.setdefault(key, []).append(value)
        # The values are always seen as a map's too, since later objects may bring the keys that make it one.
        self._item_evidence(for_map=True).add(
            [value for values in by_key.values() for value in values], origin
        )
        for key, values in by_key.items():
            if len(self._fields) > MAX_STRUCT_FIELDS:
                break
            if key not in self._fields:
                self._fields[key] = TypeEvidence(self._strings, self._is_pinned, self._depth + 1)
            self._fields[key].add(values, origin)

    def _item_evidence(self, for_map: bool = False) -> "TypeEvidence":
        if self._items is None:
            # Seeing values twice at every level would double the work each time, so a map's go less deep.
            depth = max(self._depth + 1, _MAX_NESTING - 3) if for_map else self._depth + 1
            self._items = TypeEvidence(self._strings, self._is_pinned, depth)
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
        kind, origins = None, self._by_origin.values()
        if families <= {"text", "number"} and (decimal_mark or not self._is_code):
            marks = [decimal_mark or shown.spelling.decimal_mark or "" for shown in origins]
            kinds = [s.numbers.kinds.get(mark, ()) for s, mark in zip(origins, marks, strict=True)]
            kind = (self._has_own_decimals and narrowest([*kinds, {"decimal"}])) or narrowest(kinds)
        if not kind and families <= {"text", "date"} and not any(shown.lacks_order for shown in origins):
            kind = kind_of_dates([shown.dates for shown in origins])
        return ColumnType(kind or "string")

    def fitter(
        self, type_: ColumnType, origin: Origin, decimal_mark: str | None, format_: str | None
    ) -> FitColumn:
        """Fits one origin's values to a type, which need not be the inferred one."""
        if type_.fields:
            blank = TypeEvidence(self._strings)
            inner = {
                name: self._fields.get(name, blank) if name else self._items or blank
                for name, _ in type_.fields
            }
            return nested_fitter(
                type_, {n: inner[n].fitter(t, origin, decimal_mark, format_) for n, t in type_.fields}
            )
        found = self.spelling(origin)
        return column_fitter(type_, Spelling(decimal_mark or found.decimal_mark, found.day_first, format_))

    def spelling(self, origin: Origin) -> Spelling:
        return self._by_origin[origin].spelling if origin in self._by_origin else Spelling()

    @property
    def _is_written_out(self) -> bool:
        return "text" in self._families and self._families <= {"text", "number", "date"}

    def ambiguity(self) -> Ambiguity | None:
        if self._items and self._families == {"list"}:
            return self._items.ambiguity()
        if not self._is_written_out or self._is_code:
            return None
        origins = self._by_origin.values()
        for shown in origins:
            if shown.lacks_mark and (self._is_pinned or self._stray is None):
                example = next((text for text in shown.sample if "." in text or "," in text), shown.sample[0])
                advice = "could have a decimal mark or a thousands separator; set its decimal_mark in columns"
                return Ambiguity(f"{example!r} {advice}", NUMBERS)
            if shown.lacks_order and (self._is_pinned or all(each.dates.day_first for each in origins)):
                advice = "could be day first or month first; set its format in columns"
                return Ambiguity(f"{shown.dates.depends_on_order!r} {advice}", ("date", "timestamp"))
        return None

    def doubt(self) -> str | None:
        """Why a column that looks like numbers or dates is text, and the way to type it."""
        if not self._is_written_out:
            return None
        if self._version and self._stray is None:
            return f"{self._version!r} may be a version, so its last zero is kept; set a number type in columns if it is a number"
        if self._is_code and YEAR_AND_MONTH in self._codes:
            return f"{self._sample[0]!r} may be a year and a month; set a number type in columns if it is not"
        if self._is_code and IP_ADDRESS in self._codes:
            return None
        if ambiguity := self.ambiguity():
            return ambiguity.advice
        others = [text for text in self._sample if not looks_like_number(text)]
        is_mostly_numbers = len(others) * 2 < len(self._sample) or (
            "number" in self._families
            and len(others) <= _FEW_WORDS  # a spreadsheet's are not among the texts
        )
        if self._stray is None or not is_mostly_numbers:
            return None
        if others or not looks_like_number(self._stray):
            return f"{excerpt([*others, self._stray][0], 40)!r} is not a number; set a number type and null_values in columns"
        if not all(text.isdigit() for text in (*self._sample, self._stray)):
            return f"values such as {self._stray!r} are not plain numbers; set a number type in columns to read them"
        return None
