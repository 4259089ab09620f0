"""Sitemaps in each form that the protocol allows: XML, index, RSS, Atom and text, gzipped or not."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from webscraper_node.extract.xml import BadXml, XmlElement, elements_of
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed
from webscraper_node.text.decoding import GZIP_MAGIC, TooLarge, decode_text, inflate, xml_charset
from webscraper_node.text.urls import PLAIN_URL, resolve, without_anchor

_ROOTS = ("urlset", "sitemapindex", "rss", "feed")
_COMMENT_OR_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?([\w.-]+)", re.S)
_WEB_URL = re.compile(r"https?://.+", re.IGNORECASE)
_PLAIN_ENTRY = re.compile(
    r"<url> <loc> ((?:[!-%'-;=?-~\w]++|&amp;)++) </loc> (?:<lastmod> ([\w:.+-]{1,40}+) </lastmod> "
    r"|<changefreq>\w*+</changefreq> |<priority>[\d.]*+</priority> )*</url> ".replace(" ", r"[ \t\r\n]*+")
)
_NOT_A_SITEMAP = failed("not_a_sitemap", "this is not a sitemap; give a sitemap's URL, or the site's root")


def sitemap_entry(element: XmlElement) -> tuple[str, bool] | None:
    """The URL that this element lists, and whether that is another sitemap."""
    *parents, name = element.path
    if name[-3:].lower() == "loc" and len(parents) == 2:
        prefix, _, parent = parents[1].lower().rpartition(":")
        # <image:loc> and its like have another prefix, or lie deeper.
        if parent in ("url", "sitemap") and name.lower() == f"{prefix}:loc".lstrip(":") and element.text:
            return element.text, parent == "sitemap"
    if not name.endswith("link"):
        return None
    if element.path == ("rss", "channel", "item", "link") and element.text:
        return element.text, False
    prefix, attributes = name.removesuffix("link"), element.attributes
    is_atom = parents == [f"{prefix}feed", f"{prefix}entry"]
    if is_atom and attributes.get("rel", "alternate") == "alternate" and "href" in attributes:
        return attributes["href"], False
    return None


def is_xml_sitemap(text: str) -> bool:
    root = next((match[1] for match in _COMMENT_OR_TAG.finditer(text) if match[1]), "")
    return root.lower() in _ROOTS


class _SitemapEntry(NamedTuple):
    url: str
    is_sitemap: bool
    lastmod: str | None = None


@dataclass(frozen=True)
class SitemapExtractor:
    max_bytes: int

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        body, url = response.body, response.final_url
        try:
            body = inflate(body, self.max_bytes) if body.startswith(GZIP_MAGIC) else body
            text = decode_text(body, xml_charset(body))
            if (is_xml := is_xml_sitemap(text)) and (plain := _plain_pages(text, url)):
                return plain
            entries = _xml_entries(text, url) if is_xml else _text_entries(text, task, url)
        except TooLarge:
            return failed("too_large", "the unpacked sitemap is larger than http.max_response_mb")
        except (BadXml, zlib.error) as error:
            return failed("bad_sitemap", f"the sitemap is damaged: {error}")
        if task.role == "sitemap" and not text.strip():
            return failed("bad_sitemap", "the answer is empty")
        if entries is None:
            return _NOT_A_SITEMAP
        pages = [entry for entry in entries if not entry.is_sitemap]
        lastmods = [page.lastmod for page in pages]
        return Extraction(
            links=[page.url for page in pages],
            sitemaps=[entry.url for entry in entries if entry.is_sitemap],
            lastmods=lastmods if any(lastmods) else (),
        )


def _absolute(base: str, reference: str) -> str:
    if PLAIN_URL.fullmatch(reference):
        return reference
    return without_anchor(resolve(base, reference) or reference)


def _plain_pages(text: str, url: str) -> Extraction | None:
    """Most sitemaps are one run of plain entries, and only what stands around it needs the slow parser."""
    parts = _PLAIN_ENTRY.split(text)
    if len(parts) == 1 or any(parts[3:-1:3]) or "xml:base" in parts[0]:
        return None
    with suppress(BadXml):  # its line would be wrong
        if _xml_entries(f"{parts[0]}<url><loc>a:</loc></url>{parts[-1]}", url) == [("a:", False, None)]:
            links = [_absolute(url, reference.replace("&amp;", "&")) for reference in parts[1::3]]
            return Extraction(links=links, lastmods=parts[2::3] if any(parts[2::3]) else ())
    return None


def _xml_entries(text: str, url: str) -> list[_SitemapEntry]:
    """Elements come as they close, so what a parent says is applied to the entries since it opened."""
    entries: list[_SitemapEntry] = []
    bases: dict[int, list[str]] = {}  # each entry's xml:base attributes, the innermost first
    start, lastmod, permalink = 0, None, None
    for element in elements_of(text):
        path, first = element.path, len(entries)
        if found := sitemap_entry(element):
            entries.append(_SitemapEntry(*found))
        elif len(path) == 3 and path[2].lower().endswith("lastmod"):
            lastmod = element.text[:40]
        elif path == ("rss", "channel", "item", "guid") and _WEB_URL.fullmatch(element.text):
            permalink = element.text if element.attributes.get("isPermaLink") != "false" else None
        elif len(path) == 2 or path == ("rss", "channel", "item"):
            if permalink and start == len(entries):  # an item need have no link
                entries.append(_SitemapEntry(permalink, False))
            if lastmod and start < len(entries):
                entries[-1] = entries[-1]._replace(lastmod=lastmod)
            first, start, lastmod, permalink = start, len(entries), None, None
        if base := element.attributes.get("xml:base"):
            for index in range(first if len(path) > 1 else 0, len(entries)):
                bases.setdefault(index, []).append(base)
    return [
        _SitemapEntry(
            reduce(_absolute, [*reversed(bases.get(index, ())), reference], url), is_sitemap, lastmod
        )
        for index, (reference, is_sitemap, lastmod) in enumerate(entries)
    ]


def _text_entries(text: str, task: Task, url: str) -> list[_SitemapEntry] | None:
    """A line that is no URL stays as it is, and so reaches the ledger."""
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if task.role == "robots":
        return [_SitemapEntry(_absolute(url, line), True) for line in lines]
    if text.lstrip().startswith("<") or (text.strip() and not any(map(_WEB_URL.fullmatch, lines))):
        return None
    return [
        _SitemapEntry(_absolute(url, line) if _WEB_URL.fullmatch(line) else line[:200], False)
        for line in lines
    ]
