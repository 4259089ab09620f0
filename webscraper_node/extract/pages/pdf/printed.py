"""The printed lines of a PDF page, each with its place and its type."""

import ctypes
import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

JOINING_HYPHENS = ("\x02", "\ufffe")  # PDFium's marks for a hyphen that ends a line
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|^(?:\w+\+)?(?:cm|sf|ec)\w?\w?(?:bx|b\d)", re.I)
_FIXED = re.compile(
    rb"mono(?!type)|courier|consol|menlo|nimbusmon|^(?:\w+\+)?(?:cm|sf|ec|tx|t1x)\w{0,2}tt", re.I
)
# TeX's bitmap fonts do not say what their glyphs mean, and have their ligatures at these codes.
_TEX_LIGATURE = re.compile("(?<=[a-z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z])")
_LIGATURES = {0xFB00 + at: letters for at, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))}
WORD_GAP = 0.15  # of the font's size
CELL_GAP = 1.3  # of the font's size; justified text seldom has such spaces


class Style(NamedTuple):
    size: float
    is_bold: bool = False
    is_fixed_width: bool = False


@dataclass(slots=True)
class Line:
    """`left` is where reading starts, and `y` grows upwards, however the text is turned."""

    text: str
    left: float
    right: float
    y: float
    style: Style
    is_row: bool = False  # of a table or a form, so no part of a paragraph
    is_entry: bool = False  # it has the value of a form
    halves: "tuple[Line, Line] | None" = None  # if it has exactly one wide gap
    page: int = 0
    margin: float = 0  # where the full lines around it end
    is_running: bool = False  # a header or a footer


def style_at(page: Any, index: int) -> Style:
    raw.FPDFText_GetMatrix(page, index, matrix := raw.FS_MATRIX())
    size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
    raw.FPDFText_GetFontInfo(page, index, name := ctypes.create_string_buffer(128), 128, None)
    return _style(round(max(1, size), 1), name.value)


@lru_cache(maxsize=256)
def _style(size: float, font: bytes) -> Style:
    return Style(size, bool(_BOLD.search(font)), bool(_FIXED.search(font)))


def common_style(samples: list[Style]) -> Style:
    sizes, bold, fixed = zip(*samples, strict=True)
    return Style(sorted(sizes)[len(sizes) // 2], all(bold), all(fixed))


def printed_lines(text_page: Any, text: str, checks_spaces: bool) -> list[Line]:
    """Only a few characters of each line are looked at, as each look is a call into PDFium."""
    page, count = text_page.raw, text_page.count_chars()
    if len(text) != count:  # it leaves some out, and counts an emoji as two
        text = "".join(chr(min(raw.FPDFText_GetUnicode(page, at), 0x10FFFF)) for at in range(count))
    text = _TEX_LIGATURE.sub(lambda code: chr(0xFB00 + ord(code[0]) - 0x1B), text)
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        start, end = match.span()
        if not (line := _line(page, text, start, end)):
            continue
        gaps = _gaps(page, text, start, end, line.style.size)
        line.is_row = bool(gaps)
        if len(gaps) == 1:
            first, second = _line(page, text, start, gaps[0]), _line(page, text, gaps[0], end)
            line.halves = (first, second) if first and second else None
        if checks_spaces:
            line.text = _spaced(page, text, start, end, line.style.size)
        if not (lines and _extend(lines[-1], line)):
            lines.append(line)
    return lines


def _extend(line: Line, rest: Line) -> bool:
    """PDFium may end a line at a wide gap, and where raised or lowered text begins and ends."""
    size, rise, gap = line.style.size, rest.y - line.y, rest.left - line.right
    is_far = gap > CELL_GAP * size
    if abs(rise) > (0.2 if is_far else 0.6) * max(size, rest.style.size) or gap < -size:
        return False
    is_raised = rise > 0.2 * size and rest.style.size < 0.9 * size
    line.halves = (replace(line), rest) if is_far and not (line.is_row or rest.is_row) else None
    line.text += ("^" if is_raised else " ") + rest.text
    line.right, line.is_row = rest.right, line.is_row or rest.is_row or is_far
    if rest.style.size > size:
        line.style, line.y = rest.style, rest.y
    return True


def _spaced(page: Any, text: str, start: int, end: int, size: float) -> str:
    """PDFium misses a space that is made by widening the letters' spacing."""
    box, right, letters = raw.FS_RECTF(), math.inf, []
    for index in range(start, end):
        raw.FPDFText_GetLooseCharBox(page, index, box)
        letters.append(f" {text[index]}" if box.left - right > WORD_GAP * size else text[index])
        right = box.right
    return " ".join("".join(letters).split()).translate(_LIGATURES)


def _line(page: Any, text: str, start: int, end: int) -> Line | None:
    if not (words := text[start:end].strip()):
        return None
    first = text.index(words[0], start)
    last = first + len(words) - 1
    middle = first + len(words[: len(words) // 2 + 1].rstrip()) - 1
    raw.FPDFText_GetMatrix(page, middle, matrix := raw.FS_MATRIX())
    length = math.hypot(matrix.a, matrix.b) or 1
    turn = complex(matrix.a, -matrix.b) / length
    places = [_origin(page, index) * turn for index in (first, middle, last)]
    style = common_style([style_at(page, index) for index in (first, middle, last)])
    y = sorted(place.imag for place in places)[1]
    return Line(words.translate(_LIGATURES), places[0].real, places[2].real + style.size / 2, y, style)


def _origin(page: Any, index: int) -> complex:
    raw.FPDFText_GetCharOrigin(page, index, x := ctypes.c_double(), y := ctypes.c_double())
    return complex(x.value, y.value)


def _gaps(page: Any, text: str, start: int, end: int, size: float) -> list[int]:
    """Where the words after wide gaps begin."""
    words = list(re.finditer(r"\S+", text[start:end]))
    box, gaps = raw.FS_RECTF(), []
    for before, after in pairwise(words):
        raw.FPDFText_GetLooseCharBox(page, start + before.end() - 1, box)
        right = box.right
        raw.FPDFText_GetLooseCharBox(page, start + after.start(), box)
        if box.left - right > CELL_GAP * size:
            gaps.append(start + after.start())
    return gaps
