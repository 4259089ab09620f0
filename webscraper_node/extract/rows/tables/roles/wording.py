"""What the text of one cell looks like."""

import re
from datetime import date
from functools import lru_cache
from typing import Any, Literal

from webscraper_node.text.figures import CURRENCY_SIGNS

Kind = Literal["number", "year", "measure", "date", "code", "address", "flag", "word"]
FIGURES: tuple[Kind, ...] = ("number", "year", "measure", "date")

_LONGEST_FIGURE = 40
_SIGN = rf"[-−–+(]?(?:[A-Z]{{0,2}}[{CURRENCY_SIGNS}])? ?[-−(]?"
_DIGITS = r"\.?\d[\d.,'\s]*"
_MONTH = r"(?i:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_KINDS: dict[Kind, re.Pattern[str]] = {
    "year": re.compile(r"(?:1[89]|20)\d\d"),
    "date": re.compile(
        rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?:[ T].*)?|(?:19|20)\d\d[-/]\d\d|\d\d?:\d\d.{{0,8}}"
        rf"|(?:\d\d?\.?[ -])?{_MONTH}[ -](?:\d\d?,?[ -])?\d{{1,4}}"
    ),
    "number": re.compile(rf"{_SIGN}{_DIGITS}(?:[eE][-+]?\d+)?€?\)?"),
    "measure": re.compile(rf"[<>≤≥~]?{_SIGN}{_DIGITS}(?:[-–]{_DIGITS})?(?:[^\W\d_]{{1,3}}|[+%]|°[CF]?)?\)?"),
    "code": re.compile(r"(?=(?:\D*\d){3})[A-Z\d][A-Z\d_/-]+"),
    "flag": re.compile(r"true|false|yes|no", re.IGNORECASE),
}
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[^\s@]+@[\w-]+\.[\w.]+").fullmatch
_ONLY_FIGURES = re.compile(r"\W*+\d[\W\d]*+").fullmatch  # such as a telephone number
_NO_VALUE = re.compile(r"[-–—?.$€£¥()%]*|n[/.]?a\.?|nan|null|none|tb[ad]|unknown|free|#[A-Z/0]+[!?]?", re.I)

_KEYS = "name|id|key|code|symbol|ticker|sku|isin|item|product|title|company|country|region|city|state|url"
_ATTRIBUTES = (
    "date|time|year|month|day|price|cost|amount|value|qty|quantity|count|number|description|type|category"
    "|status|address|email|phone|size|rank|datum|preis|nom|prix|nombre|fecha|precio"
)
is_key_name = re.compile(rf"(?:\w+[ _])?(?:{_KEYS})s?", re.IGNORECASE).fullmatch
is_column_name = re.compile(rf"(?:\w+[ _])?(?:{_KEYS}|{_ATTRIBUTES})s?", re.IGNORECASE).fullmatch
is_counter_name = re.compile(
    r"(?:\w+[ _])?(?:id|n[or°]?\.?|number|rank|index|row)|#", re.IGNORECASE
).fullmatch

TOTAL_LABEL = re.compile(
    r"(?:(?:grand |sub[- ]?|sous-)?total(?:s|e|es|t)?(?: g[ée]n[ée]ral)?|totaal|sum|summa|suma|razem|итого|всего"
    r"|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|insgesamt|total result|[合总総小][計计])(?: ?\([^()]*\))? ?:?",
    re.IGNORECASE,
)
is_total_label = TOTAL_LABEL.fullmatch

_UNIT = (
    r"(?:[kKMGTcdmµμn]?(?:m[²³23]?|g|l|L|s|Wh?|V|A|J|N|Hz|B|Pa|bar|mol|cal)|hPa|t|h|d|K|°[CF]?|deg ?[CF]?|[%‰#]"
    r"|[A-Z]{0,2}\$|[€£¥₹]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|[mb]n|'?000s?|ppm|rpm|mph|psi|dB"
    r"|(?i:ha|ft|in|mi|lbs?|oz|min|sec|hrs?|yrs?|pcs|pct|percent|count|units?|each|per|of"
    r"|(?:second|minute|hour|day|week|month|year|piece|tonne|met(?:re|er)|lit(?:re|er)|degree|dollar|euro"
    r"|thousand|million|billion)s?|yyyy-mm-dd|dd[./]mm[./]yyyy|mm/dd/yyyy|hh:mm(?::ss)?))"
)
is_unit = re.compile(rf"[(\[]?{_UNIT}(?:(?: ?/ ?|[ ·]){_UNIT}){{0,3}}[)\]]?").fullmatch
is_bracketed = re.compile(r"\([^\d()][^()]{0,15}\)|\[[^\d\[\]][^\[\]]{0,15}\]").fullmatch

_MADE = "generated|exported|downloaded|updated|printed|retrieved|prepared|created|as of"
# These say that they are about the table, and so does whatever follows a rule or a bare "Notes:".
is_remark = re.compile(
    r"©|\(c\) \d{4}|copyright ?(?:©|\(c\)|\d{4})|all rights reserved|[-_=*~]{3,}|end of (?:report|file|data|table)"
    r"|\(?\d+ (?:rows|records)\b|stand: ?\d|(?:注|出典|资料来源|источник|примечание) ?[:：]"
    r"|(?:data |foot)?(?:notes?|sources?|n\.?b\.?|disclaimer|quellen?|hinweis|notas?|fuente|fonte)(?: \d)? ?:"
    rf"|(?:(?:last|report|data|file|table) )?(?:{_MADE})(?: \w\w)?(?: ?:| (?:\w+ )?\d)",
    re.IGNORECASE,
).match
may_be_remark = re.compile(  # a comment, a footnote or a credit
    rf"[*#†‡]|//|[(\[]?(?:\d\d?|[a-z])[)\]] \w|(?i:copyright |(?:\w+ )?(?:{_MADE}) (?:on|at|by|from) )"
).match
opens_remarks = re.compile(r"[-_=*~ ]{3,}|[^:]{1,20}:|(?:foot)?notes", re.IGNORECASE).fullmatch


def kind_of(cell: Any) -> Kind | None:
    """None for a cell that stands for no value."""
    if type(cell) is str:
        return _kind_of_text(cell) if len(cell) <= _LONGEST_FIGURE else _kind_of_long_text(cell)
    if isinstance(cell, date):
        return "date"
    return None if cell is None else _kind_of_text(str(cell))


@lru_cache(4096)
def _kind_of_text(text: str) -> Kind | None:
    if _NO_VALUE.fullmatch(text):
        return None
    return next((kind for kind, form in _KINDS.items() if form.fullmatch(text)), _kind_of_long_text(text))


def _kind_of_long_text(text: str) -> Kind:
    return "address" if _ADDRESS(text) else "measure" if _ONLY_FIGURES(text) else "word"


def is_figure(cell: Any) -> bool:
    return kind_of(cell) in FIGURES


def is_sentence(text: str) -> bool:
    """A name such as "Bank of New York" has mostly capitals."""
    words = [word for word in text[:200].split() if word[0].isalpha()]
    return len(words) >= 4 and 2 * sum(word[0].islower() for word in words) > len(words) - text.endswith(".")


def number_in(figure: Any, decimal_mark: str = ".") -> float:
    """Only good for comparing cells. Raises `ValueError` or `TypeError`."""
    if not isinstance(figure, str):
        return float(figure)
    digits = re.sub(rf"[^-\d{decimal_mark}]", "", figure.replace("−", "-").replace("(", "-"))
    return float(digits.replace(",", "."))
