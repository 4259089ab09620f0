import json

import pytest

from tests.support.programs import webscraper
from tests.support.site import Reply
from tests.support.tables import SEVERAL, table

TSV = (
    'zip\tIt\'s "new"\tRowNumber\tValue\tday\tsize\tok\n'
    "00730\t1.234,5\t9\t\t31/01/2026\t8.4B\ttrue\n"
    "10001\t12,5\t2\ta'b\t03/04/2026\t7B\tfalse\n"
)


def test_a_generated_view_over_a_tsv_file_runs_as_printed_and_can_be_kept(site, tmp_path):
    (url,) = site.serve({"/it's.tsv": Reply(TSV, content_type="text/plain")})
    view = webscraper("tables", url, "--view", "order").stdout
    assert webscraper("sql", "-", "--database", tmp_path / "a.duckdb", input=view).stderr == ""
    assert len(site.paths) == 1
    result = webscraper("sql", 'FROM "order"', "--database", tmp_path / "a.duckdb", "--json")
    rows = json.loads(result.stdout)
    assert list(rows[0]) == TSV.partition("\n")[0].split("\t")
    assert [list(row.values()) for row in rows] == [
        ["00730", 1234.5, 9, None, "2026-01-31", "8.4B", True],
        ["10001", 12.5, 2, "a'b", "2026-04-03", "7B", False],
    ]


def test_tables_shows_sizes_criteria_columns_and_first_rows(tmp_path):
    (tmp_path / "page.html").write_text(SEVERAL + table("<th>x\x1b[2J", "<td>\x1b[2J"))
    shown = webscraper("tables", "page.html", cwd=tmp_path).stdout
    assert "\x1b" not in shown
    assert (
        "Table 2: Sales outlook, 1 row x 2 columns\n"
        "  criteria  caption=Sales outlook\n"
        "  columns   Revenue Est (integer), Year (integer)\n"
        "  Revenue Est  Year\n"
        "  -----------  ----\n"
        "            2  2026\n"
    ) in shown
    criteria = "columnname=Plain && skiprowcount=1"
    result = webscraper("tables", "page.html", "--criteria", criteria, "--json", cwd=tmp_path)
    (found,) = json.loads(result.stdout)["tables"]
    assert (found["number"], found["criteria"], found["first_rows"]) == (4, criteria, [["four", "y"]])


@pytest.mark.parametrize(
    ("query", "code", "message"),
    [
        ("SELEC 1", 2, "syntax error"),
        ("FROM WebGetTable('URL', 'colour=red', NULL)", 2, "criteria: 'colour' is not a term"),
        ("FROM WebGetTable('URL', NULL, NULL)", 1, "503"),
        ("FROM WebGetTable('URL', NULL, 'ErrorHandling=ExceptionRelaxed')", 0, "WebGetTable gives no rows"),
    ],
)
def test_sql_reports_trouble_without_a_traceback(site, query, code, message):
    query = query.replace("URL", site.serve({"/": Reply(status=503)})[0])
    result = webscraper("sql", query, "--set", "http.retries=0")
    assert (result.returncode, message in result.stderr, ".py" in result.stderr) == (code, True, False)


def test_a_preview_shows_rows_as_a_grid_unless_they_are_too_wide(project, site, monkeypatch):
    urls = site.serve(
        {"/": table("<th>name<th>n<th>note", f"<td>茶<td>12<td>{'long ' * 30}", "<td>a<br>b<td>3")}
    )
    node = project.write(urls, output={"format": "table"})
    monkeypatch.setenv("COLUMNS", "30")
    assert "  茶    12  long long long lo…\n  a↵b    3\n" in webscraper("preview", node).stdout
    monkeypatch.setenv("COLUMNS", "20")
    assert "Record 2 of 2" in webscraper("preview", node).stdout


def test_sql_prints_valid_json_with_every_digit_and_every_column():
    query = "SELECT WebDecimal('$1,000') a, 'nan'::DOUBLE a, 12345678901234567890123456789.000000001 b"
    assert webscraper("sql", query, "--json").stdout == (
        '[{"a":1000,"a_2":"nan","b":12345678901234567890123456789.000000001}]\n'
    )


def test_a_view_finds_its_columns_by_name(site, tmp_path):
    site["/"] = table("<th>tea<th>tins<th>price", "<td>Sencha<td>3<td>9")
    webscraper("sql", webscraper("tables", site.url(), "--view", "v").stdout, "--database", tmp_path / "a.db")

    def read(page):
        site["/"] = page
        return webscraper("sql", "FROM v", "--database", tmp_path / "a.db", "--json")

    moved = read(table("<th>tea<th>new<th>Price<th>tins", "<td>Sencha<td>1<td>9<td>3"))
    assert json.loads(moved.stdout) == [{"tea": "Sencha", "tins": 3, "price": 9}]
    assert "no column 'price'" in read(table("<th>tea<th>tins<th>grams", "<td>Sencha<td>3<td>50")).stderr
    assert "no_table" in read("<p>Our teas are now in a list.</p>").stderr
