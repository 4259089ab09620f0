"""The words of many texts at once. Each word is a number, as a page has too many to make a string of each."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_SIGNS = "©$€£"  # each is a word
_PAST_LETTERS = 0x40000  # Unicode has none from here on
_LONGEST_WORD = 400  # beyond that, the order of letters does not count
_FIRST_BITS = 12
_SPACE = ord(" ")


class Words:
    """A word is a row of letters, in lower case. Each array but `counts` has a value for each word."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = "\0".join(texts)
        if joined.count("\0") >= len(texts):
            joined = "\0".join([text.replace("\0", " ") for text in texts])
        joined = f"\0{joined}\0".lower()
        for sign in _SIGNS:
            joined = joined.replace(sign, f" {sign} ")
        codes = _letters().take(np.frombuffer(joined.encode("utf-32-le", "replace"), "<u4"), mode="clip")
        is_letter, bounds = codes > _SPACE, (codes == 0).nonzero()[0]
        edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0] + 1
        starts, ends = edges[::2], edges[1::2]
        firsts = starts.searchsorted(bounds)
        self.counts = firsts[1:] - firsts[:-1]  # for each text
        self.texts = np.arange(len(texts)).repeat(self.counts)
        self.places = np.arange(len(starts)) - firsts.take(self.texts)  # in its text
        self.keys = _keys(codes[is_letter], ends - starts)
        self._codes, self._bounds, self._first_bits = codes, bounds, _first_bits(self.keys)

    def of(self, text: int) -> list[str]:
        own = self._codes[self._bounds[text] + 1 : self._bounds[text + 1]]
        return own.tobytes().decode("utf-32-le").split()

    def find(self, wanted: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Which words are among the wanted, which must be sorted, and where there."""
        may_be_wanted = np.zeros(1 << _FIRST_BITS, np.bool_)  # a look-up is much quicker than a search
        may_be_wanted[_first_bits(wanted)] = True
        likely = may_be_wanted.take(self._first_bits).nonzero()[0]
        places = wanted.searchsorted(keys := self.keys.take(likely))
        is_wanted = wanted.take(places, mode="clip") == keys
        return likely[is_wanted], places[is_wanted]


def _first_bits(keys: Keys) -> NDArray[np.int64]:
    return (keys >> (64 - _FIRST_BITS)).view(np.int64)


def _keys(letters: NDArray[np.uint32], lengths: NDArray[np.intp]) -> Keys:
    """The sum of a word's letters, each times a random number for its place."""
    starts = lengths.cumsum() - lengths
    places = np.arange(len(letters)) - starts.repeat(lengths)
    return np.add.reduceat(_factors().take(places, mode="clip") * letters, starts)


@cache
def _factors() -> Keys:
    return np.frombuffer(hashlib.shake_128().digest(8 * _LONGEST_WORD), "<u8")


@cache
def _letters() -> NDArray[np.uint32]:
    """For each character, itself or a space."""
    codes = np.arange(_PAST_LETTERS + 1, dtype="<u4")
    is_kept = np.strings.isalnum(codes.view("<U1")) & ~np.strings.isdecimal(codes.view("<U1"))
    is_kept[[0, *map(ord, _SIGNS)]] = True
    codes[~is_kept] = _SPACE
    return codes
