"""The amounts that a page shows near its title, and how well each fits as the price to pay."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from math import log2

from turbohtml import Element

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.text import BLOCK_TAGS
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.html.values.replaced import is_struck
from webscraper_node.extract.rows.product.layout import Layout, elements_around
from webscraper_node.extract.rows.product.money import NUMBER, SIGN, currency_of, shown_amount
from webscraper_node.extract.rows.product.wording import (
    ADD_ONS,
    CURRENT_PRICE,
    FORMER_PRICE,
    FREE,
    NOT_THE_PRICE,
    RATE_OR_SAVING,
    REGULAR_PRICE,
    WITHOUT_TAX,
)

# Texts are joined with \0, which no page can hold.
_CENTS = r"(?:(?P<seam>\0?[.,]\0|\0[.,]|\0?€\0?|\0)(?P<cents>\d\d)(?![.,]?\d| ?%))?(?:\0?[.,:]\0?[-–—]+)?"
_AMOUNT = re.compile(rf"(?<![\d.,])(?P<number>{NUMBER}){_CENTS}")
_SPLIT_AMOUNT = re.compile(
    rf"(?P<number>\d{{1,3}}(?:\0(?:[.,]\0?)?\d{{3}}(?!\d))+(?:[.,]\d\d(?!\d))?){_CENTS}"
)
_USUAL_MARKS = str.maketrans("٫٬．，\u200e\u200f", ".,.,  ")
_SIGN_BEFORE = re.compile(rf"({SIGN})[ \0]{{0,2}}$")
_SIGN_AFTER = re.compile(
    rf"(?: ?[-–] ?(?:{NUMBER}))??[ \0]{{0,2}}({SIGN})"
)  # a range may have one sign for both ends
_RANGE = re.compile(rf"(?:\d|{SIGN}) ?(?:[-–—~]|to|bis|à) ?(?:{SIGN})? ?\d(?!\d? ?%)")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?) ?%(?! ?(?:MwSt|USt|VAT|IVA|TVA|BTW|DPH))", re.IGNORECASE)
_FINAL_CLASS = re.compile(r"\b(?:to pay|(?:final|current) price|price (?:final|current))\b")
_BUNDLE_CLASS = re.compile(r"\b(?:bundle|subscri\w+|member\w*|loyalty|club)\b")
_DIGIT = re.compile(r"\d")
_PRICE_CLASS = re.compile(r"price|preis|prix|precio|prezzo|preco|prijs|\bpris|cena|\bpret|fiyat|money")
_CURRENT_CLASS = re.compile(
    r"\b(?:sales?|special|final|current|now|actual|offer|promo\w*|new|our|main|pay)\b"
)
_FORMER_CLASS = re.compile(
    r"\b(?:old|was|rrp|msrp|compare|original|before|retail|previous|barre|uvp|basis)\b"
)
_REGULAR_CLASS = re.compile(r"\b(?:regular|normal|standard|list|base|full)\b")
_ASIDE_CLASS = re.compile(
    r"\b(?:shipping|delivery|instal+ments?|financ\w+|monthly|klarna|afterpay|affirm|sav(?:e|ings?)|coupon|"
    r"warranty|protection|tiers?|unit price|price (?:per )?unit|per unit|ppu|ecotax)\b"
)
_UNTAXED_CLASS = re.compile(
    r"\b(?:ex(?:cl\w*)? (?:vat|tax)|(?:vat|tax) excl\w*|without (?:vat|tax)|net|netto)\b"
)
_ZERO = re.compile(rf"(?:{SIGN}) ?0(?:[.,]00)?|0(?:[.,]00)? ?(?:{SIGN})")
_TEXTS_BEFORE, _TEXTS_AFTER = 40, 500
_TEXTS_TO_FREE = 25
_LONGEST_TEXT = 150
_MAX_AMOUNTS = 60
_CONTEXT = 45
_HIGHEST_TAX = Decimal("1.3")


@dataclass
class ShownPrice:
    amount: Decimal
    sign: str | None
    at: int  # among the page's texts
    score: float = 0
    is_former: bool = False
    is_regular: bool = False
    is_dearer: bool = False  # of two that stand together, with nothing to say which is the old one
    is_aside: bool = False  # a saving, a fee, a rate
    is_untaxed: bool = False

    @property
    def is_payable(self) -> bool:
        return not (self.is_former or self.is_aside or self.is_untaxed)

    def is_beside(self, other: "ShownPrice") -> bool:
        return abs(self.at - other.at) <= 8 and (self.sign == other.sign or not (self.sign and other.sign))


def shown_prices(layout: Layout, currency: str | None) -> list[ShownPrice]:
    """The product's own, in page order."""
    prices = list(islice(_read(layout, currency), _MAX_AMOUNTS))
    for price in prices:  # where no other price is shown, this is the price
        price.is_untaxed = price.is_untaxed and any(
            other.is_beside(price) and price.amount < other.amount < price.amount * _HIGHEST_TAX
            for other in prices
            if not (other.is_former or other.is_aside)
        )
    payable = [price for price in prices if price.is_payable]
    for price in payable:
        price.is_former = price.is_regular and any(
            other.is_beside(price) and price.amount / 5 < other.amount < price.amount and other.score > 1
            for other in payable
            if not other.is_regular
        )
    for first, second in pairwise(price for price in payable if not price.is_former):
        _compare_neighbours(first, second, layout)
    for rank, price in enumerate(price for price in payable if not price.is_former):
        price.score -= 0.4 * min(rank, 4)
    return prices


