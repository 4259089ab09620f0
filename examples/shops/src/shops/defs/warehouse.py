from pathlib import Path

import dagster as dg
from dagster_duckdb import DuckDBResource
from dagster_duckdb_polars import DuckDBPolarsIOManager

DATABASE = str(Path(__file__).parents[3] / "warehouse.duckdb")


@dg.definitions
def resources() -> dg.Definitions:
    return dg.Definitions(
        resources={
            "warehouse": DuckDBPolarsIOManager(database=DATABASE, schema="shops"),
            "duckdb": DuckDBResource(database=DATABASE),
        }
    )
