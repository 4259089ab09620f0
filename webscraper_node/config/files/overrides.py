"""Settings changed by a dotted key: `extra` in a node, and `--set` on the command line."""

from collections.abc import Mapping
from typing import Any

from webscraper_node.config.base import setting_error


def apply_overrides(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(settings)
    for dotted_key, value in overrides.items():
        *sections, name = str(dotted_key).strip().split(".")
        target = result
        for section in sections:
            inner = target.get(section)
            if not isinstance(inner, dict | None):
                raise setting_error((dotted_key,), f"{section} has no settings inside it; set it as a whole")
            target[section] = dict(inner or {})
            target = target[section]
        target[name] = value
    return result
