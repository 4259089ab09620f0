"""Which amount in a row is the one that the buyer pays, and the fields that read it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Literal, NamedTuple

from webscraper_node.detect.field_selectors import FieldFinder, Fit, Target
from webscraper_node.detect.money import MONEY, NUMBER, amount_of, decimal_mark_of
from webscraper_node.detect.page import Part
from webscraper_node.detect.proposal import ProposedField
from webscraper_node.detect.steps import steps_of
from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.values.replaced import is_for_screen_readers, is_struck
from webscraper_node.extract.rows.fields import Field

_PRICE_CLASS = re.compile(r"\b(?:prices?|preis|prix|precio|prezzo|prijs|preco|cena)\b")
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
    r"\b(?:was|rrp|msrp|list|reg|orig\w*|previous\w*|compare\w*|uvp|statt|avant|antes|retail)\b[^\d]{0,14}$",
    re.IGNORECASE,
)
# A range, or a price on some condition.
_NO_REDUCTION = re.compile(
    r"(?i:\b(?:with|when|if|members?|code|subscri\w+)\b)|\d\W{0,3}\s*(?:[-–—~]|\b(?:to|bis|à|a)\b)\s*\D{0,4}\d"
)
_BARE = re.compile(rf"\D{{0,12}}?(?P<first>{NUMBER})[^\d%]{{0,12}}")
_ON_SALE = re.compile(r"\bins\b|(?i:sale|special|discount|reduced)")
_PLAIN_COST = 2.5
_LONGEST_PRICE_TEXT = 70
_SIMPLE_NUMBER = r"\d[\d.,]*\d|\d"


# "Regular" is the price unless there is another, and so is a rate such as "$5 a month".
Role = Literal["price", "regular", "rate", "old", "other"]


class Amount(NamedTuple):
    part: Part
    number: str
    size: Decimal
    sign: str | None
    role: Role


class Prices(NamedTuple):
    paid: Amount | None
    old: Amount | None


def prices_in(rows: Sequence[Part], is_wanted: Callable[[Part], bool] = bool) -> list[Prices]:
    has_signs = 3 * sum(bool(row.signs) for row in rows) >= len(rows)
    amounts = [_signed_amounts(row) if has_signs else _bare_amounts(row) for row in rows]
    return [_chosen([each for each in found if is_wanted(each.part)]) for found in amounts]


def price_fields(finder: FieldFinder, rows: Sequence[Part], prices: Sequence[Prices]) -> list[ProposedField]:
    paid = [each.paid for each in prices]
    if 3 * sum(map(bool, paid)) < len(rows) or not (price := paid_field(finder, rows, paid)):
        return []
    fields = [ProposedField("price", price.alternatives, price_pin([each.number for each in paid if each]))]
    olds = [each.old for each in prices]
    if any(olds) and (old := amount_field(finder, rows, olds)) and old.right > 5 * old.wrong:
        fields.append(ProposedField("old_price", old.alternatives, fields[0].pin))
    if signs := Counter(each.sign for each in paid if each and each.sign):
        regex = "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))
        fields.append(ProposedField("currency", tuple(f._replace(regex=regex) for f in price.alternatives)))
    return fields


def paid_field(finder: FieldFinder, rows: Sequence[Part], paid: Sequence[Amount | None]) -> Fit | None:
    """It has to hold on other pages too, where rows are on sale that here are not, or the other way round.

    The box around the prices does that best, since a field leaves out what is struck out in it.
    """
    boxes = [
        each and each._replace(part=_box_of(each.part, row)) for row, each in zip(rows, paid, strict=True)
    ]
    boxed = amount_field(finder, rows, boxes)
    if boxed and boxed.right == sum(map(bool, paid)) and not boxed.wrong and boxed.cost < _PLAIN_COST:
        return boxed
    exact = amount_field(finder, rows, paid)
    if exact and len(exact.alternatives) == 1 and _ON_SALE.search((field := exact.alternatives[0]).css or ""):
        box = steps_of(next(filter(None, boxes)).part)[0]
        chain = field, field._replace(css=box.css)
        unpriced = (row for row, each in zip(rows, paid, strict=True) if not each)
        if box.cost < 2 and box.css != field.css and not any(finder.value(chain, row) for row in unpriced):
            return exact._replace(alternatives=chain)
    return exact or boxed


def _box_of(part: Part, row: Part) -> Part:
    around = (each for each in islice(part.lineage(row), 5) if each.letters < 120 and not each.headings)
    return [part, *(each for each in around if has_class_words(each.element, _PRICE_CLASS))][-1]


def amount_field(finder: FieldFinder, rows: Sequence[Part], amounts: Sequence[Amount | None]) -> Fit | None:
    """Always with a regular expression, so that "Sold out" on a later page is no value, and not a failed run."""
    targets = [
        Target(r, a.part, a.number) if a else Target(r, None) for r, a in zip(rows, amounts, strict=True)
    ]
    found = [each for each in amounts if each]
    is_simple = all(re.fullmatch(_SIMPLE_NUMBER, each.number) for each in found)
    number = _SIMPLE_NUMBER if is_simple else NUMBER
    regexes = [number]
    if sign := Counter(each.sign for each in found).most_common(1)[0][0]:
        regexes += [rf"{re.escape(sign)}\s*({number})", rf"({number})\s*{re.escape(sign)}"]
    best: Fit | None = None
    for regex in (*regexes, rf"({number})\D*$"):
        if best and (best.right == len(found) and not best.wrong):
            break
        if best and not any(
            finder.own_value(Field(regex=regex), a.part)
            == a.number
            != finder.own_value(Field(regex=number), a.part)
            for a in found
        ):
            continue
        fit = finder.find(targets, Field(regex=regex))
        best = fit if fit and (not best or fit.merit[0] > best.merit[0]) else best
    return best


def price_pin(numbers: Sequence[str]) -> dict[str, str]:
    """The decimal mark is named where no value shows it, as with `1.250`."""
    marks = Counter(filter(None, map(decimal_mark_of, numbers)))
    mark = marks.most_common(1)[0][0] if marks else None
    is_shown = any(re.search(r"[.,]\d\d?$", number) for number in numbers)
    return (
        {"type": "decimal", "decimal_mark": mark}
        if mark and (mark == "," or not is_shown)
        else {"type": "decimal"}
    )


def _chosen(amounts: list[Amount]) -> Prices:
    amounts = [each for each in amounts if each.size] or amounts
    amounts.sort(key=lambda each: is_for_screen_readers(each.part.element))
    by_role = (
        [each for each in amounts if each.role == role] for role in ("price", "regular", "rate", "old")
    )
    if not (current := next(filter(None, by_role), None)):
        return Prices(None, None)
    paid = next(filter(_is_called_price, current), current[0])
    olds = [each for each in amounts if each.role in ("old", "regular")]
    if not any(each.size > paid.size for each in olds):
        # Class names mislead: some shops call the new price "compare".
        rivals = (each for each in current + olds if each.size != paid.size and each.sign == paid.sign)
        if (rival := next(rivals, None)) and _is_reduction(paid, rival):
            paid, higher = sorted((paid, rival), key=lambda each: each.size)
            olds.append(higher)
    return Prices(paid, next((each for each in olds if each.size > paid.size), None))


def _is_called_price(amount: Amount) -> bool:
    return any(has_class_words(part.element, _PRICE_CLASS) for part in islice(amount.part.lineage(), 4))


def _is_reduction(first: Amount, second: Amount) -> bool:
    """Two amounts side by side, of which only a style sheet strikes one out."""
    both = next(part for part in first.part.lineage() if part.holds(second.part))
    is_drawn = second.part.element.closest("del, s, strike") is not None
    low, high = sorted((first.size, second.size))
    return not is_drawn and both.letters < 150 and 6 * low > high and not _NO_REDUCTION.search(both.text)


def _signed_amounts(row: Part) -> list[Amount]:
    holders = (
        _holder(part, row) for part in row.inside() if part.signs > sum(c.signs for c in part.children)
    )
    amounts = []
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
            number = match["first"] or match["second"]
            if (size := amount_of(number)) is not None:
                before, _, after = around.text.partition(holder.text)
                before, after = before + holder.text[: match.start()], holder.text[match.end() :] + after
                role = _role(holder, row, before, after)
                amounts.append(Amount(holder, number, size, match["before"] or match["after"], role))
    return amounts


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
    return found if found and len(MONEY.sub("", found.text).split()) <= 6 else None


def _bare_amounts(row: Part) -> list[Amount]:
    """Where a style sheet draws the currency, or it is one that we do not know."""
    amounts: list[Amount] = []
    for part in row.inside():
        if part.letters < 30 and not (amounts and amounts[-1].part.holds(part)):
            is_price = has_class_words(part.element, _PRICE_CLASS) or part.attr("itemprop") == "price"
            if is_price and (match := _BARE.fullmatch(part.text)) and (size := amount_of(match["first"])):
                role = _role(part, row, part.text[: match.start("first")], "")
                amounts.append(Amount(part, match["first"], size, None, role))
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
    return "rate" if is_aside or _RATE_AFTER.match(after) else "price"
