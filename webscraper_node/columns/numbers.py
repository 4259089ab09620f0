"""Numbers as people write them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Context, Decimal
from math import isfinite
from typing import Any

from webscraper_node.columns import kernels
from webscraper_node.model.compact import ArrowValues, Values
from webscraper_node.text.figures import CURRENCY_CODES, CURRENCY_SIGNS

DECIMAL_DIGITS, DECIMAL_PLACES = 38, 9

_SURELY_EXACT_LENGTH = 15  # a float holds any number of this many digits
_SURELY_EXACT = 10**_SURELY_EXACT_LENGTH
_FIRST_JUDGED = 16
_TO_WHOLE = 10.0**DECIMAL_PLACES


def _pattern(mark: str, group: str, whole: str, sign: str) -> re.Pattern[str]:
    grouped = "|".join(
        rf"[1-9]\d{{0,2}}(?:{separator}\d{{3}})+" for separator in (group, "[ \xa0\u202f]", "['’]")
    )
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    exponent = rf"(?:{mark}\d+[eE][-+]?|[eE][-+])\d{{1,3}}"  # 1E10 alone is more often a code
    return re.compile(
        rf"{sign}(?:(?:{whole}|{grouped}{lakhs})(?:{mark}\d+)?|(?:{whole}){exponent}|{mark}\d+)", re.ASCII
    )


def _patterns(whole: str, sign: str) -> dict[str, re.Pattern[str]]:
    return {".": _pattern(r"\.", ",", whole, sign), ",": _pattern(",", r"\.", whole, sign)}


# Leading zeros are part of a code, and a plus before many digits is part of a phone number.
_INFERRED = _patterns(r"0|[1-9]\d*", r"(?:[-−]|\+(?![\d ]{7}))?")
_PINNED = _patterns(r"\d+", "[-−+]?")
_CONVERTERS = {"integer": int, "float": float, "decimal": Decimal}  # the narrowest first
NUMBERS = frozenset(_CONVERTERS)
_TO_PYTHON = {
    ".": str.maketrans("−", "-", ", \xa0\u202f'’"),
    ",": str.maketrans("−,", "-.", ". \xa0\u202f'’"),
}

CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[{CURRENCY_SIGNS}]|{CURRENCY_CODES}|kr\.?|zł|Kč|Rs\.?|[Ll]ei|Ft|[円元원])"
_FORMATTED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-−–+])? ?{CURRENCY}? ?(?:(?P<open2>\() ?)?(?P<sign2>[-−–+])?"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’ ]{{0,60}}\d)?(?:[eE][-+]?\d{{1,3}})?) ?(?P<scale>%|[kKMBT]|[mb]n|Bn)?"
    rf" ?(?P<close>\))? ?(?:(?P<percent>%)|{CURRENCY})?(?P<close2>\))?(?P<sign3>-)?"
)
_PRICE = re.compile(rf"({CURRENCY} ?)[\d.,]+|[\d.,]+( ?{CURRENCY})")
_MONEY_IN_THOUSANDS = re.compile(r"(?:(?<!R)\$|[£¥₹₩₱฿]|USD|GBP)[-(\s]{0,4}\d{1,3},\d{3}")
_NO_CENTS = re.compile(r"(?<=\d[.,])[-–—]{1,2}(?!\d)")  # as in 20,-
_NUMBER_ON_EACH_LINE = re.compile(r"\d[^\S\n]*\n\s*\d")
_SCALES = {"": 0, "%": -2, "k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12}


def kind_of_number(number: Decimal) -> str:
    """The first of float, decimal and string that holds it exactly."""
    if Decimal(repr(float(number))) == number:
        return "float"
    return "decimal" if fits_decimal(number) else "string"


def fits_decimal(number: Decimal) -> bool:
    if not -DECIMAL_PLACES <= number.adjusted() < DECIMAL_DIGITS - DECIMAL_PLACES:
        return not number
    return len(f"{number:f}".partition(".")[2].rstrip("0")) <= DECIMAL_PLACES


class NumberEvidence:
    """Which number types hold every value so far, by decimal mark."""

    def __init__(self, marks: str = ".,", kinds: Collection[str] = tuple(_CONVERTERS)) -> None:
        self.kinds: dict[str, set[str]] = {mark: set(kinds) for mark in marks}
        self.has_marks = False
        self.has_hundreds = False  # some whole number has three digits or more
        self.fraction_lengths: set[int] = set()  # after a point
        self.has_padding = False  # some fraction ends in a zero, as .10 does

    def add_texts(self, texts: Collection[str]) -> None:
        first = next(iter(texts))  # it is enough to rule out most columns of words
        self.kinds = {mark: kinds for mark, kinds in self.kinds.items() if _INFERRED[mark].fullmatch(first)}
        shapes = shapes_of(texts) if self.kinds else set()
        joined = "".join(shapes)
        has_exponents = "e" in joined or "E" in joined
        self.has_hundreds = self.has_hundreds or any(len(shape) > 2 and shape.isdigit() for shape in shapes)
        fractions = {shape.partition(".")[2] for shape in shapes} - {""}
        self.fraction_lengths.update(map(len, fractions))
        self.has_padding = self.has_padding or any(each[-1] == "0" and "1" in each for each in fractions)
        for mark in list(self.kinds):
            if not all(map(_INFERRED[mark].fullmatch, shapes)):
                del self.kinds[mark]
                continue
            self.has_marks = self.has_marks or "." in joined or "," in joined
            if mark in joined or has_exponents:
                self.kinds[mark].discard("integer")
            if has_exponents or any(_is_long(shape, mark) for shape in shapes):
                for part in self._undecided(texts, mark):
                    long = [text for text in part if has_exponents or _is_long(text, mark)]
                    self._add_long(mark, long, has_exponents)

    def _undecided(self, texts: Collection[str], mark: str) -> Iterator[Collection[str]]:
        """The first of a large column may leave only floats. Then only those that a float would change matter."""
        if not isinstance(texts, ArrowValues):
            yield texts
            return
        yield texts[:_FIRST_JUDGED]
        if self.kinds[mark] == {"float"} and mark == ".":
            yield kernels.not_as_floats_print(texts)
        elif self.kinds[mark]:
            yield texts[_FIRST_JUDGED:]

    def _add_long(self, mark: str, texts: list[str], has_exponents: bool) -> None:
        kinds = self.kinds[mark]
        for text, bare in zip(texts, _bare(texts, mark) if texts else (), strict=True):
            if kinds and not (kinds == {"float"} and repr(float(bare)) == bare):  # as programs write floats
                kinds &= _holders(Decimal(bare), mark not in text and not has_exponents)

    def add_numbers(self, numbers: Collection[Any]) -> None:
        """They are all of one Python type."""
        type_, holders = type(next(iter(numbers))), set().union(*self.kinds.values())
        if isinstance(numbers, ArrowValues):
            numbers = _telling(numbers)
        if type_ is int:
            numbers = [number for number in numbers if not -_SURELY_EXACT < number < _SURELY_EXACT]
        elif type_ is float and all(map(isfinite, numbers)):
            is_decimal = "decimal" in holders and all(map(_float_fits_decimal, set(numbers)))
            numbers, holders = (), {"float", "decimal"} if is_decimal else {"float"}
        for number in numbers:
            holders &= _holders(Decimal(str(number)), type_ is int)
        for kinds in self.kinds.values():
            kinds &= holders

    @property
    def is_ambiguous(self) -> bool:
        return len(self.kinds) > 1 and self.has_marks


def _telling(numbers: ArrowValues) -> Collection[Any]:
    """The few that decide which types hold them all."""
    if numbers.python_type is int:
        return kernels.extremes(numbers)
    return kernels.not_round_at(numbers, _TO_WHOLE, _SURELY_EXACT)


def unpadded(value: Any) -> Any:
    return value.normalize(Context(prec=DECIMAL_DIGITS)) if isinstance(value, Decimal) else value


def narrowest(kinds: Iterable[Collection[str]]) -> str | None:
    """The first number type that is in all of these."""
    shared = set(_CONVERTERS).intersection(*kinds)
    return next((kind for kind in _CONVERTERS if kind in shared), None)


def _bare(texts: Collection[str], mark: str) -> list[str]:
    """Plain numbers as Python writes them."""
    return "\n".join(texts).translate(_TO_PYTHON[mark]).split("\n")


def _is_long(text: str, mark: str) -> bool:
    return len(text) > _SURELY_EXACT_LENGTH or len(text.partition(mark)[2]) > DECIMAL_PLACES


def _float_fits_decimal(number: float) -> bool:
    """Arithmetic shows it for most, which is much quicker than spelling them out."""
    is_short = -1e15 < number < 1e15 and round(number * _TO_WHOLE) / _TO_WHOLE == number
    return is_short or fits_decimal(Decimal(repr(number)))


def _holders(number: Decimal, is_whole: bool) -> set[str]:
    if not number.is_finite() or (is_whole and not -(2**63) <= number < 2**63):
        return set()  # so long a whole number is an id
    holders = {"integer"} if is_whole else set()
    if kind_of_number(number) == "float" and not (is_whole and abs(number) > 2**53):
        holders.add("float")
    return holders | {"decimal"} if fits_decimal(number) else holders


def read_plain(texts: Sequence[str], kind: str, mark: str) -> Values | None:
    """All the texts at once, or None unless each is a plain number that this kind holds, a currency aside."""
    if kind not in _CONVERTERS:
        return None
    if first := _PRICE.fullmatch(texts[0]):
        texts = _without_affixes(texts, *first.groups(""))
    evidence = NumberEvidence(mark, [kind])
    evidence.add_texts(texts)
    if not evidence.kinds.get(mark):
        return None
    if not isinstance(texts, ArrowValues) or kind == "decimal":
        return list(map(_CONVERTERS[kind], _bare(texts, mark)))
    signs = {sign: sign.translate(_TO_PYTHON[mark]) for sign in set("".join(shapes_of(texts)))}
    signs |= {"+": ""} if "+" in signs else {}  # Arrow reads no whole number with it
    # What is dropped goes first, as a comma may become a point.
    changes = sorted(((old, new) for old, new in signs.items() if old != new), key=lambda change: change[1])
    return kernels.as_numbers(texts, kind, dict(changes))


def _without_affixes(texts: Sequence[str], before: str, after: str) -> Sequence[str]:
    if not isinstance(texts, ArrowValues):
        return [text.removeprefix(before).removesuffix(after) for text in texts]
    return kernels.without_affixes(texts, before, after)


def marks_for(texts: Collection[str]) -> tuple[set[str], bool]:
    """The decimal marks under which all the formatted numbers among the texts can be read, and whether any has one."""
    digits = [match["digits"] for match in map(_formatted, shapes_of(texts)) if match]
    marks = {mark for mark, pattern in _PINNED.items() if all(map(pattern.fullmatch, digits))}
    return marks, any("." in each or "," in each for each in digits)


def looks_like_number(text: str) -> bool:
    return bool(_formatted(text))


def is_money_in_thousands(text: str) -> bool:
    """As `$1,250` is: those who put these signs first do not write prices with three digits after a comma."""
    return bool(_MONEY_IN_THOUSANDS.search(text))


def _formatted(text: str) -> re.Match[str] | None:
    """A space may group digits, but a line break stands between two numbers."""
    if "\n" in text and _NUMBER_ON_EACH_LINE.search(text):
        return None
    return _FORMATTED.fullmatch(_NO_CENTS.sub("00", " ".join(text.split())))


def is_plain(text: str) -> bool:
    """Whether inference could take it for a number."""
    return any(
        pattern.fullmatch(text)
        and (not _is_long(text, mark) or _holders(Decimal(text.translate(_TO_PYTHON[mark])), text.isdigit()))
        for mark, pattern in _INFERRED.items()
    )


def parse_formatted_number(text: str, mark: str) -> Decimal:
    """A number with its trimmings, such as `$1,200.50`, `(35)`, `12%` or `8.4B`. Raises `ValueError`."""
    match = _formatted(text)
    if not match or not (
        _PINNED[mark].fullmatch(match["digits"]) or re.fullmatch(r"\d+[eE]\d+", match["digits"])
    ):
        raise ValueError(text)
    opened, closed = (sum(bool(match[side + n]) for n in ("", "2")) for side in ("open", "close"))
    signs = [sign for sign in match.group("sign", "sign2", "sign3") if sign]
    if opened != closed or opened + len(signs) > 1 or (match["scale"] and match["percent"]):
        raise ValueError(text)
    _, digits, exponent = Decimal(match["digits"].translate(_TO_PYTHON[mark])).as_tuple()
    is_negative = bool(opened) or signs not in ([], ["+"])
    return Decimal(
        (is_negative, digits, int(exponent) + _SCALES[(match["scale"] or match["percent"] or "").lower()])
    )


_ALIKE = bytes.maketrans(b"23456789", b"11111111")


def shapes_of(texts: Collection[str]) -> set[str]:
    """The distinct texts, once every digit but 0 is a 1."""
    if isinstance(texts, ArrowValues):
        return kernels.distinct_translations(texts, _ALIKE)
    shapes = "\n".join(texts).encode(errors="replace").translate(_ALIKE).decode().split("\n")
    return set(shapes if len(shapes) == len(texts) else texts)  # a text may have lines of its own
