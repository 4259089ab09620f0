"""An HTML table as a rectangle of cells, laid out as browsers do."""

import re

from turbohtml import Element

MAX_CELLS = 10_000_000
_MAX_BLOWUP = 200_000  # slots beyond those that the markup spells out
_MAX_COLSPAN = 1000  # the HTML standard's own limit
_SPAN = re.compile(r"\s*\+?([0-9]{1,9})")
_SECTION_ORDER = {"thead": 0, "tbody": 1, "tfoot": 2}

Grid = list[list[Element | None]]


class TableTooLarge(Exception):
    def __str__(self) -> str:
        return f"a table has over {MAX_CELLS:,} cells, or its spans and short rows add over {_MAX_BLOWUP:,}"


def row_groups(table: Element) -> list[tuple[str, list[Element]]]:
    """The table's own rows by section, in the order that they are displayed."""
    groups: list[tuple[str, list[Element]]] = []
    loose: list[Element] = []
    for child in _children(table, ("tr", *_SECTION_ORDER)):
        if child.tag == "tr":
            loose.append(child)
        else:
            groups.append((child.tag, _children(child, ("tr",))))
    return sorted([*groups, ("tbody", loose)], key=lambda group: _SECTION_ORDER[group[0]])


def lay_out(groups: list[list[Element]]) -> Grid:
    """A cell stands in every slot that it spans. A span ends with its group of rows."""
    grid: Grid = []
    spelled = filled = 0
    for rows in groups:
        lines: Grid = [[] for _ in rows]
        for index, row in enumerate(rows):
            line, column = lines[index], 0
            for cell in cells_of(row):
                spelled += 1
                while column < len(line) and line[column] is not None:
                    column += 1
                across, down = cell.attr("colspan"), cell.attr("rowspan")
                if across is None and down is None and column == len(line):
                    line.append(cell)
                    column += 1
                    continue
                width = column_span(cell)
                for covered in lines[index : index + (_span(down) or len(rows))]:
                    missing = max(column + width - len(covered), 0)
                    filled += max(missing, width)
                    covered += [None] * missing
                    covered[column : column + width] = [c or cell for c in covered[column : column + width]]
                    check_blowup(filled, spelled)
                column += width
        grid += lines
    width = max(map(len, grid), default=0)
    check_blowup(width * len(grid) - spelled, spelled)
    for line in grid:
        line += [None] * (width - len(line))
    return grid


def cells_of(row: Element) -> list[Element]:
    return _children(row, ("td", "th"))


def column_span(cell: Element) -> int:
    return min(_span(cell.attr("colspan")) or 1, _MAX_COLSPAN)


def check_blowup(added: int, spelled: int = 0, max_cells: int = MAX_CELLS) -> None:
    """A few bytes of spans, or one very long row, can stand for a vast number of cells."""
    if added > 10 * spelled + _MAX_BLOWUP or added + spelled > max_cells:
        raise TableTooLarge


def _children(parent: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in parent if type(child) is Element and child.tag in tags]


def _span(attribute: str | None) -> int:
    match = _SPAN.match(attribute) if attribute else None
    return int(match[1]) if match else 1
