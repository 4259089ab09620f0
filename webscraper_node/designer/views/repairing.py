"""New selectors for a node whose site has changed. They are shown before they are used."""

from nicegui import run, ui

from webscraper_node.config.node import Node
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.suggesting import repaired_sections
from webscraper_node.designer.views.parts import banner, box, button, dialog, errors_shown, pill, waiting
from webscraper_node.designer.views.records import grid
from webscraper_node.engine.design.repair import Repair, repair

_OUTCOMES = {
    "kept": ("Still works", "good"),
    "repaired": ("Repaired", "good"),
    "guessed": ("A guess: check it", "warn"),
    "lost": ("Not found: pick it again, or remove it", "bad"),
}


async def offer_repair(file: NodeFile, node: Node) -> bool:
    """True if the user took the changes into the draft."""
    with dialog(f"Repair {node.name}") as window:
        window.classes("wide")
        with box("stack") as body:
            waiting("Looking for the last published values on the pages")
        with box("line end") as buttons:
            button("Cancel", window.close)
    found = None
    with body, errors_shown(file.readable):
        try:
            found = await run.io_bound(repair, node, connections=file.connections())
        finally:
            if not body.is_deleted:
                body.clear()
    if not found or body.is_deleted or not window.value:
        return False
    with body:
        _show(found)
    if found.changes and found.sample.records:
        with buttons:
            button("Save and run", lambda: window.submit(True), "play_arrow", "primary")
    if not await window:
        return False
    file.draft.change(repaired_sections(file, found))
    return True


def _show(found: Repair) -> None:
    if not found.changes:
        banner("No better selectors were found. If the new result is right, accept it.", "info")
    if rows := found.changes.get(("output", "rows")):
        ui.label(f"The rows are now {rows}").classes("mono")
    for name, field in found.fields.items():
        with box("line"):
            ui.label(name).classes("strong clip")
            pill(*_OUTCOMES[field.outcome])
            if field.compared:
                ui.label(f"{field.same:,} of {field.compared:,} values are as last published").classes(
                    "muted"
                )
    grid(found.sample.records, found.sample.columns)
