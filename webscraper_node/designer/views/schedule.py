"""The switch for a node's schedule, which is off until someone turns it on."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from nicegui import ui

from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.views.parts import box, button, errors_shown, pill
from webscraper_node.errors import RunError

Save = Callable[[], Awaitable[bool]]


class ScheduleSwitch:
    def __init__(self, file: NodeFile, dagster: Dagster, save: Save) -> None:
        self._file = file
        self._dagster = dagster
        self._save = save
        self._is_on = False
        with box("stack") as self._frame:
            with box("line"):
                self._state = pill("")
                self._when = ui.label().classes("muted grow")
                self._button = button("", self._switch)
            self._trouble = box()
        file.draft.listeners.append(self._draw)
        self._draw()

    async def refresh(self) -> None:
        if (node := self._file.node) and node.schedule:
            with suppress(RunError):  # pressing the button says what is wrong
                self._is_on = await self._dagster.is_scheduled(node)
            self._draw()

    def _draw(self) -> None:
        schedule = self._file.node.schedule if self._file.node else None
        self._frame.set_visibility(schedule is not None)
        if schedule:
            self._state.text = f"Schedule {'on' if self._is_on else 'off'}"
            self._state.classes(replace=f"pill {'good' if self._is_on else 'warn'}")
            self._when.text = f"{schedule.cron} ({schedule.timezone}), for as long as Dagster is running"
            self._button.text = "Switch off" if self._is_on else "Switch on"

    async def _switch(self) -> None:
        if await self._save() and (node := self._file.node):
            self._button.props("loading")
            with self._trouble.clear(), errors_shown(self._file.readable):
                await self._dagster.switch_schedule(node, self._file.project.version(), not self._is_on)
            await self.refresh()
            self._button.props(remove="loading")
