"""Splitting a page's Markdown or text at its headings, and then into pieces of a size."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from webscraper_node.extract.outline import Part

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAX_HEADING = 300  # it is copied into every chunk below it
_CHUNKS_AT_ONCE = 8
_PERMALINK = re.compile(r"\[[¶#§🔗\\\u200b ]*\]\([^()]*\)|¶")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_WORD_START = re.compile(r"(?<=\s)\S")
_VERBATIM_LINE = re.compile(r"```|~~~|\|$", re.MULTILINE)


class _Section(NamedTuple):
    path: list[str]
    head: str  # its heading, after any that have no text of their own
    body: str


class Splitter:
    def __init__(self, size: int, overlap: int, is_markdown: bool) -> None:
        self._size = size
        self._overlap = overlap
        self._is_markdown = is_markdown

    def split(self, parts: list[Part]) -> list[tuple[list[str], str]]:
        """Each text, after the headings that it lies under."""
        return [(section.path, text) for section in self._sections(parts) for text in self._texts(section)]

    def _sections(self, parts: list[Part]) -> Iterator[_Section]:
        path: dict[int, str] = {}
        head: list[str] = []
        body: list[str] = []
        for part in parts:
            if not (level := part.level):
                body.append(part.text)
                continue
            if body:
                yield _Section(list(path.values()), "".join(head), "".join(body))
                head, body = [], []
            path = {outer: title for outer, title in path.items() if outer < level}
            path[level] = self._title(part.text[: 10 * _MAX_HEADING])
            head.append(part.text)
        yield _Section(list(path.values()), "".join(head), "".join(body))

    def _title(self, heading: str) -> str:
        title = _PERMALINK.sub("", heading)
        if self._is_markdown:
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
        _, head, body = section
        if len(whole := (head + body).strip()) <= self._size:
            yield from filter(None, [whole])
            return
        if len(head) > self._size // 2:
            head, body = "", whole
        # The library would leave a heading alone in a chunk, and overlaps only by whole paragraphs.
        room = self._size - max(self._overlap, len(head))
        for number, (start, text) in enumerate(self._pieces(body, room)):
            yield (self._lead_in(body, start) if number else head) + text

    def _pieces(self, body: str, room: int) -> Iterator[tuple[int, str]]:
        """The library gets a few chunks' worth at a time, as its time grows with the square of a long line."""
        from semantic_text_splitter import MarkdownSplitter, TextSplitter

        splitter = MarkdownSplitter(room) if self._is_markdown else TextSplitter(room)
        start = 0
        while start < len(body):
            end = start + _CHUNKS_AT_ONCE * room
            pieces = [(start + offset, text) for offset, text in splitter.chunk_indices(body[start:end])]
            start = pieces.pop()[0] if end < len(body) and len(pieces) > 1 else end
            yield from pieces

    def _lead_in(self, body: str, start: int) -> str:
        """The words before `start` that fit the overlap. The tail of a table or of fenced code would be noise."""
        earliest = max(0, start - self._overlap)
        word = _WORD_START.search(body, earliest, start)
        lead_in = body[word.start() if word else earliest : start].lstrip()
        return "" if self._is_markdown and _VERBATIM_LINE.search(lead_in) else lead_in
