"""A page to point at: a copy without scripts, and the selectors that a click on it proposes."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from turbohtml import Element, Node

from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.rows.fields import select
from webscraper_node.model.values import Response

_POLICY = "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:"
_ACTIVE = "script, iframe, frame, object, embed, base, meta, source, link:not([rel~=stylesheet i])"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
# Names that a build tool made up, that state a position, or that only style.
_FICKLE = re.compile(
    r"\d|^(css|sc|js|is|has|col|text|bg|flex|[mp][trblxy]?)-|^(active|selected|odd|even|first|last)$"
)
_MAX_STYLESHEETS, _MAX_IMAGES = 12, 40


class ShownPage:
    """Elements are known by their number in the page, which the copy carries as `data-n`."""

    def __init__(self, response: Response) -> None:
        self._response = response
        self._document = parse_html(response)
        self._elements = self._document.select("*")
        self._numbers = {element: number for number, element in enumerate(self._elements)}
        self._resolver = Resolver(self._document, response.final_url)

    def assets(self) -> list[str]:
        """The stylesheets and images that make it look as it does."""
        sheets = map(self._address, self._document.select("link[rel~=stylesheet i]"))
        images = map(self._address, self._document.select("img"))
        return [
            url
            for urls, limit in ((sheets, _MAX_STYLESHEETS), (images, _MAX_IMAGES))
            for url in islice(dict.fromkeys(url for url in urls if url.startswith("http")), limit)
        ]

    def inert_copy(self, assets: Mapping[str, Response]) -> str:
        copy = parse_html(self._response)
        for number, element in enumerate(copy.select("*")):
            attributes = element.attrs
            if element.tag in ("img", "link") and (asset := assets.get(self._address(element))):
                media_type = re.sub(r"[^\w/+.-]", "", asset.media_type)
                inline = f"data:{media_type};base64,{b64encode(asset.body).decode()}"
                attributes["src" if element.tag == "img" else "href"] = inline
            elif element.tag == "link":
                attributes["href"] = "data:text/css,"
            elif element.tag == "img" and not (element.attr("src") or "").startswith("data:"):
                attributes["src"] = "data:,"
            elif element.tag == "a" and "href" in attributes:
                attributes["href"] = "#"
            for name in list(attributes):
                if name.startswith("on") or name in (
                    "srcset",
                    "integrity",
                    "crossorigin",
                    "autofocus",
                    "action",
                ):
                    del attributes[name]
            attributes["data-n"] = str(number)
        for element in reversed(copy.select(_ACTIVE)):
            element.decompose()
        policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        return f"<!doctype html>{policy}{copy.root.html if copy.root else ''}"

    def element(self, number: int) -> Element:
        return self._elements[number]

    def number(self, element: Element) -> int:
        return self._numbers[element]

    def matches(self, selector: str, rows: str | None = None) -> list[Element]:
        """With `rows`, the first match in each. A selector that is not valid matches nothing."""
        with suppress(ValueError, TypeError):
            if rows:
                found = (_in_row(row, selector) for row in self.matches(rows))
                return [element for element in found if element is not None]
            return [each for each in select(self._document, selector) if isinstance(each, Element)]
        return []

    def selector_for_all_like(self, element: Element) -> str:
        own = _signature(element)
        if "." in own or not (identity := _identity(element)):
            return (
                f"{_signature(parent)} > {own}"
                if own in ("div", "span") and (parent := _parent(element))
                else own
            )
        return identity

    def repeating_row(self, element: Element) -> str | None:
        """A selector for the card, item or table row that holds the element, if it has siblings like it."""
        best: tuple[int, Element] | None = None
        for row in (*_ancestors(element), element):
            if (
                row.tag in ("td", "th", "body", "html")
                or (row == element and best)
                or not (parent := _parent(row))
            ):
                continue
            inner = _path(element, row)
            alike = [
                each for each in _children(parent) if each.matches(_signature(row)) and _in_row(each, inner)
            ]
            if len(alike) > (best[0] if best else 1):
                best = len(alike), row
        if best is None:
            return None
        row, own = best[1], _signature(best[1])
        if row.tag == "tr":
            own += ":has(> td)"
        parent = _parent(row)
        if parent is None or "." in own or all(_parent(each) == parent for each in self.matches(own)):
            return own
        return f"{_path(parent, self._document, is_only=True)} > {own}"

    def selector_in_row(self, element: Element, rows: str | None) -> str | None:
        """None if the element is in none of the rows."""
        if not rows:
            return _path(element, self._document)
        every = set(self.matches(rows))
        row = next((each for each in (element, *_ancestors(element)) if each in every), None)
        return None if row is None else _path(element, row)

    def _address(self, element: Element) -> str:
        reference = element.attr("href") or element.attr("data-src") or element.attr("src")
        return self._resolver[reference.strip()] if reference else ""


def column_name(element: Element) -> str:
    if element.tag == "td" and (table := element.closest("table")) and (row := _parent(element)):
        position, headings = _children(row).index(element), table.select("th")
        if position < len(headings) and (heading := re.sub(r"\W+", "_", headings[position].text).strip("_")):
            return heading.lower()[:40]
    if name := element.attr("itemprop") or next(reversed(_classes(element)), None):
        return re.sub(r"\W+", "_", name.rpartition("__")[2]).lower()
    by_tag = {"a": "name", "img": "image", "time": "date"}
    return "title" if re.fullmatch(r"h\d", element.tag) else by_tag.get(element.tag, "text")


def _in_row(row: Element, selector: str) -> Element | None:
    found = [each for each in select(row, selector) if isinstance(each, Element)]
    return found[0] if found else row if _matches(row, selector) else None


def _matches(element: Element, selector: str) -> bool:
    with suppress(ValueError):  # it is XPath
        return element.matches(selector)
    return False


def _path(element: Element, scope: Node, is_only: bool = False) -> str:
    """The shortest selector whose first match in `scope`, or whose only one, is the element."""
    if element == scope:
        return _signature(element)
    loose: list[str] = []
    exact: list[str] = []
    for step in (element, *_ancestors(element)):
        if step == scope:
            break
        own = (None if isinstance(scope, Element) else _identity(step)) or _signature(step)
        siblings = _children(parent) if (parent := _parent(step)) else [step]
        same_tag = [each for each in siblings if each.tag == step.tag]
        is_one_of_several = sum(each.matches(own) for each in same_tag) > 1
        loose.insert(0, own)
        exact.insert(0, f"{own}:nth-of-type({same_tag.index(step) + 1})" if is_one_of_several else own)
        for selector in (" > ".join(loose), " > ".join(exact)):
            if scope.select(selector)[: 2 if is_only else 1] == [element]:
                return selector
    return " > ".join([":scope", *exact] if isinstance(scope, Element) else exact)


def _signature(element: Element) -> str:
    return ".".join([element.tag if _NAME.fullmatch(element.tag) else "*", *_classes(element)[:1]])


def _identity(element: Element) -> str | None:
    name = element.attr("id") or ""
    return f"#{name}" if _NAME.fullmatch(name) and not _FICKLE.search(name) else None


def _classes(element: Element) -> list[str]:
    names = (element.attr("class") or "").split()
    return [name for name in names if _NAME.fullmatch(name) and not _FICKLE.search(name)]


def _parent(element: Element) -> Element | None:
    return element.parent if isinstance(element.parent, Element) else None


def _ancestors(element: Element) -> Iterator[Element]:
    parent = _parent(element)
    while parent is not None:
        yield parent
        parent = _parent(parent)


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]
