"""Amounts of money, and the currency that a sign stands for."""

import re
from decimal import Decimal
from itertools import groupby
from typing import Any

_CODE_LIST = (  # without AMD and PHP, which on a page are nearly always a maker and a language
    "AED ARS AUD AZN BAM BDT BGN BHD BOB BRL BYN CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP EUR GBP GEL GHS "
    "GTQ HKD HRK HUF IDR ILS INR IQD IRR ISK JOD JPY KES KRW KWD KZT LKR MAD MDL MKD MXN MYR NGN NOK NPR NZD "
    "OMR PEN PKR PLN PYG QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU UZS VND XAF XOF ZAR"
)
_CODES = frozenset(_CODE_LIST.split())
_SIGN_LIST = (
    "EUR € Euro euro euros Eur|GBP £ ￡|USD US$ U$S|CAD C$ CA$ CDN$|AUD A$ AU$|NZD NZ$|HKD HK$|SGD S$|"
    "TWD NT$|MXN MX$|BRL R$|JPY 円|CNY RMB|KRW ₩ 원|INR ₹|RUB ₽ руб|UAH ₴ грн|BYN б.р|KZT ₸ тг|TRY ₺ TL|"
    "ILS ₪|VND ₫ đ VNĐ|NGN ₦|PHP ₱|THB ฿ บาท|PLN zł|CZK Kč|HUF Ft|RON lei Lei LEI|BGN лв|HRK kn|RSD дин|"
    "IDR Rp|MYR RM|PEN S/|BDT ৳ Tk|GEL ₾|AZN ₼|AMD ֏|KES KSh Ksh|KWD KD د.ك|SAR SR ر.س|AED د.إ|EGP ج.م|CHF Fr"
)
_SIGNS = {sign: code for code, *signs in map(str.split, _SIGN_LIST.split("|")) for sign in signs}
_CROWNS = {"se": "SEK", "sv": "SEK", "no": "NOK", "nb": "NOK", "dk": "DKK", "da": "DKK", "is": "ISK"}
_YEN = {"jp": "JPY", "ja": "JPY", "cn": "CNY", "zh": "CNY"}
# Signs that several countries use, by country or language.
_SHARED = {
    "$": {"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "tw": "TWD"}
    | {"mx": "MXN", "ar": "ARS", "cl": "CLP", "co": "COP", "uy": "UYU"},
    "Rs": {"in": "INR", "pk": "PKR", "lk": "LKR", "np": "NPR"},
    "元": {"cn": "CNY", "tw": "TWD"},
    "р": {"ru": "RUB", "by": "BYN"},
    "R": {"za": "ZAR"},
    **dict.fromkeys(("kr", "Kr"), _CROWNS),
    **dict.fromkeys("¥￥", _YEN),
}
SIGNS_IN_LETTERS = frozenset(sign.lower().rstrip("$") for sign in (*_CODES, *_SIGNS, *_SHARED))
_THREE_DECIMALS = ("BHD", "JOD", "KWD", "OMR", "TND")
_NO_DECIMALS = ("CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND")
_LETTER = "A-Za-zÀ-žА-я"


def _form(sign: str) -> tuple[int, str]:
    """The longest go first. Those of one form share what may follow them, which is slow to compile."""
    return -len(sign), rf"(?![{_LETTER}])\.?" if re.match(f"[{_LETTER}]", sign[-1]) else ""


_ALL_SIGNS = "|".join(
    f"(?:{'|'.join(map(re.escape, sorted(signs)))}){ending}"
    for (_, ending), signs in groupby(sorted({*_CODES, *_SIGNS, *_SHARED}, key=_form), _form)
)
SIGN = rf"(?:(?<![{_LETTER}])(?:(?:US|AU|CA?|NZ) \$|{_ALL_SIGNS})|[$€£¥])"
NUMBER = r"\d{1,3}(?:(?:,\d\d)*[.,'’ ]\d{3}(?!\d))+(?:[.,]\d\d?(?!\d))?|\d+(?:[.,]\d+)?"
_SHORT_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "rb": 3, "jt": 6}
_SCALE_WORDS = {
    3: r"thousand|tausend|duizend|tsd|tys|tis|тыс|тис|хил|ezer|ribu|nghìn|ngàn",
    4: "万|萬|만",
    5: "lakhs?|lacs?",
    6: "mil(?:l?i|l|[jy])[oó]n(?:e[nrs]|ów|ov|[aeisyů])?|miljoen|milioane|millió|milh(?:ão|ões)|"
    "mio|mln|milj|млн|juta|triệu",
    7: "crores?|cr",
    8: "億|亿|억",
    9: "billion|mil(?:l?i|j)ard(?:e[nr]|[aeiosy])?|mil mill[oó]nes|mil milhões|bilh(?:ão|ões)|milyar|"
    "mrd|mld|млрд|miliar|tỷ",
}
# These mean something else in other languages: "5 mil" is 5,000 in Spanish, and 5,000,000 in Czech.
_SCALES_BY_LANGUAGE = {
    "mil": {"es": 3, "pt": 3, "ca": 3, "gl": 3, "cs": 6, "sk": 6},
    "mill": {"es": 6, "no": 6, "nb": 6, "nn": 6, "da": 6},
    "mille": {"fr": 3},
    "mila": {"it": 3},
    "mii": {"ro": 3},
    "bin": {"tr": 3},
    "mi": {"pt": 6},
    "bi": {"pt": 9},
}
# A letter apart from the number is a size or a name, as in "$25 M".
SCALE = (
    rf"(?i:{'|'.join(_SHORT_SCALES)}| [km](?=€)"
    rf"| ?(?:{'|'.join(_SCALE_WORDS.values())}|(?-i:{'|'.join(_SCALES_BY_LANGUAGE)}))\.?)"
    rf"(?![{_LETTER}\d²³]|-[{_LETTER}])"
)
_NUMBER, _SIGN = re.compile(NUMBER), re.compile(SIGN)
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_LARGEST = 10**13


