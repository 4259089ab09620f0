"""With `main_only`: a pass that drops the blocks that repeat across a site, which no single page gives away.

Boilerplate is on nearly every page, and before or after the page's own text.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from webscraper_node.engine.block_counts import keys_of, parts_in, repeated_keys
from webscraper_node.engine.changes import Changes
from webscraper_node.engine.step import Step
from webscraper_node.excerpts import excerpt
from webscraper_node.extract.outline import OUTLINE, VERBATIM, Part, outline_of_parts
from webscraper_node.extract.tag_order import in_page_order
from webscraper_node.records import Record
from webscraper_node.values import Staged

_NOTE = "boilerplate"  # older state has "repeated_blocks", which were chosen too freely to be trusted
_ALWAYS = datetime.min.replace(tzinfo=UTC)
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]+")  # CJK has no spaces
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_EXCERPTS = 20
_EXCERPT_LENGTH = 100


class RepeatedBlocks(Step):
    def __init__(self, responses: Iterable[Staged], changes: Changes | None) -> None:
        keys = repeated_keys(record for staged in responses for record in staged.records)
        # A page loses only what was known to repeat when it last changed, so an unchanged one stays the same.
        earlier = changes.earlier.recall(_NOTE) if changes else None
        now = changes.now if changes and earlier is not None else _ALWAYS
        self._earlier: dict[int, datetime] = earlier or {}
        self._since = {key: self._earlier.get(key, now) for key in keys}
        self._following = changes.following if changes else None
        self._excerpts: set[str] = set()

    def report(self) -> dict[str, Any]:
        return {"repeated_blocks": sorted(self._excerpts)}

    def apply(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        for staged in responses:
            for record in staged.records if self._since or self._earlier else ():
                self._drop_from(record)
            yield staged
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
