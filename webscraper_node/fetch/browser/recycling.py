"""Lists that hold only the rows near the visible part. The work is done in the page, by recycling.js."""

from typing import NamedTuple, Self

from webscraper_node.fetch.browser.page import Page, script


class Move(NamedTuple):
    is_progress: bool  # it found new rows, or scrolled on
    is_at_end: bool
    skipped_rows: bool
    characters: int  # in the new rows


class RecyclingLists:
    def __init__(self, page: Page) -> None:
        self._page = page

    @classmethod
    async def on(cls, page: Page) -> Self:
        await page.call(f"(tools) => {{ tools.lists = ({script('recycling.js')})() }}")
        return cls(page)

    async def remember(self) -> None:
        await self._page.call("({lists}) => lists.remember()")

    async def find(self) -> int:
        """How many lists have dropped rows since `remember`."""
        return int(await self._page.call("({lists}) => lists.find()"))

    async def rewind(self, index: int) -> None:
        await self._page.call("({lists}, at) => lists.rewind(at)", index)

    async def advance(self, index: int) -> Move:
        return Move(*await self._page.call("({lists}, at) => lists.advance(at)", index))
