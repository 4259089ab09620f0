"""The one change by `post_processing` that would stop a whole code location from loading."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import dagster as dg
from ruamel.yaml import YAML

from webscraper_node.config.files.yaml_file import read_text
from webscraper_node.config.node import Node
from webscraper_node.dagster.assets import dataset_asset
from webscraper_node.dagster.location import NotLoadable


def refuse_added_deps(node: Node, context: dg.ComponentLoadContext) -> None:
    """A sharded asset is a graph, and Dagster cannot change the deps of a graph."""
    if node.dagster.shards == 1:
        return
    for change in _changes(context):
        if "deps" in change.get("attributes", {}) and _selects(change.get("target") or "*", node):
            raise NotLoadable(
                ("dagster", "shards"),
                "post_processing cannot change the deps of a sharded asset; list them under dagster.deps",
            )


def _changes(context: dg.ComponentLoadContext) -> Iterator[dict[str, Any]]:
    """Those of this component, and of the folders above it."""
    own = context.component_path.instance_key
    for folder in (context.path, *context.path.parents):
        if folder.is_relative_to(context.defs_module_path) and (folder / "defs.yaml").is_file():
            documents = [each for each in YAML(typ="base").load_all(read_text(folder / "defs.yaml")) if each]
            is_own = folder == context.path and isinstance(own, int)
            for document in [documents[int(own or 0)]] if is_own else documents:
                yield from (document.get("post_processing") or {}).get("assets") or ()


def _selects(target: str, node: Node) -> bool:
    with suppress(dg.DagsterError):  # it names another component's asset
        return bool(dg.AssetSelection.from_string(target).resolve([dataset_asset(node)]))
    return False
