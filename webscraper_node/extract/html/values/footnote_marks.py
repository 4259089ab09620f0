"""Telling the mark of a footnote from a power or an ordinal."""

import re

from turbohtml import Element

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.text import text_of

_NOTE_CLASS = re.compile(r"\b(?:foot ?notes?|note ?ref|fn ?ref|fn)\b")
_NOTE_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]|\(?(?:\d\d?|[a-z])\)|[*†‡§¶#]|[,\s])+")
_BRACKETED = re.compile(r"\[(?:(?:[A-Za-z]{1,4} ?)?\d{1,3}|[a-z*†‡])\]")
_NOTE_LETTERS = re.compile(r"[a-z](?:, ?[a-z])*")
_NOTE_NUMBERS = re.compile(r"\d\d?(?:, ?\d\d?)*")
_LONG_NUMBER = re.compile(r"\d[\d.,]+\d%?$")
_NEVER_RAISED = re.compile(r"(?:[$€£¥][\d.,]+|\d ?[%€])$")  # to a power
_LONG_WORD = re.compile(r"\b(?!\w*met(?:er|re)|inch|feet|foot|mile|yard)[^\W\d]{4,}$", re.IGNORECASE)
_CONTEXT = 40


def drop_footnote_marks(root: Element, parts: list[Element]) -> None:
    marks = list(filter(is_footnote_mark, parts))
    if marks and text_of(root, frozenset(marks)).strip():
        for mark in marks:
            mark.replace_with(Element("span"))  # what stood on either side stays apart


def is_footnote_mark(element: Element) -> bool:
    if element.tag not in ("sup", "a", "span"):
        return False
    if element.tag == "span":
        return has_class_words(element, _NOTE_CLASS) and bool(_NOTE_MARK.fullmatch(element.text))
    text = element.text.strip()
    if element.tag == "a":
        if "#" not in (element.attr("href") or "") or len(text) > _CONTEXT:
            return False
        raised = element.select_one("sup")
        looks_so = _BRACKETED.fullmatch(text) or (raised is not None and raised.text.strip() == text)
        return bool(
            looks_so
            or element.attr("role") == "doc-noteref"
            or (len(text) < 4 and has_class_words(element, _NOTE_CLASS))
        )
    before = node.text[-_CONTEXT:] if (node := element.previous_sibling) is not None else ""
    return bool(
        _NOTE_MARK.fullmatch(text)
        or element.select_one("a[href*='#']")
        or element.has_class("reference")
        or has_class_words(element, _NOTE_CLASS)
        or (_NOTE_LETTERS.fullmatch(text) and text not in "eho" and _LONG_NUMBER.search(before))
        or (text == "1" and _LONG_NUMBER.search(before))
        or (text.isdigit() and len(text) == 1 and _NEVER_RAISED.search(before))
        or (_NOTE_NUMBERS.fullmatch(text) and _LONG_WORD.search(before))
    )
