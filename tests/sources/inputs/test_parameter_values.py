"""A parameter is sent as its file or database has it."""

import io
import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from webscraper_node.connections.databases.duckdb import DuckDbFile
from webscraper_node.sources.inputs.parameters import rows_of_files

TYPED = [["my\xa0name", "n"], ["a\xa0b", "1"], ["e\u0301", "2"], ["\xa0c ", "3"]]


def rows_in(data):
    return list(rows_of_files([("p", data)]).rows)


def as_csv(rows):
    return "\n".join(map(",".join, rows)).encode()


def as_workbook(rows):
    book, data = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("saved", [as_csv, as_workbook])
def test_a_file_keeps_the_characters_of_its_values(saved):
    assert [row["my name"] for row in rows_in(saved(TYPED))] == ["a\xa0b", "e\u0301", "c"]


def test_so_does_a_large_one():
    rows = rows_in(as_csv([*TYPED, *([f"{'x' * 80}{n}", "4"] for n in range(60_000))]))
    assert (rows[0]["my name"], len(rows)) == ("a\xa0b", 60_003)


def test_a_32_bit_float_of_duckdb_has_its_own_digits(tmp_path):
    database = DuckDbFile("w", "duckdb:///x.db", tmp_path)
    database.execute("SELECT 1")
    query = "SELECT 51.1::float a, [0.1::float, NULL] b, 51.1::float::double c, NULL::float d"
    assert list(database.rows(query).rows) == [
        {"a": 51.1, "b": [0.1, None], "c": 51.099998474121094, "d": None}
    ]


def test_so_has_one_of_parquet():
    values = [51.1, -0.1, 1e-7, 16777216.0, 3.4028235e38, math.inf, None]
    pq.write_table(pa.table({"a": pa.array(values, pa.float32())}), data := io.BytesIO())
    assert [row["a"] for row in rows_in(data.getvalue())] == values
