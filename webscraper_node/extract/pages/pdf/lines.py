"""The lines of a PDF page, built from where its glyphs stand.

PDFium's own text leaves out the values of a form, and has right-to-left words in the wrong order.
"""

import ctypes
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple
from unicodedata import combining

from pypdfium2 import raw

from webscraper_node.extract.pages.pdf.characters import Characters
from webscraper_node.extract.pages.pdf.printed import (
    CELL_GAP,
    JOINING_HYPHENS,
    WORD_GAP,
    Line,
    Style,
    common_style,
    styles_at,
)
from webscraper_node.extract.pages.pdf.reading_order import (
    RIGHT_TO_LEFT,
    in_reading_order,
    is_mostly_right_to_left,
)
from webscraper_node.text.decoding import join_surrogates

_LONE_LETTER = re.compile(r"\n\S\r")
_DESCENT = 0.2  # of the font's size
# PDFium reverses the letters of a ligature, unless the font names it by a single character, as it does these.
_LIGATURE_IN_ORDER = re.compile("ل[اأإآ]|الله")


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    bottom: float
    top: float
    word_gap: float = 0  # a wider gap beside it is a space
    style: Style | None = None

    def is_level_with(self, other: "Glyph") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared >= min(self.top - self.bottom, other.top - other.bottom) / 2


@dataclass
class _TextLine:
    box: Glyph
    glyphs: list[Glyph] = field(default_factory=list)
    text: str = ""  # as PDFium has it
    is_upright: bool = True
    has_entries: bool = False

    def add(self, glyph: Glyph) -> None:
        self.glyphs.append(glyph)
        box = self.box
        if glyph.top - glyph.bottom > box.top - box.bottom:
            box.bottom, box.top = glyph.bottom, glyph.top
        box.left, box.right = min(box.left, glyph.left), max(box.right, glyph.right)

    def distance_to(self, glyph: Glyph) -> float:
        return max(0, self.box.left - glyph.right, glyph.left - self.box.right)


class _TextRun(NamedTuple):
    """What the characters of one text object share."""

    actual_text: str | None
    style: Style
    is_upright: bool


