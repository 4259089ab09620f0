"""Running headers and footers, and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from webscraper_node.extract.pages.pdf.printed import Line

_NUMBER = re.compile(r"(?<![\w.,])\d{1,5}(?![.,]?\w)")
_ROMAN = re.compile(r"[ivx]{1,6}")
_WORD = re.compile(r"\w+")
_MAX_LINES = 3
_APART = 1.7  # of the font's size


def without_running_lines(pages: list[list[Line]], body_size: float) -> list[Line]:
    """One is kept where it first stands, unless it only numbers the page and repeats words of the text."""
    candidates = [
        line
        for lines in pages
        for line in _at_edges(lines)
        if line.style.size < 1.15 * body_size and not line.is_entry
    ]
    counts = Counter(key for line in candidates for key in {_place_and_text(line), *_numberings(line)})
    least = max(2, min(3, len(pages) - 1))
    numbered: dict[int, str] = {}
    for line in candidates:
        numbers = [
            line.page + offset for _, offset in _numberings(line) if counts[_height(line), offset] >= least
        ]
        if numbers or (len(pages) > 2 and _ROMAN.fullmatch(line.text)) or line.text == str(line.page):
            numbered[id(line)] = re.sub(rf"\b0*{numbers[0]}\b", "", line.text, count=1) if numbers else ""
        line.is_running = id(line) in numbered or counts[_place_and_text(line)] >= least
    lines = [line for page in pages for line in page]
    distinct = set(" ".join(line.text for line in lines if not line.is_running).casefold().split())
    known = set(_WORD.findall(" ".join(distinct)))
    known |= {"page", "of", "chapter", "appendix", str(len(pages))}
    said: set[str] = set()

    def is_news(line: Line) -> bool:
        text = numbered.get(id(line), line.text).strip()
        is_known = text in said or (id(line) in numbered and known.issuperset(_WORD.findall(text.casefold())))
        said.add(text)
        line.text = text
        return not is_known

    return [line for line in lines if not line.is_running or is_news(line)]


def _at_edges(lines: list[Line]) -> Iterator[Line]:
    """The highest and lowest lines, if a gap sets them apart from the rest."""
    upwards = sorted(lines, key=attrgetter("y"))
    for inwards in (upwards, upwards[::-1]):
        for count, line in enumerate(inwards[1 : _MAX_LINES + 1], 1):
            if abs(line.y - inwards[count - 1].y) > _APART * inwards[0].style.size:
                yield from inwards[:count]
                break
        else:
            yield from (line for line in inwards[:1] if line.text == str(line.page) and len(lines) > 1)


def _height(line: Line) -> int:
    return round(line.y / 4)


def _place_and_text(line: Line) -> tuple[int, object]:
    return _height(line), line.text


def _numberings(line: Line) -> list[tuple[int, int]]:
    """A page number keeps its distance from the place of the page in the file."""
    numbers = _NUMBER.findall(line.text)
    return [(_height(line), int(number) - line.page) for number in numbers] if len(numbers) <= 4 else []
