"""The finishing steps that need no memory of other chains."""

from collections.abc import Iterable, Iterator

from webscraper_node.engine.step import Step
from webscraper_node.extract.outline import OUTLINE
from webscraper_node.journal.findings import Findings
from webscraper_node.records import ByColumn, batch_of
from webscraper_node.urls import shortened
from webscraper_node.values import Staged


class AlignedCells(Step):
    """The pages of a chain make one grid."""

    edits_records, is_repeatable = False, True

    def apply(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        positions: dict[str, int] = {}
        rows_before = 0
        for staged in responses:
            if staged.position == staged.chain:
                positions, rows_before = {}, 0
            cells = batch_of(staged.records)
            for name in dict.fromkeys(cells["column"]):
                positions.setdefault(name, len(positions))
            rows = [rows_before + row for row in cells["row"]]
            rows_before = rows[-1] + 1
            aligned = cells | {"row": rows, "column": [positions[name] for name in cells["column"]]}
            yield staged._replace(records=ByColumn(aligned))


class WithImageFacts(Step):
    """A page keeps the images that were downloaded, with what is known of each."""

    is_repeatable = True

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    def apply(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        for staged in responses:
            for record in staged.records:
                found = ((image, self._findings.image(image["url"])) for image in record["images"])
                record["images"] = [
                    image | facts | {"url": shortened(image["url"])} for image, facts in found if facts
                ]
            yield staged


class WithoutOutlines(Step):
    is_repeatable = True

    def apply(self, responses: Iterable[Staged]) -> Iterator[Staged]:
        for staged in responses:
            for record in staged.records:
                record.pop(OUTLINE, None)
            yield staged
