"""The text of a table cell or a field: the value that a reader takes from it."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from turbohtml import Comment, Element, Text

from webscraper_node.extract.notation import page_notation
from webscraper_node.extract.text import spell_out_inline, text_of

_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
# These are found in a class name once its words are split.
_STRUCK_CLASS = re.compile(r"\b(?:strike(?:d|through|out)?|struck|line ?through|cross(?:ed)? ?out|crossed)\b")
_FORMER = "old|was|previous|original|former|compare|before|rrp|msrp"  # many call the current price "regular"
_OLD_PRICE_CLASS = re.compile(
    rf"\b(?:{_FORMER}|list) ?price\b|\bprice (?:\w+ )?(?:{_FORMER})\b|\bcompare ?at\b|^(?:{_FORMER})$"
)
_SPOKEN_CLASS = re.compile(r"\b(?:sr only|screen ?reader|visually ?hidden|off ?screen)\b")
_CENTS_CLASS = re.compile(r"\b(?:cents?|fraction(?:al)?|decimals?|pence|penny|pennies|minor)\b")
_NOTE_CLASS = re.compile(r"\b(?:foot ?notes?|note ?ref|fn ?ref|fn)\b")
_PRICE_CLASS = re.compile(r"price|preis|prix|precio|prezzo|prijs|amount|money", re.IGNORECASE)
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
_AMOUNT = re.compile(r"\d[\d.,]*+(?!\s?%)")  # "20% off" does not take a price's place
_STATEMENT = re.compile(r"\b[A-Z][^\W\d]{3}")  # "Free" or "Sold out", but not a unit or a currency
_CURRENCY = r"[$€£¥₹₩₽₺₪₫₴₦₱฿]|\b(?:EUR|USD|GBP|CHF|PLN|kr|zł|Kč|[Ll]ei|Ft)\b"
_MONEY = re.compile(rf"(?:{_CURRENCY})\s*\d|\d\s*(?:{_CURRENCY})")
_STARTS_AS_NUMBER = re.compile(r"\s*[.,€]?\d")
_ENDS_AS_NUMBER = re.compile(r"\d\s?[.,€]?$")
_READS_AS_ONE = re.compile(r"\d(?:\d|\s+\d{3}(?!\d))")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:(?P<group>[.,])\d{3})+|\d+)(?:(?P<mark>[.,])|\s?(?P<sign>€))?$")
_CENTS = re.compile(rf"\s*(?:(?P<mark>[.,])|(?P<sign>€))?(?P<rest>\d\d(?:\s*(?:{_CURRENCY}))?\s*)")
_NARROW_GAP = re.compile(r"margin-left:\s*0?\.[12]\d*em")  # how wikis group digits

_NOTE_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]|\(?(?:\d\d?|[a-z])\)|[*†‡§¶#]|[,\s])+")
_BRACKETED = re.compile(r"\[[^\[\]]{1,12}\]")
_NOTE_LETTERS = re.compile(r"[a-z](?:, ?[a-z])*")
_NOTE_NUMBERS = re.compile(r"\d\d?(?:, ?\d\d?)*")
_LONG_NUMBER = re.compile(r"\d[\d.,]+\d%?$")
_LONG_WORD = re.compile(r"\b(?!\w*met(?:er|re)|inch|feet|foot|mile|yard)[^\W\d]{4,}$", re.IGNORECASE)
_CONTEXT = 40


def value_text(element: Element, apart: frozenset[Element] = frozenset()) -> str:
    """Without footnote marks and replaced values, with cents joined on, and with separate numbers kept apart.

    The page is not changed, and `spell_out_inline` must not have been used on it. `apart` is as in `text_of`.
    """
    only = element
    while len(only) == 1 and type(inner := only[0]) is Element:
        only = inner
    if len(only) < 2 or element.closest("pre"):
        return text_of(element, apart)
    copy = deepcopy(element)
    if apart:
        for original, copied in list(zip(element.iter_elements(), copy.iter_elements(), strict=True)):
            if original in apart:
                copied.replace_with(Element("br"))
    parts = list(copy.iter_elements())
    _drop_footnote_marks(copy, parts)
    mend_numbers(copy, element)
    _drop_replaced(copy, parts)
    if any(part.tag in ("sup", "sub", "svg", "button", "label") for part in parts):
        spell_out_inline(copy)
    return text_of(copy)


def mend_numbers(root: Element, original: Element | None = None) -> None:
    """Join cents to their amount, and put a line break between separate numbers. `root` may be `original`'s copy."""
    for comment in [node for node in root.descendants if type(node) is Comment]:
        comment.extract()  # React puts them between the pieces of one text
    root.normalize()
    for seam in _seams(root):
        if not _join_cents(seam, root if original is None else original):
            _keep_apart(seam)


