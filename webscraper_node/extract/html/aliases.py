"""Telling that two URLs of a crawl gave one page.

Sites state wrong canonical URLs, and a `sid` may be a session or a story. So an address alone is never enough:
the pages must also say the same.
"""

import hashlib
import re
from typing import NamedTuple

from turbohtml import Document

from webscraper_node.extract.html.links import Links, Resolver
from webscraper_node.extract.link_header import find_link
from webscraper_node.model.values import Response
from webscraper_node.text.tracking import without_possible_tracking

_INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.(?:html?|php|aspx?|jsp)(?=\?|$)", re.IGNORECASE)
# Links to share the page, or to come back to it after a login, repeat the address that it was asked by.
_ADDRESS_AS_VALUE = re.compile(r"=[^&=]*(?:/|%2[Ff])[^&]*")


class Likeness(NamedTuple):
    """What a page's records may not show of it."""

    canonical: str | None
    details: str  # its title, and its links and pictures as they are written


def canonical_of(document: Document, resolver: Resolver) -> str | None:
    link = document.select_one("link[rel~=canonical i][href]")
    reference = (link.attr("href") or "").strip() if link else None
    return resolver[reference] if reference else None


def likeness_of(document: Document, resolver: Resolver, links: Links) -> Likeness:
    sources = [image.attr("data-src") or image.attr("src") or "" for image in document.select("img")]
    plain = [
        _ADDRESS_AS_VALUE.sub("", without_possible_tracking(target)) if "=" in target else target
        for target in links.references + sources
    ]
    title = document.select_one("title")
    return Likeness(canonical_of(document, resolver), "\n".join([title.text if title else "", *plain]))


def aliases_of(response: Response, likeness: Likeness | None, says: object) -> list[str]:
    """The final URL, and a key that the page's twins share. With nothing that it `says`, every byte counts."""
    url = response.final_url
    canonical = likeness and likeness.canonical
    address = canonical or find_link(response.headers.get("link", ""), "canonical", url) or url
    address = _INDEX_FILE.sub("", without_possible_tracking(address.partition("#")[0]))
    content = f"{says} {likeness.details}".encode(errors="replace") if likeness and says else response.body
    digest = response.file.sha256 if response.file else hashlib.sha256(content).hexdigest()
    return [url, f"{address} {digest}"]
