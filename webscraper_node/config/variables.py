"""`${plain:VAR}` and `{partition}`: ordinary values that are filled into the settings."""

import os
import re
from datetime import date
from typing import Any

from webscraper_node.config.base import SettingPath, Settings, setting_error
from webscraper_node.model.nested import map_leaves
from webscraper_node.text.secrets import PLAIN, not_set

_MISSPELT_VARIABLE = re.compile(r"\$\{(?!(?:plain:)?[A-Za-z_]\w*\})[^{}]*\}")
_DAGSTERS_VARIABLE = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")


def expand_plain(value: Any, path: SettingPath = ()) -> Any:
    """Fill in every `${plain:VAR}`."""
    if isinstance(value, dict):
        return {key: expand_plain(item, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [expand_plain(item, (*path, index)) for index, item in enumerate(value)]
    if not isinstance(value, str) or path == ("notes",):
        return value
    if _MISSPELT_VARIABLE.search(value):
        raise setting_error(path, "has a ${...} that names no variable; write ${VAR} or ${plain:VAR}")
    if template := _DAGSTERS_VARIABLE.search(value):
        raise setting_error(
            path, f"{template[0]} works only in a component's defs.yaml; write ${{{template[1]}}}"
        )
    if not PLAIN.search(value):
        return value
    try:
        return PLAIN.sub(lambda match: os.environ[match[1]], value)
    except KeyError as error:
        raise setting_error(path, not_set(error.args[0])) from None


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
