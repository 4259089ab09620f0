"""What an answer that is no success means: its reason, and whether and when to try again."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses

from webscraper_node.values import Problem, Request, failed

_PASSING_CLIENT_ERRORS = (408, 425, 429)
_PASSING_IF_SAID_SO = (403, 413)  # by Retry-After; some APIs give 403 for their rate limits
_LASTING_SERVER_ERRORS = (501, 505)


def status_problem(status: int, headers: Mapping[str, str]) -> Problem:
    if status == 407:
        return proxy_problem(status)
    wait_s = retry_after(headers)
    transient = _may_pass(status) or (status in _PASSING_IF_SAID_SO and (wait_s or 0) > 0)
    problem = failed(f"http_{status}", _named(status), transient=transient)
    return problem._replace(retry_after_s=wait_s) if transient else problem


def is_unasked_part(request: Request, headers: Mapping[str, str]) -> bool:
    """Of a 206. Some caches give that status to a whole body."""
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", headers.get("content-range", ""), re.IGNORECASE)
    is_whole = span and int(span[1]) + 1 == int(span[2])
    return not is_whole and all(name.lower() != "range" for name, _ in request.headers + request.page_headers)


def proxy_problem(status: int) -> Problem:
    return failed("proxy", f"the proxy answered {_named(status)}", transient=_may_pass(status))


def _named(status: int) -> str:
    return f"{status} {responses.get(status, '')}".strip()


def _may_pass(status: int) -> bool:
    return status in _PASSING_CLIENT_ERRORS or (status >= 500 and status not in _LASTING_SERVER_ERRORS)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds or a date (RFC 9110 section 10.2.3). A date is read against the server's own clock."""
    if not (text := headers.get("retry-after")):
        return None
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    if not (then := _date(text)):
        return None
    return (then - (_date(headers.get("date", "")) or datetime.now(UTC))).total_seconds()


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC)
