"""Where in a row the values of a column are, as in `customer.id`. run.json keeps these, so they must not change."""

import json

OF_ITEM = "item:"  # starts a path in the items of an exploded list
IN_XML = "/"  # starts a path in an element
OBJECT_KEY = "*"  # the key under which `rows: days.*` found the row


def step_to(key: str) -> str:
    return key if key.isidentifier() else json.dumps(key, ensure_ascii=False)


def rank_of(path: str) -> tuple[bool, int, str]:
    """Of two paths that want one name, the first gets it. The data's own names come before those that we made."""
    return path == OBJECT_KEY, path.count("."), path
