"""Telling versions and section numbers from decimals: as numbers, 3.1 and 3.10 would be one value."""

import re
from collections.abc import Collection

_PADDED = re.compile(r"^(\d+\.\d*[1-9])0+$", re.MULTILINE | re.ASCII)
_VERSION_NAME = re.compile(r"(?:^|[\W_])(?:version|release)s?$", re.IGNORECASE)


def version_among(texts: Collection[str], column: str) -> str | None:
    """A text whose last zero matters: it stands beside 3.1 or 3.9, or the column is called a version."""
    for padded in _PADDED.finditer("\n".join(texts)):
        follows_nine = padded[0].endswith(".10") and f"{padded[0][:-2]}9" in texts
        if padded[1] in texts or follows_nine or is_version_name(column):
            return padded[0]
    return None


def is_version_name(column: str) -> bool:
    return bool(_VERSION_NAME.search(column))
