"""What detection offers for a node that is being edited, as changes to its draft."""

from typing import Any

from webscraper_node.config.base import as_typed
from webscraper_node.config.node import Node
from webscraper_node.config.sections.row_outputs import FieldsOutput
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.detect.readings import Reading
from webscraper_node.engine.design.explorer import Explorer
from webscraper_node.engine.design.repair import Repair, with_changes
from webscraper_node.engine.design.suggest import SuggestedNode, suggest
from webscraper_node.engine.preview import Preview
from webscraper_node.errors import RunError

_SUGGESTED = ("browser", "columns", "source", "output")


def readings_of(file: NodeFile, urls: list[str]) -> list[SuggestedNode]:
    """The best first."""
    file.connections()  # loads .env
    best = suggest(urls, overrides=_http_of(file), folder=file.folder)
    return [best, *(each for each in best.others if each is not best.row_pages)]


def sections_of(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that a reading decides."""
    sections = {name: as_typed(settings.get(name)) for name in _SUGGESTED}
    if (output := sections["output"]) and output.get("fields"):
        output["fields"] = {name: _shortest(field) for name, field in output["fields"].items()}
    return sections


def link_column(node: Node) -> str | None:
    """The column that holds each row's own address."""
    if not (isinstance(node.output, FieldsOutput) and node.output.rows):
        return None
    links = [
        name for name, field in node.output.fields.items() if field.attribute == "href" and not field.all
    ]
    columns = {pin.from_: name for name, pin in node.columns.items()}
    link = min(links, key=lambda name: name != "link", default=None)
    return columns.get(link, link) if link else None


def row_pages_node(file: NodeFile, node: Node, sample: Preview) -> dict[str, Any]:
    """The settings of a second node, which reads the pages that this one's rows link to."""
    column = link_column(node)
    links = [
        {"link": link} for link in dict.fromkeys(each.get(column or "") for each in sample.records) if link
    ]
    overrides = _http_of(file)
    if render := file.draft.settings.get("browser", {}).get("render"):
        overrides["browser.render"] = render
    explorer = Explorer([each["_url"] for each in sample.records[:1]], overrides, file.folder)
    found = explorer.row_pages(Reading("", {"output": {"format": "fields"}}, rows=links), node.name)
    if isinstance(found, str):
        raise RunError(found)
    settings = explorer.settings(found.settings)
    settings["name"] = file.project.free_name(settings["name"])
    settings["source"]["url"] = f"{{{column}}}"
    return settings | {name: section for name, section in sections_of(settings).items() if section}


def repaired_sections(file: NodeFile, repair: Repair) -> dict[str, Any]:
    changes = {path: as_typed(_shortest(value)) for path, value in repair.changes.items()}
    settings = with_changes(file.draft.settings, changes)
    return {path[0]: settings[path[0]] for path in changes}


def _shortest(field: Any) -> Any:
    return field["css"] if isinstance(field, dict) and list(field) == ["css"] else field


def _http_of(file: NodeFile) -> dict[str, Any]:
    return {f"http.{name}": value for name, value in (file.draft.settings.get("http") or {}).items()}
