"""A node's published data, as a CSV file for the browser to save."""

from collections.abc import Iterator
from itertools import chain
from urllib.parse import urlencode

from nicegui import app, run, ui
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from webscraper_node.designer.model.csv_export import csv_parts
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.views.parts import button
from webscraper_node.engine.published import open_dataset
from webscraper_node.errors import ConfigError, WebScraperError


def add_download(project: Project) -> None:
    @app.get("/data.csv")
    def data(file: str = "") -> Response:
        try:
            name, parts = _opened(NodeFile(project, project.node_file(file)))
        except WebScraperError as error:
            return PlainTextResponse(project.shortened(str(error)), 404)
        saved_as = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return StreamingResponse(parts, headers=saved_as, media_type="text/csv")


def download_button(file: NodeFile) -> None:
    async def download() -> None:
        try:  # a browser does not show why a download has failed
            await run.io_bound(lambda: _opened(file)[0])
        except WebScraperError as error:
            ui.notify(file.readable(str(error)), type="negative")
        else:
            ui.download.from_url(f"/data.csv?{urlencode({'file': file.label})}")

    button("Download CSV", download, "download")


def _opened(file: NodeFile) -> tuple[str, Iterator[bytes]]:
    if (node := file.saved_node) is None:
        raise ConfigError(f"{file.label} has a mistake; fix it, and save it")
    parts = csv_parts(open_dataset(node, connections=file.connections()))
    return node.name, chain([next(parts)], parts)
