"""The cookies of one run, by RFC 6265 section 5.

The jars of aiohttp and of the standard library each break it: the first sends one cookie for each name, the
second lets any host delete another's cookies, and neither knows the public suffixes.
"""

import re
from collections import OrderedDict
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import inf
from time import time
from typing import TYPE_CHECKING, NamedTuple

from webscraper_node.fetch.http.internals import cookie_date
from webscraper_node.text.urls import host_of, hostname_of, path_of

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_MAX_COOKIE_LENGTH = 4096
_MAX_HEADER_BYTES = 8182  # with its name, the longest line that common servers accept
_MAX_FOR_A_DOMAIN = 180
_MAX_IN_ALL = 10_000
_BLANKS = " \t"
_UNSENDABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\udc80-\udcff]")  # aiohttp writes headers only as UTF-8
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")


class _Cookie(NamedTuple):
    name: str
    value: str
    domain: str
    path: str
    expires_at: float
    is_host_only: bool
    is_secure: bool
    is_http_only: bool
    order: int = 0  # of creation


class CookieJar:
    def __init__(self) -> None:
        # For each domain, by name and path. The domain that was used longest ago comes first.
        self._domains: OrderedDict[str, dict[tuple[str, str], _Cookie]] = OrderedDict()
        self._size = 0
        self._orders = count()

    def store(self, url: str, set_cookie: bytes) -> None:
        if not (cookie := _parse(set_cookie, url)):
            return
        now, key = time(), (cookie.name, cookie.path)
        before = self._domains.pop(cookie.domain, {})
        kept = {key: other for key, other in before.items() if other.expires_at > now}
        replaced = kept.pop(key, None)
        if cookie.expires_at > now:
            if len(kept) >= _MAX_FOR_A_DOMAIN:  # a login's cookie is usually hidden from scripts
                del kept[min(kept, key=lambda key: (kept[key].is_http_only, kept[key].order))]
            kept[key] = cookie._replace(order=replaced.order if replaced else next(self._orders))
        if kept:
            self._domains[cookie.domain] = kept
        self._size += len(kept) - len(before)
        while self._size > _MAX_IN_ALL:
            self._size -= len(self._domains.popitem(last=False)[1])

    def header(self, url: str, own: str) -> str:
        """The Cookie header: the server's cookies, then those of the request's `own` header with other names."""
        if not (cookies := self._for(url)):
            return own
        names = {cookie.name for cookie in cookies}
        typed = filter(None, map(str.strip, own.split(";")))
        others = [pair for pair in typed if pair.partition("=")[0].strip() not in names]
        room, pairs = _MAX_HEADER_BYTES - len("; ".join(others).encode()), []
        for cookie in cookies:
            pair = f"{cookie.name}={cookie.value}"
            if (size := len(pair.encode()) + 2) <= room:
                pairs.append(pair)
                room -= size
        return "; ".join(pairs + others)

    def for_scripts(self, url: str) -> dict[str, str]:
        """The cookies that a script at the URL may read. Of two with one name, the one with the longer path."""
        return {cookie.name: cookie.value for cookie in reversed(self._for(url)) if not cookie.is_http_only}

    def _for(self, url: str) -> list[_Cookie]:
        if not self._domains:
            return []
        host, path, now = hostname_of(host_of(url)), f"/{path_of(url)}", time()
        found: list[_Cookie] = []
        for domain in _domains_of(host):
            if domain in self._domains:
                self._domains.move_to_end(domain)
                found += (
                    cookie
                    for cookie in self._domains[domain].values()
                    if cookie.expires_at > now
                    and (domain == host or not cookie.is_host_only)
                    and (not cookie.is_secure or url.startswith("https:"))
                    and (path == cookie.path or path.startswith(f"{cookie.path.removesuffix('/')}/"))
                )
        return sorted(found, key=lambda cookie: (-len(cookie.path), cookie.order))


def _parse(set_cookie: bytes, url: str) -> _Cookie | None:
    """None if the cookie is to be ignored."""
    text = set_cookie.decode(errors="surrogateescape")
    (name, equals, value), *parts = (
        [piece.strip(_BLANKS) for piece in part.partition("=")] for part in text.split(";")
    )
    if not (name and equals) or len(name + value) > _MAX_COOKIE_LENGTH or _UNSENDABLE.search(name + value):
        return None
    attributes = [(key.lower(), setting) for key, _, setting in parts if len(setting) <= _MAX_COOKIE_LENGTH]
    last = {key: setting for key, setting in attributes if setting or key != "domain"}
    host, domain = hostname_of(host_of(url)), last.get("domain", "").lower().removeprefix(".")
    if domain and not _may_share(host, domain):
        if domain != host:
            return None
        domain = ""
    path = last.get("path", "")
    if not path.startswith("/"):
        path = f"/{path_of(url)}".rpartition("/")[0] or "/"
    is_secure, is_http_only = "secure" in last, "httponly" in last
    return _Cookie(
        name, value, domain or host, path, _expiry(attributes), not domain, is_secure, is_http_only
    )


def _expiry(attributes: list[tuple[str, str]]) -> float:
    """The last valid Max-Age, or else the last valid Expires."""
    for key, setting in reversed(attributes):
        if key == "max-age" and re.fullmatch(r"-?[0-9]+", setting):
            return time() + float(setting)
    for key, setting in reversed(attributes):
        if key == "expires" and (moment := cookie_date(setting)) is not None:
            return moment
    return inf


def _may_share(host: str, domain: str) -> bool:
    """Whether the host may set a cookie for all of the domain. That is never so for a suffix such as co.uk."""
    if domain not in _domains_of(host) or _IP_ADDRESS.fullmatch(host):
        return False
    site = _public_suffixes().privatesuffix(domain)
    return site is not None and site == _public_suffixes().privatesuffix(host)


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _domains_of(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]
