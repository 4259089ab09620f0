"""Selectors from an element that the user pointed at."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from turbohtml import Element

from webscraper_node.detect.field_selectors import TEXT, FieldFinder
from webscraper_node.detect.labels import label_of
from webscraper_node.detect.list_evidence import list_confidence
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.price_fields import old_field, paid_field, price_field
from webscraper_node.detect.prices import prices_in, stated_in
from webscraper_node.detect.proposal import Proposal, ProposedField, run_proposal
from webscraper_node.detect.ranking import Ranking, widened
from webscraper_node.detect.reader import RowReader
from webscraper_node.detect.recognised import images_in, links_in, names_in
from webscraper_node.detect.row_selectors import selector_for_rows
from webscraper_node.detect.slots import column_name, free_name, place_of, slots_of
from webscraper_node.detect.steps import meaningful_name, steps_of
from webscraper_node.extract.rows.fields import Field, alternatives_of
from webscraper_node.text.selectors import is_xpath

_MAX_GROUPS = 12


def repeating_rows(part: Part, ranking: Ranking | None = None) -> str | None:
    """A selector for the card, item or table row that holds the element, if others have one like it."""
    ranking = ranking or Ranking(part.page)
    for main in ranking.readings(1):
        # Even a value that no other card has, or one in an odd card, is of the list that `suggest` reads.
        is_cards = 2 * sum(bool(row.link) for row in main.rows) > len(main.rows)
        if is_cards and list_confidence(part.page, ranking, main) > 0.5:
            selector = selector_for_rows(part.page, main.rows)
            if any(row.holds(part) for row in part.page.rows(selector)):
                return selector
    group = repeating_group([part], ranking)
    return selector_for_rows(part.page, ranking.completed(widened(group))) if group else None


def propose_field(
    part: Part, rows: str | None, attribute: str | None = None, taken: Collection[str] = ()
) -> Proposal | None:
    """One field, with its value in every row. None if the element is in none of the rows.

    `attribute="href"` takes the link in or around the element, or else its row's.
    `taken` are names that are in use.
    """
    found = part.page.rows(rows)
    if attribute == "href":
        row = next((each for each in found if rows and each.holds(part)), None)
        if not (link := link_at(part) or (row and row.link)):
            return None
        part = link
    field = field_like(part, found, Field(attribute=attribute))
    if field is None:
        return None
    return run_proposal([part.page], rows, [replace(field, name=free_name(field.name, taken))])


def link_at(part: Part) -> Part | None:
    """The link around the element, or else inside it."""
    return next((each for each in part.lineage() if each.link is each), part.link)


def selector_for_all_like(part: Part) -> str:
    """For the settings that keep or drop parts of a page."""
    own = steps_of(part, with_id=True)[0].css
    if own in ("div", "span") and part.parent:
        return f"{steps_of(part.parent, with_id=True)[0].css} > {own}"
    return own


def matches(page: Page, selector: str | Sequence[str], rows: str | None = None) -> list[Part]:
    """With `rows`, the first match in each. A selector that is not valid matches nothing."""
    with suppress(ValueError, TypeError):
        key = "xpath" if isinstance(selector, str) and is_xpath(selector) else "css"
        reader, alternatives = RowReader(), alternatives_of({key: selector})
        found = [
            next(filter(None, (reader.matches(field, row) for field in alternatives)), [])[
                : 1 if rows else None
            ]
            for row in page.rows(rows)
        ]
        return [page.part(each) for in_row in found for each in in_row if type(each) is Element]
    return []


def repeating_group(parts: Sequence[Part], ranking: Ranking) -> list[Part] | None:
    """The best rows that hold all of the elements, and in which the first has its like."""
    part = parts[0]
    if part is part.page.heading and not part.link:
        return None
    lineages = [set(each.lineage()) for each in parts]
    holding = (rows for _, rows in ranking.groups if not any(each.isdisjoint(rows) for each in lineages))
    for group in islice(holding, _MAX_GROUPS):
        rows = group
        row = next(each for each in rows if each.holds(part))
        if names := set(filter(meaningful_name, row.classes)):
            rows = [each for each in rows if not names.isdisjoint(each.classes)]
        label = label_of(part, row)
        words = label.words if label and label.is_marked and not (row.link or row.headings) else None
        if words and sum(words in each.visible.text for each in rows) == 1:
            return None  # a line of a list of properties
        if len(_counterparts(part, row, rows)) > 1 or (
            part.signs and sum(bool(each.signs) for each in rows) > 1
        ):
            return rows
    return None


def field_like(
    part: Part,
    rows: Sequence[Part],
    how: Field = TEXT,
    may_be_price: bool = True,
    size: Decimal | None = None,
) -> ProposedField | None:
    """The field that gives this element's value in its row, and the like of it in the others.

    `size` is the amount that is meant, as an element may hold several.
    """
    if not (row := next((each for each in rows if each.holds(part)), None)):
        return None
    finder = FieldFinder()
    if may_be_price and not how.attribute and (price := _price_like(finder, part, row, rows, size)):
        return price
    label = label_of(part, row)
    name = (
        "link"
        if how.attribute == "href"
        else column_name(part, row, label if label and label.is_marked else None)
    )
    parts: dict[Part, Part | None] = {row: part}
    if len(rows) > 1:
        slots = slots_of(rows)
        names = names_in(rows, slots)
        for known, column in (("name", names), ("link", links_in(rows, names)), ("image", images_in(rows))):
            own = column.parts.get(row)
            if own and finder.own_value(column.how, own) == finder.own_value(how, part):
                name, parts, how = known, dict(column.parts), column.how
                break
        else:
            slot = next((each for each in slots if each.parts.get(row) is part), None)
            like = slot.parts if slot else _counterparts(part, row, rows)
            name, parts = (
                slot.name if slot and name != "link" else name,
                {each: like.get(each) for each in rows},
            )
    if label and label.is_marked and how.regex is None and not how.attribute and len(rows) == 1:
        field = Field(xpath=label.xpath, regex=label.regex)
        if finder.value((field,), row) == finder.own_value(field._replace(xpath=None), part):
            return ProposedField(name, (field,))
    fit = finder.find(finder.targets(parts, how), how)
    return fit and ProposedField(name, fit.alternatives)


def _price_like(
    finder: FieldFinder, part: Part, row: Part, rows: Sequence[Part], size: Decimal | None
) -> ProposedField | None:
    """A click on any piece of a price means the price, which stands elsewhere in a row that is on sale."""
    if part.letters > 60:
        return None
    if row is row.page.root:
        block = next((each for each in islice(part.lineage(), 3) if each.signs), part)
        prices = prices_in([block]) if block.letters <= 60 else []
    else:
        prices = prices_in(rows)
    for at, name in enumerate(("price", "old_price") if prices else ()):
        amounts = [each[at] for each in prices]
        own = amounts[rows.index(row)]
        is_meant = (
            own
            and size in (None, own.size)
            and (
                (part.holds(own.part) and not part.headings)
                or stated_in(part, row) == {own.size}  # a piece of it, or a copy that styles hide
            )
        )
        if is_meant and (fit := (old_field if at else paid_field)(finder, rows, amounts)):
            return price_field(name, fit.alternatives, amounts)
    return None


def _counterparts(part: Part, row: Part, rows: Sequence[Part]) -> dict[Part, Part]:
    def in_place(within: Part) -> list[Part]:
        return [each for each in within.inside() if each.tag == part.tag and place_of(each, within) == place]

    place = place_of(part, row)
    rank = own.index(part) if part in (own := in_place(row)) else 0
    return {each: like for each in rows for like in in_place(each)[rank : rank + 1]} | {row: part}
