"""`include_tags` and `exclude_tags`. Both are matched against the page as it was served."""

from collections.abc import Sequence

from turbohtml import Document, Element, Text

from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.html.text import BLOCK_TAGS
from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.extract.pages.cleaning.formulas import write_formulas
from webscraper_node.extract.pages.cleaning.gutters import drop_line_numbers
from webscraper_node.extract.pages.cleaning.litter import permalinks

_TABLE_PARTS = ("tr", "thead", "tbody", "tfoot")
_SILENT_ELSEWHERE = ("td", "th", "caption", "title", "option", "script", "style", "textarea", "noscript")


def apply_filters(document: Document, include: Sequence[str], exclude: Sequence[str]) -> list[str]:
    """Remove what is excluded, invisible or no part of the text, and give a selector for each of `include`.

    The user's own would not survive the changes to come: think of `p:nth-child(3)` or `a[href^="/docs"]`.
    """
    marks = [f"data-webscraper-include-{number}" for number in range(len(include))]
    for selector, mark in zip(include, marks, strict=True):
        for element in document.select(selector):
            element.attrs[mark] = ""
    excluded = document.select(", ".join(exclude)) if exclude else []
    heading_marks = permalinks(document)
    drop_line_numbers(document)
    write_formulas(document)
    remove_invisible(document, include, unfold=True)
    for link in heading_marks:
        link.extract()
    for element in excluded:
        cut_out(element)
    return [f"[{mark}]" for mark in marks]


def cut_out(element: Element) -> None:
    """What stood on either side stays apart, and in its own column."""
    if element.tag in ("html", "td", "th"):
        element.clear()
    elif element.parent is None or element.tag in (*_TABLE_PARTS, "caption"):
        element.extract()
    elif element.tag == "br":
        element.replace_with(Text(" "))
    elif element.tag in BLOCK_TAGS:
        element.replace_with(Element("div"))
    else:
        element.extract()


def keep_only(document: Document, include: Sequence[str]) -> None:
    """Leave only the outermost matches, each as a block of its own that renders as it did in place."""
    root = root_of(document)
    if not include or root.matches(selector := ", ".join(include)):
        return
    matches = [(match, _setting_of(match)) for match in _outermost(root.select(selector))]
    root.clear()
    last: Element | None = None
    for element, setting in matches:
        if setting is None or setting != last:
            root.append(holder := Element(setting.tag, setting.attrs) if setting else Element("div"))
        last = setting
        if element.tag in _SILENT_ELSEWHERE:
            element.tag = "div"
        holder.append(element.wrap(Element("div")) if holder.tag == "pre" else element)


def _setting_of(element: Element) -> Element | None:
    """The table, list or code block without which the element would not look the same."""
    if element.tag in _TABLE_PARTS:
        return element.closest("table")
    return None if element.tag == "pre" else element.closest("ul, ol, pre" if element.tag == "li" else "pre")


def _outermost(elements: Sequence[Element]) -> list[Element]:
    """Of elements in page order, those that no other contains."""
    kept: list[Element] = []
    for element in elements:
        if not kept or kept[-1] not in element.ancestors:
            kept.append(element)
    return kept
