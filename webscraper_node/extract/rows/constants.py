"""Fields that have the same value in every row."""

from collections.abc import Mapping
from dataclasses import dataclass

from webscraper_node.extract.extractor import Extractor
from webscraper_node.model.records import ByColumn, batch_of
from webscraper_node.model.values import Extraction, Problem, Response, Task


@dataclass(frozen=True)
class WithConstants:
    """It wraps all checks, so that a constant never makes an empty row or an error page look like data."""

    inner: Extractor
    fields: Mapping[str, str | None]  # in the order of the columns; None for those that are read

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        result = self.inner.extract(task, response)
        if isinstance(result, Problem) or not result.records:
            return result
        batch, count = batch_of(result.records), len(result.records)
        columns = {
            name: batch[name] if text is None else [text] * count for name, text in self.fields.items()
        }
        return result._replace(records=ByColumn(columns | batch), names=list(self.fields))
