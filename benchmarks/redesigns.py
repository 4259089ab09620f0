"""Redesigns of a real listing, for which the right values are known."""

import random
import re
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

_MARKUP_OF_A_THEME = re.compile(r"id|itemprop|data-(?!src|lazy|original).*")


class Redesign(NamedTuple):
    restocked: str  # the old markup, with some rows gone and some prices changed
    renamed: str  # the same, with every class name changed
    rebuilt: str  # also without ids and data attributes, with other headings, and with new wrappers


def redesign(html: str, rows: str, prices: dict[int, str], seed: str) -> Redesign:
    """`prices` go by the number of the row's element in the page. A tenth of the rows go, and a fifth get other prices."""
    chance, document = random.Random(seed), turbohtml.parse(html)
    found = document.select(rows)
    numbers = {element: number for number, element in enumerate(document.select("*"))}
    for row in found:
        if len(found) > 5 and chance.random() < 0.1:
            row.extract()
        elif (price := prices.get(numbers[row])) and chance.random() < 0.2:
            _change_price(row, price)
    restocked, kept = document.html, document.select(rows)
    names: dict[str, str] = {}
    for element in document.select("[class]"):
        old = (element.attr("class") or "").split()
        new = (names.setdefault(name, f"x{chance.getrandbits(28):07x}") for name in old)
        element.attrs["class"] = " ".join(new)
    renamed = document.html
    for element in document.select("body *"):
        for name in [name for name in element.attrs if _MARKUP_OF_A_THEME.fullmatch(name)]:
            del element.attrs[name]
        if element.tag in ("h2", "h3", "h4"):
            element.tag = "h5"
    for row in kept:
        if row.tag != "tr":
            row.wrap_children(Element("span" if row.tag == "p" else "div", {"class": "x0inner0"}))
    return Redesign(restocked, renamed, document.html)


def _change_price(row: Element, price: str) -> None:
    """The last digit of its whole part goes down, wherever the row shows it."""
    digits = re.sub(r"\D", "", re.sub(r"[.,]\d\d$", "", price))
    spelled = re.compile(rf"(?<![\d.,])({'[., ]?'.join(digits[:-1])}[., ]?){digits[-1]}(?!\d)")
    for text in row.descendants:
        if type(text) is Text and (len(text.data.strip()) < 40 or price in text.data):
            text.data = spelled.sub(rf"\g<1>{(int(digits[-1]) - 1) % 10}", text.data)
