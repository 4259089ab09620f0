"""What stands in for a node that cannot be loaded."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from webscraper_node.config.files.loading import parse_node
from webscraper_node.config.files.yaml_file import YamlDocument
from webscraper_node.config.node import Node
from webscraper_node.dagster import names
from webscraper_node.dagster.metadata import verbatim
from webscraper_node.dagster.timing import job_tags, partitions_of
from webscraper_node.errors import ConfigError

_IS_CHECKING = "DAGSTER_IS_DEFS_VALIDATION_CLI"  # set by `dg check defs` and `dagster definitions validate`
_KEPT = ("name", "dagster.key_prefix", "dagster.group", "partitions", "schedule", "dagster.job")


def announce(mistake: str) -> None:
    if os.environ.get(_IS_CHECKING):
        raise ConfigError(mistake)
    logging.getLogger("dagster.webscraper").error("A node is broken: %s", mistake)


def parts_to_keep(label: str, settings: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """By dotted key. The file's name serves if the node's cannot."""
    yield {"name": re.sub(r"[^\w-]", "_", Path(label).stem, flags=re.ASCII)}
    for key in _KEPT:
        value: Any = settings
        for part in key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        if value is not None:
            yield {key: value}


def outline(kept: Mapping[str, Any]) -> Node:
    """A node that is never run."""
    return parse_node(YamlDocument("", {"source": {"urls": "https://broken.invalid"}}), Path(), kept)


def break_without_io_manager(asset: dg.AssetsDefinition, node: Node) -> None:
    """The user's resources may be merged in later. Dagster shows them to an asset only when it binds them."""
    key = names.io_manager_key(node)

    class Checked(dg.AssetsDefinition):
        @staticmethod
        def dagster_internal_init(**attributes: Any) -> dg.AssetsDefinition:  # makes each changed copy
            return checked(dg.AssetsDefinition.dagster_internal_init(**attributes))

        def with_resources(self, resource_defs: Mapping[str, dg.ResourceDefinition]) -> dg.AssetsDefinition:
            if isinstance({**resource_defs, **self.resource_defs}.get(key), dg.IOManagerDefinition):
                return super().with_resources(resource_defs)
            mistake = (
                f"{node.file or node.name} dagster.io_manager_key: no IO manager among the resources is called "
                f"{key}; correct it, or add that IO manager"
            )
            announce(mistake)
            own = node.model_copy(
                update={"dagster": node.dagster.model_copy(update={"io_manager_key": None})}
            )
            failing = stand_in(own, mistake)
            assets: Any = failing.assets
            bound: dg.AssetsDefinition = dg.with_resources(assets, failing.resources or {})[0]
            return bound

    def checked(plain: dg.AssetsDefinition) -> dg.AssetsDefinition:
        plain.__class__ = Checked
        return plain

    checked(asset)


def stand_in(node: Node, mistake: str) -> dg.Definitions:
    """Its runs fail, so a schedule that was on does not stop unnoticed."""
    key, io_manager_key = names.dataset_key(node), names.io_manager_key(node)

    def fail(*_: object) -> None:
        raise dg.Failure(mistake, allow_retries=False)

    class Unreadable(dg.IOManager):
        handle_output = load_input = fail  # type: ignore[assignment]

    out = dg.AssetOut(
        key=key,
        description=verbatim(mistake).value,
        group_name=node.dagster.group or "broken_nodes",
        tags=job_tags(node),
        kinds={"broken"},
        io_manager_key=io_manager_key,
    )

    @dg.multi_asset(name=names.op_name(key), outs={"result": out}, partitions_def=partitions_of(node))
    def asset() -> Any:
        fail()

    return dg.Definitions(assets=[asset], resources={io_manager_key: Unreadable()})
