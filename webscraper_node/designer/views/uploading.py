"""A button that copies a file from the user's computer into the project."""

from collections.abc import Callable
from pathlib import Path

from nicegui import events, ui

from webscraper_node.designer.model.project import UPLOADS, Project
from webscraper_node.errors import WebScraperError

_MAX_MB = 200


def upload_with(button: ui.button, project: Project, folder: Path, on_saved: Callable[[str], object]) -> None:
    """`on_saved` is given the path that a node in the folder knows the file by."""

    async def uploaded(event: events.UploadEventArguments) -> None:
        content = await event.file.read()
        chooser.reset()
        try:
            on_saved(project.upload(event.file.name, content, folder))
        except WebScraperError as error:
            ui.notify(project.shortened(str(error)), type="negative")

    def rejected() -> None:
        kinds = ", ".join(UPLOADS)
        ui.notify(f"Choose a file of up to {_MAX_MB} MB, of one of these kinds: {kinds}", type="negative")

    chooser = ui.upload(
        on_upload=uploaded, on_rejected=rejected, auto_upload=True, max_file_size=_MAX_MB * 2**20
    )
    chooser.props(f'accept="{",".join(UPLOADS)}"').classes("hidden")
    # A browser opens its file dialog only from within the click itself.
    button.on("click", js_handler=f"() => getHtmlElement({chooser.id}).querySelector('input').click()")
