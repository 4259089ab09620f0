"""Point and click for tags, fields and the pager."""

from collections.abc import Awaitable, Callable

from nicegui import events, ui

from webscraper_node.designer.model.draft import Settings
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.picks import Picks, selectors_of
from webscraper_node.designer.views.inputs import lines_of
from webscraper_node.designer.views.parts import FIELD, box, button, icon_button, named, pill
from webscraper_node.designer.views.previewing import Change
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.pointing import matches, selector_for_all_like
from webscraper_node.detect.proposal import Proposal
from webscraper_node.errors import ConfigError
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.plurals import counted

_MAX_MARKS, _VALUES = 5000, 12


class PagePicker:
    def __init__(
        self,
        file: NodeFile,
        change: Change,
        fetch_with: Callable[[Settings], Awaitable[None]],
        page: Page,
        inert_copy: str,
    ) -> None:
        self._picks = Picks(file.draft, page)
        self._change = change
        self._fetch_with = fetch_with
        self._rows: str | None = None  # that the proposed selectors go with
        self._selectors: list[str] = []
        self._bar = box("proposal stack")
        # The same origin lets our script reach in. Without allow-scripts, nothing of the page's own runs.
        self._frame = box("page-frame", "iframe").props('sandbox=allow-same-origin title="The page"')
        self._frame.props["srcdoc"] = inert_copy
        self._frame.on("load", self.mark, js_handler="(event) => { picker.attach(event.target); emit(); }")
        self._frame.on("pick", self._clicked, js_handler="(event) => emit(event.detail)")
        self._show_hint()

    def mark(self) -> None:
        """Highlight what the settings take now, and what the proposal would."""
        rows = self._rows or self._picks.rows
        found = self._picks.taken(rows) | {"match": self._picks.matching(self._selectors, rows)}
        marks = {mark: [each.number for each in parts[:_MAX_MARKS]] for mark, parts in found.items()}
        self._frame.client.run_javascript(f"picker.mark(getHtmlElement({self._frame.id}), {marks})")

    def _clicked(self, event: events.GenericEventArguments) -> None:
        part = self._picks.page.parts[int(event.args)]
        if paging := self._picks.paging_at(part):
            with self._show_hint(f"The next page is {excerpt(self._picks.next_url, 200)}"):
                button("Follow the pages", lambda: self._fetch_with(paging), look="primary").props(
                    "autofocus"
                )
                button("This is not the pager", lambda: self._propose(part))
        elif loading := self._picks.loading_more_at(part):
            with self._show_hint("This button adds rows. A browser can press it until the list is whole."):
                button("Load all rows", lambda: self._fetch_with(loading), look="primary").props("autofocus")
        else:
            self._propose(part)

    def _propose(self, part: Part) -> None:
        if not self._picks.takes_fields:
            self._propose_tag(part)
        elif proposal := self._picks.field_at(part):
            self._propose_field(part, proposal)
        else:
            rows = self._picks.rows
            with self._show_hint(
                f"That is outside the rows ({rows}). Click inside one, or clear Rows in the form."
                if rows and not any(row.holds(part) for row in matches(part.page, rows))
                else "That has no value to take. Click a text or a picture."
            ):
                if paging := self._picks.paging_by(part):
                    button("This is the next page", lambda: self._fetch_with(paging))

    def _show_hint(self, hint: str = "") -> ui.element:
        """Buttons may be added to it."""
        self._rows, self._selectors = None, []
        what = "a value to make it a column" if self._picks.takes_fields else "a part to keep or drop it"
        with self._bar.clear(), box("line") as line:
            ui.icon("ads_click", size="20px").classes("accent")
            ui.label(
                hint or f"Click {what}. Or tab into the page, move with the arrow keys and press Enter."
            ).classes("muted grow")
        self.mark()
        return line

    def _offer_parent(self, part: Part) -> None:
        if (parent := part.parent) and parent.tag != "html":
            icon_button("open_in_full", "Select the outer element", lambda: self._propose(parent))

    def _propose_tag(self, part: Part) -> None:
        def edited(text: str) -> None:
            self._selectors = lines_of(text)
            tally.text = counted(len(self._picks.matching(self._selectors, None)), "match")
            self.mark()

        def add(setting: str) -> None:
            for selector in self._selectors:
                self._add(self._picks.adding_tag(setting, selector), selector)

        with self._bar.clear(), box("line"):
            self._offer_parent(part)
            typed = ui.input(value=selector_for_all_like(part), on_change=lambda event: edited(event.value))
            named(typed.props(FIELD).classes("mono"), "Selector")
            tally = ui.label().classes("pill info").props("role=status")
            button("Include", lambda: add("include_tags"), look="primary").props("autofocus")
            button("Exclude", lambda: add("exclude_tags"))
        edited(typed.value)

    def _propose_field(self, part: Part, proposed: Proposal) -> None:
        current: Proposal | None = proposed
        link = self._picks.field_at(part, "href")

        def edited(text: str) -> None:
            nonlocal current
            self._selectors = lines_of(text)
            with values.clear():
                try:
                    is_as_proposed = self._selectors == selectors_of(proposed)
                    current = (
                        proposed if is_as_proposed else self._picks.with_selectors(proposed, self._selectors)
                    )
                    _show_values(current)
                except ConfigError as error:
                    current = None
                    ui.label(str(error)).classes("mistake").props("role=alert")
            adder.set_enabled(current is not None)
            self.mark()

        def add(proposal: Proposal | None) -> None:
            if proposal:
                own_name = "" if name.value == proposed.fields[0].name else name.value
                settings = self._picks.adding_field(proposal, own_name)
                self._add(settings, f"the column {list(settings['output.fields'])[-1]}")

        self._rows = proposed.rows
        with self._bar.clear():
            with box("line"):
                self._offer_parent(part)
                if self._rows:
                    ui.label(f"Each {self._rows}").classes("pill row clip")
                typed = ui.textarea(
                    value="\n".join(selectors_of(proposed)), on_change=lambda event: edited(event.value)
                )
                named(typed.props(f"{FIELD} autogrow").classes("mono"), "Selector")
                name = ui.input(value=proposed.fields[0].name).props(f"{FIELD} autofocus")
                named(name, "Column name").classes("column-name").on("keydown.enter", lambda: add(current))
                adder = button("Add field", lambda: add(current), look="primary")
                if link:
                    button("Add link", lambda: add(link))
            values = named(box("line values").props("role=status"), "Values")
        edited(typed.value)

    def _add(self, settings: Settings, what: str) -> None:
        self._change(settings)
        self._show_hint(f"Added {what}. Click something else, or see the records.")
        self._frame.client.run_javascript(f"getHtmlElement({self._frame.id}).contentWindow.focus()")


def _show_values(proposal: Proposal) -> None:
    name = proposal.fields[0].name
    filled, rows = proposal.filled(name), len(proposal.records)
    pill(f"{filled:,} of {counted(rows, 'row')}", "good" if 0 < filled == rows else "warn")
    for record in proposal.records[:_VALUES]:
        ui.label(excerpt(record[name] or "(empty)", 80)).classes("pill clip")
