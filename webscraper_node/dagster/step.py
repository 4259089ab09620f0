"""What every step of a node starts with."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.dagster.launchpad import configured
from webscraper_node.dagster.resources import DagsterConnections
from webscraper_node.dagster.run_log import errors_as_failures
from webscraper_node.dagster.timing import partitions_of
from webscraper_node.errors import ConfigError


class Step(NamedTuple):
    context: dg.OpExecutionContext
    node: Node  # as this run has configured it
    connections: Connections

    def partitions(self) -> list[Node]:
        """The node for each partition of the run, or else the node alone."""
        context, node = self.context, self.node
        if context.assets_def.partitions_def != partitions_of(node):
            raise ConfigError(
                f"partitions_def: the partitions of {node.name} were changed outside the node, as by "
                "post_processing, and would all write the same data; set `partitions:` in the node instead"
            )
        if node.partitions and (context.has_partition_key or context.has_partition_key_range):
            return [node.for_partition(key) for key in context.partition_keys]
        return [node]


@contextmanager
def step_of(node: Node, context: dg.OpExecutionContext) -> Iterator[Step]:
    connections = DagsterConnections(
        node.folder, context.job_def.resource_defs, context.instance, context.run
    )
    with errors_as_failures(), closing(connections):
        yield Step(context, configured(node, context.op_config), connections)
