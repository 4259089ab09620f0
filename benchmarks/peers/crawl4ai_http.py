"""Crawl4AI without a browser: its HTTP strategy, deep crawl and Markdown, with no cache, delay or log.

Usage: crawl4ai_http.py START_URL CONCURRENCY OUTPUT
"""

import gc
import json
import os
import re
import sys
from pathlib import Path
from typing import Any, TextIO

import uvloop

# Both are read on import. It makes a folder in the first, and LiteLLM would download a price list.
os.environ |= {"CRAWL4_AI_BASE_DIRECTORY": str(Path.cwd()), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, FilterChain, URLPatternFilter

XML_DECLARATION = re.compile(r"\A<\?xml[^>]*>")


def drop_xml_declaration(response: Any) -> None:
    """Crawl4AI hands lxml decoded text, which lxml refuses if it names an encoding, as XHTML does."""
    response.html = XML_DECLARATION.sub("", response.html)


async def crawl(start_url: str, concurrency: int, lines: TextIO) -> None:
    http = AsyncHTTPCrawlerStrategy(max_connections=concurrency)
    http.set_hook("after_request", drop_xml_declaration)
    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(sys.maxsize, FilterChain([URLPatternFilter("*.html")])),
        cache_mode=CacheMode.DISABLED,
        semaphore_count=concurrency,
        mean_delay=0,
        max_range=0,
        verbose=False,
    )
    gc.freeze()
    gc.set_threshold(50_000)
    async with AsyncWebCrawler(crawler_strategy=http, config=BrowserConfig(verbose=False)) as crawler:
        for result in await crawler.arun(start_url, config):
            if result.success:
                record = {"url": result.url, "title": result.metadata["title"], "content": result.markdown}
                lines.write(json.dumps(record) + "\n")


def main(start_url: str, concurrency: str, output: str) -> None:
    with Path(output).open("w", encoding="utf-8") as lines:
        uvloop.run(crawl(start_url, int(concurrency), lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
