"""The words in an element's class names."""

import re
from functools import lru_cache

from turbohtml import Element

from webscraper_node.text.names import words_of


def has_class_words(element: Element, pattern: re.Pattern[str]) -> bool:
    names = element.attr("class")
    return bool(names) and any(map(pattern.search, _class_words(names)))


@lru_cache(4096)
def _class_words(names: str) -> list[str]:
    """A name with a colon holds only at times."""
    return [words_of(name) for name in names.split() if ":" not in name]
