"""The price to pay, from what a page states and what it shows."""

import re
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import urlsplit

from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.rows.product.layout import Layout
from webscraper_node.extract.rows.product.money import SIGN, currency_of, may_stand_for
from webscraper_node.extract.rows.product.shown_prices import ShownPrice, shown_as_free, shown_prices
from webscraper_node.extract.rows.product.structured import Offer, Statement
from webscraper_node.extract.rows.product.wording import FREE

_PLAUSIBLE, _CONVINCING = 1.7, 3.2  # scores of a shown price
_SET_CURRENCY = re.compile(r"""urrency\w{0,5}\W{1,6}(?:active\W{1,4})?["']([A-Z]{3})["']""")
_CENT = Decimal("0.01")


class Pricing(NamedTuple):
    price: Decimal | None
    old_price: Decimal | None
    currency: str | None
    shown: ShownPrice | None  # where the page shows the price


def pricing_of(layout: Layout, statements: list[Statement]) -> Pricing:
    offers = [offer for statement in statements for offer in statement.offers]
    currency = next(filter(None, (offer.currency for offer in offers)), None)
    prices = shown_prices(layout, currency)
    payable = [each for each in prices if each.is_payable]
    payable.sort(key=lambda each: -each.score)
    offer, shown = _choose(layout, statements, prices, payable)
    # If structured data has a price and no zero, it knows better than a word on the page.
    if (not offer or any(each.states_zero for each in offers)) and (free := shown_as_free(layout, shown)):
        if not FREE.search(layout.text(free.at).lower()):  # templates write zero where they have no price
            return Pricing(None, None, None, free)
        offer, shown = None, free
    price = offer.price if offer else shown.amount if shown else None
    if price is None:
        return Pricing(None, None, None, None)
    former = [
        each.amount
        for each in prices
        if shown and (each.is_former or each.is_dearer) and each.is_beside(shown)
    ]
    old_price = next((each for each in (*former, offer and offer.old_price) if each and each > price), None)
    sign = shown.sign if shown else None
    currency = (offer and offer.currency) or currency_of(sign) or currency or _local_currency(sign, layout)
    return Pricing(price, old_price, currency, shown)


def _choose(
    layout: Layout, statements: list[Statement], prices: list[ShownPrice], payable: list[ShownPrice]
) -> tuple[Offer | None, ShownPrice | None]:
    """Structured data wins, unless the page shows that it is not what the buyer pays."""
    priced = [offer for statement in statements for offer in statement.offers if offer.price]
    best = payable[0] if payable and payable[0].score >= _PLAUSIBLE else None
    refuting = [each for each in prices if each.is_former or each.is_untaxed]
    for statement in statements:  # a server may draw the first variant, and leave the chosen one to a script
        offer = statement.sole_offer
        if statement.is_named_by_address and offer and not any(_agree(offer, each) for each in refuting):
            return offer, next((each for each in payable if _agree(offer, each)), None)
    for shown in payable:
        is_outranked = best and best.is_beside(shown) and best.score - shown.score > 1.5
        if not is_outranked and (offer := next((each for each in priced if _agree(each, shown)), None)):
            return offer, shown
    if refuted := [shown for shown in refuting if any(_agree(each, shown) for each in priced)]:
        beside = next((each for each in payable if any(map(each.is_beside, refuted))), None)
        if beside or not best:
            return None, beside
    offer = next(filter(None, (statement.sole_offer for statement in statements)), None)
    if (
        offer
        and best
        and best.score >= _CONVINCING
        and (refuted or not _is_shown_elsewhere(offer, layout, prices))
    ):
        return None, best
    return (offer, None) if offer and not refuted else (None, best)


def _agree(offer: Offer, shown: ShownPrice) -> bool:
    if offer.price is None or abs(offer.price - shown.amount) >= _CENT:
        return False
    return not offer.currency or currency_of(shown.sign) in (None, offer.currency)


def _is_shown_elsewhere(offer: Offer, layout: Layout, prices: list[ShownPrice]) -> bool:
    """In a part of the page that was not read, or was taken for another product's."""
    if any(each.amount == offer.price and not each.is_aside for each in prices):
        return False
    whole, cents = f"{offer.price:,.2f}".split(".")
    digits = whole.replace(",", r"[.,\s]?") + (r"(?:[.,]00)?" if cents == "00" else rf"\s?[.,]?\s?{cents}")
    text = " ".join(map(layout.text, range(len(layout.nodes))))
    for found in re.finditer(rf"(?<![\d.,]){digits}(?![.,]?\d)", text):
        if cents != "00" or re.search(SIGN, text[max(found.start() - 4, 0) : found.end() + 4]):
            return True
    return False


def _local_currency(sign: str | None, layout: Layout) -> str | None:
    """For a sign such as $. Themes say en-US wherever the shop is, so its scripts and its domain come first."""
    stated: set[str] = {
        code for script in layout.document.select("script") for code in _SET_CURRENCY.findall(script.text)
    }
    if len(fitting := [code for code in stated if may_stand_for(sign, code)]) == 1:
        return fitting[0]
    ending = (urlsplit(layout.url).hostname or "").rpartition(".")[2]
    locale = root_of(layout.document).attr("lang") or layout.meta.get("og:locale", "")
    language, _, country = locale.lower().replace("_", "-").partition("-")
    return currency_of(sign, (ending, country or ("" if language in ("ar", "ca") else language)))
