"""Above the form: the ways to read a pasted address."""

from functools import partial
from typing import Any

from nicegui import run, ui

from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.suggesting import readings_of, sections_of
from webscraper_node.designer.views.parts import banner, box, button, heading, named
from webscraper_node.designer.views.previewing import Previewing
from webscraper_node.engine.design.suggest import SuggestedNode
from webscraper_node.errors import WebScraperError


class Readings:
    def __init__(self, file: NodeFile, previewing: Previewing, frame: ui.element) -> None:
        self._file = file
        self._previewing = previewing
        self._frame = frame
        self._choices: list[tuple[SuggestedNode, ui.element]] = []
        file.draft.listeners.append(self._mark)

    async def find(self) -> None:
        """The best is taken at once, unless the user has begun to choose in the form."""
        file, node = self._file, self._file.node
        urls = getattr(node.source, "urls", None) if node else None
        if not isinstance(urls, list):
            await self._previewing.start()
            return
        before = sections_of(file.draft.settings)
        with self._frame.clear(), box("line").props("role=status"):
            ui.spinner(size="18px")
            ui.label("Looking for the data on the page…").classes("muted")
        try:
            found = await run.io_bound(readings_of, file, urls)
        except WebScraperError as error:
            with self._frame.clear(), banner(file.readable(str(error)), "warn"):
                button("Try again", self.find, look="quiet")
            return
        if not found or self._frame.is_deleted:
            return
        with self._frame.clear():
            heading("What to take", 3)
            with named(box("entries").props("role=group"), "Readings"):
                self._choices = [(each, self._choice(each)) for each in found]
            self._notes = box("stack")
        if sections_of(file.draft.settings) == before:
            await self._take(found[0])

    def _choice(self, reading: SuggestedNode) -> ui.element:
        label = self._file.readable(reading.label)
        with box("candidate reading line", "button").on("click", partial(self._take, reading)) as made:
            ui.icon("check_circle", size="18px").classes("tick")
            ui.label(label[:1].upper() + label[1:]).classes("clip").props["title"] = label
        return made

    async def _take(self, reading: SuggestedNode) -> None:
        self._file.draft.change(sections_of(reading.settings))
        with self._notes.clear():
            for note in reading.notes:
                banner(self._file.readable(note), "info")
        await self._previewing.start()

    def _mark(self) -> None:
        chosen = _what_is_read(self._file.draft.settings)
        for reading, choice in self._choices:
            is_taken = _what_is_read(sections_of(reading.settings)) == chosen
            choice.props["aria-pressed"] = "true" if is_taken else "false"


def _what_is_read(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """A list is the same one with other columns, or without its later pages."""
    return [
        {key: value for key, value in section.items() if key not in ("fields", "paging")}
        for section in (settings.get("source"), settings.get("output"))
        if isinstance(section, dict)
    ]
