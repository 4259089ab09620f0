"""The printed lines of a PDF page, each with its place and its type."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from operator import sub
from typing import Any, NamedTuple

from webscraper_node.extract.pages.pdf.characters import Characters, Matrix

JOINING_HYPHENS = ("\x02", "\ufffe")  # PDFium's marks for a hyphen that ends a line
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_SPACES = re.compile(r"(\s+)")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|^(?:\w+\+)?(?:cm|sf|ec)\w?\w?(?:bx|b\d)", re.I)
_FIXED = re.compile(
    rb"mono(?!type)|courier|consol|menlo|nimbusmon|^(?:\w+\+)?(?:cm|sf|ec|tx|t1x)\w{0,2}tt", re.I
)
# TeX's bitmap fonts do not say what their glyphs mean, and have their ligatures at these codes.
_TEX_LIGATURE = re.compile("[\x1b-\x1f](?:(?<=[a-z].)|(?=[a-z]))")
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


def styles_at(characters: Characters, indexes: Sequence[int], matrices: Sequence[Matrix]) -> list[Style]:
    return list(map(_style, characters.font_sizes(indexes), matrices, characters.font_names(indexes)))


@lru_cache(maxsize=1024)
def _style(font_size: float, matrix: Matrix, font: bytes) -> Style:
    size = abs(font_size) * math.hypot(*matrix[2:])
    return Style(round(max(1, size), 1), bool(_BOLD.search(font)), bool(_FIXED.search(font)))


def common_style(samples: list[Style]) -> Style:
    if samples.count(samples[0]) == len(samples):
        return samples[0]
    sizes, bold, fixed = zip(*samples, strict=True)
    return Style(sorted(sizes)[len(sizes) // 2], all(bold), all(fixed))


def printed_lines(text_page: Any, text: str, checks_spaces: bool) -> list[Line]:
    """Only a few characters of each line are looked at, as each look is a call into PDFium."""
    characters, count = Characters(text_page), text_page.count_chars()
    if len(text) != count:  # it leaves some out, and counts an emoji as two
        text = "".join(
            [chr(code if code < 0x10FFFF else 0x10FFFF) for code in characters.codes(range(count))]
        )
    text = _TEX_LIGATURE.sub(lambda code: chr(0xFB00 + ord(code[0]) - 0x1B), text)
    spans = [match.span() for match in _LINE.finditer(text) if not match[0].isspace()]
    whole = _lines(characters, text, spans)
    all_gaps = _gaps(characters, text, spans, whole)
    cuts = [
        (start, gaps[0], end) for (start, end), gaps in zip(spans, all_gaps, strict=True) if len(gaps) == 1
    ]
    halves = iter(_lines(characters, text, [half for cut in cuts for half in (cut[:2], cut[1:])]))
    lines: list[Line] = []
    for line, (start, end), gaps in zip(whole, spans, all_gaps, strict=True):
        line.is_row = bool(gaps)
        if len(gaps) == 1:
            line.halves = next(halves), next(halves)
        if checks_spaces:
            line.text = _spaced(characters, text, start, end, line.style.size)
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


def _spaced(characters: Characters, text: str, start: int, end: int, size: float) -> str:
    """PDFium misses a space that is made by widening the letters' spacing."""
    lefts, rights = characters.edges(range(start, end))
    gaps = zip(text[start:end], map(sub, lefts, [math.inf, *rights]), strict=True)
    letters = [f" {letter}" if gap > WORD_GAP * size else letter for letter, gap in gaps]
    return _without_ligatures(" ".join("".join(letters).split()))


def _without_ligatures(text: str) -> str:
    return text if text.isascii() else text.translate(_LIGATURES)


def _lines(characters: Characters, text: str, spans: list[tuple[int, int]]) -> list[Line]:
    """Each is judged by its first, middle and last character."""
    wordings: list[str] = []
    indexes: list[int] = []
    for start, end in spans:
        wordings.append(words := text[start:end].strip())
        first = text.index(words[0], start)
        indexes += first, first + len(words[: len(words) // 2 + 1].rstrip()) - 1, first + len(words) - 1
    matrices, origins = characters.matrices(indexes), characters.origins(indexes)
    styles, lines = styles_at(characters, indexes, matrices), []
    for at, words in zip(range(0, len(indexes), 3), wordings, strict=True):
        a, b, _, _ = matrices[at + 1]
        turn = complex(a, -b) / (math.hypot(a, b) or 1)
        left, middle, right = origins[at] * turn, origins[at + 1] * turn, origins[at + 2] * turn
        style, y = common_style(styles[at : at + 3]), sorted((left.imag, middle.imag, right.imag))[1]
        lines.append(Line(_without_ligatures(words), left.real, right.real + style.size / 2, y, style))
    return lines


def _gaps(
    characters: Characters, text: str, spans: list[tuple[int, int]], lines: list[Line]
) -> list[list[int]]:
    """For each line, where the words after wide gaps begin."""
    word_starts: list[list[int]] = []
    word_ends: list[int] = []
    for start, end in spans:
        words = text[start:end].strip()
        edges = list(accumulate(map(len, _SPACES.split(words)), initial=text.index(words[0], start)))
        word_starts.append(edges[2::2])
        word_ends += edges[1:-1:2]
    lefts = characters.edges([start for starts in word_starts for start in starts])[0]
    widths = map(sub, lefts, characters.edges([end - 1 for end in word_ends])[1])
    return [
        [start for start, width in zip(starts, widths, strict=False) if width > CELL_GAP * line.style.size]
        for starts, line in zip(word_starts, lines, strict=True)
    ]