def is_scattered(text: str) -> bool:
    """PDFium can take a page with a tall table for vertical writing, and then gives a line for each letter."""
    return len(_LONE_LETTER.findall(text)) > max(10, text.count("\n") // 2)


def lines_by_position(text_page: Any, text: str, entries: Iterable[Glyph]) -> list[Line]:
    """`entries`, such as a form's values, join the lines that they stand on."""
    lines = _lines(text_page, is_rebuilt := is_scattered(text))
    for entry in sorted(entries, key=attrgetter("top"), reverse=True):
        line = _line_for(entry, lines)
        line.add(entry)
        line.has_entries = True
    is_right_to_left = is_mostly_right_to_left(text)
    return [printed for line in lines if (printed := _printed(line, is_right_to_left, is_rebuilt))]


def _printed(line: _TextLine, is_right_to_left: bool, is_rebuilt: bool) -> Line | None:
    glyphs = sorted((glyph for glyph in line.glyphs if not glyph.text.isspace()), key=attrgetter("left"))
    is_reordered = line.is_upright and (is_rebuilt or line.has_entries or RIGHT_TO_LEFT.search(line.text))
    text = in_reading_order(_left_to_right(line.glyphs), is_right_to_left) if is_reordered else line.text
    if not text.strip():
        return None
    style = common_style([glyph.style for glyph in glyphs if glyph.style] or [Style(1)])
    has_gap = any(after.left - before.right > CELL_GAP * style.size for before, after in pairwise(glyphs))
    left, right = (-line.box.right, -line.box.left) if is_right_to_left else (line.box.left, line.box.right)
    y = line.box.bottom + style.size * _DESCENT
    return Line(
        text.strip(), left, right, y, style, is_row=line.has_entries or has_gap, is_entry=line.has_entries
    )


def _line_at(glyph: Glyph) -> _TextLine:
    return _TextLine(Glyph("", glyph.left, glyph.right, glyph.bottom, glyph.top))


def _line_for(entry: Glyph, lines: list[_TextLine]) -> _TextLine:
    if level := [line for line in lines if line.is_upright and line.box.is_level_with(entry)]:
        return min(level, key=lambda line: line.distance_to(entry))
    above = (
        (line.box.bottom - entry.top + line.distance_to(entry), at)
        for at, line in enumerate(lines, 1)
        if line.box.top > entry.top
    )
    lines.insert(min(above, default=(0, 0))[1], line := _line_at(entry))
    return line


def _lines(text_page: Any, is_rebuilt: bool) -> list[_TextLine]:
    """PDFium also breaks a line at a vowel sign, as that stands above or below it. Such parts are joined."""
    lines: list[_TextLine] = []
    marks: list[tuple[int, Glyph]] = []
    has_ended = False
    for glyph, text, is_upright in _glyphs(text_page):
        if text in ("\r", "\n"):
            has_ended = True
            continue
        if glyph and combining(glyph.text[0]):
            marks.append((len(lines), glyph))
        elif glyph:
            last = lines[-1] if lines else None
            if not last or (
                (has_ended or (is_rebuilt and is_upright))
                and not (is_upright and last.is_upright and last.box.is_level_with(glyph))
            ):
                lines.append(_line_at(glyph))
            elif has_ended:
                last.text += " "
            lines[-1].add(glyph)
            lines[-1].is_upright &= is_upright
            has_ended = text in JOINING_HYPHENS
        if lines:
            lines[-1].text += text
    for at, mark in marks if lines else ():
        near = lines[max(0, at - 1) : at + 1]
        min(near, key=lambda line: abs(line.box.bottom - mark.bottom)).glyphs.append(mark)
    return lines


def _glyphs(text_page: Any) -> Iterator[tuple[Glyph | None, str, bool]]:
    """Each with PDFium's text for it, and whether it is upright. PDFium's own spaces and breaks have no glyph."""
    page, box, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    runs: dict[bytes, _TextRun] = {}
    looked_up = Characters(text_page)

    def characters() -> Iterator[tuple[object, _TextRun | None, Glyph]]:
        for index in range(text_page.count_chars()):
            code = raw.FPDFText_GetUnicode(page, index)
            if code <= 32 and raw.FPDFText_IsGenerated(page, index):
                yield index, None, Glyph(chr(code), 0, 0, 0, 0)
                continue
            owner = raw.FPDFText_GetTextObject(page, index)
            run = runs.get(key := bytes(owner)) or runs.setdefault(key, _run_of(looked_up, index, owner))
            raw.FPDFText_GetLooseCharBox(page, index, box)
            raw.FPDFText_GetCharOrigin(page, index, x, y)
            size = run.style.size
            bottom = y.value - size * _DESCENT  # the boxes of some fonts reach into the next line
            glyph = Glyph(chr(code), x.value, box.right, bottom, bottom + size, size * WORD_GAP, run.style)
            yield (key, None if run.actual_text else x.value, code == 32 and not run.actual_text), run, glyph

    said: set[object] = set()
    for (key, run), group in groupby(characters(), lambda character: character[:2]):
        glyph, *more = (character[2] for character in group)
        for other in more:
            glyph.text += other.text
            glyph.right = max(glyph.right, other.right)
        text = glyph.text = join_surrogates(glyph.text)  # PDFium gives an emoji as two halves
        if not run or (run.actual_text and key in said):
            yield None, text, True
            continue
        if run.actual_text:
            said.add(key)
            glyph.text, glyph.word_gap = run.actual_text, 2 * glyph.word_gap  # its box is only its ink
        elif more and RIGHT_TO_LEFT.match(text) and not _LIGATURE_IN_ORDER.match(text):
            glyph.text = text[::-1]
        yield glyph, text, run.is_upright


def _run_of(characters: Characters, index: int, owner: Any) -> _TextRun:
    [matrix] = characters.matrices([index])
    [style] = styles_at(characters, [index], [matrix])
    return _TextRun(_actual_text(owner) if owner else None, style, matrix[0] > 10 * abs(matrix[1]))


def _actual_text(owner: Any) -> str | None:
    """What the file says that these glyphs mean."""
    length = ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(owner)):
        mark = raw.FPDFPageObj_GetMark(owner, index)
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, length):
            data = (ctypes.c_ubyte * length.value)()
            raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", data, length.value, length)
            text = bytes(data)
            return text.decode("utf-16" if text.startswith(b"\xfe\xff") else "latin-1", "replace")
    return None


def _left_to_right(glyphs: list[Glyph]) -> list[str]:
    letters = [glyph for glyph in glyphs if not combining(glyph.text[0]) and not glyph.text.isspace()]
    marks = [glyph for glyph in glyphs if letters and combining(glyph.text[0])]
    for mark in marks:
        middle = (mark.left + mark.right) / 2
        min(letters, key=lambda letter: max(letter.left - middle, middle - letter.right)).text += mark.text
    # PDFium adds spaces without width, and wrongly so around marks.
    spaces = [
        glyph for glyph in glyphs if glyph.text.isspace() and (not marks or glyph.right > glyph.left + 0.1)
    ]
    texts: list[str] = []
    last = None
    for glyph in sorted(letters + spaces, key=attrgetter("left")):
        is_space = glyph.text.isspace()
        is_apart = last and glyph.left - last.right > max(glyph.word_gap, last.word_gap)
        if (is_space or is_apart or not glyph.word_gap or (last and not last.word_gap)) and texts[-1:] != [
            " "
        ]:
            texts.append(" ")
        if not is_space:
            texts.append("-" if glyph.text in JOINING_HYPHENS else glyph.text)
            last = glyph
    return texts
