"""The preview beside the form: its records, its schema, and what it skipped."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from nicegui import background_tasks, run, ui

from webscraper_node.config.node import Node
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.sampling import Attempt, Cancelled, Sampling, drawn_from
from webscraper_node.designer.views.columns import ColumnEditor
from webscraper_node.designer.views.ledger import show_ledger
from webscraper_node.designer.views.parts import banner, box, button, empty, pill, waiting
from webscraper_node.designer.views.records import Bookmark, show_records
from webscraper_node.designer.views.schema import appearance, show_schema
from webscraper_node.engine.preview import Preview
from webscraper_node.errors import WebScraperError
from webscraper_node.model.values import LedgerLine
from webscraper_node.text.plurals import counted
from webscraper_node.text.secrets import Secrets

Change = Callable[[dict[str, Any]], None]

_PAUSE_S = 0.35  # after a key, before a redraw


class Previewing:
    def __init__(
        self,
        file: NodeFile,
        change: Change,
        columns: ColumnEditor,
        status: ui.element,
        panels: dict[str, ui.element],
    ) -> None:
        self._file = file
        self._change = change
        self.columns = columns
        self._status = status
        self._panels = panels
        self._attempt: Attempt | None = None
        self._drawn: list[Any] = []
        self._is_stale = False
        self._is_stand_in = False  # the sample was taken only for its pages, to pick fields on
        self._error = ""
        self._bookmark = Bookmark()
        self._schema_shown: list[Any] = []
        self.sampling: Sampling | None = None
        self.fetched: Sampling | None = None  # the last whose first preview has ended
        self.node: Node | None = None  # as that preview took it
        self.secrets = Secrets()  # that it met
        self.sample: Preview | None = None
        self.listeners: list[Callable[[], None]] = []
        file.draft.listeners.append(self._follow_edits)
        ui.context.client.on_delete(self.cancel)
        self._invite()

    @property
    def is_busy(self) -> bool:
        return self._attempt is not None

    @property
    def shown(self) -> Preview | None:
        """The sample, if the Records tab shows it."""
        return None if self._error or self._is_stand_in else self.sample

    async def start(self) -> None:
        """Fetch the pages again."""
        if node := self._file.node_for_preview():
            self.sampling, self._is_stale = Sampling(node), False
            await self._take(node, self.sampling)

    def cancel(self) -> None:
        if self._attempt:
            self._attempt.cancelled.set()

    def _follow_edits(self) -> None:
        if self.sample and not self._is_stand_in:
            self._show_schema(self.sample)
        if not self.sampling or not (node := self._file.node_for_preview()):
            return
        was_stale, self._is_stale = self._is_stale, not self.sampling.covers(node)
        if not self._is_stale and drawn_from(node) != self._drawn:
            self._drawn = drawn_from(node)
            background_tasks.create(self._take(node, self.sampling, _PAUSE_S))
        elif was_stale != self._is_stale and not self._attempt:
            self._show_status()

    async def _take(self, node: Node, sampling: Sampling, pause: float = 0) -> None:
        self.cancel()
        self._attempt = attempt = Attempt()
        self._drawn = drawn_from(node)
        self._show_progress(attempt)
        await asyncio.sleep(pause)
        if self._attempt is not attempt:
            return
        sample, error, connections = None, "", self._file.connections()
        try:
            sample = await run.io_bound(sampling.take, node, connections, attempt)
        except Cancelled:
            pass
        except WebScraperError as trouble:
            error = self._file.readable(str(trouble))
        finally:
            if self._attempt is attempt and not self._status.is_deleted:
                self._attempt, self._error = None, error
                if sample or error:
                    self.fetched, self.node, self.secrets = sampling, node, connections.secrets
                await self._show(sample, node)

    def _show_progress(self, attempt: Attempt) -> None:
        def update() -> None:
            if now := attempt.progress:
                label.text = f"{counted(now.visited, 'URL')} read, {counted(now.records, 'record')}"

        with self._status.clear(), box("banner info").props("role=status"):
            ui.spinner(size="18px")
            label = ui.label("Starting the preview…").classes("grow")
            button("Cancel", self.cancel, look="quiet")
            ui.timer(0.2, update)
        if not self.sample:
            with self._panels["Records"].clear():
                waiting("Fetching a sample")
        for listener in self.listeners:
            listener()

    def _show_status(self) -> None:
        with self._status.clear():
            if self._error:
                banner(self._error, "bad")
            elif self._is_stale:
                with banner("The source has changed since this preview.", "warn"):
                    button("Fetch again", self.start, look="quiet")
            elif self.sample and self._is_stand_in:
                ui.label("No fields yet").classes("summary strong")
            elif sample := self.sample:
                with box("summary").props("role=status"):
                    ui.label(
                        f"{counted(len(sample.records), 'record')}, {counted(len(sample.columns), 'column')}"
                    ).classes("strong nowrap")
                    if failed := sum(line.outcome == "failed" for line in sample.ledger):
                        ui.label(f"{failed:,} failed").classes("pill bad")
                    if self.node and self.node.source.traits().paging and self.fetched and sample.records:
                        self._show_paging(self.fetched.second_page)
                    if sample.caveat:
                        ui.label("A run drops more").classes("pill").tooltip(sample.caveat)
                    if estimate := sample.estimate:
                        is_quick = estimate.is_complete and estimate.min_seconds < 1
                        text = (
                            f"A run fetches {counted(estimate.urls, 'URL')}." if is_quick else str(estimate)
                        )
                        ui.label(text).classes("muted clip")

    def _show_paging(self, second: LedgerLine | None) -> None:
        async def stop_paging() -> None:
            self._change({"source.paging": None})
            await self.start()

        if second and second.records:
            pill(f"Page 2 gives {counted(second.records, 'record')}", "good")
        elif second:
            text = f"Page 2 gives nothing ({second.reason or 'no records'})"
            pill(text, "warn").tooltip(second.detail or second.url)
            if self._file.draft.value("source.paging.method") == "next_link":
                button("Read only page 1", stop_paging, look="quiet")
        else:
            pill("No second page was found", "warn")

    async def _show(self, sample: Preview | None, node: Node) -> None:
        self.sample = sample or self.sample
        self._is_stand_in = self._file.node is None and self._file.node_for_preview() is not None
        self._show_status()
        for listener in self.listeners:
            listener()
        if not self.sample:
            self._invite()
            return
        if self._is_stand_in:
            self._schema_shown = []
            for name in ("Records", "Schema"):
                with self._panels[name].clear():
                    empty("ads_click", "No fields yet", "Pick some on the page, and the rows appear here.")
        else:
            self._show_data(self.sample, node, is_new=sample is not None)
        if sample:
            await self._show_skipped(sample)

    def _show_schema(self, sample: Preview) -> None:
        """Even after an error, so that a pin which the values do not fit can be taken back."""
        pinned = pins if isinstance(pins := self._file.draft.value("columns"), dict) else {}
        before, self._schema_shown = self._schema_shown, deepcopy(appearance(sample, pinned))
        if self._schema_shown != before:  # a redraw would lose a click that is on its way
            with self._panels["Schema"].clear():
                show_schema(sample, pinned, lambda columns: self._change({"columns": columns}))

    def _show_data(self, sample: Preview, node: Node, is_new: bool) -> None:
        self._show_schema(sample)
        if self._error:
            for name in ("Records", "Skipped"):
                with self._panels[name].clear():
                    empty("error_outline", "The preview failed", "The message above says why.")
        if not is_new:
            return
        with self._panels["Records"].clear():
            if sample.records:
                show_records(
                    sample.records,
                    sample.columns,
                    node.output.format,
                    sample.images.get,
                    self._bookmark,
                    self.columns.grid,
                )
            else:
                with empty("search_off", "No records", "The preview found nothing to keep."):
                    for reason in sample.reasons[:3]:
                        banner(str(reason), "bad" if reason.outcome == "failed" else "warn")

    async def _show_skipped(self, sample: Preview) -> None:
        with self._panels["Skipped"].clear():
            if lines := [
                line._asdict() for line in sample.ledger if line.outcome != "scraped" or line.reason
            ]:
                await show_ledger(lambda: lines)
            else:
                empty("task_alt", "Nothing was skipped", "Every URL that the preview met was read.")

    def _invite(self) -> None:
        for name in ("Records", "Schema", "Skipped"):
            with (
                self._panels[name].clear(),
                empty(
                    "visibility",
                    "See the data before you run",
                    "A preview fetches a small sample, and writes nothing.",
                ),
            ):
                button("Fetch a sample", self.start, look="primary")
