"""From JSON text to values: all at once, or a long list a piece at a time."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from typing import Any

from webscraper_node.extract.rows.json_path import exact_number

PIECE_BYTES = 1 << 19

_LONGEST_ITEM = 4 << 20
_DECODER = json.JSONDecoder(parse_float=exact_number, parse_constant=str, strict=False)
_HALF_A_PAIR = re.compile(r"\\\\|(\\ud[89ab]..\\ud[c-f]..)|(\\ud[89a-f]..)", re.IGNORECASE)
# Express sends `/**/ typeof cb === 'function' && cb({...});`.
_JSONP = re.compile(r"(?:/\*.{0,200}?\*/\s*)?(?:[^(){}<&]{1,200}&&\s*)?[\w$.]{1,200}\s*\((.*)\);?", re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_AFTER_AN_ITEM = re.compile(r"[ \t\r\n]*([,\]])")
_AFTER_AN_OBJECT = re.compile(rb"\}[ \t\r\n]*+,")
_LINE_END = re.compile(rb"\n")


def parse_json(text: str) -> Any:
    """One document, also as JSONP, or JSON Lines as a list. Raises `ValueError`."""
    text = text.strip()
    if call := _JSONP.fullmatch(text):
        text = call[1].strip()
    text = _storable(text)
    try:
        value, end = _DECODER.raw_decode(text)
        return value if end == len(text) else _lines_of(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def lines_in_pieces(data: bytes) -> Iterator[list[Any]]:
    """For JSON Lines in UTF-8. Raises `ValueError` or `RecursionError`."""
    start = len(BOM_UTF8) * data.startswith(BOM_UTF8)
    return (_lines_of(text) for text, _ in _pieces(data, start, _LINE_END))


def items_in_pieces(data: bytes, start: int) -> Generator[list[Any], None, str]:
    """For a list of objects in UTF-8, from just after its `[`. Returns the text after its `]`.

    Raises `ValueError` or `RecursionError`, also where the list is valid but cannot be cut into pieces.
    """
    rest, luck = "", 0
    for piece, stop in _pieces(data, start, _AFTER_AN_OBJECT):
        text, rest = rest + piece, ""
        if luck >= 0 and stop < len(data):
            try:  # it is valid only if the cut is between two items, and not inside one
                yield _DECODER.decode(f"[{text[:-1]}]")
                luck += 1
                continue
            except ValueError:
                luck -= 1
        items, at, has_ended = _leading_items(text)
        yield items
        if has_ended:
            return text[at:] + data[stop:].decode(errors="replace")
        if len(rest := text[at:]) > _LONGEST_ITEM:
            break
    raise ValueError


def _leading_items(text: str) -> tuple[list[Any], int, bool]:
    """Those that are whole, where they end, and whether the list ends there."""
    items: list[Any] = []
    at = 0
    while True:
        try:
            item, end = _DECODER.raw_decode(text, len(_SPACE.match(text, at)[0]) + at)  # type: ignore[index]
        except ValueError:
            return items, at, False
        if not (after := _AFTER_AN_ITEM.match(text, end)):
            return items, at, False
        items.append(item)
        at = after.end()
        if after[1] == "]":
            return items, at, True


def _pieces(data: bytes, start: int, cut: re.Pattern[bytes]) -> Iterator[tuple[str, int]]:
    while start < len(data):
        stop = found.end() if (found := cut.search(data, start + PIECE_BYTES)) else len(data)
        yield _storable(data[start:stop].decode(errors="replace")), stop
        start = stop


def _lines_of(text: str) -> list[Any]:
    return [_DECODER.decode(line) for line in text.split("\n") if line.strip()]


def _storable(text: str) -> str:
    """Half an emoji, left by a cut, is not text that can be stored."""
    if "\\" in text and ("\\ud" in text or "\\uD" in text):
        return _HALF_A_PAIR.sub(lambda match: r"\ufffd" if match[2] else match[0], text)
    return text
