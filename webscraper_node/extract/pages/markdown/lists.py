"""A page's lists in the shape that Markdown has for them: no empty items, and numbers that count up by one."""

import re
from collections.abc import Collection, Iterable

from turbohtml import Document, Element, Text

from webscraper_node.extract.html.lookup import every
from webscraper_node.extract.pages.cleaning.litter import blocks_without_content, is_blank

_NUMBER = re.compile(r"\s*-?[0-9]{1,8}\s*")


def bare_items(document: Document) -> dict[Element, None]:
    """Those with nothing to put after their bullet: they are empty, or start with another list."""
    items = blocks_without_content(document.select("li"))
    holders = dict.fromkeys(inner.closest("li") for inner in every(document, ("li ul", "li ol")))
    items += [item for item in holders if item and _starts_with_list(item)]
    return dict.fromkeys(items)


def _starts_with_list(item: Element) -> bool:
    for node in item.descendants:
        if (type(node) is Text and not is_blank(node.data)) or (type(node) is Element and node.tag == "img"):
            holder = (node.parent or item).closest("li")
            return holder != item
    return False


def irregular_lists(document: Document, bare: Iterable[Element]) -> list[Element]:
    parents = (item.parent for item in (*bare, *document.select("li[value]")))
    ordered = [parent for parent in parents if type(parent) is Element and parent.tag == "ol"]
    return list(dict.fromkeys(ordered + document.select("ol:is([reversed], [start^='-'])")))


def renumber(ordered: Element, unmarked: Collection[Element]) -> None:
    """Starts a new list wherever the numbers jump, so that each item keeps its own."""
    items = [child for child in ordered if type(child) is Element and child.tag == "li"]
    step = -1 if "reversed" in ordered.attrs else 1
    number = _number(ordered.attr("start"), len(items) if step < 0 else 1) - step
    expected, current = None, ordered
    ordered.attrs.pop("reversed", None)
    for child in list(ordered):
        if type(child) is Element and child.tag == "li":
            number = _number(child.attr("value"), number + step)
            child.attrs.pop("value", None)
            if child not in unmarked:
                if number != expected:
                    if expected is not None:
                        current.insert_after(current := Element("ol"))
                    current.attrs["start"] = str(max(number, 0))
                expected = number + 1
        if current != ordered:
            current.append(child)


def _number(stated: str | None, default: int) -> int:
    return int(stated) if stated and _NUMBER.fullmatch(stated) else default


def unmark(items: Iterable[Element]) -> None:
    """What such an item holds goes under the item before it, or else takes its place."""
    for item in items:
        if item.parent is None:
            continue
        inner = next(item.iter_elements(("ul", "ol")), None)
        before = (
            next((node for node in item.previous_siblings if type(node) is Element), None) if inner else None
        )
        if not inner or (is_blank(item.text) and not item.select_one("img")):
            item.extract()
        elif before and before.tag == "li":
            before.extend(list(item))
            item.extract()
        elif type(outer := item.parent) is Element and outer.tag in ("ul", "ol", "menu") and not before:
            outer.insert_before(item)
            item.tag = "div"
        else:
            item.tag = "div"
