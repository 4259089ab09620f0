"""A field that is called a price gives what the buyer pays, also where only words mark the old one."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import Any

from turbohtml import Element, Node

from webscraper_node.extract.html.lookup import has_few_siblings
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.rows.labelled_amounts import Amount, amounts_in
from webscraper_node.extract.rows.product.money import NUMBER, shown_amount
from webscraper_node.extract.rows.product.wording import FORMER_PRICE, REGULAR_PRICE

_PRICE = r"(?:price|cost|amount|preis|prix|precio|prezzo|pre[cç]o|prijs|pris|cena)"
_PRICE_NAME = re.compile(rf"(?:.*[ _-])?{_PRICE}(?:[ _-].*)?", re.IGNORECASE)
_PAID_NAME = re.compile(
    rf"(?:(?:sale|current|final|new|our|product|item)[ _-]?)?{_PRICE}(?:[ _-](?:now|eur|gbp|usd))?",
    re.IGNORECASE,
)
_TWO_NUMBERS = re.compile(r"\d[.,]?[^\d.,].*\d", re.DOTALL)
_LONGEST = 120  # characters; a longer text is prose, or a whole row
_MOST_TEXTS = 8
_MOST_PRICES = 3  # of one product
_ONE_PER_PRODUCT = ("h1, h2, h3, h4, h5, h6", "a[href]")
_NEAR = 2  # levels of markup


def is_price(name: str) -> bool:
    return bool(_PRICE_NAME.fullmatch(name))


def is_paid_price(name: str) -> bool:
    return bool(_PAID_NAME.fullmatch(name))


def of_one_product(matches: list[Any], row: Node) -> list[Any]:
    """A page's later matches may be the prices of related products."""
    first, *others = matches[:_MOST_PRICES]
    if isinstance(row, Element) or not others or not isinstance(first, Element):
        return [first, *others]
    blocks = takewhile(_is_a_price_block, first.ancestors)
    block = [first, *blocks][-1]
    return [first, *(each for each in others if isinstance(each, Element) and block in each.ancestors)]


def _is_a_price_block(node: Node) -> bool:
    return (
        type(node) is Element
        and len(" ".join(node.text.split())) <= _LONGEST
        and all(len(node.select(each)) < 2 for each in _ONE_PER_PRODUCT)
    )


def paid_instead(value: Any, matches: list[Any], texts: list[Any], row: Node) -> str | None:
    """The amount to pay, if the field's `value` has another. `texts` are those of its `matches` in the `row`."""
    own = " ".join(text for text in texts if isinstance(text, str))
    if paid := _successor(value, own, matches):
        return paid
    if isinstance(match := matches[0], Element):  # the label, or the new price, may stand beside the match
        for inner, around in pairwise(chain([match], islice(match.ancestors, _NEAR))):
            if (
                inner == row
                or type(around) is not Element
                or not has_few_siblings(inner, 2 * _MOST_TEXTS - 1)
            ):
                break
            pieces = list(islice(around.stripped_strings, _MOST_TEXTS + 1))
            if len(pieces) > _MOST_TEXTS or len(text := " ".join(pieces)) > _LONGEST:
                break
            if not _has_former_label(text) or not (isinstance(row, Element) or _is_a_price_block(around)):
                continue
            if paid := _successor(value, value_text(around), [around], False):
                return paid
    return None


def _has_former_label(text: str) -> bool:
    return bool(FORMER_PRICE.search(text := text.lower()) or REGULAR_PRICE.search(text))


def _successor(value: Any, text: str, holders: Sequence[Any], is_own: bool = True) -> str | None:
    if len(text) > _LONGEST or not _TWO_NUMBERS.search(text):
        return None
    amounts = amounts_in(text, [each for each in holders if isinstance(each, Element)])
    number = re.search(NUMBER, value := " ".join(str(value).split()))
    size = number and shown_amount(number[0])
    taken = next((each for each in amounts if size in (shown_amount(each.number), each.size)), None)
    if not taken or len(amounts) < 2 or not (paid := _paid(amounts)):
        return None
    if paid.size == taken.size:
        return paid.text if is_own and len(amounts_in(value)) > 1 else None
    if taken.role == "aside":
        return paid.text if is_own and paid.is_plain else None
    is_replaced = is_own or taken.role in ("former", "regular") or paid.role == "current"
    return paid.text if is_replaced and paid.unit == taken.unit and paid.size < taken.size else None


def _paid(amounts: list[Amount]) -> Amount | None:
    """None unless the words leave one amount to pay."""
    former, regular, current, unmarked = (
        [each for each in amounts if each.role == role]
        for role in ("former", "regular", "current", "unmarked")
    )
    if current:
        return current[0]
    if any(each.role == "reduction" for each in amounts):
        return None
    if regular and not any(each.size < regular[0].size for each in unmarked):
        unmarked = regular[:1] + unmarked
    else:
        former += regular
    # Beside a plain amount, one with words that are not known is not the price.
    left = ([each for each in unmarked if each.is_plain] or unmarked[:1]) if former else unmarked
    if len(left) == 2 and _is_bare_pair(*left):
        return left[1]
    if len({each.size for each in left}) != 1:
        return None
    return (
        left[0] if all(each.size >= left[0].size and each.unit == left[0].unit for each in former) else None
    )


def _is_bare_pair(first: Amount, second: Amount) -> bool:
    """A style sheet may strike the first of two amounts that have nothing to tell them apart."""
    is_alike = first.unit == second.unit and second.classes <= first.classes
    return is_alike and first.is_plain and second.is_plain and not second.label and second.size < first.size
