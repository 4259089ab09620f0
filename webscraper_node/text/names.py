"""The words in a name."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_of(name: str) -> str:
    """`old-price`, `old_price` and `oldPrice` are all "old price"."""
    return " ".join(_WORD.findall(name)).lower()
