"""The amounts in a short text, and what the words and the markup around each say that it is."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from typing import Literal, NamedTuple

from turbohtml import Element

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.values.notation import language_at
from webscraper_node.extract.rows.product.money import NUMBER, SCALE, SIGN, scaled_amount, shown_amount
from webscraper_node.extract.rows.product.price_classes import (
    ASIDE_CLASS,
    CURRENT_CLASS,
    FINAL_CLASS,
    FORMER_CLASS,
    REGULAR_CLASS,
)
from webscraper_node.extract.rows.product.wording import (
    CURRENT_PRICE,
    FORMER_PRICE,
    NOT_THE_PRICE,
    RATE_LABEL,
    RATE_OR_SAVING,
    REGULAR_PRICE,
    unknown_words,
)
from webscraper_node.text.names import words_of

_AMOUNT = re.compile(
    rf"({SIGN}) ?({NUMBER})({SCALE})?|(?<![\d.,])({NUMBER})(?:,-|({SCALE}))? ?({SIGN})"
    r"|(?<![\d.,])(\d+[.,]\d\d)(?![\d.,]| ?%| ?(?:k?g|m?l|oz|lb|[cm]?m)\b)"
)
_RANGE_MARK = re.compile(r"[-–—~]|to|bis|à")
_LABEL_END = re.compile(r"\w*\.?(?: (?:price|at|de|of|retail|from))*\W*")
_PER = re.compile(r" ?(?:/|per\b|pro\b|par\b|a month) ?\d* ?[^\W\d]+")
_SAVED = re.compile(r" ?(?:off|less|cheaper)\b")
_CLOSING_LABEL = re.compile(r"\W*(\w+)\W*")
_NEUTRAL_CLASS = re.compile(
    r"prices?|amount|value|money|currency|product|item|text|font|is|color|red|danger|primary|(?:semi)?bold|big|large"
    r"|reduced|discounted|second|sale|special|final|current|now|new|our"
)
_MOST_PARTS = 24

# A "reduction" is a saving in the place of the new price, as in `$200 Now $20 off`.
Role = Literal["current", "former", "regular", "aside", "reduction", "unmarked"]


class Amount(NamedTuple):
    text: str  # a range is one amount
    number: str
    size: Decimal
    unit: tuple[str | None, str]  # its currency sign, and what it is a rate of
    label: str  # the text since the amount before it
    role: Role
    is_plain: bool  # it has no words that are not known
    classes: frozenset[str]  # the words that are not known in its class names


def amounts_in(text: str, holders: Sequence[Element] = ()) -> list[Amount]:
    """`holders` are the elements that the text is from."""
    text = " ".join(text.split())
    found = list(_AMOUNT.finditer(text))
    parts = _parts_by_digits(holders) if len(found) > 1 else {}
    amounts: list[Amount] = []
    start = end = 0
    for match in found:
        label, number, scale = (
            text[end : match.start()].lower(),
            match[2] or match[4] or match[7],
            match[3] or match[5],
        )
        end = match.end()
        language = language_at(holders[0]) if scale and holders else ""
        if not (size := scaled_amount(number, scale, language) if scale else shown_amount(number)):
            continue
        if amounts and _RANGE_MARK.fullmatch(label.strip()) and size > amounts[-1].size:
            amounts[-1] = amounts[-1]._replace(text=text[start:end])
            continue
        start, after = match.start(), text[end:].lower()
        per = _PER.match(after)
        closing = after[per.end() if per else 0 :] if match is found[-1] else ""
        own = parts.get(_digits(number), [])
        amounts.append(
            Amount(
                match[0],
                number,
                size,
                (match[1] or match[6], per[0].strip() if per else ""),
                "" if amounts and label.strip() == amounts[-1].unit[1] else label.strip(),
                _role(label, after, closing, own),
                not unknown_words(f"{label} {closing}"),
                _unknown_classes(own),
            )
        )
    return _with_rates_aside(amounts)


def _role(label: str, after: str, closing: str, own: list[Element]) -> Role:
    def is_named(pattern: re.Pattern[str]) -> bool:
        return any(has_class_words(each, pattern) for each in own)

    is_current = CURRENT_PRICE.search(label)
    if _SAVED.match(after) or (RATE_OR_SAVING.match(closing) and not is_current):
        return "reduction" if is_current else "aside"
    if is_current:
        return "current"
    if (
        _ends_with(NOT_THE_PRICE, label)
        or RATE_LABEL.search(label.strip())
        or re.search(r"\+ ?$|[-−]$", label)
    ):
        return "aside"
    word = _CLOSING_LABEL.fullmatch(closing)  # as in `$10 $15 RRP`
    if _ends_with(FORMER_PRICE, label) or (word and FORMER_PRICE.fullmatch(word[1])):
        return "former"
    if is_named(ASIDE_CLASS) and not is_named(FINAL_CLASS):
        return "aside"
    is_called_old = (is_named(FORMER_CLASS) or is_named(REGULAR_CLASS)) and not is_named(CURRENT_CLASS)
    return "regular" if is_called_old or _ends_with(REGULAR_PRICE, label) else "unmarked"


def _with_rates_aside(amounts: list[Amount]) -> list[Amount]:
    """A rate is the price only where every price is one."""
    if all(each.unit[1] for each in amounts if each.role != "aside"):
        return amounts
    return [
        each._replace(role="aside") if each.unit[1] and each.role != "current" else each for each in amounts
    ]


def _parts_by_digits(holders: Sequence[Element]) -> dict[str, list[Element]]:
    """The elements with a class, by the amount that each holds alone."""
    parts: dict[str, list[Element]] = {}
    for holder in holders:
        for part in islice((holder, *holder.select("[class]")), _MOST_PARTS):
            if len(found := list(_AMOUNT.finditer(" ".join(part.text.split())))) == 1:
                parts.setdefault(_digits(found[0][0]), []).append(part)
    return parts


def _unknown_classes(own: list[Element]) -> frozenset[str]:
    """Names with digits are generated, or set a size or a colour."""
    names = (name for each in own for name in (each.attr("class") or "").split() if not _digits(name))
    return frozenset(
        word for name in names for word in words_of(name).split() if not _NEUTRAL_CLASS.fullmatch(word)
    )


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _ends_with(words: re.Pattern[str], label: str) -> bool:
    return any(_LABEL_END.fullmatch(label, found.end()) for found in words.finditer(label))
