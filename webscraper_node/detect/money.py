"""Amounts of money in a text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from turbohtml import Element

from webscraper_node.columns.numbers import CURRENCY, parse_formatted_number
from webscraper_node.extract.rows.scaled_prices import UnknownScale, has_scale, in_full, in_usual_form

SIGN = rf"(?<![A-Za-z])(?:{CURRENCY}|Rs\.?|Rp|RM|Ft|[Ll]ei|TL|руб|грн|лв|р\.)(?![A-Za-z])|[$€£円元원￥đ]"
NUMBER = r"\d+(?:[.,'’]\d+|[ \xa0\u202f]\d{3}(?!\d))*"
_SHORT_NUMBER = r"\d{1,9}(?:[.,'’]\d{1,3}|[ \xa0\u202f]\d{3}(?!\d)){0,5}"
MONEY = re.compile(
    rf"(?P<before>{SIGN})\s?(?P<first>{_SHORT_NUMBER})"
    rf"|(?<![\d.,])(?P<second>{_SHORT_NUMBER})(?:,-\s?|\s?)(?P<after>{SIGN})"
)
has_sign = re.compile(SIGN).search
_LONGEST_SCALE = 40  # characters, with the other end of a range
_ENDS_IN_CENTS = re.compile(r"([.,])(?:\d\d?|\d{4,})$")


def decimal_mark_of(number: str) -> str | None:
    """Three digits after the last mark are thousands, as prices hardly ever have three decimals."""
    if cents := _ENDS_IN_CENTS.search(number):
        return cents[1]
    return "," if "." in number else "." if "," in number else None


@lru_cache(4096)
def amount_of(number: str) -> Decimal | None:
    try:
        return parse_formatted_number(number, decimal_mark_of(number) or ".")
    except ValueError:
        return None


def written_out(money: re.Match[str], holders: Sequence[Element] = ()) -> str:
    """The number of a match of `MONEY` as a price field reads it, such as 1200000 for `£1.2m`."""
    text = in_usual_form(money.string[money.start() : money.end() + _LONGEST_SCALE])
    if money["first"] and has_scale(text):
        with suppress(UnknownScale):
            return str(re.findall(NUMBER, in_full(text, holders))[0])
    return money["first"] or money["second"]
