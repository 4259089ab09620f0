"""Which runs of a page stay."""

import re
from collections.abc import Callable

import numpy as np

from webscraper_node.extract.pages.main_content.body import protected
from webscraper_node.extract.pages.main_content.chances import logistic, scores_of
from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays, Values
from webscraper_node.extract.pages.main_content.landmarks import corrected

_SURE = 0.4  # the F1 that a choice must expect of itself, or else the costly second opinion is asked
_FOUND, _NOT_FOUND = 0.7, -0.3  # what trafilatura's opinion adds to a score
_PHRASE_WORDS = 4


def choose(page: LayoutArrays, as_served: Callable[[], str]) -> Flags:
    scores = corrected(page, scores_of(page))
    kept, expected = _best_cut(logistic(scores), page.sizes)
    if expected < _SURE:
        opinion = _NOT_FOUND + (_FOUND - _NOT_FOUND) * _found_by_trafilatura(page.texts, as_served())
        scores += opinion
        kept, _ = _best_cut(logistic(scores), page.sizes)
    if page.title is not None:
        kept[page.title] = True
    kept |= protected(page, kept, logistic(scores))
    _add_headings(page, kept)
    return kept


def _best_cut(chances: Values, sizes: Values) -> tuple[Flags, float]:
    """The likeliest runs, as many as give the best expected F1. No one threshold suits a shop and an essay."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((sizes * chances)[order])
    scores = 2 * right / (np.cumsum(sizes[order]) + right[-1])
    return chances >= chances[order[scores.argmax()]], float(scores.max())


def _found_by_trafilatura(texts: list[str], html: str) -> Values:
    """For each run, the share of its phrases that are in trafilatura's text."""
    import trafilatura

    text = trafilatura.extract(html, fast=True) or ""
    known = {*_phrases(text), *(phrase for line in text.split("\n") for phrase in _phrases(line))}
    phrases = map(_phrases, texts)
    return np.array([sum(map(known.__contains__, own)) / len(own) for own in phrases])


def _phrases(text: str) -> list[int]:
    words = re.findall(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+", text.lower())  # CJK has no spaces
    starts = range(max(1, len(words) - _PHRASE_WORDS + 1))
    return [hash(tuple(words[start : start + _PHRASE_WORDS])) for start in starts]


def _add_headings(page: LayoutArrays, kept: Flags) -> None:
    """A count of words cares little for a heading, but a reader misses it."""
    for index in reversed(page.headings):
        if not kept[index] and index + 1 < page.ends[page.levels[0][index]]:
            kept[index] = kept[index + 1]
