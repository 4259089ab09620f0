"""Crawl4AI's browser crawler, with no cache, delay or log.

Usage: crawl4ai_browser.py JOB OUTPUT
"""

import asyncio
import json
import os
import sys
from functools import partialmethod
from pathlib import Path
from typing import Any

# Both are read on import. It makes a folder in the first, and LiteLLM would download a price list.
os.environ |= {"CRAWL4_AI_BASE_DIRECTORY": str(Path.cwd()), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
from playwright.async_api import BrowserType


async def render(job: dict[str, Any]) -> dict[str, str]:
    # It has no setting for the browser's path.
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=job["chromium"])
    browser = BrowserConfig(extra_args=job["arguments"], verbose=False)
    config = CrawlerRunConfig(
        wait_for=f"css:{job['ready']}",
        delay_before_return_html=0,
        cache_mode=CacheMode.DISABLED,
        verbose=False,
    )
    async with AsyncWebCrawler(config=browser) as crawler:
        dispatcher = SemaphoreDispatcher(semaphore_count=job["tabs"])
        results = await crawler.arun_many(job["urls"], config, dispatcher=dispatcher)
    return {result.url: result.html for result in results if result.success}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(asyncio.run(render(json.loads(Path(sys.argv[1]).read_bytes())))))
