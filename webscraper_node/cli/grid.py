"""Rows laid out in columns, for a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from webscraper_node.text.figures import is_plain_number

_GAP, _NARROWEST_CUT = 2, 12


def grid_lines(
    names: Sequence[str], rows: Sequence[Sequence[str]], room: int | None = None
) -> list[str] | None:
    """With `room`, long values are cut to fit into it. None if they would have to be cut too short."""
    columns = [
        [text.replace("\n", "↵").replace("\t", " ") for text in each]
        for each in zip(names, *rows, strict=True)
    ]
    widths = [max(1, *map(cell_len, column)) + _GAP for column in columns]
    room = room or sum(widths)
    cuts = (cut for cut in range(room, _NARROWEST_CUT, -1) if sum(min(w, cut) for w in widths) - _GAP <= room)
    if (cut := max(widths) if sum(widths) - _GAP <= room else next(cuts, None)) is None:
        return None
    table, cells = Table.grid(padding=(0, _GAP, 0, 0)), []
    for (name, *texts), width in zip(columns, (min(width, cut) - _GAP for width in widths), strict=True):
        is_numeric = all(map(is_plain_number, filter(None, texts)))
        table.add_column(justify="right" if is_numeric else "left", width=width, no_wrap=True)
        cells.append(Text("\n".join([name, "-" * width, *texts])))
    table.add_row(*cells)  # one for all, as rich is slow for each row
    lines = Console(width=room).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]
