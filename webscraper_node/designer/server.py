"""`webscraper ui`: the designer and Dagster, on loopback."""

import os
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, background_tasks, ui

from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.designer.dagster_process import dagster_for, log_of
from webscraper_node.designer.guard import Guard
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.views.download import add_download
from webscraper_node.designer.views.pages import add_pages
from webscraper_node.errors import ConfigError, RunError

_PORT = 8080
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4f46e5"/>'
    '<path d="M8 11h16M8 16h16M8 21h9" stroke="#fff" stroke-width="2.5" stroke-linecap="round"/></svg>'
)


def serve(
    folder: Path, port: int | None, dagster_url: str | None, on_ready: Callable[[str, str], None]
) -> None:
    """Runs until Ctrl-C. `on_ready` is given the designer's address and Dagster's."""
    project, token = Project(folder), secrets.token_urlsafe(24)
    if dagster_url and not dagster_url.startswith(("http://", "https://")):
        raise ConfigError(f"--dagster-url: {dagster_url!r} is not valid; write it like http://127.0.0.1:3000")
    # Closing the terminal, or `kill`, must stop Dagster too.
    for name in ("SIGTERM", "SIGHUP") if sys.platform != "win32" else ():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listener(port))
        port = listener.getsockname()[1]
        dagster = Dagster(dagster_url) if dagster_url else _own_dagster(project, stack)
        add_pages(project, dagster)
        add_download(project)
        app.add_static_files("/static", Path(__file__).with_name("static"), max_cache_age=0)
        app.on_startup(lambda: on_ready(f"http://127.0.0.1:{port}/?token={token}", dagster.url))
        app.on_startup(lambda: background_tasks.create(_tidy(dagster)))
        site = FastAPI(openapi_url=None)
        ui.run_with(
            site,
            title="Web scraper",
            favicon=_ICON,
            dark=None,
            language="en-US",
            tailwind=False,
            reconnect_timeout=600,  # unsaved changes outlast a closed lid
            gzip_middleware_factory=None,
            show_welcome_message=False,
        )
        config = uvicorn.Config(Guard(site, port, token), log_level="warning", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _own_dagster(project: Project, stack: ExitStack) -> Dagster:
    version = project.version()
    process, url = stack.enter_context(dagster_for(project.folder))
    advice = f"It has stopped; see {project.label(log_of(project.folder))}, and start the designer again."
    alone_since = None if "DAGSTER_HOME" in os.environ else time.time()
    return Dagster(url, lambda: None if process.poll() is None else advice, alone_since, version)


async def _tidy(dagster: Dagster) -> None:
    with suppress(RunError):  # Run tries again, and says what is wrong
        await dagster.end_orphaned_runs()


def _listener(asked: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _PORT if asked is None else asked))
    except OSError as error:
        if asked is not None:
            raise ConfigError(f"--port: {asked} cannot be used ({error.strerror}); choose another") from None
        return socket.create_server(("127.0.0.1", 0))