def shown_as_free(layout: Layout, paid: ShownPrice | None) -> ShownPrice | None:
    """Where the page says "Free" or zero in the price's place, ahead of the best amount that it shows."""
    for at in layout.near_title(
        0, min(paid.at - layout.title_at, _TEXTS_TO_FREE) if paid else _TEXTS_TO_FREE
    ):
        label, _, text = layout.text(at).rpartition(": ")
        if not (FREE.fullmatch(text.lower().rstrip("!")) or _ZERO.fullmatch(text)):
            continue
        free, line = ShownPrice(Decimal(0), "", at), f"\0{label} {text}"
        before, after, _ = _context(layout, at, line, 1, len(line) - len(text), len(line))
        beside = [n for n in (at - 1, at + 1) if 0 <= n < len(layout.nodes)]
        _judge(free, layout, before, after, 0)
        is_below_title = at - layout.title_at < 3 and not any(_same_line(layout, at, n) for n in beside)
        is_placed = is_below_title or _is_marked(layout, at) or _PRICE_CLASS.search(before)
        is_of_a_service = NOT_THE_PRICE.search(
            f"{layout.text(at - 1)[-25:]} {layout.text(at + 1)[:10]}".lower()
        )
        if is_placed and free.is_payable and layout.is_own(layout.holder(at)) and not is_of_a_service:
            return free if not paid or paid.score < free.score + 2 else None
    return None


def _is_add_on(layout: Layout, at: int) -> bool:
    """It has a box to tick, or stands in a list below a heading such as "Add-ons"."""
    for each in islice(layout.branch(layout.holder(at)), 5):
        if _is_small(each, 4) and each.tag in ("label", "li") and each.select_one("input[type=checkbox]"):
            return True
        above = next((node for node in each.previous_siblings if type(node) is Element), None)
        if above and above.matches("h2, h3, h4, legend") and ADD_ONS.match(above.text.strip().lower()):
            return True
    return False


def _compare_neighbours(first: ShownPrice, second: ShownPrice, layout: Layout) -> None:
    """A style sheet that is not at hand may strike one out. A percentage that fits the two settles it."""
    low, high = sorted((first, second), key=lambda price: price.amount)
    if not (first.is_beside(second) and high.amount / 5 < low.amount < high.amount):
        return
    between = " ".join(map(layout.text, range(first.at, second.at + 1)))
    around = " ".join(map(layout.text, range(first.at - 3, second.at + 5)))
    saved = 100 * (1 - low.amount / high.amount)
    if _RANGE.search(between):
        high.score -= 1
    elif re.search(r"[^\W\d]{4}", between):  # such as the terms of a subscription
        return
    elif any(abs(int(share) - saved) < 1 for share in _PERCENTAGE.findall(around)):
        high.is_former = True
    else:
        high.score -= 1
        high.is_dearer = _is_small(_holder_of(layout, first.at, second.at), 6)


