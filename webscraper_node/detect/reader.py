"""Trying many fields on the same rows, with the reader that a run uses."""

from typing import Any

from turbohtml import Element

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.proposal import Alternatives
from webscraper_node.extract.rows.fields import Field, FieldReader, field_matches, reader_for


class RowReader:
    def __init__(self) -> None:
        self._readers: dict[tuple[Page, Field], FieldReader] = {}
        self._values: dict[tuple[Any, ...], Any] = {}

    def matches(self, field: Field, row: Part) -> list[Any]:
        return field_matches([row.page.document if row is row.page.root else row.element], field, [])[0]

    def value_of(self, field: Field, row: Part, matches: list[Any]) -> Any:
        if not matches:
            return None
        page, how = row.page, field._replace(css=None)
        context = row if how.read_as == "price" else page  # only a price looks at the rest of its row
        if (key := (context, how, *matches)) not in self._values:
            if (page, how) not in self._readers:
                self._readers[page, how] = reader_for(how.read_as)(how, page.resolver)
            visible = [page.part(each).visible if type(each) is Element else each for each in matches]
            scope = page.document if row is page.root else row.visible
            self._values[key] = self._readers[page, how].value(visible, scope)
        return self._values[key]

    def own_value(self, field: Field, part: Part) -> Any:
        """What the field would give if it matched this element."""
        return self.value_of(field, part, [part.element])

    def value(self, alternatives: Alternatives, row: Part) -> Any:
        for field in alternatives:
            if matches := self.matches(field, row):
                return self.value_of(field, row, matches)
        return None
