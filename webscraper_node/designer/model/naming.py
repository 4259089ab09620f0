"""A name that is not taken yet."""

from collections.abc import Callable
from itertools import count


def first_free(stem: str, is_taken: Callable[[str], bool], ending: str = "") -> str:
    """Of `stem`, `stem_2`, `stem_3` and so on."""
    names = (f"{stem}_{n}{ending}" if n > 1 else stem + ending for n in count(1))
    return next(name for name in names if not is_taken(name))
