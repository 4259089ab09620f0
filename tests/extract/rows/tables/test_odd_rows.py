import pytest

from tests.support.site import json_reply
from tests.support.tables import extract, grid, table, xlsx
from webscraper_node import ConfigError

HEADER, DATA = "tea;origin;tins;price\n", "Sencha;Japan;12;1.200,50\nAssam;India;30;7,25\n"
CLEAN = grid(HEADER + DATA)


@pytest.mark.parametrize(
    "rows",
    [
        DATA + "Total;;42;1.207,75",
        DATA + "GRAND TOTAL:;-;42;603,88",
        DATA + "Summe;;9000;9000",
        DATA + ";Total (2 teas);42;",
        DATA + ";;42;1.207,75",
        DATA + "Subtotal;;42;\nTotal;;42;",
        DATA.replace("Assam", "Subtotal;;12;\nAssam"),
        ";;-;$\n" + DATA,
        "unit;;pcs;EUR/kg\n" + DATA,
        "(name);[country];(000s);(€ per kg)\n" + DATA,
    ],
)
def test_totals_and_units_are_left_out_and_told(rows):
    assert grid(HEADER + rows) == CLEAN
    assert extract(HEADER + rows).note[0] == "row_left_out"
    assert len(grid(HEADER + rows, "skiprowcount=0", footers=True)) == 1 + len(rows.splitlines())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("company,staff\nShell,90\nEni,30\nTotal,100", "doubtful_row"),
        ("company,year\nShell,2026\nTotal,2026", "doubtful_row"),
        ("company\nShell\nTotal", "doubtful_row"),
        ("area,part,n\nx,a,1\ny,b,2\nTotal,all of it,3", "doubtful_row"),
        ("item,mass\nas weighed,kg\na,1\nb,2", "doubtful_row"),
        ("company,country,staff\nShell,UK,90\nEni,Italy,30\nTotal,France,100", None),
        ("item,2026\nCash,1\nStock,2\nTotal assets,3", None),
        ("item,mass\na,n/a\nb,1\nc,2", None),
        ("item,unit\n,kg\nb,m", None),
        ("a,b\n1,1\n2,2\n,3", None),
    ],
)
def test_a_row_that_may_be_data_stays(text, reason):
    result = extract(text)
    assert (len(result.records), next(iter(result.note), None)) == (text.count("\n"), reason)


def test_skipping_the_units_by_number_skips_no_more():
    assert grid(f"{HEADER};;pcs;EUR\n{DATA}", "skiprowcount=1") == CLEAN


@pytest.mark.parametrize(
    "body",
    [
        xlsx(one=[["tea", "origin", "kg"], ["a", "x", 0.1], ["b", "y", 0.2], ["Total", None, 0.3]]),
        table(
            "<th>tea<th>origin<th>kg", "<td>a<td>x<td>0.1", "<td>b<td>y<td>0.2", "<td colspan=2>Total<td>9"
        ),
    ],
    ids=["xlsx", "html"],
)
def test_a_run_warns_of_the_totals_on_its_last_page_and_cells_keep_them(project, site, body):
    urls, paging = site.serve({"/": body}), {"paging": {"method": "next_link"}}
    result = project.run(urls, source=paging, output={"format": "table"})
    assert (result.column("kg"), result.reason(site.url())) == ([0.1, 0.2], "no_next_link")
    assert "left out as totals: 'Total | " in result.report.warnings()[0]
    assert "no link to a next one" in result.line(site.url())["detail"]
    assert "Total" in project.run(urls, output={"format": "table", "layout": "cells"}).column("value")


def test_titles_and_notes_are_quoted_in_a_warning(project, site):
    urls = site.serve({"/": f"Price list\n\n{HEADER}{DATA}\nSource: the shop"})
    result = project.run(urls, output={"format": "table"})
    assert result.reason(site.url()) == "text_left_out"
    assert all(text in result.report.warnings()[0] for text in ("'Price list'", "'Source: the shop'"))


def poll(project, site, text):
    (project.folder / "teas.csv").write_text(text)
    site.fallback = json_reply({"a": 1})
    source = {"url": site.url("/{tea}"), "parameters": {"file": "teas.csv"}}
    return project.run(method="template", source=source, output={"format": "json"})


def test_only_the_data_of_a_parameter_file_becomes_requests(project, site):
    result = poll(project, site, f"```\n{HEADER}unit;;pcs;EUR\n{DATA}Total;;42;\n```")
    assert sorted(site.paths) == ["/Assam", "/Sencha"]
    assert [line["detail"] for line in result.ledger if line["reason"] == "not_a_parameter"] == [
        "teas.csv: left out as units: 'unit | pcs | EUR'. left out as totals: 'Total | 42'",
    ]


def test_a_last_parameter_that_may_be_totals_stops_the_run(project, site):
    with pytest.raises(ConfigError, match=r"teas\.csv: the row 'Total' may hold totals"):
        poll(project, site, "tea\nSencha\nTotal\n")
    assert site.paths == []
    assert poll(project, site, "tea\nTotal\nSencha\n").column("tea") == ["Total", "Sencha"]


