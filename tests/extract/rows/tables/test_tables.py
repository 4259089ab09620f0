import gzip
import io
import zipfile
from datetime import date
from unittest.mock import Mock

import openpyxl
import pytest
import turbohtml

from tests.support.growth import processor_seconds
from tests.support.site import Reply, links
from tests.support.tables import SEVERAL, extract, grid, ods, table, xls, xlsx, zip_bomb
from webscraper_node import ConfigError, RunError
from webscraper_node.extract.crawl_links import WithLinks
from webscraper_node.extract.next_page import NextLink, WithPaging
from webscraper_node.extract.rows.tables.extractor import TableExtractor
from webscraper_node.model.values import Problem, Request, Response, Task
from webscraper_node.text.criteria import parse_criteria


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            ["<th rowspan=2>Name<th colspan=2>Price", "<th>Low<th>High", "<td>a<td>1<td>2"],
            [["Name", "Price Low", "Price High"], ["a", "1", "2"]],
        ),
        (["<th rowspan=2>Key<th>B", "<td>1", "<td>k<td>2"], [["Key", "B"], ["Key", "1"], ["k", "2"]]),
        (
            ["<th>a<th>A<th><th>a_2<th>_url", "<td>1<td>2<td>3<td>4<td>5"],
            [["a", "A_3", "column_3", "a_2", "_url_2"], ["1", "2", "3", "4", "5"]],
        ),
        (
            ["<th>a<th>b", "<td rowspan=2>x<td>1", "<td>2", "<td>y"],
            [["a", "b"], ["x", "1"], ["x", "2"], ["y", None]],
        ),
        (
            [
                "<th>a<th>b<th>c",
                '<td><span style="display:none">0017</span>17 km<td>15<br>40<td>10<sup>2</sup>',
            ],
            [["a", "b", "c"], ["17 km", "15\n40", "10^2"]],
        ),
        (
            ["<th colspan=2>Title", "<td><td>", "<th>a<th>b", "<td>1<td>2", "<th>a<th>b", "<td>3<td>4"],
            [["a", "b"], ["1", "2"], ["3", "4"]],
        ),
        (
            ["<th>Born<td>1950", "<th>Died<td>2020"],
            [["column_1", "column_2"], ["Born", "1950"], ["Died", "2020"]],
        ),
        (["<td><td><b>2025</b>", "<td>Sales<td>7"], [["column_1", "2025"], ["Sales", "7"]]),
        (["<td>Item<td>Price", "<td>tea<td>7"], [["Item", "Price"], ["tea", "7"]]),
        (
            ["<td>Colour<td>red", "<td>Size<td>big"],
            [["column_1", "column_2"], ["Colour", "red"], ["Size", "big"]],
        ),
        (
            ["<td colspan=2><b>Rates</b>", "<td><h4>a</h4><td><b><b>b</b></b>", "<td>x<td>y"],
            [["a", "b"], ["x", "y"]],
        ),
        (
            ["<td><b>a</b><td><b>b</b>", "<td><b>x</b><td><b>y</b>"],
            [["column_1", "column_2"], ["a", "b"], ["x", "y"]],
        ),
        (["<td>tea<td>n/a", "<td>jam<td>7"], [["column_1", "column_2"], ["tea", "n/a"], ["jam", "7"]]),
        (
            ["<td><td colspan=2><b>Price</b>", "<td><td><b>Low</b><td><b>High</b>", "<td>a<td>1<td>2"],
            [["column_1", "Price Low", "Price High"], ["a", "1", "2"]],
        ),
        (["<th>a<th>b", "<th>x<th>y", "<th>z<th>w"], [["a", "b"], ["x", "y"], ["z", "w"]]),
        (
            ["<th>a<th>b", "<td><img alt=yes src=t.png><td><select><option>S<option selected>M</select>"],
            [["a", "b"], ["yes", "M"]],
        ),
    ],
)
def test_an_html_table_is_read_as_a_browser_shows_it(rows, expected):
    assert grid(table(*rows)) == expected


def test_footers_come_only_on_request():
    html = "<table><tfoot><tr><td>Total<td>3</tfoot><thead><tr><td>a<td>b</thead><tr><td>x<td>3</table>"
    assert grid(html)[1:] == [["x", "3"]]
    assert grid(html, footers=True)[1:] == [["x", "3"], ["Total", "3"]]


def test_a_table_inside_a_layout_table_is_a_candidate_of_its_own():
    html = table(f"<td>Menu<td>{table('<th>a', '<td>1', '<td>2')}")
    assert grid(html) == grid(html, "tableindex=2") == grid(html, "columnname=a") == [["a"], ["1"], ["2"]]
    assert grid(html, "tablenumber=1")[1:] == [["Menu", None]]


