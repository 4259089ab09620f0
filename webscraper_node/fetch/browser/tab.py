"""One page in the browser: loaded, waited for, scrolled and clicked, then read."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import Error, Frame, Locator, Page

from webscraper_node.config.sections.browser import Browser
from webscraper_node.fetch.browser.recycling import RecyclingLists
from webscraper_node.fetch.browser.snapshot import SHADOW_ROOTS, has_document, html_of
from webscraper_node.fetch.browser.traffic import Traffic
from webscraper_node.model.values import Problem, Response, failed
from webscraper_node.text.selectors import is_xpath
from webscraper_node.text.urls import normalize

_POLL_S = 0.1
_QUIET_POLLS = 3  # without a request or a change; counted, as a busy machine answers them as late as all else
_PATIENCE_S = 2.5  # for a page that never stops changing, or that has shown nothing yet
_PASSING_LINES = 4  # of text that may come and go, as a button's or a clock's does
_MOVES_A_STEP = 100  # through a recycling list that loads nothing, since such a list too may have no end
_TOO_LARGE = failed("too_large", "the rendered page is larger than http.max_response_mb")

_STATE = f"""() => {{ {SHADOW_ROOTS}
    document.querySelectorAll('iframe[loading=lazy]').forEach((frame) => frame.loading = 'eager');
    const shown = [document.body?.innerText ?? '', ...roots.map((root) => root.textContent)].join('').trim();
    return [
        document.readyState !== 'loading' && location.href !== 'about:blank',
        /\\bloading\\b[^\\n]{{0,30}}(\\.\\.\\.|…)|^loading$/im.test(shown),
        [document, ...roots].reduce((sum, root) => sum + root.querySelectorAll('*').length, 0),
        shown.length,
    ];
}}"""
# From the top each time, as a marker that stays in view reports itself only once.
_SCROLL = """async () => {
    const scrolls = (element) => element.scrollHeight > element.clientHeight
        && /auto|scroll/.test(getComputedStyle(element).overflowY);
    const panes = [document.scrollingElement, ...[...document.querySelectorAll('body, body *')].filter(scrolls)];
    const drawn = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    for (const top of [0, 1e9]) {
        panes.forEach((pane) => pane?.scrollTo({top, behavior: 'instant'}));
        await drawn();
    }
}"""

T = TypeVar("T")


class Tab:
    def __init__(self, page: Page, traffic: Traffic, settings: Browser, max_bytes: int) -> None:
        self._page = page
        self._traffic = traffic
        self._settings = settings
        self._max_bytes = max_bytes
        self._size: list[int] = []  # its elements, and its characters
        self._steps = 0  # scrolls or clicks that brought more

    async def read(self) -> Response | Problem:
        """Raises TimeoutError if a script keeps the page from answering."""
        session = await self._page.context.new_cdp_session(self._page)
        await self._traffic.intercept(session)
        await self._soon(session.send("Page.navigate", {"url": self._traffic.document.final_url}))
        if problem := await self._settle(wanted=self._settings.wait_for):
            return problem
        if (lost := self._traffic.lost) and not self._settings.wait_for:
            return lost._replace(detail=f"{lost.detail}; if it can do without, set browser.wait_for")
        url = normalize(self._page.url) or self._traffic.document.final_url
        lists = await self._soon(RecyclingLists.on(self._page)) if self._settings.scroll else None
        if problem := await self._load_more(lists):
            return problem
        html = await self._soon(
            html_of(self._page.main_frame, self._max_bytes, lists.handle if lists else None)
        )
        if html is None:
            return _TOO_LARGE
        # No ETag or date is kept: they are the shell's, and say nothing of what its scripts fetch.
        headers = {"content-type": "text/html; charset=utf-8"}
        return self._traffic.document._replace(
            final_url=url, headers=headers, body=html.encode(), is_rendered=True
        )

    async def _load_more(self, lists: RecyclingLists | None) -> Problem | None:
        settings = self._settings
        while (settings.scroll or settings.click) and not self._has_enough():
            before, lines = self._size, await self._lines()
            self._traffic.begin_step()
            if lists:
                await self._soon(lists.remember())
            if not await self._soon(self._step()):
                break
            if problem := await self._settle_step(before):
                return problem
            if lists and (found := await self._soon(lists.find())):
                for index in range(found):
                    if problem := await self._collect(lists, index):
                        return problem
                break
            if len(lines - await self._lines()) > max(_PASSING_LINES, len(lines) / 5):
                return failed("render_failed", "a scroll or click replaces what it shows; try source.paging")
            if not self._has_grown(before):
                break
            if problem := self._count_step():
                return problem
        return None

    async def _collect(self, lists: RecyclingLists, index: int) -> Problem | None:
        """Go through a list that recycles its rows, from its top."""
        await self._soon(lists.rewind(index))
        problem = await self._settle_step()
        moves = waits = characters = 0
        while not problem:
            has_loaded = waits or self._traffic.requests
            self._traffic.begin_step()
            move = await self._soon(lists.advance(index))
            if move.skipped_rows:
                return failed("render_failed", "its list did not show some of its rows; try source.paging")
            if (characters := characters + move.characters) > self._max_bytes:
                return _TOO_LARGE
            if move.is_progress:
                moves, waits = moves + 1, 0
                if (move.characters and has_loaded) or moves >= _MOVES_A_STEP:
                    moves, problem = 0, self._count_step()
                if self._has_enough():
                    break
                if self._traffic.requests:
                    problem = problem or await self._settle_step()
            elif waits == 2:
                break
            else:  # its next rows may be on their way; failing that, the very end may bring more
                waits = 2 if move.is_at_end else waits + 1
                if waits == 2:
                    await self._soon(self._step())
                problem = await self._settle_step(self._size)
        return problem

    def _has_enough(self) -> bool:
        return self._settings.max_steps_ok and self._steps >= self._settings.max_steps

    def _count_step(self) -> Problem | None:
        self._steps += 1
        if self._steps <= self._settings.max_steps or self._settings.max_steps_ok:
            return None
        return failed(
            "max_steps",
            f"the page has more after {self._settings.max_steps} scrolls or clicks; "
            "raise browser.max_steps, or set browser.max_steps_ok",
        )

    async def _settle_step(self, before: list[int] | None = None) -> Problem | None:
        problem = await self._settle(before) or self._traffic.lost
        return problem._replace(outcome="failed") if problem else None

    async def _step(self) -> bool:
        """Whether there was anything to do."""
        if self._settings.scroll:
            await self._page.evaluate(_SCROLL)
        if self._settings.click:
            button = _find(self._page.main_frame, self._settings.click).filter(visible=True).first
            if await button.count() and await button.is_enabled():
                await button.dispatch_event("click")  # a cookie banner on top would take a real click
                return True
        return self._settings.scroll

    async def _lines(self) -> set[str]:
        return set(str(await self._soon(self._page.evaluate("document.body?.innerText"))).splitlines())

    def _has_grown(self, before: list[int]) -> bool:
        return self._size[0] > before[0] or self._size[1] > before[1] + 20  # more than a clock's digits

    async def _settle(self, before: list[int] | None = None, wanted: str | None = None) -> Problem | None:
        """Wait until the page has what it asked for, and has stopped changing."""
        traffic = self._traffic
        started = ready_since = monotonic()
        quiet_polls = 0
        while True:
            polled = monotonic()
            await asyncio.sleep(_POLL_S)
            is_ready, is_blank, *size = await self._state()
            is_ready = is_ready and (not wanted or await self._matches(wanted))
            now = monotonic()
            ready_since = ready_since if is_ready else now
            idle_s = 0 if traffic.awaited else now - max(traffic.last_activity, ready_since)
            quiet_polls = quiet_polls + 1 if size == self._size and idle_s >= now - polled else 0
            self._size = size
            # After a step that has done nothing yet, a timer may be holding it back.
            expects_more = is_blank or (before and not traffic.requests and not self._has_grown(before))
            if idle_s >= _PATIENCE_S or (quiet_polls >= _QUIET_POLLS and not expects_more):
                return None
            if now - started > self._settings.timeout_s + traffic.paced_s * self._settings.concurrency:
                return None if is_ready and (wanted or not traffic.awaited) else self._too_slow(wanted)

    def _too_slow(self, wanted: str | None) -> Problem:
        what = f"nothing matched browser.wait_for, {wanted}," if wanted else "the page was still loading"
        return failed("render_timeout", f"{what} after {self._settings.timeout_s:g} s; see browser.timeout_s")

    def _frames(self) -> list[Frame]:
        """The page's own comes first."""
        return [frame for frame in self._page.frames if not frame.parent_frame or has_document(frame)]

    async def _state(self) -> tuple[bool, bool, int, int]:
        """Whether it is ready, whether it is blank, and its size."""
        states = [await self._state_of(frame) for frame in self._frames()]
        ready, loading, elements, characters = zip(*states, strict=True)
        return ready[0], any(loading) or not any(characters), sum(elements), sum(characters)

    async def _state_of(self, frame: Frame) -> Any:
        try:
            return await self._soon(frame.evaluate(_STATE))
        except Error as error:
            if "navigat" not in error.message and not frame.parent_frame:
                raise
            return [False, True, 0, 0]

    async def _matches(self, selector: str) -> bool:
        for frame in self._frames():
            with suppress(Error):  # it is between two documents
                if await self._soon(_find(frame, selector).count()):
                    return True
        return False

    async def _soon(self, call: Awaitable[T]) -> T:
        """While the next document is being fetched, the page answers no call."""
        pending = asyncio.ensure_future(call)
        try:
            while not (await asyncio.wait([pending], timeout=self._settings.timeout_s))[0]:
                if not self._traffic.is_navigating:
                    raise TimeoutError
            return pending.result()
        finally:
            pending.cancel()


def _find(frame: Frame, selector: str) -> Locator:
    return frame.locator(f"{'xpath' if is_xpath(selector) else 'css'}={selector}")
