"""The `WebScraper` component, for projects that are laid out by `dg`."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, TypeAdapter

from webscraper_node.config.files.loading import load_node, parse_node
from webscraper_node.config.files.yaml_file import YamlDocument, parse_yaml, read_text
from webscraper_node.config.node import Node
from webscraper_node.dagster.definitions import add_folder, mistakes_in, settings_in
from webscraper_node.dagster.location import CodeLocation
from webscraper_node.dagster.post_processing import refuse_added_deps
from webscraper_node.dagster.scaffolder import WebScraperScaffolder
from webscraper_node.dagster.templates import resolved
from webscraper_node.errors import ConfigError


class NodeFileAttributes(BaseModel, extra="forbid"):
    node: str = Field(
        description="The path of a node file or of a folder of them, from this component's folder."
    )


class WebScraperAttributes(BaseModel):
    """Takes anything, so that `load` can check it and report mistakes by file and line."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        # Under `anyOf`, `dg check yaml` would blame the attributes as a whole, not the setting and its line.
        inline, by_file = handler(TypeAdapter(Node | NodeFileAttributes).core_schema)["anyOf"]
        # A node that extends a base file is not whole without it.
        inline = {"if": {"required": ["extends"]}, "else": inline}
        return {"type": "object", "if": {"required": ["node"]}, "then": by_file, "else": inline}


@dg.scaffold_with(WebScraperScaffolder)
class WebScraper(dg.Component):
    """Scrapes web pages into a dataset. Its attributes are a node's settings, or `node: path.yaml`."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._written_in: Path | YamlDocument = YamlDocument(node.name)

    @classmethod
    def get_model_cls(cls) -> type[BaseModel]:
        return WebScraperAttributes

    @classmethod
    def load(cls, attributes: BaseModel | None, context: dg.ComponentLoadContext) -> Any:
        written_in: Path | YamlDocument = YamlDocument(str(context.path))
        try:
            written_in = document = _as_typed(context) or YamlDocument(
                "attributes", attributes.model_dump() if attributes else None
            )
            written_in = resolved(document, context.resolution_context)
            written_in = _node_file(written_in, context.path) or written_in
            if not isinstance(written_in, Path):
                component = cls(parse_node(written_in, context.path))
            elif written_in.is_dir():
                return _NodeFolder(written_in)
            else:
                component = cls(load_node(written_in))
        except ConfigError as error:
            folder = written_in.parent if isinstance(written_in, Path) else context.path
            return _BrokenNode(written_in, folder, str(error))
        component._written_in = written_in
        return component

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        try:
            with mistakes_in(self._written_in, self.node.folder):
                refuse_added_deps(self.node, context)
                # A component of the user's may build several nodes with one context.
                label = f"{self.node.asset_path} {_label(self._written_in, context)}"
                return _location_of(context).add(label, self.node)
        except ConfigError as error:
            return _BrokenNode(self._written_in, self.node.folder, str(error)).build_defs(context)


@dataclass
class _NodeFolder(dg.Component):
    folder: Path

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        return add_folder(_location_of(context), self.folder, partial(refuse_added_deps, context=context))


@dataclass
class _BrokenNode(dg.Component):
    written_in: Path | YamlDocument
    folder: Path
    mistake: str

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        settings = settings_in(self.written_in, self.folder)
        return _location_of(context).add_broken(_label(self.written_in, context), settings, self.mistake)


_locations: dict[int, tuple[object, CodeLocation]] = {}


def _location_of(context: dg.ComponentLoadContext) -> CodeLocation:
    """The same for all the components of a project. Only the last project is remembered."""
    tree = context.component_tree
    if id(tree) not in _locations:
        _locations.clear()
        _locations[id(tree)] = tree, CodeLocation()
    return _locations[id(tree)][1]


def _label(written_in: Path | YamlDocument, context: dg.ComponentLoadContext) -> str:
    """Tells the documents of a defs.yaml apart, and ends in the name of the node's file or folder."""
    path = written_in if isinstance(written_in, Path) else context.path
    return f"{context.component_path.instance_key} {context.path} {path}"


def _node_file(document: YamlDocument, folder: Path) -> Path | None:
    if not isinstance(document.data, dict):
        raise ConfigError(
            f"{document.place_of(())} attributes: give a node's `name:` and `source:`, or `node: path.yaml`"
        )
    if "node" not in document.data:
        return None
    if len(document.data) > 1 or not isinstance(name := document.data["node"], str):
        raise ConfigError(
            f"{document.place_of(('node',))} node: takes a path and no other attributes; put the settings "
            "in that file"
        )
    return folder / name


def _as_typed(context: dg.ComponentLoadContext) -> YamlDocument | None:
    """The attributes read again from defs.yaml, as Dagster's loader turns `ON` into true and `00730` into 472."""
    tree = context.resolution_context.source_position_tree
    if tree is None or not Path(tree.position.filename).is_file():
        return None
    lines = read_text(Path(tree.position.filename)).splitlines()
    breaks = [-1, *(index for index, line in enumerate(lines) if re.match(r"---(\s|$)", line)), len(lines)]
    inside = next(iter(tree.children.values()), tree).position.start.line - 1
    start = max(index for index in breaks if index < inside) + 1
    end = min(index for index in breaks if index > inside)
    whole = parse_yaml("\n" * start + "\n".join(lines[start:end]), tree.position.filename)
    numbers = {path[1:]: line for path, line in whole.lines.items() if path[:1] == ("attributes",)}
    return YamlDocument(whole.label, whole.data.get("attributes"), numbers)
