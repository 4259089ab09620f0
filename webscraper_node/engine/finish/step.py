"""What every finishing step is, and the steps that take only a few lines."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from webscraper_node.extract.pages.outline import OUTLINE
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import Columns
from webscraper_node.model.compact import shifted, with_distinct, without_repeats
from webscraper_node.model.records import ByColumn, batch_of
from webscraper_node.model.values import ResponseRecords
from webscraper_node.text.urls import shortened


class Step:
    """One pass over all the records, in the source's order. Most need only `apply`."""

    columns: ClassVar[Columns] = {}  # those that it adds
    occasional_columns: ClassVar[tuple[str, ...]] = ()  # in the dataset only if some record has them
    edits_records: ClassVar[bool] = True  # so it is given a list of dicts, which it may change
    is_repeatable: ClassVar[bool] = False  # else its results wait on disk until they are written

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        raise NotImplementedError

    def report(self) -> dict[str, Any]:
        """Fields of run.json, once all the records have passed."""
        return {}


class AlignedCells(Step):
    """The pages of a chain make one grid."""

    edits_records, is_repeatable = False, True

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        positions: dict[str, int] = {}
        rows_before = 0
        for response in responses:
            if response.position == response.chain:
                positions, rows_before = {}, 0
            cells = batch_of(response.records)
            names = without_repeats(cells["column"])
            for name in dict.fromkeys(names):
                positions.setdefault(name, len(positions))
            rows = shifted(cells["row"], rows_before)
            rows_before = rows[-1] + 1
            columns = with_distinct(cells["column"], [positions[name] for name in names])
            aligned = cells | {"row": rows, "column": columns}
            yield response._replace(records=ByColumn(aligned))


class WithImageFacts(Step):
    """A page keeps the images that were downloaded, with what is known of each."""

    is_repeatable = True

    def __init__(self, reader: JournalReader) -> None:
        self._reader = reader

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        for response in responses:
            for record in response.records:
                found = ((image, self._reader.image(image["url"])) for image in record["images"])
                record["images"] = [
                    image | facts | {"url": shortened(image["url"])} for image, facts in found if facts
                ]
            yield response


class WithoutOutlines(Step):
    is_repeatable = True

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        for response in responses:
            for record in response.records:
                record.pop(OUTLINE, None)
            yield response
