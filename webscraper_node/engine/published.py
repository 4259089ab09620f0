"""A node's destination, and the dataset that is there."""

from collections.abc import Iterable
from datetime import date
from functools import cache

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.destinations.publisher import Publisher, Target
from webscraper_node.errors import RunError


def target_of(node: Node) -> Target:
    is_partitioned = node.partitions is not None
    return Target(
        node.name,
        node.destination,
        node.destination_path,
        node.partition,
        is_partitioned,
        cache(node.fingerprint),
        node.shown,
        node.file,
    )


def open_dataset(
    node: Node, *, partitions: Iterable[str | date] | None = None, connections: Connections | None = None
) -> Dataset:
    """The dataset that the node last published: all of it, or only some of its partitions."""
    days = None if partitions is None else {node.for_partition(str(key)).partition for key in partitions}
    destination = Publisher(target_of(node), connections or Connections(node.folder))
    report = destination.last_published()
    if report is None:
        raise RunError(f"{destination.location} holds no dataset yet; run {node.name} first")
    return destination.dataset(report, None if days is None else set(filter(None, days)))
