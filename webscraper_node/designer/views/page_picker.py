"""Point and click for tags and fields."""

import re
from typing import Any

from nicegui import events, ui
from turbohtml import Element

from webscraper_node.config.base import COMMA_SEPARATED
from webscraper_node.designer.model.naming import first_free
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.pointing import ShownPage, column_name
from webscraper_node.designer.views.parts import FIELD, box, button, icon_button, named
from webscraper_node.designer.views.previewing import Change
from webscraper_node.text.plurals import counted
from webscraper_node.text.selectors import is_xpath

_MAX_MARKS = 5000


class PagePicker:
    def __init__(self, file: NodeFile, change: Change, page: ShownPage, inert_copy: str) -> None:
        self._draft = file.draft
        self._change = change
        self._page = page
        self._element: Element | None = None
        self._rows: str | None = None  # that the proposed selector goes with
        self._selector = ""
        self._bar = box("proposal line")
        # The same origin lets our script reach in. Without allow-scripts, nothing of the page's own runs.
        self._frame = box("page-frame", "iframe").props('sandbox=allow-same-origin title="The page"')
        self._frame.props["srcdoc"] = inert_copy
        self._frame.on("load", self.mark, js_handler="(event) => { picker.attach(event.target); emit(); }")
        self._frame.on("pick", self._clicked, js_handler="(event) => emit(event.detail)")
        self._show_hint()

    @property
    def _takes_fields(self) -> bool:
        return str(self._draft.value("output.format")).lower() == "fields"

    def mark(self) -> None:
        """Highlight what the settings take now, and what the proposal would."""
        page, rows = self._page, self._rows or self._draft.value("output.rows")
        if self._takes_fields:
            fields = map(_selector_of, self._fields().values())
            found = {
                "row": page.matches(rows) if rows else [],
                "kept": [each for field in fields for each in self._matches(field, rows)],
            }
        else:
            found = {
                mark: [each for tag in self._tags(name) for each in page.matches(tag)]
                for mark, name in (("kept", "include_tags"), ("dropped", "exclude_tags"))
            }
        found["match"] = self._matches(self._selector, rows)
        marks = {
            mark: [page.number(each) for each in elements[:_MAX_MARKS]] for mark, elements in found.items()
        }
        self._frame.client.run_javascript(f"picker.mark(getHtmlElement({self._frame.id}), {marks})")

    def _matches(self, selector: str, rows: str | None) -> list[Element]:
        found = self._page.matches(selector, rows if self._takes_fields else None) if selector else []
        return found[:1] if self._takes_fields and not rows else found

    def _clicked(self, event: events.GenericEventArguments) -> None:
        self._propose(self._page.element(int(event.args)))

    def _propose(self, element: Element) -> None:
        self._element, page = element, self._page
        if not self._takes_fields:
            self._selector = page.selector_for_all_like(element)
        else:
            self._rows = self._draft.value("output.rows") or (
                None if self._fields() else page.repeating_row(element)
            )
            self._selector = page.selector_in_row(element, self._rows) or ""
            if not self._selector:
                self._show_hint(
                    f"That is outside the rows ({self._rows}). Click inside one, or clear Rows in the form."
                )
                return
        self._show_proposal(element)

    def _show_hint(self, hint: str = "") -> None:
        self._element, self._rows, self._selector = None, None, ""
        what = (
            "a value to make it a column" if self._takes_fields else "a part of the page to keep or drop it"
        )
        with self._bar.clear():
            ui.icon("ads_click", size="20px").classes("accent")
            ui.label(
                hint or f"Click {what}. Or tab into the page, move with the arrow keys and press Enter."
            ).classes("muted grow")
        self.mark()

    def _show_proposal(self, element: Element) -> None:
        def edited(selector: str) -> None:
            self._selector = selector.strip()
            tally.text = counted(len(self._matches(self._selector, self._rows)), "match")
            self.mark()

        with self._bar.clear():
            if isinstance(parent := element.parent, Element) and parent.tag != "html":
                icon_button("open_in_full", "Select the enclosing element", lambda: self._propose(parent))
            if self._rows:
                ui.label(f"Each {self._rows}").classes("pill row clip")
            selector = ui.input(value=self._selector, on_change=lambda event: edited(event.value))
            named(selector.props(FIELD).classes("mono"), "Selector")
            tally = ui.label().classes("pill info").props("role=status")
            if self._takes_fields:
                self._field_actions(element)
            else:
                button("Include", lambda: self._add_tag("include_tags"), look="primary").props("autofocus")
                button("Exclude", lambda: self._add_tag("exclude_tags"))
        edited(self._selector)

    def _field_actions(self, element: Element) -> None:
        name = named(
            ui.input(value=self._free_name(column_name(element))).props(f"{FIELD} autofocus"), "Column name"
        )
        attribute = "src" if element.tag == "img" else None
        name.classes("column-name").on("keydown.enter", lambda: self._add_field(name.value, attribute))
        button("Add field", lambda: self._add_field(name.value, attribute), look="primary")
        if element.tag == "a":
            button("Add link", lambda: self._add_field("link", "href"))

    def _add_tag(self, setting: str) -> None:
        if self._selector:
            self._change({f"output.{setting}": list(dict.fromkeys([*self._tags(setting), self._selector]))})
            self._done(f"Added {self._selector}. Click another part, or see the records.")

    def _add_field(self, name: str, attribute: str | None) -> None:
        name = self._free_name(name.strip() or "value")
        kind = "xpath" if is_xpath(self._selector) else "css"
        field = {kind: self._selector, "attribute": attribute} if attribute else self._selector
        self._change({"output.rows": self._rows, "output.fields": self._fields() | {name: field}})
        self._done(f"Added the column {name}. Click another value, or see the records.")

    def _done(self, hint: str) -> None:
        self._show_hint(hint)
        self._frame.client.run_javascript(f"getHtmlElement({self._frame.id}).contentWindow.focus()")

    def _free_name(self, wish: str) -> str:
        taken = self._fields()
        return first_free(re.sub(r"_\d+$", "", wish), taken.__contains__) if wish in taken else wish

    def _fields(self) -> dict[str, Any]:
        fields = self._draft.value("output.fields")
        return {name: field for name, field in fields.items() if name} if isinstance(fields, dict) else {}

    def _tags(self, setting: str) -> list[str]:
        tags = COMMA_SEPARATED.func(self._draft.value(f"output.{setting}") or [])  # type: ignore[call-arg]
        return [tag for tag in tags if isinstance(tag, str)]


def _selector_of(field: Any) -> str:
    return str((field.get("css") or field.get("xpath") if isinstance(field, dict) else field) or "")