def join_cents(root: Element) -> None:
    for seam in _seams(root):
        _join_cents(seam, root)


def cells_in_pieces(table: Element) -> list[Element]:
    """The cells with several pieces of text. For any other, `value_text` gives what `text_of` does."""
    found = table.xpath("(.//td | .//th)[*][descendant::text()[normalize-space()][2]]")
    return [cell for cell in found if type(cell) is Element] if isinstance(found, list) else []


def is_struck(element: Element) -> bool:
    """Whether its tag, its style or its class shows it as no longer true."""
    return _is_drawn_struck(element) or (
        _has_class(element, _OLD_PRICE_CLASS) and bool(_NUMBER.search(element.text))
    )


def _is_drawn_struck(element: Element) -> bool:
    style = element.attr("style")
    return (
        element.tag in _STRUCK_TAGS
        or bool(style and _STRUCK_STYLE.search(style))
        or _has_class(element, _STRUCK_CLASS)
    )


def _has_class(element: Element, pattern: re.Pattern[str]) -> bool:
    names = element.attr("class")
    return bool(names) and any(map(pattern.search, _class_words(names)))


@lru_cache(4096)
def _class_words(names: str) -> list[str]:
    """`old-price`, `old_price` and `oldPrice` are all "old price". A name with a colon holds only at times."""
    return [" ".join(_CLASS_WORD.findall(name)).lower() for name in names.split() if ":" not in name]


def _drop_footnote_marks(root: Element, parts: list[Element]) -> None:
    marks = [part for part in parts if part.tag in ("sup", "a", "span") and _is_footnote_mark(part)]
    if marks and _text_without(root, marks).strip():
        for mark in marks:
            mark.extract()


def _is_footnote_mark(element: Element) -> bool:
    if element.tag == "span":
        return _has_class(element, _NOTE_CLASS) and bool(_NOTE_MARK.fullmatch(element.text))
    text = element.text.strip()
    if element.tag == "a":
        raised = element.select_one("sup")
        looks_so = _BRACKETED.fullmatch(text) or (raised is not None and raised.text.strip() == text)
        return element.attr("role") == "doc-noteref" or (
            len(text) < _CONTEXT
            and "#" in (element.attr("href") or "")
            and bool(looks_so or (len(text) < 4 and _has_class(element, _NOTE_CLASS)))
        )
    before = node.text[-_CONTEXT:] if (node := element.previous_sibling) is not None else ""
    return bool(
        _NOTE_MARK.fullmatch(text)
        or element.select_one("a[href*='#']")
        or element.has_class("reference")
        or _has_class(element, _NOTE_CLASS)
        or (_NOTE_LETTERS.fullmatch(text) and text not in "eho" and _LONG_NUMBER.search(before))
        or (_NOTE_NUMBERS.fullmatch(text) and _LONG_WORD.search(before))
    )


class _Seam(NamedTuple):
    """A place where one text ends in a number and the next starts with one."""

    last: Text
    spaces: list[Text]
    next: Text
    before: str
    after: str  # what follows `next`
    ended: list[Element]  # the elements that end here, from the inside out
    started: list[Element]


def _seams(root: Element) -> Iterator[_Seam]:
    texts = [node for node in root.descendants if type(node) is Text and node.data]
    filled = [at for at, text in enumerate(texts) if not text.data.isspace()]
    for last, following in pairwise(filled):
        if _STARTS_AS_NUMBER.match(texts[following].data):
            before = "".join(text.data[-_CONTEXT:] for text in texts[max(last - 4, 0) : last + 1]).rstrip()
            if _ENDS_AS_NUMBER.search(before):
                after = "".join(text.data[:_CONTEXT] for text in texts[following + 1 : following + 4])
                first, second = texts[last], texts[following]
                yield _Seam(
                    first, texts[last + 1 : following], second, before, after, *edges_between(first, second)
                )


def edges_between(first: Text, second: Text) -> tuple[list[Element], list[Element]]:
    """The elements that end between two texts, and those that start there."""
    around_first, around_second = (
        [node for node in text.ancestors if type(node) is Element] for text in (first, second)
    )
    shared = len(set(around_first) & set(around_second))
    return around_first[:-shared], around_second[:-shared]


