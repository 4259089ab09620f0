import pytest

from tests.support.tables import extract, grid, table, xlsx
from webscraper_node import RunError


def names_and_height(body, criteria=""):
    names, *rows = grid(body, criteria)
    return "|".join(names), len(rows)


@pytest.mark.parametrize(
    "text",
    [
        "AAPL,2026-01-02\nMSFT,2026-01-03\nIBM,2026-01-04",
        "Apple,2 Jan 2026\nShell,3 Jan 2026",
        "Ann,ann@example.test\nBob,bob@example.test",
        "Docs,https://example.test/a\nBlog,https://example.test/b",
        "Norway,2025,2026\nSweden,2023,2024",
        "Tea,1.2M,3K\nJam,900K,2M",
        "SKU-001,Tea\nSKU-002,Jam",
        "Tea,$1.50\nJam,$2.00",
        "Tea,1,5,8\nJam,7,2,3",
        "Tea,POA,5,9,7\nJam,12,8,2,3\nOil,3,1,4,1",
    ],
)
def test_a_first_row_like_the_others_is_data(text):
    names, *rows = grid(text)
    assert (names[0], len(rows)) == ("column_1", len(text.splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        "tenor,1M,3M,6M\nUSD,4.1,4.2,4.3\nEUR,2.1,2.2,2.4",
        "day,1Y,2Y,10Y\n2026-01-02,4.1,4.2,4.3",
        "Area,0-14,15-64,65+\nNorth,10,20,5\nSouth,11,30,7",
        "Shop,2026-01-01,2026-01-02\nNorth,5,7\nSouth,1,2",
        "Tea,2025,2026\nSencha,1980,2010\nAssam,1875,1999",
        "size,10,20,30\nS,1.5,2.5,2.75\nM,2.5,3.5,3.75",
        "id,1,2,3\n7,4,9,6\n8,1,1,2",
        "0,1,2\n0.5,0.1,0.7\n0.2,0.9,0.4",
        "SYMBOL,NAME\nIBM,IBM\nBP,BP",
        "model,5%,50%,95%\na,1.2,2.5,9\nb,1.1,3,8",
        "Created by,Title\nAnn,Tea\nBob,Jam",
        "Copyright holder,Work\nAnn,Tea\nBob,Jam",
        "event,user\nlogin,ann\ncreated by admin,bob\nCopyright Criminals,cy",
        "event\nlogin\nOrder created on Monday",
        "first,last\nAnn,Lee\nBob,Ray",
        "What is the price that you paid?,Who\nPOA,Ann\n5,Bob\n7,Cy",
    ],
)
def test_a_first_row_unlike_the_others_is_the_header(text):
    first, *rest = text.splitlines()
    assert names_and_height(text) == (first.replace(",", "|"), len(rest))


@pytest.mark.parametrize(
    "text",
    [
        "Tea,POA,5\nJam,12,7\nOil,3,1",
        "AAPL\nMSFT\nIBM",
        "AAPL,\nMSFT,5\nIBM,6",
        "nm,400,410,425\n1,5,3,4\n2,7,1,9",
        "Ann,Paris\nBob,Paris\nCy,Rome",
    ],
)
def test_a_first_row_that_may_be_either_waits_for_header_rows(text):
    refusal, height = extract(text), len(text.splitlines())
    assert (refusal.reason, "header_rows=1" in refusal.detail) == ("unclear_table", True)
    assert names_and_height(text, "header_rows=0")[1] == height
    assert names_and_height(text, "header_rows=1")[1] == height - 1
    assert names_and_height(text, f"columnname={text.split()[0].split(',')[0]}")[1] == height - 1


def test_an_unclear_header_stops_the_run(project, site):
    urls = site.serve({"/a": "name\nAcme\nBolt", "/b": "AAPL\nMSFT\nIBM"})
    with pytest.raises(RunError, match="header_rows"):
        project.run(urls, output={"format": "table"})


