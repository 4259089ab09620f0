"""`browser`: pages that their scripts fill in."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from webscraper_node.config.base import COMMA_SEPARATED, SHAPES_DATA, Settings, setting_error
from webscraper_node.config.sections.row_outputs import Selector

Render = Literal["never", "auto", "always"]


class Browser(Settings, title="Browser"):
    render: Annotated[Render, SHAPES_DATA] = Field(
        "never",
        title="Render pages",
        description="Run pages' scripts in Chromium. `auto` does so only for pages that are empty without "
        "them.",
    )
    wait_for: Annotated[Selector | None, SHAPES_DATA] = Field(
        None, description="Wait until this CSS or XPath selector matches."
    )
    scroll: Annotated[bool, SHAPES_DATA] = Field(
        False, description="Scroll to the end until no more content loads."
    )
    click: Annotated[Selector | None, SHAPES_DATA] = Field(
        None, description='The selector of a "load more" button. It is clicked until no more content loads.'
    )
    max_steps: Annotated[int, SHAPES_DATA] = Field(
        50, ge=1, le=1000, title="Most steps", description="The most scrolls or clicks on one page."
    )
    max_steps_ok: Annotated[bool, SHAPES_DATA] = Field(
        False,
        title="Keep a page that has more",
        description="Keep a page that still has more content after `max_steps`. Otherwise it fails.",
    )
    accept: Annotated[
        list[Literal["empty_shell", "bot_challenge", "login_wall", "unexpected_answer"]],
        COMMA_SEPARATED,
        SHAPES_DATA,
    ] = Field(
        [],
        description="Which of `empty_shell`, `bot_challenge`, `login_wall` and `unexpected_answer` to read as ordinary answers, with or without a browser.",
    )
    timeout_s: float = Field(
        30,
        gt=0,
        title="Timeout (s)",
        description="The time for a page to load. Each scroll or click gets it again.",
    )
    concurrency: int = Field(4, ge=1, le=64, title="Pages at once", description="Pages open in the browser.")
    executable: str | None = Field(
        None, title="Chromium", description="The path of Chromium or Chrome. By default it is found on PATH."
    )
    sandbox: bool = Field(
        True,
        description="Use Chromium's sandbox. Some containers do not allow it. It is always off for the "
        "user root.",
    )

    @model_validator(mode="after")
    def _actions_need_a_browser(self) -> Self:
        for name in ("wait_for", "scroll", "click"):
            if self.render == "never" and getattr(self, name):
                raise setting_error((name,), "needs a browser; set browser.render to always or auto")
        return self
