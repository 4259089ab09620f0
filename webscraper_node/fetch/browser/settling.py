"""Deciding when a page is complete.

A page is idle when activity.js knows that its scripts have nothing left to do. It is then read at once.
Where that cannot be known, the page must stay unchanged for a while.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from math import inf
from time import monotonic
from typing import NamedTuple, TypeVar

from webscraper_node.config.sections.browser import Browser
from webscraper_node.fetch.browser.devtools import BrowserError
from webscraper_node.fetch.browser.page import Frame, Page
from webscraper_node.fetch.browser.traffic import Traffic
from webscraper_node.model.values import Problem, failed
from webscraper_node.text.selectors import is_xpath

_POLL_S = 0.1
_QUIET_POLLS = 3  # without a request or a change; counted, as a busy machine answers them as late as all else
_PATIENCE_S = 2.5  # for timers, for a page that never stops changing, and for one that has shown nothing yet
_BLANK_PATIENCE_S = 10  # for the timers of a page that has shown nothing yet, or has a place left to fill

_UNTIL_IDLE = "(tools, withinMs, mostMs) => tools.untilIdle(withinMs, mostMs)"
_STATE = r"""(tools, wait, withinMs, wanted, isXPath) => {
    const roots = tools.shadowRoots();
    document.querySelectorAll('iframe[loading=lazy]').forEach((frame) => frame.loading = 'eager');
    const shown = [document.body?.innerText ?? '', ...roots.map((root) => root.textContent)].join('').trim();
    const elements = [document, ...roots].reduce((sum, root) => sum + root.querySelectorAll('*').length, 0);
    const loading = !wanted && tools.hasTimers() && tools.loadingState(shown);
    return [
        document.readyState !== 'loading' && location.href !== 'about:blank' && !tools.isStopped(),
        !wanted || tools.find(wanted, isXPath).length > 0,
        tools.isIdle(withinMs),
        /\bloading\b[^\n]{0,30}(\.\.\.|…)|^loading$/im.test(shown),
        tools.msToNextWork(wait, elements, shown.length) / 1000,
        loading === 'only',
        loading ? tools.msToSlowTimer(withinMs) / 1000 : 1e6,
        elements,
        shown.length,
    ];
}"""

T = TypeVar("T")


class Size(NamedTuple):
    elements: int = 0
    characters: int = 0

    def exceeds(self, other: "Size") -> bool:
        return self.elements > other.elements or self.characters > other.characters + 20  # a clock's digits


class _State(NamedTuple):
    is_ready: bool
    is_idle: bool
    is_blank: bool
    next_work_s: float
    only_loads: bool  # it shows a loading state and little else, and has a timer
    filling_timer_s: float  # until a slow timer that may fill a place which is still empty
    size: Size


class Settling:
    def __init__(self, page: Page, traffic: Traffic, settings: Browser) -> None:
        self.size = Size()
        self._waits = 0
        self._page = page
        self._traffic = traffic
        self._settings = settings

    async def wait(self, before: Size | None = None, wanted: str | None = None) -> Problem | None:
        """Wait until the page has what it asked for, and has stopped changing. `before` is its size before a step."""
        traffic, settings = self._traffic, self._settings
        self._waits += 1
        # What the user waits for says more than a timer does.
        timers_s = _POLL_S * _QUIET_POLLS if wanted else _PATIENCE_S
        started = polled = progressed = monotonic()
        quiet_polls = most_characters = 0
        requests_when_idle, waited_s = None, 0.0
        while True:
            next_poll = monotonic() + _POLL_S
            state = await self._state(timers_s, wanted)
            previous, polled = polled, monotonic()
            is_same, self.size = state.size == self.size, state.size
            if not state.is_ready or state.size.characters > most_characters:
                progressed, most_characters = polled, state.size.characters if state.is_ready else 0
            is_active = traffic.awaited or max(traffic.last_activity, progressed) > previous
            # When a poll is late, the machine is busy, and the page has not had that time either.
            waited_s = 0 if is_active else waited_s + min(polled - previous, 2 * _POLL_S)
            # After a step that has done nothing yet, something that we cannot see may be holding it back.
            expects_more = state.is_blank or (
                before and not traffic.requests and not self.size.exceeds(before)
            )
            is_idle = state.is_idle and state.is_ready and not (traffic.awaited or self._page.imports_code)
            is_filled_soon = waited_s + state.filling_timer_s <= _BLANK_PATIENCE_S
            if is_idle and not (expects_more or is_filled_soon or state.only_loads):
                if is_same and requests_when_idle == traffic.seen:
                    return None
                requests_when_idle, quiet_polls = traffic.seen, 0
            else:
                is_quiet = is_same and not is_active
                requests_when_idle, quiet_polls = None, quiet_polls + 1 if is_quiet else 0
            patience_s = (
                settings.timeout_s if state.only_loads else _BLANK_PATIENCE_S if state.is_blank else timers_s
            )
            has_work = is_filled_soon or waited_s + max(state.next_work_s, 0) <= patience_s
            is_still = quiet_polls >= _QUIET_POLLS and (is_idle or not expects_more)
            if not has_work and (is_still or waited_s >= _PATIENCE_S):
                return self._too_slow(wanted) if state.only_loads else None
            if polled - started > settings.timeout_s + traffic.paced_s * settings.concurrency:
                is_filling = traffic.awaited or polled - progressed < min(_PATIENCE_S, settings.timeout_s / 2)
                is_whole = state.is_ready and (wanted or not (is_filling or state.only_loads))
                return None if is_whole else self._too_slow(wanted)
            if requests_when_idle is None:
                await asyncio.sleep(next_poll - monotonic())

    async def soon(self, call: Awaitable[T]) -> T:
        """Raises TimeoutError if a script keeps the page from answering.

        While the next document is being fetched, the page answers no call.
        """
        pending = asyncio.ensure_future(call)
        try:
            while not (await asyncio.wait([pending], timeout=self._settings.timeout_s))[0]:
                if not self._traffic.is_navigating:
                    raise TimeoutError
            return pending.result()
        finally:
            pending.cancel()

    def _too_slow(self, wanted: str | None) -> Problem:
        what = f"nothing matched browser.wait_for, {wanted}," if wanted else "the page was still loading"
        way_out = "browser.timeout_s" if wanted else "browser.timeout_s and browser.wait_for"
        return failed("render_timeout", f"{what} after {self._settings.timeout_s:g} s; see {way_out}")

    async def _state(self, timers_s: float, wanted: str | None) -> _State:
        """As soon as the page is idle, or else after one poll's time."""
        with suppress(BrowserError, TimeoutError):  # in a sandbox without scripts, not even our timer runs
            async with asyncio.timeout(3 * _POLL_S):
                await self._page.call(_UNTIL_IDLE, timers_s * 1000, _POLL_S * 1000)
        states = [await self._state_of(frame, timers_s, wanted) for frame in self._page.frames()]
        loaded, matches, idle_frames, loading, timers, only_loads, slow_timers, elements, characters = zip(
            *states, strict=True
        )
        return _State(
            is_ready=bool(loaded[0] and any(matches)),
            is_idle=all(idle_frames),
            is_blank=any(loading) or not any(characters),
            next_work_s=min(timers),
            only_loads=all(only_loads),
            filling_timer_s=min(slow_timers),
            size=Size(int(sum(elements)), int(sum(characters))),
        )

    async def _state_of(self, frame: Frame, timers_s: float, wanted: str | None) -> list[float]:
        try:
            arguments = (self._waits, timers_s * 1000, wanted, is_xpath(wanted or ""))
            return list(await self.soon(self._page.call(_STATE, *arguments, frame=frame)))
        except BrowserError:  # it is between two documents
            return [False, False, False, True, inf, False, inf, 0, 0]
