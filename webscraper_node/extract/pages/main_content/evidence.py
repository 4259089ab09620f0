"""A page's layout as arrays, with a value for each run of text or for each box."""

from collections.abc import Container, Hashable, Iterable
from itertools import compress, count, repeat
from operator import or_

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.pages.main_content.cues import (
    BOILERPLATE,
    OF_BOXES,
    OF_TAGS,
    Cues,
    as_flags,
    cues_in,
    parts_of,
)
from webscraper_node.extract.pages.main_content.layout import Layout
from webscraper_node.extract.pages.main_content.subject import Subject
from webscraper_node.extract.pages.main_content.words import Words

Values = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

_STOPS = ".!?。！？:"
_QUOTED_STOPS = frozenset(stop + quote for stop in _STOPS for quote in "\"'”’)")
_READ_CHARACTERS = 100
_LEVELS = 3
_MIN_CARDS = 3
_NAMED_AFTER_THEIR_TEXT = (*HEADINGS, "dt")
_HEADING_LEVELS = {tag: level for level, tag in enumerate(HEADINGS, 1)}


class LayoutArrays:
    def __init__(self, layout: Layout, subject: Subject) -> None:
        self.layout, self.subject = layout, subject
        self.starts, self.ends = indexes_of(layout.starts), indexes_of(layout.ends)
        self.parents, self.owners = indexes_of(layout.parents), indexes_of(layout.owners)
        self.spans = self.ends - self.starts
        self.texts = texts = layout.texts
        self.tags = list(map(layout.tags.__getitem__, layout.owners))
        self.lengths = values_of(map(len, texts))
        # In bytes, as a character of Chinese says about as much as three of English.
        self.sizes = values_of([len(text.encode("utf-8", "replace")) for text in texts])
        self.link_share = np.minimum(values_of(layout.linked) / self.lengths, 1)
        self.prose = self.sizes * (1 - self.link_share) * (self.sizes / 150).clip(0.05, 1)
        self.prose_in_boxes, self.sizes_in_boxes = self.in_boxes(self.prose), self.in_boxes(self.sizes)
        self.prose_shares = self.prose_in_boxes / (self.prose.sum() + 1)
        self.ends_sentence = flags_of([text[-1] in _STOPS or text[-2:] in _QUOTED_STOPS for text in texts])
        # Those of each run, then of the title
        self.words = Words([*[text[:_READ_CHARACTERS] for text in texts], subject.title])
        self.heading_levels = indexes_of(map(_HEADING_LEVELS.get, self.tags, repeat(0)))
        self.headings: list[int] = self.heading_levels.nonzero()[0].tolist()
        names, parents = layout.names, layout.parents
        self.looks = numbered([(layout.tags[box], names[box], names[parents[box]]) for box in layout.owners])
        self.has_code = any(map(layout.document.select_one, ("pre", "code")))
        self.levels = self._boxes_around()
        self.own_cues = list(map(or_, map(OF_TAGS.get, layout.tags, repeat(0)), map(cues_in, names)))
        self._cues_by_id = self._read_ids()
        self._suspects = [(box, own) for box, own in enumerate(self.own_cues) if own & BOILERPLATE]
        self.cues = self._inherited_cues()
        self.in_main = self.cues["<main>"] > 0
        self.title = self._find_title()
        self.cards, self.decks = self._find_cards()

    def in_boxes(self, values: Values | Flags) -> Values:
        return sums(values, self.starts, self.ends)

    def inside(self, boxes: Iterable[int]) -> Flags:
        """For each run, whether one of the boxes holds it."""
        found, starts, ends = np.zeros(len(self.texts), np.bool_), self.layout.starts, self.layout.ends
        for box in boxes:
            found[starts[box] : ends[box]] = True
        return found

    def tagged(self, tags: Container[str]) -> Flags:
        return flags_of([tag in tags for tag in self.tags])

    def named(self, cues: Cues, among: Flags, marked: Flags | None = None) -> Flags:
        """For each run, whether it is in one of those boxes that has one of these cues of boilerplate.

        In the marked part, which is `main` unless given, an id does not count.
        """
        marked, starts = self.in_main if marked is None else marked, self.layout.starts
        having = [box for box, own in self._suspects if own & cues]
        having += [box for box, own in self._cues_by_id.items() if own & cues and not marked[starts[box]]]
        return self.inside(filter(among.__getitem__, having))

    def _find_title(self) -> int | None:
        """Of several `h1`, the one most like the page's title: another may be the site's name, or a dialog's."""
        is_h1 = self.heading_levels == 1
        in_main = is_h1 & self.in_main
        headings: list[int] = np.flatnonzero(in_main if in_main.any() else is_h1).tolist()
        stated = set(self.words.of(len(self.texts)))
        return max(headings, key=lambda index: len(stated.intersection(self.words.of(index))), default=None)

    def _boxes_around(self) -> list[Indexes]:
        """For each run the boxes around it, outwards, without those that hold no further run."""
        outermost = np.where(self.spans[self.parents] == self.spans, self.parents, np.arange(len(self.spans)))
        while ((further := outermost[outermost]) != outermost).any():
            outermost = further
        wider = self.parents[outermost]
        levels = [wider[self.owners]]
        while len(levels) < _LEVELS:
            levels.append(wider[levels[-1]])
        return levels

    def _read_ids(self) -> dict[int, Cues]:
        """An id is often made from a heading or term. `more-on-cookies` is then a subject, and no banner."""
        layout, found = self.layout, {}
        for box in compress(count(), layout.ids):
            if (start := layout.starts[box]) == layout.ends[box] or layout.tags[
                box
            ] in _NAMED_AFTER_THEIR_TEXT:
                continue
            if (cues := cues_in(layout.ids[box])) and self.tags[start] in _NAMED_AFTER_THEIR_TEXT:
                said = self.words.of(start)
                cues = cues_in(
                    " ".join([part for part in parts_of(layout.ids[box]) if part.lower() not in said])
                )
            found[box] = cues
        return found

    def _inherited_cues(self) -> dict[str, Values]:
        """0 without the cue. A class such as `has-sidebar` on a box that holds most of the page counts little."""
        cues = self.own_cues.copy()
        for box, own in self._cues_by_id.items():
            cues[box] |= own
        # The number, from 1, of the innermost box that has each cue. Each pass looks twice as far out.
        numbers = np.arange(1, len(cues) + 1, dtype=np.min_scalar_type(len(cues)))
        innermost, outer = as_flags(cues) * numbers[:, None], self.parents
        while outer.any():
            np.maximum(innermost, innermost.take(outer, 0), out=innermost)
            outer = outer[outer]
        innermost = np.maximum(innermost.take(self.owners, 0), innermost[0])
        weights = np.concatenate(([0], 1.1 - self.prose_shares))
        return dict(zip(OF_BOXES, weights.take(innermost.T), strict=True))

    def _find_cards(self) -> tuple[Indexes, Indexes]:
        """For each run the outermost card around it, or the root; for each box how many cards like it there are.

        A card is one of several boxes in a row that look alike: a product, a teaser, a post or a review.
        """
        layout, spans = self.layout, self.spans.tolist()
        alike: dict[Hashable, list[int]] = {}
        for box in (self.spans > 1).nonzero()[0].tolist():
            kind = layout.parents[box], layout.tags[box], layout.names[box].partition(" ")[0]
            alike.setdefault(kind, []).append(box)
        decks = np.zeros(len(spans), np.intp)
        for members in alike.values():
            if len(members) >= _MIN_CARDS:
                sizes = [spans[box] for box in members]
                decks[members] = len(members) * (max(sizes) <= 4 * min(sizes) + 4)
        cards = np.zeros(len(self.texts), np.intp)
        for box in reversed(decks.nonzero()[0].tolist()):
            cards[layout.starts[box] : layout.ends[box]] = box
        return cards, decks


def values_of(values: Iterable[float]) -> Values:
    return np.fromiter(values, np.float64)


def indexes_of(values: Iterable[int]) -> Indexes:
    return np.fromiter(values, np.intp)


def flags_of(values: Iterable[bool]) -> Flags:
    return np.frombuffer(bytearray(values), np.bool_)


def numbered(keys: Iterable[Hashable]) -> Indexes:
    """Equal keys get the same number, which is the place of the first of them."""
    firsts: dict[Hashable, int] = {}
    return indexes_of(map(firsts.setdefault, keys, count()))


def sums(values: Values | Flags | Indexes, starts: Indexes, ends: Indexes) -> Values:
    running = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=running[1:], dtype=np.float64)
    return running[ends] - running[starts]
