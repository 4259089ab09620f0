"""Where the blocks of a page's content begin, and what they are, for the passes that follow extraction.

An outline has one character for each line of the content, so it still fits once secrets have been masked.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from webscraper_node.extract.html.text import HEADINGS, Block
from webscraper_node.extract.pages.cleaning.litter import is_callout_title

OUTLINE = "_outline"  # its key in a saved record; never a column
PROSE, VERBATIM = "p", "v"  # the latter is code or a table; a heading is its level, "1" to "6"

_CONTINUED = "+"
_BEGINS = re.compile(r"[^+]")
_LEVELS = {str(level): level for level in range(1, 7)}
_HEADING = re.compile(r"(#{1,6}) +\S")
FENCE = re.compile(r"[ >]*(?:(?:[-*+]|\d+[.)]) +)*(`{3,}(?=[^`]*$)|~{3,})(.*)")
TABLE_RULE = re.compile(r"[ >]*\|(?: *:?-+:? *\|)+ *")


class Part(NamedTuple):
    kind: str
    text: str  # with the line ends that follow it, so that the parts add up to the content

    @property
    def level(self) -> int:
        """0 unless it is a heading."""
        return _LEVELS.get(self.kind, 0)


def parts_of(content: str, outline: str) -> list[Part]:
    lines = content.split("\n")
    starts = [0, *(mark.start() for mark in _BEGINS.finditer(outline, 1, len(lines))), len(lines)]
    kinds = outline or _CONTINUED
    return [Part(kinds[start], "\n".join(lines[start:end]) + "\n") for start, end in pairwise(starts)]


def outline_of_parts(parts: Iterable[Part]) -> str:
    return "".join(part.kind + _CONTINUED * (part.text.count("\n") - 1) for part in parts)


def outline_of_blocks(blocks: Iterable[Block]) -> str:
    """For text that has a line for each block. A list is one part, as it is in Markdown."""
    kinds, was_item = [], False
    for element, text in blocks:
        is_item = element.tag == "li"
        kind = element.tag[1] if element.tag in HEADINGS else VERBATIM if element.tag == "pre" else PROSE
        kinds.append((_CONTINUED if is_item and was_item else kind) + _CONTINUED * text.count("\n"))
        was_item = is_item
    return "".join(kinds)


def outline_of(content: object, as_served: bool = False) -> str:
    """Of Markdown or plain text. In `tags_json` the keys say it all.

    Only in text `as_served` can a "Note" still be a heading that starts no section.
    """
    return "".join(_kinds(content.split("\n"), as_served)) if isinstance(content, str) else ""


def _kinds(lines: list[str], as_served: bool) -> Iterator[str]:
    fence, may_begin = "", True
    is_in_table = False
    for line, below in pairwise([*lines, ""]):
        if is_in_table and not line.lstrip("> ").startswith("|"):
            is_in_table, may_begin = False, True
        mark = FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if mark and mark[1].startswith(fence) and not mark[2].strip():
                fence, may_begin = "", True
            yield _CONTINUED
        elif mark:
            fence = mark[1]
            yield VERBATIM
        elif not is_in_table and "-" in below and "|" in line and TABLE_RULE.fullmatch(below):
            is_in_table, may_begin = True, False
            yield VERBATIM
        elif heading := _HEADING.match(line):
            may_begin = True
            level = len(heading[1])
            yield PROSE if as_served and level > 1 and is_callout_title(line[level:]) else str(level)
        else:
            is_blank = not line.strip()
            yield _CONTINUED if is_blank or not may_begin else VERBATIM if line[0] == "|" else PROSE
            may_begin = is_blank


_FIRST = ord("0")


def outline_of_tags(tags: Iterable[str], content: Mapping[str, Sequence[str]]) -> str:
    """`tags` has the key of each text, in page order."""
    marks = {tag: chr(number) for number, tag in enumerate(sorted(content), _FIRST)}
    return "".join(map(marks.__getitem__, tags))


def in_page_order(content: Mapping[str, Sequence[str]], outline: str) -> list[tuple[str, str]]:
    """Each key and text. Without an outline, as for plain text, the lists follow one another."""
    if not outline:
        return [(tag, text) for tag, texts in content.items() for text in texts]
    unread = {chr(number): (tag, iter(content[tag])) for number, tag in enumerate(sorted(content), _FIRST)}
    return [(tag, next(texts)) for tag, texts in map(unread.__getitem__, outline)]
