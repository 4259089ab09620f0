"""Numbers that markup has split, or has put side by side."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from turbohtml import Element, Text

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.values.notation import page_notation
from webscraper_node.extract.html.values.replaced import is_for_screen_readers, is_struck
from webscraper_node.text.figures import CURRENCY

_CENTS_CLASS = re.compile(r"\b(?:cents?|fraction(?:al)?|decimals?|pence|penny|pennies|minor)\b")
_PRICE_CLASS = re.compile(r"price|preis|prix|precio|prezzo|prijs|amount|money", re.IGNORECASE)
_MONEY = re.compile(rf"(?:{CURRENCY})\s*\d|\d\s*(?:{CURRENCY})")
_SIGNED = re.compile(rf"(?:{CURRENCY})\s*(?:\d[\d.,\s]*)?$")
_SIGNED_CENTS = re.compile(rf"\s*(?:€|[.,]?\d\d\s*(?:{CURRENCY}))")
_ENDS_SENTENCE = re.compile(r"[^\W\d],?\s[\d.,]*\d[.,]$")
_STARTS_AS_NUMBER = re.compile(r"\s*[.,€]?\d")
_ENDS_AS_NUMBER = re.compile(r"\d\s?[.,€]?$")
_READS_AS_ONE = re.compile(r"\d(?:\d|\s+\d{3}(?!\d))")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:(?P<group>[.,])\d{3})+|\d+)(?:(?P<mark>[.,])|\s?(?P<sign>€))?$")
_CENTS = re.compile(rf"\s*(?:(?P<mark>[.,])|(?P<sign>€))?(?P<rest>\d\d(?:\s*(?:{CURRENCY}))?\s*)")
_NARROW_GAP = re.compile(r"margin-left:\s*0?\.[12]\d*em")  # how wikis group digits
_DIGIT_CLASS = re.compile(r"\bdigit\b")
_FONT_TAGS = ("b", "strong", "i", "em", "u", "font")
_EDITOR_CLASS = re.compile(r"(?:c\d+ ?)+|s\d+|(?:Normal)?TextRun\b.*")  # Google Docs, Apple's, Word online
_LAYOUT_STYLE = re.compile(r"(?<![\w-])(?:margin|padding|display|float|position|width|border)", re.IGNORECASE)
_WHOLE_VALUE = re.compile(r"\W*\d[\d.,]+\d\W*")  # 120 beside 100 is two, whatever their font
_CONTEXT = 40


def join_cents(root: Element, original: Element | None = None) -> None:
    """`$459<sup>99</sup>` becomes `$459.99`. If `root` is a copy, `original` is its place in the page."""
    for seam in _seams(root):
        _join_cents(seam, root if original is None else original)


def keep_numbers_apart(root: Element) -> None:
    """With a line break, since a space would read as the separator of 120 100."""
    for seam in _seams(root):
        if _would_be_misread(seam):
            (seam.started[-1] if seam.started else seam.next).insert_before(Element("br"))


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


def _join_cents(seam: _Seam, original: Element) -> None:
    cents, whole = _CENTS.fullmatch(seam.next.data), _WHOLE.search(seam.before)
    if not (cents and whole and _shows_cents(seam, bool(cents["mark"] or whole["mark"]), original)):
        return
    usual = "," if page_notation(original) == "comma" else "."
    mark = "" if whole["mark"] else cents["mark"] or {".": ",", ",": "."}.get(whole["group"], usual)
    sign = whole["sign"] or cents["sign"]  # as in 12€99
    seam.last.data = seam.last.data.rstrip().removesuffix(whole["sign"] or "").rstrip()
    seam.next.data = mark + cents["rest"] + (f" {sign}" if sign else "")
    for space in seam.spaces:
        space.data = ""
    for each in seam.ended + seam.started:
        each.tag = "span"


def _shows_cents(seam: _Seam, has_mark: bool, original: Element) -> bool:
    if any(is_struck(each) or is_for_screen_readers(each) for each in seam.ended + seam.started):
        return False
    if any(each.tag == "cents" or has_class_words(each, _CENTS_CLASS) for each in seam.started):
        return True
    if any(each.tag in ("sup", "small") for each in seam.started):
        if any(each.tag == "a" for each in seam.started):  # a footnote's number
            return False
        around = [*seam.next.ancestors, *islice(original.ancestors, 1)]
        return bool(
            (has_mark and not _ENDS_SENTENCE.search(seam.before))
            or _has_currency(seam)
            or any(type(each) is Element and _PRICE_CLASS.search(each.attr("class") or "") for each in around)
        )
    # `$` `129` `00`: the sign stands outside both parts, so they are one amount.
    is_bare = seam.last.data.replace(",", "").isdigit() and seam.next.data.isdigit()
    is_alone = bool(seam.started and seam.ended) and not seam.spaces and not _has_text_after(seam.started[-1])
    return is_bare and is_alone and bool(_MONEY.search(seam.before))


def _has_text_after(element: Element) -> bool:
    return any(type(node) in (Text, Element) and node.text.strip() for node in element.next_siblings)


def continues_number(last: Text, following: Text) -> bool:
    """Whether an editor has split one run of digits in two, as in `<b>202</b><b>5</b>`. The texts touch."""
    if not (last.data[-1:].isdigit() and following.data[:1].isdigit()):
        return False
    if _WHOLE_VALUE.fullmatch(last.data) and _WHOLE_VALUE.fullmatch(following.data):
        return False
    ended, started = edges_between(last, following)
    if len(last.data + following.data) == 2 and all(map(_has_digit_class, (ended, started))):  # a counter
        return True
    if not all(map(_only_sets_font, ended + started)) or _font_of(ended) != _font_of(started):
        return False
    end, start = ended[-1] if ended else last, started[-1] if started else following
    between = takewhile(start.__ne__, end.next_siblings)  # an icon or a line break parts them, a bookmark not
    return all(
        type(node) is not Element or node.matches("a:empty, span:empty:not([class])") for node in between
    )


def _has_digit_class(elements: list[Element]) -> bool:
    return any(has_class_words(each, _DIGIT_CLASS) for each in elements)


def _only_sets_font(element: Element) -> bool:
    """A class may be all that sets two values apart, and so may a rule for a bare `<span>`."""
    if "class" in element.attrs:
        return element.tag == "span" and bool(_EDITOR_CLASS.fullmatch(element.attr("class") or ""))
    style = element.attr("style") or ""
    is_font = element.tag in _FONT_TAGS or (element.tag == "span" and (style or element.attr("lang")))
    return bool(is_font) and not _LAYOUT_STYLE.search(style)


def _font_of(elements: list[Element]) -> set[str]:
    """Word's own properties, such as the language, change nothing that a reader sees."""
    font = {each.tag for each in elements} - {"span"}
    for each in elements:
        font.update((each.attr("style") or "").lower().replace(" ", "").split(";"))
        font.update(each.attr(name) or "" for name in ("class", "color", "size"))
    return {part.strip() for part in font if not part.lstrip().startswith("mso-")} - {""}


