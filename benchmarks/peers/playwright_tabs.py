"""A plain Playwright loop: one context, reused tabs, and no rules for the pages' requests.

Usage: playwright_tabs.py JOB OUTPUT
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import Page, async_playwright


async def render(job: dict[str, Any]) -> dict[str, str]:
    urls, pages = iter(job["urls"]), {}

    async def work(tab: Page) -> None:
        for url in urls:
            await tab.goto(url)
            await tab.wait_for_selector(job["ready"], state="attached")
            pages[url] = await tab.content()

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=job["chromium"], args=job["arguments"])
        context = await browser.new_context()
        await asyncio.gather(*[work(await context.new_page()) for _ in range(job["tabs"])])
        await browser.close()
    return pages


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(asyncio.run(render(json.loads(Path(sys.argv[1]).read_bytes())))))
