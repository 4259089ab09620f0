"""Which runs of a page stay."""

import numpy as np

from webscraper_node.extract.pages.main_content.body import protected
from webscraper_node.extract.pages.main_content.chances import logistic, scores_of
from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays, Values
from webscraper_node.extract.pages.main_content.landmarks import corrected


def choose(page: LayoutArrays) -> Flags:
    chances = logistic(corrected(page, scores_of(page)))
    kept = _best_cut(chances, page.sizes)
    if page.title is not None:
        kept[page.title] = True
    kept |= protected(page, kept, chances)
    _add_headings(page, kept)
    return kept


def _best_cut(chances: Values, sizes: Values) -> Flags:
    """The likeliest runs, as many as give the best expected F1. No one threshold suits a shop and an essay."""
    order = np.argsort(-chances, kind="stable")
    right = np.cumsum((sizes * chances)[order])
    scores = 2 * right / (np.cumsum(sizes[order]) + right[-1])
    return np.asarray(chances >= chances[order[scores.argmax()]])


def _add_headings(page: LayoutArrays, kept: Flags) -> None:
    """A count of words cares little for a heading, but a reader misses it."""
    for index in reversed(page.headings):
        if not kept[index] and index + 1 < page.ends[page.levels[0][index]]:
            kept[index] = kept[index + 1]
