"""Bold, italics and strikethrough that Markdown cannot say become plain text.

CommonMark reads `**` as a mark only in some surroundings: not in `**a.**b`, `**a****b**` or around blocks. There
markdownify would leave stray asterisks.
"""

import re

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.text import BLOCK_TAGS

_KINDS = ("b, strong", "i, em", "s, del, strike")
_BOUNDARIES = BLOCK_TAGS | {"br"}


def drop_unwritable_emphasis(document: Document) -> None:
    for kind in _KINDS:
        for element in document.select(kind):
            is_nested = type(element.parent) is Element and element.parent.closest(kind)
            if is_nested or not _is_writable(element):
                element.tag = "span"
                continue
            for node in element.descendants:
                if type(node) is Text:  # markdownify moves only ordinary spaces outside the marks
                    node.data = re.sub(r"[^\S\n]", " ", node.data)


def _is_writable(element: Element) -> bool:
    text = element.text
    if not text.strip() or next(element.iter_elements(BLOCK_TAGS), None):
        return False
    is_plain = len(element) == 1 and type(element[0]) is Text
    for side, inner, outer_edge in (("previous_sibling", text[0], -1), ("next_sibling", text[-1], 0)):
        neighbour = _neighbour(element, side)
        if neighbour is None or inner.isspace() or (outer := neighbour.text[outer_edge]).isspace():
            continue
        if type(neighbour) is not Text or (outer.isalnum() and not (is_plain and inner.isalnum())):
            return False
    return True


def _neighbour(element: Element, side: str) -> Node | None:
    """What has the nearest text on that side, within the line and the link."""
    node: Node | None = element
    while node is not None:
        sibling: Node | None = getattr(node, side)
        node = sibling or node.parent
        if type(node) is Element and (node.tag in _BOUNDARIES or (not sibling and node.tag == "a")):
            break
        if sibling and type(sibling) in (Element, Text) and sibling.text:
            return sibling
    return None