def splits_one_number(edges: list[Element]) -> bool:
    """Whether these elements only raise, lower, mark or group some digits."""
    return any(each.tag in ("sup", "sub") for each in edges) or all(
        each.tag == "mark" or _NARROW_GAP.search(each.attr("style") or "") for each in edges
    )


def _has_currency(seam: _Seam) -> bool:
    """Its own, and not that of another amount in the sentence, as in "$5, or 10<sup>12</sup>"."""
    return bool(_SIGNED.search(seam.before) or _SIGNED_CENTS.match(seam.next.data + seam.after))


def _would_be_misread(seam: _Seam) -> bool:
    last, gap = seam.last.data, "".join(space.data for space in seam.spaces)
    if not _READS_AS_ONE.match(last[len(last.rstrip()) - 1 :] + gap + seam.next.data):
        return False
    if not (edges := seam.ended + seam.started):  # something without text is between them, such as an icon
        between = takewhile(seam.next.__ne__, seam.last.next_siblings)
        return any(type(node) is Element and node.tag != "wbr" for node in between)
    return not (
        splits_one_number(edges)
        or (not gap and continues_number(seam.last, seam.next))
        or (gap in ("\xa0", "\u202f", "\u2009") and len(seam.spaces[0].parent or ()) == 1)
        or any(each.closest("pre") for each in edges)
    )
