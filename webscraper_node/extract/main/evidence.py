"""A page's layout as arrays, with a value for each run of text or for each box."""

import re
from collections.abc import Hashable, Iterable, Set

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.main.cues import OF_BOXES, cues_of
from webscraper_node.extract.main.layout import Box, Layout
from webscraper_node.extract.main.subject import Subject
from webscraper_node.extract.text import HEADINGS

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


class Evidence:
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
        self.title = self._find_title()
        self.levels = self._boxes_around()
        self.cues_of_boxes = self._cues_of_boxes()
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

    def boxes_with(self, cues: Set[str]) -> list[int]:
        return [index for index, own in enumerate(self.cues_of_boxes) if own and not own.isdisjoint(cues)]

    def _find_title(self) -> int | None:
        """Of several `h1`, the one most like the page's title: another may be the site's name, or a dialog's."""
        stated = set(words_of(self.subject.title))
        headings: list[int] = np.flatnonzero(self.heading_levels == 1).tolist()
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

    def _cues_of_boxes(self) -> list[frozenset[str]]:
        found = []
        marked_until = 0
        for index, box in enumerate(self.layout.boxes):
            if box.start == box.end:
                found.append(frozenset[str]())
                continue
            is_named_by_id = box.id and index >= marked_until and not self._is_anchor(box)
            found.append(cues_of(box.tag, f"{box.names} {box.id}" if is_named_by_id else box.names))
            if box.tag == "main":
                marked_until = max(marked_until, box.next_box)
        return found

    def _is_anchor(self, box: Box) -> bool:
        """Its id is made from its heading or term: `more-on-cookies` is then a subject, and no banner."""
        if self.tags[box.start] not in _NAMED_AFTER_THEIR_TEXT:
            return False
        return box.tag in _NAMED_AFTER_THEIR_TEXT or set(words_of(box.id)).issubset(self.words[box.start])

    def _inherited_cues(self) -> dict[str, Values]:
        """0 without the cue. A class such as `has-sidebar` on a box that holds most of the page counts little."""
        found = dict(zip(OF_BOXES, np.zeros((len(OF_BOXES), len(self.texts))), strict=True))
        weights = (1.1 - self.prose_shares).tolist()
        for box, cues, weight in zip(self.layout.boxes, self.cues_of_boxes, weights, strict=True):
            for cue in cues:
                found[cue][box.start : box.end] = weight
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
