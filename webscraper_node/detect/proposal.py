"""What detection gives: settings for `format: fields`, and the values that they gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from webscraper_node.detect.page import Page
from webscraper_node.extract.rows.fields import Field, FieldsExtractor
from webscraper_node.model.values import Extraction, Request, Task

Alternatives = tuple[Field, ...]  # they differ in `css` only, and the first that matches counts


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


def alternatives_of(settings: Mapping[str, Any]) -> Alternatives:
    """From an entry of `output.fields`."""
    known = {key: value for key, value in settings.items() if key in Field._fields and key != "css"}
    css = settings.get("css")
    return tuple(Field(css=each, **known) for each in (css if isinstance(css, list | tuple) else [css]))


def run_proposal(pages: Sequence[Page], rows: str | None, fields: Sequence[ProposedField]) -> Proposal:
    """The settings, with the records that the extractor of a run takes from these pages."""
    keys = [[f"{n}.{m}" for m in range(len(each.alternatives))] for n, each in enumerate(fields)]
    plain = {
        k: a
        for ks, each in zip(keys, fields, strict=True)
        for k, a in zip(ks, each.alternatives, strict=True)
    }
    records = []
    for page in pages if fields else ():
        task = Task(Request(page.response.final_url))
        result = FieldsExtractor(rows, plain).extract(task, page.response)
        for found in result.records if isinstance(result, Extraction) else ():
            values = (next((found[key] for key in each if found[key]), found[each[0]]) for each in keys)
            records.append({each.name: value for each, value in zip(fields, values, strict=True)})
    return Proposal(rows, tuple(fields), tuple(records))