@pytest.mark.parametrize(
    ("criteria", "first"),
    [
        ("", "1"),
        ("columnname=RevenueEst", "2"),
        (" ColumnName = revenue  est && columnname=Month ", "3"),
        ("columnnameregex=^rev.*t$", "2"),
        ("tableindex=3", "3"),
        ("caption=outlook", "2"),
        ("selector=#late", "3"),
        ("columnname=Plain", "4"),
    ],
)
def test_criteria_pick_the_first_table_for_which_all_terms_hold(criteria, first):
    assert grid(SEVERAL, criteria)[1][0] == first


def test_criteria_skip_rows_fill_blanks_and_drop_columns():
    text = "Group,Item,Low,High\nunits,,kg,kg\nA,x,1,2\n,y,3,4\n"
    criteria = "skiprowcount=1 && copywhenblank=group && excludecolumns=Low, High"
    assert grid(text, criteria) == [["Group", "Item"], ["A", "x"], ["A", "y"]]


@pytest.mark.parametrize(
    "criteria",
    [
        "colour=red",
        "tableindex=0",
        "columnnameregex=(",
        "columnnameregex=(?a)(?u)",
        "selector=a[",
        "Price",
        "header_rows=-1",
        "header_rows=1 && header_rows=2",
        "row_names=2",
    ],
)
def test_a_bad_term_is_a_configuration_error(project, criteria):
    with pytest.raises(ConfigError, match=r"output\.criteria"):
        project.node(["http://127.0.0.1/"], output={"format": "table", "criteria": criteria})


CLEAN = [["name", "note", "price"], ["Café, black", "two\nlines", "1.5"], ["tea", None, "2"]]
CSV = 'name,note,price\n"Café, black","two\nlines",1.5\ntea,,2\n'


@pytest.mark.parametrize(
    "body",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("utf-16"),
        gzip.compress(CSV.encode()),
        'Price list, autumn\n\nname;note;price\n;;\nCafé, black;"two\nlines";1.5\n\ntea;;2\n\n',
        'sep=|\nname|note|price|\nCafé, black|"two\nlines"|1.5|\ntea||2|\n',
        '\tPrice list\n\tname\tnote\tprice\n\tCafé, black\t"two\nlines"\t1.5\n\ttea\t\t2\n\nSource: the shop\n',
        f"Report,,\nExported:,2026-01-02,\n,,\n{CSV}",
        CSV.replace("name,note,price", "name, note, price").replace("tea", "name,note,price\ntea"),
        xlsx(one=[["Price list"], [], *([None, *row] for row in CLEAN)], merges=["A1:D1"]),
        f"```csv\n{CSV}```\n",
        f"{CSV}\n```".replace("\n", "\r\n"),
        '| name | note | price |\n|---|:---|---:|\n| Café, black | "two\nlines"| 1.5 |\n| tea | | 2 |\n',
        CSV.replace("é, ", "e\u0301,\xa0"),
        xls(CLEAN),
        ods(CLEAN),
    ],
    ids=range(16),
)
def test_a_file_as_people_save_it_gives_the_rows_of_the_clean_one(body):
    assert grid(body, content_type="text/html") == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1,5;2,5\n3,5;4\n", [["a", "b"], ["1,5", "2,5"], ["3,5", "4"]]),
        ("price\n1,5\n2,5\n", [["price"], ["1,5"], ["2,5"]]),
        ("name\nMMM\nSmith, J\nBA\n", [["name"], ["MMM"], ["Smith, J"], ["BA"]]),
        ("My portfolio\n\nsymbol\nMMM\nBA\n", [["symbol"], ["MMM"], ["BA"]]),
        ("# Exported: today\nsymbol\nMMM\n", [["symbol"], ["MMM"]]),
        ('My portfolio\n""\nsymbol\nMMM\n', [["symbol"], ["MMM"]]),
        ("name\nx\ty\nz\nw\n", [["name"], ["x\ty"], ["z"], ["w"]]),
        ("# of items\nfew\nmany\n", [["# of items"], ["few"], ["many"]]),
        ("```\nsymbol\nMMM\n```", [["symbol"], ["MMM"]]),
        ("ID;Part\nC;X\n", [["ID", "Part"], ["C", "X"]]),
        ("1,2\n3,4\n", [["column_1", "column_2"], ["1", "2"], ["3", "4"]]),
        ("Country,2025,2026\nNO,1,2\n", [["Country", "2025", "2026"], ["NO", "1", "2"]]),
        (",a\nx,1\ny,2\n", [["column_1", "a"], ["x", "1"], ["y", "2"]]),
        ("a,b\n1,2\n3,4,5\n", [["a", "b", "column_3"], ["1", "2", None], ["3", "4", "5"]]),
        ("a,b\nx,y\nz,w,v\n", [["a", "b", "column_3"], ["x", "y", None], ["z", "w", "v"]]),
        (
            "Item,Price,\nname,low,high\na,1,2\nb,3,4",
            [["Item name", "Price low", "Price high"], ["a", "1", "2"], ["b", "3", "4"]],
        ),
        ('Prices, May\n\na|b\n"x"|1,5\n1,5|2\n2,5|3', [["a", "b"], ["x", "1,5"], ["1,5", "2"], ["2,5", "3"]]),
        ("a,b\nx,\ny,\n", [["a", "b"], ["x", None], ["y", None]]),
        ('size\tname\n"12\tpipe\n3\ttap\n', [["size", "name"], ['"12', "pipe"], ["3", "tap"]]),
        ("a     b c\n1     2\n", [["a", "b c"], ["1", "2"]]),
    ],
)
def test_awkward_delimited_text(text, expected):
    assert grid(text) == expected


