"""What a node's runs have left at its destination, whichever interface they came through."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import ValidationError

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.ledger import read_ledger
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.destinations.report import RunReport
from webscraper_node.engine.published import target_of
from webscraper_node.model.records import Record


class LastRun:
    def __init__(self, node: Node, connections: Connections) -> None:
        self._node = node
        self._connections = connections
        self._folder = connections.folder(node.destination_path, node.destination.connection)
        reports = (each for each in _reports(self._folder) if each[1].name == node.name)
        newest_first = sorted(reports, key=lambda each: each[1].finished_at, reverse=True)
        self.reports = [report for _, report in newest_first]
        self.report: RunReport | None
        self._run, self.report = newest_first[0] if newest_first else ("", None)

    @property
    def has_published(self) -> bool:
        return any(report.status != "failed" for report in self.reports)

    @property
    def failed_partitions(self) -> list[RunReport]:
        """The last run of each partition, if it failed."""
        last = {report.partition: report for report in reversed(self.reports) if report.partition}
        return [report for _, report in sorted(last.items()) if report.status == "failed"]

    def records(self, limit: int) -> list[Record]:
        """The last run's come first."""
        destination = Publisher(target_of(self._node), self._connections)
        if not (self.report and (published := destination.last_published())):
            return []
        days = [self.report.partition] if self.report.partition else None
        adds_rows = self._node.destination.mode not in ("replace", "merge")
        batches = destination.dataset(published, days, newest_first=adds_rows).iter_batches()
        rows = (row for batch in batches for row in batch.slice(0, limit).to_pylist(maps_as_pydicts="strict"))
        return self._connections.secrets.mask(list(islice(rows, limit)))

    def image(self, path: str) -> bytes:
        with self._folder.open(path) as file:
            return file.read()

    def ledger(self) -> Iterator[dict[str, Any]]:
        return map(self._connections.secrets.mask, read_ledger(self._folder, self._run))


def _reports(folder: Folder) -> Iterator[tuple[str, RunReport]]:
    for name in folder.names("runs"):
        if name.endswith("/run.json"):
            with folder.open(name) as file, suppress(ValidationError):
                yield name.removesuffix("run.json"), RunReport.model_validate_json(file.read())
