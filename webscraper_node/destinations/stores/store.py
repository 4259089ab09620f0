"""What holds a destination's records: one file, a file for each package, or a SQL table."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.destinations.marks import Marks
from webscraper_node.destinations.report import RunReport
from webscraper_node.errors import ConfigError
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Batch, Settled
from webscraper_node.model.values import LedgerLine


class ColumnRoles(NamedTuple):
    """The columns that matter to a load by key."""

    key: Sequence[str]
    items: Sequence[str]  # of the items of an exploded list
    parameters: Sequence[str]
    bookkeeping: Sequence[str]  # they say how a row was fetched, so a change in them is no new version
    since: str | None
    fetched_at: str | None

    def renamed(self, names: Mapping[str, str]) -> "ColumnRoles":
        """Without the columns that have no new name."""
        key, items, parameters, bookkeeping = ([names[n] for n in each if n in names] for each in self[:4])
        since, fetched_at = (names.get(name or "") for name in self[4:])
        return ColumnRoles(key, items, parameters, bookkeeping, since, fetched_at)


class Delivery(NamedTuple):
    """What a finished run hands over."""

    columns: Columns
    spellings: Settled
    batches: Callable[[], Iterable[Batch]]
    ledger: Iterable[LedgerLine]
    file_names: Collection[str]  # of images too
    read_file: Callable[[str], Iterator[bytes]]
    state: Path | None  # for the next incremental run
    hosts: Callable[[], Collection[str]]
    roles: ColumnRoles
    has_all_rows: bool  # so a row that it lacks is gone
    earlier_marks: Marks | None  # they hold until the commit

    def values(self, column: str) -> Iterator[Any]:
        return (value for batch in self.batches() for value in batch[column])


class Store(Protocol):
    """`previous` is the report of the last run that published here."""

    def check(self, previous: RunReport | None) -> None:
        """Refuse to take the place of data that would be lost by it, and fix what a dead run left. Hold the lock."""

    def rehearse(self, previous: RunReport | None) -> None:
        """The checks that have to wait for the pre-actions. For files, taking the lock was check enough."""
        return

    def earlier_columns(self, previous: RunReport | None) -> Columns:
        """The types that new records have to share."""
        return {}

    def writing(
        self, delivery: Delivery, report: RunReport, previous: RunReport | None, is_repeat: bool
    ) -> AbstractContextManager[None]:
        """The block's end is the commit point. The report gets the columns as stored. Hold the folder's lock."""

    def renaming(self, name: str) -> AbstractContextManager[None]:
        """The records become those of the node `name` when the block ends. Files do not name their node."""
        return nullcontext()

    def leftovers(self, previous: RunReport) -> list[str]:
        """The files of an earlier store, which this one has replaced."""
        return []

    def dataset(self, report: RunReport, partitions: Collection[date] | None, newest_first: bool) -> Dataset:
        """`newest_first` puts the records of later runs before those of earlier ones."""


@runtime_checkable
class EditableStore(Protocol):
    """One whose records others may delete, or restore from a backup."""

    def has_rows_since(self, report: RunReport, time: datetime) -> bool:
        """Whether it has rows of this report's node that were fetched at that time or later."""


def taken(folder: Folder, by: str) -> ConfigError:
    return ConfigError(
        f"destination.path: {folder.location()} holds {by}; choose another path, or move it away"
    )
