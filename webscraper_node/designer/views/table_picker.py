"""Point and click for tables."""

from nicegui import ui

from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.tables import is_taken, picks_a_table, taking_table
from webscraper_node.designer.views.parts import box, button, empty, named, pill
from webscraper_node.designer.views.previewing import Change
from webscraper_node.engine.tables import Candidate
from webscraper_node.text.plurals import counted

_TABLES, _COLUMNS = 60, 12


class TablePicker:
    def __init__(self, draft: Draft, change: Change, tables: list[Candidate]) -> None:
        self._draft = draft
        self._cards: list[tuple[Candidate, ui.element]] = []
        if not tables:
            empty(
                "table_chart",
                "This page has no table",
                "For cards or lists, choose the output format Fields.",
            )
            return
        ui.label(f"{counted(len(tables), 'table')} on this page. Click the one to take.").classes("muted")
        self._change = change
        self._waiting = sorted(tables, key=lambda table: table.is_layout)
        self._list = box("stack")
        self._more = button("Show more tables", self._show_more)
        self._show_more()

    def _show_more(self) -> None:
        shown, self._waiting = self._waiting[:_TABLES], self._waiting[_TABLES:]
        with self._list:
            for table in shown:
                card = box("candidate", "button").on(
                    "click", lambda table=table: self._change(taking_table(self._draft, table))
                )
                with named(card, f"Table {table.number}: {table.title or ', '.join(table.columns)}"):
                    _show(table)
                self._cards.append((table, card))
        self._more.set_visibility(bool(self._waiting))
        self.mark()

    def mark(self) -> None:
        for index, (table, card) in enumerate(self._cards):
            is_chosen = is_taken(self._draft, table) if picks_a_table(self._draft) else index == 0
            card.props["aria-pressed"] = "true" if is_chosen else "false"


def _show(table: Candidate) -> None:
    with box("line"):
        ui.icon("check_circle", size="20px").classes("tick")
        ui.label(table.title or f"Table {table.number}").classes("strong clip")
        ui.label(f"{counted(table.row_count, 'row')}, {counted(len(table.columns), 'column')}").classes(
            "muted nowrap grow"
        )
        if table.is_layout:
            pill("layout")
        ui.label(table.criteria).classes("pill mono clip")
    with box("mini", "table"):
        with box(tag="tr"):
            for name, type_ in list(table.columns.items())[:_COLUMNS]:
                with box(tag="th"):
                    ui.label(name).classes("clip")
                    ui.label(str(type_)).classes("type")
        for row in table.first_rows:
            with box(tag="tr"):
                for cell in row[:_COLUMNS]:
                    with box(tag="td"):
                        ui.label(cell[:200]).classes("clip")
