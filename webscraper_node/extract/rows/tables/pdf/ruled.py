"""Tables whose columns are parted by lines."""

from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from webscraper_node.extract.rows.tables.pdf.page import THIN, Page, Rule, Word, lines_of, text_of
from webscraper_node.extract.rows.tables.pdf.part import (
    Part,
    PdfRow,
    is_apart,
    is_figure,
    with_wrapped_lines_joined,
)

_MAX_SLOTS = 50_000  # more than a page can have text for
_LEAST_FILLED = 0.15  # of the slots; the grid of a chart has less

_Slot = tuple[int, int]


def ruled_parts(page: Page) -> tuple[list[Part], list[Word]]:
    """With the words that are outside them."""
    parts, words = [], page.words
    for across, down in _grids(page):
        xs, ys = _edges(down, across), _edges(across, down)
        if len(xs) < 3 or len(xs) * len(ys) > _MAX_SLOTS:
            continue
        inside = [word for word in words if xs[0] < word.x < xs[-1] and ys[0] < word.y < ys[-1]]
        if part := _part(inside, xs, ys, across, down):
            parts.append(part)
            words = list(set(words).difference(inside))
    return parts, words


def _grids(page: Page) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of lines that touch each other. The smallest come first, as a frame may lie around a table."""
    places = [rule.at for rule in page.across]
    groups = {rule: ([rule], list[Rule]()) for rule in page.across}
    for rule in page.down:
        level = page.across[bisect_left(places, rule.start - THIN) : bisect(places, rule.end + THIN)]
        met = {id(groups[r]): groups[r] for r in level if r.start - THIN <= rule.at <= r.end + THIN}
        if met:
            (across, down), *others = sorted(met.values(), key=lambda group: -len(group[0]))
            down.append(rule)
            for more_across, more_down in others:
                groups |= dict.fromkeys(more_across, groups[across[0]])
                across += more_across
                down += more_down
    distinct = {id(group): group for group in groups.values() if group[1]}
    return sorted(distinct.values(), key=lambda group: max(rule.end - rule.start for rule in group[1]))


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table that is open at a side ends where the crossing lines do."""
    edges = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < edges[0] - THIN) + edges + [end] * (end > edges[-1] + THIN)


def _part(
    words: list[Word], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> Part | None:
    owners = _owners(xs, ys, across, down)
    held: dict[_Slot, list[Word]] = defaultdict(list)
    for word in words:
        held[owners[bisect(ys, word.y) - 1, bisect(xs, word.x) - 1]].append(word)
    columns, bands = sorted({column for _, column in held}), sorted({row for row, _ in held})
    if len(columns) < 2 or len(held) < _LEAST_FILLED * len(columns) * len(bands):
        return None
    if (
        sum(len(line) > 1 and _are_figures_apart(line) for cell in held.values() for line in lines_of(cell))
        > 2
    ):
        return None  # only some of its columns have lines, so white space has to tell them all
    rows: list[PdfRow] = []
    line_count = len(lines_of(words))
    for band in bands:
        slots = [owners[band, column] for column in columns]
        repeats = {at for at in range(1, len(slots)) if slots[at] == slots[at - 1]}
        own = [
            held.get(slot, []) if slot == (band, c) else [] for slot, c in zip(slots, columns, strict=True)
        ]
        lines = _rows_of_band(own, line_count) if rows or len(bands) == 1 else None
        rows += lines or [PdfRow([text_of(held.get(slot, ())) for slot in slots], repeats)]
    spans = list(pairwise([*(xs[column] for column in columns), xs[-1]]))
    return Part(rows, spans, ys[0], ys[-1], line_count, is_ruled=True)


def _are_figures_apart(line: list[Word]) -> bool:
    return any(
        is_figure(b.text) and len(a.text) > 1 and is_figure(a.text) and is_apart(a, b)
        for a, b in pairwise(line)
    )


def _owners(xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> dict[_Slot, _Slot]:
    """For each slot, the first slot of its cell."""
    tops, lefts = set(_borders(across, ys, xs)), {(row, column) for column, row in _borders(down, xs, ys)}
    owners: dict[_Slot, _Slot] = {}
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            slot = (row, column)
            if column and slot not in lefts:
                owners[slot] = owners[row, column - 1]
            else:
                owners[slot] = owners[row - 1, column] if row and slot not in tops else slot
    return owners


def _borders(rules: list[Rule], places: list[float], others: list[float]) -> Iterator[_Slot]:
    middles = [(start + end) / 2 for start, end in pairwise(others)]
    for rule in rules:
        edge = bisect_left(places, rule.at)
        for slot in range(bisect_left(middles, rule.start), bisect(middles, rule.end)):
            yield edge, slot


def _rows_of_band(cells: list[list[Word]], lines_in_table: int) -> list[PdfRow] | None:
    """Many tables have no line between their rows. None if the band is one row, whose text is wrapped."""
    column_of = {word: at for at, words in enumerate(cells) for word in words}
    lines = [
        PdfRow([" ".join(word.text for word in line if column_of[word] == at) for at in range(len(cells))])
        for line in lines_of(column_of)
    ]
    full = [line.cells for line in lines if sum(map(bool, line.cells)) > 1]
    figures = Counter(at for cells in full for at, cell in enumerate(cells) if is_figure(cell))
    is_the_body = len(full) > 3 and 3 * len(lines) > 2 * lines_in_table
    return with_wrapped_lines_joined(lines) if is_the_body or max(figures.values(), default=0) > 1 else None
