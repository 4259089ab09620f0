"""The words in an element's class names."""

import re
from functools import lru_cache

from turbohtml import Element

_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def has_class_words(element: Element, pattern: re.Pattern[str]) -> bool:
    names = element.attr("class")
    return bool(names) and any(map(pattern.search, _class_words(names)))


@lru_cache(4096)
def _class_words(names: str) -> list[str]:
    """`old-price`, `old_price` and `oldPrice` are all "old price". A name with a colon holds only at times."""
    return [" ".join(_CLASS_WORD.findall(name)).lower() for name in names.split() if ":" not in name]
