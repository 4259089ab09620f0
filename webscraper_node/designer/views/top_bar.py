"""The bar at the top of every page."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import ui

from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.views.parts import box, icon_button, named


@contextmanager
def top_bar(dagster: Dagster, project: Project) -> Iterator[None]:
    ui.add_head_html(
        '<link rel="stylesheet" href="/static/designer.css"><script src="/static/designer.js"></script><script src="/static/picker.js"></script>'
    )
    # The traceback goes to the terminal. Its text may hold a secret, so the page gets only its kind.
    ui.on_exception(
        lambda error: ui.notify(
            f"Something went wrong ({type(error).__name__}). The window that started the designer has the details.",
            type="negative",
        )
    )
    with box("top-bar", "header"):
        with named(ui.link(target="/").classes("brand"), "All nodes"):
            ui.icon("notes").classes("logo")
            ui.label(project.folder.name).classes("clip")
        ui.label("/").classes("muted")
        yield
        box("divider")
        icon_button("contrast", "Light or dark", None).on("click", js_handler="() => designer.toggleDark()")
        with ui.link(target=dagster.url, new_tab=True).classes("outward"):
            ui.label("Dagster")
            ui.icon("open_in_new")
