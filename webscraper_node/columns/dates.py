"""Dates and times as people write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime
from operator import attrgetter

from webscraper_node.columns import kernels
from webscraper_node.columns.numbers import shapes_of
from webscraper_node.model.compact import ArrowValues, Values

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {
    "sept": 9
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ORDINAL = r"(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d{1,6})?0{0,3})?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(spelling + _TIME, re.IGNORECASE | re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<next>\d\d?)(?P=mark)(?P<year>\d{4})",
        rf"{_WEEKDAY}(?P<day>\d\d?){_ORDINAL}[- ](?P<month>[a-z]{{3,9}})\.?,?[- ](?P<year>\d{{4}})",
        rf"{_WEEKDAY}(?P<month>[a-z]{{3,9}})\.? (?P<day>\d\d?){_ORDINAL},? (?P<year>\d{{4}})",
    )
]
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch
_ISO_TIME = re.compile(
    r"[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[-+]\d\d:\d\d)?", re.ASCII
).fullmatch
_ZONE = re.compile("[-+Z]")
ISO_START = re.compile(r"\d{4}-\d\d-\d\d").match
_KINDS = ("date", "timestamp")


def read_datetime(text: str, day_first: bool) -> date:
    """A `date`, or a `datetime` if the text has a time. Raises `ValueError`."""
    if ISO_DATE(text):
        return date.fromisoformat(text)
    if _ISO_TIME(text):
        return datetime.fromisoformat(text)
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        raise ValueError(text)
    parts = match.groupdict()
    if "first" in parts:
        parts["day"], parts["month"] = (
            match.group("first", "next") if day_first else match.group("next", "first")
        )
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTH_NUMBERS.get(parts["month"].lower(), 0)
    day = date(int(parts["year"]), month, int(parts["day"]))
    if not parts["hour"]:
        return day
    hour = int(parts["hour"])
    if parts["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    zone = "Z" if (parts["zone"] or "").isalpha() else parts["zone"] or ""
    moment = datetime.fromisoformat(
        f"{day}T{hour:02}:{parts['minute']}:{parts['second'] or '00'}{parts['fraction'] or ''}{zone}"
    )
    if not 1 < moment.year < 9999:  # it may have no equivalent in UTC
        raise ValueError(text)
    return moment


def read_iso(texts: Collection[str], kind: str) -> Values | None:
    """Many dates or timestamps at once, which is much quicker, or None unless all are ISO. Raises `ValueError`."""
    if isinstance(texts, ArrowValues):
        return _read_iso_in_arrow(texts, kind)
    if kind == "date":
        return list(map(date.fromisoformat, texts)) if all(map(ISO_DATE, texts)) else None
    times = read_iso_times(texts) if kind == "timestamp" else None
    return times and as_timestamps(times)


def all_start_as_iso(texts: Collection[str]) -> bool:
    is_large = isinstance(texts, ArrowValues) and ISO_START(texts[0])
    return all(map(ISO_START, shapes_of(texts) if is_large else texts))


def read_iso_times(texts: Collection[str]) -> list[datetime] | None:
    return list(map(datetime.fromisoformat, texts)) if all(map(_ISO_TIME, texts)) else None


def _read_iso_in_arrow(texts: ArrowValues, kind: str) -> ArrowValues | None:
    form = {"date": ISO_DATE, "timestamp": _ISO_TIME}.get(kind)
    if not (form and form(texts[0]) and all(map(form, shapes_of(texts)))):
        return None
    first, last = kernels.extremes(texts)  # a shape does not show the year
    if first.startswith("0000") or not form(last):
        return None
    return kernels.as_moments(texts, kind, bool(_ZONE.search(first[10:])))


def as_timestamp(moment: date) -> datetime:
    """A time without a zone is taken as UTC, which keeps its digits."""
    if not isinstance(moment, datetime):
        return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def as_timestamps(times: list[datetime]) -> list[datetime]:
    return times if set(map(attrgetter("tzinfo"), times)) == {UTC} else list(map(as_timestamp, times))


class DateEvidence:
    """Whether every value so far is a date or a time, and in which order of day and month."""

    def __init__(self) -> None:
        self.day_first = {True, False}  # the orders that are still possible
        self.depends_on_order: str | None = None  # a text that the two orders read differently
        self.has_times = False
        self.zoned: set[bool] = set()

    def add_texts(self, texts: Collection[str], ignore_others: bool = False) -> None:
        if (
            self.day_first
            and isinstance(texts, ArrowValues)
            and any(read_iso(texts, kind) for kind in _KINDS)
        ):
            texts = texts[:1]  # they are all alike
        with suppress(ValueError):
            if self.day_first and all(map(ISO_START, texts)):  # the order does not matter to these
                self.add_dates(read_iso_times(texts) or [read_datetime(text, True) for text in texts])
                return
        if ignore_others and not any(s.fullmatch(shape) for shape in shapes_of(texts) for s in _SPELLINGS):
            return
        for text in texts:
            if not self.day_first:
                return
            readings = {}
            is_ordered = len(text) > 2 and not text[:3].isdigit()
            for order in self.day_first if is_ordered else (True,):
                with suppress(ValueError):
                    readings[order] = read_datetime(text, order)
            if readings or not ignore_others:
                self.day_first &= readings.keys() if is_ordered or not readings else {True, False}
            if len(set(readings.values())) > 1:
                self.depends_on_order = min(text, self.depends_on_order or text)
            self.add_dates(readings.values())

    def add_dates(self, moments: Collection[date]) -> None:
        self.has_times = self.has_times or any(isinstance(moment, datetime) for moment in moments)
        self.zoned |= {getattr(moment, "tzinfo", None) is not None for moment in moments}

    @property
    def is_ambiguous(self) -> bool:
        return len(self.day_first) > 1 and self.depends_on_order is not None


def kind_of_dates(evidence: Collection[DateEvidence]) -> str | None:
    """None also where times with and without a zone are mixed, as the latter's would be a guess."""
    if not all(each.day_first for each in evidence) or len(set().union(*(e.zoned for e in evidence))) > 1:
        return None
    return "timestamp" if any(each.has_times for each in evidence) else "date"
