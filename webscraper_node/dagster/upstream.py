"""The assets that a node comes after."""

import dagster as dg

from webscraper_node.config.files.loading import find_node
from webscraper_node.config.node import Node
from webscraper_node.config.sections.inputs import FromNode
from webscraper_node.dagster import names


def upstream_keys(node: Node) -> list[dg.AssetKey]:
    """Those under `dagster.deps`, and the node whose output this one reads."""
    place = node.source.traits().input
    read = [names.dataset_key(find_node(place.node, node))] if isinstance(place, FromNode) else []
    # A node may go on from its own last output.
    implied = [key for key in read if key != names.dataset_key(node)]
    return list(dict.fromkeys([*(dg.AssetKey(dep.split("/")) for dep in node.dagster.deps), *implied]))