def _read(layout: Layout, currency: str | None) -> Iterator[ShownPrice]:
    read_to = (0, 0)  # the text, and the place in it, where the last amount ended
    cart = layout.cart_at or 0
    for at in sorted(
        {*layout.near_title(_TEXTS_BEFORE, _TEXTS_AFTER), *range(max(cart - _TEXTS_BEFORE, 0), cart)}
    ):
        text = layout.text(at)
        if len(text) > _LONGEST_TEXT or not _DIGIT.search(text):
            continue
        lead = f"{layout.text(at - 1)[-_CONTEXT:]}\0"
        line = lead + "\0".join([text, *(layout.text(at + step)[:_CONTEXT] for step in range(1, 8))])
        line = line.translate(_USUAL_MARKS)
        start = len(lead)
        while (match := _AMOUNT.search(line, start)) and match.start() < len(lead) + len(text):
            match = _with_thousands(layout, at, match)
            number, start = _with_cents(layout, at, match)
            if (at, match.start() - len(lead)) < read_to:
                continue
            sign, first, last = _sign(layout, at, match, start)
            if not sign and not (match.start() == len(lead) and _is_bare_price(layout, at, match, start)):
                continue
            spanned = line.count("\0", len(lead), start)
            read_to = (at + spanned, start - line.rfind("\0", 0, start) - 1)
            amount = shown_amount(number, currency_of(sign) or currency)
            if amount and layout.is_own(layout.holder(at)):
                price = ShownPrice(amount, sign, at)
                _judge(price, layout, *_context(layout, at, line, len(lead), first, last))
                yield price


def _with_thousands(layout: Layout, at: int, match: re.Match[str]) -> re.Match[str]:
    """Some platforms put each group of digits in an element of its own."""
    if not (split := _SPLIT_AMOUNT.match(match.string, match.start())):
        return match
    first, last = layout.holder(at), layout.holder(at + split["number"].count("\0"))
    is_alike = (
        first.parent == last.parent
        and first.tag == last.tag == "span"
        and first.attr("class") == last.attr("class")
    )
    has_mark = re.match(r"\d+\0[.,]", split["number"])
    return split if has_mark or (is_alike and "class" in first.attrs and first != last) else match


def _with_cents(layout: Layout, at: int, match: re.Match[str]) -> tuple[str, int]:
    """The number, and where it ends. Two digits in the next text may be its cents, or something else."""
    number, cents = match["number"].replace("\0", ""), match["cents"]
    if not cents:
        return number, match.end()
    if not re.search(r"[.,]\d\d?$", number):
        both = _holder_of(layout, at, at + match.string.count("\0", match.start(), match.end("cents")))
        if match["seam"] != "\0" and "€" not in match["seam"]:
            return f"{number},{cents}", match.end()
        if _is_small(both):
            is_alone = re.sub(r"\D", "", both.text) == re.sub(r"\D", "", number + cents)
            has_words = match.string[match.end() :].partition("\0")[0].strip()
            is_whole_text = not has_words or _SIGN_AFTER.match(has_words) or "\0" not in match["seam"]
            if (is_alone and is_whole_text) or re.search(
                rf"{re.escape(number)}[.,]{cents}", value_text(both)
            ):
                return f"{number},{cents}", match.end()
    return number, match.end("number")


def _sign(layout: Layout, at: int, match: re.Match[str], end: int) -> tuple[str | None, int, int]:
    """The currency sign, and the span of the amount with it. A sign between two numbers goes to the nearer."""
    line, start = match.string, match.start()
    if end > match.end("number") and "€" in (match["seam"] or ""):
        return "€", start, end
    before = _SIGN_BEFORE.search(line, max(start - 6, 0), start)
    after = _SIGN_AFTER.match(line, end)
    if before and "\0" in before[0] and (_DIGIT.search(layout.text(at - 1)) or len(layout.text(at - 1)) > 20):
        before = None
    if after and re.match(r" ?\d", line[after.end() :]) and ("\0" in after[0] or before):
        after = None
    if after and after[1] in ("R", "Fr") and not before:  # these stand first
        after = None
    if before and before[1] in ("R", "SR", "RM") and not _is_marked(layout, at):  # as in a model's name
        before = None
    signs = [found[1] for found in (before, after) if found]
    sign = next(filter(currency_of, signs), signs[0] if signs else None)  # as in $20 CAD
    return sign, before.start() if before else start, after.end() if after else end


def _is_bare_price(layout: Layout, at: int, match: re.Match[str], end: int) -> bool:
    """A style sheet may draw the sign, or it may be one that is not listed."""
    rest = match.string[end:].partition("\0")[0]
    if len(rest) > 6 or "%" in rest or len(match[0]) < 3:
        return False
    return any(has_class_words(each, _PRICE_CLASS) for each in islice(layout.branch(layout.holder(at)), 2))


def _is_marked(layout: Layout, at: int) -> bool:
    return any(
        has_class_words(each, _PRICE_CLASS)
        or any(
            "price" in (each.attr(name) or "").lower()
            for name in ("id", "itemprop", "data-testid", "data-test")
        )
        for each in islice(layout.branch(layout.holder(at)), 4)
    )