def test_each_sheet_is_a_candidate_and_merged_headers_are_joined():
    book = xlsx(hidden=[["h"], [0]], first=[["a"], [1]], second=[["b"], [0.1 + 0.2], [date(2026, 1, 2)]])
    assert (grid(book), grid(book, "sheet=Hidden")) == ([["a"], [1]], [["h"], [0]])
    assert grid(book, "columnname=b") == grid(book, "tableindex=2") == [["b"], [0.3], [date(2026, 1, 2)]]
    book = xlsx(
        one=[["Name", "Price", None], [None, "Low", "High"], ["a", 1, 2], ["b", 3, 4]],
        merges=["A1:A2", "B1:C1"],
    )
    assert grid(book)[:2] == [["Name", "Price Low", "Price High"], ["a", 1, 2]]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('a,b\n"open,1\nx,2\ny,3\n', "bad_table"),
        (xlsx(one=[["a"]])[:-40], "bad_table"),
        ('ID;PCALCOOO32\r\nC;X1;Y1;K"a"\r\nC;X1;Y2;K1\r\nE', "bad_table"),
        (
            '<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?><Workbook xmlns="x"><Table>',
            "bad_table",
        ),
        (zip_bomb(), "too_large"),
        (table("<td colspan=1000 rowspan=0>x" * 20, *[""] * 2000), "too_large"),
    ],
    ids=["open quote", "cut short", "SYLK", "Excel 2003 XML", "zip bomb", "span bomb"],
)
def test_a_damaged_or_vast_table_is_a_failure(body, reason):
    result = extract(body)
    assert isinstance(result, Problem)
    assert result.reason == reason


CODES = [
    ["zip", "region", "id", "price"],
    ["00730", "NA", "12345678901234567890", "1234.5"],
    ["10001", "EU", "1", "7"],
]


@pytest.mark.parametrize(
    "body",
    [
        table("<th>" + "<th>".join(CODES[0]), *("<td>" + "<td>".join(row) for row in CODES[1:])),
        "\n".join(map(",".join, CODES)),
        xlsx(one=[CODES[0], [*CODES[1][:3], 1234.5], [10001, "EU", 1, 7]]),
    ],
    ids=["html", "csv", "xlsx"],
)
def test_codes_are_unchanged_and_numbers_typed(project, site, body):
    result = project.run(site.serve({"/": Reply(body, content_type=None)}), output={"format": "table"})
    assert list(result.report.columns) == [*CODES[0], "_url", "_row", "_fetched_at"]
    assert [list(record.values())[:6] for record in result.records] == [
        [*CODES[1][:3], 1234.5, site.url(), 0],
        [*CODES[2][:3], 7.0, site.url(), 1],
    ]


def test_cells_are_the_untyped_grid_of_a_local_file(project):
    (project.folder / "t.tsv").write_text("a\tb\n1.50\t\n")
    result = project.run(["file:t.tsv"], output={"format": "table", "layout": "cells"})
    assert [list(record.values())[:3] for record in result.records] == [[0, 0, "1.50"], [0, 1, ""]]


def test_a_page_without_the_table_lists_those_it_has(project, site):
    urls = site.serve({"/": SEVERAL})
    with pytest.raises(RunError, match=r"table 2 'Sales outlook', 1 rows: Revenue Est, Year"):
        project.run(urls, output={"format": "table", "criteria": "columnname=Profit"}, expect={})


def test_a_crawl_goes_on_through_pages_without_the_table(project, site):
    site.serve({"/": links("/a.html", "/b.csv"), "/a.html": table("<th>n<th>a", "<td>1<td>x")})
    site["/b.csv"] = Reply("b,n\ny,2.5", content_type="text/csv")
    result = project.run([site.url()], "recursive", output={"format": "table"})
    assert [(r["n"], r["a"], r["b"]) for r in result.records] == [(1, "x", None), (2.5, None, "y")]
    assert result.reason(site.url()) == "no_table"


