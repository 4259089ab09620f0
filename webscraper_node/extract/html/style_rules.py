"""The rules of a style sheet that set `display`, at any depth. turbohtml gives only those at the top."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml.cssom import StyleDeclaration

_LITERAL = r"""\\.|url\([^()"']*+\)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_COMMENT = re.compile(rf"({_LITERAL})|/\*.*?(?:\*/|\Z)", re.DOTALL)
_UP_TO_BRACE = re.compile(rf"""((?:[^{{}}"'\\]++|{_LITERAL}|[^{{}}])*+)([{{}}]|\Z)""", re.DOTALL)
_SETS_DISPLAY = re.compile(r"(?:display|all)\s*+:", re.IGNORECASE)
_TOKEN = re.compile(rf"{_LITERAL}|.", re.DOTALL)
_PARENT = re.compile(r"(?<!\\)(?:&|:scope\b)")
_ANYTHING = ":is(*, #any)"  # matches all, and is strong
_DEEPEST = 12
_LONGEST_SELECTOR = 10_000  # each level of nesting may double it


class DisplayRule(NamedTuple):
    selector: str  # one of its list
    hides: bool
    is_important: bool
    is_nested: bool  # in `@media`, say, so it may not apply


def display_rules(sheet: str) -> Iterator[DisplayRule]:
    around: list[str] = []
    for text, brace in _UP_TO_BRACE.findall(_COMMENT.sub(r"\1", sheet) if "/*" in sheet else sheet):
        body, _, opening = text.rpartition(";") if brace == "{" else (text, "", "")
        if around and _SETS_DISPLAY.search(body):
            style = StyleDeclaration.parse(body)
            if value := style.get(name := "display" if "display" in style else "all"):
                for selector in split_selector(_selector_list(around), ","):
                    yield DisplayRule(
                        selector, value.lower() == "none", style.important(name), len(around) > 1
                    )
        if brace == "{":
            around.append(opening.strip())
        elif around:
            around.pop()


def split_selector(selector: str, marks: str) -> list[str]:
    """At each of the marks that is outside brackets and quotes."""
    if not re.search(r"[(\[\\]", selector):
        parts = re.split(f"[{marks}]", selector)
    else:
        parts, depth = [""], 0
        for token in _TOKEN.findall(selector):
            depth += (token in "([") - (token in ")]")
            if depth or token not in marks:
                parts[-1] += token
            else:
                parts.append("")
    return list(filter(None, map(str.strip, parts)))


def _selector_list(around: list[str]) -> str:
    if len(around) > _DEEPEST:
        return _ANYTHING
    whole = ""
    for opening in (each for each in around if not each.startswith("@")):
        if whole:
            parts = split_selector(opening, ",")
            opening = ", ".join(part if _PARENT.search(part) else f"& {part}" for part in parts)
        whole = f":is({whole or '*'})".join(_PARENT.split(opening))
        if len(whole) > _LONGEST_SELECTOR:
            return _ANYTHING
    return whole
