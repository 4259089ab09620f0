"""A table, whatever it was read from."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple
from unicodedata import is_normalized, normalize

from webscraper_node.extract.html.grid import check_blowup
from webscraper_node.extract.rows.records import RESERVED_NAMES
from webscraper_node.extract.rows.tables.rows import Row as Row
from webscraper_node.extract.rows.tables.rows import Rows
from webscraper_node.model.records import Notation
from webscraper_node.model.values import Problem

Mark = Literal["th", "bold", "row labels"]
Role = Literal[
    "title", "header", "row names", "units", "repeat", "second header", "overlong", "totals", "note", "footer"
]

_DECOMPOSED = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a]+")  # accents, Hangul and kana


class BadTable(Exception):
    """The file is damaged, and any rows read from it could be wrong."""


class NotRead(Exception):
    """For any other cause."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Line(NamedTuple):
    """A row, with all that its source shows about it."""

    cells: Row
    filled: list[int]  # the positions that hold something of their own
    length: int  # how many cells were written, empty ones included
    is_set_off: bool = False  # by an empty row above it
    has_spans: bool = False
    spans_all: bool = False
    mark: Mark | None = None
    section: str | None = None

    @property
    def text(self) -> str:
        return shown([self.cells[at] for at in self.filled])

    @property
    def first(self) -> str:
        return as_text(self.cells[self.filled[0]])

    def is_tied_to(self, below: "Line") -> bool:
        """As by a cell that spans both."""
        return any(upper == lower for upper, lower in zip(self.cells, below.cells, strict=True) if upper)


@dataclass
class RawTable:
    """What a reader found, before anything is guessed. The rows are equally long."""

    rows: Rows
    line: Callable[[int], Line]
    is_file: bool = True  # and so without markup for a header
    gaps: Collection[int] = ()  # the rows that have an empty row above them
    footer_height: int = 0
    caption: str = ""
    heading: str = ""  # the one above it, which stands in for a caption
    sheet: str | None = None
    member: str | None = None  # its file's path in an archive
    page: int | None = None  # the one of a PDF on which it starts
    part: int = 0  # counted from 1, if its sheet or file has several tables
    doubt: "Aside | None" = None  # the row below it may be more of its data
    element_id: str | None = None
    is_layout: bool = False
    is_commented_out: bool = False
    notation: Notation | None = None
    matches: Callable[[str], bool] = lambda selector: False
    has_uncomputed_formulas: Callable[[], bool] = lambda: False


# Reads a table, or only so many of its first rows.
Reader = Callable[[int | None], RawTable]


class Aside(NamedTuple):
    """A row that is taken for something other than data. A doubtful one stays among the data."""

    role: Role
    text: str
    is_doubtful: bool = False


@dataclass
class FoundTable:
    raw: RawTable
    header: list[Row]
    rows: Rows
    titles: list[str] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    footer: list[Row] = field(default_factory=list)
    doubts: list[Aside] = field(default_factory=list)
    unclear: Aside | None = None  # the table can be read in two ways, and this is one

    @property
    def caption(self) -> str:
        return " ".join(filter(None, (self.raw.caption, *self.titles))) or self.raw.heading

    @property
    def title(self) -> str:
        own = self.raw.sheet or (
            "" if self.raw.member and self.raw.is_file and not self.raw.page else self.caption
        )
        return "/".join(filter(None, (self.raw.member, own)))

    @property
    def is_layout(self) -> bool:
        """It only arranges a page, or is a cover sheet: one column of sentences."""
        if self.raw.sheet is None or self.width != 1:
            return self.raw.is_layout
        return all(str(cell).count(" ") > 1 for (cell,) in chain(self.header, self.rows))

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


def normalized(text: str) -> str:
    """What looks the same is the same: an accent is joined to its letter, and a no-break space is a space.

    NFC on the whole text would also replace characters that people choose, such as some kanji in names.
    """
    if text.isascii():
        return text
    text = text.replace("\xa0", " ")
    return (
        text if is_normalized("NFC", text) else _DECOMPOSED.sub(lambda part: normalize("NFC", part[0]), text)
    )


def is_surely_normalized(characters: str) -> bool:
    """Whether `normalized` leaves alone every text that has only these and ASCII."""
    return "\xa0" not in characters and not _DECOMPOSED.search(f" {characters}")


def shown(row: Row) -> str:
    return " | ".join(as_text(cell) for cell in row if cell is not None)


def plain_table(
    grid: list[Row], merged: Mapping[int, Collection[int]] | None = None, null_rows: Collection[int] = ()
) -> RawTable:
    """A file's cells. `merged` has, by row, the positions that repeat the merged cell to their left.

    Empty rows are skipped, but for `null_rows`.
    """
    numbers = [n for n, row in enumerate(grid) if any(row) or row.count(None) < len(row) or n in null_rows]
    rows = grid if len(numbers) == len(grid) else [grid[number] for number in numbers]
    lengths: Sequence[int] = list(map(len, rows))
    width, cells = max(lengths, default=0), sum(lengths)
    check_blowup(width * len(rows) - cells, cells)
    for row in rows if cells < width * len(rows) else ():
        row += [None] * (width - len(row))
    has_gaps = bool(numbers) and numbers[-1] - numbers[0] >= len(numbers)
    gaps = {at for at in range(1, len(numbers)) if numbers[at - 1] < numbers[at] - 1} if has_gaps else set()

    gaps.update(at + 1 for at, number in enumerate(numbers if null_rows else ()) if number in null_rows)
    repeats = (
        {at: merged[number] for at, number in enumerate(numbers) if number in merged} if merged else None
    )
    return file_table(rows, lengths, gaps, repeats)


def file_table(
    rows: Rows,
    lengths: Sequence[int],
    gaps: Collection[int],
    merged: Mapping[int, Collection[int]] | None = None,
) -> RawTable:
    """The empty rows are gone, and the others filled out. `lengths` are those that they had."""

    def line(index: int) -> Line:
        row, repeats = rows[index], (merged or {}).get(index, ())
        held = [at for at, cell in enumerate(row) if cell is not None] or [0]
        filled = [at for at in held if at not in repeats] or held
        spans_all = len(filled) == 1 and len(held) == len(row) > 1
        return Line(row, filled, lengths[index], index in gaps, filled != held, spans_all)

    return RawTable(rows, line, gaps=gaps)
