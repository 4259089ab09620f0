"""A DuckDB file that another program has open."""

import subprocess
import sys

import pytest

from webscraper_node import RunError
from webscraper_node.connections.databases import duckdb

HOLD = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"


def test_the_message_names_the_reader_and_says_to_close_it(tmp_path, monkeypatch):
    monkeypatch.setattr(duckdb, "LOCK_WAIT_S", 0.1)
    database = duckdb.DuckDbFile("warehouse", "duckdb:///shop.duckdb", tmp_path)
    database.execute("CREATE TABLE teas (name TEXT)")
    command = [sys.executable, "-c", HOLD, tmp_path / "shop.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        with pytest.raises(RunError, match=rf"\(PID {reader.pid}\).*close it"):
            database.execute("DROP TABLE teas")
        reader.communicate(b"\n")
    database.execute("DROP TABLE teas")
