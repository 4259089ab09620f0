"""Passwords that were typed into a file stay on the server: the browser gets `***`, and may send it back."""

from typing import Any

from webscraper_node.text.secrets import HIDDEN
from webscraper_node.text.secrets.rules import hide_in_urls, restore_in_urls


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
    if not isinstance(new, str) or not isinstance(old, str | int) or HIDDEN not in new:
        return new
    return old if new == HIDDEN else restore_in_urls(new, str(old))
