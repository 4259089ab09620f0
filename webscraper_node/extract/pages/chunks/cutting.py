"""Cutting one block that is too long for a chunk into pieces that each stand alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from webscraper_node.extract.pages.outline import FENCE, TABLE_RULE

LINK = re.compile(r'!?\[(?:[^\[\]\\]|\\.|\[[^\[\]]*\])*\]\((?:[^\s()]|\([^\s()]*\))*(?: "[^"]*")?\)')

_PIECES_AT_ONCE = 8
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_LINE_START = re.compile(r"(?m)^ *(?P<marks>(?:(?:[-*+>]|\d{1,9}[.)]) +)*)\Z")
_HAS_MARKS = re.compile(r"(?m)^(?:[-*+>]|\d{1,9}[.)])? ")
_MARKS_ROOM = 8


def dedented(block: str) -> str:
    """Without the list around it, an indented block would be read as code."""
    indent = len(block) - len(block.lstrip(" "))
    return re.sub(f"(?m)^ {{1,{indent}}}", "", block) if indent else block


def cut_prose(text: str, room: int, is_markdown: bool) -> list[str]:
    """At lines, sentences, words or characters. Each piece keeps the spaces that follow it."""
    if not is_markdown or room <= 8 * _MARKS_ROOM or not _HAS_MARKS.search(text):
        starts = list(_starts(text, room, is_markdown))
    else:
        starts = [_before_marks(text, start) for start in _starts(text, room - _MARKS_ROOM, True)]
    pieces = (text[start:end] for start, end in pairwise([*dict.fromkeys(starts), len(text)]))
    return [dedented(piece) if is_markdown else piece for piece in pieces]


def _before_marks(text: str, start: int) -> int:
    """The library cuts after the bullet of a long item, and after its indentation."""
    line = _LINE_START.search(text, max(start - 100, 0), start)
    return line.start() if line and len(line["marks"]) <= _MARKS_ROOM else start


def _starts(text: str, room: int, is_markdown: bool) -> Iterator[int]:
    """The library gets a few pieces' worth at a time, as its time grows with the square of a long line."""
    from semantic_text_splitter import MarkdownSplitter, TextSplitter

    splitter = MarkdownSplitter(room) if is_markdown else TextSplitter(room)
    start = 0
    while start < len(text):
        end = start + _PIECES_AT_ONCE * room
        starts = [start + offset for offset, _ in splitter.chunk_indices(text[start:end])]
        if link := _first_cut_link(text, starts, room):
            starts, start = [each for each in starts if each < link.start()], link.start()
        else:
            start = starts.pop() if end < len(text) and len(starts) > 1 else end
        yield from starts


def _first_cut_link(text: str, starts: list[int], room: int) -> re.Match[str] | None:
    """Of those that would fit in a piece of their own."""
    for link in LINK.finditer(text, starts[0], starts[-1] + room) if starts else ():
        is_cut = any(link.start() < start < link.end() for start in starts)
        if is_cut and len(link[0]) <= room and link.start() > starts[0]:
            return link
    return None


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
