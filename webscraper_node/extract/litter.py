"""What a page has only for its layout or its scripts, and would be noise in its text."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Text

from webscraper_node.extract.lookup import every
from webscraper_node.extract.text import HEADINGS

_BLANKS = (
    "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad"
)
_TITLES = ", ".join((*HEADINGS, "dt", "caption", "figcaption", "summary"))
_PERMALINK_SIGNS = ("¶", "🔗", "⚓", "⚓︎")
_PERMALINK_NAME = re.compile(r"anchor|permalink|head(?:er|ing)-?link|hash-?link", re.IGNORECASE)
_PERMALINK_LABEL = re.compile(
    r"\W*(?:permalink|(?:direct |copy |anchor )?link|anchor|section titled)\b", re.I
)
_CALLOUT_KINDS = ("note", "tip", "hint", "warning", "caution", "important", "danger", "attention", "notice")
_CALLOUT = (
    f":is({', '.join(f'.{kind}' for kind in _CALLOUT_KINDS)}, .alert, .notecard, [role=note], [role=alert], "
    "[class*=admonition], [class*=callout], blockquote, p + aside, p + .sidebar)"
)


def drop_permalinks(document: Document) -> None:
    """The mark beside a heading that links to it. Its link is left empty, which costs less than removing it."""
    for link in document.select("a[href*='#']"):
        if len(text := link.text.strip(_BLANKS)) > 2:
            if "ink" not in text and not text.startswith(("Section titled", "Anchor")):
                continue
            is_mark = _PERMALINK_LABEL.match(text) and _PERMALINK_NAME.search(link.attr("class") or "")
        elif text.isalnum() or not text:
            continue
        else:
            is_mark = text in _PERMALINK_SIGNS or _is_sign_of_place(link)
        if is_mark and not ((title := link.closest(_TITLES)) and title.text.strip(_BLANKS) == text):
            for node in link.descendants:
                if type(node) is Text:
                    node.data = ""


def _is_sign_of_place(link: Element) -> bool:
    """A `#` or a `§` may also be an entry of an index, and a `*` in a heading leads to a footnote."""
    if _PERMALINK_NAME.search(link.attr("class") or ""):
        return True
    sign = link.text.strip(_BLANKS)[0]
    return (
        (sign in "#§◆∞" or "\ue000" <= sign <= "\uf8ff")
        and bool(link.closest(_TITLES))
        and not link.select("code")
    )


def callout_titles(document: Document) -> list[Element]:
    """The headings of boxes such as "Note", after which their section goes on."""
    titles = []
    for heading in every(document, HEADINGS[1:]):
        box = heading.parent
        if type(box) is Element and len(box) <= 3 and box.select_one(":scope > :only-child") == heading:
            box = box.parent  # a wrapper of the title alone
        if type(box) is not Element or box.tag in ("body", "main", "article"):
            continue
        is_callout = box.matches(_CALLOUT) or (
            box.tag != "section"
            and heading.text.strip(" \n:!").lower() in _CALLOUT_KINDS
            and box.matches(":has(+ :is(p, pre, ul, ol, dl, table))")
        )
        if is_callout and _is_only_heading_at_start(heading, box):
            titles.append(heading)
    return titles


def _is_only_heading_at_start(heading: Element, box: Element) -> bool:
    headings = box.iter_elements(HEADINGS)
    return (
        next(headings) == heading
        and next(headings, None) is None
        and box.text.strip() != heading.text.strip()
    )


def empty_elements(document: Document, tags: tuple[str, ...]) -> Iterator[Element]:
    """Those with neither text nor a picture."""
    for element in every(document, tags):
        if not element.text.strip(_BLANKS) and not next(element.iter_elements("img"), None):
            yield element


def is_blank(text: str) -> bool:
    return not text.strip(_BLANKS)