def _join_cents(seam: _Seam, original: Element) -> bool:
    cents, whole = _CENTS.fullmatch(seam.next.data), _WHOLE.search(seam.before)
    if not (cents and whole and _shows_cents(seam, bool(cents["mark"] or whole["mark"]), original)):
        return False
    usual = "," if page_notation(original) == "comma" else "."
    mark = "" if whole["mark"] else cents["mark"] or {".": ",", ",": "."}.get(whole["group"], usual)
    sign = whole["sign"] or cents["sign"]  # as in 12€99
    seam.last.data = seam.last.data.rstrip().removesuffix(whole["sign"] or "").rstrip()
    seam.next.data = mark + cents["rest"] + (f" {sign}" if sign else "")
    for space in seam.spaces:
        space.data = ""
    for each in seam.ended + seam.started:
        each.tag = "span"
    return True


def _shows_cents(seam: _Seam, has_mark: bool, original: Element) -> bool:
    if any(is_struck(each) or _has_class(each, _SPOKEN_CLASS) for each in seam.ended + seam.started):
        return False
    if any(each.tag == "cents" or _has_class(each, _CENTS_CLASS) for each in seam.started):
        return True
    if any(each.tag in ("sup", "small") for each in seam.started):
        around = [*seam.next.ancestors, *islice(original.ancestors, 1)]
        return bool(
            has_mark
            or _MONEY.search(seam.before + seam.next.data + seam.after)
            or any(type(each) is Element and _PRICE_CLASS.search(each.attr("class") or "") for each in around)
        )
    # `$` `129` `00`: the sign stands outside both parts, so they are one amount.
    is_bare = seam.last.data.replace(",", "").isdigit() and seam.next.data.isdigit()
    is_alone = bool(seam.started and seam.ended) and not (seam.spaces or seam.after.strip())
    return is_bare and is_alone and bool(_MONEY.search(seam.before))


def _keep_apart(seam: _Seam) -> None:
    """With a line break, since a space would read as the separator of 120 100."""
    gap = "".join(space.data for space in seam.spaces)
    if not _READS_AS_ONE.match(seam.last.data[len(seam.last.data.rstrip()) - 1 :] + gap + seam.next.data):
        return
    edges = seam.ended + seam.started
    is_one_number = (
        splits_one_number(edges)
        or (gap in ("\xa0", "\u202f", "\u2009") and len(seam.spaces[0].parent or ()) == 1)
        or any(each.closest("pre") for each in edges)
    )
    if not is_one_number:
        (seam.started[-1] if seam.started else seam.next).insert_before(Element("br"))


def splits_one_number(edges: list[Element]) -> bool:
    """Whether these elements only raise, lower, mark or group some digits."""
    return any(each.tag in ("sup", "sub") for each in edges) or all(
        each.tag == "mark" or _NARROW_GAP.search(each.attr("style") or "") for each in edges
    )


def _drop_replaced(root: Element, parts: list[Element]) -> None:
    """What is struck out goes only if something takes its place: a field may ask for the old price itself."""
    struck = [part for part in parts if is_struck(part)]
    spoken = [part for part in parts if _has_class(part, _SPOKEN_CLASS)]
    if spoken:  # a screen reader is told again what the page shows
        shown = {_digits(number) for number in _NUMBER.findall(_text_without(root, spoken))}
        for part in spoken:
            number = _NUMBER.search(part.text)
            if _digits(number[0]) in shown if number else shown and "price" in part.text.lower():
                part.extract()
    if not struck:
        return
    rest = _text_without(root, struck)
    if numbers := [number[0] for part in struck if (number := _NUMBER.search(part.text))]:
        following = root.text.rpartition(struck[-1].text.strip() or "\0")[2]
        amount = _AMOUNT.search(rest)
        is_replaced = bool(amount or _STATEMENT.search(following))
        if amount and not any(
            map(_is_drawn_struck, struck)
        ):  # a name alone can mislead, and old prices are higher
            is_replaced = max(map(_size, numbers)) >= _size(amount[0])
    else:
        is_replaced = any(map(str.isalnum, rest))
    for part in struck if is_replaced else ():
        part.replace_with(Text(" "))


def _size(number: str) -> tuple[int, str]:
    """Orders amounts by their whole part, whichever the decimal mark."""
    whole = _digits(re.sub(r"[.,]\d\d?$", "", number.rstrip(".,")))
    return len(whole), whole


def _digits(number: str) -> str:
    return number.replace(",", "").replace(".", "")


def _text_without(root: Element, left_out: list[Element]) -> str:
    return text_of(root, frozenset(left_out))
