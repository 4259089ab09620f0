"""What a page's own `<style>` hides for certain."""

import re
from functools import lru_cache

from turbohtml import Document, Element
from turbohtml.cssom import StyleSheet

_ALWAYS_APPLIED = "style:is(:not([media]), [media=''], [media=all i], [media=screen i]):not(noscript *)"
_ONE_NAME = re.compile(r"(?:[a-z][a-z0-9]*)?[.#][A-Za-z_][\w-]*")
_SHOWS = re.compile(r"display\s*+:\s*+(?!none)", re.IGNORECASE)
_ESCAPED = re.compile(r"\\(.)")
_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)")


def hidden_by_style_sheet(document: Document) -> list[Element]:
    """Nothing if the page also loads a style sheet, as that may show again whatever these hide."""
    if document.select_one("link[rel~=stylesheet i], link[as=style i]"):
        return []
    applied = "\n".join([style.text for style in document.select(_ALWAYS_APPLIED)])
    if not applied:
        return []
    hiding, shown = _read(applied, "\n".join([style.text for style in document.select("style")]))
    return [
        element
        for element in (document.select(hiding) if hiding else ())
        if shown.isdisjoint(f"{element.attr('class')} {element.attr('id')}".split())
        and not _SHOWS.search(element.attr("style") or "")
    ]


@lru_cache(maxsize=4)  # a site's pages share their rules
def _read(applied: str, every_rule: str) -> tuple[str, frozenset[str]]:
    """A selector for what is hidden, and the names that some rule shows: on a wide screen, say, or once opened."""
    if "@import" in every_rule:
        return "", frozenset()
    hiding = [
        selector
        for rule in StyleSheet(applied).rules
        if (rule.style.get("display") or "").lower() == "none"
        for selector in map(str.strip, rule.selector_text.split(","))
        if _ONE_NAME.fullmatch(selector) and "(" not in rule.selector_text
    ]
    showing = " ".join(rule.rpartition("{")[0] for rule in every_rule.split("}") if _SHOWS.search(rule))
    return ", ".join(hiding), frozenset(_ESCAPED.sub(r"\1", name) for name in _NAME.findall(showing))
