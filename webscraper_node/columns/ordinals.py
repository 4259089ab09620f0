"""Times, dates and numbers as the values of `{since}`. They keep the spelling and the zone that the API gave them."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from webscraper_node.columns.convert import to_text
from webscraper_node.columns.dates import ISO_DATE, ISO_START, as_timestamp, read_datetime

Ordinal = int | float | str
Rank = Any  # a number or a UTC time

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?").fullmatch
_MILLISECONDS_FROM = 10**11  # as seconds, that would be the year 5138
_FRACTION = re.compile(r":\d\d[.,](\d+)")


def as_ordinal(value: Any, format_: str | None = None) -> Ordinal:
    """A date that is not written the ISO way comes out so. Raises `ValueError`."""
    if type(value) in (int, float) and not format_:
        return value  # type: ignore[no-any-return]
    text = value.strip() if type(value) is str else to_text(value)
    if format_ and not isinstance(value, date):
        read = datetime.strptime(text, format_)
        return (read if "%M" in format_ else read.date()).isoformat()
    if ISO_START(text) or _NUMBER(text):
        return text
    if read_datetime(text, True) != read_datetime(text, False):
        raise ValueError(text)
    return read_datetime(text, True).isoformat()


def rank_of(value: Ordinal) -> Rank:
    """What values are compared by. Raises `ValueError`."""
    if not isinstance(value, str):
        return value
    return (
        as_timestamp(_read(value)) if ISO_START(value) else Decimal(value) if _NUMBER(value) else int(value)
    )


def as_unzoned_time(value: Ordinal) -> float | None:
    """In seconds since 1970, if it may be a time by a clock that we do not know: a number, or a time without a zone."""
    rank = rank_of(value)
    if not isinstance(rank, datetime):
        return float(rank / 1000 if rank >= _MILLISECONDS_FROM else rank)
    has_zone = getattr(_read(str(value)), "tzinfo", None)
    return None if has_zone or ISO_DATE(str(value)) else rank.timestamp()


def earlier_by(value: Ordinal, seconds: int) -> Ordinal:
    """A number is taken for a Unix time. A date goes back by whole days."""
    if not seconds:
        return value
    if not (isinstance(value, str) and ISO_START(value)):
        rank = rank_of(value)
        lower = max(min(rank, 0), rank - seconds * (1000 if rank >= _MILLISECONDS_FROM else 1))
        return to_text(lower) if isinstance(value, str) else lower
    time = as_timestamp(read) if not isinstance(read := _read(value), datetime) else read
    time -= timedelta(seconds=seconds)
    if ISO_DATE(value):
        return time.date().isoformat()
    digits = len(fraction[1]) if (fraction := _FRACTION.search(value)) else 0
    spec = "seconds" if not digits else "milliseconds" if digits <= 3 else "microseconds"
    text = time.isoformat(" " if value[10] == " " else "T", spec)
    return text.replace("+00:00", "Z") if value.endswith("Z") else text


def _read(text: str) -> date:
    try:
        return datetime.fromisoformat(text)  # it also takes nanoseconds
    except ValueError:
        return read_datetime(text, True)
