"""A header that is one cell shorter than the rows."""

from webscraper_node.extract.rows.tables.roles.wording import (
    is_counter_name,
    is_figure,
    is_key_name,
    kind_of,
)
from webscraper_node.extract.rows.tables.table import Line, as_text


def has_row_names(header: Line, body: list[Line]) -> bool | None:
    """R writes no name for the first column, so its header is one cell short. None where that is unclear."""
    width = header.length + 1
    keys = [line.cells[0] for line in body]
    if not body or any(line.length != width for line in body) or None in keys or len(set(keys)) < len(keys):
        return False
    first, lasts = as_text(header.cells[0]), [line.cells[width - 1] for line in body]
    if not first or header.cells[width - 2] is None or lasts.count(None) == len(lasts):
        return False
    if is_counted(body, 0):
        return None if is_counter_name(first) else True
    if 2 * lasts.count(None) >= len(lasts):  # remarks
        return False
    is_named_right = is_key_name(first) and kind_of(keys[0]) == "word" and is_figure(body[0].cells[1])
    ends_in_figures = all(is_figure(cell) for cell in lasts if kind_of(cell))
    if is_named_right and not ends_in_figures:
        return False
    return True if ends_in_figures and not (is_key_name(first) or any(map(is_figure, keys))) else None


def is_counted(lines: list[Line], position: int) -> bool:
    """Upwards from 1. Rows may have been filtered out."""
    texts = [as_text(line.cells[position]) for line in lines]
    if not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    numbers = list(map(int, texts))
    return numbers[0] <= 1 and numbers == sorted(set(numbers))
