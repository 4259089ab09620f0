"""`output.chunk`: a pass that turns each page into a record for each of its chunks."""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from webscraper_node.column_types import INTEGER, STRING, list_of
from webscraper_node.config.output import Chunk
from webscraper_node.extract.outline import OUTLINE, Part, parts_of
from webscraper_node.journal.findings import Substance
from webscraper_node.values import Record, Staged

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CHUNK_COLUMNS = {"chunk_id": STRING, "chunk_index": INTEGER, "headings": list_of(STRING)}

_MAX_HEADING = 300  # it is copied into every chunk below it
_CHUNKS_AT_ONCE = 8
_PERMALINK = re.compile(r"\[[¶#§🔗\\\u200b ]*\]\([^()]*\)|¶")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_TARGET = re.compile(r"\]\(<?((?:[^\s()<>\\]|\\.|\([^\s()]*\))+)")
_ESCAPE = re.compile(r"\\(.)")
_WORD_START = re.compile(r"(?<=\s)\S")
_VERBATIM_LINE = re.compile(r"```|~~~|\|$", re.MULTILINE)


class _Section(NamedTuple):
    path: list[str]
    head: str  # its heading, after any that have no text of their own
    body: str


class Chunks:
    """A pass over the records, which also counts what it gives, in `substance`."""

    def __init__(self, settings: Chunk, is_markdown: bool) -> None:
        self._size = settings.size
        self._overlap = settings.overlap
        self._is_markdown = is_markdown
        self.substance = Substance(0, 0, 0)

    def split(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        records = non_empty = distinct = 0
        met: Counter[str] = Counter()
        with closing(sqlite3.connect("", check_same_thread=False)) as texts:  # spills to a temporary file
            texts.execute("CREATE TABLE texts (hash INTEGER PRIMARY KEY)")
            for staged in responses:
                if staged.position == staged.chain:  # the pages of a chain may share one URL
                    met.clear()
                chunks = [chunk for page in staged.records for chunk in self._of_page(page, staged, met)]
                hashes = [(_gist(chunk),) for chunk in chunks if chunk["content"]]
                records, non_empty = records + len(chunks), non_empty + len(hashes)
                distinct += texts.executemany("INSERT OR IGNORE INTO texts VALUES (?)", hashes).rowcount
                yield staged._replace(records=chunks)
        self.substance = Substance(records, non_empty, distinct)

    def _of_page(self, page: Record, staged: Staged, met: Counter[str]) -> list[Record]:
        """An id comes from the text and not from its place, which any edit above it would move."""
        sections = self._sections(parts_of(page["content"], page.pop(OUTLINE)))
        pieces = [(section.path, text) for section in sections for text in self._texts(section)]
        source = repr([page["url"], sorted((staged.parameters or {}).items())])
        chunks: list[Record] = []
        for index, (path, text) in enumerate(pieces or [([], "")]):
            content_hash = _hash(text)
            met[name := source + content_hash] += 1
            own = {"chunk_id": _hash(f"{name} {met[name]}")[:32], "chunk_index": index, "headings": path}
            chunks.append(page | {"content": text, "content_hash": content_hash} | own)
        if "images" in page:
            _hand_out(page["images"], chunks)
        return chunks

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


def _hand_out(images: list[Record], chunks: list[Record]) -> None:
    """Each goes to the first chunk that shows it, or else to the first of all."""
    homes: dict[str, Record] = {}
    for chunk in chunks:
        chunk["images"] = []
        for target in _TARGET.findall(chunk["content"]) if images else ():
            homes.setdefault(unquote(_ESCAPE.sub(r"\1", target)), chunk)
    for image in images:
        homes.get(unquote(image["url"]), chunks[0])["images"].append(image)


def _gist(chunk: Record) -> int:
    """The same for a login page at every URL, though its links to itself differ."""
    return hash(chunk["content"].replace(chunk["final_url"], ""))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
