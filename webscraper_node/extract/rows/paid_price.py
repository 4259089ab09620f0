"""A field that is called a price gives what the buyer pays, also where only words mark the old one."""

import re
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Element

from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.rows.product.money import NUMBER, SIGN, shown_amount
from webscraper_node.extract.rows.product.wording import (
    CURRENT_PRICE,
    FORMER_PRICE,
    NOT_THE_PRICE,
    REGULAR_PRICE,
)

_PAID_NAME = re.compile(
    r"(?:(?:sale|current|final|new|our|product|item)[ _-]?)?"
    r"(?:price|cost|amount|preis|prix|precio|prezzo|pre[cç]o|prijs|pris|cena)(?:[ _-](?:now|eur|gbp|usd))?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    rf"({SIGN}) ?({NUMBER})|(?<![\d.,])({NUMBER})(?:,-)? ?({SIGN})|(?<![\d.,])(\d+[.,]\d\d)(?![\d.,]| ?%)"
)
_LABEL_END = re.compile(r"\w*\.?(?: (?:price|at|de|of|retail))*\W*")
_PER = re.compile(r" ?(?:/|per\b|pro\b|par\b|a month) ?\d* ?[^\W\d]")
_SAVED = re.compile(r" ?off\b")
_TWO_NUMBERS = re.compile(r"\d[.,]?[^\d.,].*\d", re.DOTALL)
_LONGEST = 120  # characters; a longer text is prose, or a whole row
_MOST_TEXTS = 8
_NEAR = 2  # levels of markup


class _Amount(NamedTuple):
    text: str
    size: Decimal
    unit: tuple[str | None, bool]  # its currency sign, and whether it is a rate
    label: str  # the text since the amount before it
    is_saving: bool


def is_paid_price(name: str) -> bool:
    return bool(_PAID_NAME.fullmatch(name))


def paid_instead(value: Any, match: Any, texts: list[Any]) -> str | None:
    """The amount to pay, if the field's `value` starts with another. `texts` are those of its first matches."""
    own = " ".join(text for text in texts if isinstance(text, str))
    if paid := _successor(value, own, is_own=True):
        return paid
    if isinstance(match, Element):  # the label, or the new price, may stand beside the match
        for around in islice(match.ancestors, _NEAR):
            if type(around) is not Element or len(around) > 2 * _MOST_TEXTS:
                break
            pieces = list(islice(around.stripped_strings, _MOST_TEXTS + 1))
            if len(pieces) > _MOST_TEXTS or len(text := " ".join(pieces)) > _LONGEST:
                break
            if _has_former_label(text) and (paid := _successor(value, value_text(around), is_own=False)):
                return paid
    return None


def _has_former_label(text: str) -> bool:
    return bool(FORMER_PRICE.search(text := text.lower()) or REGULAR_PRICE.search(text))


def _successor(value: Any, text: str, is_own: bool) -> str | None:
    if len(text) > _LONGEST or not _TWO_NUMBERS.search(text):
        return None
    amounts, number = _amounts_in(text), re.search(NUMBER, " ".join(str(value).split()))
    taken = next((each for each in amounts if number and each.size == shown_amount(number[0])), None)
    if not taken or CURRENT_PRICE.search(taken.label):
        return None
    for other in amounts:
        if other is taken or other.unit != taken.unit or other.is_saving or _is_former(other):
            continue
        if taken.is_saving and is_own:
            return other.text
        # A style sheet may strike one of two amounts that have nothing between them.
        is_bare_pair = is_own and len(amounts) == 2 and other is amounts[1] and not other.label.strip()
        is_replaced = _is_former(taken) or CURRENT_PRICE.search(other.label)
        if other.size < taken.size and (is_replaced or (is_bare_pair and not _is_qualified(other, text))):
            return other.text
    return None


def _amounts_in(text: str) -> list[_Amount]:
    amounts, end, text = [], 0, " ".join(text.split())
    for found in _AMOUNT.finditer(text):
        label, end = text[end : found.start()].lower(), found.end()
        is_saving = bool(_SAVED.match(text, end)) or _ends_with(NOT_THE_PRICE, label)
        if size := shown_amount(found[2] or found[3] or found[5]):
            is_saving = is_saving and not CURRENT_PRICE.search(label)
            unit = found[1] or found[4], bool(_PER.match(text, end))
            amounts.append(_Amount(found[0], size, unit, label, is_saving))
    return amounts


def _is_qualified(amount: _Amount, text: str) -> bool:
    """As in `$12 $10 ex VAT`."""
    after = " ".join(text.split()).rpartition(amount.text)[2].lower()
    return any(map(str.isalpha, re.sub(r"\d+ ?% off|save|sale", "", after)))


def _is_former(amount: _Amount) -> bool:
    return _ends_with(FORMER_PRICE, amount.label) or _ends_with(REGULAR_PRICE, amount.label)


def _ends_with(words: re.Pattern[str], label: str) -> bool:
    return any(_LABEL_END.fullmatch(label, found.end()) for found in words.finditer(label))
