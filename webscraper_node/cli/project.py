"""The project that `webscraper init` writes."""

import json
from pathlib import Path

from webscraper_node.cli import terminal
from webscraper_node.config.files.starter import SAMPLE_PAGE, SAMPLE_PAGE_NAME
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.text.urls import read_typed

_NODE = """\
name: pages
notes: My first node.
source:
  method: recursive  # or urls, or sitemap
  urls: [{url}]  # such as https://docs.example.com/
  depth: 2  # clicks from the start; null for no limit
  max_urls: 1000  # null for no limit
output:
  format: markdown  # or text, or tags_json
  exclude_tags: nav, footer
"""
_DEFINITIONS = """\
from pathlib import Path

from webscraper_node.dagster import load_definitions

defs = load_definitions(Path(__file__).parent)
"""
_CONNECTIONS = """\
# Named connections. Give each ${VAR} its value in the environment, or in a file .env beside this one.
# warehouse:
#   type: sql
#   url: postgresql://etl:${DB_PASSWORD}@localhost/analytics
# lake:
#   type: s3
#   region: eu-west-1
#   access_key_id: ${KEY_ID}
#   secret_access_key: ${SECRET}
"""


def write_project(folder: Path, url: str | None) -> Path:
    """Gives the node file's path. No file is overwritten."""
    if url and not read_typed(url):
        raise ConfigError(f"--url: {url!r} is not a web address; write it like https://example.com/")
    needed = {
        "pages.yaml": _NODE.format(url=json.dumps(url or f"file:{SAMPLE_PAGE_NAME}")),
        "definitions.py": _DEFINITIONS,
    } | ({} if url else {SAMPLE_PAGE_NAME: SAMPLE_PAGE})
    if taken := [name for name in needed if (folder / name).exists()]:
        raise ConfigError(f"{folder} already has {', '.join(taken)}; give another folder")
    if url and (suggested := _suggested_node(url, folder)):
        needed["pages.yaml"] = suggested
    optional = {"connections.yaml": _CONNECTIONS, ".gitignore": "output/\n.webscraper/\n.env\n"}
    with disk_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in (needed | optional).items():
            if not (folder / name).exists():
                (folder / name).write_text(text, encoding="utf-8")
    return folder / "pages.yaml"


def _suggested_node(url: str, folder: Path) -> str | None:
    """None where the first node stays a crawl: for pages of text, and for a site that cannot be read now."""
    from webscraper_node.engine.design.suggest import suggest

    try:
        suggestion = suggest(url, overrides={"name": "pages"}, folder=folder)
    except RunError as error:
        terminal.show_warnings([f"The first node is a plain crawl. {error}"])
        return None
    if suggestion.node.output.traits().record == "page" and suggestion.node.source.method != "sitemap":
        return None
    terminal.say(f"The first node reads {suggestion.label}")
    terminal.show_warnings(suggestion.notes)
    return suggestion.yaml
