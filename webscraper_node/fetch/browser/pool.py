"""The open tabs. A new one costs as much as several pages, so a tab is wiped and used again for its origin."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from webscraper_node.fetch.browser.chromium import Chromium
from webscraper_node.fetch.browser.devtools import BrowserError
from webscraper_node.fetch.browser.page import Page

_MAX_USES = 200  # a process that lives long gathers memory
_TABS_KEPT = 3  # for each page at once, since the hosts of a run take turns
_OPENING_S, _WIPING_S = 60, 3


class PagePool:
    def __init__(self, chromium: Chromium, size: int) -> None:
        self._chromium = chromium
        self._size = size * _TABS_KEPT
        self._idle: list[Page] = []
        self._in_use = 0

    @asynccontextmanager
    async def page(self, origin: str, is_new: bool) -> AsyncIterator[Page]:
        """An empty tab, which no other origin has used. After an error, it is not used again."""
        self._in_use += 1
        page = None if is_new else self._take(origin)
        try:
            page = page or await self._open(origin)
            page.uses += 1
            yield page
            with suppress(BrowserError, TimeoutError):
                async with asyncio.timeout(_WIPING_S):
                    is_clean = page.uses < _MAX_USES and await page.wipe()
                if is_clean:
                    self._idle.append(page)
                    page = None
        finally:
            self._in_use -= 1
            if page:
                page.close()

    def close(self) -> None:
        self._chromium.close()

    def _take(self, origin: str) -> Page | None:
        page = next((page for page in self._idle if page.origin == origin and page.is_open), None)
        if page:
            self._idle.remove(page)
        return page

    async def _open(self, origin: str) -> Page:
        while self._idle and len(self._idle) + self._in_use > self._size:
            self._idle.pop(0).close()
        connection = await self._chromium.connection()
        page = Page(connection, origin)
        try:
            async with asyncio.timeout(_OPENING_S):
                await page.open()
        except TimeoutError:
            connection.close()
            raise BrowserError("it does not answer") from None
        except BrowserError:
            page.close()
            raise
        return page
