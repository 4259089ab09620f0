"""From glyphs as they stand on a line, left to right, to the order in which they are read.

This undoes the Unicode bidirectional algorithm (UAX #9), for text without explicit embeddings.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import bidirectional

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# One letter for each bidirectional class that matters, so that patterns can find the runs.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "1", "CS": ",", "ES": "-", "ET": "%"}
_WORDS = r"L(?:[^RA]*[L1]%*)?"
_FORWARD_IN_HEBREW = re.compile(rf"{_WORDS}|%*1+(?:[,-]1+)*%*")
_FORWARD_IN_ARABIC = re.compile(rf"{_WORDS}|1+(?:,1+)*")  # there, signs are no part of a number
_BACKWARD = re.compile(r"[RA](?:[^L]*[RA])?")

_OPENING, _CLOSING = "([{«", ")]}»"
_MIRRORED = re.compile(r"(?<!\S)[)\]}»](?=\w)|(?<=\S)[(\[{«](?![\w(\[{«])")
_MIRROR = str.maketrans(_OPENING + _CLOSING, _CLOSING + _OPENING)


def is_mostly_right_to_left(text: str) -> bool:
    classes = _classes_of(text)
    return classes.count("R") + classes.count("A") > classes.count("L")


def in_reading_order(glyphs: Sequence[str], is_page_right_to_left: bool) -> str:
    """A glyph may stand for several characters, which are in order already."""
    classes = _classes_of(glyphs)
    if not _BACKWARD.search(classes):
        return "".join(glyphs)
    letters = re.sub("[^LRA]", "", classes).replace("A", "R")
    if letters[0] == "R" if letters[0] == letters[-1] else is_page_right_to_left:
        return _from_the_right(glyphs, classes)
    parts, at = [], 0
    for backward in _BACKWARD.finditer(classes):
        parts += [
            *glyphs[at : backward.start()],
            _from_the_right(glyphs[slice(*backward.span())], backward[0]),
        ]
        at = backward.end()
    return "".join([*parts, *glyphs[at:]])


def _from_the_right(glyphs: Sequence[str], classes: str) -> str:
    pieces = list(glyphs)
    for run in (_FORWARD_IN_ARABIC if "A" in classes else _FORWARD_IN_HEBREW).finditer(classes):
        pieces[slice(*run.span())] = reversed(pieces[slice(*run.span())])
    # Some programs name a bracket by its shape and others by its meaning, so its place decides.
    return _MIRRORED.sub(lambda bracket: bracket[0].translate(_MIRROR), "".join(reversed(pieces)))


def _classes_of(glyphs: Sequence[str]) -> str:
    return "".join(map(_class_of, glyphs))


@lru_cache(maxsize=4096)
def _class_of(glyph: str) -> str:
    return next(filter(None, (_CLASSES.get(bidirectional(character)) for character in glyph)), " ")
