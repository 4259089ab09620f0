"""`output.embedded`: the JSON inside a page's scripts or attributes. No script is run."""

import json
import re
from contextlib import suppress
from typing import Any

from turbohtml import Document, Element

from webscraper_node.extract.rows.fields import select
from webscraper_node.extract.rows.json_path import search
from webscraper_node.extract.rows.json_text import parse_json

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_COMMENT = r"/\*.*?(?:\*/|\Z)|//[^\n]*+"
_WRAPPING = re.compile(r"(?:[\s\ufeff]++|<!--|(?://|/\*)?\s*+<!\[CDATA\[(?:\s*+\*/)?)*+")
_ASSIGNMENT = re.compile(
    rf"""(?:(?<![\w$])(?P<name>[\w$]++)|\[["'](?P<key>[\w$.-]++)["']\])\s*+=\s*+
    (?:(?=[\[{{])|JSON\.parse\(\s*+(?P<text>{_STRING})\s*+\))""",
    re.VERBOSE | re.DOTALL,
)
# It stops at a bracket, and at what only code can hold.
_UP_TO_BRACKET = re.compile(rf"""(?:[^\[\]{{}}"'`(;=/\\]++|{_STRING}|{_COMMENT})*+""", re.DOTALL)
_SCRIPT_TOKEN = re.compile(
    rf"""(?P<string>{_STRING})|(?P<nothing>{_COMMENT}|,(?=(?:\s++|{_COMMENT})*+[\]}}]))
    |(?P<key>[\w$]++)(?=\s*+:)|void\ 0|![01]|(?P<fraction>\.\d++)|[\w$][\w$.]*+""",
    re.VERBOSE | re.DOTALL,
)
_CONSTANTS = {"undefined": "null", "void 0": "null", "!0": "true", "!1": "false"}
_ESCAPE = re.compile(
    r"""\\(?:x(?P<byte>[0-9a-fA-F]{2})|u\{(?P<point>[0-9a-fA-F]{1,5})\}|(?P<other>.))|\"""", re.DOTALL
)


def embedded_rows(document: Document, selector: str, rows: str | None) -> list[Any] | None:
    """The rows of all matches together. None if no match has them, which is not the same as an empty list.

    Raises `ValueError`.
    """
    found = [search(rows, value) if rows else value for value in embedded_values(document, selector)]
    lists = [each if isinstance(each, list) else [each] for each in found if each is not None]
    return [row for each in lists for row in each] if lists else None


def embedded_values(document: Document, selector: str) -> list[Any]:
    """One for each match that is not blank. Raises `ValueError`, so that no rows are lost with a broken match."""
    texts = (match.text if isinstance(match, Element) else str(match) for match in select(document, selector))
    return [json_in(text) for text in texts if text.strip()]


def json_in(text: str) -> Any:
    """The text's own JSON, or else what a script assigns, by name: `window.shop = [1]` gives `{"shop": [1]}`.

    Raises `ValueError`.
    """
    start = _end_of(_WRAPPING, text, 0)
    if text.startswith(("{", "["), start):
        with suppress(ValueError):
            return parse_json(text[start:])
        return _literal(text[start : _end_of_literal(text, start)])
    assigned: dict[str, Any] = {}
    while match := _ASSIGNMENT.search(text, start):
        name, quoted = match["name"] or match["key"], match["text"]
        start = match.end() if quoted else _end_of_literal(text, match.end())
        with suppress(ValueError):  # code, and not data
            value = parse_json(_literal(quoted)) if quoted else _literal(text[match.end() : start])
            if value or name not in assigned:
                assigned[name] = value
    if not assigned:
        raise ValueError("it is not JSON, and does not assign JSON to a variable")
    return assigned


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _end_of_literal(text: str, at: int) -> int:
    """After the bracket that closes the one at `at`, or where it turns out to be code."""
    depth = 0
    while at < len(text) and text[at] in "[]{}":
        depth += 1 if text[at] in "[{" else -1
        if not depth:
            return at + 1
        at = _end_of(_UP_TO_BRACKET, text, at + 1)
    return at


def _literal(text: str) -> Any:
    """JSON, or JavaScript's looser way to write it. Nothing is guessed, so a variable in it is an error."""
    with suppress(ValueError):
        return parse_json(text)
    return parse_json(_SCRIPT_TOKEN.sub(_as_json, text))


def _as_json(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "string":
            return f'"{_ESCAPE.sub(_as_json_escape, token[0][1:-1])}"'
        case "nothing":
            return " "
        case "key":
            return f'"{token[0]}"'
        case "fraction":
            return f"0{token[0]}"
    return _CONSTANTS.get(token[0], token[0])


def _as_json_escape(escape: re.Match[str]) -> str:
    if code := escape["byte"] or escape["point"]:
        return json.dumps(chr(int(code, 16)))[1:-1]
    letter = escape["other"] or '"'
    return (
        f"\\{letter}"
        if letter in '"\\bfnrtu'
        else {"\n": "", "v": r"\u000b", "0": r"\u0000"}.get(letter, letter)
    )
