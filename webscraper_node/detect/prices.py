"""Which amount in a row is the one that the buyer pays."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import islice
from string import ascii_letters
from typing import Literal, NamedTuple

from webscraper_node.detect.money import MONEY, NUMBER, SIGN, amount_of, written_out
from webscraper_node.detect.page import Part
from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.values.replaced import is_for_screen_readers, is_struck
from webscraper_node.extract.rows.product.wording import WITHOUT_TAX

PRICE_CLASS = re.compile(r"\b(?:prices?|preis|prix|precio|prezzo|prijs|preco|cena)\b")
_OTHER_CLASS = re.compile(
    r"\b(?:sav(?:e|ings?)|shipping|delivery|installments?|financ\w+|coupon|rebate|unit price|price per|per unit"
    r"|badge|ship|discount (?:amount|value))\b"
)
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:sav(?:e|ings?)|spar(?:en?|st)|économi\w+|ahorr\w+|risparmi\w*|shipping|delivery|versand|livraison"
    r"|envío|over|under|orders?|members?|payments? of|coupon|rebate|extra)\b[^\d]{0,12}|^\W*[-−+]|\d ?x)\s*$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\s*(?:off\b|discount|sav(?:ed|ings)|shipping|delivery|coupon|rebate|cash ?back|de r[ée]duction|[kmb]\b"
    r"|[mb]illion|value\b|with (?:code|coupon)|(?:for )?members?)",
    re.IGNORECASE,
)
_RATE_AFTER = re.compile(
    r"\s*\(?(?:(?:/|per\b|a month|pro\b|par\b)\s*\d*\s*[^\W\d]|\bex(?:cl?)?\b|HT\b|netto|zzgl\.? (?:\d|mwst))",
    re.IGNORECASE,
)
_OLD_BEFORE = re.compile(
    r"\b(was|rrp|msrp|list|reg|orig\w*|previous\w*|compare\w*|uvp|statt|avant|antes|retail|(?:reduced|down) from)"
    r"\b[^\d]{0,14}$",
    re.IGNORECASE,
)
_NEXT_LABEL = re.compile(rf"\s*[^\d:]{{1,25}}:\s*(?:{MONEY.pattern})")
_RANGE_MARK = re.compile(r"[-–—~]|to|bis|à|a")
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d) ?%")
_WORD = re.compile(r"[^\W\d_]{3,}")
_PRICE_WORD = re.compile(
    r"prices?|preis|prix|precio|prezzo|prijs|preço|now|was|sale|special|regular|original|current|our|your|you"
    r"|from|only|save|savings|off|list|each|jetzt|nur|statt|ahora|antes|por|van|voor|incl?|vat|mwst|ttc",
    re.IGNORECASE,
)
_BARE = re.compile(rf"\D{{0,12}}?(?P<first>{NUMBER})[^\d%]{{0,12}}")
_LONGEST_PRICE_TEXT = 70


# "Regular" is the price unless there is another, and so is a rate such as "$5 a month" or "$5 ex VAT".
Role = Literal["price", "regular", "rate", "old", "other"]


class Amount(NamedTuple):
    part: Part
    number: str  # as it is shown
    value: str  # as a price field reads it
    size: Decimal
    sign: str | None
    role: Role
    label: str = ""  # the word that marks it as old


class Prices(NamedTuple):
    paid: Amount | None
    old: Amount | None


def prices_in(rows: Sequence[Part], is_wanted: Callable[[Part], bool] = bool) -> list[Prices]:
    has_signs = 3 * sum(bool(row.signs) for row in rows) >= len(rows)
    amounts = [_signed_amounts(row) if has_signs else _bare_amounts(row) for row in rows]
    return [_chosen([each for each in found if is_wanted(each.part)]) for found in amounts]


def stated_in(part: Part, row: Part) -> set[Decimal]:
    """The prices that the element states, or is a piece of. A saving or a shipping cost is none."""
    piece = re.sub(SIGN, "", part.text).strip(" .,")
    own = (
        each
        for each in _signed_amounts(row) or _bare_amounts(row)
        if part.holds(each.part) or (each.part.holds(part) and piece in each.number)
    )
    return {each.size for each in own if each.role != "other"}


def _chosen(amounts: list[Amount]) -> Prices:
    amounts = [each for each in amounts if each.size] or amounts
    amounts.sort(key=lambda each: is_for_screen_readers(each.part.element))
    by_role = (
        [each for each in amounts if each.role == role] for role in ("price", "regular", "rate", "old")
    )
    if not (current := next(filter(None, by_role), None)):
        return Prices(None, None)
    paid = next((each for each in current if _is_called_price(each.part)), current[0])
    olds = [each for each in amounts if each.role in ("old", "regular")]
    # Class names mislead: some shops call the new price "compare".
    doubtful = [] if any(each.size > paid.size for each in olds) else olds
    rivals = (each for each in current + doubtful if each.size != paid.size and each.sign == paid.sign)
    if (rival := next(rivals, None)) and _is_reduction(paid, rival):
        paid, higher = sorted((paid, rival), key=lambda each: each.size)
        olds.insert(0, higher)
    return Prices(paid, next((each for each in olds if each.size > paid.size), None))


def _is_called_price(holder: Part) -> bool:
    return any(has_class_words(part.element, PRICE_CLASS) for part in islice(holder.lineage(), 4))


def _is_reduction(first: Amount, second: Amount) -> bool:
    """Two amounts side by side, of which only a style sheet strikes one out.

    Other words, as in "Open box" or "with a coupon", make the second the price of something else.
    """
    both = next(part for part in first.part.lineage() if part.holds(second.part))
    if both.letters > 150 or both.headings or second.part.element.closest("del, s, strike") is not None:
        return False
    words = [word for word in _WORD.findall(MONEY.sub(" ", both.text)) if not _PRICE_WORD.fullmatch(word)]
    low, high = sorted((first.size, second.size))
    near = " ".join(part.text for part in islice(both.lineage(), 2) if part.letters <= 150)
    is_stated = any(abs(int(share) - 100 * (1 - low / high)) < 1 for share in _PERCENTAGE.findall(near))
    return len(words) < 2 and (6 * low > high or is_stated)


def _ends_range(amount: Amount, before: Amount) -> bool:
    both = next(part for part in before.part.lineage() if part.holds(amount.part))
    between = both.text.partition(before.number)[2].partition(amount.number)[0] if both.letters < 200 else ""
    mark = re.sub(SIGN, "", between if before.value == before.number else _without_first_word(between))
    is_reduction = before.label and amount.size < before.size  # as in `Reduced from $45 to $30`
    return not is_reduction and bool(_RANGE_MARK.fullmatch(mark.strip()))


def _signed_amounts(row: Part) -> list[Amount]:
    holders = (
        _holder(part, row) for part in row.inside() if part.signs > sum(c.signs for c in part.children)
    )
    amounts: list[Amount] = []
    for holder in dict.fromkeys(filter(None, holders)):
        around = holder
        for above in islice(holder.lineage(row), 1, 4):
            if (
                above.signs > holder.signs
                or above.letters > holder.letters + 25
                or above.headings
                or above.images
            ):
                break
            around = above
        for match in MONEY.finditer(holder.text):
            amount = _amount_at(match, holder, around, row)
            if amount and not (amounts and _ends_range(amount, amounts[-1])):
                amounts.append(amount)
    return amounts


def _amount_at(match: re.Match[str], holder: Part, around: Part, row: Part) -> Amount | None:
    number, value = match["first"] or match["second"], written_out(match, [holder.visible])
    if (size := amount_of(value)) is None:
        return None
    before, after = _words_around(match, holder, around)
    if value != number and _is_called_price(holder):  # elsewhere, millions are mostly those of a headline
        after = _without_first_word(after)
    label = found[1].lower() if (found := _OLD_BEFORE.search(before)) else ""
    role = _role(holder, row, before, after)
    return Amount(holder, number, value, size, match["before"] or match["after"], role, label)


def _without_first_word(text: str) -> str:
    return text.lstrip().lstrip(ascii_letters)


def _words_around(amount: re.Match[str], holder: Part, around: Part) -> tuple[str, str]:
    """Without the label of another amount, which shares an element with that one or ends in a colon."""
    before, _, after = around.text.partition(holder.text)
    before, after = before + holder.text[: amount.start()], holder.text[amount.end() :] + after
    end = 0
    for child in holder.children:
        if (own := MONEY.search(child.text)) and (start := holder.text.find(child.text, end)) >= 0:
            end = start + len(child.text)
            if start >= amount.end():
                after = holder.text[amount.end() : start]
                break
            if amount.start() < end and _WORD.search(child.text, 0, own.start()):
                before = holder.text[start : amount.start()]
    return before, "" if _NEXT_LABEL.match(after) else after


def _holder(sign: Part, row: Part) -> Part | None:
    """The smallest element with the whole amount, which may have its sign and cents in elements of their own."""
    found: Part | None = None
    for part in islice(sign.lineage(row.parent), 5):
        if part.letters > _LONGEST_PRICE_TEXT + sign.letters:
            break
        if match := MONEY.search(part.text):
            known = found and MONEY.search(found.text)
            if not known or (
                match[0] != known[0] and match[0].startswith(known[0]) and part.signs == sign.signs
            ):
                found = part
    # A price in a title, as in "Gifts for $20", is not the row's.
    is_title = found and len(MONEY.sub("", found.text).split()) > 6
    return None if found and is_title and not has_class_words(found.element, PRICE_CLASS) else found


def _bare_amounts(row: Part) -> list[Amount]:
    """Where a style sheet draws the currency, or it is one that we do not know."""
    amounts: list[Amount] = []
    for part in row.inside():
        if part.letters < 30 and not (amounts and amounts[-1].part.holds(part)):
            is_price = has_class_words(part.element, PRICE_CLASS) or part.attr("itemprop") == "price"
            if is_price and (match := _BARE.fullmatch(part.text)) and (size := amount_of(match["first"])):
                role = _role(part, row, part.text[: match.start("first")], "")
                amounts.append(Amount(part, match["first"], match["first"], size, None, role))
    return amounts


def _role(holder: Part, row: Part, before: str, after: str) -> Role:
    near = [
        part
        for part in islice(holder.lineage(row), 4)
        if part.signs <= holder.signs or part.tag in ("del", "s")
    ]
    if _OTHER_BEFORE.search(before) or _OTHER_AFTER.match(after):
        return "other"
    if any(is_struck(part.visible) for part in near) or _OLD_BEFORE.search(before):
        return "old"
    if "regular" in before.lower():
        return "regular"
    is_aside = any(has_class_words(part.element, _OTHER_CLASS) for part in near)
    return "rate" if is_aside or _RATE_AFTER.match(after) or _is_untaxed(before, after) else "price"


def _is_untaxed(before: str, after: str) -> bool:
    """Words between two amounts go with the first, as in `£10 ex VAT £12`, unless a colon follows them."""
    label = re.split(r"\d(?![\d ]*%)", before)
    is_own = len(label) == 1 or before.rstrip().endswith(":")
    return bool(
        (is_own and WITHOUT_TAX.search(label[-1][-25:].lower()))
        or WITHOUT_TAX.match(after.lstrip(" (*").lower())
    )
