"""The text of a page, block by block."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from turbohtml import Element, Node, Text

from webscraper_node.extract.html.lookup import every

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    (
        *HEADINGS,
        *("html", "title", "body", "main", "article", "section", "aside", "nav", "header", "footer"),
        *("div", "p", "pre", "hr", "address", "blockquote", "center", "hgroup", "figure", "figcaption"),
        *("ul", "ol", "menu", "dir", "li", "dl", "dt", "dd"),
        *("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th"),
        *("form", "fieldset", "legend", "option", "details", "summary", "dialog", "search"),
    )
)

_LINE_BREAK = "\0"  # the HTML parser never lets this character through
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class Block(NamedTuple):
    """A run of text, and the nearest block element around it."""

    element: Element
    text: str


def one_line(text: str) -> str:
    """With one space between its words. No white space but the plain one is printable."""
    text = text.strip()
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def blocks_of(root: Element, apart: frozenset[Element] = frozenset()) -> list[Block]:
    """All the text below `root`, once, in page order. That of the elements in `apart` is left out."""
    blocks: list[Block] = []
    pieces: list[str] = []

    def end_run(owner: Element, preformatted: bool) -> None:
        text = "".join(pieces)
        pieces.clear()
        if preformatted:
            text = text.replace(_LINE_BREAK, "\n").strip("\n").rstrip()
        elif _LINE_BREAK in text:
            text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split(_LINE_BREAK))))
        else:
            text = one_line(text)
        if text:
            blocks.append(Block(owner, text))

    def end_line() -> None:
        if pieces and not pieces[-1].endswith(("\n", _LINE_BREAK)):
            pieces.append("\n")

    def walk(node: Element, owner: Element, preformatted: bool) -> None:
        for child in node:
            if type(child) is Text:
                data = child.data
                if pieces or preformatted or not data.isspace():  # most are the spaces between blocks
                    pieces.append(data)
            elif type(child) is Element:
                tag = child.tag
                if tag == "br" or (apart and child in apart):
                    pieces.append(_LINE_BREAK)
                elif tag not in BLOCK_TAGS:
                    if tag == "a" and not preformatted and follows_link(child):
                        pieces.append(" ")
                    walk(child, owner, preformatted)
                elif preformatted:  # highlighters put each line of code in a block of its own
                    end_line()
                    walk(child, owner, True)
                    end_line()
                else:
                    if pieces:
                        end_run(owner, False)
                    walk(child, child, tag == "pre")
                    if pieces:
                        end_run(child, tag == "pre")

    is_code = root.closest("pre") is not None
    walk(root, root, is_code)
    end_run(root, is_code)
    return blocks


def follows_link(link: Element) -> bool:
    """A menu's links touch in the markup, and only a style sheet sets them apart."""
    before = link.previous_sibling
    return type(before) is Element and before.tag == "a" and before.attr("href") != link.attr("href")


def text_of(root: Element, apart: frozenset[Element] = frozenset()) -> str:
    if len(root) == 1:  # most cells, fields and tags hold one text, perhaps inside a link
        only = root[0]
        while type(only) is Element and only.tag != "pre" and len(only) == 1 and only not in apart:
            only = only[0]
        if type(only) is Text:
            text = " ".join((data := only.data).split())
            if text == data or not root.closest("pre"):
                return text
    return "\n".join(block.text for block in blocks_of(root, apart))


def spell_out_inline(root: Node) -> None:
    """Keep what only the layout says: `10<sup>2</sup>` is not 102, and two buttons are not one word."""
    raised_or_lowered = every(root, ("sup", "sub"))
    readings, revised = root.select("rt"), every(root, ("del", "s", "strike"))
    labels = [label for drawing in root.select("svg:not(svg *)") for label in drawing.iter_elements("text")]
    for element in labels + every(root, ("button", "label")):
        element.insert_before(Text(" "))
        element.insert_after(Text(" "))
    for reading in readings:
        if reading.text.strip():
            reading.insert_before(Text("("))
            reading.insert_after(Text(")"))
    for element in revised:
        _set_off(element)
    for element in raised_or_lowered:
        text = element.text.strip()
        if _needs_mark(element, text):
            runs_on = _text_of_sibling(element.next_siblings)[:1].isdigit()
            is_one_term = re.fullmatch(r"[-+−]?[\w.]+", text) and not runs_on
            mark = "^" if element.tag == "sup" else "_"
            element.insert_before(Text(mark if is_one_term else f"{mark}("))
            if not is_one_term:
                element.insert_after(Text(")"))


def _set_off(struck: Element) -> None:
    """From the word or the amount that replaces it."""
    before, after = (
        _text_of_sibling(struck.previous_siblings)[-1:],
        _text_of_sibling(struck.next_siblings)[:1],
    )
    if any(map(str.isalnum, struck.text)) and not struck.closest("pre"):
        if before.strip() and before not in "([\"'“":
            struck.insert_before(Text(" "))
        if after.strip() and after not in ")]\"'”.,;:!?/":
            struck.insert_after(Text(" "))


def _needs_mark(element: Element, text: str) -> bool:
    if element.tag == "sub":  # H2O is clear as it is; 101 to the base 2 is not
        return text[:1].isdigit() and _text_of_sibling(element.previous_siblings)[-1:].isdigit()
    return any(map(str.isalnum, text)) and text[0] not in "[(" and text not in _ORDINAL_ENDINGS


def _text_of_sibling(siblings: Iterable[Node]) -> str:
    return next((node.text for node in siblings if type(node) in (Text, Element)), "")
