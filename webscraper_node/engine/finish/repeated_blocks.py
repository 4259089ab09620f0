"""With `main_only`: a pass that drops the blocks that repeat across a site, which no single page gives away.

Boilerplate is on nearly every page, and before or after the page's own text.
"""

import re
import sqlite3
import struct
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from hashlib import blake2b
from itertools import chain, groupby, islice
from typing import Any

from webscraper_node.engine.finish.step import Step
from webscraper_node.engine.incremental.changes import Changes
from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.pages.outline import (
    OUTLINE,
    PROSE,
    VERBATIM,
    Part,
    in_page_order,
    outline_of_parts,
    parts_of,
)
from webscraper_node.model.records import Record
from webscraper_node.model.values import ResponseRecords
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import site_of

_NOTE = "boilerplate"  # older state has "repeated_blocks", which were chosen too freely to be trusted
_ALWAYS = datetime.min.replace(tzinfo=UTC)
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]+")  # CJK has no spaces
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_EXCERPTS = 20
_EXCERPT_LENGTH = 100


class RepeatedBlocks(Step):
    def __init__(self, responses: Iterable[ResponseRecords], changes: Changes | None) -> None:
        keys = repeated_keys(record for response in responses for record in response.records)
        # A page loses only what was known to repeat when it last changed, so an unchanged one stays the same.
        earlier = changes.earlier.recall(_NOTE) if changes else None
        now = changes.now if changes and earlier is not None else _ALWAYS
        self._earlier: dict[int, datetime] = earlier or {}
        self._since = {key: self._earlier.get(key, now) for key in keys}
        self._following = changes.following if changes else None
        self._excerpts: set[str] = set()

    def report(self) -> dict[str, Any]:
        return {"repeated_blocks": sorted(self._excerpts)}

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        for response in responses:
            for record in response.records if self._since or self._earlier else ():
                self._drop_from(record)
            yield response
        if self._following:
            self._following.note(_NOTE, self._since)

    def _drop_from(self, record: Record) -> None:
        parts = parts_in(record)
        keys = keys_of(parts, record["final_url"])
        # A block is remembered as long as a page has it.
        self._since |= {key: self._earlier[key] for key in self._earlier.keys() & keys}
        changed_at = record.get("_changed_at", _ALWAYS)
        known = {key for key in self._since.keys() & keys if self._since[key] <= changed_at}
        if not known:
            return
        own = [index for index, key in enumerate(keys) if key not in known and not parts[index].level]
        if not own:
            return  # what repeats is all that the page has to say
        marks = [
            key in known and parts[index].kind != VERBATIM and not own[0] < index < own[-1]
            for index, key in enumerate(keys)
        ]
        if isinstance(record["content"], str):
            gone = _boilerplate(parts, marks)
            kept = [part for index, part in enumerate(parts) if index not in gone]
            if gone:
                record["content"] = "".join(part.text for part in kept).rstrip("\n")
                record[OUTLINE] = outline_of_parts(kept)
        else:
            gone = {i for i, part in enumerate(parts) if marks[i] and not (part.level or _is_label(part))}
            texts = in_page_order(record["content"], record[OUTLINE])
            record["content"] = {tag: [] for tag in record["content"]}
            for index, (tag, text) in enumerate(texts):
                if index not in gone:
                    record["content"][tag].append(text)
        self._excerpts.update(excerpt(" ".join(parts[i].text.split()), _EXCERPT_LENGTH) for i in gone)
        self._excerpts = set(sorted(self._excerpts)[:_EXCERPTS])


def _boilerplate(parts: list[Part], repeats: list[bool]) -> set[int]:
    """Headings and labels repeat by nature. They go only with the prose that they belong to."""
    gone: set[int] = set()
    for is_repeated, group in groupby(range(len(parts)), lambda i: repeats[i] and not parts[i].level):
        run = list(group)
        if is_repeated and not all(_is_label(parts[index]) for index in run):
            following = parts[run[-1] + 1 : run[-1] + 2]
            introduces_it = following and not following[0].level and _is_label(parts[run[-1]])
            gone.update(run[:-1] if introduces_it else run)
    next_kept, next_gone = 1, False  # the level of the next part that stays, with 7 for any text
    for index in reversed(range(len(parts))):
        level = parts[index].level
        if repeats[index] and level >= next_kept and next_gone:
            gone.add(index)
        if not (next_gone := index in gone):
            next_kept = level or 7
    return gone


def _is_label(part: Part) -> bool:
    """Such as `Returns`, `In stock` or `Weight: 100 g`."""
    text = _LINK_TARGET.sub("", part.text)
    return len(_WORD.findall(text)) <= (5 if ":" in text else 2)


MIN_PAGES = 6
MIN_SHARE = 0.8  # what only some pages say, such as an allergy warning, tells them apart
PROSE_TAGS = ("p", "div", "section", "aside", "header", "footer", "form", "span", "a", "button")

_PAGES_AT_ONCE = 100


def repeated_keys(records: Iterable[Record]) -> list[int]:
    """Pages that say the same count once, or one page at many URLs would lose it all."""
    with closing(sqlite3.connect("")) as db:  # spills to a temporary file
        db.execute("CREATE TABLE pages (site, hash, keys, UNIQUE (site, hash))")
        for record in records:
            own = frozenset(keys_of(parts_in(record), record["final_url"]))
            row = (site_of(record["final_url"]), hash(own), array("q", own))
            db.execute("INSERT OR IGNORE INTO pages VALUES (?, ?, ?)", row)

        def pages_of(site: str) -> Iterator[Iterable[int]]:
            rows = db.execute("SELECT keys FROM pages WHERE site = ?", (site,))
            return (array("q", keys) for (keys,) in rows)

        sites = db.execute(
            "SELECT site, count(*) FROM pages GROUP BY site HAVING count(*) >= ?", (MIN_PAGES,)
        )
        return [key for site, total in sites for key in _common(partial(pages_of, site), total)]


def _common(pages: Callable[[], Iterator[Iterable[int]]], total: int) -> list[int]:
    """What has its share of all the pages has it in some batch of them, so only those few keys are counted."""
    candidates: set[int] = set()
    unread = pages()
    while batch := list(islice(unread, _PAGES_AT_ONCE)):
        least = int(len(batch) * MIN_SHARE)
        candidates.update(key for key, count in Counter(chain(*batch)).items() if count >= least)
    counts = Counter(chain.from_iterable(map(candidates.intersection, pages())))
    return [key for key, count in counts.items() if count >= max(MIN_PAGES, total * MIN_SHARE)]


def parts_in(record: Record) -> list[Part]:
    content = record["content"]
    if isinstance(content, str):
        return parts_of(content, record[OUTLINE])
    kinds = {tag: PROSE if tag in PROSE_TAGS else tag[1] if tag in HEADINGS else VERBATIM for tag in content}
    return [Part(kinds[tag], text) for tag, text in in_page_order(content, record[OUTLINE])]


def keys_of(parts: list[Part], url: str) -> list[int]:
    """A link to the page itself, as `#feedback` has become, is the same link on every page.

    Incremental state holds these keys, so they must stay as they are.
    """
    site, own_link = site_of(url), f"({url}"
    texts = (text.strip() for _, text in parts)
    texts = (
        t.replace(f"{own_link}#", "(#").replace(f"{own_link}?", "(?") if own_link in t else t for t in texts
    )
    digests = b"".join([blake2b(f"{site} {text}".encode(), digest_size=8).digest() for text in texts])
    return list(struct.unpack(f">{len(parts)}q", digests))
