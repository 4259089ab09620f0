import io
import zipfile

import openpyxl
import pytest
import xlwt
from odf import number, style
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from tests.support.tables import SEVERAL, extract, grid, table, xlsx


@pytest.mark.parametrize(
    "cell", ['"<table><tr><td>x</td></tr></table>"', "see <table> here", '"<p>a, b\n<table>\n<tr><td>x"']
)
def test_a_csv_with_markup_in_a_cell_is_a_csv(cell):
    assert grid(f"id,text\n1,{cell}\n2,b", content_type="text/html")[:2] == [
        ["id", "text"],
        ["1", cell.strip('"')],
    ]


@pytest.mark.parametrize("start", ["Warning: x, y in a.php\n", "Hello, world ", "a\nb\nc\n"])
def test_a_page_with_text_above_its_markup_is_a_page(start):
    assert grid(start + table("<th>a", "<td>1, 2"), content_type="text/html") == [["a"], ["1, 2"]]


def test_a_table_in_a_comment_comes_after_those_that_are_shown():
    html = f"<div id=late><!-- {table('<th>b', '<td>2')} --></div>"
    assert (grid(html), extract(html).note[0]) == ([["b"], ["2"]], "commented_out")
    html += table("<th>a", "<td>1")
    assert (grid(html), extract(html).note) == ([["a"], ["1"]], ())
    assert (
        grid(html, "columnname=b")
        == grid(html, "selector=#late")
        == grid(html, "tableindex=2")
        == [["b"], ["2"]]
    )
    assert grid(f"<!-- {table('<th>a', '<td>old')} -->{table('<th>a')}") == [["a"]]


def test_roles_mark_a_table_too():
    def row(role, *texts):
        return (
            f"<div role=row><div>{''.join(f'<span role={role}>{text}</span>' for text in texts)}</div></div>"
        )

    rows = (
        row("columnheader", "a", "b")
        + f"<div role=rowgroup>{row('cell', 'x', 'y')}{row('gridcell', 'z')}</div>"
    )
    html = f"<h2>Teas</h2><div role=table>{rows}</div>"
    assert grid(html) == grid(html, "caption=teas") == [["a", "b"], ["x", "y"], ["z", None]]


@pytest.mark.parametrize(
    "body", [table("<th>a<th>b"), "a,b\n", table("<th>a<th>b", "<td colspan=2>No results")]
)
def test_a_table_with_only_its_header_is_an_answer_without_rows(project, site, body):
    urls = site.serve({"/empty": body, "/full": table("<th>c", "<td>1")})
    result = project.run(urls, output={"format": "table"})
    assert (result.reason(urls[0]), grid(body)) == ("empty_table", [["a", "b"]])


def test_the_other_tables_that_match_are_named():
    assert extract(SEVERAL, "columnname=Revenue Est").note == (
        "other_tables",
        "table 2 was read; these match too: table 3: Revenue Est, Month",
    )
    assert not extract(SEVERAL, "columnname=Month").note
    book = xlsx(May=[["a"], [1]], June=[["a"], [2]], Empty=[])
    assert extract(book).note[1].endswith("too: table 2 'June': a")
    large = xlsx(May=[["a"], *[[1]] * 1001], June=[["a"], [2]])
    assert extract(large).note[1].endswith("too: table 2 'June'")


def test_a_workbook_whose_zip_headers_differ_from_its_directory_is_read():
    data = bytearray(xlsx(one=[["a"], [1]]))
    for part in zipfile.ZipFile(io.BytesIO(data)).infolist():
        data[part.header_offset + 10] ^= 5  # the time
    assert grid(bytes(data)) == [["a"], [1]]


def protected_ods():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:file-entry><manifest:encryption-data/>")
        archive.writestr("content.xml", bytes(range(256)))
    return data.getvalue()


def protected_xlsx():
    """It is an old Office container, with the encrypted archive as its stream."""
    book = xlwt.Workbook()
    book.add_sheet("one")
    book.save(data := io.BytesIO())
    old, new = (f"{name}\0".encode("utf-16-le").ljust(64, b"\0") for name in ("Workbook", "EncryptedPackage"))
    return data.getvalue().replace(old + b"\x12", new + b"\x22")


@pytest.mark.parametrize("make", [protected_xlsx, protected_ods])
def test_a_workbook_with_a_password_is_named_as_protected(make):
    assert "protected by a password" in extract(make()).detail


def padded_xlsx():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(other=[], one=[[], [None, "zip", "n"], [None, 730, 730]])))
    book["one"]["B3"].number_format = "00000"
    book.save(data := io.BytesIO())
    return data.getvalue()


def padded_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("one")
    for column, (name, number_format) in enumerate([("zip", "00000"), ("n", "0")], 1):
        sheet.write(1, column, name)
        sheet.write(2, column, 730, xlwt.easyxf(num_format_str=number_format))
    book.save(data := io.BytesIO())
    return data.getvalue()


def padded_ods():
    book = OpenDocumentSpreadsheet()
    book.styles.addElement(digits := number.NumberStyle(name="digits"))
    digits.addElement(number.Number(minintegerdigits=5))
    book.styles.addElement(style.Style(name="zip", family="table-cell", datastylename="digits"))
    book.spreadsheet.addElement(sheet := Table(name="one"))
    figure = {"valuetype": "float", "value": 730}
    for texts, settings in ((["zip", "n"], {"valuetype": "string"}), (["00730", "730"], figure)):
        sheet.addElement(row := TableRow())
        row.addElement(TableCell(numbercolumnsrepeated=2))
        for text in texts:
            row.addElement(cell := TableCell(**settings))
            cell.addElement(P(text=text))
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize("make", [padded_xlsx, padded_xls, padded_ods])
def test_a_workbook_keeps_the_leading_zeros_that_it_shows(make):
    assert grid(make()) == [["zip", "n"], ["00730", 730]]


def test_a_formula_that_only_guards_a_code_gives_the_code():
    assert grid('a,b,c\n="0042","=""007""",=A1') == [["a", "b", "c"], ["0042", "007", "=A1"]]


@pytest.mark.parametrize(
    "header",
    [
        "<th>Item<th colspan=3>2025<th colspan=3>2026",
        "<td><b>Item</b><td colspan=2><b>2025</b><td><td colspan=2><b>2026</b><td>",
    ],
)
def test_the_pieces_of_an_amount_become_one_column(header):
    html = table(
        header,
        "<td>Sales<td>$<td>1,200<td><td>$<td>7<td>",
        "<td>Loss<td>$<td>(35<td>)<td colspan=2>12<td>%",
        "<td>Tax<td colspan=2>90<td><td><td>—<td>",
    )
    assert grid(html) == [
        ["Item", "2025", "2026"],
        ["Sales", "$1,200", "$7"],
        ["Loss", "$(35)", "12%"],
        ["Tax", "90", "—"],
    ]


def test_a_split_amount_is_negative_when_pinned(project, site):
    urls = site.serve({"/": table("<th>a<th colspan=3>net", "<td>x<td>$<td>(35<td>)", "<td>y<td>$<td>7<td>")})
    assert project.run(urls, output={"format": "table"}, columns={"net": "integer"}).column("net") == [-35, 7]


def test_columns_with_their_own_names_or_values_stay_apart():
    assert grid("currency,price\n$,5\n€,6")[1] == ["$", "5"]
    assert grid(table("<th>a<th colspan=2>b", "<td>x<td>1<td>2"))[1] == ["x", "1", "2"]
