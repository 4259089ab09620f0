"""A page's links, made absolute."""

import re
from functools import lru_cache
from operator import itemgetter
from string import punctuation
from urllib.parse import quote

import webencodings
from turbohtml import Document

from webscraper_node.extract.html.lookup import every
from webscraper_node.text.tracking import without_tracking
from webscraper_node.text.urls import WEB_SCHEMES, is_route, resolve

_NOT_REQUESTS = ("mailto:", "javascript:", "tel:", "sms:", "data:", "about:", "blob:")
_MAX_CACHED_LENGTH = 300
_MAX_BASE_LENGTH = 2048  # a longer one, copied into every link, would multiply the page's size
_DEPENDS_ON = re.compile(
    r"(?P<site>https?://|/)|(?P<page>[?\x00- ]|https?:)|(?P<folder>)", re.IGNORECASE
).match
# Most references end in a path and a query that the URL standard leaves as they are. Only their start is resolved.
_PLAIN = r"\w~@,+=!$&()*;\-"
_START_AND_PLAIN_REST = re.compile(
    rf"(https?://[\w.:-]++/|/|(?:\.\./)*+)((?:[{_PLAIN}][{_PLAIN}.%]*+/?+)++(?:\?[{_PLAIN}.%:/]*+)?)",
    re.ASCII,
).fullmatch
_NEEDS_ENCODING = re.compile(r"[^!#-;=?-_a-~]").search  # all but printable ASCII, and " < > `
_HOME_ROUTES = ("/", "!/")
_TARGET, _FRAGMENT = itemgetter(0), itemgetter(2)
_SENT_AS_UTF_8 = (None, "UTF-8", "UTF-16LE", "UTF-16BE", "replacement")

_resolve_cached = lru_cache(maxsize=20_000)(resolve)


class Resolver(dict[str, str]):
    """Maps a reference to its absolute URL, or to itself if it is malformed. Pages repeat their links a lot."""

    def __init__(self, document: Document, url: str) -> None:
        base = document.select_one("base[href]")
        stated = resolve(url, base.attr("href") or "") if base else None
        is_usable = stated and stated.startswith((*WEB_SCHEMES, "file:")) and len(stated) < _MAX_BASE_LENGTH
        page = self[""] = (stated if stated and is_usable else url).partition("#")[0]
        folder = page[: page.partition("?")[0].rfind("/") + 1]
        # A reference is cached with as little of the base as it depends on, so that other pages can use it.
        self._bases = {"page": page, "folder": folder, "site": "/".join([*folder.split("/", 3)[:3], ""])}
        self._encoding = None if document.encoding in _SENT_AS_UTF_8 else document.encoding

    def __missing__(self, reference: str) -> str:
        if plain := _START_AND_PLAIN_REST(reference):
            self[reference] = joined = self[plain[1] or "./"] + plain[2]
            return joined
        target, mark, fragment = reference.partition("#")
        if self._encoding and not target.isascii() and (sent := _as_sent(target, self._encoding)) != target:
            url: str | None = self[sent + mark + fragment]
        elif mark and not _NEEDS_ENCODING(fragment):
            url = f"{self[target]}#{fragment}"
        elif not target or len(reference) > _MAX_CACHED_LENGTH:
            url = resolve(self[""], reference)
        else:
            url = _resolve_cached(self._bases[_DEPENDS_ON(reference).lastgroup], reference)  # type: ignore[index, union-attr]
        self[reference] = url = url or reference
        return url


def _as_sent(target: str, encoding: str) -> str:
    """The URL standard has a web address's query in the page's encoding, and all else in UTF-8."""
    path, mark, query = target.partition("?")
    if query.isascii() or path.lstrip().lower().startswith(_NOT_REQUESTS):
        return target

    def escaped(text: re.Match[str]) -> str:
        data = webencodings.encode(text[0], encoding, "xmlcharrefreplace")
        return re.sub(r"&%23(\d+);", r"%26%23\1%3B", quote(data, safe=punctuation.replace("#", "")))

    return path + mark + re.sub(r"[^\0-\x7f]+", escaped, query)


def _with_route(parts: tuple[str, str, str]) -> str:
    return "".join(parts) if is_route(parts[2]) else parts[0]


class Links:
    """A page's links as it was served, hidden menus included."""

    def __init__(self, document: Document, resolver: Resolver) -> None:
        self._document = document
        self._resolver = resolver
        self._anchors = document.select("a[href]")
        self.references = [anchor.attr("href") or "" for anchor in self._anchors]
        self._parts = [reference.partition("#") for reference in self.references]

    def followable(self) -> list[str]:
        """Their distinct targets, in page order, without anchors and tracking parameters."""
        document, references = self._document, []
        for element in every(document, ("area", "frame", "iframe")):
            references.append(element.attr("href" if element.tag == "area" else "src") or "")
        if document.select_one('meta[http-equiv="refresh" i]') and (refresh := document.meta_refresh()):
            references.append(refresh[1])
        parts = self._parts + [each.partition("#") for each in references]
        fragments = "#".join(["", *map(_FRAGMENT, parts)])
        has_routes = "#/" in fragments or "#!" in fragments
        targets = dict.fromkeys(map(_with_route if has_routes else _TARGET, parts))
        if not (has_routes and any(fragment in _HOME_ROUTES for _, _, fragment in self._parts)):
            targets.pop("", None)
        urls = [
            without_tracking(url) if "=" in url else url
            for url in map(self._resolver.__getitem__, targets)
            if not url.startswith(_NOT_REQUESTS)
        ]
        return list(dict.fromkeys(urls))

    def make_absolute(self) -> None:
        """An empty link stays empty. Most fragments need no encoding, and so no look of their own."""
        resolver = self._resolver
        is_plain = not _NEEDS_ENCODING("".join(map(_FRAGMENT, self._parts)))
        for anchor, (target, mark, fragment) in zip(self._anchors, self._parts, strict=True):
            if mark:
                anchor.attrs["href"] = (
                    f"{resolver[target]}#{fragment}" if is_plain else resolver[f"{target}#{fragment}"]
                )
            elif target.strip():
                anchor.attrs["href"] = resolver[target]
