"""What a node's assets, ops and IO manager are called."""

import keyword
import re
from collections.abc import Iterable

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.errors import ConfigError

# Dagster refuses these as the names of ops, though not of assets.
_RESERVED = re.compile(
    r"context|conf|config|meta|arg_dict|dict|input_arg_dict|output_arg_dict|int|str|float|bool|input|output|type"
)


def dataset_key(node: Node) -> dg.AssetKey:
    return dg.AssetKey(node.asset_path)


def preview_key(node: Node) -> dg.AssetKey:
    return dg.AssetKey([*node.asset_path[:-1], f"{node.name}_preview"])


def op_name(key: dg.AssetKey) -> str:
    name = re.sub(r"\W", "_", "__".join(key.path), flags=re.ASCII)
    return f"{name}_" if keyword.iskeyword(name) or _RESERVED.fullmatch(name) else name


def io_manager_key(node: Node) -> str:
    return node.dagster.io_manager_key or f"webscraper_{op_name(dataset_key(node))}"


def job_stem(node: Node) -> str:
    """Starts the names of its job and its schedule."""
    return node.dagster.job or op_name(dataset_key(node))


def refuse_clashes(nodes: Iterable[Node]) -> None:
    owners: dict[str, Node] = {}
    for node in nodes:
        keys = [dataset_key(node), *[preview_key(node)] * node.dagster.preview]
        for name in map(op_name, keys):
            if (other := owners.setdefault(name, node)) is not node:
                raise ConfigError(
                    f"name: the nodes {other.name} and {node.name} both need the name {name} in Dagster; rename one"
                )
