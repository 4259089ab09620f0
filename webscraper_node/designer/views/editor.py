"""One node: the form on the left, and what it gives on the right."""

import asyncio
import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from nicegui import background_tasks, run, ui

from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model.columns import ColumnEdits
from webscraper_node.designer.model.dependants import warning_about_columns
from webscraper_node.designer.model.last_run import LastRun
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.renaming import before_renaming
from webscraper_node.designer.model.suggesting import link_column, row_pages_node
from webscraper_node.designer.views.columns import ColumnEditor
from webscraper_node.designer.views.parts import (
    ask,
    banner,
    box,
    button,
    heading,
    icon_button,
    named,
)
from webscraper_node.designer.views.picking import Picking
from webscraper_node.designer.views.previewing import Previewing
from webscraper_node.designer.views.readings import Readings
from webscraper_node.designer.views.renaming import rename
from webscraper_node.designer.views.running import Running
from webscraper_node.designer.views.sections import Sections
from webscraper_node.designer.views.top_bar import top_bar
from webscraper_node.designer.views.trying import show_template_test
from webscraper_node.errors import WebScraperError

OpenNew = Callable[[dict[str, Any], bool], None]  # the settings, and whether to suggest the rest

_TABS = ("Records", "Schema", "Skipped", "Pick", "Request", "YAML", "Run")


def address_of(label: str) -> str:
    return f"/node?{urlencode({'file': label})}"


