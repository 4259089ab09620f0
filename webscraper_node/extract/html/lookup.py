"""Finding elements without walking the page."""

from collections.abc import Iterable
from itertools import chain, islice

from turbohtml import Document, Element, Node


def root_of(document: Document) -> Element:
    return document.root or Element("html")


def has_few_siblings(node: Node, most: int) -> bool:
    """`len(node.parent)` would walk all of them, which is slow if each row of a long list asks."""
    return next(islice(chain(node.previous_siblings, node.next_siblings), most, None), None) is None


def every(root: Node, selectors: Iterable[str]) -> list[Element]:
    """The matches of each selector in turn, so not in page order.

    A `Document` answers a lone selector that ends in an HTML tag name from an index, but walks the tree for a
    list of them. Moving or renaming an element costs it the index: look up first, and change afterwards.
    """
    return list(chain.from_iterable(map(root.select, selectors)))
