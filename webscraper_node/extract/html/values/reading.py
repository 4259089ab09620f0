"""The text of a table cell or a field: the value that a reader takes from it."""

import re
from copy import deepcopy
from functools import lru_cache

from turbohtml import Comment, Element, Text

from webscraper_node.extract.html.text import spell_out_inline, text_of
from webscraper_node.extract.html.values.amounts import join_cents, keep_numbers_apart
from webscraper_node.extract.html.values.footnote_marks import drop_footnote_marks, is_footnote_mark
from webscraper_node.extract.html.values.replaced import drop_replaced, is_for_screen_readers, is_struck

_SPECIAL_TAGS = frozenset(("sup", "sub", "svg", "button", "label", "rt", "del", "s", "strike"))
_SEAM = re.compile(r"\d[\s.,€]*\0[\s.,€\0]*\d")


def value_text(element: Element, apart: frozenset[Element] = frozenset()) -> str:
    """Without footnote marks and replaced values, with cents joined on, and with separate numbers kept apart.

    The page is not changed, and `spell_out_inline` must not have been used on it. `apart` is as in `text_of`.
    """
    only = element
    while len(only) == 1 and type(inner := only[0]) is Element:
        only = inner
    if len(only) < 2 or _is_plain(element) or element.closest("pre"):
        return text_of(element, apart)
    copy = deepcopy(element)
    if apart:
        for original, copied in list(zip(element.iter_elements(), copy.iter_elements(), strict=True)):
            if original in apart:
                copied.replace_with(Element("br"))
    for comment in [node for node in copy.descendants if type(node) is Comment]:
        comment.extract()  # React puts them between the pieces of one text
    copy.normalize()
    parts = list(copy.iter_elements())
    drop_footnote_marks(copy, parts)
    if _numbers_meet(copy):
        join_cents(copy, element)
        keep_numbers_apart(copy)
    if drop_replaced(copy, parts) and _numbers_meet(copy):
        keep_numbers_apart(copy)
    if any(part.tag in _SPECIAL_TAGS for part in parts):
        spell_out_inline(copy)
    return text_of(copy)


def _is_plain(element: Element) -> bool:
    for part in element.iter_elements():
        if part.tag in _SPECIAL_TAGS:
            return False
        if part.attrs and (
            "#" in (part.attr("href") or "") or _may_matter(part.attr("class"), part.attr("style"))
        ):
            return False
    return not _numbers_meet(element)


@lru_cache(4096)
def _may_matter(classes: str | None, style: str | None) -> bool:
    """Judged on a stand-in, as a page's thousands of cells share a few kinds of markup."""
    stand_in = Element("span", {"class": classes or "", "style": style or ""})
    stand_in.append(Text("(1)"))
    return is_struck(stand_in) or is_for_screen_readers(stand_in) or is_footnote_mark(stand_in)


def _numbers_meet(element: Element) -> bool:
    """Whether one of its texts ends in a number, and the next starts with one."""
    return bool(_SEAM.search("\0".join(element.strings)))
