"""The codes and the brand that a page prints beside a label, or keeps in its markup."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from webscraper_node.extract.html.lookup import root_of
from webscraper_node.extract.rows.product.layout import Layout
from webscraper_node.extract.rows.product.wording import BRAND_LABEL, GTIN_LABEL, SKU_LABEL

_GAP = r"[\s.:：#№°\0\u200e\u200f–-]"
_CODE = r"(?=[\w./-]{0,30}\d)[a-z\d](?:[a-z\d_./-]{1,38}[a-z\d])(?: \d{2,4}(?= ?\0| \d))*"
# A label starts its text or follows a separator, so that "discount code" and "tax ref" are none.
_START = r"(?:^|(?<=[\0|(•·,;\d])|(?<=[|•·,;/\d-] )|(?<=nr ))"
_SKU = re.compile(rf"{_START}(?P<label>{SKU_LABEL.pattern}){_GAP}+(?P<code>{_CODE})(?![\w%])", re.IGNORECASE)
_GTIN = re.compile(rf"{GTIN_LABEL.pattern}{_GAP}+(\d[\d-]{{6,16}}\d)(?!\d)", re.IGNORECASE)
_BRAND = re.compile(rf"{BRAND_LABEL.pattern}(?:{_GAP}*$|\s*[:：]\s*(.+))", re.IGNORECASE)
_VAGUE_LABEL = re.compile(r"item|style|c[oó]d(?:e|igo)?|k[oó]d|код|symbol", re.IGNORECASE)
_MAY_HOLD_CODE = re.compile(r"\d[\w./-]{2}|[\w./-]{2}\d")
_SKU_HOLDERS = ".sku, .product-sku, .product_sku, .product__sku, .variant-sku, [data-product-sku], [data-sku]"
_ID_IN_PATH = re.compile(
    r"(?<![A-Za-z\d])(?=[A-Z]*\d)[A-Z\d]{6,20}(?![A-Za-z\d])|(?<!\d)\d{5,20}(?![A-Za-z\d])"
)
_ID_IN_QUERY = re.compile(
    r"[?&](?:sku|pid|(?:products?|item|goods)?_?id)=([A-Z\d]{3,20})(?:&|#|$)", re.IGNORECASE
)
_NO_VALUE = re.compile(r"n/?a|none|null|undefined|unknown|[\W0]*", re.IGNORECASE)
_TEXTS_BEFORE, _TEXTS_AFTER = 25, 3000
_LONGEST_TEXT = 120


def is_value(text: str | None) -> bool:
    return text is not None and not _NO_VALUE.fullmatch(text)


def bare_sku(text: str) -> str:
    """Without the label that markup sometimes takes in."""
    labelled = _SKU.fullmatch(text) if re.search(r"[\s:]", text) else None
    return labelled["code"] if labelled else text


def valid_gtin(text: str) -> str | None:
    """Its digits, if their number and the check digit are right."""
    digits = re.sub(r"[\s-]", "", text)
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) or not int(digits):
        return None
    total = sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(digits)))
    return None if total % 10 else digits


class Labels:
    """What the product's own part of the page prints after a label."""

    def __init__(self, layout: Layout) -> None:
        self.gtins: list[str] = []
        self.brands: list[str] = []
        self.skus: list[str] = []
        self.vague_skus: list[str] = []  # after a word such as "Code", which may mean something else
        earlier = previous = ""
        for at in layout.near_title(_TEXTS_BEFORE, _TEXTS_AFTER):
            text = layout.text(at)
            label = previous if len(previous) > 2 else f"{earlier} {previous}"
            if len(text) < 50 and (brand := _BRAND.fullmatch(text)) and layout.is_own(layout.holder(at)):
                self.brands.append(brand[1] or layout.text(at + 1).lstrip(": \u200e") or layout.text(at + 2))
            if len(text) < _LONGEST_TEXT and _MAY_HOLD_CODE.search(text):
                self._read(layout, at, label if len(label) < 40 else "", text)
            earlier, previous = previous, text

    def _read(self, layout: Layout, at: int, label: str, text: str) -> None:
        line = f"{label}\0{text}\0"
        skus = [found for found in _SKU.finditer(line) if found.start("code") > len(label)]
        skus = [found for found in skus if line[found.start("code") - 1] != "-"]  # as in REF-12, one code
        gtins = _GTIN.findall(line)
        if (skus or gtins) and not layout.is_foreign(layout.holder(at)):
            self.gtins += gtins
            for found in skus:
                is_vague = _VAGUE_LABEL.fullmatch(found["label"]) or layout.is_hidden(layout.holder(at))
                (self.vague_skus if is_vague else self.skus).append(found["code"])


def marked_skus(layout: Layout) -> Iterator[str]:
    """As the common shop platforms mark it."""
    for element in layout.document.select(_SKU_HOLDERS)[:50]:
        text = element.attr("data-product-sku") or element.attr("data-sku") or " ".join(element.text.split())
        if re.fullmatch(_CODE, code := bare_sku(text), re.IGNORECASE) and not layout.is_foreign(element):
            yield code


def ids_in_address(layout: Layout) -> Iterator[str]:
    """The shop's number for the product, if the page itself has it too."""
    path = unquote(urlsplit(layout.url).path)[-300:]
    parts = re.split("[/.]", path)
    in_path = sorted(
        _ID_IN_PATH.findall(path), key=lambda code: (code not in parts, -len(code), -path.rfind(code))
    )
    name = "" if layout.title is None else layout.title.text
    root = root_of(layout.document)
    for code in [*_ID_IN_QUERY.findall(layout.url), *in_path][:3]:
        if code in name:  # a maker's model number
            continue
        if code in layout.canonical or code in root.text or root.xpath(f"(//@*[.='{code}'])[1]"):
            yield code
