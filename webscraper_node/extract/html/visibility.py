"""Removing what a reader does not see."""

import re
from collections.abc import Callable, Collection
from functools import cache

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.lookup import every
from webscraper_node.extract.html.style_sheets import hidden_by_style_sheet

_WIDGETS = ("select", "textarea", "iframe", "video", "audio", "canvas")
_NEVER_SHOWN = ("script", "style", "template", "noembed", "noframes", "title", "datalist", "rp", *_WIDGETS)
_NOTES_ON_DRAWINGS = "title, desc, metadata, annotation, annotation-xml"
_MAY_BE_HIDDEN = "[hidden], [style*=display i][style*=none i], [style*=visibility i]"
_HIDDEN_UNTIL_READY = ("html", "body")  # a script then shows them
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_STREAMED_ID = re.compile(r"S:[0-9a-f]+")  # React sends the slow parts of a page hidden, and then shows them
_FOLDED = re.compile(
    r"accordi[oa]n|faq|collaps|toggle|expand|spoiler|(?<![a-z])tab(?:s|pane|cont|bed|[\W\d_]|$)", re.I
)
_MENU = re.compile(r"menu|dropdown|nav(?:bar|igation|\b)|search|cookie|consent|tooltip", re.IGNORECASE)
_OPENER = ":is([aria-expanded], [role=tab], [data-toggle], [data-bs-toggle]):not([aria-haspopup])"
_AFTER_OPENER = f"{_OPENER} + *, :is(h2, h3, h4, h5, h6, dt):has(> {_OPENER}) + *, dt + dd"
_NEVER_PANELS = ("noscript", "span", "a", "button", "label", "svg", "form")
_POPUP = re.compile(r"modal|dialog|popup|overlay", re.IGNORECASE)
_FEW_WORDS = 50
_MANY_WORDS = 100


def remove_invisible(document: Document, wanted: Collection[str] = (), unfold: bool = False) -> None:
    """`wanted` are selectors that the user asked for: what one of them names by its tag and matches stays.

    With `unfold`, so does what a reader would open or wait for.
    """
    spared = _asked_for(document, wanted)
    veiled = [*filter(is_hidden, document.select(_MAY_BE_HIDDEN)), *document.select("noscript")]
    veiled += [each for each in hidden_by_style_sheet(document) if _may_hide(each)]
    if unfold and veiled:
        opened = cache(lambda: _opened_ids(document))
        veiled = [element for element in veiled if not _unfolds(element, opened)]
    veiled += document.select("dialog:not([open])")
    unshown = every(document, _NEVER_SHOWN)
    for drawing in every(document, ("svg", "math")):
        drawing.remove(_NOTES_ON_DRAWINGS)
    for element in unshown:
        if element in spared:
            continue
        if element.tag == "template" and element.attr("shadowrootmode"):  # browsers render these in place
            element.replace_with(*element[0])
        elif element.tag in _WIDGETS:  # these take up room between the words on either side
            element.replace_with(Text(" "))
        else:
            element.extract()
    if veiled := [element for element in veiled if element.parent and element not in spared]:
        _remove_unless_whole_page(document, veiled)


def _asked_for(document: Document, selectors: Collection[str]) -> set[Element]:
    found: set[Element] = set()
    for selector in selectors:
        if named := set(re.findall(r"[\w-]+", selector.lower())) & {*_NEVER_SHOWN, "noscript", "option"}:
            holders = ", ".join(named | {"select", "datalist"} if "option" in named else named)
            found.update(filter(None, (match.closest(holders) for match in document.select(selector))))
    return found | {holder for element in found if (holder := element.closest("select, datalist"))}


def is_hidden(element: Element) -> bool:
    hidden, style = element.attr("hidden"), element.attr("style")
    if (hidden is None and style is None) or element.tag in _HIDDEN_UNTIL_READY:
        return False
    if hidden is not None and hidden.lower() != "until-found":
        return not _STREAMED_ID.fullmatch(element.attr("id") or "")
    return bool(_HIDING_STYLE.search(style or ""))


def _may_hide(element: Element) -> bool:
    return element.tag not in _HIDDEN_UNTIL_READY and not is_hidden(element)


def _unfolds(element: Element, opened: Callable[[], set[str]]) -> bool:
    """A closed tab or accordion, or the page's own body, which a script shows once it is ready."""
    if element.attr("role") == "tabpanel":
        return True
    if element.tag in _NEVER_PANELS or not any(element.stripped_strings):
        return False
    names = _names_of(element)
    if _POPUP.search(names):
        return False
    if element.select_one("h1") and _has_words(element, _MANY_WORDS):
        return True
    if _MENU.search(names) or element.closest("nav, [role=navigation], [role=menu], [role=dialog]"):
        return False
    if element.attr("role") == "region" or _FOLDED.search(names) or _FOLDED.search(_names_of(element.parent)):
        return True
    return element.matches(_AFTER_OPENER) or ("id" in element.attrs and element.attr("id") in opened())


def _names_of(node: Node | None) -> str:
    return f"{node.attr('class')} {node.attr('id')}" if type(node) is Element else ""


def _opened_ids(document: Document) -> set[str]:
    """Of the elements that a tab or a button says it opens."""
    openers = every(document, (f"a{_OPENER}", f"button{_OPENER}", "li[role=tab]"))
    names = ("aria-controls", "href", "data-target", "data-bs-target")
    return {(opener.attr(name) or "").removeprefix("#") for opener in openers for name in names} - {""}


def _remove_unless_whole_page(document: Document, veiled: list[Element]) -> None:
    """Some pages hide all that they say until a script has run, or say it only in `<noscript>`."""
    largest = max(veiled, key=lambda element: len(element.text))
    for element in veiled:
        if element != largest:
            element.extract()
    largest.insert_before(place := Text(""))
    largest.extract()
    if _has_words(largest, _MANY_WORDS) and not _has_words(document, _FEW_WORDS):
        largest.tag = "div"
        place.replace_with(largest)


def _has_words(node: Document | Element, count: int) -> bool:
    return len(node.text.split(maxsplit=count)) > count
