"""A table, whatever it was read from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from webscraper_node.extract.rows import RESERVED_NAMES

Row = list[Any]  # None for an empty cell; text, or what a spreadsheet holds

_NUMBER = re.compile(r"[-−+(]?[$€£¥]? ?\d[\d.,' ]* ?[%KMB€]?\)?")
NO_VALUE = re.compile(r"[-–—?.]*|n[/.]?a\.?|nan|null|none|tb[ad]|unknown|free", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b")


class BadTable(Exception):
    """The file is damaged, and any rows read from it could be wrong."""


@dataclass
class Table:
    header: list[Row]
    rows: list[Row]
    footer: list[Row] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # these two are guessed, in a file that has no markup
    notes: list[Row] = field(default_factory=list)
    caption: str = ""
    sheet: str | None = None
    uncomputed: list[str] = field(default_factory=list)  # empty columns that may be formulas without values
    is_layout: bool = False
    matches: Callable[[str], bool] = lambda selector: False
    element_id: str | None = None

    @property
    def width(self) -> int:
        return len((self.header or self.rows or self.footer or [[]])[0])

    @property
    def labels(self) -> list[list[str]]:
        """For each column, the different texts above it, from the top."""
        columns = zip(*self.header, strict=True) if self.header else [()] * self.width
        return [
            list(dict.fromkeys(" ".join(as_text(cell).split()) for cell in c if cell is not None))
            for c in columns
        ]

    @property
    def names(self) -> list[str]:
        return distinct_names(" ".join(parts) for parts in self.labels)


def distinct_names(names: Iterable[str], reserved: Iterable[str] = RESERVED_NAMES) -> list[str]:
    """One name a column, distinct even for engines that ignore letter case."""
    names = [name or f"column_{number}" for number, name in enumerate(names, 1)]
    spelled = {name.casefold() for name in names}
    taken = set(reserved)
    counts: dict[str, int] = {}
    distinct = []
    for wanted in names:
        name = wanted
        while name.casefold() in taken or (name != wanted and name.casefold() in spelled):
            counts[wanted] = counts.get(wanted, 1) + 1
            name = f"{wanted}_{counts[wanted]}"
        taken.add(name.casefold())
        distinct.append(name)
    return distinct


def as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return "" if cell is None else str(cell)


def is_figure(cell: Any) -> bool:
    """A number or a date, as opposed to a label."""
    return isinstance(cell, date) or (
        cell is not None and bool(_NUMBER.fullmatch(str(cell)) or _DATE.match(str(cell)))
    )


def labels_figures(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has a word above a column that otherwise holds only figures."""
    columns = ([cell for cell in column if cell is not None] for column in zip(*below, strict=True))
    return any(
        column and all(map(is_figure, column)) and not NO_VALUE.fullmatch(as_text(label))
        for label, column in zip(row, columns, strict=True)
    )


def looks_like_data(row: Sequence[Any]) -> bool:
    """Years and dates also head columns, though not the first."""
    cells = [cell for cell in row if cell is not None]
    return any(
        is_figure(cell) and (cell is row[0] or not (_YEAR.fullmatch(str(cell)) or _DATE.match(str(cell))))
        for cell in cells
    )
