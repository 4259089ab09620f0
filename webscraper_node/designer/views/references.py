"""The controls for settings that name something else in the project: a file, a connection or a node."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nicegui import ui

from webscraper_node.config.files.loading import load_connections
from webscraper_node.designer.model.draft import Place
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.views import inputs
from webscraper_node.designer.views.connecting import edit_connection
from webscraper_node.designer.views.form import Widget
from webscraper_node.designer.views.parts import box, button, errors_shown, icon_button, named
from webscraper_node.designer.views.uploading import upload_with


@dataclass
class References:
    project: Project
    folder: Path

    @property
    def widgets(self) -> dict[str, Widget]:
        return {"file": self._file, "connection": self._connection, "node": self._node}

    def _file(self, place: Place, name: str) -> None:
        with box("line"):
            path = named(inputs.text_input(place), name)
            upload_with(button("Upload", None, "upload"), self.project, self.folder, path.set_value)

    def _node(self, place: Place, name: str) -> None:
        names = [
            node.name for node in self.project.survey()[0].values() if node.name != place.draft.value("name")
        ]
        named(_picker(place, names), name)

    def _connection(self, place: Place, name: str) -> None:
        owner = place.parent.shape.title if place.parent else ""
        types = place.shape.options["connectionType"]
        type_ = types.get(owner) or next(iter(types.values()))

        def known() -> list[str]:
            with trouble.clear(), errors_shown(self.project.shortened):
                return [key for key, each in load_connections(self.folder).items() if each.type == type_]
            return []

        def offer_all() -> None:  # they may have been made or removed at another setting
            picker.set_options(_options(place, known()))

        def done(chosen: str | None) -> None:
            place.set(chosen)
            picker.set_options(_options(place, known()), value=chosen)

        def edit(known_as: str | None) -> None:
            with trouble.clear(), errors_shown(self.project.shortened):
                edit_connection(self.project, self.folder, type_, known_as, done)

        trouble = box()
        with box("line"):
            picker = named(_picker(place, known()), name).on("focus", offer_all)
            editor = icon_button("o_edit", "Edit connection", lambda: edit(picker.value))
            editor.bind_visibility_from(picker, "value", bool)
            named(button("New", lambda: edit(None), "add"), "New connection")


def _options(place: Place, names: list[str]) -> dict[Any, str]:
    options: dict[Any, str] = {"": "None"} if place.shape.is_nullable else {}
    return options | {name: name for name in (*names, place.value) if name and isinstance(name, str)}


def _picker(place: Place, names: list[str]) -> ui.select:
    chosen = place.value if isinstance(place.value, str) else None
    return inputs.select(_options(place, names), chosen, lambda name: place.set(name or None))
