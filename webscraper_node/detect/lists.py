"""The lists of a page, with their fields."""

from dataclasses import dataclass, replace

from webscraper_node.detect.field_selectors import FieldFinder
from webscraper_node.detect.list_evidence import is_data_table, list_confidence
from webscraper_node.detect.page import Page
from webscraper_node.detect.price_fields import price_fields
from webscraper_node.detect.prices import prices_in
from webscraper_node.detect.proposal import Proposal, run_proposal
from webscraper_node.detect.ranking import Ranking
from webscraper_node.detect.row_fields import list_fields
from webscraper_node.detect.row_selectors import selector_for_rows

_LEAST_SCORE = 0.1
_PRICE_FIELDS = ("price", "old_price", "currency")


@dataclass(frozen=True)
class Lists:
    readings: tuple[Proposal, ...]  # the best first
    confidence: float  # from 0 to 1, that the page is there for the first of them; over 0.5 means yes
    is_table: bool  # the first is the body of a data table, which `format: table` reads better


def find_lists(page: Page, limit: int = 3) -> Lists:
    """A page without a list of its own still has readings, such as its menu, but a low confidence."""
    ranking = Ranking(page)
    found = ranking.readings(limit + 1)
    readings: dict[str, Proposal] = {}
    first = None
    for group in found:
        if len(readings) == limit or (first and group.score < _LEAST_SCORE * first.score):
            break
        selector = selector_for_rows(page, group.rows)
        if selector not in readings and (proposal := propose_fields(page, selector)).fields:
            first = first or group
            readings[selector] = replace(proposal, score=group.score / (first.score or 1))
    if first is None:
        return Lists((), 0.0, False)
    return Lists(tuple(readings.values()), list_confidence(page, ranking, first), is_data_table(first.rows))


def propose_fields(page: Page, rows: str) -> Proposal:
    """For rows that are already known."""
    found = page.rows(rows)
    return run_proposal([page], rows, list_fields(found) if found else []).without_empty_fields()


def with_later_page(proposal: Proposal, first: Page, later: Page) -> Proposal:
    """With the fields that only the later page has, and with prices that are right on both."""
    own, more = first.rows(proposal.rows), later.rows(proposal.rows)
    if not more:
        return proposal
    fields = {each.name: each for each in proposal.fields}
    finder, rows = FieldFinder(), [*own, *more]
    prices = price_fields(finder, rows, prices_in(rows)) if "price" in fields else []
    for each in list_fields(more):
        is_new = each.name not in (*fields, *_PRICE_FIELDS)
        if is_new and not any(finder.value(each.alternatives, row) for row in own):
            fields[each.name] = each
    ordered = [each for name, each in fields.items() if not (prices and name in _PRICE_FIELDS)]
    at = list(fields).index("price") if prices else 0
    return run_proposal([first], proposal.rows, [*ordered[:at], *prices, *ordered[at:]])
