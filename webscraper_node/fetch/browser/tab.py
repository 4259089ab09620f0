"""One page in the browser: loaded, waited for, scrolled and clicked, then read."""

from webscraper_node.config.sections.browser import Browser
from webscraper_node.fetch.browser.page import Page
from webscraper_node.fetch.browser.recycling import RecyclingLists
from webscraper_node.fetch.browser.settling import Settling, Size
from webscraper_node.fetch.browser.snapshot import html_of
from webscraper_node.fetch.browser.traffic import Traffic
from webscraper_node.model.values import Problem, Response, failed
from webscraper_node.text.selectors import is_xpath
from webscraper_node.text.urls import normalize

_PASSING_LINES = 4  # of text that may come and go, as a button's or a clock's does
_MOVES_A_STEP = 100  # through a recycling list that loads nothing, since such a list too may have no end
_TOO_LARGE = failed("too_large", "the rendered page is larger than http.max_response_mb")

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
_CLICK = "(tools, selector, isXPath) => tools.click(selector, isXPath)"


class Tab:
    def __init__(self, page: Page, traffic: Traffic, settings: Browser, max_bytes: int) -> None:
        self._page = page
        self._traffic = traffic
        self._settings = settings
        self._max_bytes = max_bytes
        self._settling = Settling(page, traffic, settings)
        self._soon = self._settling.soon
        self._steps = 0  # scrolls or clicks that brought more

    async def read(self) -> Response | Problem:
        """Raises TimeoutError if a script keeps the page from answering."""
        await self._soon(self._page.go_to(self._traffic.document.final_url))
        if problem := await self._settling.wait(wanted=self._settings.wait_for):
            return problem
        if (lost := self._traffic.lost) and not self._settings.wait_for:
            return lost._replace(detail=f"{lost.detail}; if the page works without it, set browser.wait_for")
        url = normalize(self._page.main_frame.url) or self._traffic.document.final_url
        lists = await self._soon(RecyclingLists.on(self._page)) if self._settings.scroll else None
        if problem := await self._load_more(lists):
            return problem
        html = await self._soon(html_of(self._page, self._page.main_frame, self._max_bytes))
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
            before, lines = self._settling.size, await self._lines()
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
            if not self._settling.size.exceeds(before):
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
                problem = await self._settle_step(self._settling.size)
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

    async def _settle_step(self, before: Size | None = None) -> Problem | None:
        problem = await self._settling.wait(before) or self._traffic.lost
        return problem._replace(outcome="failed") if problem else None

    async def _step(self) -> bool:
        """Whether there was anything to do."""
        if self._settings.scroll:
            await self._page.call(_SCROLL)
        if (button := self._settings.click) and await self._page.call(_CLICK, button, is_xpath(button)):
            return True
        return self._settings.scroll

    async def _lines(self) -> set[str]:
        return set(str(await self._soon(self._page.call("() => document.body?.innerText"))).splitlines())
