"""Poll a local JSON API for each symbol in a SQL table, into another table, with webscraper-node and its peers.

Each contender reads the symbols from one DuckDB file and appends the quotes to it, with the same concurrency and
no delays. Times are for the whole process, start-up included. Exits with 1 if a table is not the API's data.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import duckdb

from benchmarks import environment, nginx, options, report
from benchmarks.nodes import CONCURRENCY, US, Settings, run_node, unpaced, write_database
from benchmarks.timing import Measurement
from benchmarks.turns import take_turns

DATABASE = "warehouse.duckdb"
# Each is run as `SCRIPT ORIGIN CONCURRENCY DATABASE`, followed by these arguments.
PEERS = {
    "scrapy-tuned": ["scrapy_polling.py", "tuned"],
    "scrapy-stripped": ["scrapy_polling.py", "stripped"],
    "dlt-rest": ["dlt_polling.py"],
}
SLOW = {"dlt-rest"}


def symbols(calls: int) -> list[str]:
    return [f"S{number:06}" for number in range(calls)]


def build_api(root: Path, calls: int) -> dict[str, float]:
    """Gives the price of each symbol."""
    prices = {symbol: round(10 + number * 0.37 % 900, 2) for number, symbol in enumerate(symbols(calls))}
    (root / "quotes").mkdir(parents=True)
    for number, (symbol, price) in enumerate(prices.items()):
        quote = {"symbol": symbol, "name": f"Company {number}", "price": price, "change": number % 41 / 8 - 2}
        quote |= {"volume": number * 977, "currency": "USD", "is_open": number % 3 > 0}
        (root / "quotes" / f"{symbol}.json").write_text(json.dumps(quote | {"as_of": "2026-01-02T21:00:00Z"}))
    return prices


def portfolio_source(folder: Path, origin: str, calls: int) -> Settings:
    """Make the database, and give the source that polls its symbols."""
    with duckdb.connect(folder / DATABASE) as database:
        database.execute("CREATE SCHEMA polled")
        database.execute("CREATE TABLE portfolio AS SELECT unnest(?) AS stock_symbol", [symbols(calls)])
    write_database(folder, f"duckdb:///{DATABASE}")
    return {
        "method": "template",
        "url": f"{origin}/quotes/{{stock_symbol}}.json",
        "parameters": {"connection": "db", "query": "SELECT stock_symbol FROM portfolio"},
    }


def poll(name: str, origin: str, concurrency: int, prices: dict[str, float], folder: Path) -> Measurement:
    source = portfolio_source(folder, origin, len(prices))
    if name == US:
        destination = {"table": {"connection": "db", "name": "polled.quotes"}, "mode": "append"}
        timing = run_node(
            folder,
            source=source,
            output={"format": "json"},
            http=unpaced(concurrency),
            destination=destination,
        ).timing
    else:
        script, *more = PEERS[name]
        timing = environment.run_peer(folder, script, origin, concurrency, DATABASE, *more)
    with duckdb.connect(folder / DATABASE) as database:
        rows = database.execute("SELECT symbol, price FROM polled.quotes ORDER BY symbol").fetchall()
    if rows != sorted(prices.items()):
        raise SystemExit(f"the {len(rows):,} rows of {name} are not the API's {len(prices):,} quotes")
    return Measurement(len(rows), timing)


def main() -> None:
    arguments = options.parser(
        [US, *PEERS],
        calls=(10_000, "symbols, each of which is one request"),
        concurrency=(CONCURRENCY, "requests in flight"),
        repeat=(3, "runs to take the median of; slow peers run once"),
    ).parse_args()
    with tempfile.TemporaryDirectory(prefix="api-") as root, nginx.serve(Path(root)) as origin:
        prices = build_api(Path(root), arguments.calls)
        contenders = {
            name: partial(poll, name, origin, arguments.concurrency, prices) for name in arguments.only
        }
        results = take_turns(contenders, arguments.repeat, once=SLOW)
    print(report.table(results, baseline=US, unit="Calls"), end="\n\n")
    print(f"API: {arguments.calls:,} calls, concurrency {arguments.concurrency}, into DuckDB")
    print(report.setting(with_peers=arguments.only != [US]))


if __name__ == "__main__":
    main()
