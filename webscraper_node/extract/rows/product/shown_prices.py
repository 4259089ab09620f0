"""How well each amount that a page shows near its title fits as the price to pay."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from math import log2

from turbohtml import Element

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.text import BLOCK_TAGS
from webscraper_node.extract.html.values.replaced import is_struck
from webscraper_node.extract.rows.product.layout import Layout
from webscraper_node.extract.rows.product.money import NUMBER, SIGN
from webscraper_node.extract.rows.product.price_classes import (
    ASIDE_CLASS,
    BUNDLE_CLASS,
    CURRENT_CLASS,
    FINAL_CLASS,
    FORMER_CLASS,
    PRICE_CLASS,
    REGULAR_CLASS,
    TAXED_CLASS,
    UNTAXED_CLASS,
)
from webscraper_node.extract.rows.product.shown_amounts import (
    Words,
    holder_of,
    is_marked,
    is_small,
    same_line,
    shown_amounts,
    words_around,
)
from webscraper_node.extract.rows.product.wording import (
    ADD_ONS,
    CURRENT_PRICE,
    FORMER_PRICE,
    FREE,
    NOT_THE_PRICE,
    RATE_LABEL,
    RATE_OR_SAVING,
    REGULAR_PRICE,
    WITH_TAX,
    WITHOUT_TAX,
    unknown_words,
)

_RANGE = re.compile(rf"(?:\d|{SIGN}) ?(?:[-–—~]|to|bis|à) ?(?:{SIGN})? ?\d(?!\d? ?%)")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%(?! ?(?:MwSt|USt|VAT|IVA|TVA|BTW|DPH))", re.IGNORECASE)
_ZERO = re.compile(rf"(?:{SIGN}) ?0(?:[.,]00)?|0(?:[.,]00)? ?(?:{SIGN})")
_TEXTS_TO_FREE = 25
_MAX_AMOUNTS = 60
_HIGHEST_TAX = Decimal("1.3")


@dataclass
class ShownPrice:
    amount: Decimal
    sign: str | None
    at: int  # among the page's texts
    words: Words
    score: float = 0
    is_former: bool = False
    is_regular: bool = False
    is_dearer: bool = False  # of two that stand together, with nothing to say which is the old one
    is_aside: bool = False  # a saving, a fee, a rate
    is_untaxed: bool = False
    is_taxed: bool = False

    @property
    def is_payable(self) -> bool:
        return not (self.is_former or self.is_aside or self.is_untaxed)

    def is_beside(self, other: "ShownPrice") -> bool:
        return abs(self.at - other.at) <= 8 and (self.sign == other.sign or not (self.sign and other.sign))


def shown_prices(layout: Layout, currency: str | None) -> list[ShownPrice]:
    """The product's own, in page order."""
    amounts = islice(shown_amounts(layout, currency), _MAX_AMOUNTS)
    prices = [ShownPrice(*each) for each in amounts]
    for price in prices:
        _judge(price, layout)
    for price in prices:  # where no other price is shown, this is the price
        price.is_untaxed = any(_adds_tax(price, other) for other in prices)
    payable = [price for price in prices if price.is_payable]
    for price in payable:
        price.is_former = price.is_regular and any(
            other.is_beside(price) and price.amount / 5 < other.amount < price.amount and other.score > 1
            for other in payable
            if not other.is_regular
        )
    for first, second in pairwise(price for price in payable if not price.is_former):
        if _is_reduced(first, second, prices):
            first.is_former = True
        else:
            _compare_neighbours(first, second, layout)
    for rank, price in enumerate(price for price in payable if not price.is_former):
        price.score -= 0.4 * min(rank, 4)
    return prices


