"""The amounts of money in the texts near a product's title, and the words that go with each."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.text import BLOCK_TAGS
from webscraper_node.extract.html.values.notation import language_at
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.rows.product.layout import Layout, elements_around
from webscraper_node.extract.rows.product.money import (
    NUMBER,
    SCALE,
    SIGN,
    currency_of,
    scaled_amount,
    shown_amount,
)
from webscraper_node.extract.rows.product.price_classes import (
    PRICE_CLASS,
)
from webscraper_node.extract.rows.product.wording import (
    NOT_THE_PRICE,
    WITH_TAX,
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
_TEXTS_BEFORE, _TEXTS_AFTER = 40, 500
_LONGEST_TEXT = 150
_CONTEXT = 45
_DIGIT = re.compile(r"\d")
_SCALE = re.compile(rf"(?: ?[-–] ?(?P<top>{NUMBER}))?(?P<seam>\0?)(?P<scale>{SCALE})")
_MONEY = re.compile(rf"{SIGN} ?({NUMBER})|(?<![\d.,])({NUMBER}) ?{SIGN}|(\d+[.,]\d\d)(?!\d| ?%)")
_LEADS_TO_AMOUNT = re.compile(r"\W*\w+(?: (?!or\b|and\b)\w+){0,2}\W*")


class Words(NamedTuple):
    """Those that go with an amount, in lower case."""

    before: str
    after: str
    own: str  # of these, the ones in the amount's own text
    extra: int  # how many words that text has besides
    until_next: str  # `after`, up to the next amount


class ShownAmount(NamedTuple):
    amount: Decimal
    sign: str | None
    at: int  # among the page's texts
    words: Words


def shown_amounts(layout: Layout, currency: str | None) -> Iterator[ShownAmount]:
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
            scale, start = _scale(layout, at, match, start)
            sign, first, last = _sign(layout, at, match, start)
            if not sign and not (match.start() == len(lead) and _is_bare_price(layout, at, match, start)):
                continue
            spanned = line.count("\0", len(lead), start)
            read_to = (at + spanned, start - line.rfind("\0", 0, start) - 1)
            amount = (
                scaled_amount(number, scale, language_at(layout.holder(at)))
                if scale
                else shown_amount(number, currency_of(sign) or currency)
            )
            if amount and layout.is_own(layout.holder(at)):
                yield ShownAmount(amount, sign, at, words_around(layout, at, line, len(lead), first, last))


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
        both = holder_of(layout, at, at + match.string.count("\0", match.start(), match.end("cents")))
        if match["seam"] != "\0" and "€" not in match["seam"]:
            return f"{number},{cents}", match.end()
        if is_small(both):
            is_alone = re.sub(r"\D", "", both.text) == re.sub(r"\D", "", number + cents)
            has_words = match.string[match.end() :].partition("\0")[0].strip()
            is_whole_text = not has_words or _SIGN_AFTER.match(has_words) or "\0" not in match["seam"]
            if (is_alone and is_whole_text) or re.search(
                rf"{re.escape(number)}[.,]{cents}", value_text(both)
            ):
                return f"{number},{cents}", match.end()
    return number, match.end("number")


def _scale(layout: Layout, at: int, match: re.Match[str], end: int) -> tuple[str, int]:
    """As in `£950K`, and where the number then ends. It needs a sign of its own, unlike `2m €5`."""
    line = match.string
    if not (found := _SCALE.match(line, end)):
        return "", end
    last = at + line.count("\0", match.start(), found.end())
    if found["seam"] and len(found["scale"]) < 3 and holder_of(layout, at, last) != layout.holder(at):
        return "", end
    if found["top"] and (shown_amount(found["top"]) or 0) < (
        shown_amount(match["number"].replace("\0", "")) or 0
    ):
        return "", end
    after = _SIGN_AFTER.match(line, found.end())
    is_signed = _SIGN_BEFORE.search(line, max(match.start() - 6, 0), match.start()) or (
        after and not re.match(r"[ \0]?\d", line[after.end() :])
    )
    return (found["scale"], found.end()) if is_signed and same_line(layout, at, last) else ("", end)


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
    if before and before[1] in ("R", "SR", "RM") and not is_marked(layout, at):  # as in a model's name
        before = None
    signs = [found[1] for found in (before, after) if found]
    sign = next(filter(currency_of, signs), signs[0] if signs else None)  # as in $20 CAD
    return sign, before.start() if before else start, after.end() if after else end


def _is_bare_price(layout: Layout, at: int, match: re.Match[str], end: int) -> bool:
    """A style sheet may draw the sign, or it may be one that is not listed."""
    rest = match.string[end:].partition("\0")[0]
    if len(rest) > 6 or "%" in rest or len(match[0]) < 3:
        return False
    return any(has_class_words(each, PRICE_CLASS) for each in islice(layout.branch(layout.holder(at)), 2))


def is_marked(layout: Layout, at: int) -> bool:
    return any(
        has_class_words(each, PRICE_CLASS)
        or any(
            "price" in (each.attr(name) or "").lower()
            for name in ("id", "itemprop", "data-testid", "data-test")
        )
        for each in islice(layout.branch(layout.holder(at)), 4)
    )


def words_around(layout: Layout, at: int, line: str, own: int, first: int, last: int) -> Words:
    """For the amount from `first` to `last` in `line`, where the text `at` starts at `own`."""
    start = at - (first < own)
    end = at + line.count("\0", own, last)
    before, after = line[:first].rpartition("\0")[2], line[last:].partition("\0")[0]
    extra = len(before.split()) + len(after.split())
    after = "" if _labels_next(after, line[first:last], is_new_text=False) else after
    own_words = f"{_MONEY.split(before)[-1]} {_MONEY.split(after)[0]}"
    if not any(map(str.isalpha, before)) and start > 0 and _go_together(layout, start - 1, start):
        before = f"{layout.text(start - 1)} {before}"
    for step in (1, 2):
        if len(after) > 3 or end + step >= len(layout.nodes) or not same_line(layout, end, end + step):
            break
        following = layout.text(end + step)
        if (
            _DIGIT.search(layout.text(end + step + 1)[:4])
            and "/" not in after + following
            and not _MONEY.search(following)
        ):
            break  # the label of the next amount
        if _labels_next(following, line[first:last], is_new_text=True):
            break
        after += f" {following}"
    # Words before another amount are that one's.
    *earlier, before = re.split(r"\d[.,]\d\d|[$€£]\s?\d+(?:[.,]\d+)*|%", before[-_CONTEXT:])
    if earlier and ":" not in before:
        before = WITH_TAX.sub(".", before.lower())
    return Words(before.lower(), after.lower(), own_words.lower(), extra, _MONEY.split(after)[0].lower())


def _labels_next(text: str, amount: str, is_new_text: bool) -> bool:
    """Whether the words after an amount open a statement of their own, as in `£30 Delivery £4.99`."""
    words = text.lstrip(" (")
    if not any(label.match(words.lower()) for label in (NOT_THE_PRICE, WITH_TAX, WITHOUT_TAX)):
        return False
    following = _MONEY.search(words)
    label = words[: following.start()] if following else words
    if ":" in label or (is_new_text and not text[0].islower() and re.search(r"\d(?![\d.,]* ?%)", words)):
        return True
    if not (following and NOT_THE_PRICE.match(label.lower()) and _LEADS_TO_AMOUNT.fullmatch(label)):
        return False
    # Either could have this label, and a fee or a saving is the smaller.
    own, other = (re.search(NUMBER, each) for each in (amount, following[0]))
    return bool(own and other and (shown_amount(other[0]) or 0) < (shown_amount(own[0]) or 0))


def _go_together(layout: Layout, label: int, value: int) -> bool:
    text = layout.text(label)
    if layout.holds_title(layout.holder(label)) and label <= layout.title_at:
        return False
    if text.endswith(":") or same_line(layout, label, value):
        return True
    both = holder_of(layout, label, value)
    return len(text) < 30 and not layout.holds_title(both) and is_small(both, 3)


def same_line(layout: Layout, first: int, second: int) -> bool:
    blocks = (
        next((each for each in elements_around(layout.nodes[at]) if each.tag in BLOCK_TAGS), None)
        for at in (first, second)
    )
    return next(blocks) == next(blocks)


def holder_of(layout: Layout, first: int, second: int) -> Element:
    around = set(elements_around(layout.nodes[first]))
    return next(each for each in elements_around(layout.nodes[second]) if each in around)


def is_small(element: Element, texts: int = 8) -> bool:
    return next(islice(element.stripped_strings, texts, None), None) is None
