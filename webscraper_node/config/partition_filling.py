"""Filling `{partition}` and `{partition:%Y/%m/%d}` into a node's settings."""

import re
from datetime import date
from typing import Any

from webscraper_node.config.base import Settings
from webscraper_node.nested import map_leaves

FILLED_SECTIONS = ("source", "output", "pre_actions")

# Only this placeholder is touched, as the other braces in a query are the query's own.
_PLACEHOLDER = re.compile(r"\{\{|(?<!\$)\{(partition) *(?::([^{}]*%[^{}]*))?\}")


def with_partition(value: Any, day: date) -> Any:
    def filled(leaf: Any) -> Any:
        if isinstance(leaf, Settings):
            return leaf.model_copy(update=map_leaves(dict(leaf), filled))
        return _PLACEHOLDER.sub(date_for, leaf) if isinstance(leaf, str) else leaf

    def date_for(found: re.Match[str]) -> str:
        return day.strftime(found[2] or "%Y-%m-%d") if found[1] else found[0]

    return map_leaves(value, filled)


def names_partition(value: Any) -> bool:
    return bool(with_partition(value, date(2001, 2, 3)) != value)
