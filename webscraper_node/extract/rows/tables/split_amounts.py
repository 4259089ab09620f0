"""Financial tables line up their figures by giving `$`, `(35` and `)` a cell each."""

import re
from dataclasses import replace
from itertools import groupby

from webscraper_node.extract.rows.tables.rows import Rows, with_rows_below
from webscraper_node.extract.rows.tables.table import FoundTable, Row, as_text

_BEFORE = re.compile(r"(?:[A-Z]{0,2}[$€£¥₹])? ?\(?").fullmatch
_AFTER = re.compile(r"[)% ]+|€").fullmatch


def with_amounts_joined(table: FoundTable) -> FoundTable:
    """Columns under one heading become one, if all but one of them hold only such signs."""
    rows = with_rows_below(table.rows, table.footer)
    spans = [part for span in _headings(table) for part in _joined(span, rows)]
    if len(spans) == table.width:
        return table

    def joined(row: Row) -> Row:
        return [row[span[0]] if len(span) == 1 else "".join(_pieces(row, span)) or None for span in spans]

    return replace(
        table,
        header=[
            [next(filter(None, (row[at] for at in span)), row[span[0]]) for span in spans]
            for row in table.header
        ],
        rows=list(map(joined, table.rows)),
        footer=list(map(joined, table.footer)),
        notes=[row[: len(spans)] for row in table.notes],
    )


def _headings(table: FoundTable) -> list[list[int]]:
    """The columns of each heading. One without a name goes with its neighbour."""
    labels = table.labels
    spans: list[list[int]] = []
    for label, group in groupby(range(table.width), labels.__getitem__):
        if label:
            spans.append(list(group))
            continue
        for at in group:
            signs = (as_text(row[at]) for row in table.rows if row[at] is not None)
            if spans and (_AFTER(next(signs, "")) or _holds_signs_before(spans[-1], table.rows)):
                spans[-1].append(at)
            else:
                spans.append([at])
    for at in reversed(range(len(spans) - 1)):
        if not labels[spans[at][0]] and _holds_signs_before(spans[at], table.rows):
            spans[at : at + 2] = [spans[at] + spans[at + 1]]
    return spans


def _holds_signs_before(span: list[int], rows: Rows) -> bool:
    """A figure without a sign may span the sign's cell too."""
    at = span[-1]
    cells = (row[at] for row in rows if row[at] is not None and row[at : at + 1] != row[at + 1 : at + 2])
    return bool(_BEFORE(as_text(next(cells, "none"))))


def _joined(span: list[int], rows: Rows) -> list[list[int]]:
    has_signs = False
    for row in rows if len(span) > 1 else ():
        pieces = _pieces(row, span)
        if sum(not (_BEFORE(piece) or _AFTER(piece)) for piece in pieces) > 1:
            return [[at] for at in span]
        has_signs |= len(pieces) > 1
    return [span] if has_signs else [[at] for at in span]


def _pieces(row: Row, span: list[int]) -> list[str]:
    """A cell that spans stands in each of its slots, and counts once."""
    return [text for text, _ in groupby(as_text(row[at]) for at in span) if text]
