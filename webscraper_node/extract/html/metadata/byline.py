"""The author and the day that a page shows around its headline."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.metadata.author_names import WRITTEN_BY, name_in, names_from
from webscraper_node.extract.html.metadata.days import day_in
from webscraper_node.extract.html.text import Block

_BEFORE, _AFTER = 8, 45  # pieces of text around the headline
_MAX_NODES, _MAX_MARKED = 1500, 100
_LABEL = 120  # characters; a longer piece is prose, whose dates and names are its subject
_OPENING = 700  # characters of prose, after which no byline comes
_UNSEEN = "script, style, template, select, svg, nav, figcaption, [role=navigation]"
_ABOUT_OTHERS = (
    "[class*=comment i]:not(body, html, article, main, :has(h1)), [id*=comment i]:not(:has(h1)), "
    "[class*=related i]:not(:has(h1)), [class*=testimonial i]:not(:has(h1)), [itemprop~=review], blockquote"
)
_NAMES_DAY = ", ".join(
    ["time, relative-time"]
    + [f"[class*={word} i]" for word in ("date", "datum", "publish", "posted", "submitted", "meta", "byline")]
)
_NAMES_AUTHOR = re.compile(r"author(?!i)|by-?line|writer|username|(?<![a-z])(?:autor|auteur)", re.IGNORECASE)
_AUTHOR_LINK = re.compile(r"/(?:authors?|autor|auteur|contributors?|writers?|profile|users?|u|members?)/[^/]")
_OTHER_ROLE = re.compile(
    r"review|edit(?:ed|or:)|check|photo|image|illustr|verified|sponsor|powered|last (?:post|repl)",
    re.IGNORECASE,
)
_UPDATED = re.compile(r"updat|modif|edited|revis|review|aktualis|mis à jour|actualiz|обновл", re.IGNORECASE)
_OTHER_EVENT = re.compile(
    r"\b(?:joined|join date|registered|since|ends|until|through|expires|deadline|starts|deliver\w+|born)\b",
    re.IGNORECASE,
)
_DATED = re.compile(
    r"(?:^(?:first |originally |date )?|\blast )(?:publish(?:ed| date)|posted|updated?|modified|edited|reviewed|revised|veröffentlicht|erschienen|publié|publicado|pubblicato)\b",
    re.IGNORECASE,
)
_BEFORE_LABEL = re.compile(
    rf"(?<=\d)\W+(?=(?:first |originally |last )?(?:publi|posted|{_UPDATED.pattern}))", re.IGNORECASE
)


class Days(NamedTuple):
    published: date | None = None
    updated: date | None = None


@dataclass
class Byline:
    document: Document
    title: str
    language: str | None

    @cached_property
    def _headline(self) -> Element | None:
        """The heading that has most of the title. A logo is often an `h1` too."""
        words = set(re.findall(r"\w+", self.title.lower()))

        def likeness(heading: Element) -> float:
            own = set(re.findall(r"\w+", heading.text[:300].lower()))
            shared = len(own & words)
            score = shared * shared / len(own) if own else -1
            return score if heading.tag != "h1" else 1 + score * (4 if len(own) > 3 else 1)

        headings = [*self.document.select("h1")[:10], *self.document.select("h2")[:5]]
        best = max(headings, key=likeness, default=None)
        return best if best and likeness(best) >= 1 else None

    @cached_property
    def _sides(self) -> tuple[list[Block], list[Block]]:
        """What follows the headline, and what stands before it, each in page order."""
        if not (headline := self._headline):
            return [], []
        after, prose = [], 0
        for piece in islice(_pieces(headline.following), _AFTER):
            prose += len(piece.text) if len(piece.text) > _LABEL else 0
            if prose > _OPENING or _is_teaser(piece):
                break
            after.append(piece)
        if after and _is_teaser(piece):  # a card may have its day above its heading
            card = piece.element.closest("article, li, [class*=card i], [class*=post i], [class*=item i]")
            if card and card not in headline.ancestors:
                after = [
                    each for each in after if card != each.element and card not in each.element.ancestors
                ]
        banner = "header:not(:has(h1, h2)), [role=banner]:not(:has(h1, h2))"
        before = [
            piece
            for piece in islice(_pieces(headline.preceding), _BEFORE)
            if not piece.element.closest(banner)
        ]
        return after, before[::-1]

    @cached_property
    def days(self) -> Days:
        found: dict[bool, date] = {}
        for side in self._sides:
            side = [Block(piece.element, text) for piece in side for text in _statements(piece.text)]
            for at, (element, text) in enumerate(side):
                stamp = element.closest("time[datetime], relative-time[datetime]")
                day = day_in(stamp.attr("datetime") or "") if stamp else None
                if day := day or (day_in(text, self.language) if _is_label(text) else None):
                    label = (
                        text if re.match(r"\D{12}", text) or not at else f"{side[at - 1].text[-25:]} {text}"
                    )
                    label = re.split(r"\d{4}", label)[0]
                    if not _OTHER_EVENT.search(label):
                        found.setdefault(bool(_UPDATED.search(label)), day)
        return Days(found.get(False), found.get(True))

    def days_elsewhere(self) -> Days:
        """Those that a label names, as at the foot of a manual's page. Several are those of a list's entries."""
        found: dict[bool, dict[date, int]] = {False: {}, True: {}}  # each with its place
        texts = list(self.document.stripped_strings)
        for at, text in enumerate(texts):
            if "20" not in text or len(text) > 2 * _LABEL:  # much faster than a look for the label
                continue
            label = [each for each in texts[max(0, at - 2) : at] if len("on") < len(each) < 25][-1:]
            for line in _statements(text if _DATED.search(text) else " ".join([*label, text])):
                if dated := _DATED.search(line):
                    line = " ".join(line[dated.start() :][:60].split())
                    if day := day_in(line, self.language):
                        found[bool(_UPDATED.search(line))].setdefault(day, at)
        if len(found[True]) == 1 < len(found[False]):  # the page's own two days stand together
            (place,) = found[True].values()
            found[False] = {day: at for day, at in found[False].items() if 0 <= place - at < 4}
        return Days(*(next(iter(days)) if len(days) == 1 else None for days in found.values()))

    def marked_days(self) -> list[date]:
        """Those in elements that are named for a day, or for facts about a text, in page order."""
        days = []
        others = f"aside, nav, {_ABOUT_OTHERS}"
        if len(self.document.select("article")) > 1:
            others += ", article:not(:has(h1))"
        for element in self.document.select(_NAMES_DAY)[:_MAX_MARKED]:
            text = " ".join(element.stripped_strings) if len(element.text) < 10 * _LABEL else ""
            stated = element.attr("datetime") or (text if len(text) < 2 * _LABEL else "")
            day = day_in(stated, self.language)
            is_other = _OTHER_EVENT.search(text) or _UPDATED.search(re.split(r"\d{4}", text)[0])
            if day and not is_other and not element.closest(others):
                days.append(day)
        return list(dict.fromkeys(days))

    def author(self) -> str | None:
        for side in self._sides:
            for at, (element, text) in enumerate(side):
                if len(text) > _LABEL or element.closest(
                    "h1, button, label, blockquote, [class*=testimonial i]"
                ):
                    continue
                if _follows_other_role(side, at):
                    continue
                if (by := WRITTEN_BY.search(text)) and not _OTHER_ROLE.search(text[: by.end()]):
                    rest = [text[by.end() :], *(piece.text for piece in side[at + 1 : at + 8])]
                    names = names_from(filter(None, rest), _is_marked(element) or by.end() == len(text))
                elif _is_marked(element) and not any(
                    WRITTEN_BY.fullmatch(each.text) for each in side[at + 1 : at + 2]
                ):
                    names = names_from((piece.text for piece in side[at : at + 8]), is_marked=True)
                else:
                    continue
                if names:
                    return names
        return None

    def author_elsewhere(self) -> str | None:
        """From a box about the author. Where such boxes name several people, they belong to other texts."""
        boxes = self.document.select("[class*=author i][class*=name i], .author.vcard, a[rel~=author]")
        names = {name_in(box.text, True) for box in boxes[:20] if not box.closest(_ABOUT_OTHERS)} - {None}
        return names.pop() if len(names) == 1 else None


def _pieces(nodes: Iterable[Node]) -> Iterator[Block]:
    for node in islice(nodes, _MAX_NODES):
        if isinstance(node, Text) and (text := " ".join(node.text.split())):
            element = node.parent
            if isinstance(element, Element) and not element.closest(_UNSEEN):
                yield Block(element, text)


def _statements(text: str) -> list[str]:
    """One line may have two days, each after its label."""
    return _BEFORE_LABEL.split(text) if len(text) <= _LABEL else [text]


def _follows_other_role(side: list[Block], at: int) -> bool:
    """As in "Reviewed by", which a day may follow."""
    labels = [piece.text for piece in side[max(0, at - 2) : at] if not day_in(piece.text)]
    return (
        bool(labels)
        and len(labels[-1]) < 40
        and bool(_OTHER_ROLE.search(labels[-1]))
        and not WRITTEN_BY.match(side[at].text)
    )


def _is_label(text: str) -> bool:
    return len(text) <= _LABEL and len(re.findall(r"\b[a-z]{3,}", text)) <= 4


def _is_teaser(piece: Block) -> bool:
    """The heading of another page, so what follows is about that one."""
    link = piece.element.closest("a[href]:not([href^='#'])")
    is_heading = link and len(piece.text) > 25 and piece.element.closest("h2, h3, h4")
    return bool(is_heading) and not _is_marked(piece.element)


def _is_marked(element: Element) -> bool:
    link = element.closest("a[href]")
    if link and (_AUTHOR_LINK.search(link.attr("href") or "") or link.matches("[rel~=author]")):
        return True
    near = (each for each in (element, *islice(element.ancestors, 2)) if isinstance(each, Element))
    return any(
        _NAMES_AUTHOR.search(f"{each.attr('class')} {each.attr('data-testid')}") and len(each.text) < 1000
        for each in near
        if each.tag not in ("body", "article", "main")
    )
