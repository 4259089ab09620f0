"""What a page states for machines about its own product: JSON-LD, microdata, RDFa and Open Graph."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from turbohtml import Element

from webscraper_node.extract.html.images import source_of
from webscraper_node.extract.html.json_ld import Thing, types_of, values_at
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.html.values.replaced import is_struck
from webscraper_node.extract.rows.product.layout import Layout, likeness, path_of, words_of
from webscraper_node.extract.rows.product.money import stated_amount, stated_currency

_PRODUCT_TYPES = frozenset(("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts"))
_PRODUCT_IF_OFFERED = frozenset(("Book", "Car", "Vehicle", "VideoGame", "MusicAlbum", "Movie"))
_SCOPE = "[itemscope], [typeof]"
_READ_PROPERTY = re.compile(
    r"name|url|offers|hasVariant|(?:low)?price(?:Currency|Specification|Type)?|availability|sku|productID|gtin\d*|"
    r"isbn|brand|image|description|aggregateRating|ratingValue|bestRating",
    re.IGNORECASE,
)
_OPEN_GRAPH = {
    "price": ("product:sale_price:amount", "product:price:amount", "og:price:amount", "product:price"),
    "priceCurrency": ("product:price:currency", "og:price:currency"),
    "availability": ("product:availability", "og:availability"),
    "sku": ("product:retailer_item_id", "product:sku"),
    "gtin": ("product:ean", "product:upc", "product:gtin", "og:upc"),
    "brand": ("product:brand", "og:brand"),
}
_CHOSEN = "input[name=id], input[name*=variant i], input[name=variation_id], input[checked], option[selected]"
_HOLDS_TITLE = "@holdsTitle"  # our own mark on a microdata item
_MAX_OFFERS = 300


def is_product(thing: Thing) -> bool:
    types = types_of(thing)
    return not _PRODUCT_TYPES.isdisjoint(types) or (
        "offers" in thing and not _PRODUCT_IF_OFFERED.isdisjoint(types)
    )


def text_at(path: str, *things: Thing) -> str | None:
    """The first value that is a text or a number."""
    for thing in things:
        for value in (
            values_at(path, [thing]) if path.partition(".")[0].lower() in map(str.lower, thing) else ()
        ):
            if not isinstance(value, dict | list | bool) and (text := str(value).strip()):
                return text
    return None


class Offer:
    """One way to buy the product: an offer, with the variant that it is for."""

    def __init__(self, terms: Thing, *owners: Thing) -> None:
        self.terms = terms
        self.things = (terms, *owners)  # the most particular first

    @cached_property
    def currency(self) -> str | None:
        text = text_at("priceCurrency", *self.things) or text_at(
            "priceSpecification.priceCurrency", self.terms
        )
        return stated_currency(text or "")

    @cached_property
    def price(self) -> Decimal | None:
        plain = [each for each in self._specifications if "Sale" in str(each.get("priceType", "Sale"))]
        texts = (text_at("price", self.terms, *plain), text_at("lowPrice", self.terms))
        return next(filter(None, (stated_amount(text, self.currency) for text in texts if text)), None)

    @property
    def states_zero(self) -> bool:
        return bool(re.fullmatch(r"0+(?:[.,]0+)?", text_at("price", self.terms) or ""))

    @property
    def old_price(self) -> Decimal | None:
        former = [
            each for each in self._specifications if re.search("List|Strike", str(each.get("priceType")))
        ]
        return stated_amount(text_at("price", *former), self.currency)

    @property
    def _specifications(self) -> list[Thing]:
        """Without prices by weight, for members, or by the month."""
        others = ("referenceQuantity", "validForMemberTier", "billingDuration", "billingIncrement")
        return [
            each for each in _things(self.terms.get("priceSpecification")) if each.keys().isdisjoint(others)
        ]

    @cached_property
    def url(self) -> str:
        return text_at("url", *self.things) or ""

    @cached_property
    def keys(self) -> set[str]:
        """What an address or a form would name it by."""
        return {*_query_values(self.url), *filter(None, [text_at("sku", *self.things)])}


class Statement:
    """What one block of structured data says about the product."""

    def __init__(self, thing: Thing, layout: Layout, by_id: dict[str, Thing]) -> None:
        self.thing = thing = _linked(thing, by_id)
        variants = [_linked(each, by_id) for each in _things(thing.get("hasVariant"))[:_MAX_OFFERS]]
        offers = [offer for variant in variants for offer in _offers(variant)] or list(_offers(thing))
        self.offers = offers = offers[:_MAX_OFFERS]
        self.is_named_by_address = False
        if len(offers) > 1:
            here = [each for each in offers if path_of(layout.resolver[each.url]) in layout.paths] or offers
            named = _matching(here, _address_values(layout.url))
            self.is_named_by_address = len(named) < len(here)
            self.offers = _matching(named, _form_values(layout))

    @property
    def sole_offer(self) -> Offer | None:
        """Any that has a price, if they all have the same."""
        priced = [offer for offer in self.offers if offer.price]
        return priced[0] if len({(offer.price, offer.currency) for offer in priced}) == 1 else None


def statements_of(layout: Layout, things: list[Thing]) -> tuple[list[Statement], Statement]:
    """Those of blocks that are about the page's own product, the surest first, and that of loose properties."""
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    variants = {id(each) for thing in things for each in _things(thing.get("hasVariant"))}
    products = [thing for thing in things if is_product(thing) and id(thing) not in variants]
    marked, loose = _marked_up(layout)
    own = [*_own(products, layout), *_own(marked, layout)]
    for name, tags in _OPEN_GRAPH.items():
        if value := next(filter(None, map(layout.meta.get, tags)), None):
            loose[name] = value
    return [Statement(thing, layout, by_id) for thing in own], Statement(loose, layout, {})


