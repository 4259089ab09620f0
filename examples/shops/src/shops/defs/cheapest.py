import dagster as dg
from dagster_duckdb import DuckDBResource

QUERY = """
CREATE OR REPLACE TABLE shops.cheapest AS
SELECT name, arg_min(shop, price) AS shop, min(price) AS price
FROM (FROM shops.north UNION ALL BY NAME FROM shops.south UNION ALL BY NAME FROM shops.west)
GROUP BY name ORDER BY name
"""


@dg.asset(deps=["north", "south", "west"], group_name="shops")
def cheapest(duckdb: DuckDBResource) -> None:
    """For each tea, the shop that sells it for least."""
    with duckdb.get_connection() as connection:
        connection.execute(QUERY)
