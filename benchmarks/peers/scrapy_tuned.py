"""Scrapy made as fast as its settings and a careful spider allow, with the parser that we use ourselves.

Usage: scrapy_tuned.py START_URL CONCURRENCY OUTPUT [stripped]
"""

import gc
import json
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, TextIO

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from turbohtml_pages import Page, Site

TUNED = {
    "DOWNLOAD_DELAY": 0,
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    # The default pauses downloads while 5 MB of responses are held.
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    # The default queue balances hosts, and there is only one.
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    # What a crawl of a real site needs, and what we do too. Every other middleware is off.
    "ROBOTSTXT_OBEY": True,
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": 100,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": 550,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": 600,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": 700,
    },
    # The spider checks scope and status itself. No extensions also means no telnet console.
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "STATS_CLASS": "scrapy.statscollectors.DummyStatsCollector",
    "LOG_LEVEL": "ERROR",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
# Only good for a flawless static site. Without Twisted's reactor, which is experimental, Scrapy uses aiohttp.
STRIPPED = TUNED | {"DOWNLOADER_MIDDLEWARES_BASE": {}, "TWISTED_REACTOR_ENABLED": False}
VARIANTS = {"tuned": TUNED, "stripped": STRIPPED}


def new_request(url: str, **more: Any) -> Request:
    """The URL is new and already normalized, so Scrapy need not fingerprint or escape it."""
    return Request(url, dont_filter=True, meta={"verbatim_url": True}, **more)


def crawl(spider: type[Spider], settings: dict[str, Any], concurrency: str, **arguments: Any) -> None:
    limits = dict.fromkeys(("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"), int(concurrency))
    process = AsyncCrawlerProcess(settings | limits)
    process.crawl(spider, **arguments)
    # Keeps the collector from walking the imported modules again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    process.start()


class ManualSpider(Spider):
    name = "manuals"
    site: Site
    lines: TextIO

    async def start(self) -> AsyncIterator[Request]:
        yield new_request(self.site.start_url)

    def parse(self, response: Response) -> Iterator[Any]:
        if response.status == 200:
            page = self.site.read(response.url, response.body)
            yield from map(new_request, page.new_links)
            yield from self.store(page)

    def store(self, page: Page) -> list[Any]:
        # Writing here skips the item pipeline, its signals and the feed exporter.
        self.lines.write(json.dumps(page.record) + "\n")
        return []


def main(start_url: str, concurrency: str, output: str, variant: str = "tuned") -> None:
    with Path(output).open("w", encoding="utf-8") as lines:
        crawl(ManualSpider, VARIANTS[variant], concurrency, site=Site(start_url), lines=lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
