"""Rows below the header that are not data: units, totals and notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, repeat
from math import fsum
from typing import Any, NamedTuple

from webscraper_node.extract.rows.tables.roles.evidence import ROWS_COMPARED, STRONG, weigh
from webscraper_node.extract.rows.tables.roles.wording import (
    TOTAL_LABEL,
    is_bracketed,
    is_figure,
    is_remark,
    is_sentence,
    is_total_label,
    is_unit,
    kind_of,
    may_be_remark,
    number_in,
    opens_remarks,
)
from webscraper_node.extract.rows.tables.rows import column_of, starting_with, without_rows
from webscraper_node.extract.rows.tables.table import Line, Row, as_text
from webscraper_node.model.compact import Values

_REST_OF_NUMBER = re.compile(r"\d\d\d?|\d{3}\.\d+")


class OddRow(NamedTuple):
    position: int
    is_certain: bool


def units_row(rows: Sequence[Row]) -> OddRow | None:
    """It has a unit above a column of figures. It is certain if it has nothing else."""
    if len(rows) < 2 or any(is_figure(cell) and not is_unit(str(cell)) for cell in rows[0]):
        return None
    texts = list(map(as_text, rows[0]))
    below = rows[1:ROWS_COMPARED]
    if not any(is_unit(text) and _is_figures([row[at] for row in below]) for at, text in enumerate(texts)):
        return None
    return OddRow(0, all(is_unit(text) or is_bracketed(text) or not kind_of(text) for text in texts))


def total_rows(rows: Sequence[Row]) -> Iterator[OddRow]:
    """Total is also a company, so the word is certain only where the row adds up, or lacks what data has."""
    if len(rows) < 2:
        return
    last = len(rows) - 1
    named = starting_with(rows, TOTAL_LABEL)
    if rows[last][0] is None and all(map(is_total_label, _words(rows[last]))):
        named.append(last)
    data = without_rows(rows, named)
    first_rows = list(data[:ROWS_COMPARED])
    for before, at in pairwise([-1, *named]):
        row, words = rows[at], _words(rows[at])
        section = rows[before + 1 : at]
        parts = [section, data] if at == last and before >= 0 else [section]
        adds_up = (_adds_up(row, part) for part in parts)  # it takes long, so only where it decides
        is_blank = _is_blank_among_words(row, first_rows)
        if len(words) == 1:
            yield OddRow(at, (is_blank and any(map(is_figure, row))) or any(adds_up))
        elif (words or is_blank) and any(adds_up):  # it has more words than a label, or none
            yield OddRow(at, not words)


def note_rows(lines: list[Line], data: list[Line]) -> Iterator[OddRow]:
    """Among a table's last `lines`, those below its last full row whose wording says that they are notes.

    An empty row above it, or empty cells beside it, never make a line a note: data has those too.
    """
    usual = [line for line in data if len(line.filled) > 1 and not is_remark(line.text)] or data
    rows = [line.cells for line in usual]
    start = len(lines)
    while start and not is_full(lines[start - 1], usual):
        start -= 1
    among = lines[:start] or lines[:-1]
    has_lone_rows = any(len(line.filled) == 1 < len(line.cells) for line in among)
    is_set_off = is_open = is_below_note = False
    for at, line in enumerate(lines[start:], start):
        is_set_off |= line.is_set_off
        column = [as_text(row[line.filled[0]]) for row in rows if row is not line.cells]
        is_short = bool(usual) and line.length < usual[0].length
        is_lone = len(line.filled) == 1 < len(line.cells)
        signs = sum(
            (
                bool(may_be_remark(line.text)) and not any(map(may_be_remark, column)),
                is_sentence(line.text) and not any(map(is_sentence, column)),
                is_lone and ": " in line.text and not any(": " in text for text in column),
                (is_lone or _lacks_key(line, usual)) and _is_stranger(line, column),
            )
        )
        signs += signs and _lacks_key(line, usual)
        is_apart = is_set_off or is_short or is_below_note or line.spans_all
        is_note = (
            is_open
            or (bool(is_remark(line.text)) and sum(bool(is_remark(text)) for text in column) < 2)
            or (line.spans_all and not has_lone_rows and (len(line.cells) > 2 or len(lines) == 1))
            or (is_below_note and (is_short or is_figure(line.text.replace(" | ", ", "))))
            or (len(line.cells) > 1 and signs > 0 and signs + (is_apart and not has_lone_rows) > 1)
        )
        if is_note or (signs and is_lone and not has_lone_rows and not _lacks_key(line, usual)):
            yield OddRow(at, is_note)
        is_open |= is_note and len(line.cells) > 1 and bool(opens_remarks(line.text))
        is_below_note = is_note


def is_shifted(row: Row, usual: list[Row], length: int) -> bool:
    """Whether a row with more than `length` cells looks split inside a value: `Tea,1,200` or `Tea, green,5`."""
    if not _is_figures([each[length - 1] for each in usual]) or not is_figure(row[length]):
        return False
    last, extra = as_text(row[length - 1]), as_text(row[length])
    return not is_figure(last) or (last.lstrip("-$€£").isdigit() and bool(_REST_OF_NUMBER.fullmatch(extra)))


def is_full(line: Line, usual: list[Line]) -> bool:
    """Whether it is plainly data. A comma in a note makes two cells of it, but not two that fit."""
    if len(line.filled) == 1 or is_remark(line.text) or kind_of(line.text.replace(" | ", ", ")) == "date":
        return False
    if _lacks_key(line, usual):
        return False
    if not (may_be_remark(line.first) or is_sentence(line.first) or ": " in line.first):
        return True
    evidence = weigh(line.cells, [each.cells for each in usual])
    return -min(evidence.votes) >= STRONG or not (evidence.labelled or line.length < usual[0].length)


def _lacks_key(line: Line, usual: list[Line]) -> bool:
    """A few words, in a row whose first cell is empty though the data's never is."""
    return (
        line.filled[0] > 0
        and 3 * len(line.filled) <= len(line.cells)
        and all(kind_of(line.cells[at]) == "word" for at in line.filled)
        and all(each.filled[0] < line.filled[0] for each in usual if 3 * len(each.filled) > len(each.cells))
    )


