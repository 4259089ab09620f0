"""A set of names in 16 bytes each, which takes many at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.complex128]


class Hashes:
    """For one process only, as `hash` differs between processes."""

    def __init__(self) -> None:
        self._runs: list[Keys] = []  # each is sorted, and over twice as long as the next

    def __len__(self) -> int:
        return sum(map(len, self._runs))

    def __contains__(self, name: str) -> bool:
        key = complex(hash(name), hash(f"{name} "))
        return any((at := run.searchsorted(key)) < len(run) and run[at] == key for run in self._runs)

    def add(self, names: Sequence[str]) -> list[bool]:
        """For each name, whether it is new."""
        keys, firsts = np.unique(_keys_of(names), return_index=True)
        for run in self._runs:
            is_new = run.take(run.searchsorted(keys), mode="clip") != keys
            keys, firsts = keys[is_new], firsts[is_new]
        while self._runs and len(self._runs[-1]) <= 2 * len(keys):
            keys = np.concatenate([self._runs.pop(), keys])
            keys.sort(kind="stable")
        if len(keys):
            self._runs.append(keys)
        are_new = np.zeros(len(names), bool)
        are_new[firsts] = True
        return list(are_new.tolist())


def _keys_of(names: Sequence[str]) -> Keys:
    """Two hashes, as one would be equal by chance now and then. numpy sorts such a pair if it is a complex number."""
    first = np.fromiter(map(hash, names), np.int64, len(names))
    second = np.fromiter([hash(f"{name} ") for name in names], np.int64, len(names))
    return first + 1j * second
