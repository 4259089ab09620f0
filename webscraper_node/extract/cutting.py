"""Cutting one block that is too long for a chunk into pieces that each stand alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from webscraper_node.extract.outline import FENCE, TABLE_RULE

_PIECES_AT_ONCE = 8
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_BARE_MARKER = re.compile(r"(?:[-*+>]|\d{1,9}[.)])(?:\s+[-*+>])*\s+")
_MARKER_ROOM = 8


def dedented(block: str) -> str:
    """Without the list round it, an indented block would be read as code."""
    indent = len(block) - len(block.lstrip(" "))
    return re.sub(f"(?m)^ {{1,{indent}}}", "", block) if indent else block


def cut_prose(text: str, room: int, is_markdown: bool) -> list[str]:
    """At lines, sentences, words or characters. Each piece keeps the spaces that follow it."""
    spare = _MARKER_ROOM if is_markdown and _BARE_MARKER.match(text) and room > 8 * _MARKER_ROOM else 0
    starts = [0]
    for start in list(_starts(text, room - spare, is_markdown))[1:]:
        # The library leaves the bullet of a long item in a piece of its own.
        if start - starts[-1] > spare or not _BARE_MARKER.fullmatch(text, starts[-1], start):
            starts.append(start)
    pieces = [text[start:end] for start, end in pairwise([*starts, len(text)])]
    if is_markdown:
        indents = (start - text.rfind("\n", max(start - 100, 0), start) - 1 for start in starts)
        for at, (start, indent) in enumerate(zip(starts, indents, strict=True)):
            if 0 < indent < 100 and text[start - indent : start].isspace():
                pieces[at] = dedented(" " * indent + pieces[at])
    return [piece.lstrip() for piece in pieces]


def _starts(text: str, room: int, is_markdown: bool) -> Iterator[int]:
    """The library gets a few pieces' worth at a time, as its time grows with the square of a long line."""
    from semantic_text_splitter import MarkdownSplitter, TextSplitter

    splitter = MarkdownSplitter(room) if is_markdown else TextSplitter(room)
    start = 0
    while start < len(text):
        end = start + _PIECES_AT_ONCE * room
        starts = [start + offset for offset, _ in splitter.chunk_indices(text[start:end])]
        start = starts.pop() if end < len(text) and len(starts) > 1 else end
        yield from starts


def cut_markdown_block(block: str, room: int) -> list[str]:
    """Each piece of code gets the fence, and each piece of a table the header."""
    first, *rest = block.split("\n")
    if fence := FENCE.match(first):
        margin = re.sub(r"[^>]", " ", first[: fence.start(1)])
        closing = margin + fence[1]
        if _leaves_room(first + closing + margin, room):
            lines = rest[:-1] if rest and rest[-1].lstrip("> ").startswith(fence[1]) else rest
            space = room - len(first) - len(closing) - 2
            short = (each for line in lines for each in _cut_line(line, space, margin))
            return [f"{first}\n{code}\n{closing}" for code in _filled(short, space)]
    elif rest and TABLE_RULE.fullmatch(rest[0]):
        header = f"{first}\n{rest[0]}\n"
        if rest[1:] and _leaves_room(header + " | " * first.count("|"), room):
            space = room - len(header)
            return [header + rows for rows in _filled(_short_rows(rest[1:], space), space)]
        # A first row of this length is no header, and without one there is no table.
        block = "\n".join(" ".join(filter(None, _cells_of(row)[1:])) for row in (first, *rest[1:]))
    return cut_prose(block, room, False)


def cut_text_block(block: str, room: int) -> list[str]:
    """In plain text, a table is told from code by the same number of tabs in every line."""
    first, *rest = lines = block.split("\n")
    tabs = first.count("\t")
    is_table = "\t" in first.strip() and all(line.count("\t") == tabs for line in rest[:-1])
    header = f"{first}\n" if is_table and rest and _leaves_room(first, room) else ""
    space = room - len(header)
    short = (each for line in (rest if header else lines) for each in _cut_line(line, space, ""))
    return [header + text for text in _filled(short, space)]


def _leaves_room(repeated: str, room: int) -> bool:
    return len(repeated) + 2 < room * 3 // 4


def _filled(lines: Iterable[str], room: int) -> Iterator[str]:
    held: list[str] = []
    used = -1
    for line in lines:
        if used + 1 + len(line) > room:
            yield from filter(str.strip, ["\n".join(held)])
            held, used = [], -1
        held.append(line)
        used += 1 + len(line)
    yield from filter(str.strip, ["\n".join(held)])


def _cut_line(line: str, room: int, margin: str) -> list[str]:
    if len(line) <= room:
        return [line]
    return [
        margin + piece.rstrip() for piece in cut_prose(line.removeprefix(margin), room - len(margin), False)
    ]


def _short_rows(rows: list[str], room: int) -> Iterator[str]:
    """A row that is too long goes on in further rows, with each piece in its own column."""
    for row in rows:
        if len(row) <= room:
            yield row
            continue
        margin, *cells = _cells_of(row)
        space = room - len(margin) - 3 * len(cells) - 1
        if space < 1 or not cells:
            yield from _cut_line(row, room, "")
            continue
        # A short first cell names the row, so it is repeated.
        name = cells[0] if len(cells) > 1 and len(cells[0]) < space // 4 else ""
        space -= len(name)
        held, used = {0: name}, 0
        for column, cell in enumerate(cells):
            for piece in () if name and not column else cut_prose(cell, space, True):
                if used + len(piece := piece.rstrip()) > space or held.get(column):
                    yield _row_of(margin, held, len(cells))
                    held, used = {0: name}, 0
                held[column], used = piece, used + len(piece)
        yield _row_of(margin, held, len(cells))


def _cells_of(row: str) -> list[str]:
    """After what stands before the first of them, such as the mark of a quotation."""
    margin, *cells = _CELL_EDGE.split(row.rstrip().removesuffix("|"))
    return [margin, *map(str.strip, cells)] if not margin.strip("> -*+") else ["", margin, *cells]


def _row_of(margin: str, cells: dict[int, str], width: int) -> str:
    return margin + "|" + "".join(f" {cells.get(column, '')} |" for column in range(width))
