"""A count of words cares little for a price, but it is what a reader of a shop's page looks for."""

import re

import numpy as np

from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays, flags_of

_AMOUNT = re.compile(r"[$€£¥₹](?:\s?\d|(?<=\d.)|(?<=\d\s.))")  # a search for a sign is quick
_MAX_LENGTH = 80
_NEAR_TITLE = 20  # runs
_MIN_CARDS, _MAX_CARD_RUNS = 6, 40
_MIN_NAME = 15  # bytes


def offers(page: LayoutArrays, kept: Flags) -> Flags:
    """A product's first price, the price on each card that is kept, and the names and prices of a shop's list."""
    is_price = flags_of([len(text) < _MAX_LENGTH and bool(_AMOUNT.search(text)) for text in page.texts])
    is_card = (page.cards > 0) & (page.spans[page.cards] < _MAX_CARD_RUNS)
    found: Flags = is_price & is_card & (page.in_boxes(kept)[page.cards] > 0)
    if page.subject.kind == "product":  # where a list of other products is only a suggestion
        title = page.title or 0
        found[title + np.flatnonzero(is_price[title : title + _NEAR_TITLE])[:1]] = True
    elif page.subject.kind == "other":
        is_listed = (
            is_card & (page.decks[page.cards] >= _MIN_CARDS) & (page.in_boxes(is_price)[page.cards] > 0)
        )
        is_name = (page.heading_levels > 0) | ((page.link_share > 0.9) & (page.sizes > _MIN_NAME))
        found |= is_listed & (is_price | is_name)
    return found
