"""Which runs of a page stay."""

import re
from collections.abc import Callable

import numpy as np

from webscraper_node.extract.main.chances import chances_of, logistic
from webscraper_node.extract.main.cues import BOILERPLATE
from webscraper_node.extract.main.evidence import Evidence, Values
from webscraper_node.extract.main.layout import Layout
from webscraper_node.extract.text import HEADINGS

_SURE = 0.6  # the F1 that a choice must expect of itself, or else the costly second opinion is asked
_FOUND, _NOT_FOUND = 0.7, -0.3  # what trafilatura's opinion adds to a score
_PHRASE_WORDS = 4
_MAX_SHARE_LINKED = 0.5
_PROSE_TAGS = frozenset((*HEADINGS, "p", "li", "dt", "dd", "blockquote"))
_MISSED_TAGS = ("pre", "table", "dt", "dd")
_GAP = 3  # runs
_WHOLE_TAGS = ("pre", "table")


def choose(layout: Layout, evidence: Evidence, as_served: Callable[[], str]) -> list[bool]:
    chances = chances_of(evidence)
    kept, expected = _best_cut(chances, evidence.sizes)
    if expected < _SURE:
        opinion = _NOT_FOUND + (_FOUND - _NOT_FOUND) * _found_by_trafilatura(layout, as_served())
        kept, _ = _best_cut(logistic(np.log(chances / (1 - chances)) + opinion), evidence.sizes)
    _complete(kept, layout, evidence)
    return kept


def _best_cut(chances: Values, sizes: Values) -> tuple[list[bool], float]:
    """The likeliest runs, as many as give the best expected F1. No one threshold suits a shop and an essay."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((sizes * chances)[order])
    scores = 2 * right / (np.cumsum(sizes[order]) + right[-1])
    return (chances >= chances[order[scores.argmax()]]).tolist(), float(scores.max())


def _found_by_trafilatura(layout: Layout, html: str) -> Values:
    """For each run, the share of its phrases that are in trafilatura's text."""
    import trafilatura

    text = trafilatura.extract(html) or ""
    known = {*_phrases(text), *(phrase for line in text.split("\n") for phrase in _phrases(line))}
    phrases = (_phrases(run.text) for run in layout.runs)
    return np.array([sum(map(known.__contains__, own)) / len(own) for own in phrases])


def _phrases(text: str) -> list[int]:
    words = re.findall(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+", text.lower())  # CJK has no spaces
    starts = range(max(1, len(words) - _PHRASE_WORDS + 1))
    return [hash(tuple(words[start : start + _PHRASE_WORDS])) for start in starts]


def _complete(kept: list[bool], layout: Layout, evidence: Evidence) -> None:
    """A count of words cares little for a heading, a price or a line of code, but a reader misses them."""
    runs, boxes = layout.runs, layout.boxes
    before, chosen = kept.copy(), np.array(kept)
    is_body = evidence.in_boxes(evidence.sizes * chosen) > evidence.in_boxes(evidence.sizes) * 0.5
    for index in np.flatnonzero(~chosen).tolist():
        run, home = runs[index], evidence.homes[index]
        box = boxes[run.box]
        if not (is_body[home] or (box.tag in _MISSED_TAGS and _is_in_gap(before, index))):
            continue
        is_plain = not (evidence.cues[index] - evidence.cues_of_boxes[home]) & BOILERPLATE
        is_prose = box.tag in _PROSE_TAGS and run.linked <= _MAX_SHARE_LINKED * len(run.text)
        kept[index] = is_plain and (is_prose or box.tag in _WHOLE_TAGS)
    for index in reversed(range(len(runs) - 1)):
        if boxes[runs[index].box].tag in HEADINGS and index + 1 < boxes[evidence.homes[index]].end:
            kept[index] = kept[index] or kept[index + 1]
    if evidence.title is not None:
        kept[evidence.title] = True


def _is_in_gap(kept: list[bool], index: int) -> bool:
    return any(kept[max(0, index - _GAP) : index]) and any(kept[index : index + _GAP + 1])