def _own(products: list[Thing], layout: Layout) -> list[Thing]:
    """The product that the page is named after. Blocks with one name and their own offers are its variants."""
    titles = [*map(words_of, layout.headlines), words_of("" if layout.title is None else layout.title.text)]

    def fit(thing: Thing) -> float:
        name = text_at("name", thing)
        url = text_at("url", thing) or text_at("offers.url", thing)
        score = max(likeness(words_of(name), title) for title in titles) if name and any(titles) else 0.4
        if url and path_of(layout.resolver[url]) in layout.paths:
            score += 0.5
        elif url:  # with a word of its own too, it is another product, such as this one's lid
            score -= 0.6 if words_of(name or "").difference(*titles) else 0.25
        return score + bool(thing.get(_HOLDS_TITLE))

    scored = [(fit(thing), thing) for thing in products[:_MAX_OFFERS]]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, {}))
    if score < (0.3 if len(products) == 1 else 0.5):
        return []
    name = text_at("name", best)
    same = [best, *(each for _, each in scored if each is not best and text_at("name", each) == name)]
    offered = [each for each in same if "offers" in each]
    if len(offered) > 1 and not any("hasVariant" in each for each in same):
        group = {key: value for key, value in best.items() if not key.startswith(("sku", "gtin"))}
        return [group | {"hasVariant": offered}, *(each for each in same if "offers" not in each)]
    return same


def _marked_up(layout: Layout) -> tuple[list[Thing], Thing]:
    """Microdata and RDFa in the shape of JSON-LD: the products, and the properties that belong to none.

    turbohtml reads both, but does not say where a value stands, which is what tells a related product.
    """
    things: dict[Element | None, Thing] = {None: {}}

    def thing_of(scope: Element | None) -> Thing:
        if scope is not None and scope not in things:
            types = (scope.attr("itemtype") or scope.attr("typeof") or "").split()
            things[scope] = {"@type": types, _HOLDS_TITLE: layout.holds_title(scope)}
        return things[scope]

    nested = set()
    for element in layout.document.select("[itemprop], [typeof] [property]"):
        stated = (element.attr("itemprop") or element.attr("property") or "").split()
        names = [name for each in stated if _READ_PROPERTY.fullmatch(name := re.split("[/:]", each)[-1])]
        is_scope = "itemscope" in element.attrs or "typeof" in element.attrs
        if is_scope and not any(name.startswith(("mainEntity", "about")) for name in stated):
            nested.add(element)
        if not names or stated[0].startswith("og:") or layout.is_foreign(element):
            continue
        if "price" in names and (is_struck(element) or element.closest("del, s, strike") is not None):
            continue
        parent = element.parent
        owner = thing_of(parent.closest(_SCOPE) if type(parent) is Element else None)
        for name in names:
            owner.setdefault(name, []).append(thing_of(element) if is_scope else _value(element, name))
    scopes = [
        scope for scope in things if scope is not None and (scope not in nested or layout.holds_title(scope))
    ]
    loose = {
        name: things[None][name] for name in ("sku", "productID", "availability") if name in things[None]
    }
    offers = [thing for scope in scopes if "Offer" in types_of(thing := things[scope])]
    return [things[scope] for scope in scopes if is_product(things[scope])], loose | (
        offers[0] if len(offers) == 1 else {}
    )


def _value(element: Element, name: str) -> str:
    if element.tag == "img" and name == "image":
        return source_of(element)
    attributes = ("content", "href", "resource") if name in ("url", "image", "availability") else ("content",)
    return next(filter(None, map(element.attr, (*attributes, "value"))), None) or value_text(element)


def _offers(product: Thing) -> Iterator[Offer]:
    offers = _things(product.get("offers") or product.get("Offers"))
    for offer in offers:
        inner = _things(offer.get("offers"))
        for each in inner or [offer]:
            yield Offer(each, *_things(each.get("itemOffered")), *([offer] if inner else []), product)
    if not offers:
        yield Offer(product)


def _matching(offers: list[Offer], values: set[str]) -> list[Offer]:
    most = max(len(offer.keys & values) for offer in offers)
    return [offer for offer in offers if len(offer.keys & values) == most]


def _address_values(url: str) -> set[str]:
    return {*_query_values(url), *re.split(r"[/.#]", url.partition("?")[0].split("/", 3)[-1])}


def _form_values(layout: Layout) -> set[str]:
    """Short ones are quantities."""
    chosen = (each for each in layout.document.select(_CHOSEN)[:50] if not layout.is_foreign(each))
    return {value for each in chosen if len(value := each.attr("value") or "") > 2}


def _query_values(url: str) -> list[str]:
    return [value for _, value in parse_qsl(url.partition("#")[0].partition("?")[2])]


def _things(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _linked(thing: Thing, by_id: dict[str, Thing]) -> Thing:
    """With what its references stand for."""
    linked = dict(thing)
    for name in ("offers", "brand", "image", "aggregateRating", "hasVariant"):
        if parts := _things(thing.get(name)):
            linked[name] = [by_id.get(str(each.get("@id")), {}) | each for each in parts]
    return linked
