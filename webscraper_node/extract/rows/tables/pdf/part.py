"""As much of a table as one page holds."""

import re
from collections.abc import Collection
from typing import NamedTuple

from webscraper_node.extract.rows.tables.pdf.page import Word

_FIGURE = re.compile(r"[^\w\s]{0,3} ?\d[\d.,' ]*[^\w\s]{0,3}")
_CELL_GAP, _WIDE_SPACE = 0.75, 0.35  # in heights of a line


class PdfRow(NamedTuple):
    cells: list[str]
    repeats: Collection[int] = ()  # the positions that a cell to their left spans


class Part(NamedTuple):
    rows: list[PdfRow]
    columns: list[tuple[float, float]]  # where each starts and ends
    top: float
    bottom: float
    line_count: int
    is_ruled: bool


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def is_apart(before: Word, word: Word) -> bool:
    """So far that they are two cells."""
    least = _WIDE_SPACE if is_figure(word.text) and is_figure(before.text) else _CELL_GAP
    return before.has_leader or _gap(before, word) > least


def may_be_apart(before: Word, word: Word) -> bool:
    """The other lines have to tell. In a typewriter's font, a space is as wide as a letter."""
    letter = (before.right - before.left + word.right - word.left) / len(before.text + word.text)
    return word.left - before.right > 1.25 * letter


def _gap(before: Word, word: Word) -> float:
    return (word.left - before.right) / max(before.height, word.height, 1)


def with_wrapped_lines_joined(lines: list[PdfRow]) -> list[PdfRow]:
    """Where no rule parts the rows. A line goes on with the row above if it only adds words to its words."""
    rows: list[PdfRow] = []
    for line in lines:
        if rows and _continues(rows[-1], line):
            cells = [
                f"{above} {cell}".strip() for above, cell in zip(rows[-1].cells, line.cells, strict=True)
            ]
            rows[-1] = PdfRow(cells)
        else:
            rows.append(line)
    return rows


def _continues(row: PdfRow, line: PdfRow) -> bool:
    pairs = [(above, cell) for above, cell in zip(row.cells, line.cells, strict=True) if cell]
    if (
        row.repeats
        or line.repeats
        or any(not above or is_figure(above) or is_figure(c) for above, c in pairs)
    ):
        return False
    is_short = 2 * len(pairs) <= sum(map(bool, row.cells))
    starts_small = all(cell[0].islower() or cell[0] == "(" for _, cell in pairs)
    return (is_short and starts_small) if line.cells[0] else (is_short or starts_small)
