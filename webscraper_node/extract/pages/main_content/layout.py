"""A page as runs of text, and the boxes that hold them. A box holds a range of runs."""

from collections import Counter
from itertools import compress, count
from operator import attrgetter

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.html.text import BLOCK_TAGS, one_line
from webscraper_node.extract.pages.main_content.cues import cues_called, cues_in

_MAY_BE_WHOLE = frozenset(("pre", "table", "nav", "footer", "header", "ul"))
_MENU = cues_called(["named menu"])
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
_TEXT, _PARENT = attrgetter("text"), attrgetter("parent")


class Layout:
    """Code, data tables, menus, and a site's header and footer are one run each, so that they stay or go whole.

    Boxes and runs are lists of their properties, as a page has hundreds of each.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.elements: list[Element] = []  # of the boxes, each before those in it
        self.tags: list[str] = []  # or that of the landmark whose role it has
        self.parents: list[int] = []  # the root is its own
        self.starts: list[int] = []
        self.ends: list[int] = []

        self.owners: list[int] = []  # of the runs
        self.nodes: list[list[Node]] = []
        self.texts: list[str] = []
        self.linked: list[int] = []  # how many of its characters are in links

        described = document.select(_DESCRIBED)
        holders = _holders_of(blocks := set(document.iter_elements(BLOCK_TAGS)))
        self._boxes, self._landmarks = blocks | holders, _landmarks_in(document, described)
        self._add_box(root_of(document), 0, False)

        # A box's class, and what other attributes call it
        self.names = [element.attr("class", "")[:_MAX_NAMES_LENGTH] for element in self.elements]  # type: ignore[index]
        # Its id and its label. Both may name its subject, and not its kind
        self.ids = [element.attr("id", "")[:_MAX_NAMES_LENGTH] for element in self.elements]  # type: ignore[index]
        for box in compress(count(), map(set(described).__contains__, self.elements)):
            self._describe(box)
        for box, tag in enumerate(self.tags):
            if "-" in tag:
                self.names[box] += f" {tag}"

    def _describe(self, box: int) -> None:
        element = self.elements[box]
        self.names[box] = " ".join([self.names[box], *_descriptions_of(element)])[: 2 * _MAX_NAMES_LENGTH]
        label = f"{element.attr('id', '')} {element.attr('aria-label', '')}"
        self.ids[box] = label.strip()[:_MAX_NAMES_LENGTH]

    def _add_box(self, element: Element, parent: int, is_link: bool) -> None:
        index, tag, boxes = len(self.tags), element.tag, self._boxes
        if tag == "a" and "href" in element.attrs:
            is_link = True
        if element in self._landmarks:
            tag = self._landmarks[element]
        self.elements.append(element)
        self.tags.append(tag)
        self.parents.append(parent)
        self.starts.append(len(self.texts))
        self.ends.append(0)
        if tag in _MAY_BE_WHOLE and _is_whole(element, tag):
            self._add_run(index, [element], " ".join(element.stripped_strings), is_link)
        else:
            nodes: list[Node] = []
            for child in element:
                if type(child) is Text:
                    if nodes or not child.data.isspace():
                        nodes.append(child)
                elif type(child) is Element:
                    if child not in boxes:
                        nodes.append(child)
                        continue
                    if nodes:
                        self._add_run(index, nodes, "".join(map(_TEXT, nodes)), is_link)
                        nodes = []
                    self._add_box(child, index, is_link)
            if nodes:
                text = nodes[0].text if len(nodes) == 1 else "".join(map(_TEXT, nodes))
                self._add_run(index, nodes, text, is_link)
        self.ends[index] = len(self.texts)

    def _add_run(self, box: int, nodes: list[Node], text: str, is_link: bool) -> None:
        if not (text := one_line(text)):
            return
        self.owners.append(box)
        self.nodes.append(nodes)
        self.texts.append(text)
        self.linked.append(len(text) if is_link else _linked_in(nodes))


def _linked_in(nodes: list[Node]) -> int:
    texts: list[str] = []
    for node in nodes:
        if type(node) is Element:
            if node.tag != "a":
                texts += map(_TEXT, node.select("a[href]"))
            elif node.attr("href") is not None:  # or else it is an anchor
                texts.append(node.text)
    return len(one_line("".join(map(str.strip, texts)))) if texts else 0


def _holders_of(blocks: set[Element]) -> set[Element]:
    """The inline elements around blocks, such as a card's link."""
    holders: set[Element] = set()
    outer = blocks
    while outer := {each for each in set(map(_PARENT, outer)) - blocks - holders if type(each) is Element}:
        holders |= outer
    return holders


def _landmarks_in(document: Document, described: list[Element]) -> dict[Element, str]:
    return (
        dict.fromkeys(_pagers_in(document), "nav")
        | {element: tag for element in described if (tag := _LANDMARKS.get(element.attr("role") or ""))}
        | dict.fromkeys(document.select("blockquote footer"), "p")  # names who is quoted
    )


def _descriptions_of(element: Element) -> list[str]:
    states = [word for name, word in _STATES.items() if element.attr(name) == "true"]
    return [*filter(None, map(element.attr, _NAMING)), *states]


def _is_whole(element: Element, tag: str) -> bool:
    if tag == "table":
        return _holds_data(element)
    if tag == "ul" and not cues_in(element.attr("class") or "") & _MENU:
        return False
    if tag == "header" and element.closest("main, [role=main], article, section"):
        return False
    # A menu or footer that is never closed holds the content too.
    return tag == "pre" or not next(element.iter_elements(("main", "article", "h1", "pre")), None)


def _holds_data(table: Element) -> bool:
    if table.select_one("table"):
        return False
    return bool(table.select_one("th")) or not table.select_one("div, ul, form, h1, h2, h3, br + br")


def _pagers_in(document: Document) -> list[Element]:
    """Older generators lay out "Prev, Up, Next" as a small table or a paragraph, with no landmark."""
    counts = Counter(link.closest("table, p") for link in document.select(_PAGE_TURNS))
    pagers = [
        holder
        for holder, links in counts.items()
        if holder and (links > 1 or holder.tag == "table")
        if len(holder.select("tr")) <= _MAX_PAGER_ROWS and len(holder.text) < _MAX_PAGER_LENGTH
    ]
    # The copy at the foot of the page may have plain links.
    if texts := {pager.text for pager in pagers if pager.tag == "p"}:
        pagers += [paragraph for paragraph in document.select("p") if paragraph.text in texts]
    return pagers
