"""Queries and pre-actions on databases that cannot hold a destination's table."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy.dialects import mssql, mysql, oracle, registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from tests.support.site import json_reply
from webscraper_node import ConfigError, RunError, WebScraperError
from webscraper_node.connections.catalog import Connections
from webscraper_node.connections.databases.alchemy import procedure_call
from webscraper_node.engine.validate import validate


def database(project, url=None):
    if url:
        (project.folder / "connections.yaml").write_text(f'warehouse: {{type: sql, url: "{url}"}}')
    return Connections(project.folder).database("warehouse")


def test_mariadb_runs_a_script_and_gives_parameters_from_a_query_as_typed(project, site, mariadb):
    site.fallback = json_reply({"price": 1})
    script = "CREATE TABLE p (symbol TEXT); INSERT INTO p VALUES ('M:é😀%'), ('BA');"
    query = (
        "SELECT symbol, ':a %s ?' AS odd, 1.50 AS cost, DATE '2026-01-02' AS day, TIME '09:30:00' AS opens "
        "FROM p WHERE symbol LIKE 'M%';"
    )
    result = project.run(
        method="template",
        source={
            "url": site.url("/{symbol}/{day}"),
            "parameters": {"connection": "warehouse", "query": query},
        },
        output={"format": "json"},
        pre_actions=[{"connection": "warehouse", "sql": script}],
    )
    assert site.paths == ["/M%3A%C3%A9%F0%9F%98%80%25/2026-01-02"]
    assert (result.column("odd"), result.column("cost")) == ([":a %s ?"], [1.5])


def test_a_query_cannot_change_mariadb(project, mariadb):
    mariadb("CREATE TABLE p (n INT) ENGINE=MyISAM", "INSERT INTO p VALUES (1)")  # which cannot roll back
    for query in ("DELETE FROM p RETURNING n", "SELECT 1; DELETE FROM p", "/*! DROP TABLE p */"):
        with pytest.raises(WebScraperError, match="connection warehouse"):
            database(project).rows(query)
    assert mariadb("SELECT * FROM p") == [(1,)]


def test_the_error_of_a_later_statement_is_not_lost_on_mariadb(project, mariadb):
    with pytest.raises(RunError, match="nothing"):
        database(project).execute("SELECT 1; DELETE FROM nothing")


def test_a_procedure_of_mariadb_gets_its_arguments_and_is_heard_out(project, mariadb):
    mariadb(
        "CREATE TABLE log (a TEXT, b INT NOT NULL)",
        "CREATE PROCEDURE `note 5%`(a TEXT, b INT) BEGIN SELECT 1; INSERT INTO log VALUES (a, b); END",
    )
    database(project).call('"note 5%"', ["00730'); -- %s", "5"])
    assert mariadb("SELECT * FROM log") == [("00730'); -- %s", 5)]
    with pytest.raises(RunError, match="cannot be null"):
        database(project).call('"note 5%"', ["a", None])


def test_an_option_that_the_driver_does_not_know_is_a_mistake(project, mariadb):
    with pytest.raises(ConfigError, match=r"sslmode.*check the url"):
        database(project, f"{mariadb.address}?sslmode=require").rows("SELECT 1")


@pytest.mark.parametrize(
    ("dialect", "statement", "parameters"),
    [
        (mssql.pyodbc.dialect(paramstyle="qmark"), "EXEC etl.[5%]]] ?, ?", ("x", None)),
        (oracle.oracledb.dialect(), 'CALL etl."5%]"(:a0, :a1)', {"a0": "x", "a1": None}),
        (mysql.mysqldb.dialect(), "CALL etl.`5%%]`(%s, %s)", ("x", None)),
    ],
    ids=["SQL Server", "Oracle", "MySQL"],
)
def test_a_procedure_is_called_in_the_databases_own_words(dialect, statement, parameters):
    assert procedure_call(dialect, 'etl."5%]"', ["x", None]) == (statement, parameters)


class Plain(SQLiteDialect_pysqlite):
    """Like the dialects of many warehouses, it has no autocommit and no read-only mode."""

    name = "plain"
    supports_statement_cache = True

    def get_isolation_level_values(self, connection):
        return ["SERIALIZABLE"]


def test_on_any_other_dialect_a_pre_action_is_committed_and_a_query_defines_nothing(project, monkeypatch):
    monkeypatch.setitem(registry.impls, "plain", lambda: Plain)
    other = database(project, f"plain:///{project.folder}/other.db")
    other.execute("CREATE TABLE p (n)")
    other.execute("INSERT INTO p VALUES (1)")
    for query in ("-- tidy\n/* up */ drop TABLE p", "DELETE FROM p"):
        with pytest.raises(ConfigError, match="must be one SELECT"):
            other.rows(query)
    assert list(other.rows("-- drop none\nSELECT * FROM p").rows) == [{"n": 1}]


def test_sqlite_takes_a_file_uri(project):
    with closing(sqlite3.connect(project.folder / "a.db")) as connection:
        connection.execute("CREATE TABLE p (n)")
    read_only = database(project, "sqlite:///file:a.db?mode=ro&uri=true")
    assert read_only.rows("SELECT * FROM p").names == ["n"]
    with pytest.raises(RunError, match="readonly"):
        read_only.execute("DROP TABLE p")


@pytest.mark.parametrize(
    ("url", "message"),
    [("sqlite+aiosqlite:///a.db", "asyncio driver"), ("sqlite:///a.db?timeout=long", "url is not valid")],
)
def test_a_url_that_cannot_work_is_a_mistake(project, url, message):
    with pytest.raises(ConfigError, match=message):
        database(project, url)


@pytest.mark.parametrize("kind", ["mysql", "mssql+pyodbc", "snowflake"])
def test_a_table_elsewhere_is_refused_at_validation_whether_or_not_the_driver_is_there(project, site, kind):
    (project.folder / "connections.yaml").write_text(
        f'warehouse: {{type: sql, url: "{kind}://{site.host}/x"}}'
    )
    sections = {"destination": {"table": {"connection": "warehouse", "name": "quotes"}}}
    for attempt in (lambda *urls, **more: validate(project.node(*urls, **more)), project.run):
        with pytest.raises(ConfigError, match=r"postgresql://.*remove destination\.table"):
            attempt([site.url()], **sections)
    assert site.requests == []
