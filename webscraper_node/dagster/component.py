"""The `WebScraper` component, for projects that are laid out by `dg`."""

import re
from pathlib import Path
from typing import Any, Self

import dagster as dg
from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, TypeAdapter

from webscraper_node.config.base import SettingPath
from webscraper_node.config.files.loading import load_node, parse_node
from webscraper_node.config.files.yaml_file import YamlDocument, parse_yaml, read_text
from webscraper_node.config.node import Node
from webscraper_node.dagster.definitions import build_definitions
from webscraper_node.dagster.scaffolder import WebScraperScaffolder
from webscraper_node.errors import ConfigError


class NodeFileAttributes(BaseModel, extra="forbid"):
    node: str = Field(description="The path of a node file, from this component's folder.")


class WebScraperAttributes(BaseModel):
    """Takes anything, so that `load` can check it and report mistakes by file and line."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        # Under `anyOf`, `dg check yaml` would blame the attributes as a whole, not the setting and its line.
        inline, by_file = handler(TypeAdapter(Node | NodeFileAttributes).core_schema)["anyOf"]
        return {"type": "object", "if": {"required": ["node"]}, "then": by_file, "else": inline}


@dg.scaffold_with(WebScraperScaffolder)
class WebScraper(dg.Component):
    """Scrapes web pages into a dataset. Its attributes are a node's settings, or `node: path.yaml`."""

    def __init__(self, node: Node) -> None:
        self.node = node

    @classmethod
    def get_model_cls(cls) -> type[BaseModel]:
        return WebScraperAttributes

    @classmethod
    def load(cls, attributes: BaseModel | None, context: dg.ComponentLoadContext) -> Self:
        document = _as_typed(context) or YamlDocument(
            "attributes", attributes.model_dump() if attributes else None
        )
        if not isinstance(document.data, dict):
            raise _mistake(
                document, (), "attributes: give a node's `name:` and `source:`, or `node: path.yaml`"
            )
        if "node" not in document.data:
            return cls(parse_node(document, context.path))
        if len(document.data) > 1 or not isinstance(document.data["node"], str):
            raise _mistake(
                document, ("node",), "node: stands alone, with a path; put the settings in that file"
            )
        return cls(load_node(context.path / document.data["node"]))

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        return build_definitions(self.node)


def _mistake(document: YamlDocument, path: SettingPath, message: str) -> ConfigError:
    line = document.lines.get(path)
    return ConfigError(f"{document.label}{f':{line}' if line else ''} {message}")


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
