"""From nodes to Dagster definitions."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.config.files.loading import SKIP_BROKEN_NODES, load_project, survey_project
from webscraper_node.config.node import Node
from webscraper_node.dagster.assets import dataset_asset, preview_asset
from webscraper_node.dagster.io_manager import dataset_io_manager
from webscraper_node.dagster.names import io_manager_key, refuse_clashes
from webscraper_node.dagster.sharded import SIGNAL_IO_MANAGER, signals
from webscraper_node.dagster.timing import schedule_of


def build_definitions(node: Node, resources: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets `NAME` and `NAME_preview`. A resource that has a connection's name is used in its place."""
    return _definitions([node], resources)


def load_definitions(folder: str | Path, resources: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The assets of every node file in a folder and below it."""
    load_env_file(Path(folder))
    if not os.environ.get(SKIP_BROKEN_NODES):
        return _definitions(load_project(Path(folder)), resources)
    nodes, mistakes = survey_project(Path(folder))
    taken = {node.name for node in nodes.values()}
    # A stand-in for each broken node shows its error, and keeps the assets downstream of it loadable.
    by_name = {re.sub(r"[^\w-]", "_", path.stem): text.replace("`", " ") for path, text in mistakes.items()}
    broken = [
        dg.AssetSpec(name, group_name="broken_nodes", description=f"```\n{mistake}\n```")
        for name, mistake in by_name.items()
        if name not in taken
    ]
    return dg.Definitions.merge(_definitions(list(nodes.values()), resources), dg.Definitions(assets=broken))


def _definitions(nodes: list[Node], resources: Mapping[str, Any] | None) -> dg.Definitions:
    refuse_clashes(nodes)
    assets = [build(node) for node in nodes for build in (dataset_asset, preview_asset)]
    # Binding these to the assets instead would bind the default `io_manager` too, and clash with the user's.
    io_managers = {io_manager_key(node): dataset_io_manager(node) for node in nodes}
    if any(node.dagster.shards > 1 for node in nodes):
        io_managers[SIGNAL_IO_MANAGER] = signals
    schedules = list(filter(None, map(schedule_of, nodes)))
    return dg.Definitions(assets=assets, schedules=schedules, resources={**io_managers, **(resources or {})})
