"""Which responses are Word or PowerPoint files, and why some cannot be read. The libraries load on first use."""

import re
from functools import cache
from importlib.util import find_spec

from webscraper_node.extract.pages.document import ConvertedDocument
from webscraper_node.model.values import Problem, failed, skipped
from webscraper_node.text.excerpts import excerpt

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OFFICE_TYPE = re.compile(r"wordprocessingml|presentationml|ms-(?:word|powerpoint)\..*macroenabled")
# Servers call these files anything from application/zip to application/force-download, but not these.
_OTHER_TYPE = re.compile(r"^(?:image|video|audio|font)/|[/+](?:css|json|xml|javascript)$|spreadsheet|excel")
_FIRST_NAME_AT, _ENOUGH = 30, 50  # bytes
_FIRST_NAMES = (
    b"[Content_Types]",
    b"[trash]",
    b"_rels",
    b"docProps",
    b"docMeta",
    b"customXml",
    b"word",
    b"ppt",
)
_STREAMS = {  # of a compound file
    "EncryptedPackage": skipped("document_encrypted", "the file opens only with its password"),
    "PowerPoint Document": skipped("old_format", "a binary .ppt file is not read; save it as .pptx"),
    "WordDocument": skipped("old_format", "a binary .doc file is not read; save it as .docx"),
}


def is_office(media_type: str, start: bytes) -> bool:
    """As far as the start of a file can tell. Other archives are not worth downloading."""
    if start.startswith(_COMPOUND_FILE):
        return not _OTHER_TYPE.search(media_type)
    has_parts = start.startswith(_ZIP) and start.startswith(_FIRST_NAMES, _FIRST_NAME_AT)
    return has_parts or (media_type != "text/html" and bool(_OFFICE_TYPE.search(media_type)))


def may_be_office(media_type: str, start: bytes) -> bool:
    """Too little of it has come to tell."""
    return len(start) < _ENOUGH and _ZIP.startswith(start[:4]) and not _OTHER_TYPE.search(media_type)


def reject_office_early(media_type: str) -> Problem | None:
    return _missing_extra() if _OFFICE_TYPE.search(media_type) else None


@cache
def _missing_extra() -> Problem | None:
    if find_spec("mammoth") and find_spec("pptx"):
        return None
    advice = "reading Word and PowerPoint files needs the office extra: pip install '.[office]' in a clone"
    return skipped("missing_extra", advice)


def read_office(body: bytes, max_bytes: int) -> ConvertedDocument | Problem:
    other = skipped("content_type", "the file is neither a Word nor a PowerPoint document")
    if body.startswith(_COMPOUND_FILE):
        return next((why for name, why in _STREAMS.items() if name.encode("utf-16-le") in body), other)
    if problem := _missing_extra():
        return problem
    from webscraper_node.extract.pages.office import package

    try:
        main = package.main_part(body, max_bytes)
        if main is None:
            return other
        if main.partname.startswith("/ppt/"):
            from webscraper_node.extract.pages.office.slides import read_slides

            return read_slides(main)
        from webscraper_node.extract.pages.office.word import read_word

        return read_word(main)
    except package.PackageTooLarge as error:
        return failed("too_large", str(error))
    except Exception as error:  # the libraries have no errors of their own for a damaged file
        return failed("bad_document", f"the file is damaged, or is not a document ({excerpt(error, 100)})")
