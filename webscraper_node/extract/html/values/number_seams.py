"""Numbers that meet at the edge of an element: `120` and `100` are two, but `$459` and a raised `99` are one."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.text import BLOCK_TAGS
from webscraper_node.extract.html.values.amounts import (
    continues_number,
    edges_between,
    join_cents,
    splits_one_number,
)
from webscraper_node.text.figures import CURRENCY_SIGNS

_SEAM = "\0"  # between two texts; the HTML parser never lets this character through
# A quick first test, which few of a page's thousands of seams pass: a digit just before, or two digits alone.
_MAY_MATTER = re.compile(
    rf"\0[0-9{CURRENCY_SIGNS}.,-](?:(?<=\d)\d(?![^\s\0])|(?<=[.,€])\d\d(?![^\s\0])"
    r"|(?<![.,])(?:(?<=\d..)|(?<=\d...)|(?<=\d....)|(?<=\d[\s\0]....)|(?<=\d\s.....)))"
)
_STARTS_NUMBER = re.compile(rf"[{CURRENCY_SIGNS}]?\0*\s?\d|-\d+%")
_ENDS_NUMBER = re.compile(rf"\d(?:\s?[{CURRENCY_SIGNS}%]|\s[^\W\d]{{1,3}}\.?|[.,][-–])?\Z")
_NEXT_SIGN = re.compile(rf"([{CURRENCY_SIGNS}])[\d.,]+\s?\1\Z")  # the second $ of $120$100 starts an amount
_CENTS = re.compile(r"\s*[.,€]?\d\d(?![\d.,])")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_ENDS_WHOLE = re.compile(r"\d\s?[.,€]?\Z")
_OWN_LINE = BLOCK_TAGS - {"div"}  # shops set the parts of a price side by side in divs too
_CONTEXT = 80


def fix_number_seams(document: Document) -> None:
    """Before `spell_out_inline`, which would take raised cents for a power."""
    prices = {_around(sup.parent): None for sup in document.select("sup") if _CENTS.match(sup.text)}
    places = list(_places(document))
    texts = [node for node in document.descendants if type(node) is Text] if places else []
    touching, split = [], []
    for at, touches, may_be_cents in places:
        text = texts[at]
        if type(holder := text.parent) is not Element or (
            holder.tag in _OWN_LINE and not text.previous_sibling
        ):
            continue
        last = next(texts[earlier] for earlier in range(at - 1, -1, -1) if texts[earlier].data.strip())
        ended, started = edges_between(last, text)
        edges, outermost = ended + started, started[-1] if started else text
        if not edges or any(edge.tag in _OWN_LINE for edge in edges) or holder.closest("pre, code"):
            continue
        if may_be_cents:
            prices[_around(outermost.parent)] = None
        if touches and continues_number(last, text):
            split.append((last, text))
        elif touches and not splits_one_number(edges):
            touching.append((text, text.data, outermost))
    for price in prices:
        if type(price) is Element:
            join_cents(price)
    for text, data, outermost in touching:
        if text.data == data:  # it did not turn out to be cents
            outermost.insert_before(Text(" "))
    for last, text in reversed(split):  # into one text, or Markdown would have its marks amid the digits
        if digits := _DIGITS.match(text.data):
            last.data, text.data = last.data + digits[0], text.data[digits.end() :]


def _places(document: Document) -> Iterator[tuple[int, bool, bool]]:
    """The position of each text that starts with a number, whether it touches another, and if it may be cents."""
    # This makes no object for each text. `//text()` would take half as long again.
    joined = str(document.xpath("string-join(/descendant::text(), $seam)", seam=_SEAM))
    index = counted = 0
    for seam in _MAY_MATTER.finditer(joined):
        at = seam.start() + 1
        before = joined[max(0, at - _CONTEXT) : at].replace(_SEAM, "")
        touches = _ENDS_NUMBER.search(before[-6:]) and _STARTS_NUMBER.match(joined, at)
        if touches and _NEXT_SIGN.search(before):
            touches = None
        may_be_cents = _CENTS.match(joined, at) and _ENDS_WHOLE.search(before.rstrip()[-3:])
        if touches or may_be_cents:
            index, counted = index + joined.count(_SEAM, counted, at), at
            yield index, bool(touches), bool(may_be_cents)


def _around(node: Node | None) -> Node | None:
    """The currency sign may stand one level further out."""
    return node.parent if type(node) is Element and node.tag not in BLOCK_TAGS else node
