"""In XML nothing tells a single value from a list of one, so a column that is a list anywhere is one everywhere."""

from collections.abc import Iterable, Iterator

from webscraper_node.engine.finish.step import Step
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.compact import Values
from webscraper_node.model.records import ByColumn, batch_of
from webscraper_node.model.values import ResponseRecords


class AlignedLists(Step):
    edits_records, is_repeatable = False, True

    def __init__(self, reader: JournalReader) -> None:
        self._depths: dict[str, int] = {}
        for response in reader.records():
            for name, values in batch_of(response.records).items():
                self._depths[name] = max(self._depths.get(name, 0), _depth_of(values))

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        for response in responses:
            batch = batch_of(response.records)
            for name, values in batch.items():
                for _ in range(_depth_of(values), self._depths.get(name, 0)):
                    batch[name] = [[] if value is None else [value] for value in batch[name]]
            yield response._replace(records=ByColumn(batch))


def _depth_of(values: Values) -> int:
    if list not in set(map(type, values)):
        return 0
    return 1 + _depth_of([item for value in values for item in value or ()])
