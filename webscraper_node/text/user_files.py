"""The files that users write and bring, and what to call one that is not what it should be."""

import re
import shutil
from contextlib import suppress
from glob import escape
from pathlib import Path
from uuid import uuid4

from webscraper_node.errors import ConfigError

RICH_TEXT, SPREADSHEET, WORD_DOCUMENT = "rich text", "a spreadsheet", "a Word or Writer document"

# A zip archive lists its parts by name, and an old Office file its streams, in UTF-16.
_ZIP, _OLD_OFFICE = rb"PK\x03\x04.*?", rb"\xd0\xcf\x11\xe0.*?"
_KINDS = {
    _ZIP + rb"(?:xl/workbook\.|opendocument\.spreadsheet)": SPREADSHEET,
    _ZIP + rb"(?:word/document\.xml|opendocument\.text)": WORD_DOCUMENT,
    _ZIP: "a zip archive",
    _OLD_OFFICE + rb"W\x00o\x00r\x00d\x00D\x00o\x00c\x00": WORD_DOCUMENT,
    _OLD_OFFICE: SPREADSHEET,
    rb'.{0,200}<\?mso-application progid="Word\.': WORD_DOCUMENT,
    rb"%PDF": "a PDF",
    rb"\s*\{\\rtf": RICH_TEXT,
}


def document_kind(data: bytes) -> str | None:
    """In words, if it is a program's own format."""
    return next((kind for start, kind in _KINDS.items() if re.match(start, data, re.DOTALL)), None)


def read_file(path: Path, label: str, max_bytes: int = 1 << 30) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise ConfigError(f"{label} is over {max_bytes >> 30} GB; split it")
        return path.read_bytes()
    except OSError as error:
        # Windows hides endings, so Notepad's urls.txt.txt looks like urls.txt.
        is_missing = isinstance(error, FileNotFoundError) and path.name
        longer = min(path.parent.glob(f"{escape(path.name)}.*"), default=None) if is_missing else None
        way_out = f"there is {longer.name}, so check the file extension" if longer else "check the path"
        raise ConfigError(f"{label} cannot be read ({error.strerror}); {way_out}") from None


def replace_file(path: Path, content: bytes) -> None:
    """Atomically. A link is followed, and the permissions stay."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    draft.write_bytes(content)
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
    draft.replace(target)
