"""CSV, TSV and other delimited text."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from webscraper_node.extract.html.values.notation import delimited_notation
from webscraper_node.extract.rows.tables.table import BadTable, RawTable, Row, normalized, plain_table
from webscraper_node.model.lean_imports import load_arrow

T = TypeVar("T")

_SEPARATORS = "\t;|,"  # in this order, since values hold commas more often than any other
_NO_SEPARATOR = "\x1f"
_END_OF_FILE = "\x1a"  # as DOS marks it
_LINES_JUDGED = 200
_CHARACTERS_JUDGED = 1 << 20
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;]*\r?\n', re.IGNORECASE)  # as Excel reads it
_DECIMAL_COMMA = re.compile(r"-?[\d.]+(?:,\d+)?")
_OPENING_FENCE = re.compile(r"\s*+```+ ?[\w-]* *[\r\n]+")
_CLOSING_FENCE = re.compile(r"[\r\n]```+\s*\Z")
_RULE = re.compile(r" *+(?::?-{3,}+:? *+)++")  # below the header of a Markdown or aligned table
_ALIGNING_SPACES = re.compile(" {2,}")
_SPACED_NAMES = re.compile(r'(?:"[^"\r\n]*" )+"[^"\r\n]*"[\r\n]')  # as R's write.table has them
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # keeps Excel from reading 0042 as a number
_ESCAPED = re.compile(r'\\(["\\])')
_BARE_BAR = re.compile(r"(?<!\\)\|")
_QUOTED_CELL = re.compile(r'(?:^|(?<=[\t;|,]))"(?:[^"]++|"")*+"', re.MULTILINE)


def delimited_table(text: str, keeps_characters: bool = False) -> RawTable:
    text = _unfenced(text.rstrip(_END_OF_FILE))
    text = text if keeps_characters else normalized(text)
    start, separator = _layout_of(text)
    text = text[start:]
    if separator is None and _is_aligned(text):
        text = "\n".join(_ALIGNING_SPACES.sub("\t", line.strip()) for line in text.splitlines())
        separator = "\t"
    rows: list[Row] = _read(text, separator or _NO_SEPARATOR, list)
    if _has_rule(rows):
        if separator == "|" and r"\|" in text:  # how Markdown writes a bar inside a cell
            rows = [[cell.replace(r"\|", "|") for cell in _BARE_BAR.split(line)] for line in _lines(text)]
        del rows[1]
    null_rows = _null_rows(text, rows) if separator is None else ()
    table = plain_table(list(_cleaned(rows, text)), null_rows=null_rows)
    table.notation = delimited_notation(separator or "")
    return table


def large_delimited_table(data: bytes) -> RawTable | None:
    """The same table, from UTF-8. None for the forms that people write by hand, which are never large."""
    load_arrow()
    from webscraper_node.extract.rows.tables import large_delimited as large

    start, end = len(BOM_UTF8) * data.startswith(BOM_UTF8), len(data)
    while end > start and data[end - 1] == ord(_END_OF_FILE):
        end -= 1
    head = ""
    for piece in large.pieces_of(data, start, end):
        if len(head := head + large.text_of(data[piece])) > _CHARACTERS_JUDGED + 100:
            break
    csv.field_size_limit(max(csv.field_size_limit(), len(data) + 1))
    skipped, found = _layout_of(head)
    separator = found or _NO_SEPARATOR
    stated, head = head[:skipped], head[skipped:]
    is_fenced = _OPENING_FENCE.match(head) or b"```" in data[max(end - 400, 0) : end]
    if (
        is_fenced
        or not (stated.isascii() and (found is None or found in _SEPARATORS))
        or (found is None and (_is_aligned(head) or b'""' in data))
        or _may_have_rule(head[:65536], separator)
    ):
        return None

    def read_piece(text: str) -> Iterator[Row]:
        return _cleaned(_reader(text, separator, strict=True), text)

    pieces = large.pieces_of(data, start := start + skipped, end)
    try:
        try:
            table = large.table_of_pieces(data, pieces, separator, read_piece)
        except csv.Error:  # how its quotes are meant is decided for the whole file
            text = large.text_of(data[start:end])
            table = _read(text, separator, lambda rows: large.table_of_rows(_cleaned(rows, text), len(data)))
    except large.TooWide:
        return None
    table.notation = delimited_notation(separator)
    return table


def _layout_of(text: str) -> tuple[int, str | None]:
    """Where the rows start, and their separator."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    if stated := _STATED_SEPARATOR.match(text):
        return stated.end(), stated[1]
    return 0, " " if _SPACED_NAMES.match(text) else find_separator(text)


def _has_rule(rows: list[Row]) -> bool:
    return len(rows) > 1 and bool(_RULE.fullmatch(" ".join(rows[1])))


def _may_have_rule(start: str, separator: str) -> bool:
    """However its quotes are read."""
    readers = _reader(start, separator), _reader(start, separator, quoting=csv.QUOTE_NONE)
    return any(_has_rule(list(islice(reader, 2))) for reader in readers)


