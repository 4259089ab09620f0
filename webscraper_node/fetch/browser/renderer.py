"""From a page as it was sent to the page as its scripts leave it."""

import asyncio
from contextlib import closing
from typing import Any, NamedTuple

from webscraper_node.config.sections.browser import Browser
from webscraper_node.fetch.browser.chromium import Chromium
from webscraper_node.fetch.browser.devtools import BrowserError
from webscraper_node.fetch.browser.page import Page
from webscraper_node.fetch.browser.pool import PagePool
from webscraper_node.fetch.browser.tab import Tab
from webscraper_node.fetch.browser.traffic import Navigate, Network, Traffic
from webscraper_node.model.values import Problem, Response, failed
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import WEB_SCHEMES, origin_of

_TRIES = 2  # one page's crash can take the others with it


class Rendering(NamedTuple):
    result: Response | Problem
    missing: Problem | None = None  # a script or data that the page asked for in vain


class Renderer:
    def __init__(self, chromium: Chromium, settings: Browser, network: Network) -> None:
        self._pool = PagePool(chromium, settings.concurrency)
        self._settings = settings
        self._network = network
        self._tabs = asyncio.Semaphore(settings.concurrency)

    async def render(self, response: Response, navigate: Navigate) -> Rendering:
        """`navigate` fetches any page that its scripts go on to."""
        if not response.final_url.startswith(WEB_SCHEMES):
            return Rendering(
                failed("render_failed", "only http and https pages are rendered; see browser.render")
            )
        async with self._tabs:
            for attempt in range(_TRIES):
                try:
                    async with self._pool.page(origin_of(response.final_url), is_new=attempt > 0) as page:
                        with closing(Traffic(page, self._network, response, navigate)) as traffic:
                            return Rendering(await self._read(page, traffic), traffic.missing)
                except TimeoutError:
                    detail = f"a script ran for over {self._settings.timeout_s:g} s; see browser.timeout_s"
                    return Rendering(failed("render_timeout", detail))
                except BrowserError as error:
                    why = str(error).partition("\n")[0]
        return Rendering(
            failed("render_failed", f"the browser failed on it {_TRIES} times: {excerpt(why, 200)}")
        )

    async def aclose(self) -> None:
        self._pool.close()

    async def _read(self, page: Page, traffic: Traffic) -> Response | Problem:
        await page.set_cookies(self._network.cookies(traffic.document.final_url))
        reading = asyncio.create_task(Tab(page, traffic, self._settings, self._network.max_bytes).read())
        try:
            either: list[asyncio.Future[Any]] = [reading, traffic.end]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        result = traffic.end.result() if traffic.end.done() else reading.result()
        if isinstance(result, Exception):
            raise result
        return result
