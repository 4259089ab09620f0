"""Codes that a workbook stores as numbers and shows with leading zeros, such as 730 in the format `00000`.

calamine gives no formats, so they are looked up here, and only in a workbook that has one of this kind.
"""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from webscraper_node.extract.rows.tables.extent import column_number, pieces_of

_MASK = re.compile(r"0[0 -]*0")
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?=[^<>]*?\bs="(\d+)")[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"')
_XLS_FORMAT = re.compile(rb"\x1e\x04.{6}(?:\x0000|\x010\x000\x00)", re.DOTALL)  # a FORMAT record
_ODS_FORMAT = re.compile(rb'min-integer-digits="(?:[2-9]|\d\d)')


class PaddedCell(NamedTuple):
    row: int
    column: int
    mask: str


def padded_cells(data: bytes, archive: ZipFile | None, sheet: str) -> Iterator[PaddedCell]:
    if archive is None:
        return _in_xls(data, sheet)
    return _in_ods(archive, sheet) if "content.xml" in archive.namelist() else _in_xlsx(archive, sheet)


def with_zeros(value: Any, mask: str) -> Any:
    if type(value) is not int or value < 0:
        return value
    places = mask.count("0")
    digits = str(value).zfill(places)
    return digits[:-places] + mask.replace("0", "{}").format(*digits[-places:])


def _mask_of(number_format: str) -> str | None:
    mask = re.sub(r'[\\"]', "", number_format.partition(";")[0])
    return mask if _MASK.fullmatch(mask) else None


def _in_xlsx(archive: ZipFile, sheet: str) -> Iterator[PaddedCell]:
    def part(name: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(name)).findall(path) if name in archive.namelist() else []

    formats = part("xl/styles.xml", "{*}numFmts/{*}numFmt")
    masks = {each.get("numFmtId"): _mask_of(each.get("formatCode", "")) for each in formats}
    if not any(masks.values()):
        return
    styles = part("xl/styles.xml", "{*}cellXfs/{*}xf")
    by_style = {b"%d" % number: masks.get(style.get("numFmtId")) for number, style in enumerate(styles)}
    targets = {each.get("Id"): each.get("Target", "") for each in part("xl/_rels/workbook.xml.rels", "*")}
    for each in part("xl/workbook.xml", "{*}sheets/{*}sheet"):
        target = targets.get(_attribute(each, "id"), "")
        name = target[1:] if target.startswith("/") else f"xl/{target}"
        for piece in (
            pieces_of(archive, name) if each.get("name") == sheet and name in archive.namelist() else ()
        ):
            for style, letters, row in _XLSX_CELL.findall(piece):
                if mask := by_style.get(style):
                    yield PaddedCell(int(row) - 1, column_number(letters) - 1, mask)


def _in_xls(data: bytes, sheet: str) -> Iterator[PaddedCell]:
    if not _XLS_FORMAT.search(data):
        return
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        cells = book.sheet_by_name(sheet)
    except Exception as error:  # xlrd raises many kinds
        raise RuntimeError(f"its number formats are damaged: {error}") from None
    masks = {key: _mask_of(each.format_str or "") for key, each in book.format_map.items()}
    for row in range(cells.nrows):
        for column in range(cells.row_len(row)):
            if mask := masks.get(book.xf_list[cells.cell_xf_index(row, column)].format_key):
                yield PaddedCell(row, column, mask)


def _in_ods(archive: ZipFile, sheet: str) -> Iterator[PaddedCell]:
    """Each cell holds its text as it is shown."""
    parts = {"content.xml", "styles.xml"}.intersection(archive.namelist())
    if not any(_ODS_FORMAT.search(piece) for name in parts for piece in pieces_of(archive, name)):
        return
    name, row = None, 0
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag.endswith("}table"):
                name, row = _attribute(element, "name"), 0
            elif event == "end" and element.tag.endswith("}table-row"):
                height = int(_attribute(element, "number-rows-repeated") or 1)
                if name == sheet:
                    yield from _in_ods_row(element, range(row, row + height))
                row += height
                element.clear()


def _in_ods_row(cells: ElementTree.Element, rows: range) -> Iterator[PaddedCell]:
    column = 0
    for cell in cells:
        width = int(_attribute(cell, "number-columns-repeated") or 1)
        text = cell.findtext("{*}p") or ""
        if (
            text.startswith("0")
            and _attribute(cell, "value")
            and (mask := _mask_of(re.sub(r"\d", "0", text)))
        ):
            yield from (PaddedCell(row, at, mask) for row in rows for at in range(column, column + width))
        column += width


def _attribute(element: ElementTree.Element, name: str) -> str | None:
    """In whatever namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), None)
