"""Where a database itself is in the way: locks, limits and file versions."""

import threading
from contextlib import closing

import pytest

from tests.support.databases import TABLE
from tests.support.programs import wait_until
from tests.support.site import json_reply
from webscraper_node import RunError
from webscraper_node.destinations.stores.sql import postgresql


def publish(project, site, row):
    urls = site.serve({"/": json_reply([row])})
    return project.run(urls, output={"format": "json"}, destination={"table": TABLE})


def test_a_new_column_waits_for_an_idle_reader_without_holding_up_others(
    project, site, postgres, monkeypatch
):
    publish(project, site, {"a": 1})
    monkeypatch.setattr(postgresql, "_TRY_S", 0.05)
    with closing(postgres.connect()) as reader:
        reader.execute("BEGIN; SELECT * FROM quotes")
        with (
            monkeypatch.context() as patch,
            pytest.raises(RunError, match=f"process {reader.info.backend_pid}"),
        ):
            patch.setattr(postgresql, "LOCK_WAIT_S", 0.2)
            publish(project, site, {"a": 2, "b": 2})
        seen = []

        def read_then_let_go():
            try:
                wait_until(lambda: postgres("SELECT 1 FROM pg_locks WHERE NOT granted"), 30)
                seen.extend(postgres("SET statement_timeout = 5000", "SELECT a FROM quotes"))
            finally:
                reader.execute("COMMIT")

        (other := threading.Thread(target=read_then_let_go)).start()
        publish(project, site, {"a": 2, "b": 2})
        other.join()
    assert (seen, postgres("SELECT a, b FROM quotes")) == ([(1,)], [(2, 2)])


@pytest.mark.parametrize(("count", "message"), [(1700, "at most 1,600"), (1200, "too wide for PostgreSQL")])
def test_too_many_columns_for_postgresql(project, site, postgres, count, message):
    with pytest.raises(RunError, match=message):
        publish(project, site, {f"c{number}": number for number in range(count)})


def test_a_new_duckdb_file_is_in_the_format_of_version_one(project, site, duck):
    publish(project, site, {"a": 1})
    ((version,),) = duck("SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL")
    assert version.startswith("v1.0.0")
