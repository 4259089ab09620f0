import json
import logging
from base64 import b64encode
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import pairwise

import duckdb
import pytest

from tests.support.site import Reply
from tests.support.tables import table
from webscraper_node import ConfigError
from webscraper_node.sql import register

ONE = table("<th>a<th>b", "<td>1<td>")
ONE_CELLS = [(0, 0, "1"), (0, 1, "")]


def connect(database=":memory:"):
    connection = duckdb.connect(database, config={"autoinstall_known_extensions": False})
    register(connection, {"retries": 1, "retry_delay_ms": 1})
    return connection


@pytest.fixture
def db():
    with connect() as connection:
        yield connection


def cells(db, url, criteria=None, config=None):
    return db.execute("FROM WebGetTable(?, ?, ?)", [url, criteria, config]).fetchall()


def paged(site, last, **more):
    """Three pages of two rows, and then `last`."""
    for page in (1, 2, 3):
        site[f"/grid?page={page}"] = table(
            "<th>n<th>page", *(f"<td>{2 * page + n}<td>{page}" for n in (-2, -1))
        )
    site["/grid"] = last
    expression = {"url": site.url("/grid?page={0}"), "method": "step_sequential", "stop_on": "any"}
    return json.dumps(expression | {"arguments": [{"start": 1, "step": 1}]} | more)


def test_the_average_of_two_cells_of_the_table_that_a_column_name_picks(db, site):
    site["/"] = table("<th>Earnings Est<th>Now<th>Next", "<td>Avg. Estimate<td>1.9<td>2.1") + table(
        "<th>Revenue Est<th>Now<th>Next", "<td>Avg. Estimate<td>8.4B<td>7.6B", "<td>Analysts<td>12<td>11"
    )
    query = f"""
        SELECT avg(CAST(replace(t.Value, 'B', '') AS DOUBLE)), avg(WebFloat(t.Value))
        FROM WebGetTable('https://service.invalid/', '{site.url()}', 'columnname=RevenueEst',
            'MinRequestIntervalMilliseconds=200;MaxRequestCount=5;MaxRequestIntervalSizeSeconds=60;MaxRequestWaitSeconds=1'
        ) t WHERE t.RowNumber = 0 AND t.ColumnNumber IN (1, 2)"""
    assert db.sql(query).fetchall() == db.sql(query).fetchall() == [(8.0, 8e9)]
    assert [request.path for request in site.requests] == ["/robots.txt", "/", "/"]
    assert site.requests[-1].at - site.requests[0].at > 0.3


def test_no_match_and_a_null_url_give_no_rows(db, site):
    assert cells(db, site.serve({"/": ONE})[0], "columnname=c", "ErrorHandling=Exception") == []
    assert cells(db, None) == []


def test_a_paged_grid_is_numbered_through_its_pages(db, site):
    expression = paged(site, Reply(status=404)).replace('"url"', "url").replace('"start"', "start")
    assert [(row, value) for row, column, value in cells(db, expression) if not column] == [
        (n, str(n)) for n in range(6)
    ]


