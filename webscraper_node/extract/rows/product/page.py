"""A parsed page, read as one product."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from math import exp
from typing import Any

import turbohtml
from turbohtml import Document

from webscraper_node.extract.html.images import source_of
from webscraper_node.extract.html.json_ld import Thing, things_of, types_of
from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.html.text import text_of
from webscraper_node.extract.rows.product.codes import (
    Labels,
    bare_sku,
    ids_in_address,
    is_value,
    marked_skus,
    valid_gtin,
)
from webscraper_node.extract.rows.product.layout import Layout, likeness, path_of, words_of
from webscraper_node.extract.rows.product.pricing import pricing_of
from webscraper_node.extract.rows.product.structured import is_product, statements_of, text_at
from webscraper_node.extract.rows.product.wording import BUY, IN_STOCK, OUT_OF_STOCK, PREORDER

_AVAILABILITY = {
    "in_stock": re.compile(
        r"instock|limitedavailability|onlineonly|instoreonly|madetoorder|^availablefororder"
    ),
    "preorder": re.compile(r"preorder|presale|backorder"),
    "out_of_stock": re.compile(r"outofstock|soldout|discontinued|^oos$"),
}
_GTIN_PROPERTIES = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
_ARTICLE_TYPES = re.compile(r"Article|Posting|Recipe|QAPage")
_LIST_TYPES = ("CollectionPage", "SearchResultsPage", "OfferCatalog")
_HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/(?:index|home|default)(?:\.\w+)?)?")
_PRODUCT_PATH = re.compile(r"/(?:p|dp|pd|ip|itm|items?|produ[ck]t\w{0,2}|produit|prodotto)/.|\d{6}")
_NOTICE = re.compile("|".join(words.pattern for words in (BUY, OUT_OF_STOCK, IN_STOCK)))
_SCORE = re.compile(r"\d{1,3}(?:\.\d+)?")
_OUT_OF_FIVE = re.compile(
    r"(?:Rated )?(\d[.,]\d\d?) ?(?:/|out of|von|sur|su|de|van|z|из) ?5(?:[.,]0)?(?: \D{1,12})?"
)
_SENTENCE = re.compile(r"(?:\w \w.*(?<!\.)[.!]|。)$")
_DESCRIPTIONS = (
    "#description, #tab-description, [id*=product][id*=description i], [class*=product][class*=description i]"
)


def product_confidence(document: Document, url: str) -> float:
    """How sure it is, from 0 to 1, that the page is about one product. From 0.5, it gives a row.

    The page must still have its scripts, and is not changed.
    """
    return ProductPage(document, url).confidence


class ProductPage:
    def __init__(self, document: Document, url: str) -> None:
        self._all_things = things = things_of(document)
        names = [name for thing in things if is_product(thing) and (name := text_at("name", thing))]
        self._layout = layout = Layout(document, url, names)
        self._blocks, loose = statements_of(layout, things)
        self._statements = [*self._blocks, loose]
        self._pricing = pricing_of(layout, self._statements)

    @cached_property
    def confidence(self) -> float:
        layout, shown = self._layout, self._pricing.shown
        types = [name for thing in self._all_things for name in types_of(thing)]
        kind = layout.meta.get("og:type", "").lower()
        offers = [offer for statement in self._statements for offer in statement.offers if offer.price]
        is_range = any("AggregateOffer" in types_of(offer.terms) for offer in offers)
        has_code = any(self._stated("sku", "mpn", "productID", *_GTIN_PROPERTIES))
        path = path_of(layout.url)
        evidence = (
            -3.6
            + 1.8 * bool(self._blocks)
            + (0 if not offers else 0.6 if is_range else 1.9)
            + 1.5 * (has_code or 0 < len({*self._labels.skus}) < 3 or bool(self._labels.gtins))
            + 1.8 * bool(re.search(r"product(?!.group)|item$", kind))
            + 1.4 * bool(_PRODUCT_PATH.search(path))
            + (0 if shown is None else min(max(shown.score, 2), 5) * 0.68)
            + (2.2 if self._can_be_bought else 0.9 * bool(self._notices))
            - 2.0 * any(map(_ARTICLE_TYPES.search, types)) * (not self._can_be_bought)
            - 2.0 * (kind == "product.group" or any(name in _LIST_TYPES for name in types)) * (not has_code)
            - 2.5 * (bool(_HOME.fullmatch(path)) and "?" not in layout.url)
            - 3.0 * (self._is_price_one_of_many and not has_code)
        )
        return 1 / (1 + exp(-evidence))

    def row(self) -> dict[str, Any]:
        return {
            "name": self._name(),
            "price": self._pricing.price,
            "old_price": self._pricing.old_price,
            "currency": self._pricing.currency,
            "availability": self._availability(),
            "sku": _first(map(bare_sku, self._skus())),
            "gtin": _first(map(valid_gtin, chain(self._stated(*_GTIN_PROPERTIES), self._labels.gtins))),
            "brand": _first(chain(self._stated("brand.name", "manufacturer.name"), self._labels.brands)),
            "image": self._image(),
            "description": self._description(),
            "rating": self._rating(),
        }

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self._layout)

    @cached_property
    def _things(self) -> list[Thing]:
        """The variant at this price, if there is just one, and then the product as a whole."""
        things: list[Thing] = []
        for statement in self._statements:
            offers = [
                each for each in statement.offers if each.price == self._pricing.price
            ] or statement.offers
            if len(offers) > 1:
                offers = [each for each in offers if each.keys & {*self._labels.skus[:1]}] or offers
            if len({text_at("sku", *each.things) for each in offers}) == 1:
                things += offers[0].things
            things.append(statement.thing)
        return things

    def _stated(self, *paths: str) -> Iterator[str]:
        return filter(None, (text_at(path, thing) for thing in self._things for path in paths))

    @cached_property
    def _notices(self) -> list[tuple[int, str]]:
        """Short texts of the product's own, about buying and stock."""
        layout = self._layout
        texts = ((at, layout.text(at).lower()) for at in layout.near_title(10, 250))
        return [
            (at, text)
            for at, text in texts
            if len(text) < 50 and _NOTICE.search(text) and layout.is_own(layout.holder(at))
        ]

    @cached_property
    def _can_be_bought(self) -> bool:
        """It has one button for that, or a few; a list has one for each item."""
        buttons = sum(bool(BUY.search(text)) for _, text in self._notices)
        return 0 < (buttons or len(self._layout.cart_controls)) < 6

    @property
    def _is_price_one_of_many(self) -> bool:
        shown = self._pricing.shown
        return shown is not None and self._layout.is_in_list(self._layout.holder(shown.at))

    def _name(self) -> str | None:
        layout = self._layout
        shown = None if layout.title is None else " ".join(text_of(layout.title).split())
        stated = (text_at("name", block.thing) for block in self._blocks)
        name = " ".join((_first([*stated, shown, *layout.headlines]) or "").split())
        has_shop_name = shown and name.startswith((f"{shown} | ", f"{shown} — "))
        return shown if has_shop_name else name or None

    def _skus(self) -> Iterator[str]:
        """Structured data often has an internal number, where the page prints the one that people order by."""
        stated = [bare_sku(each) for each in self._stated("sku") if is_value(each)]
        if any(each.is_named_by_address for each in self._statements) or {*stated} & {*self._labels.skus}:
            yield from stated
        yield from sorted(self._labels.skus, key=lambda code: code not in self._layout.url)
        yield from (each for each in stated if " " not in each)  # with spaces, it is often the model's name
        yield from (re.sub(r"^\w+:", "", each) for each in self._stated("productID"))
        yield from marked_skus(self._layout)
        yield from ids_in_address(self._layout)
        yield from stated
        yield from self._labels.vague_skus
        yield from self._stated("productGroupID")

    def _availability(self) -> str | None:
        for statement in self._statements:
            texts = [text_at("availability", *offer.things) or "" for offer in statement.offers]
            for state, pattern in _AVAILABILITY.items():  # it can be had if any variant can
                if any(pattern.search(re.sub("[^a-z]", "", text.lower())) for text in texts):
                    return state
        states = []
        for at, text in self._notices:
            holder = self._layout.holder(at)
            if holder.closest("label, [role=radio], [role=option]") is not None:  # about one size or colour
                continue
            if OUT_OF_STOCK.search(text):
                states.append("out_of_stock")
            elif PREORDER.search(text):
                states.append("preorder")
            elif holder.closest("[disabled]") is None and not re.search("back in|when|notify", text):
                states.append("in_stock")
        # Themes keep a "Sold out" badge in every page, for a style sheet to show.
        return next((state for state in ("preorder", "in_stock", "out_of_stock") if state in states), None)

    def _image(self) -> str | None:
        layout = self._layout
        name = words_of(self._name() or "")
        pictured = (
            source_of(image)
            for image in layout.document.select("img")
            if likeness(words_of(image.attr("alt") or ""), name) > 0.7 and not layout.is_foreign(image)
        )
        sources = chain(
            self._stated("image.url", "image.contentUrl"), [layout.meta.get("og:image")], pictured
        )
        urls = (layout.resolver[source] for source in sources if source)
        return _first(url for url in urls if url.startswith("http"))

    def _description(self) -> str | None:
        layout = self._layout
        if stated := _first(self._stated("description")):
            if re.search(r"</\w+>|<br", stated):
                page = turbohtml.parse(stated)
                page.remove("script, style")
                return text_of(root_of(page)) or None
            return stated
        shown = (
            text_of(each)
            for each in layout.document.select(_DESCRIPTIONS)[:10]
            if not (
                layout.is_foreign(each)
                or layout.holds_title(each)
                or each.select_one("script, style") is not None
            )
        )
        summaries = map(layout.meta.get, ("og:description", "description"))
        # A short text may be only the label of a tab.
        return _first(chain((text for text in shown if len(text) > 30 or _SENTENCE.search(text)), summaries))

    def _rating(self) -> float | None:
        """Out of 5, whichever scale the shop uses."""
        paths = ("aggregateRating.ratingValue", "aggregateRating.bestRating")
        stated = ([text_at(path, thing) for path in paths] for thing in self._things)
        for value, best in chain(stated, self._shown_ratings()):
            numbers = [each.replace(",", ".") for each in (value or "", best or "5")]
            if all(map(_SCORE.fullmatch, numbers)) and 0 < float(numbers[0]) <= float(numbers[1]):
                return round(float(numbers[0]) * 5 / float(numbers[1]), 2)
        return None

    def _shown_ratings(self) -> Iterator[list[str | None]]:
        """Only beside the title: further down are those of single reviews."""
        layout = self._layout
        for at in layout.near_title(5, 25):
            if (found := _OUT_OF_FIVE.fullmatch(layout.text(at))) and layout.is_own(layout.holder(at)):
                yield [found[1], "5"]


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(is_value, texts), None)
