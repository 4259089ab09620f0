"""How far a zipped workbook's cells reach, found before calamine sets memory aside for all that lie between."""

import re
from collections.abc import Iterator
from string import ascii_uppercase, digits
from zipfile import ZipFile

from webscraper_node.extract.html.grid import MAX_CELLS, TableTooLarge

_PIECE = 1 << 20
XLSX_SHEET = re.compile(r"xl/worksheets/.*\.xml")
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]*? )?r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>(?!</)')
_XLSX_ROUGH_PLACE = re.compile(rb' r="([A-Z]{1,3}(?:\d{1,6}(?=\d\d\d"))?)')
_LETTERS, _DIGITS = ascii_uppercase.encode(), digits.encode()
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')


class SheetTooLarge(TableTooLarge):
    def __str__(self) -> str:
        height, width = self.args
        return (
            f"a sheet reaches to row {height:,} and column {width:,}, which makes over {MAX_CELLS:,} cells; "
            "look for a filled cell far from the data"
        )


def check_extent(archive: ZipFile) -> None:
    for name in archive.namelist():
        if name == "content.xml":
            _check_ods(pieces_of(archive, name))
        elif XLSX_SHEET.fullmatch(name) and _rough_xlsx_cells(pieces_of(archive, name)) > MAX_CELLS:
            _check_xlsx(pieces_of(archive, name))


def pieces_of(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Each ends with a whole tag."""
    with archive.open(name) as part:
        rest = b""
        while piece := part.read(_PIECE):
            whole, end, rest = (rest[-_PIECE:] + piece).rpartition(b">")
            yield whole + end


def _rough_xlsx_cells(pieces: Iterator[bytes]) -> int:
    """Never too few, and far quicker to tell: it counts rows in thousands, and empty cells too."""
    places = set().union(*(set(_XLSX_ROUGH_PLACE.findall(piece)) for piece in pieces))
    width = max((column_number(place.rstrip(_DIGITS)) for place in places), default=0)
    return width * 1000 * max((int(place.lstrip(_LETTERS) or 0) + 1 for place in places), default=0)


def _check_xlsx(pieces: Iterator[bytes]) -> None:
    height = width = 0
    for piece in pieces:
        if cells := _XLSX_CELL.findall(piece):
            columns, rows = map(set, zip(*cells, strict=True))
            height, width = max(height, *map(int, rows)), max(width, *map(column_number, columns))
            _check(height, width)


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_ods(pieces: Iterator[bytes]) -> None:
    row = column = width = 0
    for piece in pieces:
        for tag, attributes in _ODS_PART.findall(piece):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                row = width = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    _check(row, width := max(width, column))


def _check(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise SheetTooLarge(height, width)
