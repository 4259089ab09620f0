"""The named, typed fields of some rows. A row is an item of a list, or a whole page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from webscraper_node.columns.dates import DateEvidence, kind_of_dates
from webscraper_node.detect.field_selectors import TEXT, FieldFinder, Target
from webscraper_node.detect.groups import spread
from webscraper_node.detect.neighbours import fields_beside
from webscraper_node.detect.page import Part
from webscraper_node.detect.price_fields import price_fields
from webscraper_node.detect.prices import Prices, prices_in
from webscraper_node.detect.proposal import ProposedField
from webscraper_node.detect.recognised import Column, dates_in, images_in, links_in, names_in, ratings_in
from webscraper_node.detect.slots import Slot, free_name, slots_of
from webscraper_node.extract.html.values.replaced import is_for_screen_readers
from webscraper_node.extract.rows.fields import Field

_MAX_OTHERS, _MAX_TABLE_COLUMNS = 8, 40
_HIGHEST_COST = 9  # of a field that nobody asked for


def list_fields(rows: Sequence[Part]) -> list[ProposedField]:
    fields, slots = RowFields(rows), slots_of(rows)
    names = names_in(rows, slots)
    fields.add("name", names, is_everywhere=True)
    fields.add("link", links_in(rows, names), is_everywhere=True)
    has_price = fields.add_prices(prices_in(rows))
    fields.add("image", images_in(rows), is_everywhere=True)
    fields.add_date(slots)
    fields.add("rating", ratings_in(rows, fields.finder), pin={"type": "float"})
    filled = [slot for slot in slots if len(slot.parts) >= len(rows) * (0.2 if slot.label else 0.4)]
    filled = [slot for slot in filled if slot.rank < 4]
    is_table = rows[0].tag == "tr"
    others = [slot for slot in filled if is_table or slot.label or not (has_price and slot.first.signs)]
    fields.add_others(others, _MAX_TABLE_COLUMNS if is_table else _MAX_OTHERS)
    return fields.found + fields_beside(rows, [each.name for each in fields.found])


class RowFields:
    """Collects fields, and remembers which elements they have taken."""

    def __init__(self, rows: Sequence[Part]) -> None:
        self.found: list[ProposedField] = []
        self.finder = FieldFinder()
        self._rows = rows
        self._taken: set[Part] = set()

    def add(
        self, name: str, column: Column, is_everywhere: bool = False, pin: dict[str, str] | None = None
    ) -> bool:
        """`is_everywhere` says that a row in which no element was recognised may still give a value."""
        parts = column.parts if is_everywhere else {row: column.parts.get(row) for row in self._rows}
        fit = self.finder.find(self.finder.targets(parts, column.how), column.how)
        if fit:
            self.found.append(ProposedField(name, fit.alternatives, pin or {}))
            self._take(column.parts.values() if column.how.attribute in (None, "datetime") else ())
        return bool(fit)

    def add_prices(self, prices: Sequence[Prices]) -> bool:
        if fields := price_fields(self.finder, self._rows, prices):
            self.found += fields
            self._take(amount.part for each in prices for amount in each if amount)
        return bool(fields)

    def add_date(self, slots: Sequence[Slot]) -> None:
        if self.add("date", dates_in(self._rows, [slot for slot in slots if not self._is_taken(slot)])):
            field, evidence = self.found[-1], DateEvidence()
            evidence.add_texts([v for row in self._rows if (v := self.finder.value(field.alternatives, row))])
            if not evidence.is_ambiguous and (kind := kind_of_dates([evidence])):
                self.found[-1] = replace(field, pin={"type": kind})

    def add_others(self, slots: Sequence[Slot], limit: int) -> None:
        """Those whose values vary, and are in no field yet."""
        sample = spread(self._rows, 16)

        def values_of(field: ProposedField) -> str:
            return repr([self.finder.value(field.alternatives, row) for row in sample])

        seen, limit = set(map(values_of, self.found)), limit + len(self.found)
        for slot in islice(filter(self._is_news, slots), 3 * limit):
            if len(self.found) == limit:
                break
            names = {"link", "currency", *(each.name for each in self.found)}
            if alternatives := next(self._alternatives(slot), None):
                field = ProposedField(free_name(slot.name, names), alternatives)
                if (values := values_of(field)) not in seen:
                    seen.add(values)
                    self.found.append(field)
                    more = [part for each in slot.repeats.values() for part in each if alternatives[0].all]
                    self._take([*slot.parts.values(), *more])

    def _alternatives(self, slot: Slot) -> Iterator[tuple[Field, ...]]:
        if slot.label:
            if slot.rank == 1:
                yield (Field(xpath=slot.label.xpath, regex=slot.label.regex),)
            return
        parts = {row: slot.parts.get(row) for row in self._rows}
        ways = [(TEXT, self.finder.targets(parts, TEXT))]
        lengths = {len(slot.repeats.get(row, ())) for row in slot.parts}
        if 3 * len(slot.repeats) > len(slot.parts) and (len(lengths) > 1 or max(lengths) > 2):  # such as tags
            lists = [
                Target(row, part, part and [each.text for each in (part, *slot.repeats.get(row, ()))])
                for row, part in parts.items()
            ]
            ways.insert(0, (Field(all=True), lists))
        for how, targets in ways:
            fit = self.finder.find(targets, how)
            if (
                fit
                and fit.wrong <= fit.right / 10
                and fit.right > 0.7 * len(slot.parts)
                and fit.cost <= _HIGHEST_COST
            ):
                yield fit.alternatives

    def _is_news(self, slot: Slot) -> bool:
        if not any(map(str.isalnum, slot.first.text)) or is_for_screen_readers(slot.first.element):
            return False
        varies = len({part.text_hash for part in slot.parts.values()}) > 1
        is_optional_line = slot.label is not None and (
            len(slot.parts) < len(self._rows) or len(self._rows) == 1
        )
        return (varies or is_optional_line) and not self._is_taken(slot)

    def _is_taken(self, slot: Slot) -> bool:
        return 2 * sum(part in self._taken for part in slot.parts.values()) > len(slot.parts)

    def _take(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._taken.update(part.inside())
            self._taken.update(
                e
                for e in islice(part.lineage(), 4)
                if e.letters < 2 * part.letters + 10 or len(e.own_text) < 5
            )
