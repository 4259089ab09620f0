"""Runs contenders in turn, which spreads any drift in the machine's speed over all of them."""

import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from benchmarks.timing import Measurement

GROWTH = 10  # a large input is so many times a small one

# Does the job in the folder that it is given.
Contender = Callable[[Path], Measurement]


def take_turns(
    contenders: Mapping[str, Contender], repeat: int, once: Collection[str] = ()
) -> dict[str, list[Measurement]]:
    results: dict[str, list[Measurement]] = {name: [] for name in contenders}
    for _ in range(repeat):
        for name, runs in results.items():
            if runs and name in once:
                continue
            # A new folder each time, so that no run can resume or reuse another's work.
            with tempfile.TemporaryDirectory(prefix="turn-") as folder:
                runs.append(run := contenders[name](Path(folder)))
            print(f"{name}: {run.records:,} in {run.timing.wall_s:.2f} s", file=sys.stderr)
    return results
