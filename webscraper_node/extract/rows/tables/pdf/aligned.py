"""Tables whose columns are parted only by white space."""

from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import median

from webscraper_node.extract.rows.tables.pdf.page import Word
from webscraper_node.extract.rows.tables.pdf.part import (
    Part,
    PdfRow,
    is_apart,
    is_figure,
    may_be_apart,
    with_wrapped_lines_joined,
)

_TABLE_GAP = 2.0  # in heights of a line
_LEAST_ROWS = 3
_MOST_LONE_LINES = 3  # between two rows: wrapped text, or a heading inside the table
_WORDS_OF_PROSE = 5

_Cell = list[Word]
_Line = list[_Cell]
_Span = tuple[float, float]


def aligned_parts(lines: list[list[Word]]) -> Iterator[tuple[Part, bool]]:
    """Each with whether it is a table by itself. If not, it may yet be the end of one from the page before."""
    for run in _runs([_cells(line) for line in lines]):
        run = _split_at_channels(run[_start_of_table(run) :])
        columns = _columns(run)
        while len(run[-1]) == 1 and not _is_wrapped_text(run[-2], run[-1], columns):
            run.pop()
        rows = [_row(line, columns) for line in run]
        part = Part(
            with_wrapped_lines_joined(rows), columns, run[0][0][0].top, run[-1][0][0].bottom, len(run), False
        )
        yield part, _is_table(rows) and not _is_contents(run)


def _cells(words: list[Word], parts: Callable[[Word, Word], bool] = is_apart) -> _Line:
    cells = [[words[0]]]
    for before, word in pairwise(words):
        if parts(before, word):
            cells.append([])
        cells[-1].append(word)
    return cells


def _split_at_channels(run: list[_Line]) -> list[_Line]:
    """A narrow gap parts two cells if no row has a word there."""
    words = [word for line in run if len(line) > 1 for cell in line for word in cell]
    lefts, rights = sorted(word.left for word in words), sorted(word.right for word in words)

    def is_channel(before: Word, word: Word) -> bool:
        x = (before.right + word.left) / 2
        return (
            len(run) >= _LEAST_ROWS and may_be_apart(before, word) and bisect(lefts, x) == bisect(rights, x)
        )

    return [
        [part for cell in line for part in _cells(cell, is_channel)] if len(line) > 1 else line
        for line in run
    ]


def _start_of_table(run: list[_Line]) -> int:
    """A numbered heading above a wide table has two cells, and then often a line of text."""
    if max(map(len, run)) < 4:
        return 0
    first_wide = next(at for at, line in enumerate(run) if len(line) > 2)
    return max((at + 1 for at in range(first_wide) if len(run[at]) == 1), default=0)


def _runs(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Lines that are close together, from one that has several cells."""
    run: list[_Line] = []
    lone = 0
    for line in lines:
        word = line[0][0]
        lone = lone + 1 if len(line) == 1 else 0
        if run:
            is_far = word.top - run[-1][0][0].bottom > _TABLE_GAP * word.height
            is_prose = lone and len(line[0]) > _WORDS_OF_PROSE and _crosses_a_gap(line[0], max(run, key=len))
            if is_far or is_prose or lone > _MOST_LONE_LINES:
                yield run
                run = []
        if run or not lone:
            run.append(line)
    if run:
        yield run


def _crosses_a_gap(cell: _Cell, line: _Line) -> bool:
    return len(_overlapped(cell, [(each[0].left, each[-1].right) for each in line])) > 1


def _overlapped(cell: _Cell, columns: list[_Span]) -> list[int]:
    return [at for at, (start, end) in enumerate(columns) if start < cell[-1].right and cell[0].left < end]


def _columns(run: list[_Line]) -> list[_Span]:
    """The fullest lines set them, so that a cell over several columns does not join those."""
    columns: list[_Span] = []
    for line in sorted((line for line in run if len(line) > 1), key=len, reverse=True):
        for cell in line:
            start, end = cell[0].left, cell[-1].right
            match _overlapped(cell, columns):
                case []:
                    columns.append((start, end))
                case [at]:
                    columns[at] = min(start, columns[at][0]), max(end, columns[at][1])
    columns.sort()
    for at in reversed(range(1, len(columns))):
        if _is_one_column(run, columns, at):
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
    return columns


def _is_one_column(run: list[_Line], columns: list[_Span], at: int) -> bool:
    """A short heading may stand to one side of its values, and overlap none."""
    pair = columns[at - 1 : at + 1]
    used = [{side for cell in line for side in _overlapped(cell, pair)} for line in run]
    return len(run) > 1 and len(used[0]) == 1 and set().union(*used[1:]) == {0, 1} - used[0]


def _row(line: _Line, columns: list[_Span]) -> PdfRow:
    cells, repeats = [""] * len(columns), set()

    def is_in_two_columns(before: Word, word: Word) -> bool:
        is_figure_alone = is_figure(word.text) and _overlapped([word], columns) != []
        shared = set(_overlapped([before], columns)) & set(_overlapped([word], columns))
        return (may_be_apart(before, word) or is_figure_alone) and not shared

    for whole in line:
        for cell in _cells(whole, is_in_two_columns) if len(_overlapped(whole, columns)) > 1 else [whole]:
            text = " ".join(word.text for word in cell)
            nearest = min(range(len(columns)), key=lambda at: abs(sum(columns[at]) / 2 - cell[0].x))
            first, *others = _overlapped(cell, columns) or [nearest]
            cells[first] = f"{cells[first]} {text}".strip()
            if others and not any(
                is_figure(word.text) for other in line if other is not whole for word in other
            ):
                repeats.update(others)
                cells[first + 1 : others[-1] + 1] = [cells[first]] * len(others)
    return PdfRow(cells, repeats)


def _is_wrapped_text(above: _Line, line: _Line, columns: list[_Span]) -> bool:
    word = line[0][0]
    places = _overlapped(line[0], columns)
    is_close = word.top - above[0][0].bottom < word.height / 2
    return is_close and len(places) == 1 and (places != [0] or word.text[0].islower())


def _is_contents(run: list[_Line]) -> bool:
    pages = [line[-1][0].text for line in run if len(line) > 1 and line[-2][-1].has_leader]
    numbers = [int(page) for page in pages if page.isdecimal() and len(page) < 6]
    return 2 * len(numbers) > len(run) and numbers == sorted(numbers)


def _is_table(rows: list[PdfRow]) -> bool:
    """And not a list, or prose in columns."""
    full = [row.cells for row in rows if sum(map(bool, row.cells)) - len(row.repeats) > 1]
    if len(full) < _LEAST_ROWS:
        return False
    columns = [[cell for cell in column if cell] for column in zip(*full, strict=True)]
    common = [
        cells for cells in columns if 2 * len(cells) > len(full) and any(c.isalnum() for c in "".join(cells))
    ]
    short = [cells for cells in common if median(len(cell.split()) for cell in cells) < _WORDS_OF_PROSE]
    has_figures = any(2 * sum(map(is_figure, cells)) > len(cells) for cells in common[1:])
    return len(common) > 1 and (has_figures or len(short) > 1)
