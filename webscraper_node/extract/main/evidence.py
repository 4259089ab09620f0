"""What speaks for or against each run of text. A measure is an array with a value from 0 to 1 for each run."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.main.cues import SAYS, UNDER, cues_in, cues_of
from webscraper_node.extract.main.layout import Layout
from webscraper_node.extract.main.subject import Subject
from webscraper_node.extract.text import HEADINGS

Values = NDArray[np.float64]
Measures = dict[str, Values]

_FRAME_SHARE = 0.6  # of the prose
_ENDS_SENTENCE = re.compile(r"""[.!?。！？:]["'”’)]?$""")
_WORD = re.compile(r"[^\W\d_]+|[©$€£]")
_READ_CHARACTERS = 300
_FIRST_WORDS = 15
_LABEL_WORDS = 6
_SHORT = 3  # letters; such words say little of a subject
_LEVELS = 4


class Evidence:
    def __init__(self, layout: Layout, subject: Subject) -> None:
        self.subject = subject
        self._layout = layout
        boxes, runs = layout.boxes, layout.runs
        self.sizes = _values(_size(run.text) for run in runs)
        self._link_share = _values(run.linked / len(run.text) for run in runs)
        self._prose = self.sizes * (1 - self._link_share) * np.clip(self.sizes / 150, 0.05, 1)
        self._starts = np.array([box.start for box in boxes])
        self._ends = np.array([box.end for box in boxes])
        self._tags = [boxes[run.box].tag for run in runs]
        self._words = [_words_of(run.text[:_READ_CHARACTERS]) for run in runs]
        self._looks = [
            (box.tag, box.names, boxes[box.parent].names) for box in (boxes[run.box] for run in runs)
        ]
        self.title = self._find_title()
        # For each run the boxes round it, outwards, passing over those that hold no further run.
        wider = [0] * len(boxes)
        for index, box in enumerate(boxes):
            parent = boxes[box.parent]
            is_same = parent.start == box.start and parent.end == box.end
            wider[index] = wider[box.parent] if is_same else box.parent
        steps = np.array(wider)
        self._levels = [steps[[run.box for run in runs]]]
        while len(self._levels) < _LEVELS:
            self._levels.append(steps[self._levels[-1]])
        self.homes: list[int] = self._levels[0].tolist()
        self.cues_of_boxes = self._inherited_cues()
        self.cues = self._cues_of_runs()

    def _inherited_cues(self) -> list[frozenset[str]]:
        shares = (self.in_boxes(self._prose) / (self._prose.sum() + 1)).tolist()
        inherited: list[frozenset[str]] = [frozenset()] * len(shares)
        for index, box in enumerate(self._layout.boxes):
            if box.start < box.end:
                own = cues_of(box, shares[index] > _FRAME_SHARE)
                inherited[index] = inherited[box.parent] | own if own else inherited[box.parent]
        return inherited

    def _cues_of_runs(self) -> list[frozenset[str]]:
        """Those of the boxes round it, of its first words, and of the heading above it."""
        found = []
        above: frozenset[str] = frozenset()
        above_tag = "h6"
        for run, tag, words in zip(self._layout.runs, self._tags, self._words, strict=True):
            if tag in HEADINGS:
                under = cues_in(words, UNDER) if len(words) <= _LABEL_WORDS and tag != "h1" else frozenset()
                if under or tag <= above_tag:
                    above, above_tag = under, tag
            found.append(self.cues_of_boxes[run.box] | cues_in(words[:_FIRST_WORDS], SAYS) | above)
        return found

    def of_the_page(self) -> Measures:
        texts = [run.text for run in self._layout.runs]
        sizes, prose = self.sizes, self._prose
        copies, first = Counter(texts), {text: index for index, text in reversed(list(enumerate(texts)))}
        title, alike = self.title, Counter(self._looks)
        offsets = np.cumsum(sizes)
        measures = {
            "length": _scaled(sizes, 1000),
            "linked": self._link_share,
            "ends_sentence": _values(_ENDS_SENTENCE.search(text[-2:]) is not None for text in texts),
            "copies": _scaled(_values(copies[text] - 1 for text in texts), 10),
            "is_copy": _values(first[text] != index for index, text in enumerate(texts)),
            "place": offsets / offsets[-1],
            "prose_before": (np.cumsum(prose) - prose) / (prose.sum() + 1),
            "page_prose": np.full(len(texts), min(1, np.sqrt(prose.sum() / 20_000))),
            "before_title": 1.0 * (np.arange(len(texts)) < (title or 0)),
            "from_title": np.sqrt(np.minimum(abs(offsets - offsets[title or 0]) / 20_000, 1)),
        }
        linked, total, in_prose = map(self.in_boxes, (sizes * self._link_share, sizes, prose))
        for level, box in enumerate(self._levels[:3], 1):
            measures[f"box{level}_linked"] = linked[box] / total[box]
            measures[f"box{level}_prose"] = in_prose[box] / total[box]
            measures[f"box{level}_share"] = np.sqrt(in_prose[box] / (prose.sum() + 1))
        measures["with_title"] = self._box_shared_with(title or 0, in_prose / (prose.sum() + 1))
        long_words = _values(len([word for word in words if len(word) > _SHORT]) + 1 for words in self._words)
        measures["in_title"] = self._words_among(self.subject.title) / long_words
        measures["in_description"] = (
            self._words_among(self.subject.description) / long_words * np.minimum(sizes / 60, 1)
        )
        measures["lookalikes"] = _scaled(_values(alike[look] - 1 for look in self._looks), 50)
        measures["capitals"] = _values(
            sum(map(str.isupper, text[:60])) * 4 / len(text[:60]) for text in texts
        ).clip(0, 1)
        return measures

    def of_the_neighbours(self, chances: Values) -> Measures:
        """From a first guess at every run. Content comes in stretches, and runs that look alike are alike."""
        sizes, boxes, runs = self.sizes, self._layout.boxes, self._layout.runs
        mass = sizes * chances
        total, in_mass = self.in_boxes(sizes), self.in_boxes(mass)
        places = np.arange(len(runs))
        best = int(np.argmax(in_mass / (total + mass.sum())))  # the F1 of keeping just that box
        padded = np.pad(chances, 1)
        is_heading = _values(tag in HEADINGS for tag in self._tags)
        sections = np.cumsum(is_heading).tolist()
        measures = {
            "guess": chances,
            "previous": padded[:-2],
            "next": padded[2:],
            "heading_of": is_heading * padded[2:],
            "section": self._mean_by(sections, mass),
            "alike": self._mean_by(self._looks, mass),
            "in_best_box": 1.0 * ((places >= boxes[best].start) & (places < boxes[best].end)),
            "content_before": (np.cumsum(mass) - mass) / mass.sum(),
            "content_after": 1 - np.cumsum(mass) / mass.sum(),
            "page_content": np.full(len(runs), min(1, np.sqrt(mass.sum() / 20_000))),
            "page_certainty": np.full(len(runs), (mass * chances).sum() / mass.sum()),
        }
        for name, low, high in (("above", -8, 0), ("below", 1, 9)):
            start, end = np.clip(places + low, 0, len(runs)), np.clip(places + high, 0, len(runs))
            measures[name] = _sums(mass, start, end) / (_sums(sizes, start, end) + 1)
        for level, box in enumerate(self._levels, 1):
            measures[f"box{level}_guess"] = in_mass[box] / total[box]
        return measures

    def _find_title(self) -> int | None:
        """Of several `h1`, the one most like the page's title: another may be the site's name, or a dialog's."""
        stated = set(_words_of(self.subject.title))
        headings = (index for index, tag in enumerate(self._tags) if tag == "h1")
        return max(headings, key=lambda index: len(stated.intersection(self._words[index])), default=None)

    def _words_among(self, text: str) -> Values:
        known = {word for word in _words_of(text) if len(word) > _SHORT}
        return _values(
            0 if known.isdisjoint(own) else sum(map(known.__contains__, own)) for own in self._words
        )

    def _box_shared_with(self, run: int, of_boxes: Values) -> Values:
        """For each run, the value of the smallest box that also holds the given one."""
        values = np.ones(len(self.sizes))
        for box in np.flatnonzero((self._starts <= run) & (run < self._ends)):
            values[self._starts[box] : self._ends[box]] = of_boxes[box]
        return values

    def in_boxes(self, values: Values) -> Values:
        return _sums(values, self._starts, self._ends)

    def _mean_by(self, keys: Iterable[Hashable], mass: Values) -> Values:
        numbers: dict[Hashable, int] = {}
        groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        return np.asarray((np.bincount(groups, mass) / np.bincount(groups, self.sizes))[groups])


def _words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _size(text: str) -> int:
    """In bytes, as a character of Chinese says about as much as three of English."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _values(values: Iterable[float]) -> Values:
    return np.fromiter(values, np.float64)


def _scaled(values: Values, most: float) -> Values:
    return np.asarray(np.minimum(np.log1p(values) / np.log1p(most), 1))


def _sums(values: Values, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> Values:
    running = np.concatenate(([0], np.cumsum(values)))
    return np.asarray(np.maximum(running[ends] - running[starts], 0))