def test_named_columns_come_as_a_list_for_each_row_however_the_pages_order_them(db, site):
    expression = paged(site, Reply(status=404))
    site["/grid?page=2"] = table("<th>page<th>note<th>n", "<td>2<td>new<td>2", "<td>2<td><td>3")

    def rows(url, *names):
        return [row for (row,) in db.execute("FROM WebGetColumns(?, '', '', ?)", [url, names]).fetchall()]

    assert rows(expression, "n", "page") == [[str(n), str(n // 2 + 1)] for n in range(6)]
    assert rows(expression, "note", "N")[1:4] == [[None, "1"], ["new", "2"], ["", "3"]]
    assert rows(expression, "note") == [["new"], [""]]
    assert rows(site.url("/grid?page=1"), "n", "page") == [["0", "1"], ["1", "1"]]
    assert rows(None, "n") == []


def test_reaching_max_pass_is_an_error_unless_it_is_ok(db, site):
    assert len(cells(db, paged(site, "", max_pass=2, max_pass_ok=True))) == 8
    with pytest.raises(duckdb.Error, match="2 pages were read"):
        cells(db, paged(site, "", max_pass=2))


@pytest.mark.parametrize("trouble", [Reply(status=503), Reply(status=429, headers={"Retry-After": 86400})])
def test_trouble_that_may_pass_raises_or_if_relaxed_gives_no_rows_and_a_warning(db, site, caplog, trouble):
    assert cells(db, paged(site, trouble), None, "errorhandling=ExceptionRelaxed") == []
    ((_, level, message),) = caplog.record_tuples
    assert (level, "page=4" in message, str(trouble.status) in message) == (logging.WARNING, True, True)
    with pytest.raises(duckdb.Error, match=str(trouble.status)):
        cells(db, site.url("/grid"))


@pytest.mark.parametrize(("path", "message"), [("/gone", "404"), ("/private", "robots"), ("/pdf", "bad_pdf")])
def test_lasting_trouble_raises_even_when_relaxed(db, site, path, message):
    site.serve({"/robots.txt": "User-agent: *\nDisallow: /private", "/pdf": "%PDF-1.7"})
    with pytest.raises(duckdb.Error, match=message):
        cells(db, site.url(path), None, "ErrorHandling=ExceptionRelaxed")


def test_a_quota_holds_across_the_calls_of_one_connection_and_no_other(db, site, caplog):
    (url,) = site.serve({"/": ONE})
    config = "MaxRequestCount=3; MaxRequestIntervalSizeSeconds=3600; MaxRequestWaitSeconds=0;"
    config += "ErrorHandling=ExceptionRelaxed"
    assert [cells(db, url, "", config) for _ in range(3)] == [ONE_CELLS, ONE_CELLS, []]
    assert (len(site.requests), "rate_limit" in caplog.text) == (3, True)
    with db.cursor() as other:
        register(other)
        assert cells(other, url, "", config) == ONE_CELLS


def test_urls_from_a_column_are_paced_and_cannot_read_secrets_or_files(db, site, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "from-the-environment")
    site["/"] = ONE
    register(db, {"trusted_hosts": [site.host]})
    text = "${TOKEN}${plain:TOKEN}${}"
    login = {"url": site.url("/?b, c"), "headers": [f"X-Key: {text}"], "username": "u", "password": text}
    query = (
        "SELECT Value FROM unnest(?) AS t(url), WebGetTable(url, NULL, 'MinRequestIntervalMilliseconds=300')"
    )
    assert len(db.execute(query, [[site.url(f"/?{text}"), json.dumps(login)]]).fetchall()) == 4
    assert sorted(site.paths)[0].replace("%7B", "{").replace("%7D", "}") == f"/?{text}"
    (sent,) = (request.headers for request in site.requests if request.path == "/?b,%20c")
    assert (sent["X-Key"], sent["Authorization"]) == (
        text,
        f"Basic {b64encode(f'u:{text}'.encode()).decode()}",
    )
    assert all(later.at - earlier.at > 0.15 for earlier, later in pairwise(site.requests[1:]))
    (path := tmp_path / "t.csv").write_text("a,b\n1,\n")
    assert cells(db, path.as_uri()) == ONE_CELLS
    with pytest.raises(duckdb.Error, match="only where it is typed"):
        db.execute(query, [[path.as_uri()]]).fetchall()


def test_footers_come_on_request(db, site):
    (url,) = site.serve({"/": "<table><tr><th>a<tr><td>1<tfoot><tr><td>Total"})
    assert cells(db, url, None, "ConsiderFooters=True") == [(0, 0, "1"), (1, 0, "Total")]


def test_texts_are_read_as_pinned_columns_are(db):
    query = """SELECT WebInteger('(35)'), WebFloat('1.234,5', ','), WebDecimal('$1,200.50'), WebBoolean('Yes'),
        WebDate('03/04/2026', day_first := true), WebTimestamp('2026-01-02T03:04:05Z'), WebInteger(''), WebDate(NULL)"""
    assert [column[0].as_py() for column in db.sql(query).to_arrow_table().columns] == [
        *(-35, 1234.5, Decimal("1200.5"), True, date(2026, 4, 3), datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)),
        *(None, None),
    ]
    assert db.sql("SELECT WebInteger('1.250', decimal_mark := ',')").fetchall() == [(1250,)]
    for call in ("WebInteger('12.5')", "WebInteger('1.250')", "WebDate('03/04/2026')", "WebFloat('1', ';')"):
        with pytest.raises(duckdb.Error, match=call.partition("(")[0]):
            db.sql(f"SELECT {call}").fetchall()


def test_credentials_for_every_site_are_refused(db):
    with pytest.raises(ConfigError, match="every site"):
        register(db, {"headers": {"X-Key": "k"}})


def test_a_host_from_a_column_must_be_public_or_trusted(db, site):
    site["/1"] = ONE
    db.execute("CREATE TABLE pages AS SELECT ? AS url, 1 AS n", [site.url("/1")])
    query = "SELECT t.* FROM pages, WebGetTable({}, NULL, NULL) AS t"
    for argument in ("url", """'{url: "' || url || '"}'"""):
        with pytest.raises(duckdb.Error, match="private_host"):
            db.sql(query.format(argument)).fetchall()
    assert site.requests == []
    assert db.sql(query.format(f"'{site.url()}' || n")).fetchall() == ONE_CELLS
    register(db, {"trusted_hosts": [site.host]})
    assert db.sql(query.format("url")).fetchall() == ONE_CELLS
