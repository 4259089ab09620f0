"""Lists that hold only the rows near the visible part. The work is done in the page, by recycling.js."""

from importlib.resources import files
from typing import NamedTuple, Self

from playwright.async_api import JSHandle, Page


class Move(NamedTuple):
    is_progress: bool  # it found new rows, or scrolled on
    is_at_end: bool
    skipped_rows: bool
    characters: int  # in the new rows


class RecyclingLists:
    def __init__(self, handle: JSHandle) -> None:
        self.handle = handle

    @classmethod
    async def on(cls, page: Page) -> Self:
        script = files(__package__).joinpath("recycling.js").read_text(encoding="utf-8")
        return cls(await page.evaluate_handle(script))

    async def remember(self) -> None:
        await self.handle.evaluate("(lists) => lists.remember()")

    async def find(self) -> int:
        """How many lists have dropped rows since `remember`."""
        return int(await self.handle.evaluate("(lists) => lists.find()"))

    async def rewind(self, index: int) -> None:
        await self.handle.evaluate("(lists, at) => lists.rewind(at)", index)

    async def advance(self, index: int) -> Move:
        return Move(*await self.handle.evaluate("(lists, at) => lists.advance(at)", index))
