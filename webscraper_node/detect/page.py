"""A parsed page, with what detection asks of each element worked out once."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from turbohtml import Element, Text

from webscraper_node.detect.money import has_sign
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.html.values.reading import value_text
from webscraper_node.extract.html.visibility import remove_invisible
from webscraper_node.extract.rows.fields import select
from webscraper_node.model.values import Response

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_SHAPE_BITS = 1021
_LEADS_NOWHERE = re.compile(r"\s*(?:#(?![/!])|javascript:|mailto:|tel:|$)", re.IGNORECASE)
_HAS_DIGIT = re.compile(r"\d").search


@dataclass(eq=False, slots=True, repr=False)
class Part:
    """An element. The counts are of what a reader sees in it, at any depth."""

    page: "Page"
    element: Element  # in the page as it came, which is what selectors run on
    visible: Element  # in a copy without hidden parts, which is what values are read from
    number: int  # in page order
    tag: str
    classes: tuple[str, ...]
    parent: "Part | None"
    is_shown: bool
    last: int = 0  # the number of its last descendant
    children: list["Part"] = field(default_factory=list)  # those that are shown
    own_text: str = ""
    letters: int = 0
    link_letters: int = 0
    item_letters: int = 0  # in the items of lists below it
    images: int = 0
    headings: int = 0
    titles: int = 0  # headings that are links
    links: int = 0
    signs: int = 0  # of a currency
    link: "Part | None" = None  # the one with the most text
    shape: int = 0  # a bit for each kind of element
    text_hash: int = 0
    _text: str | None = None

    @property
    def text(self) -> str:
        """As a field gives it."""
        if self._text is None:
            self._text = value_text(self.visible).strip()
        return self._text

    @property
    def own_bit(self) -> int:
        """What it adds to the shape of its ancestors."""
        return _bit(self.tag, "".join(self.classes[:1]))

    def attr(self, name: str) -> str:
        return (self.element.attr(name) or "").strip()

    def inside(self) -> list["Part"]:
        """Itself and its descendants, as far as they are shown."""
        return [each for each in self.page.parts[self.number : self.last + 1] if each.is_shown]

    def holds(self, other: "Part") -> bool:
        return self.number <= other.number <= self.last

    def lineage(self, top: "Part | None" = None) -> Iterator["Part"]:
        """Itself and its ancestors, up to but without `top`."""
        part: Part | None = self
        while part is not None and part is not top:
            yield part
            part = part.parent


class Page:
    """An HTML response, ready for detection. Build it once and pass it to each function."""

    def __init__(self, response: Response) -> None:
        self.response = response._replace(document=None)
        self.document, copy = parse_html(self.response), parse_html(self.response)
        self.resolver = Resolver(self.document, response.final_url)
        pairs = list(zip(self.document.select("*"), copy.select("*"), strict=True))
        remove_invisible(copy)
        shown = set(copy.select("body, body *:not(svg *)"))
        self._parts: dict[object, Part] = {}
        for number, (element, visible) in enumerate(pairs):
            classes = tuple((element.attr("class") or "").split())
            parent = self._parts.get(element.parent)
            part = Part(
                self, element, visible, number, element.tag, classes, parent, visible in shown, number
            )
            self._parts[element] = part
            if parent and part.is_shown:
                parent.children.append(part)
        self.parts = list(self._parts.values())  # numbered as `document.select("*")` gives them
        self.root = self.parts[0]
        for part in reversed(self.parts):
            if part.parent:
                part.parent.last = max(part.parent.last, part.last)
            if part.is_shown or part is self.root:
                _measure(part)

    @cached_property
    def shown(self) -> list[Part]:
        return [part for part in self.parts if part.is_shown]

    @cached_property
    def heading(self) -> Part | None:
        return next((part for part in self.shown if part.tag == "h1" and part.letters), None)

    def part(self, element: Element) -> Part:
        return self._parts[element]

    def select(self, selector: str) -> list[Part]:
        return [self._parts[e] for e in select(self.document, selector) if e in self._parts]

    def rows(self, selector: str | None) -> list[Part]:
        """What a run takes for its rows."""
        found = self.select(selector) if selector else [self.root]
        return [part for part in found if part.is_shown] or found


def _measure(part: Part) -> None:
    """Its children have been measured."""
    part.own_text = own = " ".join("".join([n.data for n in part.visible if type(n) is Text]).split())
    part.letters = len(own)
    part.signs = int(0 < len(own) < 60 and bool(has_sign(own)) and (len(own) < 5 or bool(_HAS_DIGIT(own))))
    part.images, part.headings = int(part.tag == "img"), int(part.tag in HEADINGS)
    part.text_hash = zlib.crc32(own.encode(errors="replace"))
    for child in part.children:
        part.letters += child.letters
        part.link_letters += child.link_letters
        part.item_letters += child.letters if child.tag == "li" else child.item_letters
        part.images += child.images
        part.headings += child.headings
        part.titles += child.titles
        part.links += child.links
        part.signs += child.signs
        part.text_hash += child.text_hash
        part.shape |= child.shape | _bit(child.tag, "") | child.own_bit
        if child.link and (not part.link or child.link.letters > part.link.letters):
            part.link = child.link
    if part.tag == "a" and not _LEADS_NOWHERE.match(part.attr("href")):
        part.link, part.link_letters = part, part.letters
        part.links += 1
    if part.headings and part.link and (part.link is part or part.tag in HEADINGS):
        part.titles = 1


@lru_cache(4096)
def _bit(tag: str, name: str) -> int:
    kind = re.sub(r"[-_]\d+$", "", f"{tag}.{name}")
    return 1 << zlib.crc32(kind.encode(errors="replace")) % _SHAPE_BITS
