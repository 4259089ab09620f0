"""The switch for a node's schedule, which is off until someone turns it on."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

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
        self._next_tick: float | None = None
        self._is_switching = False
        with box("stack") as self._frame:
            with box("line"):
                self._state = pill("")
                self._when = ui.label().classes("muted grow")
                self._button = button("", self._switch)
            self._trouble = box()
        file.draft.listeners.append(self._draw)
        self._draw()

    async def refresh(self) -> None:
        """The state is Dagster's, and so that of the node as it was saved."""
        node = self._file.saved_node
        with suppress(RunError):  # pressing the button says what is wrong
            self._next_tick = await self._dagster.next_tick(node) if node and node.schedule else None
        if not self._frame.is_deleted:
            self._draw()

    def _draw(self) -> None:
        tick = self._next_tick
        node = self._file.saved_node if tick else self._file.node
        schedule = node.schedule if node else None
        self._frame.set_visibility(schedule is not None)
        if schedule:
            self._state.text = f"Schedule {'on' if tick else 'off'}"
            self._state.classes(replace=f"pill {'good' if tick else 'warn'}")
            self._when.text = f"{schedule.cron} ({schedule.timezone}), for as long as Dagster is running."
            if tick:
                self._when.text += (
                    f" Next: {datetime.fromtimestamp(tick, ZoneInfo(schedule.timezone)):%a %d %b, %H:%M}."
                )
            self._button.text = "Switch off" if tick else "Switch on"

    async def _switch(self) -> None:
        if self._is_switching:
            return
        self._is_switching, turns_on = True, not self._next_tick
        self._button.props("loading")
        try:
            # Switching off saves nothing: the form may be half typed.
            if (not turns_on or await self._save()) and (node := self._file.saved_node):
                with self._trouble.clear(), errors_shown(self._file.readable):
                    await self._dagster.switch_schedule(node, self._file.project.version(), turns_on)
                await self.refresh()
        finally:
            self._is_switching = False
            self._button.props(remove="loading")
