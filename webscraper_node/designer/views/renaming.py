"""Saving an edit that changes what Dagster calls the node."""

from contextlib import suppress

from nicegui import run, ui

from webscraper_node.config.node import Node
from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.model.dependants import readers_of, warning_about
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.renaming import is_named_after, save_renamed, still_running
from webscraper_node.designer.views.parts import ask, dialog, waiting
from webscraper_node.errors import RunError


async def rename(file: NodeFile, old: Node, dagster: Dagster, overwrite: bool) -> bool:
    """False if the user cancels."""
    assert file.path and file.node
    readers = readers_of(file.project, file.path, old.name, loses_file=is_named_after(file.path, old))
    is_new_name = old.name != file.node.name
    if readers and is_new_name:
        advice = f"Its data and its schedule follow it.{warning_about(readers)}"
        if not await ask(f"Rename {old.name}?", advice, {"Rename": "danger"}):
            return False
    with dialog(f"Renaming {old.name}") as notice:  # the form must not change meanwhile
        waiting("Its data and its schedule follow it.")
    notice.props("persistent")
    going, was_on = None, False
    try:
        with suppress(RunError):  # without a Dagster, no run is going and no schedule ticks
            going = await dagster.unfinished_run(old)
            was_on = not going and await dagster.retire_schedule(old)
        if going:
            raise still_running(old)
        if is_new_name:
            await run.io_bound(save_renamed, file, old, overwrite)
        else:
            file.save(overwrite)
    finally:
        try:
            # That is the old node if the rename has failed.
            if was_on and (saved := file.saved_node) and saved.schedule:
                await dagster.switch_schedule(saved, file.project.version(), is_on=True)
        except RunError as error:
            ui.notify(file.readable(f"The schedule is now off. {error}"), type="negative")
        finally:
            notice.close()
    return True
