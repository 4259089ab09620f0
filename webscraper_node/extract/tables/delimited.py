"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from webscraper_node.extract.tables.plain_grid import table_in
from webscraper_node.extract.tables.table import BadTable, Table

_SEPARATORS = "\t;|,"  # in this order, since values hold commas more often than any other
_LINES_JUDGED = 200
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;]*\r?\n', re.IGNORECASE)  # as Excel reads it
_DECIMAL_COMMA = re.compile(r"-?[\d.]+(?:,\d+)?")
_OPENING_FENCE = re.compile(r"\s*+```+ ?[\w-]* *[\r\n]+")
_CLOSING_FENCE = re.compile(r"[\r\n]```+\s*\Z")
_RULE = re.compile(r" *+(?::?-{3,}+:? *+)++")  # below the header of a Markdown or aligned table
_ALIGNING_SPACES = re.compile(" {2,}")


def delimited_table(text: str) -> Table:
    text = text.rstrip("\x1a")  # DOS's end of file
    text = _unfenced(text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    if stated := _STATED_SEPARATOR.match(text):
        text = text[stated.end() :]
    separator = stated[1] if stated else find_separator(text)
    if separator is None:
        lines = [line for line in text[:65536].splitlines() if line.strip()]
        is_aligned = len({len(_ALIGNING_SPACES.split(line.strip())) for line in lines[:_LINES_JUDGED]}) == 1
        text = (
            "\n".join(_ALIGNING_SPACES.sub("\t", line.strip()) for line in text.splitlines())
            if is_aligned
            else text
        )
    rows = _rows(text, separator or "\t")
    grid = [[cell.strip() or None for cell in row] for row in rows]
    if len(rows) > 1 and _RULE.fullmatch(" ".join(rows[1])):
        del grid[1]
    return table_in(grid)


def _unfenced(text: str) -> str:
    """Text that was copied with its Markdown code fence."""
    start = opening.end() if (opening := _OPENING_FENCE.match(text)) else 0
    closing = _CLOSING_FENCE.search(text, max(start, len(text) - 100))
    return text[start : closing.start() if closing else None]


def _reader(text: str, separator: str, **dialect: object) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, **dialect)  # type: ignore[arg-type]


def _rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(_reader(text, separator, strict=True))
    except csv.Error:
        if separator == "\t":  # TSV often has no quoting, and then a quote is only a character
            return list(_reader(text, separator, quoting=csv.QUOTE_NONE))
        # Stray quotes inside a line do no harm; one that swallows the lines below it does.
        lenient = list(_reader(text, separator))
        if any("\n" in cell for cell in lenient[len(rows)]):
            raise BadTable(f"row {len(rows) + 1} opens a quote that is not closed properly") from None
        return lenient
    return rows


def _quotes_close_at(separator: str, text: str) -> bool:
    try:
        list(islice(_reader(text, separator, strict=True), _LINES_JUDGED))
    except csv.Error:
        return False
    return True


def find_separator(text: str) -> str | None:
    """The one that gives the most rows the same number of cells."""
    sample = text[: 1 << 20]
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
