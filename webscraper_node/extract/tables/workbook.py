"""Excel and OpenDocument spreadsheets: each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from datetime import time, timedelta
from functools import cache, partial
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from webscraper_node.criteria import squashed
from webscraper_node.decoding import TooLarge
from webscraper_node.extract.grid import MAX_CELLS, check_blowup
from webscraper_node.extract.tables.extent import XLSX_SHEET, SheetTooLarge, check_extent, pieces_of
from webscraper_node.extract.tables.plain_grid import table_in
from webscraper_node.extract.tables.table import BadTable, Table

_ZIP = b"PK\x03\x04"
_UNCOMPUTED = re.compile(rb'(?<!t="str")><f>[^<]*+</f>(?!<v>[^<])')  # a text may be computed, and empty
_EXPANSION = 10  # a sheet's XML is about this much larger than its values


def workbook_tables(data: bytes, max_bytes: int, named_sheets: Collection[str] = ()) -> Iterator[Table]:
    """A hidden sheet is read only if it is named."""
    try:
        has_merges, has_uncomputed = True, None
        if data.startswith(_ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(part.file_size for part in archive.infolist()) > _EXPANSION * max_bytes:
                raise TooLarge
            check_extent(archive)
            has_uncomputed = cache(partial(_has_uncomputed_formulas, archive))
            has_merges = "content.xml" not in archive.namelist()  # calamine cannot tell those of .ods
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            is_wanted = sheet.visible == SheetVisibleEnum.Visible or squashed(sheet.name) in named_sheets
            if sheet.typ == SheetTypeEnum.WorkSheet and is_wanted:
                table = _read(
                    workbook.get_sheet_by_name(sheet.name, load_merged_cells=has_merges), has_merges
                )
                empty = [n for at, n in enumerate(table.names) if all(row[at] is None for row in table.rows)]
                if empty and table.rows and has_uncomputed and has_uncomputed():
                    table.uncomputed = empty
                yield table
    except (CalamineError, zipfile.BadZipFile, EOFError, RuntimeError) as error:
        raise BadTable(f"it is not a spreadsheet that can be read ({error})") from None


def _has_uncomputed_formulas(archive: zipfile.ZipFile) -> bool:
    """Programs write formulas without their values, which only a spreadsheet works out."""
    sheets = filter(XLSX_SHEET.fullmatch, archive.namelist())
    return any(_UNCOMPUTED.search(piece) for name in sheets for piece in pieces_of(archive, name))


def _read(sheet: CalamineSheet, has_merges: bool) -> Table:
    if sheet.height * sheet.width > MAX_CELLS:
        raise SheetTooLarge(sheet.height, sheet.width)
    grid = [list(map(_value, row)) for row in sheet.to_python(preserve_errors=True, empty_as_none=True)]
    top, left = sheet.start or (0, 0)
    merged = set()
    covered = 0
    for (first_row, first_column), (last_row, last_column) in sheet.merged_cell_ranges if has_merges else ():
        rows = range(max(first_row - top, 0), min(last_row - top + 1, sheet.height))
        columns = range(max(first_column - left, 0), min(last_column - left + 1, sheet.width))
        check_blowup(covered := covered + len(rows) * len(columns), sheet.height * sheet.width)
        for row in rows:
            for column in columns:
                grid[row][column] = grid[rows[0]][columns[0]]
                if column != columns[0]:
                    merged.add((row, column))
    table = table_in(grid, frozenset(merged))
    table.sheet = sheet.name
    # A cover sheet, which is one column of sentences, is not the table that is meant by default.
    table.is_layout = table.width == 1 and all(
        str(cell).count(" ") > 1 for (cell,) in table.header + table.rows
    )
    return table


def _value(cell: Any) -> Any:
    if type(cell) is str:
        return cell.strip() or None
    if type(cell) is float:
        if cell.is_integer() and abs(cell) <= 2**53:
            return int(cell)
        is_short = -1e9 < cell < 1e9 and round(cell * 1e6) / 1e6 == cell  # quicker to tell than to round
        return cell if is_short else float(f"{cell:.15g}")  # spreadsheets keep 15 digits; the rest is noise
    if type(cell) is CellError:
        return cell.value
    return str(cell) if type(cell) in (time, timedelta) else cell
