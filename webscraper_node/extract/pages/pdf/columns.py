"""The order in which a page's lines are read. Most programs write them so, and that order is then kept."""

from collections.abc import Iterator
from itertools import groupby
from statistics import median
from typing import NamedTuple

from webscraper_node.extract.pages.pdf.printed import Line

_MIN_LINES, _MIN_WORDS = 4, 4  # of a column of prose, and of its lines
_MAX_STACKS = 40  # more is a drawing or a table, and the sorting takes cubic time


class _Stack(NamedTuple):
    """Lines that were written one below the other."""

    lines: list[Line]
    left: float
    right: float

    def precedes(self, other: "_Stack") -> bool:
        if self.left < other.right and other.left < self.right:
            return self.lines[-1].y > other.lines[0].y
        is_level = self.lines[-1].y < other.lines[0].y and other.lines[-1].y < self.lines[0].y
        return is_level and self.right <= other.left and _is_prose(self.lines) and _is_prose(other.lines)


def in_columns(lines: list[Line]) -> list[Line]:
    stacks = [
        _Stack(each, median(line.left for line in each), median(line.right for line in each))
        for each in _stacks(list(_unwoven(lines)))
    ]
    for stack in stacks:
        _set_margins(stack.lines)
    ordered: list[Line] = []
    while 1 < len(stacks) <= _MAX_STACKS:
        free = (at for at, stack in enumerate(stacks) if not any(o.precedes(stack) for o in stacks))
        ordered += stacks.pop(next(free, 0)).lines
    return ordered + [line for stack in stacks for line in stack.lines]


def _unwoven(lines: list[Line]) -> Iterator[Line]:
    """Two columns that were written across the page, a line of each in turn, have become single lines."""
    starts = [line.halves[1].left for line in lines if line.halves]
    if len(starts) < _MIN_LINES:
        yield from lines
        return
    gutter = median(starts) - 3

    def is_in_columns(line: Line) -> bool:
        return all(part.right < gutter or part.left > gutter for part in line.halves or [line])

    for is_split, group in groupby(lines, is_in_columns):
        run = list(group)
        parts = [part for line in run for part in line.halves or [line]]
        left, right = [p for p in parts if p.left <= gutter], [p for p in parts if p.left > gutter]
        is_woven = is_split and 2 * len(parts) > 3 * len(run) and _is_prose(left) and _is_prose(right)
        yield from left + right if is_woven else run


def _is_prose(lines: list[Line]) -> bool:
    """Its sentences run on from line to line, unlike the cells of a table."""
    running_on = sum(
        len(line.text.split()) >= _MIN_WORDS and not (line.text[0].isupper() or line.text[0].isdigit())
        for line in lines
        if not line.style.is_fixed_width
    )
    return len(lines) >= _MIN_LINES and 2 * running_on >= len(lines)


def _stacks(lines: list[Line]) -> list[list[Line]]:
    stacks: list[list[Line]] = []
    for line in lines:
        last = stacks[-1][-1] if stacks else None
        if not last or not -line.style.size < last.y - line.y < 6 * line.style.size:
            stacks.append([])
        stacks[-1].append(line)
    return stacks


def _set_margins(lines: list[Line]) -> None:
    """Only near lines count, as a summary or a quotation is narrower than the rest."""
    for at, line in enumerate(lines):
        size, margin = line.style.size, line.right
        for near in lines[max(0, at - 2) : at + 3]:
            if near.right > margin and near.style.size == size and abs(near.y - line.y) <= 3 * size:
                margin = near.right
        line.margin = margin