def _context(layout: Layout, at: int, line: str, own: int, first: int, last: int) -> tuple[str, str, int]:
    """The words that go with the amount, before and after it, and how many others its own text has."""
    start = at - (first < own)
    end = at + line.count("\0", own, last)
    before, after = line[:first].rpartition("\0")[2], line[last:].partition("\0")[0]
    extra = len(before.split()) + len(after.split())
    if not any(map(str.isalpha, before)) and start > 0 and _go_together(layout, start - 1, start):
        before = f"{layout.text(start - 1)} {before}"
    for step in (1, 2):
        if len(after) > 3 or end + step >= len(layout.nodes) or not _same_line(layout, end, end + step):
            break
        following = layout.text(end + step)
        if _DIGIT.search(layout.text(end + step + 1)[:4]) and "/" not in after + following:
            break  # the label of the next amount
        after += f" {following}"
    # Words before another amount are that one's.
    before = re.split(r"\d[.,]\d\d|[$€£]\s?\d+|%", before[-_CONTEXT:])[-1]
    return before.lower(), after.lower(), extra


def _go_together(layout: Layout, label: int, value: int) -> bool:
    text = layout.text(label)
    if layout.holds_title(layout.holder(label)) and label <= layout.title_at:
        return False
    if text.endswith(":") or _same_line(layout, label, value):
        return True
    both = _holder_of(layout, label, value)
    return len(text) < 30 and not layout.holds_title(both) and _is_small(both, 3)


def _same_line(layout: Layout, first: int, second: int) -> bool:
    blocks = (
        next((each for each in elements_around(layout.nodes[at]) if each.tag in BLOCK_TAGS), None)
        for at in (first, second)
    )
    return next(blocks) == next(blocks)


def _holder_of(layout: Layout, first: int, second: int) -> Element:
    around = set(elements_around(layout.nodes[first]))
    return next(each for each in elements_around(layout.nodes[second]) if each in around)


def _is_small(element: Element, texts: int = 8) -> bool:
    return next(islice(element.stripped_strings, texts, None), None) is None


def _wrappers(layout: Layout, at: int) -> Iterator[Element]:
    """The elements that hold this amount and no other. A class on a wider one may be meant for any of them."""
    for each in islice(layout.branch(layout.holder(at)), 5):
        if not _is_small(each):
            return
        numbers = re.findall(rf"(?:{NUMBER})(?![\d.,]* ?%)", " ".join(each.text.split()))
        if each != layout.holder(at) and len({re.sub(r"\D", "", n) for n in numbers if len(n) > 2}) > 1:
            return
        yield each


def _judge(price: ShownPrice, layout: Layout, before: str, after: str, extra_words: int) -> None:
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
    price.is_regular = is_named(_REGULAR_CLASS) or bool(REGULAR_PRICE.search(before))
    if not price.is_former and (any(map(is_struck, wrappers)) or is_named(_FORMER_CLASS)):
        price.is_regular, price.score = True, -1  # some themes use such a class for the only price too
    price.is_aside = bool(
        NOT_THE_PRICE.search(before)
        or RATE_OR_SAVING.match(after)
        or re.search(r"(?:\+\s?|[-−])$", before)
        or (is_named(_ASIDE_CLASS) and not is_named(_FINAL_CLASS))
        or _is_add_on(layout, price.at)
    )
    price.is_untaxed = is_named(_UNTAXED_CLASS) or any(map(WITHOUT_TAX.search, (before[-20:], after[:20])))
    distance = max(price.at - layout.title_at, 4 * (layout.title_at - price.at))
    if (
        layout.cart_at is not None and layout.cart_at >= price.at
    ):  # some shops put their buy box far from the title
        distance = min(distance, 40 + layout.cart_at - price.at)
    price.score += (
        3
        + 2 * _is_marked(layout, price.at)
        + 0.7 * (is_named(_CURRENT_CLASS) or holder.closest("ins, h1, h2, h3") is not None)
        - 1.5 * (price.sign is None)
        - 0.4 * min(max(extra_words - 2, 0), 8)
        - 0.75 * log2(1 + distance / 8)
        - 0.6 * (price.at - layout.title_at > 80)
        - 1.5 * any(has_class_words(each, _BUNDLE_CLASS) for each in islice(layout.branch(holder), 6))
        - 2 * any(each.tag == "header" for each in layout.branch(holder))
        - 1 * (holder.closest("label, [role=radio]") is not None)
    )
