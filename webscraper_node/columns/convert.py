"""Fitting a value to a type, without changing what it says."""

import json
import re
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple
from uuid import uuid4

from webscraper_node.columns import kernels
from webscraper_node.columns.dates import (
    ISO_START,
    as_timestamp,
    read_datetime,
    read_iso,
)
from webscraper_node.columns.numbers import fits_decimal, kind_of_number, parse_formatted_number, read_plain
from webscraper_node.model.column_types import ColumnType
from webscraper_node.model.compact import ArrowValues, Values, changed
from webscraper_node.model.records import records_of

Fit = Callable[[Any], Any]
FitColumn = Callable[[Values], Values]

_READY: dict[str, type] = {"string": str, "float": float, "boolean": bool, "date": date}
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
# The json module cannot write a Decimal as a number, so it is written as marked text and then unquoted.
_NUMBER_MARK = uuid4().hex
_MARKED_NUMBER = re.compile(f'"{_NUMBER_MARK}([^"]*)"')


class Spelling(NamedTuple):
    """How a column's texts are written."""

    decimal_mark: str | None = "."  # None if unknown: a value that depends on it then does not fit
    day_first: bool | None = None  # likewise
    format: str | None = None


def fitter(type_: ColumnType, spelling: Spelling = Spelling()) -> Fit:  # noqa: B008
    """A function that gives a value as this type, or raises `ValueError`."""
    if type_.fields:
        fit_column = column_fitter(type_, spelling)
        return lambda value: fit_column([value])[0]
    if type_.kind == "string":
        return lambda value: value if value is None or type(value) is str else to_text(value)
    fit = _SCALARS[type_.kind]
    return lambda value: None if value is None or value == "" else fit(value, spelling)


def column_fitter(type_: ColumnType, spelling: Spelling = Spelling()) -> FitColumn:  # noqa: B008
    """The same for a whole column, which is much quicker."""
    if type_.fields:
        return nested_fitter(type_, {name: column_fitter(inner, spelling) for name, inner in type_.fields})
    fit = fitter(type_, spelling)

    def fit_column(values: Values) -> Values:
        in_arrow = values if isinstance(values, ArrowValues) else None
        types = {in_arrow.python_type} if in_arrow else set(map(type, values))
        if types <= {_READY.get(type_.kind)}:
            return values
        if types <= {int, float} and (type_.kind == "float" or (type_.kind == "integer" and types == {int})):
            ends = kernels.extremes(in_arrow) if in_arrow else values
            if -(2**53) <= min(ends) <= max(ends) <= 2**53:
                return values if type_.kind == "integer" else _as_floats(values)
        if types == {str}:
            if (filled := _blanks_as_nulls(values)) is not values:
                return _passing_nulls(fit_column)(filled)
            if spelling.decimal_mark and (numbers := read_plain(values, type_.kind, spelling.decimal_mark)):
                return numbers
            if in_arrow and not spelling.format and (moments := read_iso(in_arrow, type_.kind)):
                return moments
            texts = list(set(values))  # dates, above all, repeat
            quickly = None if spelling.format else read_iso(texts, type_.kind)
            fitted = dict(zip(texts, quickly or map(fit, texts), strict=True))
            return list(map(fitted.__getitem__, values))
        return list(map(fit, values))

    return _passing_nulls(fit_column)


def _as_floats(numbers: Values) -> Values:
    return (
        kernels.as_numbers(numbers, "float")
        if isinstance(numbers, ArrowValues)
        else list(map(float, numbers))
    )


def _blanks_as_nulls(texts: Values) -> Values:
    if isinstance(texts, ArrowValues):
        return kernels.blanks_as_nulls(texts)
    return [text or None for text in texts] if "" in texts else texts


def all_fit(fit: FitColumn, values: Values) -> bool:
    try:
        fit(values)
    except (ValueError, OverflowError):
        return False
    return True


def first_misfit(fit: FitColumn, values: Values) -> int:
    return next(at for at, value in enumerate(values) if not all_fit(fit, [value]))


