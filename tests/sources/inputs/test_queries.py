import pytest

from tests.support.site import json_reply
from webscraper_node import ConfigError, WebScraperError
from webscraper_node.connections.catalog import Connections


def quotes(site, query, **more):
    site.fallback = json_reply({"price": 1})
    parameters = {"connection": "warehouse", "query": query, **more}
    source = {"url": site.url("/{symbol}"), "parameters": parameters}
    return {"method": "template", "source": source, "output": {"format": "json"}}


def test_a_query_reaches_the_database_as_typed(project, site, warehouse):
    warehouse("CREATE TABLE p (symbol TEXT)", "INSERT INTO p VALUES ('MMM'), ('BA'), (NULL)")
    query = "SELECT symbol, ':a %s ? {b} 5%' AS odd FROM p WHERE coalesce(symbol, 'M') LIKE 'M%'; -- why?"
    outcome = project.run(**quotes(site, query))
    assert (outcome.column("symbol"), outcome.column("odd")) == (["MMM"], [":a %s ? {b} 5%"])
    assert [line["reason"] for line in outcome.ledger if line["reason"]] == ["null_parameter"]


def test_urls_come_from_the_named_column(project, site, sqlite):
    site["/a"] = "<p>A</p>"
    sqlite("CREATE TABLE p (id, link)", f"INSERT INTO p VALUES (1, '{site.url('/a')}')")
    place = {"connection": "warehouse", "query": "SELECT * FROM p"}
    assert project.run(place | {"column": "link"}).paths == ["/a"]
    with pytest.raises(ConfigError, match="no column href; use one of id, link"):
        project.run(place | {"column": "href"})


def test_a_query_cannot_change_the_database(project, site, warehouse):
    warehouse("CREATE TABLE p (symbol TEXT)", "INSERT INTO p VALUES ('MMM')")
    for query in ("DELETE FROM p RETURNING symbol", "SELECT * FROM p; COMMIT; DELETE FROM p", "DROP TABLE p"):
        with pytest.raises(WebScraperError, match="connection warehouse"):
            project.preview(**quotes(site, query))
    assert warehouse("SELECT * FROM p") == [("MMM",)]


def test_rows_are_streamed(project, warehouse):
    warehouse("CREATE TABLE p (symbol TEXT)")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    query = "SELECT range + 1 AS i FROM range(1e15::BIGINT)" if warehouse.kind == "duckdb" else endless
    assert next(Connections(project.folder).database("warehouse").rows(query).rows) == {"i": 1}


def test_a_file_is_found_from_connections_yaml_and_reading_does_not_create_it(project, sqlite):
    (project.folder / "nodes").mkdir()
    database = Connections(project.folder / "nodes").database("warehouse")
    with pytest.raises(ConfigError, match=r"warehouse\.db does not exist"):
        database.rows("SELECT 1")
    sqlite("CREATE TABLE p (symbol TEXT)")
    assert database.rows("SELECT * FROM p").names == ["symbol"]


@pytest.mark.parametrize(
    ("connection", "message"),
    [
        ("{type: s3}", "has type s3; name one of type sql"),
        ("{type: sql, url: 'etl:hunter22@db'}", "url cannot be read"),
        ("{type: sql, url: 'nosuch://etl:hunter22@127.0.0.1/x'}", "no driver for nosuch"),
        ("{type: sql, url: 'sqlite://'}", "names no file"),
        ("{type: sql, uri: 'postgresql://etl:hunter22@127.0.0.1/x'}", "did you mean url"),
    ],
)
def test_a_bad_connection_is_explained_without_its_password(project, site, connection, message):
    (project.folder / "connections.yaml").write_text(f"warehouse: {connection}")
    with pytest.raises(ConfigError, match=message) as raised:
        project.preview(**quotes(site, "SELECT 1"))
    assert "hunter22" not in str(raised.value)
