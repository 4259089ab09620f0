"""What an answer that is no success means: its reason, and whether and when to try again."""

import re
from collections.abc import Mapping
from http.client import responses

from webscraper_node.fetch.fetcher import MAX_WAIT_S
from webscraper_node.fetch.http.waits import rate_limit_reset, retry_after
from webscraper_node.model.values import Problem, Request, failed

_PASSING_CLIENT_ERRORS = (408, 425, 429)
_PASSING_IF_SAID_SO = (403, 413)  # by Retry-After; some APIs give 403 for their rate limits
_RATE_LIMITED = (403, 429)
_LASTING_SERVER_ERRORS = (501, 505)


def status_problem(status: int, headers: Mapping[str, str]) -> Problem:
    if status == 407:
        return proxy_problem(status)
    wait_s, asker = retry_after(headers), "Retry-After"
    transient = _may_pass(status) or (status in _PASSING_IF_SAID_SO and (wait_s or 0) > 0)
    detail = _named(status)
    if status in _RATE_LIMITED and (wait_s or 0) <= 0 and (reset_s := rate_limit_reset(headers)) is not None:
        wait_s, asker, transient = reset_s, "its reset", True
        detail += ", as the rate limit is used up"
    if not transient:
        return failed(f"http_{status}", detail)
    if wait_s and wait_s > MAX_WAIT_S:
        detail += f"; {asker} asks for {wait_s:g} s, and the limit is {MAX_WAIT_S} s"
    return failed(f"http_{status}", detail, transient=True)._replace(retry_after_s=wait_s)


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
