"""The fields that vary among several pages of one layout."""

from collections.abc import Sequence

from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.prices import Prices, prices_in
from webscraper_node.detect.proposal import Proposal, run_proposal
from webscraper_node.detect.ranking import Ranking
from webscraper_node.detect.recognised import Column, images_in
from webscraper_node.detect.row_fields import RowFields
from webscraper_node.detect.slots import slots_of
from webscraper_node.extract.rows.fields import Field

_MAX_OTHERS = 30


def propose_page_fields(pages: Sequence[Page]) -> Proposal:
    """One row a page. A single page gives only what is recognised or has a label."""
    roots = [page.root for page in pages]
    own = {part for page in pages for part in _own_parts(page)}
    fields, slots = RowFields(roots), slots_of(roots, own.__contains__)
    headings = {page.root: page.heading for page in pages if page.heading}
    if len({heading.text for heading in headings.values()}) > 1 or len(pages) == 1:
        fields.add("name", Column(headings), is_everywhere=True)
    has_price = fields.add_prices([_prices(page, own) for page in pages])
    fields.add("image", _images(pages, own), is_everywhere=True)
    fields.add_date([slot for slot in slots if not slot.label])
    labelled = [slot for slot in slots if slot.label]
    # Without a label, only what a page has once: the third of several is not the same thing on every page.
    single = [
        s for s in slots if not s.label and s.rank == 1 and not s.repeats and 2 * len(s.parts) > len(pages)
    ]
    fields.add_others(
        labelled + [slot for slot in single if not (has_price and slot.first.signs)], _MAX_OTHERS
    )
    return run_proposal(pages, None, fields.found).without_empty_fields()


def _own_parts(page: Page) -> set[Part]:
    """Without menus, and without teasers for other pages."""
    ranking, teasers = Ranking(page), set[Part]()
    for _, rows in ranking.groups:
        is_around_subject = page.heading and any(row.holds(page.heading) for row in rows)
        if not is_around_subject and all(row.link and (row.images or row.signs) for row in rows):
            teasers.update(part for row in rows if row not in teasers for part in row.inside())
    return {part for part in page.shown if part not in teasers and not ranking.is_furniture(part)}


def _prices(page: Page, own: set[Part]) -> Prices:
    """The nearest to the heading."""
    for block in page.heading.lineage() if page.heading else [page.root]:
        if block.signs and (prices := prices_in([block], own.__contains__)[0]).paid:
            return prices
    return Prices(None, None)


def _images(pages: Sequence[Page], own: set[Part]) -> Column:
    stated = {page.root: meta for page in pages for meta in page.select('meta[property="og:image"]')[:1]}
    if len({meta.attr("content") for meta in stated.values()}) == len(pages):
        return Column(stated, Field())
    return images_in([page.root for page in pages], own.__contains__)
