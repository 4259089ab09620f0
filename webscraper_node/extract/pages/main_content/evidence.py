"""A page's layout as arrays, with a value for each run of text or for each box."""

import re
from collections.abc import Container, Hashable, Iterable, Set

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.pages.main_content.cues import OF_BOXES, cues_of, parts_of
from webscraper_node.extract.pages.main_content.layout import Box, Layout
from webscraper_node.extract.pages.main_content.subject import Subject

Values = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

_WORD = re.compile(r"[^\W\d_]+|[©$€£]")
_SENTENCE_ENDS = tuple(stop + quote for stop in ".!?。！？:" for quote in ("", *"\"'”’)"))
_READ_CHARACTERS = 200
_LEVELS = 3
_MIN_CARDS = 3
_NAMED_AFTER_THEIR_TEXT = (*HEADINGS, "dt")
_HEADING_LEVELS = {tag: level for level, tag in enumerate(HEADINGS, 1)}


class LayoutArrays:
    def __init__(self, layout: Layout, subject: Subject) -> None:
        self.layout, self.subject = layout, subject
        boxes, runs = layout.boxes, layout.runs
        self.starts = np.array([box.start for box in boxes])
        self.ends = np.array([box.end for box in boxes])
        self.parents = np.array([box.parent for box in boxes])
        self.texts = [run.text for run in runs]
        self.owners = np.array([run.box for run in runs])
        owners = [boxes[run.box] for run in runs]
        self.tags = [box.tag for box in owners]
        self.sizes = values_of(map(_size, self.texts))
        self.link_share = values_of([run.linked for run in runs]) / values_of(map(len, self.texts))
        self.prose = self.sizes * (1 - self.link_share) * np.clip(self.sizes / 150, 0.05, 1)
        self.prose_shares = self.in_boxes(self.prose) / (self.prose.sum() + 1)
        self.ends_sentence = np.array([text.endswith(_SENTENCE_ENDS) for text in self.texts])
        self.words = [words_of(text[:_READ_CHARACTERS]) for text in self.texts]
        self.heading_levels = np.array([_HEADING_LEVELS.get(tag, 0) for tag in self.tags])
        self.looks = numbered([(box.tag, box.names, boxes[box.parent].names) for box in owners])
        self.in_main = self.inside(index for index, box in enumerate(boxes) if box.tag == "main")
        self.has_code = boxes[0].element.select_one("pre, code") is not None
        self.title = self._find_title()
        self.levels = self._boxes_around()
        self._boxes_by_cues: dict[frozenset[str], list[int]] = {}
        self.cues = self._inherited_cues()
        self.cards, self.decks = self._find_cards()

    def in_boxes(self, values: Values | Flags) -> Values:
        return sums(values, self.starts, self.ends)

    def inside(self, boxes: Iterable[int]) -> Flags:
        """For each run, whether one of the boxes holds it."""
        found = np.zeros(len(self.texts), np.bool_)
        for box in map(self.layout.boxes.__getitem__, boxes):
            found[box.start : box.end] = True
        return found

    def tagged(self, tags: Container[str]) -> Flags:
        return np.array([tag in tags for tag in self.tags])

    def named(self, cues: Set[str], among: Flags, marked: Flags | None = None) -> Flags:
        """For each run, whether it is in one of those boxes that has one of the cues.

        In the marked part, which is `main` unless given, an id does not count.
        """
        boxes, marked = self.layout.boxes, self.in_main if marked is None else marked

        def is_by_id(box: Box) -> bool:
            return bool(box.id and marked[box.start]) and cues.isdisjoint(cues_of(box.tag, box.names))

        kinds = self._boxes_by_cues.items()
        having = (index for own, indexes in kinds if not own.isdisjoint(cues) for index in indexes)
        return self.inside(index for index in having if among[index] and not is_by_id(boxes[index]))

    def _find_title(self) -> int | None:
        """Of several `h1`, the one most like the page's title: another may be the site's name, or a dialog's."""
        stated = set(words_of(self.subject.title))
        is_h1 = self.heading_levels == 1
        in_main = is_h1 & self.in_main
        headings: list[int] = np.flatnonzero(in_main if in_main.any() else is_h1).tolist()
        return max(headings, key=lambda index: len(stated.intersection(self.words[index])), default=None)

    def _boxes_around(self) -> list[Indexes]:
        """For each run the boxes around it, outwards, without those that hold no further run."""
        spans = self.ends - self.starts
        outermost = np.where(spans[self.parents] == spans, self.parents, np.arange(len(spans)))
        while not np.array_equal(further := outermost[outermost], outermost):
            outermost = further
        wider = self.parents[outermost]
        levels = [wider[self.owners]]
        while len(levels) < _LEVELS:
            levels.append(wider[levels[-1]])
        return levels

    def _names_with_id(self, box: Box) -> str:
        """An id is often made from a heading or term. `more-on-cookies` is then a subject, and no banner."""
        if box.tag in _NAMED_AFTER_THEIR_TEXT:
            return box.names
        if self.tags[box.start] not in _NAMED_AFTER_THEIR_TEXT:
            return f"{box.names} {box.id}"
        return " ".join(
            [box.names, *(word for word in parts_of(box.id) if word not in self.words[box.start])]
        )

    def _inherited_cues(self) -> dict[str, Values]:
        """0 without the cue. A class such as `has-sidebar` on a box that holds most of the page counts little."""
        found = dict(zip(OF_BOXES, np.zeros((len(OF_BOXES), len(self.texts))), strict=True))
        weights = (1.1 - self.prose_shares).tolist()
        for index, box in enumerate(self.layout.boxes):
            if box.start < box.end and (
                cues := cues_of(box.tag, self._names_with_id(box) if box.id else box.names)
            ):
                self._boxes_by_cues.setdefault(cues, []).append(index)
                for cue in cues:
                    found[cue][box.start : box.end] = weights[index]
        return found

    def _find_cards(self) -> tuple[Indexes, Indexes]:
        """For each run the outermost card around it, or the root; for each box how many cards like it there are.

        A card is one of several boxes in a row that look alike: a product, a teaser, a post or a review.
        """
        boxes = self.layout.boxes
        alike: dict[Hashable, list[int]] = {}
        for index in np.flatnonzero(self.ends - self.starts > 1).tolist():
            box = boxes[index]
            alike.setdefault((box.parent, box.tag, box.names.partition(" ")[0]), []).append(index)
        decks = np.zeros(len(boxes), np.intp)
        for members in alike.values():
            if len(members) >= _MIN_CARDS:
                spans = self.ends[members] - self.starts[members]
                decks[members] = len(members) * (spans.max() <= 4 * spans.min() + 4)
        cards = np.zeros(len(self.texts), np.intp)
        for index in reversed(np.flatnonzero(decks).tolist()):
            cards[boxes[index].start : boxes[index].end] = index
        return cards, decks


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def values_of(values: Iterable[float]) -> Values:
    return np.fromiter(values, np.float64)


def numbered(keys: Iterable[Hashable]) -> Indexes:
    """Equal keys get the same number, which is the place of the first of them."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(key, place) for place, key in enumerate(keys)])


def sums(values: Values | Flags, starts: Indexes, ends: Indexes) -> Values:
    running = np.zeros(len(values) + 1)
    values.cumsum(out=running[1:])
    return np.asarray(running[ends] - running[starts])


def _size(text: str) -> int:
    """In bytes, as a character of Chinese says about as much as three of English."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