def _cleaned(rows: Iterable[Row], text: str) -> Iterator[Row]:
    has_formulas = '="' in text
    for row in rows:  # in place, as new lists would keep the garbage collector busy
        row[:] = [cell.strip() or None for cell in row]
        yield [cell and _unwrapped(cell) for cell in row] if has_formulas else row


def _is_aligned(text: str) -> bool:
    lines = [line.strip() for line in text[:65536].splitlines() if line.strip()]
    widths = {len(_ALIGNING_SPACES.split(line)) for line in lines[:_LINES_JUDGED]}
    return len(widths) == 1 and widths != {1}


def _unwrapped(cell: str) -> str | None:
    formula = _TEXT_FORMULA.fullmatch(cell)
    return (formula[1] or None) if formula else cell


def _null_rows(text: str, rows: list[list[str]]) -> set[int]:
    """In a single column, `""` is how a writer tells an empty cell from an empty line."""
    if not re.search(r'[\r\n]""(?![^\r\n])', text):
        return set()
    first = next((number for number, row in enumerate(rows) if any(row)), len(rows))
    return {number for number, row in enumerate(rows) if row == [""] and number > first}


def is_delimited(text: str) -> bool:
    """Whether the markup in a text stands inside the cells of a CSV."""
    bare = _QUOTED_CELL.sub("x", text[:_CHARACTERS_JUDGED])
    lines = [line for line in bare.splitlines()[:_LINES_JUDGED] if line.strip()]
    if not lines or "<" in lines[0] or 2 * sum(line.lstrip().startswith("<") for line in lines) >= len(lines):
        return False
    return "<table" not in bare.lower() or any(
        2 * sum(line.count(separator) == lines[0].count(separator) > 0 for line in lines) > len(lines)
        for separator in _SEPARATORS
    )


def _unfenced(text: str) -> str:
    """Text that was copied with its Markdown code fence."""
    start = opening.end() if (opening := _OPENING_FENCE.match(text)) else 0
    closing = _CLOSING_FENCE.search(text, max(start, len(text) - 100))
    return text[start : closing.start() if closing else None]


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def _reader(text: str, separator: str, **dialect: object) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, **dialect)  # type: ignore[arg-type]


def _read(text: str, separator: str, collect: Callable[[Iterator[Row]], T]) -> T:
    """Tries each way of quoting, until `collect` gets through all the rows."""
    with suppress(csv.Error):
        return collect(_reader(text, separator, strict=True))
    if '\\"' in text:  # as MySQL and Spark write a quote
        with suppress(csv.Error):
            doubled = _ESCAPED.sub(lambda found: '""' if found[1] == '"' else found[1], text)
            return collect(_reader(doubled, separator, strict=True))
    if separator in ("\t", _NO_SEPARATOR):  # TSV often has no quoting, and then a quote is only a character
        return collect(_reader(text, separator, quoting=csv.QUOTE_NONE))
    return collect(_rows_with_stray_quotes(text, separator))


def _rows_with_stray_quotes(text: str, separator: str) -> Iterator[list[str]]:
    """Inside a line they do no harm, and stay in the text. One that swallows the lines below it does."""
    lines = _lines(text.rstrip("\r\n") + "\n")  # a quote that the end leaves open takes in this line break
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    parting = re.escape(separator)
    cell = re.compile(rf'{parting} *+((?:"(?:[^"]++|"")*+")?[^{parting}]*+)')
    end = 0
    for number, row in enumerate(reader, 1):
        written = "".join(lines[end : (end := reader.line_num)]).rstrip()
        if '"' not in written or _quotes_close_at(separator, written):
            yield row
        elif any("\n" in each for each in row):
            raise BadTable(f"row {number} opens a quote that is not closed properly")
        else:
            yield [_unquoted(each.strip()) for each in cell.findall(f"{separator}{written}")]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _quotes_close_at(separator: str, text: str) -> bool:
    try:
        list(islice(_reader(text, separator, strict=True), _LINES_JUDGED))
    except csv.Error:
        return False
    return True


def find_separator(text: str) -> str | None:
    """The one that gives the most rows the same number of cells."""
    sample = text[:_CHARACTERS_JUDGED]
    best, best_share = None, 0.0
    for separator in _SEPARATORS:
        rows = [row for row in islice(_reader(sample, separator), _LINES_JUDGED) if any(map(str.strip, row))]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        first = next(index for index, row in enumerate(rows) if len(row) > 1)
        if (
            separator == ","
            and first
            and all(_DECIMAL_COMMA.fullmatch(",".join(row)) for row in rows[first:])
        ):
            continue  # one column of numbers such as 12,5
        is_one_column = first and 2 * widths.total() <= len(rows) - min(first, 3) + 1
        share = (max(widths.values()) + widths.total()) / len(rows)
        if separator != "\t" and not _quotes_close_at(separator, sample):
            share /= 2
        if share > best_share and not is_one_column:
            best, best_share = separator, share
    return best
