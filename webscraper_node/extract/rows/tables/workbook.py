"""Excel and OpenDocument spreadsheets: each sheet is a table."""

import io
import re
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import time, timedelta
from functools import cache, partial
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from webscraper_node.extract.html.grid import MAX_CELLS, check_blowup
from webscraper_node.extract.rows.tables.extent import XLSX_SHEET, SheetTooLarge, check_extent, pieces_of
from webscraper_node.extract.rows.tables.leading_zeros import PaddedCell, padded_cells, with_zeros
from webscraper_node.extract.rows.tables.table import BadTable, RawTable, Reader, normalized, plain_table
from webscraper_node.text.criteria import squashed
from webscraper_node.text.decoding import TooLarge

_ZIP = b"PK\x03\x04"
_UNCOMPUTED = re.compile(rb'(?<!t="str")><f>[^<]*+</f>(?!<v>[^<])')  # a text may be computed, and empty
_MANIFEST = "META-INF/manifest.xml"
_ENCRYPTED = re.compile(b"manifest:encryption-data|" + "EncryptedPackage".encode("utf-16-le"))
_PROTECTED = "it is protected by a password; save a copy without one"
_EXPANSION = 10  # a sheet's XML is about this much larger than its values


def workbook_tables(
    data: bytes, max_bytes: int, named_sheets: Collection[str] = (), keeps_characters: bool = False
) -> Iterator[Reader]:
    """A hidden sheet is read only if it is named."""
    with _as_bad_table():
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        if archive:
            if sum(part.file_size for part in archive.infolist()) > _EXPANSION * max_bytes:
                raise TooLarge
            check_extent(archive)
        workbook = _opened(data, archive)
    has_merges = not (archive and "content.xml" in archive.namelist())  # calamine cannot tell those of .ods
    has_uncomputed = cache(lambda: archive is not None and _has_uncomputed_formulas(archive))

    def read(name: str, limit: int | None) -> RawTable:
        if limit == 0:
            return replace(plain_table([]), sheet=name)
        with _as_bad_table():
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
            padded = () if limit else padded_cells(data, archive, name)
            table = _read(sheet, has_merges, limit, padded, _typed_value if keeps_characters else _value)
        table.sheet, table.has_uncomputed_formulas = name, has_uncomputed
        return table

    for sheet in workbook.sheets_metadata:
        is_wanted = sheet.visible == SheetVisibleEnum.Visible or squashed(sheet.name) in named_sheets
        if sheet.typ == SheetTypeEnum.WorkSheet and is_wanted:
            yield partial(read, sheet.name)


@contextmanager
def _as_bad_table() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise BadTable(_PROTECTED) from None
    except (CalamineError, zipfile.BadZipFile, EOFError, RuntimeError, SyntaxError) as error:
        raise BadTable(f"it is not a spreadsheet that can be read ({error})") from None


def _opened(data: bytes, archive: zipfile.ZipFile | None) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        if _ENCRYPTED.search(
            archive.read(_MANIFEST) if archive and _MANIFEST in archive.namelist() else data
        ):
            raise BadTable(_PROTECTED) from None
        if archive is None:
            raise
    # calamine refuses an archive whose headers differ from its directory in any detail. Spreadsheets do not.
    with zipfile.ZipFile(repacked := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as part, copy.open(name, "w") as target:
                shutil.copyfileobj(part, target)
    return CalamineWorkbook.from_filelike(io.BytesIO(repacked.getvalue()))


def _has_uncomputed_formulas(archive: zipfile.ZipFile) -> bool:
    """Programs write formulas without their values, which only a spreadsheet works out."""
    sheets = filter(XLSX_SHEET.fullmatch, archive.namelist())
    return any(_UNCOMPUTED.search(piece) for name in sheets for piece in pieces_of(archive, name))


def _read(
    sheet: CalamineSheet,
    has_merges: bool,
    limit: int | None,
    padded: Iterable[PaddedCell],
    value: Callable[[Any], Any],
) -> RawTable:
    if sheet.height * sheet.width > MAX_CELLS:
        raise SheetTooLarge(sheet.height, sheet.width)
    stored = sheet.to_python(nrows=limit, preserve_errors=True, empty_as_none=True)
    grid = [list(map(value, row)) for row in stored]
    top, left = sheet.start or (0, 0)
    for row, column, mask in padded:
        if 0 <= row - top < len(grid) and 0 <= column - left < sheet.width:
            grid[row - top][column - left] = with_zeros(grid[row - top][column - left], mask)
    merged: dict[int, set[int]] = {}
    covered = 0
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges if has_merges else ():
        rows = range(max(first_row - top, 0), min(last_row - top + 1, len(grid)))
        columns = range(max(first_column - left, 0), min(last_column - left + 1, sheet.width))
        check_blowup(covered := covered + len(rows) * len(columns), sheet.height * sheet.width)
        for row in rows:
            merged.setdefault(row, set()).update(columns[1:])
            for column in columns:
                grid[row][column] = grid[rows[0]][columns[0]]
    return plain_table(grid, merged)


def _typed_value(cell: Any) -> Any:
    return (cell.strip() or None) if type(cell) is str else _value(cell)


def _value(cell: Any) -> Any:
    if type(cell) is str:
        return normalized(cell).strip() or None
    if type(cell) is float:
        if cell.is_integer() and abs(cell) <= 2**53:
            return int(cell)
        is_short = -1e9 < cell < 1e9 and round(cell * 1e6) / 1e6 == cell  # quicker to tell than to round
        return cell if is_short else float(f"{cell:.15g}")  # spreadsheets keep 15 digits; the rest is noise
    if type(cell) is CellError:
        return cell.value
    return str(cell) if type(cell) in (time, timedelta) else cell
