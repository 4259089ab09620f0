"""Finding the table in a grid that has no markup: below its title, and above its notes."""

import re
from collections import Counter
from typing import NamedTuple

from webscraper_node.extract.grid import check_blowup
from webscraper_node.extract.tables.table import Row, Table, as_text, labels_figures, looks_like_data

_ROWS_JUDGED = 50
_LONGEST_PREAMBLE = 8
_NOTE = re.compile(r"^[*#©]|: | .* ")


class _Line(NamedTuple):
    """A row that is not empty."""

    cells: Row
    filled: list[int]  # the positions that hold something of their own
    is_set_off: bool  # by an empty row above it
    has_merges: bool

    @property
    def first(self) -> str:
        return as_text(self.cells[self.filled[0]])


def table_in(grid: list[Row], merged: frozenset[tuple[int, int]] = frozenset()) -> Table:
    """`merged` are the positions that repeat the merged cell to their left."""
    numbers = [number for number, row in enumerate(grid) if any(row) or row.count(None) < len(row)]
    rows = [grid[number] for number in numbers]
    if not rows:
        return Table([], [])
    width, cells = max(map(len, rows)), sum(map(len, rows))
    check_blowup(width * len(rows) - cells, cells)
    for row in rows if cells < width * len(rows) else ():
        row += [None] * (width - len(row))

    def line(index: int) -> _Line:
        number = numbers[index]
        held = [at for at, cell in enumerate(rows[index]) if cell is not None]
        filled = [at for at in held if (number, at) not in merged] or held
        return _Line(rows[index], filled, index > 0 and numbers[index - 1] < number - 1, filled != held)

    top = [line(index) for index in range(min(len(rows), _ROWS_JUDGED))]
    start = _start(top)
    body = start + _header_height(top[start:])
    bottom = [line(index) for index in range(max(body, len(rows) - _ROWS_JUDGED), len(rows))]
    end = len(rows) - (_notes_height(bottom) if len(top[start].filled) > 1 else 0)

    kept, notes = rows[start:end], [line(index).first for index in range(end, len(rows))]
    used = [at for at in range(width) if any(row[at] is not None for row in kept)]
    if len(used) < width:
        kept = [[row[at] for at in used] for row in kept]
    titles = [" ".join(as_text(title.cells[at]) for at in title.filled) for title in top[:start]]
    return Table(
        header=kept[: body - start],
        rows=kept[body - start :],
        titles=titles,
        notes=[[note, *[None] * (len(used) - 1)] for note in notes],
        caption=" ".join(titles),
    )


def _start(lines: list[_Line]) -> int:
    """How many lines are titles."""
    shapes = Counter((len(line.filled), line.filled[-1]) for line in lines if len(line.filled) > 1)
    if not shapes:  # one column, whose title only a # or an empty row can tell from its header
        comments = next((index for index, line in enumerate(lines) if not line.first.startswith("# ")), 0)
        if comments > 1 or (comments and ":" in lines[0].first):  # "# of items" is a header
            return comments
        gaps = [index for index, line in enumerate(lines[:-1][:_LONGEST_PREAMBLE]) if line.is_set_off]
        has_title = len(gaps) == 1 and " " in lines[0].first and not looks_like_data(lines[gaps[0]].cells)
        return gaps[0] if has_title else 0
    # The table's shape is the widest that recurs, so that one overlong row does not make the header a title.
    count, last = max(shapes, key=lambda shape: (shapes[shape] > 1, shape))

    def is_title(line: _Line, below: _Line) -> bool:
        if line.first.endswith(":") and len(line.filled) <= 2:  # as in "Exported:, 2026-01-02"
            return len(line.filled) < count or below.is_set_off or below.first.endswith(":")
        if len(line.filled) == 1:  # unless it names the second column, beside one of row labels
            return count > 2 or line.filled[0] != last
        is_narrow = 2 * len(line.filled) <= count and line.filled[-1] < last
        return (
            len(line.filled) < count and (below.is_set_off or is_narrow) and not looks_like_data(below.cells)
        )

    return next(
        (index for index in range(len(lines) - 1) if not is_title(lines[index], lines[index + 1])),
        len(lines) - 1,
    )


def _header_height(lines: list[_Line]) -> int:
    if looks_like_data(lines[0].cells):
        return 0
    height = 1
    while height < len(lines) - 1 and not looks_like_data(lines[height].cells):
        above, line = lines[height - 1], lines[height]
        # Saved as CSV, a merged heading leaves gaps above the names that it spans.
        has_gaps = not set(line.filled[1:]) <= set(above.filled)
        rest = [below.cells for below in lines[height + 1 :]]
        if not above.has_merges and not (has_gaps and len(rest) > 1 and labels_figures(line.cells, rest)):
            break
        height += 1
    return height


def _notes_height(lines: list[_Line]) -> int:
    """Notes are sentences, each alone in its row, below an empty row that is the first among the data."""
    gap = next((index for index, line in enumerate(lines) if index and line.is_set_off), len(lines))
    are_notes = all(
        line.filled[-1] <= lines[0].filled[0] and len(line.filled) == 1 and _NOTE.search(line.first)
        for line in lines[gap:]
    )
    return len(lines) - gap if are_notes and all(len(line.filled) > 1 for line in lines[:gap]) else 0
