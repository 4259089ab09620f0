"""Handing a dataset to downstream assets, whatever the deployment's own IO manager is."""

from collections.abc import Iterator
from contextlib import ExitStack

import dagster as dg

from webscraper_node.config.node import Node
from webscraper_node.dagster.frames import as_annotated
from webscraper_node.dagster.metadata import last_facts
from webscraper_node.dagster.resources import DagsterConnections
from webscraper_node.dagster.run_log import errors_as_failures
from webscraper_node.engine.published import open_dataset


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
            dataset = open_dataset(
                self._as_last_run(context.asset_key), partitions=partitions, connections=connections
            )
            return as_annotated(dataset, context.dagster_type.typing_type)

    def _as_last_run(self, key: dg.AssetKey) -> Node:
        """The Launchpad may have sent the dataset elsewhere."""
        facts = last_facts(self._instance, key)
        if "location" not in facts:
            return self._node
        place = {"path": facts["location"], "connection": facts.get("connection")}
        return self._node.model_copy(update={"destination": self._node.destination.model_copy(update=place)})
