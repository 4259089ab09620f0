"""The tables that a response holds, whatever kind of file it is."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from webscraper_node.extract.html.grid import TableTooLarge
from webscraper_node.extract.html.media import parse_html, read_text, read_utf8
from webscraper_node.extract.pages.pdf.reading import is_pdf, reject_pdf_early, with_pdf
from webscraper_node.extract.rows.tables.archive import Unpacker, is_archive
from webscraper_node.extract.rows.tables.delimited import delimited_table, is_delimited, large_delimited_table
from webscraper_node.extract.rows.tables.html import html_tables
from webscraper_node.extract.rows.tables.stacked import stacked_tables
from webscraper_node.extract.rows.tables.table import BadTable, NotRead, RawTable, Reader, normalized
from webscraper_node.model.compact import is_large
from webscraper_node.model.values import Problem, Response, failed, skipped
from webscraper_node.text.criteria import Criteria
from webscraper_node.text.decoding import GZIP_MAGIC, TooLarge, inflate
from webscraper_node.text.excerpts import excerpt

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*<(?:[!?]|[a-z][\w:-]*[\s>/])", re.IGNORECASE)
_LATE_MARKUP = re.compile(r"[^\n]{0,200}<(?:html|body|table)[\s>]", re.IGNORECASE)
_OTHER_SHEETS = {  # some are served as .xls, and would pass for HTML or CSV
    "SYLK": re.compile(r"\AID;P.*\n(?:[BCF];[XY]\d|P;P)"),
    "DIF": re.compile(r"\ATABLE\s+0,1\s"),
    "Excel 2003 XML": re.compile(r"\A\s*(?:<\?[^<>]*>\s*)+<(?:ss:)?Workbook\s"),
    "flat OpenDocument": re.compile(r"\A\s*<\?xml[^<>]*>\s*<office:document\s"),
}
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]"\d])')
_NEVER_TABLES = ("image/", "video/", "audio/", "font/", "text/css", "text/javascript")


UNREADABLE = (BadTable, TableTooLarge, TooLarge, zlib.error, NotRead)


def reject_table_early(media_type: str, start: bytes) -> Problem | None:
    if media_type.startswith(_NEVER_TABLES):
        return skipped("content_type", f"{excerpt(media_type, 100)} holds no table")
    return reject_pdf_early() if is_pdf(media_type, start) else None


def tables_of(
    response: Response, max_bytes: int, criteria: Criteria, members_left_out: list[str] | None = None
) -> Iterator[Reader]:
    if not is_archive(response.body):
        yield from _tables_of_file(response, max_bytes, criteria, may_be_a_page=not criteria.members)
        return
    unpacker = Unpacker(criteria.members, max_bytes, [] if members_left_out is None else members_left_out)
    for name, body in unpacker.members(response.body):
        with _in_member(name):
            member = response._replace(headers={}, body=body, document=None)
            for read in _tables_of_file(member, max_bytes, criteria, may_be_a_page=True):
                yield partial(_read_member, name, read)


def _read_member(name: str, read: Reader, limit: int | None) -> RawTable:
    with _in_member(name):
        return replace(read(limit), member=name)


@contextmanager
def _in_member(name: str) -> Iterator[None]:
    """A member that is not read fails the archive, which would otherwise lack its rows."""
    try:
        yield
    except UNREADABLE as error:
        problem = problem_of(error)
        raise NotRead(failed(problem.reason, f"{excerpt(name, 200)}: {problem.detail}")) from None


def _tables_of_file(
    response: Response, max_bytes: int, criteria: Criteria, may_be_a_page: bool
) -> Iterator[Reader]:
    """The kind is judged from the content, since servers label CSV as Excel, and HTML as either."""
    if response.body.startswith(GZIP_MAGIC):
        response = response._replace(body=inflate(response.body, max_bytes), document=None)
    if response.body.startswith(b"%PDF-"):
        yield from _pdf_tables(response.body)
        return
    if response.body.startswith(_WORKBOOKS):
        from webscraper_node.extract.rows.tables.workbook import workbook_tables

        for sheet in workbook_tables(response.body, max_bytes, criteria.sheets, criteria.keeps_characters):
            yield from stacked_tables(sheet, criteria)
        return
    start = read_text(response._replace(body=response.body[:4096]))
    if kind := next((kind for kind, sign in _OTHER_SHEETS.items() if sign.search(start)), None):
        raise BadTable(f"it is a spreadsheet saved as {kind}, which is not read; save it as xlsx or CSV")
    if _is_page(response, start):
        yield from html_tables(parse_html(response)) if may_be_a_page else ()
    elif "\0" in start:
        raise BadTable("it is not a spreadsheet, and it is not text, because it holds NUL bytes")
    elif start.strip() and not _JSON.match(start):
        yield from stacked_tables(lambda limit: _delimited(response, criteria.keeps_characters), criteria)


def _delimited(response: Response, keeps_characters: bool) -> RawTable:
    if keeps_characters and normalized(text := read_text(response)) != text:
        return delimited_table(text, keeps_characters)
    large = large_delimited_table(read_utf8(response)) if is_large(response.body) else None
    return large or delimited_table(read_text(response))


def _pdf_tables(body: bytes) -> Iterator[Reader]:
    if problem := reject_pdf_early():
        raise NotRead(problem)
    from webscraper_node.extract.rows.tables.pdf.reading import read_tables

    tables = with_pdf(body, read_tables)
    if isinstance(tables, Problem):
        raise NotRead(tables)
    return (partial(lambda table, limit: table, table) for table in tables)


def _is_page(response: Response, start: str) -> bool:
    """A page may have a server's message above its markup, and a CSV may have markup in its cells."""
    if _MARKUP.match(start):
        return True
    has_markup = _LATE_MARKUP.match(start) or (
        response.media_type == "text/html" and b"<table" in response.body.lower()
    )
    return bool(has_markup) and not is_delimited(read_text(response))


def problem_of(error: Exception) -> Problem:
    if isinstance(error, NotRead):
        return error.problem
    if isinstance(error, TooLarge):
        return failed("too_large", "the unpacked file is much larger than http.max_response_mb")
    return failed("too_large" if isinstance(error, TableTooLarge) else "bad_table", str(error))
