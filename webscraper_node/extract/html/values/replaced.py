"""What a value has beside it that is not the value: an old price, or a repeat for screen readers."""

import re
from itertools import islice
from typing import Any

from turbohtml import Element, Text

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.text import text_of

_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
# These are found in a class name once its words are split.
_STRUCK_CLASS = re.compile(r"\b(?:strike(?:d|through|out)?|struck|line ?through|cross(?:ed)? ?out|crossed)\b")
_FORMER = "old|was|previous|original|former|compare|before|rrp|msrp"  # many call the current price "regular"
_OLD_PRICE_CLASS = re.compile(
    rf"\b(?:{_FORMER}|list) ?price\b|\bprice (?:\w+ )?(?:{_FORMER})\b|\bcompare ?at\b|^(?:{_FORMER})$"
)
_CURRENT_CLASS = re.compile(r"\b(?:new|now|current|sale|special|final)\b|^price$")
_SPOKEN_CLASS = re.compile(r"\b(?:sr only|screen ?reader|visually ?hidden|off ?screen)\b")
_LONGEST_REPEAT = 50  # a longer text may be the whole of one that is shown cut short
_MOST_PRICES = 4  # of one product
_NEAR = 2  # levels of markup
_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
_AMOUNT = re.compile(r"\d[\d.,]*+(?!\s?%)")  # "20% off" does not take a price's place
_STATEMENT = re.compile(r"\b[A-Z][^\W\d]{3}")  # "Free" or "Sold out", but not a unit or a currency


def is_struck(element: Element) -> bool:
    """Whether its tag, its style or its class shows it as no longer true."""
    return _is_drawn_struck(element) or (
        has_class_words(element, _OLD_PRICE_CLASS) and bool(_NUMBER.search(element.text))
    )


def _is_drawn_struck(element: Element) -> bool:
    style = element.attr("style")
    return (
        element.tag in _STRUCK_TAGS
        or bool(style and _STRUCK_STYLE.search(style))
        or has_class_words(element, _STRUCK_CLASS)
    )


def is_for_screen_readers(element: Element) -> bool:
    return has_class_words(element, _SPOKEN_CLASS)


def drop_replaced(root: Element, parts: list[Element]) -> bool:
    """`parts` are the elements below `root` that may go. Returns whether any did."""
    repeats = _repeats(root, list(filter(is_for_screen_readers, parts)))
    for part in repeats:
        part.replace_with(Element("span"))
    struck = list(filter(is_struck, parts))
    if struck and not _is_replaced(root, struck):  # a class such as has-old-price may be on a wrapper of both
        struck = [part for part in struck if any(map(is_struck, _elements_around(part)))]
        struck = struck if struck and _is_replaced(root, struck) else []
    for part in struck:
        part.replace_with(Text(" "), Element("span"))
    return bool(repeats or struck)


def without_replaced(matches: list[Any]) -> list[Any]:
    """A selector's matches, from the current price on if they start with old ones that stand beside it."""
    first = matches[0]
    if not (isinstance(first, Element) and (old := _NUMBER.search(first.text))):
        return matches
    for at, match in enumerate(matches[1:_MOST_PRICES], 1):
        if not isinstance(match, Element) or not (struck := _struck_apart(first, match)):
            break
        is_beside = not set(match.ancestors).isdisjoint(islice(struck.ancestors, _NEAR))
        if is_beside and not _struck_apart(match, first) and (new := _AMOUNT.search(match.text)):
            # A class name alone can mislead: some shops call their only price "old", beside that without tax.
            is_successor = _size(old[0]) >= _size(new[0]) and _is_same_kind(first, match)
            return matches[at:] if is_successor or _is_drawn_struck(struck) else matches
    return matches


def _is_same_kind(old: Element, new: Element) -> bool:
    names = [set((each.attr("class") or "").split()) for each in (old, new)]
    return not names[1] or bool(names[0] & names[1]) or has_class_words(new, _CURRENT_CLASS)


def _struck_apart(element: Element, other: Element) -> Element | None:
    """What strikes out the one, and does not hold the other."""
    near = (node for node in (element, *islice(element.ancestors, _NEAR)) if type(node) is Element)
    return next((node for node in near if is_struck(node) and node not in other.ancestors), None)


def _elements_around(element: Element) -> list[Element]:
    return [node for node in element.ancestors if type(node) is Element and not _is_drawn_struck(node)]


def _repeats(root: Element, spoken: list[Element]) -> list[Element]:
    shown = set(map(_digits, _NUMBER.findall(text_of(root, frozenset(spoken))))) if spoken else set()

    def is_repeat(text: str) -> bool:
        number = _NUMBER.search(text)
        return _digits(number[0]) in shown if number else "price" in text.lower()

    return (
        [part for part in spoken if len(text := part.text.strip()) < _LONGEST_REPEAT and is_repeat(text)]
        if shown
        else []
    )


def _is_replaced(root: Element, struck: list[Element]) -> bool:
    """Whether something takes their place. If not, the field asks for the old price itself."""
    rest = text_of(root, frozenset(struck))
    numbers = [number[0] for part in struck if (number := _NUMBER.search(part.text))]
    if not numbers:
        return any(map(str.isalnum, rest))
    if amount := _AMOUNT.search(rest):  # a class name alone can mislead, and an old price is higher
        return any(map(_is_drawn_struck, struck)) or max(map(_size, numbers)) >= _size(amount[0])
    return bool(_STATEMENT.search(root.text.rpartition(struck[-1].text.strip() or "\0")[2]))


def _size(number: str) -> tuple[int, str]:
    """Orders amounts by their whole part, whichever the decimal mark."""
    whole = _digits(re.sub(r"[.,]\d\d?$", "", number.rstrip(".,")))
    return len(whole), whole


def _digits(number: str) -> str:
    return number.replace(",", "").replace(".", "")
