"""Handing a dataset to downstream assets, whatever the deployment's own IO manager is."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.dagster.frames import as_annotated
from webscraper_node.dagster.metadata import last_facts
from webscraper_node.dagster.resources import DagsterConnections
from webscraper_node.dagster.run_log import errors_as_failures
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.engine.published import open_dataset, target_of
from webscraper_node.errors import RunError


def dataset_io_manager(node: Node) -> dg.IOManagerDefinition:
    def start(context: dg.InitResourceContext) -> Iterator[dg.IOManager]:
        with ExitStack() as teardown:  # a dataset is read after it was loaded, so its client must stay open
            yield _DatasetIOManager(node, context, teardown)

    return dg.IOManagerDefinition(
        start,  # type: ignore[arg-type]  # Dagster takes a generator here, as for any resource
        description=f"Hands the dataset of {node.name} to downstream assets.",
    )


class _DatasetIOManager(dg.IOManager):
    def __init__(self, node: Node, context: dg.InitResourceContext, teardown: ExitStack) -> None:
        self._node = node
        self._instance = context.instance
        self._run = context.run
        self._teardown = teardown

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        """The run has published it already."""

    def load_input(self, context: dg.InputContext) -> object:
        # Only the job knows the resources that nothing requires. `load_asset_value` has neither run nor job.
        resources = dg.OpExecutionContext.get().job_def.resource_defs if self._run else {}
        connections = DagsterConnections(self._node.folder, resources, self._instance, self._run)
        self._teardown.callback(connections.close)
        partitions = context.asset_partition_keys if context.has_asset_partitions else None
        with errors_as_failures():
            node = self._holding(context.asset_key, partitions, connections)
            dataset = open_dataset(node, partitions=partitions, connections=connections)
            return as_annotated(dataset, context.dagster_type.typing_type)

    def _holding(self, key: dg.AssetKey, partitions: Sequence[str] | None, connections: Connections) -> Node:
        """The node with a destination that has each partition that was published. The folder may have been moved."""
        if not (partitions and self._instance):
            return self._as_last_run(key)
        published = self._instance.get_materialized_partitions(key).intersection(partitions)
        for among in (sorted(published), None):
            node = self._as_last_run(key, among)
            destination = Publisher(target_of(node), connections)
            absent = sorted(published - destination.partitions())
            # One that was only marked as materialized has no location.
            lost = next((day for day in absent if "location" in last_facts(self._instance, key, [day])), None)
            if lost is None:
                return node
        raise RunError(
            f"{destination.location} lacks the partition {lost} of {node.name}, which was published elsewhere "
            "or deleted; materialize it again"
        )

    def _as_last_run(self, key: dg.AssetKey, partitions: list[str] | None = None) -> Node:
        """The Launchpad may have sent the dataset elsewhere."""
        facts = last_facts(self._instance, key, partitions)
        if "location" not in facts:
            return self._node
        place = {"path": facts["location"], "connection": facts.get("connection")}
        return self._node.model_copy(update={"destination": self._node.destination.model_copy(update=place)})
