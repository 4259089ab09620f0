"""The Run tab: a run in Dagster as it goes, then its data and its ledger."""

import asyncio
import re
from contextlib import suppress

from nicegui import run, ui

from webscraper_node.config.node import Node
from webscraper_node.config.sections.row_outputs import FieldsOutput
from webscraper_node.designer.dagster_client import Dagster, EndedRun, RunState
from webscraper_node.designer.model.last_run import LastRun
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.views.download import download_button
from webscraper_node.designer.views.history import outcome_of, show_history, tone_of, was_stopped
from webscraper_node.designer.views.ledger import show_ledger
from webscraper_node.designer.views.parts import (
    banner,
    box,
    button,
    empty,
    errors_shown,
    heading,
    pill,
)
from webscraper_node.designer.views.records import Bookmark, show_records
from webscraper_node.designer.views.repairing import offer_repair
from webscraper_node.designer.views.schedule import Save, ScheduleSwitch
from webscraper_node.destinations.report import RunReport
from webscraper_node.errors import RunError, WebScraperError
from webscraper_node.journal.workspace import discard_saved_work
from webscraper_node.text.plurals import counted

_RECORDS = 100
_LOOK_S = 3
_PROGRESS = re.compile(r"([\d,]+) of ([\d,]+) URLs")
_STAGES = {"QUEUED": "Waiting in Dagster's queue", "STARTED": "Running in Dagster"}
_ENDINGS = {
    "CANCELED": "The run was stopped. Run continues from what it has fetched, with the same list of URLs or "
    "parameters. If that list has changed, start over.",
    "SUCCESS": "Dagster ran an asset of this name, but nothing arrived at this node's destination. "
    "Its definitions must load this folder, and not a copy.",
}


class _Card:
    """A run's progress."""

    def __init__(self) -> None:
        self.stop = asyncio.Event()
        with box("run-card stack").props("role=status"):
            with box("line") as self.line:
                ui.spinner(size="20px")
                self._stage = heading("Loading the node into Dagster", 3).classes("grow")
            self._bar = ui.linear_progress(show_value=False, size="6px").props("indeterminate rounded")
            self._detail = ui.label("The first run waits for Dagster to start.").classes("muted")

    def offer_stop(self) -> None:
        def ask_to_stop() -> None:
            self.stop.set()
            self._stage.text = "Stopping"
            stopper.disable()

        stopper = button("Stop", ask_to_stop, "stop")

    def show(self, state: RunState) -> None:
        is_stopping = self.stop.is_set() or state.status == "CANCELING"
        self._stage.text = "Stopping" if is_stopping else _STAGES.get(state.status, "Starting the run")
        self._detail.text = state.message or "You can close this page: the run goes on."
        if progress := _PROGRESS.search(state.message):
            done, known = (int(number.replace(",", "")) for number in progress.groups())
            self._bar.props(remove="indeterminate").value = done / max(known, 1)


