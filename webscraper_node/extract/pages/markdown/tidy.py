"""Reshaping HTML into what Markdown can say, whichever engine then writes it."""

import re
from functools import lru_cache

from turbohtml import Document, Element, Text

from webscraper_node.extract.html.lookup import every
from webscraper_node.extract.html.text import BLOCK_TAGS, HEADINGS, follows_link
from webscraper_node.extract.pages.cleaning.litter import (
    blocks_without_content,
    callout_titles,
    is_blank,
    without_content,
)
from webscraper_node.extract.pages.markdown.lists import bare_items, irregular_lists, renumber, unmark
from webscraper_node.extract.pages.markdown.tables import square_tables

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+)([\w+#.-]{1,30})(?![\w-])"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
_LONGEST_CLASS = 1000  # bounds what is cached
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
_CODE_STYLE = re.compile(r"white-space:\s*pre(?!-)|monospace", re.IGNORECASE)
_SOURCE_LINE_END = re.compile(r"\n\s*")
_NEED_CONTENT = ("blockquote", "pre", "table")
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
    stated = element.attr("data-language") or element.attr("data-lang") or ""
    classes = element.attr("class") or ""
    return _language_in(stated[:_LONGEST_CLASS], classes[:_LONGEST_CLASS]) if stated or classes else None


@lru_cache(1024)
def _language_in(stated: str, classes: str) -> str | None:
    names = [stated] if _LANGUAGE_NAME.fullmatch(stated) else _LANGUAGE.findall(classes)
    return next((name for name in names if name not in _NOT_LANGUAGES), None)


def tidy_for_markdown(document: Document, with_targets: bool) -> None:
    if not with_targets:
        _drop_targets(document)
    blocks = every(document, _BLOCKS_TAKEN_FOR_INLINE)
    code_around_blocks = [pre.closest("code") for pre in document.select("code pre")]
    cards = dict.fromkeys(block.closest("a[href]") for block in every(document, _BLOCKS_IN_LINKS))
    # All others have been made absolute.
    dead = [a for a in document.select('a[href]:not([href^="http"])') if _LEADS_NOWHERE(a.attr("href") or "")]
    tables, headings = document.select("table"), every(document, HEADINGS)
    callouts = callout_titles(headings)
    _settle_spaces(document)
    touching_code = every(document, ("code + code", "kbd + kbd"))
    # Base64 is no use to a reader, and can outweigh all the text.
    for image in document.select('img[src^="data:"]'):
        image.extract()
    empty = without_content(document.select("a")) + blocks_without_content(every(document, _NEED_CONTENT))
    untitled = [
        heading for heading in headings if is_blank(heading.text) and not _has_described_image(heading)
    ]
    bare = bare_items(document)
    numbered = irregular_lists(document, bare)

    for block in filter(None, (*blocks, *code_around_blocks, *untitled)):
        block.tag = "div"
    for link in dead:
        link.tag = "span"
    for element in empty:
        _drop_empty(element)
    for title in callouts:
        title.tag = "p"
        title.wrap_children(Element("strong"))
    for code in touching_code:  # their backticks would run together
        if type(before := code.previous_sibling) is Element:
            before.extend(list(code.extract()))
    for ordered in numbered:
        renumber(ordered, bare)
    unmark(bare)
    for card in cards:
        if card and card.tag == "a":
            _move_link_inside(card)
    square_tables([table for table in tables if table.parent and table.tag == "table"])


def _settle_spaces(document: Document) -> None:
    # turbohtml takes whatever keeps its spaces for code, but editors such as Google Docs give prose that style.
    for prose in document.select("[style*=white-space i]"):
        if not (prose.tag in ("div", "code") and _CODE_STYLE.search(prose.attr("style") or "")):
            del prose.attrs["style"]
    for image in document.select(
        r"img:is([alt*='  '], [alt*='\a'], [alt*='\9'])"
    ):  # in a cell it would write HTML
        image.attrs["alt"] = " ".join((image.attr("alt") or "").split())
    # In inline code it would keep the indentation of the page's source.
    for code in [code for code in document.select("code") if "\n" in code.text]:
        is_block = code.matches("[style], pre *") or code.select_one("pre, div, br")
        for node in () if is_block else code.descendants:
            if type(node) is Text:
                node.data = _SOURCE_LINE_END.sub(" ", node.data)


def _drop_targets(document: Document) -> None:
    """A link becomes its text, and an image its description."""
    images = document.select("img")
    for link in document.select("a + a"):
        if follows_link(link) and not link.closest("pre"):
            link.insert_before(Text(" "))
    document.strip_tags("a")
    for image in images:
        alt = "" if image.closest("pre") else (image.attr("alt") or "").strip()
        image.replace_with(Text(f" {alt} " if alt else ""))


def _has_described_image(heading: Element) -> bool:
    return any(not is_blank(image.attr("alt") or "") for image in heading.iter_elements("img"))


def _drop_empty(element: Element) -> None:
    """The words on either side stay apart if they were."""
    if element.tag == "a":
        element.tag = "span"
    else:
        element.clear()
        element.tag = "div"


def _move_link_inside(link: Element) -> None:
    """Markdown cannot put a link around blocks, so a card's link goes around its heading or first text."""
    leaves = (e for e in link.iter_elements(BLOCK_TAGS) if not next(e.iter_elements(BLOCK_TAGS), None))
    target = next((e for e in link.iter_elements(HEADINGS) if e.text.strip()), None)
    target = target or next((e for e in leaves if e.text.strip()), None)
    if target:
        if target.tag != "pre":
            target.wrap_children(Element("a", {"href": link.attr("href") or ""}))
        link.tag = "div"