class Editor:
    def __init__(self, file: NodeFile, dagster: Dagster, open_new: OpenNew) -> None:
        self._file = file
        self._dagster = dagster
        self._open_new = open_new
        self._saving = asyncio.Lock()
        with top_bar(dagster, file.project):
            self._title = heading("", 1).classes("clip")
            self._state = ui.label().props("role=status")
            ui.space()
            self._undo = icon_button("undo", "Undo", file.draft.undo)
            _shortcut(self._undo, "Control+Z")
            _shortcut(button("Preview", self.preview, "visibility"), "Control+Enter")
            _shortcut(button("Save", self._save, "save"), "Control+S")
            _shortcut(button("Run", self._run, "play_arrow", "primary"), "Control+Shift+Enter")
        with box("editor", "main"):
            with named(box("form", "section"), "Settings"):
                self._disk_banner = box("stack padded")
                readings = box("stack padded readings")
                with box("line padded readings") as self._row_pages:
                    ui.label("These rows have links.").classes("muted grow")
                    self._read_pages = button("Read each row's page", self._add_row_pages, "add")
                self._sections = Sections(file)
            with named(box("results", "section"), "Results"):
                self._results(dagster)
        self.suggest = Readings(file, self._previewing, readings).find
        file.draft.listeners.append(self._update)
        self._previewing.listeners.append(self._update)
        self._previewing.listeners.append(self._count_skipped)
        self._update()
        ui.timer(2, self._look_at_disk, immediate=False)

    def _results(self, dagster: Dagster) -> None:
        with ui.tabs().props("no-caps dense align=left") as self._tabs:
            self._tab = {name: ui.tab(name) for name in _TABS}
        self._tabs.value = "Records"
        self._tabs.on_value_change(lambda event: self._opened(str(event.value)))
        self._status = box("status")
        # Panels are only hidden, as a frame that is put back would load again.
        self._panels = {name: named(box("panel stack").props("role=tabpanel"), name) for name in _TABS}
        for name, panel in self._panels.items():
            panel.set_visibility(name == "Records")
        change = self._sections.change
        edits = ColumnEdits(self._file.draft, self._parameter_columns)
        columns = ColumnEditor(edits, change, lambda: self._tabs.set_value("Pick"))
        self._previewing = Previewing(self._file, change, columns, self._status, self._panels)
        self._picking = Picking(self._file, change, self._previewing, self._panels["Pick"])
        self._running = Running(self._file, dagster, self._panels["Run"], self._save)
        with self._panels["Request"]:
            show_template_test(self._file)
        with self._panels["YAML"]:
            with box("line"):
                self._where = ui.label().classes("muted mono grow")
                icon_button("content_copy", "Copy the YAML", lambda: ui.clipboard.write(self._yaml.value))
            self._yaml = ui.codemirror(language="YAML", line_wrapping=True).classes("code-view")
            self._yaml.disable()

    def _parameter_columns(self) -> tuple[str, ...]:
        sample = self._previewing.sample
        return sample.parameter_columns if sample else ()

    async def start_new(self) -> None:
        """A node that was just made from a URL shows its data, or what to pick from, at once."""
        chosen = self._file.draft.value("output.fields") or self._file.draft.value("output.criteria")
        if self._picking.what in ("table", "fields") and not chosen:
            self._tabs.value = "Pick"
        url = self._file.draft.value("source.url") or ""
        if "{" in url and not self._file.draft.value("source.parameters"):
            self._tabs.value = "Request"
        else:
            await self._previewing.start()

    async def preview(self) -> None:
        if self._file.node_for_preview() is None:
            self._point_at_mistake()
            return
        if self._tabs.value in ("Request", "YAML", "Run"):
            self._tabs.value = "Records"
        await self._previewing.start()

    async def _opened(self, tab: str) -> None:
        for name, panel in self._panels.items():
            panel.set_visibility(name == tab)
        self._status.set_visibility(tab not in ("Request", "YAML", "Run"))
        self._picking.set_open(tab == "Pick")
        self._update()
        if tab == "Run":
            await self._running.open()

    def _update(self) -> None:
        file = self._file
        self._title.text = str(file.draft.value("name") or "Unnamed")
        state, tone = ("Saved", "good") if file.is_saved else ("Unsaved", "warn")
        if file.mistakes:
            state, tone = "Needs attention", "bad"
        self._state.text = state
        self._state.classes(replace=f"pill {tone}").props.set_bool("data-unsaved", not file.is_saved)
        self._undo.set_enabled(file.draft.can_undo)
        sample = self._previewing.shown
        link = link_column(file.node) if file.node else None
        self._row_pages.set_visibility(bool(sample and any(each.get(link or "") for each in sample.records)))
        self._tab["Pick"].set_visibility(self._picking.what is not None)
        self._tab["Request"].set_visibility(file.draft.find("source.parameters") is not None)
        if not self._tab[str(self._tabs.value)].visible:
            self._tabs.value = "Records"
        if self._tabs.value == "YAML":
            self._where.text = file.label or "Not saved yet"
            self._yaml.value = file.shown_text

    def _count_skipped(self) -> None:
        sample = self._previewing.sample
        count = sum(line.outcome != "scraped" for line in sample.ledger) if sample else 0
        self._tab["Skipped"].label = f"Skipped ({count:,})" if count else "Skipped"

    def _point_at_mistake(self) -> None:
        first = self._file.mistakes[0]
        ui.notify(f"{first.setting}: {first.message}", type="negative")
        ui.run_javascript("designer.showFirstMistake()")

    def _look_at_disk(self) -> None:
        try:
            has_changed = self._file.has_changed_on_disk
        except WebScraperError:
            has_changed = True
        if has_changed and not any(self._disk_banner):
            with self._disk_banner, banner(f"{self._file.label} has changed on disk.", "warn"):
                button("Reload", ui.navigate.reload, look="quiet")

    async def _save(self) -> bool:
        async with self._saving:  # a rename takes seconds, and must not start twice
            return await self._save_now()

    async def _save_now(self) -> bool:
        file, overwrite = self._file, False
        if file.node is None:
            self._point_at_mistake()
            return False
        if file.has_changed_on_disk:
            advice = (
                f"{file.label} was changed by something else after you opened it. Which version do you want?"
            )
            answer = await ask(
                "The file has changed", advice, {"Load the file": "plain", "Keep mine": "danger"}
            )
            if answer == "Load the file":
                ui.run_javascript("designer.reload()")
            if not (overwrite := answer == "Keep mine"):
                return False
        try:
            warning = warning_about_columns(file)
            if warning and not await ask("Other nodes read these columns", warning, {"Save": "danger"}):
                return False
            known, is_changed = file.saved_node or file.node, overwrite or not file.is_saved
            if old := before_renaming(file):
                if not await rename(file, old, self._dagster, overwrite):
                    return False
            elif is_changed:
                file.save(overwrite)
            if is_changed:
                ends_schedule = not (file.saved_node and file.saved_node.schedule)
                background_tasks.create(
                    self._dagster.follow_files(known, file.project.version, ends_schedule)
                )
        except WebScraperError as error:
            ui.notify(file.readable(str(error)), type="negative")
            return False
        self._disk_banner.clear()
        self._update()
        ui.run_javascript(f"history.replaceState(null, '', {json.dumps(address_of(file.label))})")
        return True

    async def _add_row_pages(self) -> None:
        file, sample = self._file, self._previewing.sample
        if not (sample and await self._save() and (node := file.node)):
            return
        self._read_pages.props("loading")
        try:
            settings = await run.io_bound(row_pages_node, file, node, sample)
            last = await run.io_bound(LastRun, node, file.connections())
        except WebScraperError as error:
            ui.notify(file.readable(str(error)), type="negative")
            return
        finally:
            self._read_pages.props(remove="loading")
        if last and not last.has_published:
            advice = f"A second node takes its links from the data of {node.name}, which has none yet."
            answer = await ask("Run the list first?", advice, {"Later": "plain", "Run it now": "primary"})
            if answer is None:
                return
            if answer == "Run it now" and not await self._run():
                return
        if settings:
            self._open_new(settings, False)

    async def _run(self) -> bool:
        """True if it has published."""
        if self._running.is_busy:
            self._tabs.value = "Run"
        elif await self._save() and self._file.node:
            self._tabs.value = "Run"
            return await self._running.start(self._file.node)
        return False


def _shortcut(made: ui.button, keys: str) -> None:
    made.props.update({"aria-keyshortcuts": keys, "title": keys.replace("Control", "Ctrl")})
