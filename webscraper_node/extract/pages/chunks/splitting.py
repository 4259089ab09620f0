"""Splitting a page's Markdown or text at its headings, and then into pieces of a size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from webscraper_node.extract.pages.chunks.cutting import (
    LINK,
    cut_markdown_block,
    cut_prose,
    cut_text_block,
    dedented,
)
from webscraper_node.extract.pages.outline import PROSE, VERBATIM, Part

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAX_HEADING = 300  # it is copied into every chunk below it
_LONGEST_LINK = 1000
_RULE = "---"  # alone, it says nothing
_PERMALINK = re.compile(r"\[[¶#§🔗\\\u200b ]*\]\([^()]*\)|¶")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_WORD_START = re.compile(r"(?<=\s)\S")
_LINK = re.compile(rf"{LINK.pattern}\S*\s*")


class _Section(NamedTuple):
    path: list[str]
    head: str  # its heading, after any that have no text of their own
    body: list[Part]


@dataclass
class Splitter:
    size: int
    overlap: int
    is_markdown: bool

    def split(self, parts: list[Part]) -> list[tuple[list[str], str]]:
        """Each text, after the headings that it lies under."""
        return [(section.path, text) for section in self._sections(parts) for text in self._texts(section)]

    def _sections(self, parts: list[Part]) -> Iterator[_Section]:
        path: dict[int, str] = {}
        head: list[str] = []
        body: list[Part] = []
        for part in parts:
            if not (level := part.level):
                body.append(part)
                continue
            if body:
                yield _Section(list(path.values()), "".join(head), body)
                head, body = [], []
            path = {outer: title for outer, title in path.items() if outer < level}
            path[level] = self._title(part.text[: 10 * _MAX_HEADING])
            head.append(part.text)
        yield _Section(list(path.values()), "".join(head), body)

    def _title(self, heading: str) -> str:
        title = _PERMALINK.sub("", heading)
        if self.is_markdown:
            title = title.lstrip("#")
            if _MARKUP.search(title):
                tokens = self._markdown.parseInline(title)[0].children or []
                title = "".join(token.content for token in tokens if token.type != "html_inline")
        return " ".join(title.split())[:_MAX_HEADING]

    @cached_property
    def _markdown(self) -> "MarkdownIt":
        from markdown_it import MarkdownIt

        return MarkdownIt()

    def _texts(self, section: _Section) -> Iterator[str]:
        _, head, parts = section
        if len(whole := (head + "".join(part.text for part in parts)).strip()) <= self.size:
            yield from filter(None, [whole])
            return
        if len(head) > self.size // 2:
            head, parts = "", [Part(PROSE, head), *parts]
        lead_in = head
        for pieces in self._packed(parts, self.size - max(self.overlap, len(head))):
            text = "".join(piece.text for piece in pieces)
            if text.strip() == _RULE and not (head and lead_in == head):
                continue
            yield (lead_in + text).strip("\n").rstrip()
            lead_in = self._lead_in(pieces)

    def _packed(self, parts: list[Part], room: int) -> Iterator[list[Part]]:
        """As many whole parts as fit. One that fits in no chunk is cut, and starts below a short introduction."""
        pieces: list[Part] = []
        used = 0
        is_in_list = False  # whether this chunk has the start of the list that a part is indented in
        for part in parts:
            if not part.text.strip():
                continue
            alone = dedented(part.text) if self.is_markdown else part.text
            text = part.text if is_in_list else alone
            if used + len(text.rstrip()) > room:
                text, is_in_list = alone, False
                is_too_long = len(text.rstrip()) > room
                if pieces and (not is_too_long or used > room // 4):
                    yield pieces
                    pieces, used = [], 0
                if is_too_long:
                    *full, text = self._cut(Part(part.kind, text), room - used)
                    for each in full:
                        yield [*pieces, Part(part.kind, each)]
                        pieces, used = [], 0
            else:
                is_in_list = is_in_list or text == part.text
            pieces.append(Part(part.kind, text))
            used += len(text)
        if pieces:
            yield pieces

    def _cut(self, part: Part, room: int) -> list[str]:
        """The last piece ends as the part does, so that more may follow it."""
        body = part.text.rstrip()
        cut = (cut_markdown_block if self.is_markdown else cut_text_block) if part.kind == VERBATIM else None
        pieces = cut(body, room) if cut else cut_prose(body, room, self.is_markdown)
        return [*pieces[:-1], pieces[-1] + part.text[len(body) :]] if pieces else [""]

    def _lead_in(self, pieces: list[Part]) -> str:
        """The last words that fit the overlap. The tail of a table, of code or of a link would be noise."""
        if not self.overlap:
            return ""
        prose = takewhile(lambda piece: piece.kind != VERBATIM, reversed(pieces))
        text = "".join(piece.text for piece in reversed(list(prose)))
        earliest = max(0, len(text) - self.overlap)
        word = _WORD_START.search(text, earliest) if earliest else None
        start = word.start() if word else earliest
        links = _LINK.finditer(text, max(0, start - _LONGEST_LINK)) if self.is_markdown else ()
        start = next((link.end() for link in links if link.start() < start < link.end()), start)
        lines = text[start:].lstrip().split("\n")
        return "\n".join(map(str.lstrip, lines) if self.is_markdown else lines)