def currency_of(sign: str | None, places: tuple[str, ...] = ()) -> str | None:
    """`places` are the page's countries and language, the surest first."""
    sign = (sign or "").replace(" ", "").rstrip(".")
    if sign in _CODES:
        return sign
    shared = _SHARED.get(sign, {})
    return _SIGNS.get(sign) or next((shared[place] for place in places if place in shared), None)


def may_stand_for(sign: str | None, currency: str) -> bool:
    return currency in _SHARED.get((sign or "").rstrip("."), {}).values()


def stated_currency(text: str) -> str | None:
    """From a property that is meant to hold a code."""
    return currency_of(text) or (text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None)


def shown_amount(number: str, currency: str | None = None) -> Decimal | None:
    """Three digits after a mark are thousands, but for the few currencies that have so many decimals."""
    *whole, last = re.split("[.,]", re.sub("['’ ]", "", number))
    is_fraction = whole and (len(last) != 3 or currency in _THREE_DECIMALS or whole == ["0"])
    return _as_price(Decimal(f"{''.join(whole)}{'.' if is_fraction else ''}{last}"))


def scaled_amount(number: str, scale: str, language: str = "") -> Decimal | None:
    """`scale` is a match of `SCALE`. In `£1.250m` the mark is a decimal one, but not in `£1,250K`."""
    word = scale.strip(" .")
    power = _SHORT_SCALES.get(word.casefold()) or next(
        (power for power, words in _SCALE_WORDS.items() if re.fullmatch(words, word, re.IGNORECASE)),
        _SCALES_BY_LANGUAGE.get(word, {}).get(language.partition("-")[0]),
    )
    if not power:
        return None
    is_fraction = power > 4 and re.fullmatch(r"\d[.,]\d{3}", number)
    amount = shown_amount(f"{number}0" if is_fraction else number)
    return amount and _as_price(Decimal(f"{(amount * 10**power).normalize():f}"))


def stated_amount(value: Any, currency: str | None) -> Decimal | None:
    """Structured data should have a decimal point and nothing else, but often has the price as it is shown."""
    text = " ".join(str(value).split())
    if _PLAIN.fullmatch(text) and not (currency in _NO_DECIMALS and re.fullmatch(r"\d{1,3}\.\d{3}", text)):
        return _as_price(Decimal(text))
    if len(numbers := _NUMBER.findall(text)) != 1 or text.startswith("-"):
        return None
    if scale := re.match(SCALE, text.partition(numbers[0])[2]):
        return scaled_amount(numbers[0], scale[0])
    sign = _SIGN.search(text)
    return shown_amount(numbers[0], currency or currency_of(sign and sign[0]))


def _as_price(amount: Decimal) -> Decimal | None:
    """Templates write zero where they have no price, and floats bring noise such as 19.990000000000002."""
    if not 0 < amount < _LARGEST:
        return None
    return amount if amount == round(amount, 4) else round(amount, 2) or None
