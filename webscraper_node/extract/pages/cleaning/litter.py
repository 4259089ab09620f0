"""What a page has only for its layout or its scripts, and would be noise in its text."""

import re
from functools import lru_cache
from itertools import islice
from typing import Literal

from turbohtml import Document, Element

from webscraper_node.extract.html.text import HEADINGS

ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad"
_BLANKS = " \t\n\r\f\xa0\u2002\u2003\u2009\u202f\u3000" + ZERO_WIDTH
_TITLES = ", ".join((*HEADINGS, "dt", "caption", "figcaption", "summary"))
_PERMALINK_SIGNS = ("¶", "🔗", "⚓", "⚓︎")
_PERMALINK_NAME = re.compile(r"anchor|permalink|head(?:er|ing)-?link|hash-?link", re.IGNORECASE)
_PERMALINK_LABEL = re.compile(
    r"\W*(?:permalink|(?:direct |copy |anchor )?link|anchor|section titled)\b", re.I
)
_NEVER_TOPICS = ("note", "tip", "hint", "warning", "caution", "important", "danger")
_CALLOUT_KINDS = (*_NEVER_TOPICS, "attention", "notice")  # without a box, these two may name a real section
_CALLOUT_NAMES = frozenset(
    kind + ending
    for kind in (*_CALLOUT_KINDS, "alert")
    for ending in ("", "box", "-box", "block", "-block", "card")
)
_AROUND_TITLE = _BLANKS + ":!*⚠ℹ💡📝❗\ufe0f"
_BOX_TAGS = ("div", "aside", "blockquote", "section", "header", "td")
_CALLOUT_DEPTH = 3
_TITLE_DEPTH = 4  # DocBook wraps a section's heading three times
_LONGEST_NAMES = 1000  # bounds what is cached
_BEFORE_TEXT = ":has(+ :is(p, pre, ul, ol, dl, table))"


def permalinks(document: Document) -> list[Element]:
    """The marks beside headings that link to them."""
    marks = [
        link
        for link in document.select("a[href*='#']")
        if len(text := link.text) < 5 and not text.isalnum() and _is_mark(link)
    ]
    # Others say so in words that only a screen reader is meant to show.
    for link in document.select("a[href^='#']:is([class*=anchor i], [class*=link i])"):
        if _PERMALINK_LABEL.match(link.text) and _PERMALINK_NAME.search(link.attr("class") or ""):
            title = link.closest(_TITLES)
            if not title or not _has_one_text(title):
                marks.append(link)
    return marks


def _is_mark(link: Element) -> bool:
    """A `#` or a `§` may also be an entry of an index, and a `*` in a heading leads to a footnote."""
    if (sign := link.text.strip(_BLANKS)) in _PERMALINK_SIGNS:
        return True
    if len(sign) != 1 or sign.isalnum() or link.select_one("code"):
        return False
    if title := link.closest(_TITLES):
        if _has_one_text(title):
            return False
        if sign in "#§◆∞" or "\ue000" <= sign <= "\uf8ff":  # the last are the signs of icon fonts
            return True
    return sign not in "*†‡" and bool(_PERMALINK_NAME.search(link.attr("class") or ""))


def _has_one_text(title: Element) -> bool:
    """Then the link is the title itself."""
    return len(list(islice(title.stripped_strings, 2))) < 2


def callout_titles(headings: list[Element]) -> list[Element]:
    """Those of boxes such as "Note", after which their section goes on."""
    return [heading for heading in headings if heading.tag != "h1" and _titles_callout(heading)]


def is_callout_title(title: str) -> bool:
    """By its words alone."""
    return _word_of(title) in _NEVER_TOPICS


def _word_of(title: str) -> str:
    return title.strip(_AROUND_TITLE).lower()


def _opens_section(heading: Element) -> bool:
    """The page itself says that a section starts here."""
    for box in islice(heading.ancestors, _TITLE_DEPTH):
        if type(box) is not Element or next(box.iter_elements(HEADINGS)) != heading:
            break
        if _kind_of_box(box.tag, _names_of(box)) == "section":
            return box.text.lstrip().startswith(heading.text.strip())
    return False


def _titles_callout(heading: Element) -> bool:
    box, word = heading.parent, _word_of(heading.text)
    if word in _NEVER_TOPICS and not _opens_section(heading):
        return True
    is_kind = word in _CALLOUT_KINDS
    for _ in range(_CALLOUT_DEPTH):
        if type(box) is not Element or (tag := box.tag) not in _BOX_TAGS:
            break
        kind = _kind_of_box(tag, _names_of(box))
        if kind == "callout" or (
            box.matches(_BEFORE_TEXT) if kind == "aside" else is_kind and kind == "plain"
        ):
            inner = box.iter_elements(HEADINGS)
            if next(inner) != heading or next(inner, None):
                break
            if box.text.strip() != heading.text.strip():
                return True
        elif tag == "section" or not (heading.matches(":last-child") or box.matches(":last-child")):
            break  # it wraps neither the title alone nor all of a box
        box = box.parent
    return False


@lru_cache(1024)
def _kind_of_box(tag: str, names: str) -> Literal["callout", "aside", "section", "plain"]:
    names = names.lower()
    if "admonition" in names or "callout" in names or not _CALLOUT_NAMES.isdisjoint(names.split()):
        return "callout"
    if tag == "blockquote":
        return "callout"
    if tag == "aside" or "sidebar" in names:
        return "aside"
    return "section" if "sect" in f"{tag} {names}" else "plain"


def _names_of(box: Element) -> str:
    return f"{box.attr('role')} {box.attr('class')}"[:_LONGEST_NAMES]


def without_content(elements: list[Element]) -> list[Element]:
    """Those with neither text nor a picture."""
    short = [element for element in elements if len(element.text.strip()) < 3]
    return [each for each in short if is_blank(each.text) and not next(each.iter_elements("img"), None)]


def blocks_without_content(blocks: list[Element]) -> list[Element]:
    """A block's first text is much quicker to read than all of it."""
    return without_content([block for block in blocks if len(next(block.stripped_strings, "").strip()) < 3])


def is_blank(text: str) -> bool:
    return not text.strip(_BLANKS)
