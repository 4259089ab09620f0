"""Telling a page whose list is empty from one that has been redesigned. Neither matches the node's rows."""

import re
from collections import Counter

from turbohtml import Document, Element

from webscraper_node.extract.checks.page_summary import PageSummary
from webscraper_node.extract.checks.wording import says_nothing_found

_LISTS = ("ul", "ol", "tbody", "table")
_NAME = re.compile(r"[.#]([\w-]{3,})")


def shows_empty_list(
    document: Document, summary: PageSummary, rows: str | None, may_be_filled_in: bool
) -> bool:
    """Only a short page with nothing like rows on it is believed: a wrong yes deletes records."""
    if not summary.is_whole or _has_rows(summary):
        return False
    if any(says_nothing_found(block.text) for block in summary.blocks):
        return True
    if may_be_filled_in and document.select_one("script"):
        return False
    names = _NAME.findall(rows or "")
    return any(_is_empty(e) and (e.tag in _LISTS or _is_named_like(e, names)) for e in summary.elements)


def _has_rows(summary: PageSummary) -> bool:
    """Elements side by side that are alike, and have parts."""
    kinds = Counter(
        (e.parent, e.tag, e.attr("class"))
        for e in summary.elements
        if (e.attr("class") or e.tag in ("li", "tr", "article")) and e.select_one("*") and e.text.strip()
    )
    return max(kinds.values(), default=0) > 1


def _is_empty(element: Element) -> bool:
    is_only_header = element.tag == "table" and not element.select_one("td")
    return is_only_header or not (element.text.strip() or element.select_one("img"))


def _is_named_like(element: Element, names: list[str]) -> bool:
    """As `products` or `product-list` is for `.product`."""
    own = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    return element.tag in ("div", "section", "main") and any(name in own for name in names)
