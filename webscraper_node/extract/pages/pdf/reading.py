"""A PDF as HTML."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar

from webscraper_node.extract.pages.document import ConvertedDocument
from webscraper_node.extract.pages.pdf.reading_order import RIGHT_TO_LEFT
from webscraper_node.model.values import Problem, failed, skipped
from webscraper_node.text.excerpts import excerpt

SCANNED = skipped("pdf_scanned", "the PDF has no text, as is usual for a scan; it needs OCR")
_ONLY_XFA = skipped("content_type", "the PDF is an XFA form, and its one page only asks for Adobe Reader")

_MAX_CHARACTERS = 50_000_000  # pages can share one compressed stream, so a small file may say far more
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, and some hosts allow only threads
_Result = TypeVar("_Result")


def is_pdf(media_type: str, start: bytes) -> bool:
    return media_type in ("application/pdf", "application/x-pdf") or start.startswith(b"%PDF-")


@cache
def reject_pdf_early() -> Problem | None:
    if find_spec("pypdfium2"):
        return None
    return skipped("missing_extra", "reading PDFs needs the pdf extra: pip install '.[pdf]' in a clone")


def read_pdf(body: bytes) -> ConvertedDocument | Problem:
    return with_pdf(body, _read)


def with_pdf(body: bytes, read: Callable[[Any], _Result | Problem]) -> _Result | Problem:
    """`read` is given the open document."""
    import pypdfium2
    from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

    logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it warns of XFA in forms that need none
    with _ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(body)) as document:
                return read(document)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
                return skipped("pdf_encrypted", "the PDF is encrypted, and opens only with its password")
            return failed("bad_pdf", "the file is damaged, or is not a PDF")


def _read(document: Any) -> ConvertedDocument | Problem:
    from pypdfium2.raw import FORMTYPE_XFA_FULL, FPDF_PAGEOBJ_IMAGE

    from webscraper_node.extract.html.metadata.days import day_in
    from webscraper_node.extract.html.metadata.reading import Metadata, first_text
    from webscraper_node.extract.pages.pdf.forms import entries_on
    from webscraper_node.extract.pages.pdf.lines import is_scattered, lines_by_position
    from webscraper_node.extract.pages.pdf.paragraphs import html_of
    from webscraper_node.extract.pages.pdf.printed import printed_lines

    def stated(key: str) -> str | None:
        try:
            return first_text([document.get_metadata_value(key)])
        except UnicodeError:
            return None

    document.init_forms()
    checks_spaces = "Ghostscript" in (stated("Producer") or "")  # it is slow, and few others need it
    pages, scanned, characters = [], [], 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > _MAX_CHARACTERS:
                return failed("too_large", f"the PDF holds over {_MAX_CHARACTERS:,} characters")
            wording, entries = text.get_text_range(), list(entries_on(page))
            if document.get_formtype() == FORMTYPE_XFA_FULL and len(document) == 1 and "Adobe" in wording:
                return _ONLY_XFA
            if entries or RIGHT_TO_LEFT.search(wording) or is_scattered(wording):
                pages.append(lines_by_position(text, wording, entries))
            else:
                pages.append(printed_lines(text, wording, checks_spaces))
            if not pages[-1] and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                scanned.append(str(len(pages)))
    if not any(pages):
        return SCANNED

    created = day_in((stated("CreationDate") or "").removeprefix("D:")[:8])
    metadata = Metadata(stated("Subject"), author=stated("Author"), published=created)
    detail = (
        f"pages that are only pictures gave no text, as there is no OCR: {excerpt(', '.join(scanned), 200)}"
    )
    note = ("pdf_pictures", detail) if scanned else ()
    return ConvertedDocument(stated("Title"), html_of(pages), metadata, note)
