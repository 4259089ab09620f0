"""The words and the ruled lines of a page, turned so that the text is upright. `y` grows downwards."""

import ctypes
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from webscraper_node.text.decoding import join_surrogates

THIN = 3.0  # points; lines that are this close are one

_LEADER_DOTS = 4
_WORD_GAP = 0.12  # of a letter's height
_BROKEN_WORD = "\x02"  # how PDFium gives a hyphen at the end of a line
_MAX_FORM_DEPTH = 8
_MAX_SEGMENTS = 50_000  # a page with more is a drawing
_TURNS = [PdfMatrix(1, 0, 0, -1), PdfMatrix(0, 1, 1, 0), PdfMatrix(-1, 0, 0, 1), PdfMatrix(0, -1, -1, 0)]


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    has_leader: bool = False  # a row of dots led from it to the next cell

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Rule(NamedTuple):
    """A line that runs from `start` to `end`, at this place on the other axis."""

    at: float
    start: float
    end: float


class Page(NamedTuple):
    words: list[Word]
    across: list[Rule]
    down: list[Rule]
    top: float
    bottom: float


def read_page(page: Any, text: Any) -> Page:
    letters = list(_letters(text))
    turn = _TURNS[_direction(letters)]
    across, down = [], []
    for (x0, y0), (x1, y1) in _segments(page, None, turn, 0) if letters else ():
        if abs(y1 - y0) < 1 < abs(x1 - x0):
            across.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 1 < abs(y1 - y0):
            down.append(Rule(x0, min(y0, y1), max(y0, y1)))
    _, top, _, bottom = turn.on_rect(*page.get_bbox())
    return Page(_without_leaders(_words(letters, turn)), _joined(across), _joined(down), top, bottom)


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.y):
        if lines and word.y - lines[-1][0].y < max(word.height, lines[-1][0].height) / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def text_of(words: Iterable[Word]) -> str:
    """A hyphen at the end of a line stays, as it may be a part of a code."""
    lines = (" ".join(word.text for word in line) for line in lines_of(words))
    return "".join(
        line if line.endswith("-") and line[-2:-1].isalnum() else f"{line} " for line in lines
    ).strip()


def _letters(text: Any) -> Iterator[tuple[str, float, float, float, float]]:
    box, handle = raw.FS_RECTF(), text.raw
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
        if letter.isspace():
            if not raw.FPDFText_IsGenerated(handle, index):  # its guesses can part every letter
                yield " ", 0, 0, 0, 0
        elif raw.FPDFText_GetLooseCharBox(handle, index, box):
            yield "-" if letter == _BROKEN_WORD else letter, box.left, box.bottom, box.right, box.top


def _direction(letters: list[tuple[str, float, float, float, float]]) -> int:
    """The way that most letters follow each other: right, up, left or down."""
    steps = ((b[1] - a[1], b[2] - a[2]) for a, b in pairwise(letters) if " " not in (a[0], b[0]))
    ways = Counter(2 * (x < 0) if abs(x) >= abs(y) else 1 + 2 * (y < 0) for x, y in steps)
    return max(range(4), key=ways.__getitem__)


def _words(letters: list[tuple[str, float, float, float, float]], turn: Any) -> Iterator[Word]:
    a, b, c, d = turn.get()[:4]
    text, left, top, right, bottom = "", 0.0, 0.0, 0.0, 0.0
    for letter, x0, y0, x1, y1 in [*letters, (" ", 0, 0, 0, 0)]:
        x0, y0, x1, y1 = a * x0 + c * y0, b * x0 + d * y0, a * x1 + c * y1, b * x1 + d * y1
        x0, x1, y0, y1 = min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)
        is_next = left - 1 <= x0 <= right + _WORD_GAP * (bottom - top) and top <= (y0 + y1) / 2 <= bottom
        if text and letter != " " and is_next:
            text, right = text + letter, max(right, x1)
            continue
        if text:
            yield Word(text if text.isascii() else join_surrogates(text), left, top, right, bottom)
        text, left, top, right, bottom = letter.strip(), x0, y0, x1, y1


def _without_leaders(words: Iterable[Word]) -> list[Word]:
    """Dots that stand far apart are no leader, but the marks of missing values."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if (
            last
            and not word.text.strip(".")
            and 0 <= word.left - last.right < 3 * (word.right - word.left) / len(word.text)
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
    kept: list[Word] = []
    for first, *dots in runs:
        label = first.text.rstrip(".")
        count = len(first.text) - len(label) + sum(len(dot.text) for dot in dots)
        if count < _LEADER_DOTS and len(dots) < 2:
            kept += [first, *dots]
        elif label:
            right = first.left + (first.right - first.left) * len(label) / len(first.text)
            kept.append(first._replace(text=label, right=right, has_leader=True))
        elif kept:
            kept[-1] = kept[-1]._replace(has_leader=True)
    return kept


Point = tuple[float, float]


def _segments(page: Any, form: Any, outer: Any, depth: int) -> Iterator[tuple[Point, Point]]:
    """Those that are stroked, and thin filled shapes, which is how many programs draw a line."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    room = _MAX_SEGMENTS
    for item in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM], max_depth=1, form=form):
        matrix = item.get_matrix().multiply(outer)
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            yield from _segments(page, item, matrix, depth + 1) if depth < _MAX_FORM_DEPTH else ()
            continue
        if (room := room - raw.FPDFPath_CountSegments(item)) < 0:
            return
        raw.FPDFPath_GetDrawMode(item, fill, is_stroked)
        for points in _subpaths(item, matrix):
            xs, ys = zip(*points, strict=True)
            if is_stroked.value:
                yield from pairwise(points)
            elif fill.value and max(ys) - min(ys) < THIN < max(xs) - min(xs):
                yield (min(xs), min(ys)), (max(xs), min(ys))
            elif fill.value and max(xs) - min(xs) < THIN < max(ys) - min(ys):
                yield (min(xs), min(ys)), (min(xs), max(ys))


def _subpaths(path: Any, matrix: Any) -> list[list[Point]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    subpaths: list[list[Point]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            subpaths.append([])
        subpaths[-1].append(matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetClose(segment):
            subpaths[-1].append(subpaths[-1][0])
    return subpaths


def _joined(rules: list[Rule]) -> list[Rule]:
    """Pieces of one line become that line, and lines that are nearly level get the same place."""
    levelled: list[Rule] = []
    for rule in sorted(rules):
        is_level = levelled and rule.at - levelled[-1].at <= THIN
        levelled.append(rule._replace(at=levelled[-1].at) if is_level else rule)
    joined: list[Rule] = []
    for rule in sorted(levelled):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + THIN:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined
