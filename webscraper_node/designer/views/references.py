"""The controls for settings that name something else in the project: a file, a connection or a node."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nicegui import run, ui
from pydantic import ValidationError

from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.files.loading import load_connections
from webscraper_node.config.files.messages import Mistake, explain
from webscraper_node.designer.model.draft import Draft, Place
from webscraper_node.designer.model.probe import probe
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import connection_shape
from webscraper_node.designer.views import inputs
from webscraper_node.designer.views.form import Form, Widget
from webscraper_node.designer.views.parts import FIELD, banner, box, button, dialog, errors_shown, named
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

        def offer_new_ones() -> None:  # they may have been made at another setting
            picker.set_options({**picker.options, **{each: each for each in known()}})  # type: ignore[dict-item]

        trouble = box()
        with box("line"):
            picker = named(_picker(place, known()), name).on("focus", offer_new_ones)

            def created(new: str) -> None:
                picker.set_options({**picker.options, new: new}, value=new)  # type: ignore[dict-item]

            named(button("New", lambda: self._new_connection(type_, created), "add"), "New connection")

    def _new_connection(self, type_: str, created: Callable[[str], None]) -> None:
        shape = connection_shape().variant_for({"type": type_})
        draft = Draft(shape.blank(), shape)
        form = Form(draft, {})

        def is_valid() -> bool:
            mistakes: list[Mistake] = []
            try:
                ConnectionsFile.model_validate({"new": draft.settings})
            except ValidationError as error:
                mistakes = [each._replace(path=each.path[1:]) for each in explain(error, ConnectionsFile)]
            with outcome.clear():
                for mistake in form.update(mistakes):
                    banner(mistake.message, "bad")
            return not mistakes

        async def test() -> None:
            if is_valid():
                tester.props("loading")
                with outcome, errors_shown(self.project.shortened):
                    banner(
                        await run.io_bound(probe, name.value or "new", draft.settings, self.folder) or "",
                        "good",
                    )
                tester.props(remove="loading")

        def save() -> None:
            if is_valid():
                with outcome, errors_shown(self.project.shortened):
                    self.project.add_connection(name.value.strip(), draft.settings, self.folder)
                    created(name.value.strip())
                    window.close()

        with dialog(f"New {shape.title} connection") as window:
            with box("setting"):
                ui.label("Connection name").classes("title")
                name = named(ui.input().props(f"{FIELD} autofocus"), "Connection name")
            form.settings_in(draft.root, but="type")
            outcome = box()
            with box("line end"):
                tester = button("Test connection", test, "bolt").classes("push")
                button("Cancel", window.close)
                button("Save connection", save, look="primary")
        draft.listeners.append(is_valid)  # type: ignore[arg-type]


def _picker(place: Place, names: list[str]) -> ui.select:
    chosen = place.value if isinstance(place.value, str) else None
    options: dict[Any, str] = {"": "None"} if place.shape.is_nullable else {}
    options |= {name: name for name in (*names, chosen) if name}
    return inputs.select(options, chosen, lambda name: place.set(name or None))
