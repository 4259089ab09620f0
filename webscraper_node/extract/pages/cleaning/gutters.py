"""Removing the line numbers that highlighters print beside code.

A gutter counts up by one. Code and its output may do so too, so the markup must also set the numbers apart.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.grid import cells_of, row_groups
from webscraper_node.extract.html.text import HEADINGS, text_of

_GUTTER_NAME = re.compile(
    r"gutter|(?<![a-z])(?:line?|code|row)[-_]*n(?:o|r|um)|(?:blob|crayon|highlighter)-num|numbering"
    r"|(?<![a-z])(?:ln|lnt|lnr|gl)(?![a-z])|select(?:: ?|-)none|unselectable",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(r"code|highlight|syntax|crayon|blob|hljs", re.IGNORECASE)
_NUMBER = re.compile(r"\s*([0-9]{1,7})[.:|\s]*")
_FIRST_OF_TWO = ":first-child:nth-last-child(2)"
_AMID_PROSE = ("p", "li", "td", "th", "dt", *HEADINGS)
_WRAPPERS = 3  # how far above the code a gutter may stand beside it


def drop_line_numbers(document: Document) -> None:
    tables, blocks = document.select("table"), document.select("pre")
    for line in document.select("div.fragment > div.line:first-of-type"):  # Doxygen's code has no <pre>
        if type(fragment := line.parent) is Element:
            for gap in [node for node in fragment if type(node) is Text and node.data.isspace()]:
                gap.extract()
            fragment.remove(".ttc")  # its tooltips
            fragment.tag = "pre"
            blocks.append(fragment)
    for table in tables:
        _from_table(table)
    for pre in blocks:
        _from_beside(pre)
        _from_inside(pre)


def _from_table(table: Element) -> None:
    """One row with all the numbers beside all the code, or a row for each line."""
    first = next(table.iter_elements(("td", "th")), None)
    if first is None or next(first.stripped_strings, "0")[0].isalpha() or not first.matches(_FIRST_OF_TWO):
        return
    rows = [cells_of(row) for _, group in row_groups(table) for row in group]
    if not rows or any(len(cells) != 2 for cells in rows):
        return
    gutter, code = zip(*rows, strict=True)
    is_named = _is_named(first) or any(map(_is_named, islice(first.iter_elements(), 2)))
    is_in_code = table.closest("pre") is not None
    is_one_block = len(rows) == 1 and code[0].select_one("pre") is not None
    numbers = [word for cell in gutter for word in _words(cell)]
    is_code = _CODE_NAME.search(f"{table.attr('class')} {code[0].attr('class')}") or code[0].select_one(
        "pre, code"
    )
    if not (is_in_code or (is_named and is_code) or (is_one_block and len(numbers) == _lines_in(code[0]))):
        return
    if numbers and not _count_up(numbers):
        return
    if is_one_block and len(code[0].select("pre")) == 1:
        table.replace_with(Element("div", table.attrs, list(code[0])))
        return
    for cell in code:
        cell.tag = "pre"
    text = "\n".join(text_of(cell) for cell in code).replace("\xa0", " ")
    table.replace_with(Text(text) if is_in_code else Element("pre", table.attrs, [Text(text)]))


def _from_beside(pre: Element) -> None:
    for code in (pre, *islice(pre.ancestors, _WRAPPERS - 1)):
        for other in filter(None, map(_first_element, (code.previous_siblings, code.next_siblings))):
            if other.tag in _AMID_PROSE:
                return
            if next(other.stripped_strings, "")[:1].isdigit() and _is_gutter_of(pre, other):
                other.extract()
                return


def _is_gutter_of(pre: Element, other: Element) -> bool:
    if not _count_up(_words(other)):
        return False
    numbers, lines = len(list(_words(other))), _lines_in(pre)
    if _is_named(other):
        return abs(numbers - lines) <= 2  # blank lines at either end may be numbered
    return 1 < numbers == lines and other.matches(_FIRST_OF_TWO)


def _from_inside(pre: Element) -> None:
    text = pre.text.strip()
    if not (text[:1].isdigit() or (text[-1:].isdigit() and pre.select_one("code + *"))):
        return
    digits_first = [each for each in pre.iter_elements() if each.text.lstrip()[:1].isdigit()]
    numbers = [each for each in digits_first if _count_up(_words(each))]
    # A wrapper of the whole code may be named for its gutter too.
    if named := [each for each in numbers if _is_named(each) and each.text.strip() != text]:
        for number in named:
            number.extract()
        return
    # With no name to go by: they count every line from 1, and only a style sheet sets them off from it.
    leading = [each for each in numbers if type(each[0]) is Text and _starts_line(each, pre)]
    words = [each.text for each in leading]
    if 1 < len(leading) == _lines_in(pre) and _count_up(words) and words[0].strip() == "1":
        following = [each.next_sibling.text[:1] for each in leading if each.next_sibling]
        if words[0] != "1" or any(map(str.isalpha, following)):
            for number in leading:
                number.extract()


def _starts_line(element: Element, pre: Element) -> bool:
    node: Node = element
    while node.previous_sibling is None and node.parent and node != pre:
        node = node.parent
    before = node.previous_sibling
    if node == pre or before is None or before.text.endswith("\n"):
        return True
    return type(before) is Element and (before.tag in ("br", "div", "li") or node != element)


def _first_element(nodes: Iterator[Node]) -> Element | None:
    for node in nodes:
        if type(node) is Element:
            return node
    return None


def _is_named(element: Element) -> bool:
    names = f"{element.attr('class')} {element.attr('style')}"
    return bool(_GUTTER_NAME.search(names)) or element.matches("pre [aria-hidden=true]")


def _words(element: Element) -> Iterator[str]:
    return (word for text in element.strings for word in text.replace("|", " ").split())


def _count_up(words: Iterable[str]) -> bool:
    expected = None
    for word in words:
        if not (match := _NUMBER.fullmatch(word)) or expected not in (None, int(match[1])):
            return False
        expected = int(match[1]) + 1
    return expected is not None


def _lines_in(code: Element) -> int:
    return text_of(code.select_one("pre") or code).count("\n") + 1
