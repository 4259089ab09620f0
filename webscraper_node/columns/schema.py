"""The schema of a dataset: what its records show, overruled by what is pinned."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from webscraper_node.columns.convert import FitColumn, all_fit, first_misfit
from webscraper_node.columns.inference import Strings, TypeEvidence
from webscraper_node.columns.spelling import HostColumn, Origin, Positions, settle, split_by_origin
from webscraper_node.config.sections.columns import Column
from webscraper_node.errors import RunError
from webscraper_node.model.column_types import STRING, Columns, ColumnType, parse_type
from webscraper_node.model.compact import Values, changed
from webscraper_node.model.records import MAX_COLUMNS, Batch, Notation, Settled, constant_columns
from webscraper_node.text.criteria import squashed
from webscraper_node.text.excerpts import excerpt

Widen = Callable[[str, ColumnType | None], ColumnType | None]
"""May change the type of an unpinned column. It is given None for one that has no values."""

Notations = Sequence[Notation | None] | None

NOT_FOUND = "is pinned, but was not found"

_MISFITS_SHOWN = 12
_REGEX_S = 10.0
_UNPINNED = Column.model_construct()


def unchanged(name: str, found: ColumnType | None) -> ColumnType | None:
    return found


def check_width(names: Collection[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise RunError(
            f"the records have over {MAX_COLUMNS:,} different columns; select less data in `output`"
        )


class Survey:
    """The first pass over the records.

    `declared` are the columns whose types the format fixes. Any other is inferred.
    """

    def __init__(
        self, declared: Columns, pinned: Mapping[str, Column], strings_of: Callable[[str], Strings]
    ) -> None:
        self._declared = declared
        self.expected: Collection[str] = ()  # columns that the node itself names, which are never drift
        self._pinned = pinned
        self._strings_of = strings_of
        self._evidence: dict[str, TypeEvidence] = {}
        # By pin, as a regex sees other values than its source has.
        self._of_matches: dict[str, TypeEvidence] = {}

    def add(self, batch: Batch, urls: Sequence[str], notations: Notations = None) -> None:
        """`urls` says where each record came from. A page's records are all in one batch."""
        check_width(batch.keys() | self._evidence.keys())
        origins = split_by_origin(urls, notations)

        def note(evidence: TypeEvidence, name: str, values: Values) -> None:
            for origin, positions in origins.items():
                evidence.add(_at(values, positions), origin)
            evidence.find_versions(name, values, urls)

        for name, values in batch.items():
            pins = self._pins_of(name)
            for pinned, pin in pins.items():
                if pin.regex:
                    blank = TypeEvidence("text", is_pinned=pin.type is not None)
                    note(self._of_matches.setdefault(pinned, blank), pinned, as_pinned(values, pin))
            pin = next((pin for pin in pins.values() if not pin.regex), _UNPINNED)
            if name not in self._declared or pin.type not in (None, str(self._declared[name])):
                if name not in self._evidence:
                    self._evidence[name] = TypeEvidence(
                        self._strings_of(name), is_pinned=pin.type is not None
                    )
                note(self._evidence[name], name, as_pinned(values, pin))

    def schema(self, widen: Widen = unchanged, earlier: Settled | None = None) -> "Schema":
        """`earlier` is the `settled` of the last run that added to the same dataset."""
        inferred = [name for name in self._evidence if name not in self._declared]
        own = [name for name in self._declared if not name.startswith("_")]
        schema = Schema(settle(self._places(widen), earlier or {}))
        for source in (*own, *inferred, *(name for name in self._declared if name not in own)):
            for name, pin in (self._pins_of(source) or {source: _UNPINNED}).items():
                if pin is _UNPINNED and name in self._pinned:  # its name has gone to a renamed column
                    name = f"{name}_original"
                self._settle(schema, name, source, pin, widen)
        for name, pin in self._pinned.items():
            if name not in schema.columns:
                schema.drift.append(f"{name} {NOT_FOUND}")
                schema.add(name, parse_type(pin.type or "string"), _Reading(None, pin, None))
        return schema

    def _places(self, widen: Widen) -> Iterator[HostColumn]:
        def places(
            name: str, evidence: TypeEvidence, pin: Column | None, ending: str = ""
        ) -> Iterator[HostColumn]:
            pinned = parse_type(pin.type) if pin and pin.type else None
            return evidence.places(name + ending, pinned, widen(name, None))

        for source, evidence in self._evidence.items():
            name = next((name for name, pin in self._pins_of(source).items() if not pin.regex), None)
            if self._strings_of(source) != "exact" or name:  # parameters are the user's, not the site's
                yield from places(name or source, evidence, self._pinned.get(name or ""))
        for name, evidence in self._of_matches.items():
            yield from places(name, evidence, self._pinned[name], " (regex)")

    def _settle(self, schema: "Schema", name: str, source: str, pin: Column, widen: Widen) -> None:
        evidence = self._of_matches.get(name) or self._evidence.get(source) or TypeEvidence("text")
        found = self._declared.get(source) or evidence.type(pin.decimal_mark)
        ambiguity, earlier = evidence.ambiguity(), widen(name, None)
        if pin.type:
            type_ = _with_new_fields(name, parse_type(pin.type), found, schema.drift)
        elif pin.format:
            type_ = ColumnType("timestamp" if "%M" in pin.format else "date")
        elif (
            ambiguity
            and earlier
            and earlier.kind in ambiguity.kinds
            and found == STRING
            and not pin.decimal_mark
        ):
            type_ = earlier  # the run stops at the doubtful value; the column must not become text for ever
        else:
            is_known = source in self._declared or not evidence.is_empty
            type_ = widen(name, found if is_known else None) or found
            if type_ == STRING and (doubt := evidence.doubt()):
                schema.notes[name] = doubt
        is_expected = source in self.expected or (source in self._declared and source.startswith("_"))
        if self._pinned and pin is _UNPINNED and not is_expected:
            schema.drift.append(f"{name} ({type_}) was found, but is not pinned")
        is_ready = type_ == self._declared.get(source)
        fit = (
            None
            if is_ready
            else partial(evidence.fitter, type_, decimal_mark=pin.decimal_mark, format_=pin.format)
        )
        is_open = ambiguity and not (pin.decimal_mark or pin.format)
        schema.add(
            name, type_, _Reading(source, pin, fit, ambiguity.advice if ambiguity and is_open else None)
        )

    def _pins_of(self, source: str) -> dict[str, Column]:
        """The pins that read a column: by its exact name, or else whatever its letter case and white space."""
        wanted = {name: pin.from_ or name for name, pin in self._pinned.items()}
        names = [name for name in wanted if wanted[name] == source] or [
            name
            for name in wanted
            if squashed(wanted[name]) == squashed(source)
            and wanted[name] not in self._evidence | self._declared
        ]
        return {name: self._pinned[name] for name in names}


