"""Keep a DuckDB table of orders and their lines in step with a paged API, with webscraper-node and with dlt.

Each contender runs twice: a first load, and then a load of what was updated since. Times are for the whole
process, start-up included. Exits with 1 if a table is not the API's data.
"""

import json
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from benchmarks import environment, nginx, options, report
from benchmarks.nodes import US, run_node, write_database
from benchmarks.timing import Measurement
from benchmarks.turns import take_turns

DLT = "dlt-rest"
DATABASE = "warehouse.duckdb"
START = "2026-01-01T00:00:00Z"
LINES = {
    US: "SELECT id, customer_name, lines_sku, lines_quantity FROM shop.orders",
    DLT: "SELECT id, customer__name, sku, quantity FROM shop.orders AS o "
    "JOIN shop.orders__lines ON _dlt_parent_id = o._dlt_id",
}

Order = dict[str, Any]


def order(number: int, second: int) -> Order:
    """A later version has other lines."""
    updated_at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
    return {
        "id": number,
        "updated_at": f"{updated_at:%Y-%m-%dT%H:%M:%SZ}",
        "status": ("open", "paid", "shipped")[second % 3],
        "total": round(5 + second * 0.37 % 900, 2),
        "is_gift": number % 7 == 0,
        "customer": {"id": number % 5000, "name": f"Customer {number % 5000}", "country": "GB"},
        "lines": [
            {"sku": f"T{(number + line) % 400:03}", "quantity": 1 + second % 5, "price": 4.5 + line}
            for line in range(1 + second % 3)
        ],
    }


def write_pages(root: Path, origin: str, since: str, orders: list[Order], page_size: int) -> None:
    """What the API answers for one value of `since`. Any other value gets a 404."""
    (folder := root / "orders" / since).mkdir(parents=True)
    for start in range(0, len(orders), page_size):
        end = start + page_size
        following = f"{origin}/orders/{since}/{end}.json" if end < len(orders) else None
        (folder / f"{start}.json").write_text(json.dumps({"orders": orders[start:end], "next": following}))


def load(name: str, origin: str, orders: list[Order], folder: Path) -> Measurement:
    """`orders` are all that the table must hold afterwards."""
    if name == US:
        with duckdb.connect(folder / DATABASE) as database:
            database.execute("CREATE SCHEMA IF NOT EXISTS shop")
        write_database(folder, f"duckdb:///{DATABASE}")
        timing = run_node(
            folder,
            source={
                "method": "template",
                "url": f"{origin}/orders/{{since}}/0.json",
                "since": {"column": "updated_at", "start": START},
                "paging": {"method": "next_link", "json_path": "next"},
            },
            output={"format": "json", "rows": "orders", "explode": "lines", "flatten": True},
            destination={
                "table": {"connection": "db", "name": "shop.orders"},
                "mode": "upsert",
                "key": ["id", "lines_sku"],
            },
        ).timing
    else:
        timing = environment.run_peer(folder, "dlt_incremental.py", origin, START, DATABASE)
    latest = {each["id"]: each for each in orders}.values()
    wanted = [
        (o["id"], o["customer"]["name"], line["sku"], line["quantity"]) for o in latest for line in o["lines"]
    ]
    with duckdb.connect(folder / DATABASE) as database:
        if sorted(database.execute(LINES[name]).fetchall()) != sorted(wanted):
            raise SystemExit(f"the table of {name} does not have the API's {len(wanted):,} order lines")
    return Measurement(len(orders), timing)


def main() -> None:
    arguments = options.parser(
        [US, DLT],
        orders=(30_000, "orders in the first load; a tenth as many are then changed or added"),
        page_size=(100, "orders on a page"),
        repeat=(5, "runs to take the median of"),
    ).parse_args()
    count = arguments.orders
    first = [order(number, number) for number in range(count)]
    changes = [order(n * 2 if n % 2 else count + n, count + n + 1) for n in range(count // 10)]
    firsts: dict[str, list[Measurement]] = {name: [] for name in arguments.only}
    seconds: dict[str, list[Measurement]] = {name: [] for name in arguments.only}

    def load_twice(name: str, folder: Path) -> Measurement:
        firsts[name].append(load(name, origin, first, folder))
        seconds[name].append(Measurement(len(changes), load(name, origin, first + changes, folder).timing))
        return Measurement(count + len(changes), firsts[name][-1].timing + seconds[name][-1].timing)

    with tempfile.TemporaryDirectory(prefix="api-") as root, nginx.serve(Path(root)) as origin:
        write_pages(Path(root), origin, START, first, arguments.page_size)
        write_pages(Path(root), origin, first[-1]["updated_at"], first[-1:] + changes, arguments.page_size)
        both = take_turns({name: partial(load_twice, name) for name in arguments.only}, arguments.repeat)
    for title, results in (("The first load", firsts), ("The changes", seconds), ("Both", both)):
        print(title, report.table(results, baseline=US, unit="Orders"), sep="\n\n", end="\n\n")
    print(f"API: {arguments.page_size} orders on a page, with 1 to 3 lines each, into DuckDB")
    print(report.setting(with_peers=arguments.only != [US]))


if __name__ == "__main__":
    main()
