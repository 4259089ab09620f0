"""XML as people and content systems write it, read as a stream of elements."""

import re
from collections.abc import Callable, Iterator
from html.entities import html5
from typing import NamedTuple
from xml.parsers import expat

_CDATA_OR_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!amp;|lt;|gt;|quot;|apos;|#\w{1,8};)(\w{1,32};)?", re.S
)
_PIECE = 1 << 16
_MAX_NESTING = 256


class BadXml(Exception):
    pass


class XmlElement(NamedTuple):
    path: tuple[str, ...]  # the names from the root down, as written
    attributes: dict[str, str]
    text: str
    line: int


def elements_of(text: str) -> Iterator[XmlElement]:
    """Each element as it closes."""
    opened: list[tuple[tuple[str, ...], dict[str, str], list[str], int]] = [((), {}, [], 0)]
    closed: list[XmlElement] = []

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        opened[-1][2].append(" ")
        opened.append(((*opened[-1][0], name), attributes, [], line))

    def end(name: str) -> None:
        path, attributes, pieces, line = opened.pop()
        closed.append(XmlElement(path, attributes, "".join(pieces).strip(), line))

    for _ in parse_stream(text, start, end, lambda data: opened[-1][2].append(data)):
        yield from closed
        closed.clear()


def parse_stream(
    text: str,
    on_start: Callable[[str, dict[str, str], int], None],
    on_end: Callable[[str], None],
    on_text: Callable[[str], None],
) -> Iterator[None]:
    """Pauses after each piece. A stray `&` and an undeclared prefix pass; a file cut short does not."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")
    depth, root = 0, ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth, root
        if (depth := depth + 1) > _MAX_NESTING:
            raise BadXml(f"it is nested over {_MAX_NESTING} deep")
        root = root or name
        on_start(name, attributes, parser.CurrentLineNumber + blank_lines)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        on_end(name)

    def refuse_entities(*declaration: object) -> None:
        raise BadXml("it declares entities, which are not expanded")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = on_text
    parser.EntityDeclHandler = refuse_entities
    text = _CDATA_OR_AMPERSAND.sub(_escaped, text.strip())
    try:
        for position in range(0, len(text) + 1, _PIECE):
            parser.Parse(text[position : position + _PIECE], position + _PIECE > len(text))
            yield
    except expat.ExpatError as error:
        if expat.ErrorString(error.code) == expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
            # Hosting companies append scripts, which pass. More of the list must not be dropped.
            rest = text.encode()[parser.ErrorByteIndex :].decode(errors="replace")
            if f"<{root}" not in rest and not rest.startswith("http"):
                yield
                return
        raise BadXml(f"line {error.lineno + blank_lines}: {expat.ErrorString(error.code)}") from None


def _escaped(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    if match[1] in html5:
        return "".join(f"&#{ord(character)};" for character in html5[match[1]])
    return f"&amp;{match[1] or ''}"