class Running:
    def __init__(self, file: NodeFile, dagster: Dagster, panel: ui.element, save: Save) -> None:
        self._file = file
        self._dagster = dagster
        self._save = save
        with panel:
            self._schedule = ScheduleSwitch(file, dagster, save)
            with box("stack fill") as self._body:
                self._ending = box()
        self._panel = panel
        self._shown: object = None  # what the last run was drawn from
        self._ended: EndedRun | None = None  # that `_ending` was drawn from
        self._is_looking = False
        self.is_busy = False
        with panel:
            ui.timer(_LOOK_S, self._look_again, immediate=False)

    async def _look_again(self) -> None:
        """Runs also come from a schedule, a backfill or a script."""
        if self._panel.visible and self._file.saved_node:
            await self.open()

    async def open(self) -> None:
        """Shows the last run, and then follows one that is still going."""
        node, going = self._file.saved_node, None
        if not (self.is_busy or self._is_looking):
            self._is_looking = True
            try:
                going = await self._look(node)
            finally:
                self._is_looking = False
        await self._schedule.refresh()
        if node and going and not self.is_busy:
            await self.start(node, going)

    async def _look(self, node: Node | None) -> str | None:
        """Gives the id of a run that is still going."""
        try:
            last = await self._last_run(node) if node else None
        except WebScraperError as error:
            with self._body.clear():
                self._shown = banner(self._file.readable(str(error)), "bad")
            return None
        if self.is_busy:
            return None
        report = last.report if last else None
        if self._shown != (state := (node and node.name, report)):
            self._shown = state
            with self._body.clear():
                self._ending = box()
                with box("stack fill"), errors_shown(self._file.readable):
                    await self._show_last(node, last, None)
        with suppress(RunError):  # what is stored can be seen without Dagster
            if node and not (going := await self._dagster.unfinished_run(node)):
                self._show_ending(await self._dagster.last_unsuccessful_run(node), report)
            return going if node else None
        return None

    def _show_ending(self, run: EndedRun | None, report: RunReport | None) -> None:
        """A run that ends before its first request, or is killed, leaves no report of its own."""
        if self._ending.is_deleted or (run == self._ended and any(self._ending)):
            return
        self._ended = run
        with self._ending.clear():
            if not run or (report and report.finished_at.timestamp() > run.ended_at):
                return
            if not (report and report.error and report.error.splitlines()[0] in run.state.message):
                self._show_state(run.id, run.state)

    def _show_state(self, run_id: str, state: RunState) -> None:
        text = _ENDINGS.get(state.status) or f"The last run failed. {state.message}"
        with banner(self._file.readable(text), "bad" if state.status == "FAILURE" else "warn"):
            if state.status == "CANCELED":
                button("Start over", self._start_over, "restart_alt")
            self._link(run_id)

    async def start(self, node: Node, going: str | None = None, accept: bool = False) -> bool:
        """True if the run has published."""
        self.is_busy = True
        with self._body.clear(), errors_shown(self._file.readable):
            try:
                card = _Card()
                before = await self._last_run(node)
                self._shown = (node.name, before and before.report)  # so that an error below stays on show
                if not going and (going := await self._dagster.unfinished_run(node)):
                    banner("An earlier run is still going. When it has ended, press Run again.", "warn")
                run_id = going or await self._dagster.launch(node, self._file.project.version(), accept)
                state = await self._follow(run_id, card)
                last = await self._last_run(node)
            finally:
                self.is_busy = False
                self._body.clear()
            self._shown = (node.name, last and last.report)
            report = (
                last.report if last and (going or not (before and before.report == last.report)) else None
            )
            if report and state.status == ("FAILURE" if report.status == "failed" else "SUCCESS"):
                with box("stack fill"):
                    await self._show_last(node, last, run_id)
                return state.status == "SUCCESS"
            self._show_state(run_id, state)
        return False

    async def _repair(self, node: Node) -> None:
        is_taken = await offer_repair(self._file, self._file.node or node)
        if is_taken and await self._save() and self._file.node and not self.is_busy:
            await self.start(self._file.node)

    async def _start_over(self) -> None:
        if not self.is_busy and await self._save() and (node := self._file.node):
            with self._body, errors_shown(self._file.readable):
                await run.io_bound(discard_saved_work, node.for_sampling().work_path)
                await self.start(node)

    async def _accept(self, node: Node) -> None:
        if not self.is_busy:
            await self.start(node, accept=True)

    async def _last_run(self, node: Node) -> LastRun | None:
        return await run.io_bound(LastRun, node, self._file.connections())

    async def _follow(self, run_id: str, card: _Card) -> RunState:
        with card.line:
            self._link(run_id)
            card.offer_stop()
        async for state in self._dagster.follow(run_id, card.stop):
            card.show(state)
        return state

    def _link(self, run_id: str) -> None:
        ui.link("Open the run in Dagster", self._dagster.run_url(run_id), new_tab=True).classes("nowrap")

    async def _show_last(self, node: Node | None, last: LastRun | None, run_id: str | None) -> None:
        body = ui.context.slot.parent
        is_published = last and last.report and last.report.status != "failed"
        records = await run.io_bound(last.records, _RECORDS) if last and is_published else None
        if body.is_deleted:
            return
        if not (node and last and (report := last.report)):
            empty("play_circle", "No data yet", "Run saves the node, and materializes its asset in Dagster.")
            return
        with box("line wrap"):
            pill(outcome_of(report), tone_of(report))
            heading(f"{counted(report.records, 'record')} in {report.seconds:.1f} s", 3).classes("nowrap")
            ui.label(f"{report.finished_at:%d %b, %H:%M} UTC").classes("muted nowrap")
            ui.label(self._file.readable(report.table or report.location)).classes("muted mono clip grow")
            if run_id:
                self._link(run_id)
            ui.link("Open the asset", self._dagster.asset_url(node), new_tab=True).classes("nowrap")
            if last.has_published:
                download_button(self._file)
        if report.error and not was_stopped(report):
            with banner(self._file.readable(report.error), "bad"):
                if isinstance(node.output, FieldsOutput) and last.has_published:
                    button("Repair", lambda: self._repair(node), "build")
                if report.is_refused:
                    button("Accept", lambda: self._accept(node), "check")
        for other in [each for each in last.failed_partitions if each is not report][:3]:
            banner(
                self._file.readable(f"The partition {other.partition} failed. {other.error}".splitlines()[0]),
                "bad",
            )
        if report.resumed:
            resumed = (
                f"This run continued from an earlier one, and reused {counted(report.reused, 'answer')}. "
                "It kept that run's list of URLs or parameters."
            )
            with banner(resumed, "info"):
                button("Start over", self._start_over, "restart_alt")
        failures = [str(reason) for reason in report.reasons if reason.outcome == "failed" and is_published]
        # To pin one column is not to ask for the others to be pinned.
        warnings = [each for each in report.warnings() if not each.endswith("is not pinned")]
        for warning in failures[:3] + warnings[:5]:
            banner(self._file.readable(warning), "warn")
        with ui.tabs().props("no-caps dense align=left").classes("subtabs") as tabs:
            whose = (
                "Data of all runs, newest first"
                if node.destination.mode not in ("replace", "merge") and not report.partition
                else "Data"
            )
            is_cut = len(records or ()) == _RECORDS
            ui.tab("Data", f"{whose} ({_RECORDS} shown)" if is_cut else whose).set_visibility(bool(records))
            ui.tab("Ledger")
            ui.tab("Recent runs")
        with ui.tab_panels(tabs, value="Data" if records else "Ledger", animated=False).classes("fill"):
            with ui.tab_panel("Data").classes("stack"):
                if records:
                    format_ = report.node["output"]["format"]
                    show_records(records, report.columns, format_, last.image, Bookmark())
            with ui.tab_panel("Recent runs").classes("stack"):
                show_history(last.reports)
            with ui.tab_panel("Ledger").classes("stack"):
                await show_ledger(last.ledger)
