"""The settings that a new node starts with."""

import re
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from webscraper_node.config.base import as_typed
from webscraper_node.config.files.loading import load_connections
from webscraper_node.designer.model.project import Project
from webscraper_node.errors import ConfigError
from webscraper_node.text.urls import read_typed

SUGGESTED = "suggested"
_SAMPLE = "sample-shop.html"
_SAMPLE_SOURCE = {"urls": [f"file:{_SAMPLE}"]}


class Starter(NamedTuple):
    title: str
    icon: str
    about: str
    settings: dict[str, Any]


GOALS = {
    SUGGESTED: Starter("Find the data", "auto_awesome", "Rows or text", {}),
    "crawl": Starter("Whole site", "account_tree", "Follow its links", {"source": {"method": "recursive"}}),
    "page": Starter("This page", "article", "As Markdown", {}),
    "sitemap": Starter("Sitemap", "map", "All that it lists", {"source": {"method": "sitemap"}}),
    "table": Starter("A table", "table_chart", "HTML, CSV, Excel", {"output": {"format": "table"}}),
    "fields": Starter("Fields", "ads_click", "Click to pick", {"output": {"format": "fields", "fields": {}}}),
    "files": Starter(
        "Files",
        "folder_copy",
        "Such as PDFs",
        {"source": {"method": "recursive", "depth": as_typed(1)}, "output": {"format": "files"}},
    ),
    "api": Starter(
        "An API",
        "data_object",
        "JSON answers",
        {"source": {"method": "template"}, "output": {"format": "json"}},
    ),
}
EXAMPLES = {
    "article": Starter(
        "A page as Markdown",
        "article",
        "Keep the main text, and drop the menu.",
        {"source": _SAMPLE_SOURCE, "output": {"include_tags": ["main"]}},
    ),
    "delivery_rates": Starter(
        "A table as typed rows",
        "table_chart",
        "Pick one table by the name of a column.",
        {"source": _SAMPLE_SOURCE, "output": {"format": "table", "criteria": "columnname=Zone"}},
    ),
    "products": Starter(
        "Products as fields",
        "ads_click",
        "A row for each card, with a name and a price.",
        {
            "source": _SAMPLE_SOURCE,
            "output": {
                "format": "fields",
                "rows": "li.product",
                "fields": {"name": "h3", "price": "span.price"},
            },
        },
    ),
}


def from_url(project: Project, typed: str, goal: str) -> dict[str, Any]:
    url = typed.strip()
    if url.lower().startswith("s3://"):
        return from_s3(project, url, goal)
    address = read_typed(re.sub(r"\$?\{[^{}]*\}", "", url))
    if not address:
        raise ConfigError("That is not a web address; write it like https://example.com/page")
    parts = urlsplit(address)
    host = (parts.hostname or "").removeprefix("www.").rpartition(".")[0]
    page = parts.path.rstrip("/").rpartition("/")[2].partition(".")[0]
    words = [word for word in (host, page) if re.search("[A-Za-z]", word)]
    return _node(project, "_".join(words), goal, {"url": url} if goal == "api" else {"urls": [url]})


def from_list(project: Project, path: str, goal: str) -> dict[str, Any]:
    """For a file of addresses, or of an API's parameters."""
    return _listed(project, _stem(path), goal, {"file": path})


def from_s3(project: Project, address: str, goal: str) -> dict[str, Any]:
    """As `from_list`. What the address leaves out is filled in on the form."""
    bucket, _, path = address[len("s3://") :].partition("/")
    known = [name for name, each in load_connections(project.nodes_folder).items() if each.type == "s3"]
    place = {"connection": known[0] if len(known) == 1 else None, "bucket": bucket or None}
    return _listed(project, _stem(path) or bucket, goal, place | ({"path": path} if path else {}))


def from_data_file(project: Project, path: str) -> dict[str, Any]:
    """For a file that holds the data itself."""
    return _node(project, _stem(path), SUGGESTED, {"urls": [f"file:{path}"]})


def _listed(project: Project, name: str, goal: str, place: dict[str, Any]) -> dict[str, Any]:
    if goal == "files":  # a list names the files themselves, so no link is followed
        return _node(project, name, goal, {}) | {"source": {"urls": place}}
    return _node(
        project, name, goal, {"url": None, "parameters": place} if goal == "api" else {"urls": place}
    )


def _node(project: Project, name: str, goal: str, source: dict[str, Any]) -> dict[str, Any]:
    settings = GOALS[goal].settings
    source = settings.get("source", {}) | source
    return {"name": project.free_name(name), "source": None} | settings | {"source": source}


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def from_example(project: Project, name: str) -> dict[str, Any]:
    """The examples read a page that is put beside them, so they run anywhere."""
    page = project.nodes_folder / _SAMPLE
    if not page.exists():
        project.write(page, (files("webscraper_node.designer") / "static" / _SAMPLE).read_bytes())
    return {"name": project.free_name(name)} | EXAMPLES[name].settings