def _adds_tax(net: ShownPrice, gross: ShownPrice) -> bool:
    """It is enough that one of the two says so."""
    if gross.is_former or gross.is_aside or not gross.is_beside(net):
        return False
    if not net.amount < gross.amount < net.amount * _HIGHEST_TAX:
        return False
    if net.is_untaxed or net.is_taxed or not gross.is_taxed or gross.is_regular:
        return net.is_untaxed
    # A note that follows both may be about both, so the difference must look like a rate of tax.
    rate = round(200 * (gross.amount / net.amount - 1))
    is_round = abs(net.amount * (200 + rate) / 200 - gross.amount) < Decimal("0.015")
    return not CURRENT_PRICE.search(net.words.before) and (is_round or bool(WITH_TAX.search(gross.words.own)))


def shown_as_free(layout: Layout, paid: ShownPrice | None) -> ShownPrice | None:
    """Where the page says "Free" or zero in the price's place, ahead of the best amount that it shows."""
    for at in layout.near_title(
        0, min(paid.at - layout.title_at, _TEXTS_TO_FREE) if paid else _TEXTS_TO_FREE
    ):
        label, _, text = layout.text(at).rpartition(": ")
        if not (FREE.fullmatch(text.lower().rstrip("!")) or _ZERO.fullmatch(text)):
            continue
        line = f"\0{label} {text}"
        words = words_around(layout, at, line, 1, len(line) - len(text), len(line))
        free = ShownPrice(Decimal(0), "", at, words._replace(extra=0))
        beside = [n for n in (at - 1, at + 1) if 0 <= n < len(layout.nodes)]
        _judge(free, layout)
        is_below_title = at - layout.title_at < 3 and not any(same_line(layout, at, n) for n in beside)
        is_placed = is_below_title or is_marked(layout, at) or PRICE_CLASS.search(free.words.before)
        is_of_a_service = NOT_THE_PRICE.search(
            f"{layout.text(at - 1)[-25:]} {layout.text(at + 1)[:10]}".lower()
        )
        if is_placed and free.is_payable and layout.is_own(layout.holder(at)) and not is_of_a_service:
            return free if not paid or paid.score < free.score + 2 else None
    return None


def _is_add_on(layout: Layout, at: int) -> bool:
    """It has a box to tick, or stands in a list below a heading such as "Add-ons"."""
    for each in islice(layout.branch(layout.holder(at)), 5):
        if is_small(each, 4) and each.tag in ("label", "li") and each.select_one("input[type=checkbox]"):
            return True
        above = next((node for node in each.previous_siblings if type(node) is Element), None)
        if above and above.matches("h2, h3, h4, legend") and ADD_ONS.match(above.text.strip().lower()):
            return True
    return False


def _is_reduced(first: ShownPrice, second: ShownPrice, prices: list[ShownPrice]) -> bool:
    """As in `$20 Sale $15`, or in `£30 Save £5 £25`, where the saving is the difference."""
    if not (first.is_beside(second) and first.amount / 5 < second.amount < first.amount):
        return False
    if CURRENT_PRICE.search(first.words.before) or unknown_words(second.words.own):
        return False
    savings = (each.amount for each in prices if each.is_aside and first.at <= each.at <= second.at)
    return bool(CURRENT_PRICE.search(second.words.before)) or first.amount - second.amount in savings


def _compare_neighbours(first: ShownPrice, second: ShownPrice, layout: Layout) -> None:
    """A style sheet that is not at hand may strike one out. A percentage that fits the two settles it."""
    low, high = sorted((first, second), key=lambda price: price.amount)
    if not first.is_beside(second):
        return
    # An amount with words that its neighbour lacks may be anything. A price comes before a fee, or is higher.
    first_words, second_words = unknown_words(first.words.own), unknown_words(second.words.own)
    if second_words and not first_words:
        second.score -= 0.8
    elif first_words and not second_words and first is low:
        first.score -= 0.8
    if not high.amount / 5 < low.amount < high.amount:
        return
    between = " ".join(map(layout.text, range(first.at, second.at + 1)))
    around = " ".join(map(layout.text, range(first.at - 3, second.at + 5)))
    saved = 100 * (1 - low.amount / high.amount)
    if _RANGE.search(between):
        high.score -= 1
    elif re.search(r"[^\W\d]{4}", WITH_TAX.sub("", between.lower())):  # such as the terms of a subscription
        return
    elif any(abs(int(share) - saved) < 1 for share in _PERCENTAGE.findall(around)):
        high.is_former = True
    elif first_words == second_words and _words_near(second, layout) <= first_words:
        high.score -= 1
        high.is_dearer = is_small(holder_of(layout, first.at, second.at), 6)


