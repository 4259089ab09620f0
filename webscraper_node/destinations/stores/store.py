"""What holds a destination's records: one file, a file for each package, or a SQL table."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.destinations.report import RunReport
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Batch, Settled
from webscraper_node.model.values import LedgerLine


class Delivery(NamedTuple):
    """What a finished run hands over."""

    columns: Columns
    spellings: Settled
    batches: Callable[[], Iterable[Batch]]
    ledger: Iterable[LedgerLine]
    image_names: Sequence[str]
    read_image: Callable[[str], bytes]
    state: Path | None  # for the next incremental run
    hosts: Callable[[], Collection[str]]

    def values(self, column: str) -> Iterator[Any]:
        return (value for batch in self.batches() for value in batch[column])


class Store(Protocol):
    """`previous` is the report of the last run that published here."""

    def check(self, previous: RunReport | None) -> None:
        """Refuse to take the place of data that would be lost by it, and fix what a dead run left. Hold the lock."""

    def rehearse(self, previous: RunReport | None) -> None:
        """The checks that have to wait for the pre-actions."""

    def earlier_columns(self, previous: RunReport | None) -> Columns:
        """The types that new records have to share."""

    def writing(
        self, delivery: Delivery, report: RunReport, previous: RunReport | None, is_repeat: bool
    ) -> AbstractContextManager[None]:
        """The block's end is the commit point. The report gets the columns as stored. Hold the folder's lock."""

    def leftovers(self, previous: RunReport) -> list[str]:
        """The files of an earlier store, which this one has replaced."""

    def dataset(self, report: RunReport, partitions: Collection[date] | None) -> Dataset: ...


def taken(folder: Folder, by: str) -> ConfigError:
    return ConfigError(
        f"destination.path: {folder.location()} holds {by}; choose another path, or move it away"
    )
