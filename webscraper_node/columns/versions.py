"""Telling versions and other dotted codes from numbers: as numbers, 3.1 and 3.10 would be one value."""

import re
from collections.abc import Collection

_PADDED = re.compile(r"^(\d+\.\d*[1-9])0+$", re.MULTILINE | re.ASCII)
_VERSION_NAME = re.compile(r"(?:^|[\W_])(?:version|release)s?$", re.IGNORECASE)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IP_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
YEAR_AND_MONTH = re.compile(r"(?:19|20)\d\d\.(?:0[1-9]|1[0-2])")


def version_among(texts: Collection[str], column: str) -> str | None:
    """A text whose last zero matters: it stands beside 3.1 or 3.9, or the column is called a version."""
    for padded in _PADDED.finditer("\n".join(texts)):
        follows_nine = padded[0].endswith(".10") and f"{padded[0][:-2]}9" in texts
        if padded[1] in texts or follows_nine or is_version_name(column):
            return padded[0]
    return None


def is_version_name(column: str) -> bool:
    return bool(_VERSION_NAME.search(column))
