"""Which element of each row is its name, link, picture, date or rating."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from webscraper_node.columns.dates import ISO_START
from webscraper_node.detect.field_selectors import TEXT
from webscraper_node.detect.groups import spread
from webscraper_node.detect.money import MONEY
from webscraper_node.detect.page import HEADINGS, Part
from webscraper_node.detect.reader import RowReader
from webscraper_node.detect.slots import Slot
from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.images import source_of
from webscraper_node.extract.html.values.replaced import is_for_screen_readers
from webscraper_node.extract.rows.fields import Field

_NAME_WORDS = re.compile(r"\b(?:title|name|headline|heading|titel|titre|titulo|nom)\b")
_NOT_NAME_WORDS = re.compile(
    r"\b(?:brand|vendor|category|author|company|badge|label|tag|sub ?title|price|button|btn|colou?r$|swatch|date)\b"
)
_DECORATION = re.compile(r"\b(?:icon|badge|swatch|flag|stars?|rating|avatar|hover|secondary|spinner)\b")
_RATING_CLASS = re.compile(r"\b(?:rating|stars?|score|average)\b")
_OUT_OF = r"\b(\d(?:[.,]\d+)?) ?(?:out of|of|/|von|sur|de|su|van) ?(?:5|10)\b(?![/.]\d)"
_STARS = r"(?<![\d.,])([0-5](?:[.,]\d\d?)?) ?(?:[Ss]tars?|Sterne|étoiles|avg|average)"
_SCORE = r"^\D{0,12}([0-5][.,]\d\d?|[0-5]$)(?!\d)"
_DATES = (
    r"\d{4}-\d\d-\d\d",
    r"[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}",
    r"\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,10}\.?,? \d{4}",
    r"\d\d?[./-]\d\d?[./-]\d{4}",
)
_WORD = re.compile(r"[^\W_]{3,}")
_SAMPLE = 16
_LIKELY_NAME = 2.5


class Column(NamedTuple):
    parts: dict[Part, Part]  # by row
    how: Field = TEXT


def names_in(rows: Sequence[Part], slots: Sequence[Slot]) -> Column:
    def merit(slot: Slot) -> float:
        distinct = len({part.text_hash for part in slot.parts.values()})
        looks = fmean(_looks_like_name(part, row) for row, part in spread(list(slot.parts.items()), _SAMPLE))
        if slot.label and slot.label.is_marked:
            words = slot.name.replace("_", " ")
            looks *= 2 if _NAME_WORDS.search(words) and not _NOT_NAME_WORDS.search(words) else 0.5
        variety = (distinct / len(slot.parts)) ** 0.5 * (distinct > 1 or len(rows) == 1)
        return float(looks * variety * len(slot.parts) / len(rows))

    merits = {slot: merit(slot) for slot in slots if slot.first.letters and 2 * len(slot.parts) >= len(rows)}
    best = max(merits, key=merits.__getitem__, default=None)
    if not best or merits[best] < 2:
        images = {row: image for row, image in images_in(rows).parts.items() if image.attr("alt")}
        if len({image.attr("alt") for image in images.values()}) > 0.7 * len(rows):
            return Column(images, Field(attribute="alt"))
    names = dict(best.parts) if best and merits[best] > 0.3 else {}
    for row in rows:
        if row not in names:
            looks = {part: _looks_like_name(part, row) for part in row.inside()[:80] if part.own_text}
            own = max(looks, key=looks.__getitem__, default=None)
            if own and (looks[own] >= _LIKELY_NAME or len(looks) == 1):
                names[row] = own
    is_labelled = best and best.label and _NAME_WORDS.search(best.label.words.lower())
    return Column(names, Field(regex=best.label.regex) if best and best.label and is_labelled else TEXT)


def links_in(rows: Sequence[Part], names: Column) -> Column:
    links = {row: link for row in rows if (link := _main_link(row, names.parts.get(row)))}
    is_telling = 3 * len({link.attr("href") for link in links.values()}) > len(rows)
    return Column(links if is_telling else {}, Field(attribute="href"))


def images_in(rows: Sequence[Part], is_wanted: Callable[[Part], bool] = bool) -> Column:
    """A picture that most rows share is a placeholder or an icon."""
    sources = {
        row: {p: source_of(p.element) for p in row.inside() if p.tag == "img" and is_wanted(p)}
        for row in rows
    }
    counts = Counter(source for each in sources.values() for source in set(each.values()))
    images = {}
    for row, found in sources.items():
        own = [
            p
            for p, s in found.items()
            if s and not s.startswith("data:") and counts[s] <= max(1, len(rows) / 2)
        ]
        if pictures := [image for image in own if not _is_decoration(image, row)] or own[: len(own) == 1]:
            images[row] = pictures[0]
    return Column(images if 3 * len(images) >= len(rows) else {})


def dates_in(rows: Sequence[Part], slots: Sequence[Slot]) -> Column:
    for slot in sorted(slots, key=lambda slot: slot.first.tag != "time"):
        parts = spread(list(slot.parts.values()), _SAMPLE)
        if 2 * len(slot.parts) < len(rows):
            continue
        if all(ISO_START(part.attr("datetime")) for part in parts):
            return Column(slot.parts, Field(attribute="datetime"))
        short = [part.text for part in parts if part.letters < 80]
        for regex in _DATES:
            if sum(bool(re.search(regex, text)) for text in short) > 0.7 * len(parts):
                return Column(slot.parts, Field(regex=regex))
    return Column({})


def ratings_in(rows: Sequence[Part], reader: RowReader) -> Column:
    found: dict[Field, dict[Part, Part]] = defaultdict(dict)
    for row in rows:
        for part in row.inside():
            for how in _ways_to_a_rating(part):
                found[how].setdefault(row, part)

    def merit(column: Column) -> tuple[bool, bool, int]:
        """The stars that a visitor may click are the same in every row."""
        values = {reader.own_value(column.how, part) or "" for part in column.parts.values()}
        return len(values) > 1, not all(map(str.isdigit, values)), len(column.parts)

    columns = (Column(parts, how) for how, parts in found.items() if 4 * len(parts) >= len(rows))
    return max(columns, key=merit, default=Column({}))


def _looks_like_name(part: Part, row: Part) -> float:
    text = part.text if part.letters < 400 else ""
    if not any(map(str.isalpha, MONEY.sub("", text))):
        return 0
    near = [each for each in islice(part.lineage(row.parent), 3) if each.letters < 2 * part.letters + 10]
    link = _link_around(part, row) or part.link
    words = set(_WORD.findall(text.lower()))
    address = set(_WORD.findall(row.link.attr("href").lower())) if row.link else set()
    score = 1 + 1.5 * any(each.tag in HEADINGS for each in near)
    score += 1.5 * any(has_class_words(e.element, _NAME_WORDS) or e.attr("itemprop") == "name" for e in near)
    score += bool(link) + 0.5 * (link is not None and link is row.link)
    score += 1.5 * len(words & address) / max(len(words), 2)
    if any(has_class_words(e.element, _NOT_NAME_WORDS) for e in near[:2]) or is_for_screen_readers(
        part.element
    ):
        score *= 0.55
    if part.parent and part.parent is not row and len(part.parent.own_text) > 10 and part.link is not part:
        score *= 0.5  # a stressed word of a longer text
    return score * min(1, (len(text) + 6) / 16, 130 / len(text)) * (0.5 if part.signs else 1)


def _link_around(part: Part, row: Part) -> Part | None:
    return next((each for each in part.lineage(row.parent) if each.link is each), None)


def _main_link(row: Part, name: Part | None) -> Part | None:
    if name and (link := name.link or _link_around(name, row)):
        return link
    links = [part for part in row.inside() if part.link is part]
    counts = Counter(link.attr("href") for link in links)
    return max(links, key=lambda link: counts[link.attr("href")] + bool(link.images), default=None)


def _is_decoration(image: Part, row: Part) -> bool:
    is_small = bool(re.fullmatch(r"[1-4]?\d", image.attr("width"))) or ".svg" in source_of(image.element)
    return is_small or any(
        has_class_words(each.element, _DECORATION) for each in islice(image.lineage(row), 3)
    )


def _ways_to_a_rating(part: Part) -> Iterator[Field]:
    own = part.text if part.own_text and part.letters < 60 and not part.link_letters > 30 else ""
    for name, text in ((None, own), *((name, part.attr(name)) for name in ("aria-label", "title", "alt"))):
        if 0 < len(text) < 90 and any(map(str.isdigit, text)):
            is_named = any(has_class_words(each.element, _RATING_CLASS) for each in islice(part.lineage(), 2))
            if re.search(_OUT_OF, text) and (is_named or re.search(r"(?i)out of|star|rat|\d[.,]\d", text)):
                yield Field(attribute=name, regex=_OUT_OF)
            elif re.search(_STARS, text):
                yield Field(attribute=name, regex=_STARS)
            elif is_named and re.search(_SCORE, text) and (name or re.search(r"\d[.,]\d", text)):
                yield Field(attribute=name, regex=_SCORE)
    for name in ("data-rating", "data-score", "data-average-rating"):
        if re.fullmatch(r"\d(?:\.\d+)?", part.attr(name)):
            yield Field(attribute=name)
