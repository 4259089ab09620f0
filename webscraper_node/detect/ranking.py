"""Which of a page's repeated groups a visitor came for."""

import re
from collections import Counter
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import NamedTuple

from webscraper_node.detect.groups import likeness, repeated_groups, spread, typical_shape
from webscraper_node.detect.page import HEADINGS, Page, Part
from webscraper_node.extract.html.class_words import has_class_words

_FURNITURE_ROLES = frozenset(
    (
        "navigation",
        "menu",
        "menubar",
        "banner",
        "contentinfo",
        "dialog",
        "complementary",
        "tablist",
        "listbox",
    )
)
_NOT_ITSELF = r"^(?!(?:has|with|no|is|hide|show|tag|category|product (?:cat|tag)) )(?:.* )?"
_MENU = re.compile(
    rf"{_NOT_ITSELF}(?:(?:mega|sub)? ?(?:menu|nav)|navbar|footer|breadcrumbs?|cookies?|consent|modal|popup"
    r"|dropdown|flyout|mini ?cart|site header)\b"
)
_CONTROLS = re.compile(
    rf"{_NOT_ITSELF}(?:navigation|filters?|facets?|refinements?|sidebar|drawer|pagination|pager|ads?|adverts?"
    r"|advertisements?|sponsored|social|share)\b"
)
_ASIDE = re.compile(
    rf"{_NOT_ITSELF}(?:carousel|slider|slides?|swiper|slick|splide|owl|related|recommend\w*|recently|trending"
    r"|popular|upsells?|faqs?|accordion|testimonials?|comments?|promo|banner)\b"
)
_FURNITURE_WEIGHT, _ASIDE_WEIGHT, _DOUBTFUL_WEIGHT = 0.12, 0.4, 0.7
_LONG_ROW = 300


class Ranked(NamedTuple):
    score: float
    rows: list[Part]


