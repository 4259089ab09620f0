"""With `main_only`: a pass that drops the blocks that repeat across a site, which no single page gives away."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby

from webscraper_node.engine.block_counts import PROSE_TAGS, keys_of, parts_in, repeated_keys
from webscraper_node.engine.changes import Changes
from webscraper_node.extract.outline import OUTLINE, VERBATIM, Part, outline_of_parts
from webscraper_node.records import Record
from webscraper_node.values import Staged

_NOTE = "repeated_blocks"
_ALWAYS = datetime.min.replace(tzinfo=UTC)
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]+")  # CJK has no spaces
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_EXCERPTS = 20
_EXCERPT_LENGTH = 100


class RepeatedBlocks:
    def __init__(self, responses: Iterable[Staged], changes: Changes | None) -> None:
        keys = repeated_keys(record for staged in responses for record in staged.records)
        # A page loses only what was known to repeat when it last changed, so an unchanged one stays the same.
        earlier = changes.earlier.recall(_NOTE) if changes else None
        now = changes.now if changes and earlier is not None else _ALWAYS
        self._earlier: dict[int, datetime] = earlier or {}
        self._since = {key: self._earlier.get(key, now) for key in keys}
        self._following = changes.following if changes else None
        self._excerpts: set[str] = set()

    @property
    def excerpts(self) -> list[str]:
        """The beginnings of some blocks that were dropped."""
        return sorted(self._excerpts)

    def dropped(self, responses: Iterable[Staged]) -> Iterator[Staged]:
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
        marks = [key in known and part.kind != VERBATIM for key, part in zip(keys, parts, strict=True)]
        if all(marks[index] or part.level for index, part in enumerate(parts)):
            return  # what repeats is all that the page has to say
        if isinstance(record["content"], str):
            gone = _boilerplate(parts, marks)
            kept = [part for index, part in enumerate(parts) if index not in gone]
            if gone:
                record["content"] = "".join(part.text for part in kept).rstrip("\n")
                record[OUTLINE] = outline_of_parts(kept)
        else:
            gone = {index for index, part in enumerate(parts) if marks[index] and not _is_label(part)}
            unwanted = {parts[index].text for index in gone}
            for tag in record["content"].keys() & PROSE_TAGS:
                record["content"][tag] = [text for text in record["content"][tag] if text not in unwanted]
        self._excerpts.update(" ".join(parts[index].text.split())[:_EXCERPT_LENGTH] for index in gone)
        self._excerpts = set(self.excerpts[:_EXCERPTS])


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
