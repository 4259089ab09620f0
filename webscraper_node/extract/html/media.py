"""Which responses are pages, and what their bytes say."""

import codecs
import re

import turbohtml

from webscraper_node.model.values import Problem, Response, skipped
from webscraper_node.text.decoding import as_utf8, decode_text, known_charset, xml_charset
from webscraper_node.text.excerpts import excerpt

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_UNKNOWN_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml")
_STARTS_AS_HTML = re.compile(
    rb"\W{0,200}<(?:!doctype html|!--|html|head|body|meta|title|div|h1|p|table)", re.I
)
_BINARY = re.compile(rb"\A%PDF-|[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# To an HTML parser `<script/>` opens an element that swallows the rest of the page.
_SELF_CLOSED = re.compile(
    rb"<(script|style|title|textarea|iframe|noscript|select|video|audio|canvas)\b([^<>]*)/>"
)
_EMPTY_TAG_END = re.compile(rb"/>")


def reject_page_early(media_type: str, start: bytes) -> Problem | None:
    if media_type in _HTML_TYPES:
        return None
    if media_type not in _TEXT_TYPES + _UNKNOWN_TYPES:
        return skipped("content_type", f"{excerpt(media_type, 100)} is not a page")
    if is_binary(start):
        return skipped("content_type", "binary data is not a page")
    return None


def is_binary(start: bytes) -> bool:
    return bool(_BINARY.search(start[:512])) and not start.startswith(_BYTE_ORDER_MARKS)


def is_html(response: Response) -> bool:
    if response.media_type in _UNKNOWN_TYPES:
        start = response.body[:1024]
        return bool(_STARTS_AS_HTML.match(start)) or b"<html" in start
    return response.media_type in _HTML_TYPES


def parse_html(response: Response) -> turbohtml.Document:
    if isinstance(response.document, turbohtml.Document):
        return response.document
    body = response.body
    if _XML_DECLARATION.match(body) or response.media_type == "application/xhtml+xml":
        body = _close_empty_elements(body)
    document = turbohtml.parse(
        body,
        encoding=charset_of(response) or xml_charset(body),
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
    if document.encoding_confidence == "tentative" and document.encoding not in ("UTF-8", "windows-1252"):
        # A guess, which is made for pages as for all other text.
        return turbohtml.parse(decode_text(body), positions=False, allow_declarative_shadow_roots=False)
    return document


def _close_empty_elements(body: bytes) -> bytes:
    """Tag ends are looked at first, as a page has far fewer `/>` than `<`."""
    start = 0
    for end in _EMPTY_TAG_END.finditer(body):
        if (opening := body.rfind(b"<", start, end.start())) >= 0 and _SELF_CLOSED.match(body, opening):
            return _SELF_CLOSED.sub(rb"<\1\2></\1>", body)
        start = end.end()
    return body


def read_text(response: Response, is_json: bool = False) -> str:
    return decode_text(response.body, _text_charset(response, is_json))


def read_utf8(response: Response, is_json: bool = False) -> bytes:
    """For a large text that is decoded in pieces, as one emoji would make all of it four times as large."""
    return as_utf8(response.body, _text_charset(response, is_json))


def _text_charset(response: Response, is_json: bool) -> str | None:
    """JSON is UTF-8 unless it says otherwise (RFC 8259), so nothing is detected there."""
    return charset_of(response) or ("utf-8" if is_json or response.media_type.endswith("json") else None)


def charset_of(response: Response) -> str | None:
    match = _CHARSET.search(response.headers.get("content-type", ""))
    return known_charset(match[1]) if match else None