class Ranking:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._main = next((p for p in page.shown if p.tag == "main" or p.attr("role") == "main"), None)
        self.weights: dict[Part | None, float] = {None: 1.0, page.root: 1.0}  # by where an element stands
        for part in page.shown:
            self.weights[part] = self._weight(part)
        scored = (Ranked(self.score(rows), rows) for rows in repeated_groups(page))
        self.groups = sorted(scored, key=lambda group: -group.score)

    def readings(self, count: int) -> list[Ranked]:
        """The best groups that are not the same rows again, a level higher or lower."""
        chosen: list[Ranked] = []
        seen: set[int] = set()
        for score, rows in self.groups:
            if len(chosen) == count:
                break
            if 2 * sum(row.number in seen for row in rows) < len(rows):
                rows = self.completed(widened(rows))
                chosen.append(Ranked(score, rows))
                for row in rows:
                    seen.update(range(row.number, row.last + 1))
                    seen.update(a.number for a in row.lineage() if a.letters < 1.5 * row.letters)
        return chosen

    def completed(self, rows: list[Part]) -> list[Part]:
        """With the rows that stand in other containers or are built a little differently."""
        first, shape, known = rows[0], typical_shape(rows), set(rows)
        counts = Counter(name for row in rows for name in set(row.classes))
        classes = {name for name, count in counts.items() if count > 0.9 * len(rows)}
        if not classes and first.tag != "article":
            return rows
        parents, texts = {row.parent for row in rows}, {row.text_hash for row in rows}
        least = min(self.weights[row] for row in rows)
        around = {ancestor for parent in parents if parent for ancestor in parent.lineage()}
        is_linked = all(row.link for row in rows)
        found: list[Part] = []
        for part in self._page.shown:
            if (found and found[-1].holds(part)) or part.tag != first.tag or part in around:
                continue
            if part in known or (
                part.letters
                and classes.issubset(part.classes)
                and part.text_hash not in texts
                and self.weights[part] >= least
                and (part.link or not is_linked)
                and likeness(part.shape, shape) >= (0.25 if part.parent in parents else 0.7)
                and (part.parent in parents or shape.bit_count() > 4)
            ):
                found.append(part)
        return found

    def is_furniture(self, part: Part) -> bool:
        """Whether it stands in a menu, a footer or the like."""
        return self.weights.get(part, 1) <= _FURNITURE_WEIGHT

    def score(self, rows: list[Part]) -> float:
        distinct = list({row.text_hash or row.number: row for row in rows}.values())
        targets = {row.link.attr("href") for row in distinct if row.link}
        shape, sample = typical_shape(rows), spread(rows, 24)
        regularity = sum(likeness(row.shape, shape) for row in sample) / len(sample)
        worth = sum(_worth(row) * self.weights[row] for row in distinct) / len(distinct)
        linked = 0.3 + 0.7 * len(targets) / len(distinct)
        repeats = sqrt(len(distinct) / len(rows))
        return float(worth * (len(distinct) - 1) ** 0.75 * linked * regularity * repeats)

    def _weight(self, part: Part) -> float:
        inherited, heading, main = self.weights.get(part.parent, 1.0), self._page.heading, self._main
        root = self._page.root
        if part is main:
            return 1.0
        if part.tag == "body" or (main and part.holds(main)):
            return inherited
        if main and main.letters > 200 and not main.holds(part):
            inherited = min(inherited, _DOUBTFUL_WEIGHT)
        if not part.children:
            return inherited
        holds_heading = heading is not None and part.holds(heading)
        if part.tag in ("nav", "footer", "aside", "header") or part.attr("role") in _FURNITURE_ROLES:
            return inherited if holds_heading and part.letters > 0.7 * root.letters else _FURNITURE_WEIGHT
        if holds_heading:  # a class such as "sidebar-left" describes the layout
            return inherited
        if part.tag == "td" and part.parent and len(part.parent.children) > 3:  # the table's rows come first
            return min(inherited, _ASIDE_WEIGHT)
        is_menu = _is_named(part, _MENU)
        if is_menu or _is_named(part, _CONTROLS):
            has_most_prose = 2 * (part.letters - part.link_letters) > root.letters - root.link_letters
            has_records = part.images > 2 and part.signs + part.headings > 2 and not is_menu
            return min(inherited, _DOUBTFUL_WEIGHT) if has_most_prose or has_records else _FURNITURE_WEIGHT
        return min(inherited, _ASIDE_WEIGHT) if has_class_words(part.element, _ASIDE) else inherited


def widened(rows: list[Part]) -> list[Part]:
    """The whole of each record, if these are only its richest part."""
    level = rows
    while len(rows) > 2:
        above = [row.parent for row in level if row.parent]
        if len(set(above)) < len(rows) or len({(each.tag, each.own_bit) for each in above}) > 2:
            break
        if len({each.tag for each in above}) > 1 or any(a.holds(b) for a, b in pairwise(above)):
            break
        level = above
        gains = sum(outer.letters > row.letters for outer, row in zip(level, rows, strict=True))
        is_even = max(each.letters for each in level) < 5 * median(each.letters for each in level)
        if level[0].tag != "td" and is_even and 2 * gains > len(rows):
            rows = level
    return rows


def _is_named(part: Part, words: re.Pattern[str]) -> bool:
    name = part.attr("id")
    return has_class_words(part.element, words) or bool(
        name and words.search(re.sub(r"[\W_]+", " ", name).lower())
    )


def _worth(row: Part) -> float:
    """How much it looks like one record: some text in several parts, and one link, picture, heading or price."""
    worth = sqrt(min(row.letters, _LONG_ROW) + 4) * min(row.shape.bit_count() + 2, 12) / 12
    worth *= (1.5 if row.images else 1) * (1.8 if row.signs else 1)
    worth *= 1.4 if row.headings or row.tag == "article" else 1
    if row.tag == "p" or row.tag in HEADINGS:
        worth *= 0.5
    if row.item_letters > 0.7 * row.letters and not row.signs:  # it is a list itself
        worth *= 0.3
    if row.titles == 1:  # one record, however long, as a blog's post is
        return worth
    return worth / sqrt(max(1, row.headings / 2, row.links / 10, row.letters / 2000))
