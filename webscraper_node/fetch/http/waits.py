"""How long an answer asks us to wait: by Retry-After, or until a used-up rate limit is reset."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
_REMAINING_HEADER = re.compile(r"(.*rate-?limit.*)remaining(.*)")
_UNITS_S = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(rf"({_NUMBER})(ms|s|m|h)")
_FIRST_TIMESTAMP = 1e9  # in 2001; a smaller number is a count of seconds
_LAST_TIMESTAMP = 1e11  # a larger one is in milliseconds


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds or a date (RFC 9110 section 10.2.3)."""
    text = headers.get("retry-after", "")
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    return _until_date(text, headers) if text else None


def rate_limit_reset(headers: Mapping[str, str]) -> float | None:
    """Seconds until every limit that is used up has been reset. None if the headers name no such time."""
    waits = [
        _until_reset(reset.strip(), headers)
        for remaining, reset in (*_limits_in_pairs(headers), *_limits_in_field(headers.get("ratelimit", "")))
        if re.fullmatch(r"0+(\.0+)?|-\d+", remaining.strip())
    ]
    return max((max(wait_s, 0) for wait_s in waits if wait_s is not None), default=None)


def _limits_in_pairs(headers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """X-RateLimit-Remaining with X-RateLimit-Reset, under any prefix or suffix. Each may list several limits."""
    for name, value in headers.items():
        if match := _REMAINING_HEADER.fullmatch(name):
            reset_name = f"{match[1]}reset{match[2]}"
            resets = headers.get(f"{reset_name}-after") or headers.get(reset_name, "")
            # A comma after a weekday belongs to a date: "Sat, 02 Jan 2027".
            yield from zip(value.split(","), re.split(r"(?<![A-Z][a-z]{2})(?<!day),", resets), strict=False)


def _limits_in_field(field: str) -> Iterator[tuple[str, str]]:
    """The IETF drafts' `remaining=0, reset=5`, and the later `"hour";r=0;t=5, "day";r=9;t=70`."""
    field = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", field)
    for text in (field.replace(",", ";"),) if "remaining" in field else field.split(","):
        values = {name.strip(): value for name, _, value in (part.partition("=") for part in text.split(";"))}
        yield values.get("remaining", values.get("r", "")), values.get("reset", values.get("t", ""))


def _until_reset(text: str, headers: Mapping[str, str]) -> float | None:
    if re.fullmatch(_NUMBER, text):
        number = float(text)
        if number < _FIRST_TIMESTAMP:
            return number
        return (number if number < _LAST_TIMESTAMP else number / 1000) - _now(headers)
    if text and not _DURATION_PART.sub("", text):  # such as 1m30s
        return sum(float(number) * _UNITS_S[unit] for number, unit in _DURATION_PART.findall(text))
    return _until_date(text, headers)


def _until_date(text: str, headers: Mapping[str, str]) -> float | None:
    then = _timestamp(text)
    return None if then is None else then - _now(headers)


def _now(headers: Mapping[str, str]) -> float:
    """By the server's own clock, which may differ from ours."""
    return _timestamp(headers.get("date", "")) or datetime.now(UTC).timestamp()


def _timestamp(text: str) -> float | None:
    read = datetime.fromisoformat if re.match(r"\d{4}-", text) else parsedate_to_datetime
    try:
        date = read(text.replace("GMT+", "+").replace("GMT-", "-"))  # as JavaScript prints an offset
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
