"""A glance at a page that has little text: what it says itself, apart from the site's menus."""

from dataclasses import dataclass, field

from turbohtml import Document, Element, Text

from webscraper_node.extract.visibility import is_hidden

_MUCH_TEXT = 1000  # characters; no shell, challenge or wall says as much
_MUCH_PLAIN_TEXT = 400  # nor this much, with none of the machinery
_MACHINERY = ("script", "form", "input", "iframe", "style")

_UNSEEN = frozenset(("head", "script", "style", "noscript", "template", "svg", "select", "title"))
_MENUS = frozenset(("nav", "header", "footer", "aside"))
_MENU_ROLES = frozenset(("navigation", "banner", "contentinfo", "complementary"))
_INLINE = frozenset(("a", "b", "i", "em", "strong", "span", "code", "q", "small", "u", "font", "mark"))


@dataclass
class Block:
    """A run of text, and the element that holds it."""

    element: Element
    text: str = ""


@dataclass
class Look:
    title: str
    blocks: list[Block] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # those that are shown, menus aside
    has_menus: bool = False

    @property
    def size(self) -> int:
        return sum(len(block.text) for block in self.blocks)


def look_at(document: Document) -> Look | None:
    """None for a page with much text. Most pages show that without a walk through their elements."""
    size = 0
    for element in document.iter_elements(("p", "pre")):
        size += len(element.text.strip())
        if size > _MUCH_TEXT:
            return None
    if not any(map(document.select_one, _MACHINERY)) and len(document.text) > _MUCH_PLAIN_TEXT:
        return None
    title = next(document.iter_elements("title"), None)
    look = Look(" ".join(title.text.split()) if title else "")
    return look if document.root and _read(document.root, look) else None


def _is_menu(element: Element) -> bool:
    """One that was left unclosed holds the whole page."""
    is_marked = element.tag in _MENUS or element.attr("role") in _MENU_ROLES
    return is_marked and not element.select_one("main, article, [role=main]")


def _read(root: Element, look: Look) -> bool:
    size = 0
    look.blocks.append(first := Block(root))
    open_elements = [(iter(root), first)]
    while open_elements:
        children, block = open_elements[-1]
        node = next(children, None)
        if node is None:
            open_elements.pop()
        elif isinstance(node, Text):
            if words := node.text.split():
                block.text = " ".join([block.text, *words]).lstrip()
                size += sum(map(len, words)) + len(words)
                if size > _MUCH_TEXT:
                    return False
        elif isinstance(node, Element):
            if node.tag == "template" and node.attr("shadowrootmode"):
                open_elements.append((iter(node[0]), block))
            elif _is_menu(node):
                look.has_menus = look.has_menus or bool(node.text.strip())
            elif node.tag not in _UNSEEN and not is_hidden(node):
                look.elements.append(node)
                if node.tag not in _INLINE:
                    look.blocks.append(block := Block(node))
                open_elements.append((iter(node), block))
    look.blocks = [block for block in look.blocks if block.text]
    return True
