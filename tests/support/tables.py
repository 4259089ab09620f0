"""Tables in each format, and what the extractor reads in them."""

import io
import zipfile

import openpyxl
import pandas as pd
import xlwt

from webscraper_node.extract.rows.tables.extractor import TableExtractor
from webscraper_node.model.values import Request, Response, Task
from webscraper_node.text.criteria import parse_criteria


def extract(body, criteria="", footers=False, content_type="application/octet-stream"):
    response = Response(
        "http://site.test/",
        200,
        {"content-type": content_type},
        body.encode() if isinstance(body, str) else body,
        None,
    )
    return TableExtractor(parse_criteria(criteria), False, footers, 1 << 20).extract(
        Task(Request("")), response
    )


def grid(*arguments, **options):
    """The names, and then the rows."""
    result = extract(*arguments, **options)
    return [list(result.names), *([record[name] for name in result.names] for record in result.records)]


def table(*rows, attributes=""):
    return f"<table {attributes}>" + "".join(f"<tr>{row}" for row in rows) + "</table>"


def xlsx(merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merges:
            sheet.merge_cells(cells)
    book.save(data := io.BytesIO())
    return data.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("one")
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(data := io.BytesIO())
    return data.getvalue()


def ods(rows):
    pd.DataFrame(rows[1:], columns=rows[0]).to_excel(data := io.BytesIO(), engine="odf", index=False)
    return data.getvalue()


SEVERAL = (
    table("<th>Earnings Est<th>Year", "<td>1<td>2026")
    + "<h2>Sales outlook</h2>"
    + table("<th>Revenue Est<th>Year", "<td>2<td>2026")
    + f"<div id=late>{table('<th>Revenue Est<th>Month', '<td>3<td>May')}</div>"
    + table("<td>Plain<td>Header", "<td>4<td>x", "<td>four<td>y")
)


def zip_bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * (20 << 20))
    return data.getvalue()


def archive(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        for name, body in members.items():
            packed.writestr(name, body)
    return data.getvalue()
