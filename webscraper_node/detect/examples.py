"""Selectors from values that the user saw on a page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from webscraper_node.detect.field_selectors import TEXT
from webscraper_node.detect.money import MONEY, NUMBER, amount_of, written_out
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.pointing import field_like, repeating_group
from webscraper_node.detect.proposal import Proposal, run_proposal
from webscraper_node.detect.ranking import Ranking, widened
from webscraper_node.detect.reader import RowReader
from webscraper_node.detect.row_selectors import selector_for_rows
from webscraper_node.detect.sightings import innermost, ways_to_read
from webscraper_node.extract.rows.fields import Field

_MAX_SIGHTINGS = 8
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass(frozen=True)
class FromExamples:
    proposal: Proposal  # its fields have the examples' names, in their order
    not_found: tuple[str, ...]  # names whose value is on none of the pages
    outside_rows: tuple[str, ...]  # names whose value is there, but not in the rows that the others are in


class _Sighting(NamedTuple):
    part: Part
    how: Field


def propose_from_examples(pages: Sequence[Page], examples: Mapping[str, str]) -> FromExamples:
    """Rows if the values repeat, and else one row a page. The page that has most of the values is used."""
    by_page = {page: {name: _sightings(page, value) for name, value in examples.items()} for page in pages}
    page = max(pages, key=lambda each: sum(map(bool, by_page[each].values())))
    ranking = Ranking(page)
    seen = {
        name: sorted(found, key=lambda each: -ranking.weights.get(each.part, 0))
        for name, found in by_page[page].items()
    }
    selector = _rows_for([each for each in seen.values() if each], ranking)
    fields, not_found, outside = [], [], []
    for name in examples:
        holder = next((each for each in (page, *pages) if by_page[each][name]), None)
        if holder is None:
            not_found.append(name)
            continue
        is_amount = len(MONEY.sub("", examples[name]).strip("0123456789., ")) < 8
        rows, found = holder.rows(selector), seen[name] or by_page[holder][name]
        size = _amount_typed(examples[name])
        likes = (field_like(part, rows, how, is_amount, size) for part, how in found[:_MAX_SIGHTINGS])
        if field := next(filter(None, likes), None):
            fields.append(replace(field, name=name))
        else:
            outside.append(name)
    return FromExamples(run_proposal(pages, selector, fields), tuple(not_found), tuple(outside))


def _rows_for(examples: list[list[_Sighting]], ranking: Ranking) -> str | None:
    """Those that hold most of the examples, unless the page's own heading is one of them."""
    if any(part is part.page.heading and not part.link for found in examples for part, _ in found):
        return None
    best: tuple[int, float, list[Part]] = (0, 0, [])
    for found in examples:
        for part, _ in found[:_MAX_SIGHTINGS]:
            if part.is_shown and (rows := repeating_group([part], ranking)):
                members = set(rows)
                held = sum(any(not members.isdisjoint(p.lineage()) for p, _ in each) for each in examples)
                best = max(best, (held, ranking.score(rows), rows), key=lambda each: each[:2])
    held, _, rows = best
    return (
        selector_for_rows(rows[0].page, ranking.completed(widened(rows)))
        if 2 * held > len(examples) or held > 1
        else None
    )


def _sightings(page: Page, example: str) -> list[_Sighting]:
    """The first kind that there is: the whole text, the same amount, an attribute, or a piece of a text."""
    wanted, reader = _plain(example), RowReader()
    if not wanted:
        return []
    texts = [part for part in page.shown if 0 < part.letters < 2 * len(wanted) + 80]
    whole = innermost(part for part in texts if _plain(part.text) == wanted)
    if (size := _amount_typed(example)) is not None:
        whole += innermost(part for part in texts if _amount_in(part.text) == size and part not in whole)
    if whole:
        return [_Sighting(part, TEXT) for part in whole]
    address = page.resolver[example.strip()] if "/" in example or "." in example else None
    piece = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    in_attributes = [
        _Sighting(part, how)
        for part in page.parts
        if part.is_shown or part.tag == "meta"
        for how in ways_to_read(part)
        if (how.attribute or part.tag in ("img", "meta"))
        and (value := reader.own_value(how, part))
        and (value == address or _plain(value) == wanted)
    ]
    holders = innermost(
        p for p in page.shown if p.own_text and p.letters < 3000 and piece.search(_plain(p.text))
    )
    pieces = [_Sighting(part, _cut(part.text, wanted)) for part in holders]
    return in_attributes + pieces if address else pieces + in_attributes


def _plain(text: str) -> str:
    return " ".join(text.translate(_TYPOGRAPHY).lower().split())


def _amount_typed(example: str) -> Decimal | None:
    capitals = _plain(example).upper()
    return _amount_in(capitals if MONEY.fullmatch(capitals) else example.strip())


def _amount_in(text: str) -> Decimal | None:
    money = MONEY.search(text) if len(text) < 30 else None
    number = written_out(money) if money else text if re.fullmatch(NUMBER, text) else None
    return amount_of(number) if number else None


def _cut(text: str, wanted: str) -> Field:
    """A number or a code is cut out by the word beside it. Words are taken as the start of the whole text."""
    text = " ".join(text.split())
    start = _plain(text).find(wanted)
    before, after = text[:start], text[start + len(wanted) :]
    if re.fullmatch(NUMBER, wanted):
        value = r"\d[\d.,]*\d|\d"
    elif " " not in wanted and any(map(str.isdigit, wanted)):
        value = r"\S*\w"
    elif before.rstrip().endswith(":") or (
        before and not after and len(before.split()) <= 2 and len(wanted) > len(before)
    ):
        value = r".+?" if after.strip() else ".+"
    else:
        return TEXT
    lead = re.search(r"[^\W\d]+\W*$", before)
    tail = re.match(r"\W*[^\W\d]+" if value != ".+?" else r"\s*\S", after)
    opening = re.escape(lead[0].strip()).replace("\\ ", r"\s+") + r"\s*" if lead else ""
    closing = r"\s*" + re.escape(tail[0].strip()).replace("\\ ", r"\s+") if tail else ""
    if value == ".+?":
        return Field(regex=rf"{opening}({value})(?:{closing}|$)")
    is_unit = bool(tail) and not before.rstrip().endswith(":") and value != r"\S*\w"
    return Field(regex=f"({value}){closing}" if is_unit or not lead else f"{opening}({value})")
