"""The words that a page puts before a value, as in `<dt>Weight</dt><dd>2 kg</dd>` or `Weight: 2 kg`."""

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from webscraper_node.detect.page import HEADINGS, Part
from webscraper_node.detect.steps import quoted, tag_step
from webscraper_node.extract.html.class_words import has_class_words

_LABEL_CLASS = re.compile(r"\b(?:label|key|term)$")
_WORDS = r"[^\W\d_][^:：\"\\\n]{0,39}"
_LABEL = re.compile(rf"{_WORDS}[:：]?")
_LABEL_THEN_VALUE = re.compile(rf"({_WORDS}(?::(?!//|\d\d\b)|：))\s*\S")
_MAX_WORDS = 5


class Label(NamedTuple):
    words: str
    xpath: str  # to the value
    regex: str | None = None  # which cuts the label off
    is_marked: bool = True  # if not, it is a label only if other rows or pages have the same words


def label_of(part: Part, row: Part) -> Label | None:
    if (inline := _LABEL_THEN_VALUE.match(part.text[:200])) and _is_short(words := inline[1]):
        start = _leading_words(part.element, words)
        if start and not any(child.text.startswith(words) and child.text != words for child in part.children):
            test = f"starts-with(normalize-space(), {quoted(start)})"
            tag = tag_step(part).css
            xpath = (
                f"//{tag}[{test}][not(.//{tag}[{test}])]" if tag in ("div", "span") else f"//{tag}[{test}]"
            )
            cut = re.escape(words).replace("\\ ", " ")
            if part.own_text:
                return Label(words, "." if part is row else xpath, rf"(?s){cut}\s*(.+)")
    for holder in islice(part.lineage(row), 3):
        if holder.letters != part.letters:
            break
        if label := _label_before(holder):
            return label
    return None


def _label_before(value: Part) -> Label | None:
    for node in islice(value.element.previous_siblings, 6):
        if type(node) in (Text, Element) and node.text.strip():
            break
    else:
        return None
    words = re.sub(r"[ \t\r\n]+", " ", node.text[:400]).strip(" ")  # as normalize-space() has it
    if not _LABEL.fullmatch(words.strip()) or not _is_short(words) or not value.parent:
        return None
    has_colon, tag = words.strip().endswith((":", "：")), tag_step(value).css
    test = f"[normalize-space()={quoted(words)}]"
    if not isinstance(node, Element):
        return Label(words, f"//text(){test}/following-sibling::{tag}[1]") if has_colon else None
    label = value.page.part(node)
    if not label.is_shown or (label.links and not has_colon) or node.tag == "button":
        return None
    is_marked = (
        has_colon
        or (node.tag in ("dt", "th") and node.tag != value.tag)
        or has_class_words(node, _LABEL_CLASS)
    )
    is_pair = len(value.parent.children) <= 2 or node.tag in HEADINGS
    if not is_marked and (not is_pair or any(map(str.isdigit, words))):
        return None
    return Label(words, f"//{tag_step(label).css}{test}/following-sibling::{tag}[1]", None, is_marked)


def _is_short(words: str) -> bool:
    return len(words.split()) <= _MAX_WORDS


def _leading_words(element: Element, words: str) -> str | None:
    """As XPath sees them, which takes a no-break space for a letter."""
    raw = re.sub(r"[ \t\r\n]+", " ", element.text[:400]).lstrip(" ")[: len(words)]
    return raw if raw.split() == words.split() else None
