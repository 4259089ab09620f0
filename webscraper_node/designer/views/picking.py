"""The Pick tab: the page, or its tables, as the last preview fetched them."""

from typing import Any

from nicegui import background_tasks, run, ui

from webscraper_node.config.node import Node
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.page_copy import assets_of, inert_copy, is_filled_by_scripts
from webscraper_node.designer.views.inputs import select
from webscraper_node.designer.views.page_picker import PagePicker
from webscraper_node.designer.views.parts import banner, box, button, empty, errors_shown, named, waiting
from webscraper_node.designer.views.previewing import Change, Previewing
from webscraper_node.designer.views.table_picker import TablePicker
from webscraper_node.detect.page import Page
from webscraper_node.engine.page_assets import fetch_assets
from webscraper_node.engine.preview import Preview
from webscraper_node.engine.tables import list_tables
from webscraper_node.extract.html.media import is_html
from webscraper_node.model.values import Response


class Picking:
    def __init__(self, file: NodeFile, change: Change, previewing: Previewing, panel: ui.element) -> None:
        self._file = file
        self._change = change
        self._previewing = previewing
        with panel, box("beside fill"):
            self._panel = box("stack")
            self._rows = named(box("stack picked-rows").props("role=group"), "Rows so far")
        self._sample: Preview | None = None  # that `_rows` shows
        self._is_open = False
        self._drawn: object = None
        self._picker: PagePicker | TablePicker | None = None
        self._assets: dict[str, Response] = {}
        previewing.listeners.append(self._update)
        file.draft.listeners.append(self._update)

    @property
    def what(self) -> str | None:
        draft = self._file.draft
        if draft.find("output.include_tags"):
            return "tags"
        format_ = str(draft.value("output.format")).strip().lower()
        return format_ if format_ in ("table", "fields") else None

    def set_open(self, is_open: bool) -> None:
        """Only an open tab is drawn, since a page's styles and images cost requests."""
        self._is_open = is_open
        self._update()

    def _update(self) -> None:
        previewing = self._previewing
        if not self._is_open:
            return
        self._show_rows(previewing.shown if self.what in ("table", "fields") else None)
        if self._drawn != (
            state := (self.what, previewing.fetched, previewing.is_busy and not previewing.fetched)
        ):
            self._drawn, self._picker = state, None
            background_tasks.create(self._draw())
        elif self._picker:
            self._picker.mark()

    def _show_rows(self, sample: Preview | None) -> None:
        if sample is not self._sample:
            self._sample = sample
            with self._rows.clear():
                if sample and sample.records:
                    self._previewing.columns.grid_beside_page(sample.records, sample.columns)

    async def _draw(self) -> None:
        node, sampling = self._previewing.node, self._previewing.fetched
        with self._panel.clear(), box("stack fill") as body:
            if not sampling or not node:
                if self._previewing.is_busy:
                    waiting("Fetching the page")
                    return
                with empty(
                    "ads_click", "Point and click", "Fetch the page, then click what you want from it."
                ):
                    button("Fetch the page", self._previewing.start, look="primary")
            elif self.what == "table":
                waiting("Looking for tables")
                with errors_shown(self._file.readable):
                    try:
                        found = await run.io_bound(
                            list_tables,
                            node,
                            first_rows=3,
                            connections=self._file.connections(),
                            cache=sampling.cache,
                        )
                    finally:
                        if not body.is_deleted:
                            body.clear()
                    if found and not body.is_deleted:
                        self._picker = TablePicker(self._file.draft, self._change, found.tables)
            elif pages := sorted(filter(is_html, sampling.cache.pages), key=self._place_in_sample):
                await self._pages(node, pages)
            else:
                empty(
                    "web_asset_off",
                    "No page to show",
                    "The preview read no HTML page. The Skipped tab says why.",
                )

    def _offer_rendering(self) -> None:
        if self._file.draft.value("browser.render") != "always":
            with banner("The page is nearly empty as it is sent. Its scripts may fill it.", "warn"):
                button(
                    "Render it in a browser",
                    lambda: self._fetch_with({"browser.render": "always"}),
                    look="quiet",
                )

    async def _fetch_with(self, settings: dict[str, Any]) -> None:
        self._change(settings)
        await self._previewing.start()

    def _place_in_sample(self, response: Response) -> int:
        sample = self._previewing.sample
        urls = [line.final_url or line.url for line in sample.ledger] if sample else []
        return urls.index(response.final_url) if response.final_url in urls else len(urls)

    async def _pages(self, node: Node, pages: list[Response]) -> None:
        async def show(index: int) -> None:
            self._picker = None
            with stage.clear():
                marker = box("stack fill")
                with marker:
                    waiting("Drawing the page")
            drawn = await run.io_bound(self._prepared, node, pages[index])
            if drawn and not marker.is_deleted:
                with stage.clear():
                    if is_filled_by_scripts(drawn[0]):
                        self._offer_rendering()
                    self._picker = PagePicker(self._file, self._change, self._fetch_with, *drawn)

        if len(pages) > 1:
            mask = self._previewing.secrets.mask
            named(select({n: mask(page.final_url) for n, page in enumerate(pages)}, 0, show), "Page")
        stage = box("stack fill")
        await show(0)

    def _prepared(self, node: Node, response: Response) -> tuple[Page, str]:
        # Latin-1 maps bytes to characters one for one, so a secret that the page echoes is masked in place.
        body = self._previewing.secrets.mask(response.body.decode("latin-1")).encode("latin-1")
        page = Page(response._replace(body=body))
        missing = [url for url in assets_of(page) if url not in self._assets]
        self._assets |= fetch_assets(node, response.final_url, missing)
        return page, inert_copy(page, self._assets)
