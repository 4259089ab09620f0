"""A price field's regex takes the digits of an amount, so `£1.2m` is first written out as `£1200000`."""

import re
from collections.abc import Sequence
from typing import Any

from turbohtml import Element

from webscraper_node.extract.html.values.notation import language_at
from webscraper_node.extract.rows.product.money import NUMBER, SCALE, SIGN, scaled_amount, shown_amount

_SCALED = re.compile(
    rf"(?<![\d.,])(?P<number>{NUMBER})(?:(?P<dash> ?[-–] ?(?:{SIGN})? ?)(?P<top>{NUMBER}))?(?P<scale>{SCALE})"
)
_SIGN_BEFORE, _SIGN_AFTER = re.compile(rf"{SIGN} ?$"), re.compile(rf" ?(?:de )?{SIGN}(?! ?\d)")
_LONGEST_SIGN = 6

# Other words after these short forms make them something else, as in `$25 M or L` and `60p camera`.
_END = r"(?=\s*(?:$|[(\d£$₹–-]|(?i:now|was|each|to)\b))"
_SHORT_FORMS = re.compile(
    rf"(?P<label>^|(?i:was|now|only|just|from)\W*)(?P<cents>\d\d?)(?P<unit>[p¢]){_END}"
    rf"|(?<=\d)(?: (?P<letter>[KM])|MM){_END}"
    rf"|(?P<lakhs>(?:₹|Rs\.?) ?[\d.]+) ?L{_END}"
)

has_scale = re.compile(rf"\d{SCALE}").search


class UnknownScale(Exception):
    """Its message is the amount, whose word the page's language does not explain."""


def in_usual_form(text: str) -> str:
    """`85p` as `£0.85`, `$1.5 M` and `$1.5MM` as `$1.5M`, and `₹45 L` as `₹45 lakh`."""

    def replacement(found: re.Match[str]) -> str:
        if found["cents"]:
            return f"{found['label']}{'£' if found['unit'] == 'p' else '$'}0.{found['cents']:0>2}"
        return f"{found['lakhs']} lakh" if found["lakhs"] else found["letter"] or "M"

    return _SHORT_FORMS.sub(replacement, text)


def in_full(text: str, matches: Sequence[Any]) -> str:
    """`matches` are what the field's selector found."""
    holder = next((each for each in matches if isinstance(each, Element)), None)
    language = "" if holder is None else language_at(holder)

    def written_out(number: str, scale: str) -> str:
        if (amount := scaled_amount(number, scale, language)) is None:
            raise UnknownScale(number + scale)
        return f"{amount:f}".replace(".", "," if number.rfind(",") > number.rfind(".") else ".")

    def replacement(found: re.Match[str]) -> str:
        number, dash, top, scale = found.group("number", "dash", "top", "scale")
        if not _is_money(found) or (scale == "M" and holder is not None and _has_size_label(holder)):
            return found[0]
        if not top:
            return written_out(number, scale)
        shares_scale = (shown_amount(number) or 0) <= (shown_amount(top) or 0)  # unlike `£500 - 1.2m`
        return (written_out(number, scale) if shares_scale else number) + dash + written_out(top, scale)

    return _SCALED.sub(replacement, text)


def _is_money(found: re.Match[str]) -> bool:
    """It has a sign of its own or stands alone, unlike the lengths in `2m €5` and `£5 100m`."""
    text, (start, end) = found.string, found.span()
    if " " in found["number"] and found["scale"] == "m":
        return False
    before = _SIGN_BEFORE.search(text, max(start - _LONGEST_SIGN, 0), start)
    return bool(before or _SIGN_AFTER.match(text, end) or found[0] == text)


def _has_size_label(holder: Element) -> bool:
    """As in `<b>£25</b><b>M</b>`, but not in `£1.2<small>M</small>`."""
    labels = (each for each in holder.select("*") if each.text == "M")
    return any(isinstance(each.previous_sibling, Element) for each in labels)
