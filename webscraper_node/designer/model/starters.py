"""The settings that a new node starts with."""

import re
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import urlsplit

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
    SUGGESTED: Starter("Find the data", "auto_awesome", "Rows, text or JSON", {}),
    "crawl": Starter("Whole site", "account_tree", "Follow its links", {"source": {"method": "recursive"}}),
    "page": Starter("This page", "article", "As Markdown", {}),
    "sitemap": Starter("Sitemap", "map", "All that it lists", {"source": {"method": "sitemap"}}),
    "table": Starter("A table", "table_chart", "HTML, CSV, Excel", {"output": {"format": "table"}}),
    "fields": Starter("Fields", "ads_click", "Click to pick", {"output": {"format": "fields", "fields": {}}}),
    "api": Starter(
        "An API",
        "data_object",
        "JSON, by template",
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
    address = read_typed(re.sub(r"\$?\{[^{}]*\}", "", url))
    if not address:
        raise ConfigError("That is not a web address; write it like https://example.com/page")
    parts, settings = urlsplit(address), GOALS[goal].settings
    host = (parts.hostname or "").removeprefix("www.").rpartition(".")[0]
    page = parts.path.rstrip("/").rpartition("/")[2].partition(".")[0]
    words = [word for word in (host, page) if re.search("[A-Za-z]", word)]
    source = settings.get("source", {}) | ({"url": url} if goal == "api" else {"urls": [url]})
    return {"name": project.free_name("_".join(words)), "source": None} | settings | {"source": source}


def from_example(project: Project, name: str) -> dict[str, Any]:
    """The examples read a page that is put beside them, so they run anywhere."""
    page = project.nodes_folder / _SAMPLE
    if not page.exists():
        project.write(page, (files("webscraper_node.designer") / "static" / _SAMPLE).read_bytes())
    return {"name": project.free_name(name)} | EXAMPLES[name].settings