@pytest.mark.parametrize(
    "last", ["Bank of America", "The Bank of New York Mellon Corp.", "3M", "Johnson & Johnson", "Total Gabon"]
)
@pytest.mark.parametrize("rest", [",", ""])
def test_a_name_below_an_empty_row_is_data(last, rest):
    result = extract(f"name,country\nApple,US\nShell,UK\n\n{last}{rest}\n")
    assert ([record["name"] for record in result.records], result.note) == (["Apple", "Shell", last], ())


def test_a_parameter_below_an_empty_row_is_requested(project, site):
    text = "tea,note\nSencha,x\n\n# black teas\nEarl Grey of London,\n"
    result = poll(project, site, text)
    assert result.column("tea") == ["Sencha", "Earl Grey of London"]
    assert "'# black teas'" in result.report.warnings()[0]


@pytest.mark.parametrize(
    "notes",
    [
        "__________\n© Statistics Office, 2026\n2026-01-02",
        "____,,\nStatistics Office,,\nJanuary 2, 2026",
        "© 2026 Acme, Inc.\n02.01.2026 / 10:15:00",
        "Note: figures are provisional",
        "Note: in euros, before tax,",
        "Source:,the shop,",
        "* provisional",
        "\nNotes:\n1. Rounded\n2. Estimated",
        "\nAll figures are rounded to the nearest unit.,,",
        "Generated on 2026-01-02,,",
        "(2 rows)",
        "Data as of 31 January 2026",
        "\nPrepared by Ann,,",
    ],
)
def test_notes_below_the_data_are_left_out_and_quoted(notes):
    clean = "name,price,stock\nTea,1.5,7\nJam,2.5,9\n"
    assert grid(clean + notes) == grid(clean)
    reason, detail = extract(clean + notes).note
    lines = [line.split(",")[0] for line in notes.split("\n") if line]
    assert (reason, [line for line in lines if line not in detail]) == ("text_left_out", [])
    assert len(grid(clean + notes, footers=True)) == 3 + len(lines)


@pytest.mark.parametrize(
    "last",
    ["# of stores,5,3", "Mission: Impossible,4,1", "Source code,3,2", "a jar of plum jam,,2", "Scone,,"],
)
def test_a_last_row_that_fits_its_columns_is_data(last):
    assert grid(f"name,price,stock\nTea,1.5,7\nJam,2,9\n{last}")[-1][0] == last.split(",")[0]


def test_the_rows_that_a_page_marks_as_no_data_are_quoted():
    html = "<table><tr><th colspan=2>Teas<tr><th>a<th>b<tr><td>x<td>3<tr><th>a<th>b<tfoot><tr><td>All<td>3"
    assert all(text in extract(html).note[1] for text in ("'Teas'", "'a | b'", "'All | 3'"))


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ('"5" pot', '"5" pot'),
        ('"a "big" pot"', 'a "big" pot'),
        (r'"a \"big\", red pot"', 'a "big", red pot'),
        (r'"C:\tea\"', "C:\\tea\\"),
    ],
)
def test_quotes_inside_a_value_stay(written, cell):
    text = f'name,note,n\nTea,{written},1\n,"two\nlines, ""quoted""",2\n'
    assert grid(text)[1:] == [["Tea", cell, "1"], [None, 'two\nlines, "quoted"', "2"]]


def test_a_quote_that_swallows_rows_is_refused_also_below_a_harmless_one():
    assert "row 3 opens a quote" in extract('name,note\nTea,"5" pot\nBun,"hello\nCake,x\n').detail


def test_a_file_that_is_cut_inside_a_quote_is_refused():
    assert "row 3 opens a quote" in extract('name,note\nTea,pot\nBun,"cut he').detail


def test_a_markdown_table_keeps_its_escaped_bars():
    text = "| name | n |\n|---|---|\n| x \\| y | 2 |\n| z | 3 |\n"
    assert grid(text) == [["name", "n"], ["x | y", "2"], ["z", "3"]]


@pytest.mark.parametrize(
    ("row", "stops"), [("Tea,1,200", True), ("Tea,4,50", True), ("Tea, green,5", True), ("Tea,5,new", False)]
)
def test_a_value_that_a_separator_has_split_stops_the_run(row, stops):
    result = extract("name,price\n" + "Jam,300\n" * 70 + row)
    assert (getattr(result, "reason", None) == "unclear_table") == stops


def test_a_row_that_is_longer_than_the_header_is_quoted():
    reason, account = extract("name,price\n" + "Jam,300\n" * 70 + "Tea,1,200\n", "row_names=false").note
    assert reason == "doubtful_row"
    assert "'Tea | 1 | 200'" in account
    assert not extract("name,price,\nJam,300,\nTea,1,new\nBun,2,\n").note


def test_a_cell_with_only_an_input_gives_its_value():
    inputs = ["value=3", "type=checkbox checked", "type=checkbox value=1", "type=password value=x"]
    cells = "".join(f"<td><input {each}>" for each in inputs)
    page = f"<table><tr><th>a<th>b<th>c<th>d<th>e<tr>{cells}<td>Tea <input value=1></table>"
    assert grid(page)[1] == ["3", "[x]", None, None, "Tea"]
