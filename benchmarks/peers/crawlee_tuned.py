"""Crawlee's plain HTTP crawler at its fastest settings, with the parser that we use ourselves.

Usage: crawlee_tuned.py START_URL CONCURRENCY OUTPUT
"""

import gc
import json
import sys
from pathlib import Path
from typing import TextIO

import uvloop
from crawlee import ConcurrencySettings, Request
from crawlee.crawlers import HttpCrawler, HttpCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient
from turbohtml_pages import Site


async def crawl(site: Site, concurrency: int, lines: TextIO) -> None:
    async def handle(context: HttpCrawlingContext) -> None:
        page = site.read(context.request.url, await context.http_response.read())
        # Writing here skips the dataset. The links are new and normalized, so each is its own key.
        lines.write(json.dumps(page.record) + "\n")
        if page.new_links:
            await context.add_requests([Request.from_url(url, unique_key=url) for url in page.new_links])

    crawler = HttpCrawler(
        request_handler=handle,
        # The default queue writes a file for each request.
        storage_client=MemoryStorageClient(),
        # By default it starts low, and holds back while the processor is busy.
        concurrency_settings=ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
        http_client=ImpitHttpClient(browser=None),
        use_session_pool=False,
        retry_on_blocked=False,
        respect_robots_txt_file=True,
        configure_logging=False,
    )
    gc.freeze()
    gc.set_threshold(50_000)
    await crawler.run([site.start_url])


def main(start_url: str, concurrency: str, output: str) -> None:
    with Path(output).open("w", encoding="utf-8") as lines:
        uvloop.run(crawl(Site(start_url), int(concurrency), lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
