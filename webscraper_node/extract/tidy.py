"""Reshaping HTML into what Markdown can say, whichever engine then writes it."""

import re

from turbohtml import Document, Element

from webscraper_node.extract.lookup import every
from webscraper_node.extract.page_tables import square_tables
from webscraper_node.extract.text import BLOCK_TAGS, HEADINGS

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]{1,30})(?![\w-])"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
_NOT_LANGUAGES = ("default", "none", "text", "plaintext", "rouge", "en")
_BLOCKS_TAKEN_FOR_INLINE = (
    "center",
    "dialog",
    "dir",
    "fieldset",
    "form",
    "hgroup",
    "legend",
    "option",
    "search",
)
_BLOCKS_IN_LINKS = [f"a[href] {tag}" for tag in (*HEADINGS, "p", "ul", "ol", "table", "pre", "blockquote")]
_LEADS_NOWHERE = re.compile(r"\s*(?:javascript:|$)", re.IGNORECASE).match


def note_code_languages(document: Document) -> None:
    """Highlighters name the language in many places, some of which a tag filter would cut away."""
    known: dict[Element, str | None] = {}  # one wrapper can hold all the blocks of a page
    for pre in document.select("pre"):
        code, parent = pre.select_one("code"), pre.parent
        language = None
        for holder in (code, pre, parent, parent.parent if parent else None):
            if type(holder) is Element:
                if holder not in known:
                    known[holder] = _language_on(holder)
                if language := known[holder]:
                    break
        pre.attrs["class"] = f"language-{language}" if language else ""
        if code:
            code.attrs.pop("class", None)


def _language_on(element: Element) -> str | None:
    stated = element.attr("data-language") or element.attr("data-lang")
    names = [stated] if stated and _LANGUAGE_NAME.fullmatch(stated) else []
    for name in names or _LANGUAGE.findall(element.attr("class") or ""):
        if name not in _NOT_LANGUAGES:
            return name
    return None


def tidy_for_markdown(document: Document) -> None:
    blocks = every(document, _BLOCKS_TAKEN_FOR_INLINE)
    code_round_blocks = [pre.closest("code") for pre in document.select("code pre")]
    cards = dict.fromkeys(block.closest("a[href]") for block in every(document, _BLOCKS_IN_LINKS))
    # All others have been made absolute.
    dead = [a for a in document.select('a[href]:not([href^="http"])') if _LEADS_NOWHERE(a.attr("href") or "")]
    inlined_images = document.select('img[src^="data:"]')
    tables = document.select("table")
    for block in filter(None, (*blocks, *code_round_blocks)):
        block.tag = "div"
    for link in dead:
        link.tag = "span"
    for image in inlined_images:  # base64 is no use to a reader, and can outweigh all the text
        image.extract()
    for card in cards:
        if card and card.tag == "a":
            _move_link_inside(card)
    square_tables(tables)


def _move_link_inside(link: Element) -> None:
    """Markdown cannot put a link round blocks, so a card's link goes round its heading or first text."""
    leaves = (e for e in link.iter_elements(BLOCK_TAGS) if not next(e.iter_elements(BLOCK_TAGS), None))
    target = next((e for e in link.iter_elements(HEADINGS) if e.text.strip()), None)
    target = target or next((e for e in leaves if e.text.strip()), None)
    if target:
        if target.tag != "pre":
            target.wrap_children(Element("a", {"href": link.attr("href") or ""}))
        link.tag = "div"
