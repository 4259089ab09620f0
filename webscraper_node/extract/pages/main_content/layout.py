"""A page as runs of text, and the boxes that hold them. A box holds a range of runs."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from turbohtml import Element, Node, Text

from webscraper_node.extract.html.text import BLOCK_TAGS

_BLOCKS = ", ".join(sorted(BLOCK_TAGS))
_BLOCK_IN_INLINE = f":not({_BLOCKS}) > :is({_BLOCKS})"
_MAY_BE_WHOLE = frozenset(("pre", "table", "nav", "footer"))
_MAX_NAMES_LENGTH = 300
_NAMING = (
    "role",
    "itemprop",
    "data-testid",
    "data-test",
    "data-component",
    "data-section-type",
)
_STATES = {"aria-hidden": "unseen", "aria-modal": "modal"}
_DESCRIBED = ", ".join(f"[{name}]" for name in (*_NAMING, *_STATES, "aria-label"))
_LANDMARKS = {
    "main": "main",
    "navigation": "nav",
    "search": "nav",
    "banner": "header",
    "complementary": "aside",
    "contentinfo": "footer",
}
_PAGE_TURNS = (
    "a:is([accesskey=n i], [accesskey=p i], [rel~=next i], [rel~=prev i], [rel~=up i], [rel=index i])"
)
_MAX_PAGER_ROWS, _MAX_PAGER_LENGTH = 2, 400


@dataclass(slots=True)
class Box:
    element: Element
    tag: str  # or that of the landmark whose role it has
    parent: int  # the root is its own
    names: str  # its class, and what other attributes call it
    id: str  # and its label. Both may name its subject, and not its kind
    start: int
    end: int = 0
    next_box: int = 0  # the first that is not inside it


class TextSpan(NamedTuple):
    box: int
    nodes: list[Node]
    text: str
    linked: int  # how many of its characters are in links


class Layout:
    """Code, data tables, menus and footers are one run each, so that they stay or go whole."""

    def __init__(self, root: Element) -> None:
        self.boxes: list[Box] = []  # each before those in it
        self.runs: list[TextSpan] = []
        self._holders: set[Node] = set()  # inline elements round blocks, such as a card's link
        for block in root.select(_BLOCK_IN_INLINE):
            for holder in block.ancestors:
                if type(holder) is not Element or holder.tag in BLOCK_TAGS or holder in self._holders:
                    break
                self._holders.add(holder)
        self._described = set(root.select(_DESCRIBED))
        self._landmarks = dict.fromkeys(_pagers_in(root), "nav") | {
            element: tag for element in self._described if (tag := _LANDMARKS.get(element.attr("role") or ""))
        }
        self._landmarks |= dict.fromkeys(root.select("blockquote footer"), "p")  # names who is quoted
        self._add_box(root, root.tag, 0, False)
        self._indexes: dict[Node, int] = {box.element: index for index, box in enumerate(self.boxes)}

    def index_of(self, element: Element) -> int:
        """Of the element's box, or of the nearest one around it."""
        if element in self._indexes:
            return self._indexes[element]
        return next((self._indexes[holder] for holder in element.ancestors if holder in self._indexes), 0)

    def _add_box(self, element: Element, tag: str, parent: int, is_link: bool) -> None:
        index, attr = len(self.boxes), element.attr
        names, id_ = (attr("class") or "")[:_MAX_NAMES_LENGTH], attr("id") or ""
        if element in self._described:
            names = " ".join([names, *_descriptions_of(element)])[: 2 * _MAX_NAMES_LENGTH]
            id_ = f"{id_} {attr('aria-label') or ''}".strip()
        if "-" in tag:
            names = f"{names} {tag}"
        box = Box(
            element, self._landmarks.get(element, tag), parent, names, id_[:_MAX_NAMES_LENGTH], len(self.runs)
        )
        self.boxes.append(box)
        if box.tag in _MAY_BE_WHOLE and _is_whole(box):
            self._add_run(index, [element], is_link, " ".join(element.strings))
        else:
            nodes: list[Node] = []
            for child in element:
                if type(child) is Text:
                    if nodes or not child.data.isspace():
                        nodes.append(child)
                elif type(child) is Element:
                    if (inner := child.tag) in BLOCK_TAGS or child in self._holders:
                        if nodes:
                            self._add_run(index, nodes, is_link)
                            nodes = []
                        self._add_box(
                            child, inner, index, is_link or (inner == "a" and "href" in child.attrs)
                        )
                    else:
                        nodes.append(child)
            if nodes:
                self._add_run(index, nodes, is_link)
        box.end, box.next_box = len(self.runs), len(self.boxes)

    def _add_run(self, box: int, nodes: list[Node], is_link: bool, text: str = "") -> None:
        if not (text := " ".join((text or "".join([node.text for node in nodes])).split())):
            return
        linked = len(text) if is_link else 0
        for node in () if is_link else nodes:
            if type(node) is Element:
                for link in (node,) if node.tag == "a" else node.iter_elements("a"):
                    if "href" in link.attrs:  # or else it is an anchor
                        linked += len(" ".join(link.text.split()))
        self.runs.append(TextSpan(box, nodes, text, min(linked, len(text))))


def _descriptions_of(element: Element) -> list[str]:
    states = [word for name, word in _STATES.items() if element.attr(name) == "true"]
    return [*filter(None, map(element.attr, _NAMING)), *states]


def _is_whole(box: Box) -> bool:
    if box.tag == "table":
        return _holds_data(box.element)
    # A menu or footer that is never closed holds the content too.
    return box.tag == "pre" or not box.element.select_one("main, article, h1, pre")


def _holds_data(table: Element) -> bool:
    if table.select_one("table"):
        return False
    return bool(table.select_one("th")) or not table.select_one("div, ul, form, h1, h2, h3, br + br")


def _pagers_in(root: Element) -> list[Element]:
    """Older generators lay out "Prev, Up, Next" as a small table or a paragraph, with no landmark."""
    counts = Counter(link.closest("table, p") for link in root.select(_PAGE_TURNS))
    pagers = [
        holder
        for holder, links in counts.items()
        if holder and (links > 1 or holder.tag == "table")
        if len(holder.select("tr")) <= _MAX_PAGER_ROWS and len(holder.text) < _MAX_PAGER_LENGTH
    ]
    # The copy at the foot of the page may have plain links.
    if texts := {pager.text for pager in pagers if pager.tag == "p"}:
        pagers += [paragraph for paragraph in root.iter_elements("p") if paragraph.text in texts]
    return pagers