@dataclass(frozen=True)
class _Reading:
    source: str | None
    pin: Column
    fitter: Callable[[Origin], FitColumn] | None
    ambiguity: str | None = None


class Schema:
    def __init__(self, settled: Settled | None = None) -> None:
        self.settled = settled or {}
        self.columns: Columns = {}
        self.drift: list[str] = []
        self.notes: dict[str, str] = {}  # why a column stays text
        self._readings: dict[str, list[_Reading]] = {}

    def add(self, name: str, type_: ColumnType, reading: _Reading) -> None:
        """A pinned column may have several readings, where pages spell its name differently."""
        self.columns[name] = type_ if self.columns.get(name, type_) == type_ else STRING
        self._readings.setdefault(name, []).append(reading)

    def typed(self, records: Batch, urls: Sequence[str], notations: Notations = None) -> Batch:
        """The second pass. `urls` says where each record came from."""
        batch: Batch = {}
        origins = split_by_origin(urls, notations)
        for name, (first, *others) in self._readings.items():
            batch[name] = self._column(name, first, records, urls, origins)
            for reading in others:
                more = self._column(name, reading, records, urls, origins)
                batch[name] = [b if a is None else a for a, b in zip(batch[name], more, strict=True)]
        return batch

    def _column(
        self, name: str, reading: _Reading, records: Batch, urls: Sequence[str], origins: Positions
    ) -> Values:
        if reading.source is None or reading.source not in records:
            return constant_columns({name: None}, len(urls), records)[name]
        values = as_pinned(records[reading.source], reading.pin)
        if reading.fitter is None:
            return values
        fitted: list[Any] = []
        for origin, positions in origins.items():
            part = self._fitted(
                name, reading, reading.fitter(origin), _at(values, positions), _at(urls, positions)
            )
            if positions is None:
                return part
            fitted = fitted or [None] * len(values)
            for at, value in zip(positions, part, strict=True):
                fitted[at] = value
        return fitted

    def _fitted(
        self, name: str, reading: _Reading, fit: FitColumn, values: Values, urls: Sequence[str]
    ) -> Values:
        try:
            return fit(values)
        except (ValueError, OverflowError):
            at = first_misfit(fit, values)
            distinct = {repr(value): value for value in values[at:]}
            misfits = (excerpt(shown) for shown, value in distinct.items() if not all_fit(fit, [value]))
            first, *others = islice(misfits, _MISFITS_SHOWN)
            advice = reading.ambiguity or (
                f"in columns.{name}, add it to null_values if it means no value, take a part of the text "
                "with regex, or change the type"
            )
            raise RunError(
                f"{urls[at]}: column {name} holds {first}, which does not fit {self.columns[name]}; {advice}"
                + (f". These do not fit either: {', '.join(others)}" if others else "")
            ) from None


def _at(values: Values, positions: list[int] | None) -> Values:
    return values if positions is None else list(map(values.__getitem__, positions))


def as_pinned(values: Values, pin: Column) -> Values:
    return changed(values, partial(_as_pinned, pin)) if pin.regex or pin.null_values else values


def _as_pinned(pin: Column, values: Values) -> Values:
    values = _without_nulls(values, pin)
    if not pin.regex:
        return values
    import regex  # unlike re, it can be given a time limit, which a site's text needs outside the workers

    pattern, picked = regex.compile(pin.regex), []
    group = min(pattern.groups, 1)
    try:
        for value in values:
            if isinstance(value, str):
                value = (found := pattern.search(value, timeout=_REGEX_S)) and found[group]
            picked.append(value)
    except TimeoutError:
        raise RunError(
            f"columns: the regex {pin.regex} took over {_REGEX_S:g} s on {excerpt(value)!r}; "
            "use a simpler regex"
        ) from None
    return picked


def _without_nulls(values: Values, pin: Column) -> Values:
    nulls: Collection[str] = {text.strip().casefold() for text in pin.null_values}
    return (
        [None if str(value).strip().casefold() in nulls else value for value in values] if nulls else values
    )


def _with_new_fields(name: str, pinned: ColumnType, found: ColumnType, drift: list[str]) -> ColumnType:
    """A pinned struct gains the fields that it lacks, as a table gains columns."""
    if pinned.kind != found.kind or not pinned.fields:
        return pinned
    fields = dict(pinned.fields)
    for field, type_ in found.fields:
        path = f"{name}.{field}".rstrip(".")
        if field not in fields:
            drift.append(f"{path} ({type_}) was found, but is not pinned")
        fields[field] = _with_new_fields(path, fields.get(field, type_), type_, drift)
    return ColumnType(pinned.kind, tuple(fields.items()))
