"""Passwords that were typed into a file stay on the server: the browser gets `***`, and may send it back."""

import re
from typing import Any

from webscraper_node.text.secrets import HIDDEN
from webscraper_node.text.secrets.rules import hide_in_urls, restore_in_urls

_WITH_STARS = re.compile(r"(?<=[:=])[^:=@&#/*]*\*[^@&#]*")


def unmasked(new: Any, old: Any) -> Any:
    """What the browser sent, with the old secrets wherever it left the mask alone."""
    if isinstance(new, dict):
        known = old if isinstance(old, dict) else {}
        return {key: unmasked(item, known.get(key)) for key, item in new.items()}
    if isinstance(new, list):
        olds = old if isinstance(old, list) else [old]
        by_mask = {repr(hide_in_urls(item) if isinstance(item, str) else item): item for item in olds}
        return [
            by_mask.get(repr(item)) or unmasked(item, olds[min(index, len(olds) - 1)] if olds else None)
            for index, item in enumerate(new)
        ]
    if not isinstance(new, str) or not isinstance(old, str | int) or "*" not in new:
        return new
    # A mask is replaced whole or not at all. What is left of one must not become a part of the secret.
    if (shown := hide_in_urls(str(old))) == str(old):
        return old if HIDDEN in new or not new.strip("*") else new
    remains = set(_WITH_STARS.findall(new)) - set(_WITH_STARS.findall(shown))
    if any(HIDDEN in each or not each.strip("*") for each in remains):
        return old
    restored = restore_in_urls(new, str(old))
    return old if HIDDEN in restored else restored
