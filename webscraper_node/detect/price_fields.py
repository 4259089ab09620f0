"""The fields that read a row's price, old price and currency."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from webscraper_node.detect.field_selectors import FieldFinder, Fit, Target
from webscraper_node.detect.money import MONEY, decimal_mark_of
from webscraper_node.detect.page import Part
from webscraper_node.detect.prices import PRICE_CLASS, Amount, Prices
from webscraper_node.detect.proposal import Alternatives, ProposedField
from webscraper_node.detect.steps import steps_of
from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.rows.fields import Field

_ON_SALE = re.compile(r"\bins\b|(?i:sale|special|discount|reduced)")
_PLAIN_COST = 2.5
_SIMPLE_NUMBER = r"[\d.,]*\d"
_GROUPED_NUMBER = r"\d+(?:[ \xa0\u202f'’]\d{3}(?!\d))*(?:[.,]\d+)*"


def price_fields(finder: FieldFinder, rows: Sequence[Part], prices: Sequence[Prices]) -> list[ProposedField]:
    paid = [each.paid for each in prices]
    if 3 * sum(map(bool, paid)) < len(rows) or not (price := paid_field(finder, rows, paid)):
        return []
    fields = [price_field("price", price.alternatives, paid)]
    if old := old_field(finder, rows, [each.old for each in prices]):
        fields.append(price_field("old_price", old.alternatives, paid))
    if signs := Counter(each.sign for each in paid if each and each.sign):
        regex = "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))
        fields.append(
            ProposedField(
                "currency", tuple(f._replace(regex=regex, read_as=None) for f in price.alternatives)
            )
        )
    return fields


def price_field(name: str, alternatives: Alternatives, amounts: Sequence[Amount | None]) -> ProposedField:
    return ProposedField(name, alternatives, _price_pin([each.value for each in amounts if each]))


def old_field(finder: FieldFinder, rows: Sequence[Part], olds: Sequence[Amount | None]) -> Fit | None:
    old = _amount_field(finder, rows, olds, "amount") if any(olds) else None
    return old if old and old.right > 5 * old.wrong else None


def paid_field(finder: FieldFinder, rows: Sequence[Part], paid: Sequence[Amount | None]) -> Fit | None:
    """It has to hold on other pages too, where rows are on sale that here are not, or the other way round.

    The box around the prices does that best, since a field leaves out what is struck out in it.
    """
    boxes = [
        each and each._replace(part=_box_of(each.part, row)) for row, each in zip(rows, paid, strict=True)
    ]
    boxed = _amount_field(finder, rows, boxes, "price")
    if boxed and boxed.right == sum(map(bool, paid)) and not boxed.wrong and boxed.cost < _PLAIN_COST:
        return boxed
    exact = _amount_field(finder, rows, paid, "price")
    if exact and len(exact.alternatives) == 1 and _ON_SALE.search((field := exact.alternatives[0]).css or ""):
        box = steps_of(next(filter(None, boxes)).part)[0]
        chain = field, field._replace(css=box.css)
        unpriced = (row for row, each in zip(rows, paid, strict=True) if not each)
        if box.cost < 2 and box.css != field.css and not any(finder.value(chain, row) for row in unpriced):
            return exact._replace(alternatives=chain)
    return exact or boxed


def _box_of(part: Part, row: Part) -> Part:
    around = (each for each in islice(part.lineage(row), 5) if each.letters < 120 and not each.headings)
    return [part, *(each for each in around if has_class_words(each.element, PRICE_CLASS))][-1]


def _amount_field(
    finder: FieldFinder, rows: Sequence[Part], amounts: Sequence[Amount | None], read_as: str
) -> Fit | None:
    """Always with a regular expression, so that "Sold out" on a later page is no value, and not a failed run.

    And with `read_as`, so that it gives the same values under any name that the user gives it.
    """
    targets = [
        Target(r, a.part, a.value) if a else Target(r, None) for r, a in zip(rows, amounts, strict=True)
    ]
    found = [each for each in amounts if each]
    first, *others = (Field(regex=regex, read_as=read_as) for regex in _regexes_for(found))
    best: Fit | None = None
    for how in (first, *others):
        if best and (best.right == len(found) and not best.wrong):
            break
        if best and not any(
            finder.own_value(how, a.part) == a.value != finder.own_value(first, a.part) for a in found
        ):
            continue
        fit = finder.find(targets, how)
        best = fit if fit and (not best or fit.merit[0] > best.merit[0]) else best
    return best


def _regexes_for(amounts: Sequence[Amount]) -> list[str]:
    """The safest first. A later page may have `-20% $8` or `1 299 zł`, though this one has no such price."""
    sign, count = Counter(each.sign for each in amounts).most_common(1)[0]
    is_simple = sign in ("$", "£") and all(re.fullmatch(_SIMPLE_NUMBER, each.number) for each in amounts)
    number = _SIMPLE_NUMBER if is_simple else _GROUPED_NUMBER
    anywhere, last = _GROUPED_NUMBER, rf"({number})\D*$"
    if not sign:
        return [anywhere, last]
    signed = [rf"{re.escape(sign)}\s*({number})", rf"({number})[\s,.–-]*{re.escape(sign)}"]
    if not any(re.search(signed[0], each.part.text) for each in amounts):
        signed.reverse()
    # An old price that shares its text with the new one needs its word, or a plain price would pass for it.
    labels = sorted({each.label for each in amounts if each.label and MONEY.findall(each.part.text)[1:]})
    labelled = [rf"(?i:{'|'.join(labels)})\D{{0,16}}({number})"] if labels else []
    if count < len(amounts):
        return [*labelled, anywhere, *signed, last]
    return [*labelled, *signed, anywhere, rf"{signed[0]}(?!.*{re.escape(sign)})"]


def _price_pin(numbers: Sequence[str]) -> dict[str, str]:
    """The decimal mark is named where no value shows it, as with `1.250`."""
    marks = Counter(filter(None, map(decimal_mark_of, numbers)))
    mark = marks.most_common(1)[0][0] if marks else None
    is_shown = any(re.search(r"[.,]\d\d?$", number) for number in numbers)
    return (
        {"type": "decimal", "decimal_mark": mark}
        if mark and (mark == "," or not is_shown)
        else {"type": "decimal"}
    )
