"""The tables that a response holds, and the one that the criteria pick."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from webscraper_node.criteria import Criteria, squashed
from webscraper_node.decoding import GZIP_MAGIC, TooLarge, inflate
from webscraper_node.extract.grid import TableTooLarge
from webscraper_node.extract.media import parse_html, read_text
from webscraper_node.extract.tables.delimited import delimited_table
from webscraper_node.extract.tables.html import html_tables
from webscraper_node.extract.tables.table import BadTable, Table, as_text
from webscraper_node.values import Problem, Response, failed, skipped

UNREADABLE = (BadTable, TableTooLarge, TooLarge, zlib.error)

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"\s*<(?:[!?]|[a-z][\w:-]*[\s>/])|[^\n]{0,200}<(?:html|body|table)[\s>]", re.IGNORECASE)
_OTHER_SHEETS = {  # some are served as .xls, and would pass for HTML or CSV
    "SYLK": re.compile(r"\AID;P.*\n(?:[BCF];[XY]\d|P;P)"),
    "DIF": re.compile(r"\ATABLE\s+0,1\s"),
    "Excel 2003 XML": re.compile(r"\A\s*(?:<\?[^<>]*>\s*)+<(?:ss:)?Workbook\s"),
    "flat OpenDocument": re.compile(r"\A\s*<\?xml[^<>]*>\s*<office:document\s"),
}
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]"\d])')
_NEVER_TABLES = ("image/", "video/", "audio/", "font/", "application/pdf", "text/css", "text/javascript")
_LISTED_TABLES, _LISTED_COLUMNS = 10, 12


def screen_table(media_type: str, start: bytes) -> Problem | None:
    if media_type.startswith(_NEVER_TABLES) or start.startswith(b"%PDF"):
        return skipped("content_type", f"{media_type:.100} holds no table")
    return None


def tables_of(response: Response, max_bytes: int, named_sheets: Sequence[str] = ()) -> Iterator[Table]:
    """The kind is judged from the content, since servers label CSV as Excel, and HTML as either."""
    if response.body.startswith(GZIP_MAGIC):
        response = response._replace(body=inflate(response.body, max_bytes), document=None)
    if response.body.startswith(_WORKBOOKS):
        from webscraper_node.extract.tables.workbook import workbook_tables

        yield from workbook_tables(response.body, max_bytes, named_sheets)
        return
    start = read_text(response._replace(body=response.body[:4096]))
    if kind := next((kind for kind, sign in _OTHER_SHEETS.items() if sign.search(start)), None):
        raise BadTable(f"it is a spreadsheet saved as {kind}, which is not read; save it as xlsx or CSV")
    if _MARKUP.match(start) or (response.media_type == "text/html" and b"<table" in response.body.lower()):
        yield from html_tables(parse_html(response))
    elif "\0" in start:
        raise BadTable("it is not a spreadsheet, and it holds NUL bytes, which text does not")
    elif start.strip() and not _JSON.match(start):
        yield delimited_table(read_text(response))


def problem_of(error: Exception) -> Problem:
    if isinstance(error, TooLarge):
        return failed("too_large", "the file expands far past http.max_response_mb")
    return failed("too_large" if isinstance(error, TableTooLarge) else "bad_table", str(error))


def pick(tables: Iterable[Table], criteria: Criteria) -> tuple[int, Table] | None:
    """The first table that matches, with its number. The tables after it are not read."""
    fallback = None
    for number, table in enumerate(tables, 1):
        if not criteria.picks_a_table:
            if table.rows and not table.is_layout:
                return number, table
            fallback = fallback or ((number, table) if table.header or table.rows else None)
        elif _is_in_place(table, number, criteria):
            if _has_columns(table, criteria):
                return number, table
            # The criteria may name a header that nothing marks as one.
            if not table.header and _has_columns(headed := _headed(table), criteria):
                return number, headed
    return fallback


def _is_in_place(table: Table, number: int, criteria: Criteria) -> bool:
    return (
        all(number == wanted for wanted in criteria.numbers)
        and all(wanted in squashed(table.caption) for wanted in criteria.captions)
        and all(wanted == squashed(table.sheet or "") for wanted in criteria.sheets)
        and all(map(table.matches, criteria.selectors))
    )


def names_to_match(table: Table) -> list[str]:
    """All that `columnname` can find the table by."""
    return _names_and_labels(table) + ([] if table.header else _names_and_labels(_headed(table)))


def _headed(table: Table) -> Table:
    return replace(table, header=table.rows[:1], rows=table.rows[1:])


def _names_and_labels(table: Table) -> list[str]:
    return [*table.names, *(label for labels in table.labels for label in labels)]


def _has_columns(table: Table, criteria: Criteria) -> bool:
    names = _names_and_labels(table)
    return set(criteria.column_names) <= set(map(squashed, names)) and all(
        any(map(pattern.search, names)) for pattern in criteria.column_patterns
    )


def describe(tables: Sequence[Table]) -> str:
    """For the ledger line of a response where nothing matched."""
    if not tables:
        return "there is no table here"
    lines = []
    for number, table in enumerate(tables[:_LISTED_TABLES], 1):
        names = table.names if table.header or not table.rows else list(map(as_text, table.rows[0]))
        title = f" {table.sheet or table.caption!r:.60}" if table.sheet or table.caption else ""
        columns = ", ".join(f"{name:.40}" for name in names[:_LISTED_COLUMNS]) + ", …" * (
            len(names) > _LISTED_COLUMNS
        )
        lines.append(f"table {number}{title}, {len(table.rows):,} rows: {columns}")
    more = f"; and {len(tables) - _LISTED_TABLES} more" if len(tables) > _LISTED_TABLES else ""
    return f"no table matches output.criteria; there are {'; '.join(lines)}{more}"
