"""Rows that nothing marks, and that are not data: units below the header, and totals."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import fsum
from typing import Any, NamedTuple

from webscraper_node.extract.tables.table import NO_VALUE, Row, as_text, is_figure

_ROWS_JUDGED = 20
_TOTAL = re.compile(
    r"(?:(?:grand |sub[- ]?|sous-)?total(?:s|e|es|t)?(?: g[ée]n[ée]ral)?|totaal|sum|summa|suma|razem|итого|всего"
    r"|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|insgesamt|total result|[合总総小][計计])(?: ?\([^()]*\))? ?:?",
    re.IGNORECASE,
).fullmatch
_MEASURE = (
    r"(?:[kKMGTcdmµμn]?(?:m[²³23]?|g|l|L|s|Wh?|V|A|J|N|Hz|B|Pa|bar|mol|cal)|hPa|t|h|d|K|°[CF]?|deg ?[CF]?|[%‰#]"
    r"|[A-Z]{0,2}\$|[€£¥₹]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|[mb]n|'?000s?|ppm|rpm|mph|psi|dB"
    r"|(?i:ha|ft|in|mi|lbs?|oz|min|sec|hrs?|yrs?|pcs|pct|percent|count|units?|each|per|of"
    r"|(?:second|minute|hour|day|week|month|year|piece|tonne|met(?:re|er)|lit(?:re|er)|degree|dollar|euro"
    r"|thousand|million|billion)s?|yyyy-mm-dd|dd[./]mm[./]yyyy|mm/dd/yyyy|hh:mm(?::ss)?))"
)
_UNIT = re.compile(rf"[(\[]?{_MEASURE}(?:(?: ?/ ?|[ ·]){_MEASURE}){{0,3}}[)\]]?").fullmatch
_BRACKETED = re.compile(r"\([^\d()][^()]{0,15}\)|\[[^\d\[\]][^\[\]]{0,15}\]").fullmatch
_TO_FLOAT = {".": re.compile(r"[^-\d.]"), ",": re.compile(r"[^-\d,]")}


class OddRow(NamedTuple):
    position: int
    is_certain: bool


def units_row(rows: Sequence[Row]) -> OddRow | None:
    """It has a unit above a column of figures. It is certain if it has nothing else."""
    if len(rows) < 2 or any(is_figure(cell) and not _UNIT(str(cell)) for cell in rows[0]):
        return None
    first = list(map(as_text, rows[0]))
    over_figures = (
        text and _is_figures([row[at] for row in rows[1:_ROWS_JUDGED]]) for at, text in enumerate(first)
    )
    if not any(is_over and _UNIT(text) for is_over, text in zip(over_figures, first, strict=True)):
        return None
    return OddRow(0, all(_UNIT(text) or _BRACKETED(text) or NO_VALUE.fullmatch(text) for text in first))


def total_rows(rows: Sequence[Row]) -> Iterator[OddRow]:
    """Total is also a company, so the word is certain only where the row adds up, or lacks what data has."""
    if len(rows) < 2:
        return
    last = len(rows) - 1
    named = [at for at, row in enumerate(rows) if type(row[0]) is str and _TOTAL(row[0])]
    if rows[last][0] is None and all(map(_TOTAL, _words(rows[last]))):
        named.append(last)
    skipped = set(named)
    data = [row for at, row in enumerate(rows) if at not in skipped] if named else []
    for before, at in pairwise([-1, *named]):
        row, words = rows[at], _words(rows[at])
        section = rows[before + 1 : at]
        parts = [section, data] if at == last and before >= 0 else [section]
        adds_up = (_adds_up(row, part) for part in parts)  # it takes long, so only where it decides
        is_blank = _is_blank_among_words(row, data)
        if len(words) == 1:
            yield OddRow(at, is_blank or any(adds_up))
        elif (words or is_blank) and any(adds_up):  # it has more words than a label, or none
            yield OddRow(at, not words)


def _words(row: Row) -> set[str]:
    return {as_text(cell) for cell in row if not is_figure(cell) and not NO_VALUE.fullmatch(as_text(cell))}


def _is_figures(column: list[Any]) -> bool:
    filled = [cell for cell in column if not NO_VALUE.fullmatch(as_text(cell))]
    return bool(filled) and all(map(is_figure, filled))


def _is_blank_among_words(row: Row, data: Sequence[Row]) -> bool:
    """In a column where the data always has words. A label that spans leaves no value either."""
    blanks = (at for at, cell in enumerate(row) if cell is None or (at and cell == row[0]))
    columns = ([each[at] for each in data[:_ROWS_JUDGED]] for at in blanks)
    return any(column and None not in column and not _is_figures(column) for column in columns)


def _adds_up(row: Row, above: Sequence[Row]) -> bool:
    """At least half of its figures do, as some may be averages."""
    sums = [
        any(_is_sum(cell, [each[at] for each in above], mark) for mark in _TO_FLOAT)
        for at, cell in enumerate(row)
        if is_figure(cell)
    ]
    return len(above) > 1 and 2 * sum(sums) >= len(sums) > 0


def _is_sum(cell: Any, column: list[Any], mark: str) -> bool:
    def number(figure: Any) -> float:
        if not isinstance(figure, str):
            return float(figure)
        digits = _TO_FLOAT[mark].sub("", figure.replace("−", "-").replace("(", "-"))
        return float(digits.replace(",", "."))

    with suppress(ValueError, TypeError, OverflowError):
        total = number(cell)
        # Rows are often rounded after their total was taken.
        return abs(fsum(map(number, filter(is_figure, column))) - total) < abs(total) / 1000
    return False
