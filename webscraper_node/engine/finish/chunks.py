"""`output.chunk`: a pass that turns each page into a record for each of its chunks."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, ClassVar
from urllib.parse import unquote

from webscraper_node.config.sections.output import Chunk
from webscraper_node.engine.finish.step import Step
from webscraper_node.extract.pages.chunks.splitting import Splitter
from webscraper_node.extract.pages.document import (
    HAS_PAGE_MARKS,
    PAGE_COLUMNS,
    page_ranges,
    without_page_marks,
)
from webscraper_node.extract.pages.outline import OUTLINE, parts_of
from webscraper_node.journal.reader import RecordCounts
from webscraper_node.model.column_types import INTEGER, STRING, list_of
from webscraper_node.model.records import Record, content_hash
from webscraper_node.model.values import ResponseRecords

_TARGET = re.compile(r"\]\(<?((?:[^\s()<>\\]|\\.|\([^\s()]*\))+)")
_ESCAPE = re.compile(r"\\(.)")


class Chunks(Step):
    columns: ClassVar = {"chunk_id": STRING, "chunk_index": INTEGER, "headings": list_of(STRING)}
    occasional_columns = PAGE_COLUMNS

    def __init__(self, settings: Chunk, is_markdown: bool) -> None:
        self._splitter = Splitter(settings.size, settings.overlap, is_markdown)
        self._counts = RecordCounts(0, 0, 0)

    def report(self) -> dict[str, Any]:
        return self._counts._asdict()

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        records = non_empty = distinct = 0
        met: Counter[str] = Counter()
        with closing(sqlite3.connect("", check_same_thread=False)) as texts:  # spills to a temporary file
            texts.execute("CREATE TABLE texts (hash INTEGER PRIMARY KEY)")
            for response in responses:
                if response.position == response.chain:  # the pages of a chain may share one URL
                    met.clear()
                chunks = [chunk for page in response.records for chunk in self._of_page(page, response, met)]
                hashes = [(_text_hash(chunk),) for chunk in chunks if chunk["content"]]
                records, non_empty = records + len(chunks), non_empty + len(hashes)
                distinct += texts.executemany("INSERT OR IGNORE INTO texts VALUES (?)", hashes).rowcount
                yield response._replace(records=chunks)
        self._counts = RecordCounts(records, non_empty, distinct)

    def _of_page(self, page: Record, response: ResponseRecords, met: Counter[str]) -> list[Record]:
        """An id comes from the text and not from its place, which any edit above it would move."""
        pieces = self._splitter.split(parts_of(page["content"], page.pop(OUTLINE)))
        places: list[Record] = []
        if page.pop(HAS_PAGE_MARKS, False):
            pieces, places = _with_pages(pieces)
        source = repr([page["url"], sorted((response.parameters or {}).items())])
        chunks: list[Record] = []
        for index, (path, text) in enumerate(pieces or [([], "")]):
            digest = content_hash(text)
            met[name := source + digest] += 1
            own = {
                "chunk_id": content_hash(f"{name} {met[name]}")[:32],
                "chunk_index": index,
                "headings": path,
            }
            chunks.append(page | {"content": text, "content_hash": digest} | own)
        for chunk, place in zip(chunks, places, strict=False):
            chunk |= place
        if "images" in page:
            _hand_out(page["images"], chunks)
        return chunks


def _with_pages(marked: list[tuple[list[str], str]]) -> tuple[list[tuple[list[str], str]], list[Record]]:
    """The pieces without their page marks, and the pages of each."""
    pieces, places = [], []
    for (path, text), pages in zip(marked, page_ranges([text for _, text in marked]), strict=True):
        if text := without_page_marks(text).strip("\n").rstrip():
            pieces.append((list(map(without_page_marks, path)), text))
            places.append(dict(zip(PAGE_COLUMNS, pages, strict=True)))
    return pieces, places


def _hand_out(images: list[Record], chunks: list[Record]) -> None:
    """Each goes to the first chunk that shows it, or else to the first of all."""
    homes: dict[str, Record] = {}
    for chunk in chunks:
        chunk["images"] = []
        for target in _TARGET.findall(chunk["content"]) if images else ():
            homes.setdefault(unquote(_ESCAPE.sub(r"\1", target)), chunk)
    for image in images:
        homes.get(unquote(image["url"]), chunks[0])["images"].append(image)


def _text_hash(chunk: Record) -> int:
    """The same for a login page at every URL, though its links to itself differ."""
    return hash(chunk["content"].replace(chunk["final_url"], ""))
