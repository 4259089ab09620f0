"""What a page's own `<style>` hides for certain."""

import re
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from turbohtml import Document, Element
from turbohtml.convert import css_specificity
from turbohtml.query import Matcher

from webscraper_node.extract.html.style_rules import DisplayRule, display_rules, split_selector

_ALWAYS_APPLIED = ":is(:not([media]), [media=''], [media=all i], [media=screen i]):not(noscript *)"
# Attributes and pseudo-classes stand for states that a script or the reader changes, as in [v-cloak].
_ONLY_NAMES = re.compile(r"(?=.*[.#])[\w\s.#>+~*-]+", re.DOTALL)
_HIDES = re.compile(r"display\s*+:\s*+none", re.IGNORECASE)
_SHOWS = re.compile(r"display\s*+:\s*+(?!none)", re.IGNORECASE)
_NAME = re.compile(r"[.#](?:[\w-]|\\[0-9a-fA-F]{1,6} |\\.)+")
_PSEUDO_ELEMENT = re.compile(r"(?<!\\):(?::|before|after|first-l)")
_PSEUDO_CLASS = re.compile(r"(?<!\\):(?!(?:is|where|has)\()[\w-]+(?:\([^()]*\))?")
_COMBINATORS = " \t\n>+~"
_MOST_COMPOUNDS = 50

Sheets = tuple[tuple[str, bool], ...]  # the text of each, and whether it always applies


class _Tier(NamedTuple):
    """Rules that follow each other in strength, and agree."""

    hides: bool
    matcher: Matcher


def hidden_by_style_sheet(document: Document) -> list[Element]:
    """Nothing if the page also loads a style sheet, as that may show again whatever these hide."""
    if document.select_one("link[rel~=stylesheet i], link[as=style i]"):
        return []
    sheets = tuple((style.text, style.matches(_ALWAYS_APPLIED)) for style in document.select("style"))
    if not sheets or not (rules := _rules_of(sheets)):
        return []
    roots = document.select("html, body") if rules.outer_names else ()
    flags = {f".{name}" for root in roots for name in (root.attr("class") or "").split()}
    return _cascade_of(rules, rules.outer_names.intersection(flags)).hidden(document)


class _Rules:
    def __init__(self, sheets: Sheets) -> None:
        self.all = [
            rule
            for text, applies in sheets
            for rule in display_rules(text)
            if not rule.hides or (applies and not rule.is_nested and _is_plain(rule.selector))
        ]
        self.outer_names = frozenset(name for rule in self.all if rule.hides for name in _outer_names(rule))


class _Cascade:
    """`flags` are classes of the whole page, such as `no-js`. Scripts change them, so they hide nothing."""

    def __init__(self, rules: _Rules, flags: frozenset[str]) -> None:
        self._rules = [rule for rule in rules.all if not rule.hides or flags.isdisjoint(_outer_names(rule))]
        self._hiding = [rule.selector for rule in self._rules if rule.hides]

    def hidden(self, document: Document) -> list[Element]:
        matches = document.select(", ".join(self._hiding)) if self._hiding else []
        undecided = matches = [each for each in matches if not _SHOWS.search(each.attr("style") or "")]
        shown: set[Element] = set()
        for tier in self._tiers if matches else ():
            if decided := set(tier.matcher.filter(undecided)):
                shown.update(() if tier.hides else decided)
                if not (undecided := [each for each in undecided if each not in decided]):
                    break
        return [each for each in matches if each not in shown]

    @cached_property
    def _tiers(self) -> list[_Tier]:
        """The strongest first. A rule that shows counts under any condition: on a wide screen, say."""
        by_subject: dict[str, list[str]] = {}
        for hiding in self._hiding:
            by_subject.setdefault(_subject(hiding), []).append(hiding)
        ranked = []
        for order, rule in enumerate(self._rules):
            if not (selector := _readable(rule.selector)):
                continue
            # An important rule in a layer beats any outside it.
            weight = rule.is_important * (1 + (rule.is_nested and not rule.hides))
            targets = [selector]
            if not rule.hides:  # what it names may be one click away, as with `.panel.open`
                subject = _subject(selector)
                targets += filter(_parses, _NAME.findall(subject))
                targets += by_subject.get(subject, ())
            ranked.append((weight, css_specificity(selector), order, rule.hides, targets))
        return [
            _Tier(hides, Matcher(", ".join({target: None for *_, targets in run for target in targets})))
            for hides, run in groupby(sorted(ranked, reverse=True), lambda each: each[3])
        ]


@lru_cache(maxsize=4)  # a site's pages share their rules
def _rules_of(sheets: Sheets) -> _Rules | None:
    if any("@import" in text for text, _ in sheets):
        return None
    return _Rules(sheets) if any(applies and _HIDES.search(text) for text, applies in sheets) else None


_cascade_of = lru_cache(maxsize=8)(_Cascade)


def _is_plain(selector: str) -> bool:
    return bool(_ONLY_NAMES.fullmatch(selector)) and _parses(selector)


def _readable(selector: str) -> str | None:
    """A state that turbohtml does not know may hold. A pseudo-element is not the element itself."""
    if _PSEUDO_ELEMENT.search(selector):
        return None
    return selector if _parses(selector) else next(filter(_parses, [_without_states(selector)]), None)


def _without_states(selector: str) -> str:
    return _PSEUDO_CLASS.sub(":is(*, :root)", selector)  # matches all, and is as specific


def _parses(selector: str) -> bool:
    try:
        css_specificity(selector)
    except (ValueError, RecursionError):
        return False
    return len(split_selector(selector, _COMBINATORS)) <= _MOST_COMPOUNDS


def _subject(selector: str) -> str:
    return split_selector(selector, _COMBINATORS)[-1]


def _outer_names(rule: DisplayRule) -> list[str]:
    return _NAME.findall(rule.selector.removesuffix(_subject(rule.selector)))
