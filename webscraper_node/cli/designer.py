"""`webscraper ui`."""

import sys
import threading
import webbrowser
from importlib.util import find_spec
from pathlib import Path

from webscraper_node.cli.project import write_project
from webscraper_node.config.files.loading import find_node_files
from webscraper_node.errors import ConfigError


def start_designer(folder: Path, port: int | None, dagster_url: str | None, opens_browser: bool) -> None:
    if not find_spec("nicegui") or not (dagster_url or find_spec("dagster_webserver")):
        raise ConfigError("the designer needs the ui extra; in a clone, install it with: pip install '.[ui]'")
    if not folder.exists() or not (find_node_files(folder) or (folder / "definitions.py").exists()):
        write_project(folder, None)
        print(f"Wrote a new project in {folder.resolve()}")

    def announce(designer: str, dagster: str) -> None:
        print(f"Designer: {designer}\nDagster:  {dagster}\nPress Ctrl-C to stop.", flush=True)
        if opens_browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(designer,), daemon=True).start()

    from webscraper_node.designer.server import serve

    serve(folder, port, dagster_url, announce)
