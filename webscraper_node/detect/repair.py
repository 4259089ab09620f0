"""New selectors for a redesigned page, from the values that the old ones gave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from webscraper_node.detect.field_selectors import FieldFinder, Target
from webscraper_node.detect.groups import spread
from webscraper_node.detect.money import NUMBER
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.pairing import Pairs, Record, pair_rows, rows_for_records
from webscraper_node.detect.prices import prices_in
from webscraper_node.detect.proposal import (
    Alternatives,
    Proposal,
    ProposedField,
    run_proposal,
    with_read_as,
)
from webscraper_node.detect.row_fields import list_fields
from webscraper_node.detect.sightings import Comparison, innermost, ways_to_read
from webscraper_node.detect.slots import place_of
from webscraper_node.extract.rows.fields import Field, alternatives_of, read_as_of

Outcome = Literal["kept", "repaired", "guessed", "lost"]


@dataclass(frozen=True)
class FieldRepair:
    outcome: Outcome  # "guessed": no old value is left, so it is what the page shows under that name
    same: int  # rows in which it now gives the published value
    compared: int  # rows that were found again, and had a value


@dataclass(frozen=True)
class Repair:
    proposal: Proposal  # with every field; one that is kept or lost has its old settings, and none has a pin
    fields: Mapping[str, FieldRepair]
    rows_found: int  # published rows that were found again; at 0 there was nothing to learn from


def repair_fields(
    pages: Sequence[Page],
    rows: str | None,
    fields: Mapping[str, Mapping[str, Any]],
    records: Sequence[Record],
    pins: Mapping[str, Mapping[str, Any]] | None = None,
) -> Repair:
    """`rows` and `fields` are the old settings, and `records` what they last gave, typed or not.

    `records` and `pins` go by the fields' names. Of a pin, `regex` and `format` matter.
    """
    examples = [{name: record.get(name) for name in fields} for record in records]
    selector = rows and rows_for_records(pages, rows, examples)
    found = [row for page in pages for row in page.rows(selector)]
    pairs = pair_rows(found, examples)
    if not pairs and not rows and len(pages) == len(examples) == 1:
        pairs = {found[0]: examples[0]}
    repairer = _Repairer(found, pairs)
    repaired, outcomes = [], {}
    for name, settings in fields.items():
        old = alternatives_of(settings)
        as_read = with_read_as(old, old[0].read_as or read_as_of(name))
        new, outcomes[name] = repairer.repair(name, as_read, Comparison((pins or {}).get(name, {})))
        repaired.append(ProposedField(name, with_read_as(new, old[0].read_as)))
    return Repair(run_proposal(pages, selector, repaired), outcomes, len(pairs))


class _Repairer:
    def __init__(self, rows: list[Part], pairs: Pairs) -> None:
        self._rows, self._pairs, self._finder = rows, pairs, FieldFinder()

    @cached_property
    def _detected(self) -> list[ProposedField]:
        is_list = self._rows and self._rows[0] is not self._rows[0].page.root
        return list_fields(self._rows) if is_list else []

    def repair(
        self, name: str, old: Alternatives, comparison: Comparison
    ) -> tuple[Alternatives, FieldRepair]:
        known = {
            row: record[name] for row, record in self._pairs.items() if record[name] not in (None, "", [])
        }
        empty = [row for row in self._pairs if row not in known]
        if not (old[0].css or old[0].xpath or old[0].attribute or known) or old[0].json_ld:
            return old, FieldRepair("kept", 0, 0)

        def same(field: Alternatives) -> int:
            return sum(
                comparison.is_same(self._finder.value(field, row), value) for row, value in known.items()
            )

        def filled(field: Alternatives, rows: Sequence[Part]) -> int:
            return sum(bool(self._finder.value(field, row)) for row in rows)

        def merit(field: Alternatives) -> int:
            return 2 * same(field) + filled(field, list(known)) - 2 * filled(field, empty)

        def report(field: Alternatives, outcome: Outcome) -> tuple[Alternatives, FieldRepair]:
            return field, FieldRepair(outcome, same(field), len(known))

        if same(old) == len(known) and not filled(old, empty):
            return report(old, "kept" if known or filled(old, self._rows) or self._pairs else "lost")
        is_price = old[0].read_as == "price"
        found = (
            with_read_as(each, old[0].read_as) for each in self._candidates(known, empty, old[0], comparison)
        )
        usable = (each for each in found if not (is_price and self._reads_old_prices(each)))
        candidates = sorted(usable, key=merit, reverse=True)
        # An attribute may keep a value that the page no longer shows, so the old way to read comes first.
        near = [each for each in candidates if merit(each) >= 0.7 * merit(candidates[0])]
        alike = [each for each in near if each[0].attribute == old[0].attribute]
        best = next(iter(alike or candidates), None)
        # Values that have changed since are no fault of the field's.
        still_works = filled(old, list(known)) >= 0.9 * len(known) and filled(old, empty) <= len(empty) / 2
        if (
            best
            and same(best) >= max(1, len(known) / 5)
            and merit(best) > merit(old)
            and (
                not still_works
                or same(old) < 0.8 * same(best)
                or filled(old, empty) > filled(best, empty) + 1
            )
        ):
            return report(best, "repaired")
        if still_works:
            return report(old, "kept")
        guess = self._guess("price" if is_price else name)
        return report(guess, "guessed") if guess else report(old, "lost")

    @cached_property
    def _old_prices(self) -> dict[Part, str]:
        prices = prices_in(self._rows)
        return {row: each.old.value for row, each in zip(self._rows, prices, strict=True) if each.old}

    def _reads_old_prices(self, field: Alternatives) -> bool:
        """In a sale of everything, all the published prices are found again, struck out."""
        values = {row: str(self._finder.value(field, row)) for row in self._old_prices}
        old = sum(re.findall(NUMBER, values[row]) == [number] for row, number in self._old_prices.items())
        return 2 * old > len(values)

    def _guess(self, name: str) -> Alternatives | None:
        return next((each.alternatives for each in self._detected if each.name == name), None)

    def _candidates(
        self, known: dict[Part, Any], empty: list[Part], old: Field, comparison: Comparison
    ) -> Iterator[Alternatives]:
        """The first of equals wins. Detection comes first, as it has also seen the rows that are new or changed."""
        how = Field(attribute=old.attribute, regex=old.regex, all=old.all, read_as=old.read_as)
        for field in self._detected:
            yield tuple(each._replace(regex=old.regex) for each in field.alternatives)
            yield field.alternatives
        for way in self._ways(known, how, comparison):
            targets = self._targets(known, way, comparison) + [Target(row, None) for row in empty]
            if fit := self._finder.find(targets, way):
                yield fit.alternatives

    def _ways(self, known: dict[Part, Any], old: Field, comparison: Comparison) -> list[Field]:
        """The old way to read the value, and the two that find it most often."""
        counts: Counter[Field] = Counter()
        for row, value in spread(list(known.items()), 5):
            first = value[0] if isinstance(value, list | tuple) else value
            regexes = dict.fromkeys((old.regex, None, None if isinstance(first, str) else NUMBER))
            ways = (
                way._replace(all=old.all, read_as=old.read_as)
                for part in _near_in_size(row, first)
                for regex in regexes
                for way in ways_to_read(part, regex)
                if comparison.is_same(self._finder.own_value(way, part), first)
            )
            counts.update(dict.fromkeys(ways, 1))
        return list(dict.fromkeys([old, *(way for way, _ in counts.most_common(2))]))

    def _targets(self, known: dict[Part, Any], how: Field, comparison: Comparison) -> list[Target]:
        """Only the rows that still show the value, and show it in the same role."""
        single, found = how._replace(all=False), {}
        for row, value in known.items():
            first = value[0] if isinstance(value, list | tuple) else value
            near = _near_in_size(row, first, how)
            found[row] = innermost(
                p for p in near if comparison.is_same(self._finder.own_value(single, p), first)
            )
        for row in self._marked_down(found):
            del found[row]
        places = Counter(place for row, parts in found.items() for place in {place_of(p, row) for p in parts})
        targets = []
        for row, parts in found.items():
            if parts:
                part = max(parts, key=lambda each: (places[place_of(each, row)], each.is_shown))
                value = known[row] if how.all else self._finder.own_value(how, part)
                targets.append(Target(row, part, list(map(str, value)) if how.all else value))
        return targets

    def _marked_down(self, found: dict[Part, list[Part]]) -> list[Part]:
        """Rows whose published price is now the old one. Following it would read the struck-out price."""
        rows = [row for row, parts in found.items() if parts and row is not row.page.root]
        roles: dict[str, list[Part]] = defaultdict(list)
        for row, prices in zip(rows, prices_in(rows), strict=True):
            for role, amount in prices._asdict().items():
                if amount and any(amount.part.holds(part) or part.holds(amount.part) for part in found[row]):
                    roles[role].append(row)
                    break
        return roles["old"] if len(roles["paid"]) > len(roles["old"]) / 3 else []


def _near_in_size(row: Part, value: Any, how: Field | None = None) -> Iterator[Part]:
    """Hidden ones too, as a field reads those if it matches nothing else."""
    longest = 3 * len(str(value)) + 300
    for part in row.page.parts[row.number : row.last + 1]:
        has_room = part.letters < longest or part is row or part.tag == "a" or (how and how.attribute)
        if has_room and part.tag not in ("script", "style", "html", "head"):
            yield part