def _is_stranger(line: Line, column: list[str]) -> bool:
    """Words below figures, or a date below words."""
    kinds, kind = set(map(kind_of, column)) - {None}, kind_of(line.text)
    return bool(kinds) and kind in ("word", "date") and kind not in kinds


def _words(row: Row) -> set[str]:
    return {as_text(cell) for cell in row if kind_of(cell) and not is_figure(cell)}


def _is_figures(column: list[Any]) -> bool:
    filled = list(filter(kind_of, column))
    return bool(filled) and all(map(is_figure, filled))


def _is_blank_among_words(row: Row, data: Sequence[Row]) -> bool:
    """In a column where the data always has words. A label that spans leaves no value either."""
    blanks = (at for at, cell in enumerate(row) if cell is None or (at and cell == row[0]))
    columns = ([each[at] for each in data] for at in blanks)
    return any(column and None not in column and not _is_figures(column) for column in columns)


def _adds_up(row: Row, above: Sequence[Row]) -> bool:
    """At least half of its figures do, as some may be averages."""
    sums = [
        any(_is_sum(cell, column_of(above, at), mark) for mark in ".,")
        for at, cell in enumerate(row)
        if is_figure(cell)
    ]
    return len(above) > 1 and 2 * sum(sums) >= len(sums) > 0


def _is_sum(cell: Any, column: Values, mark: str) -> bool:
    with suppress(ValueError, TypeError, OverflowError):
        total = number_in(cell, mark)
        # With their types, as True equals 1 and is no figure.
        counts = (
            each
            for each in Counter(zip(column, map(type, column), strict=True)).items()
            if is_figure(each[0][0])
        )
        found = fsum(chain.from_iterable(repeat(number_in(each, mark), count) for (each, _), count in counts))
        return abs(found - total) < abs(total) / 1000  # rows are often rounded after their total was taken
    return False