def test_a_preview_of_rows_fetches_few_pages_and_says_why_a_column_is_text(project, site):
    urls = site.serve({f"/{n}": table("<th>day<th>n", *[f"<td>03/04/2026<td>{n}"] * 6) for n in range(30)})
    sample = project.preview(urls, output={"format": "table"})
    assert (len(sample.records), sorted(site.paths), list(sample.notes)) == (10, ["/0", "/1"], ["day"])
    sample = project.preview(urls, output={"format": "table"}, preview={"sampling": "random", "seed": 1})
    assert len({record["n"] for record in sample.records}) > 2


def test_an_empty_table_still_has_its_columns(project, site):
    report = project.run(site.serve({"/": table("<th>a<th>b")}), output={"format": "table"}).report
    assert list(report.columns)[:2] == ["a", "b"]


def far_ods(rows, columns):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = f'<table:table-cell table:number-columns-repeated="{columns}"/>'
    empty = f'<table:table-row table:number-rows-repeated="{rows}">{gap}</table:table-row>'
    with (
        zipfile.ZipFile(io.BytesIO(ods([["a"], [1]]))) as old,
        zipfile.ZipFile(data := io.BytesIO(), "w") as new,
    ):
        more = f"{empty}<table:table-row>{gap}{cell}</table:table-row></table:table>".encode()
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</table:table>", more))
    return data.getvalue()


def far_xlsx(place, value):
    book = openpyxl.load_workbook(io.BytesIO(xlsx(one=[["a"], [1]])))
    book.active[place] = value
    book.active[place].number_format = "0.00"
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("book", "reach"),
    [
        (far_xlsx("XFD1048576", 1), "row 1,048,576 and column 16,384"),
        (far_xlsx("CV900000", "x"), "row 900,000 and column 100"),
        (far_ods(899_997, 99), "row 900,000 and column 100"),
    ],
    ids=["last cell", "within calamine's limit", "ods"],
)
def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_read(book, reach, monkeypatch):
    monkeypatch.setattr("webscraper_node.extract.rows.tables.workbook.CalamineWorkbook", None)
    result = extract(book)
    assert (result.reason, reach in result.detail) == ("too_large", True)


def test_a_formatted_but_empty_cell_far_away_does_no_harm():
    assert grid(far_xlsx("XFD1048576", None)) == [["a"], [1]]


def test_a_cover_sheet_is_not_the_default():
    cover = [["Exported from the shop"], ["Prices include all taxes"]]
    assert grid(xlsx(cover=cover, data=[["a"], [1]], other=[["b", "c"], [2, 3]])) == [["a"], [1]]


@pytest.mark.parametrize(
    "wrapper", [WithLinks, lambda inner: WithPaging(inner, NextLink(None), None, False, None)]
)
def test_a_page_is_parsed_once_for_its_rows_and_its_hidden_links(wrapper, monkeypatch):
    parses = Mock(wraps=turbohtml.parse)
    monkeypatch.setattr(turbohtml, "parse", parses)
    body = table("<th>a", "<td>1") + "<a hidden rel=next href=2>more</a>"
    response = Response("http://site.test/", 200, {"content-type": "text/html"}, body.encode(), None)
    extractor = wrapper(TableExtractor(parse_criteria(""), False, False, 1 << 20))
    result = extractor.extract(Task(Request("")), response)
    assert (result.records[0]["a"], parses.call_count) == ("1", 1)
    assert "http://site.test/2" in (*result.links, result.next_page)


def test_a_crawl_reads_a_gzipped_page_that_is_labelled_as_html(project, site):
    urls = site.serve({"/": Reply(gzip.compress(table("<th>a", "<td>1").encode()))})
    assert project.run(urls, "recursive", output={"format": "table"}).column("a") == [1]


def test_formulas_without_values_are_told_from_an_empty_column():
    reason, detail = extract(xlsx(one=[["a", "twice"], [1, "=2*A2"]])).note
    assert (reason, detail.startswith("twice came out empty")) == ("uncomputed", True)
    assert not extract(xlsx(one=[["a", "twice"], [1, None]])).note


@pytest.mark.parametrize("piece", ["<span>green</span> ", "<span></span>"])
def test_the_time_for_a_cell_grows_no_faster_than_its_elements(piece):
    def seconds(count):
        body = table("<th>Name<th>Tags", "<td>Tea<td>" + piece * count)
        return processor_seconds(lambda: grid(body, content_type="text/html"))

    assert seconds(8000) < 24 * seconds(1000)
