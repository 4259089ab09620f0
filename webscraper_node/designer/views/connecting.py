"""The dialog that makes, edits or removes a connection."""

from collections.abc import Callable
from pathlib import Path

from nicegui import run, ui
from pydantic import ValidationError

from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.files.messages import Mistake, explain
from webscraper_node.designer.model.connection_file import ConnectionFile
from webscraper_node.designer.model.dependants import users_of, warning_about
from webscraper_node.designer.model.draft import Draft
from webscraper_node.designer.model.probe import probe
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import connection_shape
from webscraper_node.designer.views.form import Form
from webscraper_node.designer.views.parts import (
    FIELD,
    ask,
    banner,
    box,
    button,
    dialog,
    errors_shown,
    icon_button,
    named,
)

_ABOUT_SECRETS = "A password or key that you type here is saved in .env, and not in connections.yaml."


def edit_connection(
    project: Project, folder: Path, type_: str, known_as: str | None, on_done: Callable[[str | None], None]
) -> None:
    """A new one is `known_as` nothing. `on_done` is given its name, or None if it was removed."""
    file = ConnectionFile(project, folder)
    shape = connection_shape().variant_for({"type": type_})
    draft = Draft(file.shown(known_as) if known_as else shape.blank(), shape)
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
            with outcome, errors_shown(project.shortened):
                settings = file.meant(known_as or "", draft.settings)
                banner(await run.io_bound(probe, name.value or "new", settings, folder) or "", "good")
            tester.props(remove="loading")

    def save() -> None:
        if is_valid():
            with outcome, errors_shown(project.shortened):
                (file.replace if known_as else file.add)(chosen := name.value.strip(), draft.settings)
                window.close()
                on_done(chosen)

    async def remove(old: str) -> None:
        advice = f"Its data stays where it is.{warning_about(users_of(project, old))}"
        if await ask(f"Remove the connection {old}?", advice, {"Remove": "danger"}):
            with outcome.clear(), errors_shown(project.shortened):
                file.remove(old)
                window.close()
                on_done(None)

    with dialog(f"{'Edit the' if known_as else 'New'} {shape.title} connection") as window:
        with box("setting"):
            ui.label("Connection name").classes("title")
            name = named(ui.input(value=known_as or "").props(FIELD), "Connection name")
            name.props("readonly" if known_as else "autofocus")
        form.settings_in(draft.root, but="type")
        ui.label(_ABOUT_SECRETS).classes("help")
        outcome = box()
        with box("line end wrap"):
            tester = button("Test connection", test, "bolt").classes("push")
            if known_as:
                icon_button("delete_outline", "Remove connection", lambda: remove(known_as))
            button("Cancel", window.close)
            button("Save connection", save, look="primary")
    draft.listeners.append(is_valid)  # type: ignore[arg-type]
