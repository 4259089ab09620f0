"""The designer's addresses."""

from typing import Any
from uuid import uuid4

from nicegui import app, ui

from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.views.editor import Editor
from webscraper_node.designer.views.home import Home
from webscraper_node.designer.views.parts import banner, box, button, empty, heading
from webscraper_node.designer.views.top_bar import top_bar
from webscraper_node.errors import ConfigError


def add_pages(project: Project, dagster: Dagster) -> None:
    # A new node's settings stay here and not in its address, so that no link can make the designer fetch.
    unsaved: dict[str, tuple[dict[str, Any], bool]] = {}
    app.colors(primary="#4f46e5", negative="#c62f3e")

    def open_new(settings: dict[str, Any], is_suggested: bool) -> None:
        unsaved[key := uuid4().hex] = settings, is_suggested
        ui.navigate.to(f"/new/{key}")

    @ui.page("/")
    def home() -> None:
        Home(project, dagster, open_new)

    @ui.page("/new/{key}")
    def new(key: str) -> None:
        if key in unsaved:
            settings, is_suggested = unsaved[key]
            editor = Editor(NodeFile(project, None, settings), dagster, open_new)
            ui.timer(0, editor.suggest if is_suggested else editor.start_new, once=True)
        else:
            ui.navigate.to("/")

    @ui.page("/node")
    def node(file: str = "") -> None:
        try:
            opened = NodeFile(project, project.node_file(file))
        except ConfigError as error:
            with top_bar(dagster, project):
                heading(file, 1).classes("clip")
                ui.space()
            with (
                box("home", "main"),
                empty("error_outline", "This file cannot be opened as a form", "Fix it in a text editor."),
            ):
                banner(project.shortened(str(error)), "bad")
                button("Try again", ui.navigate.reload, look="primary")
        else:
            Editor(opened, dagster, open_new)