def _words_near(price: ShownPrice, layout: Layout) -> set[str]:
    """The unknown ones just before it, or in an element that holds no other amount."""
    inline = [each.text.lower() for each in _wrappers(layout, price.at) if each.tag not in BLOCK_TAGS]
    return unknown_words(re.sub(NUMBER, " ", " ".join([price.words.before, *inline])))


def _wrappers(layout: Layout, at: int) -> Iterator[Element]:
    """The elements that hold this amount and no other. A class on a wider one may be meant for any of them."""
    for each in islice(layout.branch(layout.holder(at)), 5):
        if not is_small(each):
            return
        numbers = re.findall(rf"(?:{NUMBER})(?![\d.,]* ?%)", " ".join(each.text.split()))
        if each != layout.holder(at) and len({re.sub(r"\D", "", n) for n in numbers if len(n) > 2}) > 1:
            return
        yield each


def _judge(price: ShownPrice, layout: Layout) -> None:
    before, after, _, extra_words, until_next = price.words
    holder, wrappers = layout.holder(price.at), list(_wrappers(layout, price.at))

    def is_named(pattern: re.Pattern[str]) -> bool:
        return any(has_class_words(each, pattern) for each in wrappers)

    is_drawn_struck = holder.closest("del, s, strike, [data-a-strike], [style*=line-through]") is not None
    is_drawn_struck |= any(
        layout.struck_classes.intersection((each.attr("class") or "").split()) for each in wrappers
    )
    if CURRENT_PRICE.search(before):
        before = ""
    price.is_former = is_drawn_struck or bool(FORMER_PRICE.search(before[-25:]))
    price.is_regular = is_named(REGULAR_CLASS) or bool(REGULAR_PRICE.search(before))
    if not price.is_former and (any(map(is_struck, wrappers)) or is_named(FORMER_CLASS)):
        price.is_regular, price.score = True, -1  # some themes use such a class for the only price too
    price.is_aside = bool(
        NOT_THE_PRICE.search(before)
        or RATE_LABEL.search(before)
        or RATE_OR_SAVING.match(after)
        or re.search(r"(?:\+\s?|[-−])$", before)
        or (is_named(ASIDE_CLASS) and not is_named(FINAL_CLASS))
        or _is_add_on(layout, price.at)
    )
    price.is_untaxed = is_named(UNTAXED_CLASS) or any(map(WITHOUT_TAX.search, (before[-20:], after[:20])))
    price.is_taxed = is_named(TAXED_CLASS) or any(map(WITH_TAX.search, (before[-20:], until_next[:20])))
    distance = max(price.at - layout.title_at, 4 * (layout.title_at - price.at))
    if (
        layout.cart_at is not None and layout.cart_at >= price.at
    ):  # some shops put their buy box far from the title
        distance = min(distance, 40 + layout.cart_at - price.at)
    price.score += (
        3
        + 2 * is_marked(layout, price.at)
        + 0.7 * (is_named(CURRENT_CLASS) or holder.closest("ins, h1, h2, h3") is not None)
        - 1.5 * (price.sign is None)
        - 0.4 * min(max(extra_words - 2, 0), 8)
        - 0.75 * log2(1 + distance / 8)
        - 0.6 * (price.at - layout.title_at > 80)
        - 1.5 * any(has_class_words(each, BUNDLE_CLASS) for each in islice(layout.branch(holder), 6))
        - 2 * any(each.tag == "header" for each in layout.branch(holder))
        - 1 * (holder.closest("label, [role=radio]") is not None)
    )
