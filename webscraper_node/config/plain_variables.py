"""`${plain:VAR}`: an ordinary value from the environment."""

import os
import re
from typing import Any

from webscraper_node.config.base import SettingPath, setting_error
from webscraper_node.secrets import PLAIN, not_set

_MISSPELT_VARIABLE = re.compile(r"\$\{(?!(?:plain:)?[A-Za-z_]\w*\})[^{}]*\}")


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
    if not PLAIN.search(value):
        return value
    try:
        return PLAIN.sub(lambda match: os.environ[match[1]], value)
    except KeyError as error:
        raise setting_error(path, not_set(error.args[0])) from None
