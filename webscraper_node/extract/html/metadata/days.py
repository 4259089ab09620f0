"""A day, in a meta tag or a line of text."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_LIKELY_LANGUAGES = ["de", "es", "fr", "it", "nl", "pl", "pt", "ru"]  # of a page that states none
_MAY_PUT_MONTH_FIRST = re.compile(r"^(?:$|(?:en|fil|tl)\b)|-(?:us|ph|pr)$")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_SPELLINGS = [
    re.compile(rf"(?<![\d.]){spelling}(?!\d)", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)",
        rf"{_DAY}\.?[ -](?:de |of )?{_MONTH_NAME},?[ -](?:de )?{_YEAR}",
        rf"{_MONTH_NAME} {_DAY}(?: ?, ?| ){_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<either>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}",
    )
]
_DIGITS_ONLY = re.compile(rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\D|\d{{6}}|$)")
_HAS_YEAR = re.compile(_YEAR).search


def day_in(text: str, language: str | None = None) -> date | None:
    """The first, as the text gives it, in its own time zone. One that could be read two ways is none."""
    if not _HAS_YEAR(text):
        return None
    matches = [
        *filter(None, [_DIGITS_ONLY.match(text)]),
        *(m for each in _SPELLINGS for m in each.finditer(text)),
    ]
    days = (
        _day_of(match.groupdict(), (language or "").lower()) for match in sorted(matches, key=re.Match.start)
    )
    return next(filter(None, days), None)


def _day_of(parts: dict[str, str], locale: str) -> date | None:
    language = locale.partition("-")[0]
    if "either" in parts:
        day, month = int(parts["either"]), int(parts["other"])
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and _MAY_PUT_MONTH_FIRST.search(locale):
            return None
    else:
        day = int(parts["day"])
        month = _month_named(parts["name"].lower(), language) if "name" in parts else int(parts["month"])
    with suppress(ValueError):
        return date(int(parts["year"]), month, day)
    return None


@lru_cache(maxsize=1024)
def _month_named(name: str, language: str) -> int:
    """0 if it is none."""
    english = (number for number, month in enumerate(_ENGLISH_MONTHS.split(), 1) if month.startswith(name))
    if (number := next(english, 0)) or language == "en":
        return number
    import dateparser  # slow to load

    with suppress(ValueError):  # it does not know the language
        languages = [language] if language else _LIKELY_LANGUAGES
        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        found = dateparser.parse(f"15 {name} 2020", languages=languages, settings=settings)
        return found.month if found and (found.day, found.year) == (15, 2020) else 0
    return 0
