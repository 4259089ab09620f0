"""From a page as it was sent to the page as its scripts leave it."""

import asyncio
from contextlib import closing, suppress
from typing import Any, NamedTuple

from playwright.async_api import Error, Page

from webscraper_node.config.sections.browser import Browser
from webscraper_node.errors import WebScraperError
from webscraper_node.fetch.browser.chromium import Chromium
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
        self._chromium = chromium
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
            for _ in range(_TRIES):
                try:
                    async with self._chromium.page() as page:
                        with closing(Traffic(self._network, response, navigate)) as traffic:
                            return Rendering(await self._read(page, traffic), traffic.missing)
                except TimeoutError:
                    detail = f"a script ran for over {self._settings.timeout_s:g} s; see browser.timeout_s"
                    return Rendering(failed("render_timeout", detail))
                except WebScraperError:
                    raise
                except Exception as error:  # Playwright raises a bare one when its driver has died
                    why = str(error).partition("\n")[0]
        return Rendering(
            failed("render_failed", f"the browser failed on it {_TRIES} times: {excerpt(why, 200)}")
        )

    async def aclose(self) -> None:
        await self._chromium.aclose()

    async def _read(self, page: Page, traffic: Traffic) -> Response | Problem:
        url = traffic.document.final_url
        for name, value in self._network.cookies(url).items():
            with suppress(Error):  # Chromium is stricter about names and values
                await page.context.add_cookies([{"name": name, "value": value, "url": origin_of(url)}])
        page.on("crash", lambda _: traffic.stop(Error("the page crashed")))
        page.on("close", lambda _: traffic.stop(Error("the browser died")))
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
