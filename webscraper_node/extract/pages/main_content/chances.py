"""The chance that each run is main content, from a few small neural networks whose scores are averaged."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webscraper_node.extract.pages.main_content.evidence import Indexes, LayoutArrays, Values
from webscraper_node.extract.pages.main_content.measures import Measures, measures_of

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # written by benchmarks/fit_main_content.py

Array = Any  # numpy's here, and PyTorch's while the weights are fitted


def scores_of(page: LayoutArrays) -> Values:
    """In log-odds."""
    measures = measures_of(page)
    names, networks = _fitted()
    # A row at a time. For a whole matrix numpy would start threads, which cost more than they save.
    inputs = inputs_of({name: measures[name] for name in names}, len(page.sizes))[:, None]
    averagers = [_averager(groups, page.sizes) for groups in groupings_of(page)]
    scores = [forward(inputs, weights, averagers)[1] for weights in networks]
    return np.asarray(np.mean(scores, axis=0, dtype=np.float64).ravel())


def inputs_of(measures: Measures, runs: int) -> NDArray[np.float32]:
    """A row for each run. Logarithms bring counts and shares to a like scale."""
    inputs = np.empty((len(measures), runs), np.float32)
    for index, values in enumerate(measures.values()):
        inputs[index] = values
    return np.ascontiguousarray(np.copysign(np.log1p(np.abs(inputs)), inputs).T)


def groupings_of(page: LayoutArrays) -> list[Indexes]:
    """Runs tend to stay or go with those in their box, those that look the same, and those of their section."""
    sections = (page.heading_levels > 0).cumsum()
    return [page.levels[0], page.levels[2], page.looks, sections, np.zeros_like(sections)]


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


def _averager(groups: Indexes, sizes: Values) -> Callable[[Array], Array]:
    """Gives each run the average over its group, in which a longer run counts for more."""
    order = groups.argsort(kind="stable")
    counts = np.bincount(groups)
    starts, group_of = (counts.cumsum() - counts)[counts > 0], (counts > 0).cumsum()[groups] - 1
    shares = (sizes / np.bincount(groups, sizes)[groups])[order, None, None].astype(np.float32)
    return lambda values: np.add.reduceat(values[order] * shares, starts)[group_of]


@cache
def _fitted() -> tuple[list[str], list[dict[str, Array]]]:
    with np.load(WEIGHTS_FILE) as stored:
        layers = {name: stored[name] for name in stored.files if name not in ("measures", "credit")}
        networks = [dict(zip(layers, own, strict=True)) for own in zip(*layers.values(), strict=True)]
        return stored["measures"].tolist(), networks
