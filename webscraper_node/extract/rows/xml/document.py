"""An XML answer as a tree that selectors can search without namespaces."""

import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from html import escape

import turbohtml
from turbohtml import Document

from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.html.media import charset_of
from webscraper_node.extract.xml import BadXml, parse_stream
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.decoding import GZIP_MAGIC, TooLarge, decode_text, inflate, xml_charset
from webscraper_node.text.urls import resolve
from webscraper_node.text.xml_selectors import PREFIX

FEEDS = ("rss", "feed", "RDF")
UNREADABLE = (BadXml, TooLarge, zlib.error)

_NOT_DATA = ("xmlns", "xmlns:", "xsi:nil", "xsi:schemaLocation", "xsi:noNamespaceSchemaLocation")
_ADDRESSES = ("href", "src", "url")
_WHITE_SPACE = {ord(character): f"&#{ord(character)};" for character in "\t\n\r"}


def parse_xml(response: Response, max_bytes: int) -> Document:
    """Raises one of `UNREADABLE`."""
    if isinstance(response.document, Document):
        return response.document
    body = inflate(response.body, max_bytes) if response.body.startswith(GZIP_MAGIC) else response.body
    text = decode_text(body, charset_of(response) or xml_charset(body))
    try:
        return turbohtml.parse_xml(_without_namespaces(text, response.final_url))
    except turbohtml.HTMLParseError as error:
        raise BadXml(f"a name in it is not allowed ({error})") from None


def _without_namespaces(text: str, url: str) -> str:
    """In a feed, addresses also become absolute."""
    pieces: list[str] = []
    bases = [url]
    is_feed = False

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        nonlocal is_feed
        prefix, _, name = name.rpartition(":")
        is_feed = is_feed if pieces else name in FEEDS
        base = bases[-1]
        if is_feed and attributes:
            base = resolve(base, attributes["xml:base"]) or base if "xml:base" in attributes else base
            for key in _ADDRESSES:
                if (address := attributes.get(key)) and ":" not in address:
                    attributes[key] = resolve(base, address) or address
        bases.append(base)
        written = _attributes(attributes) if attributes else ""
        pieces.append(f'<{name} {PREFIX}="{prefix}"{written}>' if prefix else f"<{name}{written}>")

    def end(name: str) -> None:
        bases.pop()
        pieces.append(f"</{name.rpartition(':')[2]}>")

    deque(parse_stream(text, start, end, lambda data: pieces.append(escape(data, quote=False))), maxlen=0)
    return "".join(pieces)


def _attributes(attributes: dict[str, str]) -> str:
    """A prefix stays, as `xml_lang`, only where it tells two of them apart."""
    taken = {PREFIX, *attributes}
    written = ""
    for name, value in attributes.items():
        if name.startswith(_NOT_DATA):
            continue
        if ":" in name:
            local = name.rpartition(":")[2]
            taken.add(name := name.replace(":", "_") if local in taken else local)
        written += f' {name}="{escape(value).translate(_WHITE_SPACE)}"'
    return written


@dataclass(frozen=True)
class WithXmlParsed:
    """Lets paging look for the next link and the total in the same tree."""

    inner: Extractor
    max_bytes: int

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        with suppress(*UNREADABLE):  # the output says what is wrong
            response = response._replace(document=parse_xml(response, self.max_bytes))
        return self.inner.extract(task, response)
