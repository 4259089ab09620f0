"""Numbers that meet at the edge of an element: `120` and `100` are two, but `$459` and a raised `99` are one."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Text

from webscraper_node.extract.text import BLOCK_TAGS
from webscraper_node.extract.value_text import _join_cents, _seams

_SIGN = "[$€£¥₹₩₽₺₪₫₴₦₱฿]"
_SEAM = "\0"  # the HTML parser never lets this character through
_STARTS_NUMBER = re.compile(rf"\0(?:(?P<cents>\s*[.,€]?\d\d(?![\d.,]))|\d|[A-Z]{{0,2}}{_SIGN}\0*\s?\d|-\d+%)")
_ENDS_NUMBER = re.compile(rf"\d(?:\s?(?:{_SIGN}|%)|\s[^\W\d]{{1,3}}\.?|[.,][-–])?\Z")
_ENDS_WHOLE = re.compile(rf"\d(?:[.,]|\s*{_SIGN})?\s*\Z")
# Digits that a search has marked, or that a wiki has grouped, are still one number.
_JOINED = "sup, sub, mark, tex, [style*='margin-left:.2'], [style*='margin-left:0.2']"
_CONTEXT = 40


def mend_number_seams(document: Document) -> None:
    places = list(_places(document))
    texts = [node for node in document.descendants if type(node) is Text] if places else []
    prices: dict[Element, None] = {}
    touching = []
    for at, touches, may_be_cents in places:
        text = texts[at]
        last = next(texts[earlier] for earlier in range(at - 1, -1, -1) if texts[earlier].data.strip())
        around_last, around = ([e for e in each.ancestors if type(e) is Element] for each in (last, text))
        shared = len(set(around_last) & set(around))
        edges = around_last[:-shared] + around[:-shared]
        if not edges or any(edge.tag in BLOCK_TAGS and edge.tag != "div" for edge in edges):
            continue
        if (holder := around[-shared]).closest("pre, code"):
            continue
        if may_be_cents:  # the currency sign may stand one level further out
            prices[holder if holder.tag in BLOCK_TAGS else around[1 - shared]] = None
        if touches and not any(edge.matches(_JOINED) for edge in edges):
            touching.append((text, text.data, around[-shared - 1] if len(around) > shared else text))
    for price in prices:
        for seam in _seams(price):
            _join_cents(seam, price)
    for text, data, outermost in touching:
        if text.data == data:  # it did not turn out to be cents
            outermost.insert_before(Text(" "))


def _places(document: Document) -> Iterator[tuple[int, bool, bool]]:
    """The number of each text that starts with a number, whether it touches another, and if it may be cents.

    The page is searched as one string, as few of its thousands of texts are such.
    """
    joined = _SEAM.join(document.strings)
    index = counted = 0
    for start in _STARTS_NUMBER.finditer(joined):
        at = start.start()
        before = joined[max(0, at - _CONTEXT) : at].replace(_SEAM, "")
        touches = joined[at + 1] not in " \n\t.," and _ENDS_NUMBER.search(before[-6:])
        may_be_cents = start["cents"] and _ENDS_WHOLE.search(before.rstrip()[-4:])
        if touches or may_be_cents:
            index, counted = index + joined.count(_SEAM, counted, at + 1), at + 1
            yield index, bool(touches), bool(may_be_cents)