@pytest.mark.parametrize(
    "first",
    ["Widget,POA,4,ask first", "Widget,on request,sold out,new", "Widget,POA,POA,", ",POA,,", "Widget,,,ask"],
)
@pytest.mark.parametrize("remark", ["", "old"])
def test_an_odd_first_row_of_data_is_kept(first, remark):
    text = f"name,price,stock,\n{first}\nBolt,12,5,{remark}\nNut,3,9,{remark}\nPin,4,1,"
    assert names_and_height(text)[1] == 4


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Region,Sales,Sales\n,2025,2026", "Region|Sales 2025|Sales 2026"),
        ("Region,Sales,\n,Q1,Q2", "Region|Sales Q1|Sales Q2"),
        (",2025,2025\nRegion,Q1,Q2", "Region|2025 Q1|2025 Q2"),
        ("Region,Price,Price\nRegion,Low,High", "Region|Price Low|Price High"),
        (",Unit,Total\nRegion,price,cost", "Region|Unit price|Total cost"),
        ("Sales,Gross,Net\nregion,sales,profit", "Sales region|Gross sales|Net profit"),
        (",A,A\n,x,y\nregion,,", "region|A x|A y"),
        ("Prices for May,Made by the shop,\nRegion,Low,High", "Region|Low|High"),
        (
            "This report lists the prices,and it is made each day,by the shop\nRegion,Low,High",
            "Region|Low|High",
        ),
        ("Sales report, by region, in euros\nRegion,Low,High", "Region|Low|High"),
        ("Lots of people,,some notes\nRegion,Low,High", "Region|Low|High"),
        ("at,the,\n,top,\nRegion,Low,High", "Region|Low|High"),
        ("Station,Oslo\nHeight,94\nRegion,Low,High", "Region|Low|High"),
        ("Station,Oslo\nYear,2026\nHeight,94\n\nRegion,Low,High", "Region|Low|High"),
        ("# made by a script, version 2, in May\nRegion,Low,High", "Region|Low|High"),
    ],
)
@pytest.mark.parametrize("is_workbook", [False, True])
def test_what_stands_above_the_data_is_told_apart(top, names, is_workbook):
    text = f"{top}\nNorth,10,25\nSouth,7,12\nEast,30,31"
    body = xlsx(one=[line.split(",") for line in text.splitlines()]) if is_workbook else text
    assert names_and_height(body) == (names, 3)


def test_groups_of_columns_are_joined_where_the_names_need_them():
    text = ",2025,,2026,\nRegion,Q1,Q2,Q1,Q2\nNorth,1,7,3,4\nSouth,5,2,9,1"
    assert names_and_height(text) == ("Region|2025 Q1|2025 Q2|2026 Q1|2026 Q2", 2)
    text = "Price,,Volume,\nlow,high,buy,sell\n1,7,3,4\n5,2,9,1"
    assert names_and_height(text) == ("low|high|buy|sell", 2)
    assert names_and_height(text, "header_rows=2") == ("Price low|Price high|Volume buy|Volume sell", 2)


def test_header_rows_counts_from_below_the_titles():
    text = "Our staff\n\nWho,Where\nfirst,town\nAnn,Oslo"
    assert names_and_height(text, "header_rows=2") == ("Who first|Where town", 1)
    assert names_and_height(table("<th>a<th>b", "<td>x<td>y"), "header_rows=0")[1] == 2


@pytest.mark.parametrize(
    "text",
    [
        '"mpg","cyl"\n"Mazda",21,6\n"Fiat",32.4,4',
        '"mpg" "cyl"\n"1" 21 6\n"2" 32.4 4',
        "mpg\tcyl\n1\t21\tsix\n2\t32.4\tfour",
    ],
)
def test_a_header_that_is_one_cell_short_leaves_the_first_column_unnamed(text):
    assert names_and_height(text) == ("column_1|mpg|cyl", 2)


def test_a_short_header_that_may_lack_its_last_name_waits_for_row_names():
    text = "a,b\nz,w,v\nq,r,s"
    assert "row_names=true" in extract(text).detail
    assert grid(text, "row_names=true")[0] == ["column_1", "a", "b"]
    assert grid(text, "row_names=false")[0] == ["a", "b", "column_3"]
    assert grid("a,b\nz,1,\nq,2,")[0] == ["a", "b"]
    assert grid("name,price\nTea,1,new\nJam,2,old")[0] == ["name", "price", "column_3"]


@pytest.mark.parametrize("header", ["Company name", "Firms that we watch", "tea"])
@pytest.mark.parametrize("gap", range(5))
def test_an_empty_cell_in_a_single_column_costs_no_row(header, gap):
    values = ["Acme Corp", "Bolt", "Crux Ltd", "Dyna", "Echo"]
    for empty, expected in (("", values), ('""', [*values[:gap], None, *values[gap:]])):
        text = "\n".join([header, *values[:gap], empty, *values[gap:]])
        assert grid(text) == [[header], *([value] for value in expected)]


@pytest.mark.parametrize("cell", ["<td>{}", "<td>x{}y"])
@pytest.mark.parametrize("header", ["<th>name<th>n", "<td>name<td>n"])
@pytest.mark.parametrize(("start", "end"), [("", ""), ("", "<tbody>"), ("</thead><tfoot>", "")])
def test_a_section_that_is_never_closed_keeps_its_rows(header, cell, start, end):
    rows = [f"<tr><td>Tea {letter}{cell.format(ord(letter))}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    html = f"<table><thead><tr>{header}{start}{''.join(rows[:-1])}{end}{rows[-1]}</table>"
    assert names_and_height(html) == ("name|n", 26)


def test_an_empty_header_that_is_never_closed_takes_no_row():
    assert names_and_height("<table><thead><tr><th><th><tr><td>a<td>b<tr><td>c<td>d")[1] == 2


def test_prose_in_cells_above_a_marked_header_is_a_title():
    html = table("<td>Prices as of today<td>", "<th>name<th>n", "<td>x<td>1")
    assert (names_and_height(html), extract(html).note[0]) == (("name|n", 1), "text_left_out")
