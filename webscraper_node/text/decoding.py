"""Bytes to text, and compressed bytes to bytes."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_MARK = 3
_SNIFFED_AS_HTML = 1024
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["'](?!(?i:utf-?16))([\w:.-]+)""")
# The signs of prices and measures, as in £5, ½ lb, 2 m³ and 5 µg. The detector would take them for Polish letters.
_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])(?:[ck]?m\xb3|\xb5[glms]|[\xa1-\xbf])(?![A-Za-z\x80-\xff])")
_PIECE, _FED_AT_ONCE = 1 << 20, 1 << 16
_KEPT_WHILE_MEASURING = 4 << 20
_MAX_MEMBERS = 20_000  # empty ones cost time without ever reaching the limit


class TooLarge(Exception):
    """The data expands past the limit."""


def decode_text(data: bytes, charset: str | None = None) -> str:
    """For all text but HTML. A byte-order mark outranks `charset`, which is a label that browsers know."""
    return data.decode(_codec_of(data, charset)).removeprefix("\ufeff")


def as_utf8(data: bytes, charset: str | None = None) -> bytes:
    """Most data is not copied. It keeps its byte-order mark and its broken bytes."""
    codec = _codec_of(data, charset)
    is_ready = codec.endswith("utf-8") or (codec.endswith("windows-1252") and data.isascii())
    return data if is_ready else data.decode(codec).encode()


def _codec_of(data: bytes, charset: str | None) -> str:
    from turbohtml.detect import detect

    # Without its `<`, a `<meta charset>` in a value is not taken for a declaration.
    judged = data[:_LONGEST_MARK] if charset else data.replace(b"<", b" ", _SNIFFED_AS_HTML)
    found = detect(judged)
    if not (charset or found.bom or found.encoding in (None, "UTF-8")):
        if _is_damaged_utf8(data):
            return "whatwg-utf-8"
        if found.encoding != "windows-1252":
            found = detect(_SIGN.sub(b" ", judged))
    return (f"whatwg-{charset}" if charset and not found.bom else found.codec) or "utf-8"


def _is_damaged_utf8(data: bytes) -> bool:
    """Every detector gives up on UTF-8 at the first broken byte, and would garble the whole file for it."""
    if data.isascii():
        return False
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - broken >= 2 * broken > 0


def known_charset(label: str) -> str | None:
    import turbohtml.detect  # noqa: F401 (registers the "whatwg-" codecs)

    with suppress(LookupError):
        codecs.lookup(f"whatwg-{label}")
        return label
    return None


def xml_charset(data: bytes) -> str | None:
    """The one that an XML declaration names. A declaration that can be read as ASCII is not in UTF-16."""
    declared = _XML_ENCODING.match(data)
    return known_charset(declared[1].decode()) if declared else None


def join_surrogates(text: str) -> str:
    """JSON and RTF spell an emoji as two UTF-16 units."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def inflate(data: bytes, limit: int) -> bytes:
    """Expand gzip or deflate data. Raises `zlib.error` if it is damaged or cut short."""
    size = 0
    pieces = []
    for piece in _pieces(data):
        size += len(piece)
        if size > limit:
            raise TooLarge
        if size <= _KEPT_WHILE_MEASURING:
            pieces.append(piece)
    # Large data is measured first and expanded again, so that a bomb never occupies memory.
    return b"".join(pieces if size <= _KEPT_WHILE_MEASURING else _pieces(data))


def _pieces(data: bytes) -> Iterator[bytes]:
    inflater = Inflater()
    for position in range(0, len(data), _FED_AT_ONCE):
        yield from inflater.pieces(data[position : position + _FED_AT_ONCE])
    inflater.finish()


class Inflater:
    """Expands gzip or deflate data as it arrives. What follows its end is ignored."""

    def __init__(self) -> None:
        self._stream: Any = None
        self._waiting = b""
        self._members = 0  # gzip files may have several
        self._has_ended = False

    def pieces(self, data: bytes) -> Iterator[bytes]:
        self._waiting += b"" if self._has_ended else data
        while self._has_a_stream():
            piece = self._stream.decompress(self._waiting, _PIECE)
            self._waiting = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            yield piece
            if not (piece or self._waiting):
                return

    def finish(self) -> None:
        if not (self._stream and self._stream.eof):
            raise zlib.error("the compressed data is incomplete")

    def _has_a_stream(self) -> bool:
        if self._stream and not self._stream.eof:
            return True
        if len(self._waiting) < len(GZIP_MAGIC):
            return False
        is_gzip = self._waiting.startswith(GZIP_MAGIC)
        if self._stream and not is_gzip:
            self._has_ended, self._waiting = True, b""
            return False
        self._members += 1
        if self._members > _MAX_MEMBERS:
            raise TooLarge
        # Servers send "deflate" both with the zlib header of RFC 1950 and without it.
        start = int.from_bytes(self._waiting[:2])
        has_header = is_gzip or (start & 0x0F00 == 0x0800 and start % 31 == 0)
        self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
        return True
