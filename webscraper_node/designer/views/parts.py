"""The small pieces that every view is built from. Text given to them is never read as HTML."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from nicegui import ui

from webscraper_node.errors import WebScraperError

E = TypeVar("E", bound=ui.element)
Tone = Literal["good", "bad", "warn", "info"]

FIELD = "outlined dense hide-bottom-space spellcheck=false autocomplete=off"
_ICONS = {"good": "check_circle", "bad": "error", "warn": "warning", "info": "info"}
_LOOKS = {
    "primary": "unelevated color=primary",
    "plain": "flat",
    "quiet": "flat dense",
    "danger": "unelevated color=negative",
}


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def named(element: E, name: str) -> E:
    """What a screen reader calls it."""
    element.props["aria-label"] = name
    return element


def heading(text: str, level: int = 2) -> ui.label:
    return ui.label(text).classes(f"heading-{level}").props(f"role=heading aria-level={level}")


def button(
    text: str, on_click: Callable[..., Any] | None, icon: str | None = None, look: str = "plain"
) -> ui.button:
    return (
        ui.button(text, on_click=on_click, icon=icon, color=None)
        .props(f"no-caps no-wrap {_LOOKS[look]}")
        .classes(look)
    )


def icon_button(icon: str, name: str, on_click: Callable[..., Any] | None) -> ui.button:
    made = ui.button(on_click=on_click, icon=icon, color=None).props("flat round dense").classes("icon")
    made.props["title"] = name
    return named(made, name)


def pill(text: str, tone: str = "") -> ui.label:
    return ui.label(text).classes(f"pill {tone}")


def banner(text: str, tone: Tone) -> ui.element:
    """Buttons may be added to it."""
    with box(f"banner {tone}").props(f"role={'alert' if tone == 'bad' else 'status'}") as made:
        ui.icon(_ICONS[tone])
        ui.label(text).classes("grow")
    return made


def empty(icon: str, title: str, advice: str) -> ui.element:
    with box("empty") as made:
        ui.icon(icon)
        heading(title, 3)
        ui.label(advice).classes("muted")
    return made


def fold(title: str, is_open: bool) -> ui.expansion:
    return ui.expansion(title, value=is_open).props("dense switch-toggle-side").classes("fold")


def waiting(text: str) -> None:
    with box("empty").props("role=status"):
        ui.spinner(size="32px")
        ui.label(text).classes("muted")


@contextmanager
def errors_shown(shorten: Callable[[str], str] = str) -> Iterator[None]:
    try:
        yield
    except WebScraperError as error:
        banner(shorten(str(error)), "bad")


@contextmanager
def dialog(title: str) -> Iterator[ui.dialog]:
    # Not inside whatever opened it, which may be redrawn meanwhile.
    with ui.context.client.content, named(ui.dialog(), title) as made, box("dialog stack"):
        heading(title)
        yield made
    made.on("hide", made.delete)
    made.open()


async def ask(title: str, text: str, answers: dict[str, str]) -> str | None:
    """`answers` maps each button's text to its look. Cancelling gives None."""
    with dialog(title) as question:
        ui.label(text).classes("muted")
        with box("line end"):
            button("Cancel", question.close).props("autofocus")
            for answer, look in answers.items():
                button(answer, lambda answer=answer: question.submit(answer), look=look)
    chosen: str | None = await question
    return chosen
