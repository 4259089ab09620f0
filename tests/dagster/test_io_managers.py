"""DataFrames downstream, and the user's own IO manager."""

from datetime import date
from decimal import Decimal

import dagster as dg
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dagster_duckdb_polars import DuckDBPolarsIOManager
from dagster_polars import PolarsParquetIOManager

from tests.support.site import json_reply
from webscraper_node import run
from webscraper_node.dagster import build_definitions

LARGE = 2**53 + 1
ROWS = [{"id": LARGE, "price": "4.50"}, {"id": None, "price": "12.25"}]
JSON = {"output": {"format": "json"}, "columns": {"price": "decimal"}}
HANDED = {"io_manager_key": "warehouse"}


def test_an_argument_gets_the_type_of_its_annotation(project, site, deployment):
    ids = []

    def reader(name, annotation, first_id):
        @dg.asset(name=name)
        def read(pages: annotation) -> None:  # Dagster checks the type
            ids.append(first_id(pages))

        return read

    readers = [
        reader("a", pd.DataFrame, lambda rows: int(rows["id"][0])),
        reader("b", pl.DataFrame, lambda rows: rows["id"][0]),
        reader("c", pl.LazyFrame | None, lambda rows: rows.collect()["id"][0]),
        reader("d", pa.Table, lambda rows: rows["id"][0].as_py()),
    ]
    defs = build_definitions(project.node(site.serve({"/": json_reply(ROWS)}), **JSON))
    deployment.materialize(dg.Definitions.merge(defs, dg.Definitions(readers)), "pages", *"abcd")
    assert ids == [LARGE] * 4


@pytest.fixture
def warehouse(project):
    return {"warehouse": DuckDBPolarsIOManager(database=str(project.folder / "warehouse.duckdb"))}


def connect(project):
    """With the IO manager's settings, as it leaves its connection open after a failure."""
    return duckdb.connect(project.folder / "warehouse.duckdb", config={"custom_user_agent": "dagster"})


def query(project, columns):
    with connect(project) as connection:
        return connection.execute(f"SELECT {columns} FROM public.pages ORDER BY ALL").fetchall()


def test_duckdb_gets_each_published_run_and_no_refused_one(project, site, deployment, warehouse):
    node = project.node([site.url()], output={"format": "json"}, dagster=HANDED, expect={"min_records": 2})
    defs = build_definitions(node, warehouse)
    site["/"] = json_reply([{"tea": "a", "shop": "x"}, {"tea": "b", "shop": "x"}])
    deployment.materialize(defs, "pages")
    site["/"] = json_reply([{"shop": "y", "tea": "a"}, {"shop": "y", "tea": "b"}])
    deployment.materialize(defs, "pages")
    site["/"] = json_reply([{"shop": "z", "tea": "c"}])
    assert "min_records" in deployment.failure(defs, "pages")
    assert query(project, "tea, shop") == [("a", "y"), ("b", "y")]


@pytest.mark.parametrize("shards", [1, 2])
def test_a_backfill_in_one_run_and_a_repeated_day_leave_each_day_once(
    project, site, deployment, warehouse, shards
):
    site.fallback = lambda request: json_reply({"price": request.path[-1]})
    dagster = HANDED | {"shards": shards}
    node = project.node(
        [site.url("/{partition}")], **JSON, partitions={"start": "2026-01-01"}, dagster=dagster
    )
    defs = build_definitions(node, warehouse)
    days = {
        "dagster/asset_partition_range_start": "2026-01-01",
        "dagster/asset_partition_range_end": "2026-01-02",
    }
    events = deployment.materialize(defs, "pages", tags=days).get_asset_materialization_events()
    assert {
        event.partition: event.materialization.metadata["dagster/partition_row_count"].value
        for event in events
    } == {"2026-01-01": 1, "2026-01-02": 1}
    deployment.materialize(defs, "pages", partition_key="2026-01-02")
    assert query(project, "_partition, price") == [(date(2026, 1, day), day) for day in (1, 2)]


def test_an_io_manager_of_files_is_given_its_type(project, site, deployment):
    node = project.node(site.serve({"/": json_reply(ROWS)}), **JSON, dagster=HANDED)
    resources = {"warehouse": PolarsParquetIOManager(base_dir=str(project.folder / "lake"))}
    deployment.materialize(
        dg.Definitions.merge(build_definitions(node), dg.Definitions(resources=resources)), "pages"
    )
    stored = pl.read_parquet(project.folder / "lake/pages.parquet").select("id", "price")
    assert stored.rows() == [(LARGE, Decimal("4.5")), (None, Decimal("12.25"))]


@pytest.mark.parametrize(("io_type", "expected"), [(None, pd.DataFrame), ("arrow", pa.Table)])
def test_any_other_io_manager_gets_pandas_or_the_type_that_is_set(
    project, site, deployment, io_type, expected
):
    node = project.node(site.serve({"/": json_reply(ROWS)}), **JSON, dagster=HANDED | {"io_type": io_type})
    manager = dg.InMemoryIOManager()
    deployment.materialize(build_definitions(node, {"warehouse": manager}), "pages")
    (value,) = manager.values.values()
    assert (type(value), pa.table(value)["id"].to_pylist()) == (expected, [LARGE, None])


def test_a_database_table_never_rounds_a_value_or_takes_it_into_another_column(
    project, site, deployment, warehouse
):
    defs = build_definitions(project.node([site.url()], output={"format": "json"}, dagster=HANDED), warehouse)
    accept = {"accept": True}
    site["/"] = json_reply({"count": 1, "price": 4, "weight": 0.5})
    deployment.materialize(defs, "pages")
    site["/"] = json_reply({"price": 5, "weight": 2})
    deployment.materialize(defs, "pages", launchpad=accept)
    site["/"] = json_reply({"stock": 7, "price": 4.5, "weight": 2})
    deployment.instance.wipe_assets([dg.AssetKey("pages")])  # as without DAGSTER_HOME
    message = deployment.failure(defs, "pages", launchpad=accept)
    assert "stock is new" in message and "price was integer and is now float" in message
    assert query(project, "count, price, weight") == [(None, 5, 2.0)]
    deployment.materialize(defs, "pages", launchpad={"accept_columns": True}, fails=True)  # too early
    assert "stock is new" in deployment.failure(defs, "pages")
    with connect(project) as connection:
        connection.execute("ALTER TABLE public.pages ALTER price TYPE DOUBLE")
        connection.execute("ALTER TABLE public.pages ADD stock BIGINT")
    deployment.materialize(defs, "pages", launchpad={"accept_columns": True})
    assert query(project, "count, price, weight, stock") == [(None, 4.5, 2.0, 7)]


def test_pandas_keeps_large_integers_beside_nulls_at_any_depth(project, site):
    rows = [{"ids": [LARGE, None], "owner": {"id": LARGE}}, {"ids": [1], "owner": {"id": None}}]
    node = project.node(site.serve({"/": json_reply(rows)}), output={"format": "json"})
    first = run(node).dataset.to_pandas().iloc[0]
    assert (int(first["ids"][0]), int(first["owner"]["id"])) == (LARGE, LARGE)
