"""Empty blocks leave blank lines in Markdown, and at the start of a list item these part it from its bullet."""

import re
from bisect import bisect

from webscraper_node.extract.pages.cleaning.litter import ZERO_WIDTH
from webscraper_node.extract.pages.outline import FENCE

_WIDE = rf"\xa0\u2000-\u200a\u202f\u3000{ZERO_WIDTH}"
_SPACE = f"[ {_WIDE}]"
_BULLET = r"(?:[-*+]|[0-9]{1,9}[.)]) "
_CHECKBOX = r"\[[ x]\] "
_GAP = re.compile(
    r"\n(?!\n[!-~]| *+(?:[A-Za-z#|`\[]|- [!-Z\\-~]|- \[[^ x]))"  # most lines start so
    rf"(?:(?:{_SPACE}*\n)+{_SPACE}*(?=\n)|{_SPACE}+(?=\n)"
    rf"|(?P<filler>[ >]*(?:\\|[{_WIDE}]{_SPACE}*(?:\n[ >]*>)?)(?=\n))"  # a second line break in a row, or a quoted blank
    rf"|(?P<bullet>[ >]*{_BULLET}(?:{_CHECKBOX})?){_SPACE}*\n(?:[ >{_WIDE}]*\n)*[ >]* (?![ >]|{_BULLET}))"
)
_BACKTICKS = re.compile("```.*")


def without_gaps(markdown: str) -> str:
    padded = f"\n{markdown}\n"
    first_tick, last_tick = padded.find("`"), padded.rfind("`")
    fences: list[int] | None = None

    def closed(gap: re.Match[str]) -> str:
        nonlocal fences
        if first_tick < gap.start() < last_tick:
            fences = _fences(padded) if fences is None else fences
            if bisect(fences, gap.start()) % 2:
                return gap[0]
        return "" if gap["filler"] else "\n" + (gap["bullet"] or "")

    return _GAP.sub(closed, padded).strip("\n")


def _fences(markdown: str) -> list[int]:
    """Where each code block starts and ends."""
    places, opening = [], ""
    for ticks in _BACKTICKS.finditer(markdown):
        fence = FENCE.match(markdown[markdown.rfind("\n", 0, ticks.start()) + 1 : ticks.end()])
        if fence and (not opening or (fence[1].startswith(opening) and not fence[2].strip())):
            places.append(ticks.start())
            opening = "" if opening else fence[1]
    return places
