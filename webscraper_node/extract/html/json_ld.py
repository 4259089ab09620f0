"""A page's JSON-LD, as sites really write it."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from turbohtml import Document

from webscraper_node.extract.rows.json_path import exact_number, search
from webscraper_node.model.nested import map_strings

Thing = dict[str, Any]

_MAX_REPAIRED_CHARACTERS = 500_000
_DECODER = json.JSONDecoder(parse_float=exact_number, parse_constant=lambda _: None, strict=False)
# What stands before, between and after the values of a script.
_WRAPPING = re.compile(r"(?:[\s;,\ufeff]|/\*|\*/|//|<!\[CDATA\[|\]\]>|<!--|-->)*")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z0-9]{2,30});", re.IGNORECASE)
# Where an offer that lacks a property may state it.
_STATED_ELSEWHERE = {
    "price": ("offers", "priceSpecification", "lowPrice"),
    "priceCurrency": ("offers", "priceSpecification"),
    "availability": ("offers",),
}


def things_of(document: Document) -> list[Thing]:
    """What the page is about, in page order: not the reviews, authors or offers inside those things.

    Read it before the page's scripts are removed.
    """
    things: list[Thing] = []
    for script in document.select("script"):
        if "ld+json" in (script.attr("type") or "").lower():
            with suppress(ValueError, RecursionError):
                things += _things_in(_parse(script.text))
    return things


def types_of(thing: Thing) -> list[str]:
    """Without the vocabulary, as in `Product` for `https://schema.org/Product`."""
    names = (re.split("[/:#]", name)[-1] for name in _as_list(thing.get("@type")) if isinstance(name, str))
    return [name[:1].upper() + name[1:] for name in names]


def values_at(path: str, things: list[Thing]) -> list[Any]:
    """What a JMESPath finds in each thing. It may start with the thing's type."""
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    values: list[Any] = []
    for thing in things:
        types = types_of(thing)
        named = thing | dict.fromkeys([*types, "Product"] if "ProductGroup" in types else types, thing)
        found = search(path, named)
        if found in (None, []):
            with suppress(ValueError):  # a function may not take a set of values
                found = search(path, _Values([named], by_id))
        values += map_strings(_as_list(found), _unescaped)
    return values


class _Values(list[Any]):
    """In JSON-LD a value, a list of values and a reference to one mean the same. JMESPath reads this as each."""

    def __init__(self, values: list[Any], by_id: dict[str, Thing]) -> None:
        super().__init__(values)
        self._by_id = by_id

    def __getitem__(self, index: Any) -> Any:
        return _Values(_as_list(super().__getitem__(index)), self._by_id)

    def get(self, name: str) -> "_Values | None":
        found = [value for holder in self for value in self._property(holder, name)]
        return _Values(found, self._by_id) if found else None

    def _property(self, holder: Any, name: str, may_look_inside: bool = True) -> list[Any]:
        if not isinstance(holder, dict):
            return [holder] if name in ("name", "url") else []  # as in "brand": "Acme"
        holder = self._by_id.get(str(holder.get("@id")), {}) | holder
        own = (values for key, values in holder.items() if key.lower() == name.lower())
        found = [value for values in own for value in _as_list(values) if value not in ("", None)]
        for other in _STATED_ELSEWHERE.get(name, ()) if may_look_inside and not found else ():
            for inner in _as_list(holder.get(other)):
                if not isinstance(inner, dict):
                    found += [inner] if other == "lowPrice" else []
                elif "SalePrice" in str(inner.get("priceType", "SalePrice")):  # else a former price
                    found += self._property(inner, name, may_look_inside=False)
            if found:
                break
        return found


def _parse(text: str) -> list[Any]:
    if text.lstrip().startswith(("{&quot;", "[{&quot;")):
        text = html.unescape(text)
    values: list[Any] = []
    at = 0
    while (at := _WRAPPING.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(text, at)
        except ValueError:
            return [*values, _repaired(text[at:])]
        values.append(value)
    return values


def _repaired(text: str) -> Any:
    """Comments, stray commas and bare quotes are common. What follows the last brace is wrapping, or cut short."""
    import json_repair

    whole = text[: text.rfind("}") + 1]
    return json_repair.loads(whole, skip_json_loads=True) if len(whole) <= _MAX_REPAIRED_CHARACTERS else None


def _things_in(value: Any) -> Iterator[Thing]:
    if isinstance(value, list):
        for item in value:
            yield from _things_in(item)
    elif isinstance(value, dict):
        yield value
        yield from _things_in([value.get("@graph"), value.get("mainEntity"), value.get("hasVariant")])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _unescaped(text: str) -> str:
    """Templates escape text for HTML, and JSON can spell half a surrogate pair, which no file can hold."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).encode(errors="replace").decode()
