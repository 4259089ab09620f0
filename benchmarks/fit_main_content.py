"""Fits the weights that `main_only` uses, and rewrites their file. Run it after changing a measure or a cue.

pip install torch
python -m benchmarks.fit_main_content DATA MANUALS
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from benchmarks.labelled_manuals import MANUALS_HELP
from benchmarks.labelled_pages import CREDIT, DATA_HELP
from benchmarks.labelled_runs import Example, examples, thinned
from webscraper_node.extract.pages.main_content.chances import WEIGHTS_FILE, forward, groupings_of, inputs_of
from webscraper_node.extract.pages.main_content.measures import measures_of

OWN, TOLD, MIXED = 48, 12, 24  # units in each layer
PASSES = 20
PAGES_IN_A_STEP = 8
RUNS_OF_A_PAGE = 150  # about as many are drawn for a step, the long ones first
LEARNING_RATE, DECAY, DROPOUT = 0.004, 0.6, 0.3
MIN_SPREAD = 0.25  # or else a rare cue would be blown up


class Rows(NamedTuple):
    """Each has an entry for each run."""

    inputs: np.ndarray
    groups: np.ndarray
    labels: np.ndarray
    sizes: np.ndarray
    words: np.ndarray
    weights: np.ndarray  # of its page


def rows_of(example: Example) -> Rows:
    page, runs = example.evidence, len(example.labels)
    groups = np.column_stack([np.unique(own, return_inverse=True)[1] for own in groupings_of(page)])
    rest = (example.labels, page.sizes, example.words, np.full(runs, example.weight))
    return Rows(inputs_of(measures_of(page), runs), groups, *(own.astype(np.float32) for own in rest))


def drawn_from(pages: Sequence[Rows], random: np.random.Generator) -> list[Tensor]:
    """Some runs of some pages. A run that was unlikely to be drawn stands for those that were not."""
    parts, first_group = [], 0
    for page in (pages[index] for index in random.integers(len(pages), size=PAGES_IN_A_STEP)):
        chances = np.minimum(1, RUNS_OF_A_PAGE * page.sizes / page.sizes.sum())
        page = page._replace(
            groups=page.groups + first_group, sizes=page.sizes / chances, words=page.words / chances
        )
        is_drawn = random.random(len(chances)) < chances
        parts.append([own[is_drawn] for own in page])
        first_group = page.groups.max(axis=0) + 1
    return [torch.from_numpy(np.concatenate(own)) for own in zip(*parts, strict=True)]


def totals(groups: Tensor, values: Tensor) -> Tensor:
    return torch.zeros(int(groups.max()) + 1, *values.shape[1:]).index_add(0, groups, values)


def averager(groups: Tensor, sizes: Tensor) -> Callable[[Tensor], Tensor]:
    shares = (sizes / totals(groups, sizes)[groups])[:, None]
    return lambda values: totals(groups, values * shares).index_select(0, groups)


def loss_of(weights: dict[str, Tensor], drawn: list[Tensor]) -> Tensor:
    """Each run's error as far as it matters to its page's F1, less the F1 that the page can expect."""
    inputs, groups, labels, sizes, words, page_weights = drawn
    inputs = inputs * (torch.rand(inputs.shape) > DROPOUT) / (1 - DROPOUT)
    first, scores = (
        own[:, 0] for own in forward(inputs, weights, [averager(own, sizes) for own in groups.T])
    )
    pages, kept = groups[:, -1], scores.sigmoid() * words
    importance = page_weights * words / (1.1 + 0.15 * totals(pages, words)[pages])
    errors = [cross_entropy(own, labels, importance, reduction="sum") for own in (scores, first)]
    f1 = 2 * totals(pages, kept * labels * page_weights) / (totals(pages, kept) + 1)
    return errors[0] + 0.3 * errors[1] - f1.sum()


def fit(pages: Sequence[Rows], seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    sample = torch.cat([drawn_from(pages, random)[0] for _ in range(100)])
    centre, spread = sample.mean(0), sample.std(0).clip(MIN_SPREAD)
    shapes = {
        "own": (len(centre), OWN),
        "own_bias": (OWN,),
        "told": (OWN, TOLD),
        "mixed": (OWN, MIXED),
        "mixed_bias": (MIXED,),
        "heard": (pages[0].groups.shape[1], TOLD, MIXED),
        "score": (MIXED, 1),
    }
    weights = {name: (0.06 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=DECAY, fused=True)
    steps = PASSES * len(pages) // PAGES_IN_A_STEP
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1 - step / steps, (step + 1) / 30)
        inputs, *rest = drawn_from(pages, random)
        optimizer.zero_grad()
        loss_of(weights, [(inputs - centre) / spread, *rest]).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 5)
        optimizer.step()
    # The first layer takes over the scaling of the inputs.
    weights["own"] = weights["own"] / spread[:, None]
    weights["own_bias"] = weights["own_bias"] - centre @ weights["own"]
    return {name: own.detach().numpy() for name, own in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=DATA_HELP)
    parser.add_argument("manuals", type=Path, help=MANUALS_HELP)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    pages, random = [], np.random.default_rng(0)
    for example in examples(arguments.data, arguments.manuals):
        pages.append(rows_of(example))
        if thin := thinned(example, random):
            pages.append(rows_of(thin))
    layers = fit(pages, seed=0)
    np.savez_compressed(WEIGHTS_FILE, measures=list(measures_of(example.evidence)), credit=CREDIT, **layers)
    print(f"Fitted {WEIGHTS_FILE} on {len(pages):,} pages")


if __name__ == "__main__":
    main()
