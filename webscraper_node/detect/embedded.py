"""Settings that read the rows from the JSON inside a page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from turbohtml import Document, Element

from webscraper_node.detect.apis import MAX_COMPARED, MAX_READINGS
from webscraper_node.detect.apis_rows import Rows, find_rows
from webscraper_node.detect.apis_shown import ShownText
from webscraper_node.extract.rows.embedded_json import embedded_rows, json_in

_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_GENERATED = re.compile(r"\d{3}|\d[a-z]+\d", re.IGNORECASE)
_FIRST_KEY = re.compile(r'(?:values\()?"?([\w$@]+)')
_MAX_CHECKED = 12


class EmbeddedReading(NamedTuple):
    output: dict[str, Any]  # a node's `output`
    rows: list[Any]
    is_shown: bool  # they are in the given text; if not, only their shape speaks for them


class _Holder(NamedTuple):
    element: Element
    attribute: str | None  # None for a script's text
    value: Any


def find_embedded(document: Document, shown_text: str = "") -> list[EmbeddedReading]:
    """Best first: the lists that the page shows, and then the others, by their shape.

    `document` is the page as it was sent. `shown_text` is best taken from the rendered page.
    """
    text = ShownText(shown_text)
    ranked = []
    for holder in _holders_in(document):
        for rows in find_rows(holder.value)[:MAX_COMPARED]:
            if len(rows.items) >= 2 and isinstance(rows.items[0], dict):
                shown = text.of(rows.items)
                evidence = shown.characters * rows.weight**0.5 if shown.is_most_of(rows.items) else 0
                ranked.append(((evidence, rows.score), holder, rows))
    ranked.sort(key=lambda each: each[0], reverse=True)
    readings = []
    for (evidence, _), holder, rows in ranked[:_MAX_CHECKED]:
        if selector := next(
            (each for each in _selectors(holder, rows) if _gives(document, each, rows)), None
        ):
            output = {"format": "json", "embedded": selector} | ({"rows": rows.path} if rows.path else {})
            readings.append(EmbeddedReading(output, rows.items, evidence > 0))
        if len(readings) == MAX_READINGS:
            break
    return readings


def _holders_in(document: Document) -> Iterator[_Holder]:
    for script in document.select("script"):
        with suppress(ValueError):
            yield _Holder(script, None, json_in(script.text))
    cards: defaultdict[tuple[str, str], list[_Holder]] = defaultdict(list)
    for element in document.select("*"):
        for name, text in element.attrs.items():
            if isinstance(text, str) and text.startswith(('{"', '[{"', "{ ", "{\n", "[ ", "[\n")):
                with suppress(ValueError):
                    cards[element.tag, name].append(_Holder(element, name, json_in(text)))
    for holders in cards.values():
        yield from holders
        values = [holder.value for holder in holders]
        is_in_menus = any(holder.element.closest("nav, body > header, footer") for holder in holders)
        if len(values) >= 3 and not is_in_menus and _are_distinct(values):  # each row has its own record
            yield holders[0]._replace(value=values)


def _are_distinct(values: list[Any]) -> bool:
    return len(set(map(repr, values))) > 0.8 * len(values)


def _selectors(holder: _Holder, rows: Rows) -> Iterator[str]:
    """The plainest first."""
    element, attribute = holder.element, holder.attribute
    own_id = element.attr("id") or ""
    has_id = _NAME.fullmatch(own_id) and not _GENERATED.search(own_id)
    if attribute:
        if _NAME.fullmatch(attribute) and _NAME.fullmatch(element.tag):
            yield f"//{element.tag}/@{attribute}"
            yield from [f"//*[@id='{own_id}']/@{attribute}"] if has_id else []
        elif re.fullmatch(r"[\w:.-]+", attribute):
            yield f"//@*[name()='{attribute}']"
        return
    if has_id:
        yield f"script#{own_id}"
    kind = element.attr("type") or ""
    is_data = re.fullmatch(r"[\w/+-]*json", kind)
    scripts = f"//script[@type='{kind}']" if is_data else "//script"
    own_type = holder.value.get("@type") if isinstance(holder.value, dict) else None
    if isinstance(own_type, str) and own_type.isalnum():
        yield f"""{scripts}[contains(., '"{own_type}"')]"""
    if is_data:
        yield f'script[type="{kind}"]'
        yield from (
            f"script[{name}]" for name in element.attrs if name.startswith("data-") and _NAME.fullmatch(name)
        )
    if key := _FIRST_KEY.match(rows.path or ""):
        yield from (f"{scripts}[contains(., '{key[1]}{after}')]" for after in ("", " =", "="))


def _gives(document: Document, selector: str, rows: Rows) -> bool:
    try:
        return embedded_rows(document, selector, rows.path) == rows.items
    except ValueError:
        return False
