"""A PDF, Word or PowerPoint file as HTML, and how its page numbers reach the chunks."""

import re
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # slow to import, and every run loads this module
    from webscraper_node.extract.html.metadata.reading import Metadata

PAGE_COLUMNS = ("first_page", "last_page")
HAS_PAGE_MARKS = "_has_page_marks"  # its key in a saved record; never a column

# A page mark is one character of Unicode's unassigned planes. It follows each piece of text from that page,
# so it stays with the text through rendering, masking and splitting.
_BEFORE_FIRST, _LAST = 0x40000, 0xDFFFD
_MARK = re.compile(f"[{chr(_BEFORE_FIRST)}-{chr(_LAST)}]")
_NOT_TEXT = re.compile(f"[\0-\x08\x0b-\x1f\ufffe{chr(_BEFORE_FIRST)}-{chr(_LAST)}]")
_WORD = re.compile(r"\w")


class ConvertedDocument(NamedTuple):
    title: str | None
    html: str
    metadata: "Metadata"
    note: Sequence[str] = ()
    has_pages: bool = True


def as_html(text: str) -> str:
    return escape(_NOT_TEXT.sub("", text), quote=False)


def page_mark(number: int) -> str:
    return chr(min(_BEFORE_FIRST + number, _LAST))


def without_page_marks(text: str) -> str:
    return _MARK.sub("", text)


def page_ranges(texts: Sequence[str]) -> list[tuple[int | None, int | None]]:
    """The first and last page of each of a document's chunks. Words after a chunk's last mark belong to the next."""
    ranges = []
    following: list[str] = []
    for text in reversed(texts):
        marks = _MARK.findall(text)
        is_cut = not marks or _WORD.search(text, text.rindex(marks[-1]))
        pages = [ord(mark) - _BEFORE_FIRST for mark in (marks + following if is_cut else marks)]
        ranges.append((min(pages, default=None), max(pages, default=None)))
        following = marks[:1] or following
    return ranges[::-1]
