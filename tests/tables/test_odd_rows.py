import pytest

from tests.site import json_reply
from tests.tables.test_tables import extract, grid, table, xlsx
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
    assert extract(HEADER + rows).notice[0] == "row_left_out"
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
    assert (len(result.records), next(iter(result.notice), None)) == (text.count("\n"), reason)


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
    assert (result.column("kg"), result.reason(site.url())) == ([0.1, 0.2], "row_left_out")
    assert "left out as totals: 'Total | " in result.report.warnings()[0]
    assert "names no next page" in result.line(site.url())["detail"]
    assert "Total" in project.run(urls, output={"format": "table", "layout": "cells"}).column("value")


def test_titles_and_notes_are_in_the_ledger(project, site):
    urls = site.serve({"/": f"Price list\n\n{HEADER}{DATA}\nSource: the shop"})
    result = project.run(urls, output={"format": "table"})
    assert (result.reason(site.url()), result.report.warnings()) == ("text_left_out", [])
    assert all(text in result.ledger[0]["detail"] for text in ("'Price list'", "'Source: the shop'"))


def poll(project, site, text):
    (project.folder / "teas.csv").write_text(text)
    site.fallback = json_reply({"a": 1})
    source = {"url": site.url("/{tea}"), "parameters": {"file": "teas.csv"}}
    return project.run(method="template", source=source, output={"format": "json"})


def test_only_the_data_of_a_parameter_file_becomes_requests(project, site):
    result = poll(project, site, f"```\n{HEADER}unit;;pcs;EUR\n{DATA}Total;;42;\n```")
    assert sorted(site.paths) == ["/Assam", "/Sencha"]
    assert [line["detail"] for line in result.ledger if line["reason"] == "not_a_parameter"] == [
        "teas.csv: left out as units: 'unit | pcs | EUR'",
        "teas.csv: left out as totals: 'Total | 42'",
    ]


def test_a_last_parameter_that_may_be_totals_stops_the_run(project, site):
    with pytest.raises(ConfigError, match=r"teas\.csv: the row 'Total' may hold totals"):
        poll(project, site, "tea\nSencha\nTotal\n")
    assert site.paths == []
    assert poll(project, site, "tea\nTotal\nSencha\n").column("tea") == ["Total", "Sencha"]
