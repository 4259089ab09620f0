"""The preview's grid, in which columns are renamed, dropped and added."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from webscraper_node.designer.model.columns import ColumnEdits
from webscraper_node.designer.model.draft import Settings
from webscraper_node.designer.views.parts import FIELD, box, button, dialog, errors_shown, named
from webscraper_node.designer.views.records import grid
from webscraper_node.errors import ConfigError
from webscraper_node.model.records import Record

_HEADING = """
<q-th :props="props" class="editable">
  <span>{{ props.col.label }}<small>{{ props.col.type }}</small></span>
  <q-btn v-for="[action, icon] in props.col.actions" :key="action" :icon="icon" flat round dense class="icon"
    :title="action" :aria-label="action + ' ' + props.col.label" @click="$parent.$emit('edit', [action, props.col.label])" />
</q-th>"""


class ColumnEditor:
    def __init__(
        self, edits: ColumnEdits, change: Callable[[Settings], None], show_page: Callable[[], Any]
    ) -> None:
        self._edits = edits
        self._change = change
        self._show_page = show_page

    def grid(self, records: Sequence[Record], columns: Mapping[str, Any]) -> None:
        self._grid(records, columns)
        if self._edits.can_add:
            button("Add a column from the page", self._show_page, "add", "quiet")

    def grid_beside_page(self, records: Sequence[Record], columns: Mapping[str, Any]) -> None:
        self._grid(records, {name: type_ for name, type_ in columns.items() if not name.startswith("_")})

    def _grid(self, records: Sequence[Record], columns: Mapping[str, Any]) -> None:
        def edit(action: str, name: str) -> None:
            if action == "Rename":
                self._ask_for_name(name, columns)
            elif self._edits.can_drop(name):  # not twice, by a click before the grid is redrawn
                self._drop(name)

        table = grid(records, columns)
        actions = (("Rename", "o_edit", self._edits.can_rename), ("Drop", "close", self._edits.can_drop))
        table.columns = [
            each
            | {"actions": [[action, icon] for action, icon, applies in actions if applies(each["label"])]}
            for each in table.columns
        ]
        table.add_slot("header-cell", _HEADING)
        table.on("edit", lambda event: edit(*event.args))

    def _drop(self, name: str) -> None:
        try:
            self._change(self._edits.dropping(name))
        except ConfigError as error:
            ui.notify(str(error), type="negative")

    def _ask_for_name(self, old: str, columns: Mapping[str, Any]) -> None:
        def rename() -> None:
            with trouble.clear(), errors_shown():
                if (new := name.value.strip()) != old:
                    self._change(self._edits.renaming(old, new, columns))
                window.close()

        with dialog(f"Rename {old}") as window:
            name = named(ui.input(value=old).props(f"{FIELD} autofocus"), "New name")
            name.on("keydown.enter", rename).on("focus", lambda: name.run_method("select"))
            trouble = box()
            with box("line end"):
                button("Cancel", window.close)
                button("Rename", rename, look="primary")