def _passing_nulls(fit: FitColumn) -> FitColumn:
    """For a function that takes no nulls. It is not given the repeats of a large column either."""

    def fit_column(values: Values) -> Values:
        present = values.present if isinstance(values, ArrowValues) else [v for v in values if v is not None]
        if len(present) == len(values):
            return fit(values)
        if (fitted := fit(present)) is present:
            return values
        if isinstance(values, ArrowValues) and isinstance(fitted, ArrowValues):
            return kernels.with_nulls_of(values, fitted)
        remaining = iter(fitted)
        return [None if value is None else next(remaining) for value in values]

    return lambda column: changed(column, fit_column)


def nested_fitter(type_: ColumnType, fits: dict[str, FitColumn]) -> FitColumn:
    """Takes the values apart into a column for each place inside them, and puts them together again."""

    def fit_column(values: Values) -> Values:
        if not all(isinstance(value, list if type_.kind == "list" else dict) for value in values):
            raise ValueError
        if type_.kind == "struct":
            if not set().union(*values) <= fits.keys():
                raise ValueError
            return records_of({name: fit([v.get(name) for v in values]) for name, fit in fits.items()})
        if type_.kind == "list":
            items = iter(fits[""]([item for value in values for item in value]))
            return [list(islice(items, len(value))) for value in values]
        items = iter(fits[""]([item for value in values for item in value.values()]))
        return [dict(zip(value, items, strict=False)) for value in values]

    return _passing_nulls(fit_column)


def to_json(value: Any) -> str:
    text = _ENCODER.encode(value)
    return _MARKED_NUMBER.sub(r"\1", text) if _NUMBER_MARK in text else text


def to_text(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        return to_json(value)
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 100:
        return f"{value:f}"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _for_json(value: Any) -> str:
    return (
        _NUMBER_MARK + to_text(value) if isinstance(value, Decimal) and value.is_finite() else to_text(value)
    )


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_for_json)


def _number(value: Any, spelling: Spelling) -> Decimal:
    if isinstance(value, str):
        number = parse_formatted_number(value, spelling.decimal_mark or ".")
        if not spelling.decimal_mark and number != parse_formatted_number(value, ","):
            raise ValueError
        return number
    if type(value) not in (int, float, Decimal) or not Decimal(str(value)).is_finite():
        raise ValueError
    return Decimal(str(value))


def _integer(value: Any, spelling: Spelling) -> int:
    number = value if type(value) is int else _number(value, spelling)
    if not -(2**63) <= number < 2**63 or number != int(number):
        raise ValueError
    return int(number)


def _float(value: Any, spelling: Spelling) -> float:
    if type(value) is float:
        return value
    number = _number(value, spelling)
    # The further digits of a fraction are what a float is chosen to round; those of a whole number are an id's.
    if kind_of_number(number) != "float" and (
        number == number.to_integral_value() or abs(number.adjusted()) > 300
    ):
        raise ValueError
    return float(number)


def _decimal(value: Any, spelling: Spelling) -> Decimal:
    if not fits_decimal(number := _number(value, spelling)):
        raise ValueError
    return number


def _boolean(value: Any, spelling: Spelling) -> bool:
    if (word := str(value).strip().lower()) not in _BOOLEANS:
        raise ValueError
    return _BOOLEANS[word]


def _moment(value: Any, spelling: Spelling) -> date:
    if isinstance(value, date):
        return value
    text = " ".join((value if type(value) is str else to_text(value)).split())
    if spelling.format:
        return datetime.strptime(text, spelling.format)
    moment = read_datetime(text, bool(spelling.day_first))
    if spelling.day_first is None and not ISO_START(text) and moment != read_datetime(text, True):
        raise ValueError
    return moment


def _date(value: Any, spelling: Spelling) -> date:
    moment = _moment(value, spelling)
    if isinstance(moment, datetime) and moment.time() != time():
        raise ValueError
    return moment.date() if isinstance(moment, datetime) else moment


_SCALARS: dict[str, Callable[[Any, Spelling], Any]] = {
    "integer": _integer,
    "float": _float,
    "decimal": _decimal,
    "boolean": _boolean,
    "date": _date,
    "timestamp": lambda value, spelling: as_timestamp(_moment(value, spelling)),
}
