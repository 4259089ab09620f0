"""What detection gives: settings for `format: fields`, and the values that they gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from webscraper_node.detect.page import Page
from webscraper_node.extract.rows.fields import Field, FieldsExtractor
from webscraper_node.model.values import Extraction, Request, Task

Alternatives = tuple[Field, ...]  # they differ in `css` only, and the first that matches counts


def with_read_as(alternatives: Alternatives, read_as: str | None) -> Alternatives:
    return tuple(each._replace(read_as=read_as) for each in alternatives)


@dataclass(frozen=True)
class ProposedField:
    name: str
    alternatives: Alternatives
    pin: Mapping[str, str] = field(default_factory=dict)  # its entry in `columns`, if it needs one

    @property
    def settings(self) -> dict[str, Any]:
        """Its entry in `output.fields`."""
        settings = {key: value for key, value in self.alternatives[0]._asdict().items() if value}
        return settings | ({"css": [each.css for each in self.alternatives]} if self.alternatives[1:] else {})


@dataclass(frozen=True)
class Proposal:
    rows: str | None  # None for one row a page
    fields: tuple[ProposedField, ...]
    records: tuple[dict[str, Any], ...]  # as the extractor of a run gave them, before typing
    score: float = 1.0  # of a list: as a share of the best one's

    @property
    def output(self) -> dict[str, Any]:
        """The node's `output`."""
        fields = {each.name: each.settings for each in self.fields}
        return {"format": "fields", **({"rows": self.rows} if self.rows else {}), "fields": fields}

    @property
    def columns(self) -> dict[str, Any]:
        """The node's `columns`."""
        pins = {each.name: dict(each.pin) for each in self.fields if each.pin}
        return {name: pin if len(pin) > 1 else pin["type"] for name, pin in pins.items()}

    def filled(self, name: str) -> int:
        return sum(record[name] not in (None, []) for record in self.records)

    def without_empty_fields(self) -> "Proposal":
        fields = tuple(each for each in self.fields if self.filled(each.name))
        records = tuple({each.name: record[each.name] for each in fields} for record in self.records)
        return replace(self, fields=fields, records=records)


def run_proposal(pages: Sequence[Page], rows: str | None, fields: Sequence[ProposedField]) -> Proposal:
    """The settings, with the records that the extractor of a run takes from these pages."""
    # Numbered, since a field may have a name that the extractor keeps for itself.
    first = {str(at): each.alternatives[0] for at, each in enumerate(fields)}
    extractor = FieldsExtractor(
        rows, first, {str(at): each.alternatives[1:] for at, each in enumerate(fields)}
    )
    records = []
    for page in pages if fields else ():
        result = extractor.extract(Task(Request(page.response.final_url)), page.response)
        for found in result.records if isinstance(result, Extraction) else ():
            records.append({each.name: found[str(at)] for at, each in enumerate(fields)})
    return Proposal(rows, tuple(fields), tuple(records))
