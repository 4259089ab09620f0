"""The chance that each run is main content, from a small neural network."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.pages.main_content.evidence import Indexes, LayoutArrays, Values
from webscraper_node.extract.pages.main_content.measures import Measures, measures_of

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # written by benchmarks/fit_main_content.py

# For a product of more rows numpy would start threads, which cost more than they save.
_ROWS_AT_ONCE = 24

Array = Any  # numpy's here, and PyTorch's while the weights are fitted


def scores_of(page: LayoutArrays) -> Values:
    """In log-odds."""
    measures = measures_of(page)
    names, weights = _fitted()
    runs = len(page.sizes)
    inputs = inputs_of({name: measures[name] for name in names}, runs)
    # The last rows are filled up with copies of the last run.
    rows = np.arange(runs + -runs % _ROWS_AT_ONCE).clip(0, runs - 1).reshape(-1, _ROWS_AT_ONCE)
    averagers = [_averager(groups, page.sizes, rows) for groups in groupings_of(page)]
    return np.asarray(forward(inputs.take(rows, 0), weights, averagers)[1].ravel()[:runs], np.float64)


def inputs_of(measures: Measures, runs: int) -> NDArray[np.float32]:
    """A row for each run. Logarithms bring counts and shares to a like scale."""
    inputs = np.empty((len(measures), runs), np.float32)
    for index, values in enumerate(measures.values()):
        inputs[index] = values
    return np.ascontiguousarray(np.copysign(np.log1p(np.abs(inputs)), inputs).T)


def groupings_of(page: LayoutArrays) -> list[Indexes]:
    """Runs tend to stay or go with those in their box, those that look the same, and those of their section."""
    sections = (page.heading_levels > 0).cumsum()
    return [page.levels[0], page.looks, sections, np.zeros_like(sections)]


def forward(
    inputs: Array, weights: Mapping[str, Array], averagers: Iterable[Callable[[Array], Array]]
) -> tuple[Array, Array]:
    """A score from each run's own measures, and a better one that has heard the average of each of its groups."""
    own = (inputs @ weights["own"] + weights["own_bias"]).clip(0, None)
    told = own @ weights["told"]
    first, message = told[..., :1], (told / 2).clip(-1.5, 1.5)
    mixed = own @ weights["mixed"] + weights["mixed_bias"]
    for average, heard in zip(averagers, weights["heard"], strict=True):
        mixed = mixed + average(message) @ heard
    return first, first + mixed.clip(0, None) @ weights["score"]


def logistic(scores: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-scores.clip(-30, 30))))


def _averager(groups: Indexes, sizes: Values, rows: Indexes) -> Callable[[Array], Array]:
    """Gives each run the average over its group, in which a longer run counts for more."""
    order = groups.argsort(kind="stable")
    counts = np.bincount(groups)
    starts, group_of = (counts.cumsum() - counts)[counts > 0], (counts > 0).cumsum()[groups[rows]] - 1
    shares = (sizes / np.bincount(groups, sizes)[groups])[order, None].astype(np.float32)

    def average(values: Array) -> Array:
        in_order = values.reshape(rows.size, -1).take(order, 0)
        return np.add.reduceat(in_order * shares, starts).take(group_of, 0)

    return average


@cache
def _fitted() -> tuple[list[str], dict[str, Array]]:
    with np.load(WEIGHTS_FILE) as stored:
        return stored["measures"].tolist(), dict(stored)
