"""What every finishing step is."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from webscraper_node.column_types import Columns
from webscraper_node.values import Staged


class Step:
    """One pass over all the records, in the source's order. Most need only `apply`."""

    columns: ClassVar[Columns] = {}  # those that it adds
    edits_records: ClassVar[bool] = True  # so it is given a list of dicts, which it may change
    is_repeatable: ClassVar[bool] = False  # else its results wait on disk until they are written

    def apply(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        raise NotImplementedError

    def report(self) -> dict[str, Any]:
        """Fields of run.json, once all the records have passed."""
        return {}
