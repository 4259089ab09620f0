"""The chance that each run is main content: two rounds of adding up weights, each a logistic regression."""

from collections.abc import Mapping, Sequence

import numpy as np

from webscraper_node.extract.main import weights
from webscraper_node.extract.main.cues import BOILERPLATE, is_round_the_page
from webscraper_node.extract.main.evidence import Evidence, Measures, Values

KNOTS = np.linspace(0, 1, 5)  # where a curve's weights stand
KINDS = ("product", "article")  # of pages that have weights of their own

_LANDMARK = 5  # where a page marks its own menu or footer, that is nearly the last word


def chances_of(evidence: Evidence) -> Values:
    measures, kind = evidence.of_the_page(), evidence.subject.kind
    column = KINDS.index(kind) + 1 if kind in KINDS else 0
    of_cues = {cue: row[0] + (row[column] if column else 0) for cue, row in weights.CUES.items()}
    numbers = {cues: number for number, cues in enumerate(set(evidence.cues))}  # far fewer than the runs
    of_runs = np.array([numbers[cues] for cues in evidence.cues])
    totals = np.array([sum(of_cues.get(cue, 0) for cue in sorted(cues)) for cues in numbers])
    scores = _on_curves(measures, weights.PAGE) + totals[of_runs]
    for name, slopes in weights.SLOPES.items() if column else ():
        scores += measures[name] * slopes[column - 1]
    is_landmark = np.array([is_round_the_page(cues) for cues in numbers])[of_runs]
    first = logistic(scores - _LANDMARK * is_landmark)
    second = logistic(
        _on_curves(evidence.of_the_neighbours(first), weights.NEIGHBOURS) - _LANDMARK * is_landmark
    )
    # On a short page everything is next to the content, which must not redeem a sidebar.
    is_suspect = np.array([not cues.isdisjoint(BOILERPLATE) for cues in numbers])[of_runs]
    return np.where(is_suspect, np.minimum(first, second), second)


def logistic(scores: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-scores)))


def _on_curves(measures: Measures, curves: Mapping[str, Sequence[float]]) -> Values:
    return np.asarray(sum(np.interp(measures[name], KNOTS, curve) for name, curve in curves.items()))
