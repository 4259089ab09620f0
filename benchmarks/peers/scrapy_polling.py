"""Scrapy at its fastest settings, polling a JSON API. DuckDB then loads its lines in one statement.

Usage: scrapy_polling.py ORIGIN CONCURRENCY DATABASE tuned|stripped
"""

import json
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb
from scrapy import Request, Spider
from scrapy.http import TextResponse
from scrapy_tuned import VARIANTS, crawl, new_request


class QuoteSpider(Spider):
    name = "quotes"
    origin: str
    symbols: list[str]
    lines: Any

    async def start(self) -> AsyncIterator[Request]:
        for symbol in self.symbols:
            url = f"{self.origin}/quotes/{quote(symbol, safe='')}.json"
            yield new_request(url, cb_kwargs={"symbol": symbol})

    def parse(self, response: TextResponse, symbol: str) -> None:
        if response.status == 200:
            self.lines.write(json.dumps({"stock_symbol": symbol} | response.json()) + "\n")


def main(origin: str, concurrency: str, path: str, variant: str) -> None:
    with duckdb.connect(path) as database:
        symbols = [symbol for (symbol,) in database.execute("SELECT stock_symbol FROM portfolio").fetchall()]
        with Path("quotes.jsonl").open("w", encoding="utf-8") as lines:
            crawl(QuoteSpider, VARIANTS[variant], concurrency, origin=origin, symbols=symbols, lines=lines)
        database.execute("CREATE TABLE polled.quotes AS FROM 'quotes.jsonl'")


if __name__ == "__main__":
    main(*sys.argv[1:])
