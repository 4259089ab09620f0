"""A glance at a page that has little text: what it says itself, apart from the site's menus."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, takewhile

from turbohtml import Document, Element, Text

from webscraper_node.extract.html.visibility import is_hidden

_MUCH_TEXT = 1000  # characters; no shell, challenge or wall says as much
_MUCH_PLAIN_TEXT = 1200  # nor this much, menus included, with none of the machinery
TOP_HEADINGS = ("h1", "h2", "h3")
_MACHINERY = ("script", "form", "input", "iframe", "style")

_UNSEEN = frozenset(("head", "script", "style", "noscript", "template", "svg", "select", "title"))
_MENUS = frozenset(("nav", "header", "footer", "aside"))
_MENU_ROLES = frozenset(("navigation", "banner", "contentinfo", "complementary"))
_INLINE = frozenset(("a", "b", "i", "em", "strong", "span", "code", "q", "small", "u", "font", "mark"))


@dataclass(slots=True)
class TextRun:
    """A run of text, and the element that holds it."""

    element: Element
    text: str = ""


@dataclass
class PageSummary:
    title: str
    blocks: list[TextRun] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # those that are shown, menus aside
    has_menus: bool = False
    is_whole: bool = True  # false if the page has much more text than this

    def has(self, *tags: str) -> bool:
        return any(element.tag in tags for element in self.elements)

    @cached_property
    def size(self) -> int:
        return sum(len(block.text) for block in self.blocks)

    @cached_property
    def text(self) -> str:
        return " ".join(block.text for block in self.blocks)

    @property
    def headings(self) -> list[str]:
        return [block.text for block in self.blocks if block.element.tag in TOP_HEADINGS]

    @property
    def opening(self) -> str:
        """Up to the end of the first block that is no heading."""
        headings = len(list(takewhile(lambda block: block.element.tag in TOP_HEADINGS, self.blocks)))
        return " ".join(block.text for block in self.blocks[: headings + 1])

    @property
    def summary(self) -> str:
        text = self.text
        return text if text.startswith(self.title) else f"{self.title}: {text}".removesuffix(": ")


def summarize(document: Document) -> PageSummary | None:
    """None for a page with much text. Most pages show that without a walk through their elements."""
    size = 0
    for element in document.iter_elements(("p", "pre")):
        size += len(element.text.strip())
        if size > _MUCH_TEXT:
            return None
    if next(document.iter_elements(_MACHINERY), None) is None and any(
        size > _MUCH_PLAIN_TEXT for size in accumulate(map(len, document.strings))
    ):
        return None
    summary = summarize_start(document)
    return summary if summary.is_whole else None


def summarize_start(document: Document) -> PageSummary:
    title = next(document.iter_elements("title"), None)
    summary = PageSummary(" ".join(title.text.split()) if title else "")
    summary.is_whole = not document.root or _read(document.root, summary)
    summary.blocks = [block for block in summary.blocks if block.text]
    return summary


def _holds_the_page(menu: Element) -> bool:
    """As one does that was left unclosed."""
    return bool(menu.select_one("main, article, [role=main]"))


def _read(root: Element, summary: PageSummary) -> bool:
    size = 0
    summary.blocks.append(first := TextRun(root))
    open_elements = [(iter(root), first)]
    while open_elements:
        children, block = open_elements[-1]
        for node in children:
            if type(node) is Text:
                if text := " ".join(node.data.split()):
                    block.text = f"{block.text} {text}" if block.text else text
                    if (size := size + len(text) + 1) > _MUCH_TEXT:
                        return False
            elif type(node) is Element:
                if (tag := node.tag) == "template" and node.attr("shadowrootmode"):
                    open_elements.append((iter(node[0]), block))
                    break
                if (tag in _MENUS or node.attr("role") in _MENU_ROLES) and not _holds_the_page(node):
                    summary.has_menus = summary.has_menus or bool(node.text.strip())
                elif tag not in _UNSEEN and not is_hidden(node):
                    summary.elements.append(node)
                    if tag not in _INLINE:
                        summary.blocks.append(block := TextRun(node))
                    open_elements.append((iter(node), block))
                    break
        else:
            open_elements.pop()
    return True
