"""Finding the pager. A link is the next page if its label, its address and its place together say so."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from webscraper_node.extract.html.class_words import has_class_words
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.lookup import has_few_siblings
from webscraper_node.extract.pager.labels import MAX_LABEL_LENGTH, Label, label_of, number_in
from webscraper_node.extract.pager.moves import Address, Move, move_between
from webscraper_node.text.urls import WEB_SCHEMES, hostname_of, normalize, site_of

DISABLED = '.disabled, [disabled], [aria-disabled="true"]'

_PAGER_NAME = re.compile(
    r"pagin|pager|paging|page ?(?:nav|num|link|list|bar)|\bpages\b|pagenavi|seiten", re.I
)
_WIDGET_NAME = re.compile(r"carousel|slide|swiper|slick|\bowl\b|calendar|date ?picker|lightbox", re.I)
_CURRENT_NAME = re.compile(r"\b(?:active|current|selected|cur|curr|act|on|sel|now|here|this)\b|currentpage")
_DISABLED_NAME = re.compile(r"disabled|unavailable")
_TELLING_NAMES = (
    "a:is([class*=next i], [id*=next i], [title*=next i], [aria-label*=next i], [class*=older i]), "
    ":is([class*=next i], [class*=pagin i], [class*=pager i]) > a, :is([class*=pagin i], [class*=pager i]) > * > a"
)
_RANGE = re.compile(r"\W*(\d{1,7}) ?[-–] ?(\d{1,7})\W*")
_HAS_DIGIT = re.compile(r"\d").search
_WORD = re.compile(r"\w+")
_NEAR_NODES = 24
_NEAR_LEVELS = 4
_MAX_PAGERS = 10
_MAX_PAGER_NODES = 2000
_MAX_URL_LENGTH = 4096

# A link needs this many points: those of its label, up to three for its address, and one for being in a pager.
_ENOUGH = 5
_POINTS = {Label.NEXT_PAGE: 5, Label.NEXT: 3, Label.ARROW: 2, Label.UNKNOWN: 1}
_FORWARD = (Label.NEXT_PAGE, Label.NEXT, Label.ARROW)
_AFTER_CURRENT_POINTS = 3
_NUMBER_POINTS = 2


class Pager(NamedTuple):
    element: Element  # around its links
    next_link: Element | None = None
    next_url: str | None = None
    is_last: bool = False  # false without a `next_url` if only a script can turn the page


class _Number(NamedTuple):
    """A page's number, or the rows that it has, as in `21-40`."""

    first: int
    last: int
    element: Element


class _Link(NamedTuple):
    element: Element
    label: Label | None
    number: _Number | None
    url: str | None  # None if it leads to no other page of the site
    move: Move


def find_pager(document: Document, url: str) -> Pager | None:
    """None if the page has no pager. The document is not changed."""
    page = _Page(document, url)
    if link := page.next_link():
        return Pager(_box_of(link.element), link.element, link.url)
    boxes = list(dict.fromkeys(_box_of(link.element) for link in page.links if page.is_of_pager(link)))
    return Pager(boxes[0], is_last=not any(map(page.goes_on, boxes[:_MAX_PAGERS]))) if boxes else None


def earlier_page(document: Document, url: str) -> str | None:
    """The earliest page of the same list that this one links to. None on the first page."""
    page = _Page(document, url)
    back = [link for link in page.links if page.leads_back(link)]
    return min(back, key=lambda link: link.move.end or 0).url if back else None


class _Page:
    def __init__(self, document: Document, url: str) -> None:
        self._url = (normalize(url) or url).partition("#")[0]
        self._address = Address.of(self._url)
        self._resolver = Resolver(document, self._url)
        self._current_in = cache(self._find_current)
        self.links = list(self._links_in(document))
        self._has_way_back = any(
            link.label is Label.BACK or (link.number and link.number.first == 1) for link in self.links
        )

    def _links_in(self, document: Document) -> Iterator[_Link]:
        """Those with a number or a label that a pager might have."""
        named = set(document.select(_TELLING_NAMES))
        for element in document.select("a"):
            if len(text := " ".join(element.text.split())) > MAX_LABEL_LENGTH:
                continue
            number = _number_of(text, element)
            label = None if number else label_of(element, text, element in named)
            if not (number or label) and element in named:
                label = Label.UNKNOWN
            if number or label not in (None, Label.OTHER):
                url = self._target_of(element)
                move = move_between(self._address, Address.of(url)) if url else Move()
                yield _Link(element, label, number, url, move)

    def next_link(self) -> _Link | None:
        usable = [link for link in self.links if link.url and not _is_disabled(link.element)]
        after_current = {link.url for link in usable if self._follows_current(link)}

        def rank(link: _Link) -> tuple[bool, bool, int, int]:
            # The number is surer than the label, as "next" may skip ten pages.
            is_confirmed = link.url in after_current and link.label in _FORWARD
            points = self._points(link) + _ENOUGH * (is_confirmed and not _is_in(link.element, _WIDGET_NAME))
            return points >= _ENOUGH, link.url in after_current, points, -(link.move.end or 0)

        best = max(usable, key=rank, default=None)
        return best if best and rank(best)[0] else None

    def _points(self, link: _Link) -> int:
        move = link.move
        if move.is_other or move.is_back:
            return 0
        if link.number:
            points = self._points_of_number(link, link.number)
        elif link.label is Label.BACK:  # a blog's "previous" posts are on its next page
            return _ENOUGH if move.evidence == 3 and move.end else 0
        elif move.is_jump and (move.start is not None or link.label not in (Label.NEXT, Label.NEXT_PAGE)):
            return 0
        else:
            points = _POINTS[link.label or Label.UNKNOWN] + (move.evidence == 2 and not move.is_named)
        if not points or (not (move.is_named and move.is_same_list) and _is_in(link.element, _WIDGET_NAME)):
            return 0
        return points + move.evidence + (_is_in(link.element, _PAGER_NAME) or _is_by_number(link))

    def _points_of_number(self, link: _Link, number: _Number) -> int:
        move = link.move
        is_within_other_list = (
            move.is_jump and move.start is None and not move.is_same_list and number.first > 2
        )
        if is_within_other_list or self._is_current(number):
            return 0
        if before := self._follows_current(link):
            if _is_in(link.element, _PAGER_NAME) and _is_in(before.element, _PAGER_NAME):
                return _AFTER_CURRENT_POINTS + 1
            counts_pages = move.is_named or self._has_way_back or before.first == 1  # and not shoe sizes
            return _AFTER_CURRENT_POINTS + move.is_same_list if counts_pages and _spells(number, move) else 0
        # No number is marked as the current one, so the address must tell.
        is_next = number.first == (move.start or 1) + 1 == move.end or (number.first == 2 and not move.start)
        if not (is_next and move.is_same_list and _spells(number, move)):
            return 0
        is_alone = not (_number_near(link.element.preceding) or _number_near(link.element.following))
        if is_alone and not _is_in(link.element, _PAGER_NAME):
            return 0
        return _NUMBER_POINTS if (self._current_in(_box_of(link.element)) or 0) < number.first else 0

    def _follows_current(self, link: _Link) -> _Number | None:
        """The current page's number, if this link has the one after it."""
        before = link.number and _number_near(link.element.preceding)
        if not (link.number and before and before.last + 1 == link.number.first):
            return None
        holder = before.element.closest("a")
        stands_out = holder is not None and (
            self._target_of(holder) is None
            or (before.element.tag in ("b", "strong") and link.element.select_one("b, strong") is None)
        )
        return before if stands_out or self._is_current(before) else None

    def _find_current(self, box: Element) -> int | None:
        texts = (node for node in islice(box.descendants, _MAX_PAGER_NODES) if type(node) is Text)
        numbers = (_number_of(node.text.strip(), node.parent) for node in texts)
        return next((number.last for number in numbers if number and self._is_current(number)), None)

    def is_of_pager(self, link: _Link) -> bool:
        if link.move.is_other or _is_in(link.element, _WIDGET_NAME):
            return False
        if link.move.is_back and link.move.is_same_list and (link.move.is_named or self._address.page):
            return True
        if not _is_in(link.element, _PAGER_NAME):
            return False
        if link.number is None:
            return link.url is None and link.label is not Label.UNKNOWN
        near = [link.number, _number_near(link.element.preceding), _number_near(link.element.following)]
        return any(number and self._is_current(number) for number in near)

    def leads_back(self, link: _Link) -> bool:
        if not (link.move.is_back and link.move.is_same_list and self.is_of_pager(link)):
            return False
        if link.number:
            return link.number.last < (self._current_in(_box_of(link.element)) or self._address.page or 0)
        is_later = (self._address.page or 0) > 1 or (link.move.is_named and link.move.start != link.move.end)
        return link.label is Label.BACK and is_later and not _is_disabled(link.element)

    def goes_on(self, box: Element) -> bool:
        """Whether a pager without a usable next link still offers a later page."""
        highest = 0
        for control in box.select("a, button, input, [onclick]"):
            text = " ".join((control.attr("value") or control.text).split())
            if len(text) > MAX_LABEL_LENGTH or _is_disabled(control):
                continue
            if number := _number_of(text, control):
                highest = max(highest, number.last)
            elif label_of(control, text, True) in _FORWARD and not self._stays_or_goes_back(control):
                return True
        return highest > (self._current_in(box) or self._address.page or 1)

    def _stays_or_goes_back(self, control: Element) -> bool:
        if url := self._target_of(control):
            return move_between(self._address, Address.of(url)).is_back
        return self._leads_here(control)

    def _target_of(self, link: Element) -> str | None:
        href = (link.attr("href") or "").strip()
        url = (normalize(self._resolver[href]) or "").partition("#")[0] if href[:1] not in "#" else ""
        is_usable = (
            url.startswith((*WEB_SCHEMES, "file:")) and url != self._url and len(url) < _MAX_URL_LENGTH
        )
        return url if is_usable and _are_one_site(url, self._url) else None

    def _leads_here(self, link: Element) -> bool:
        href = (link.attr("href") or "").strip()
        return href[:1] not in "#" and self._resolver[href].partition("#")[0] == self._url

    def _is_current(self, number: _Number) -> bool:
        link = number.element.closest("a[href], a[onclick], button")
        if link is None or self._leads_here(link):
            return True
        parts = [number.element, link]
        if isinstance(parent := link.parent, Element) and has_few_siblings(link, 2):
            parts.append(parent)
        if any(part.attr("aria-current") not in (None, "false") for part in parts):
            return True
        return any(has_class_words(part, _CURRENT_NAME) for part in parts) or _is_disabled(link)


def _number_of(text: str, element: Node | None) -> _Number | None:
    if not isinstance(element, Element) or not _HAS_DIGIT(text):
        return None
    if rows := _RANGE.fullmatch(text):
        return _Number(int(rows[1]), int(rows[2]), element)
    number = number_in(text)
    return None if number is None else _Number(number, number, element)


def _number_near(nodes: Iterable[Node]) -> _Number | None:
    """The first in that direction, past a little text such as a screen reader's "current page"."""
    texts = (node for node in islice(nodes, _NEAR_NODES) if type(node) is Text)
    for node in islice((node for node in texts if any(map(str.isalnum, node.text[:200]))), 3):
        if len(text := node.text.strip()) > MAX_LABEL_LENGTH:
            break
        if _HAS_DIGIT(text):
            return _number_of(text, node.parent) or _number_of(_WORD.findall(text)[-1], node.parent)
    return None


def _spells(number: _Number, move: Move) -> bool:
    """Whether the address holds this page's number, counted from 0 or 1, or its offset."""
    if move.end is None:
        return move.is_named
    pages_before = max(number.first - 1, 1)
    return move.end == number.first or move.end % pages_before == 0 or (move.end - 1) % pages_before == 0


def _is_by_number(link: _Link) -> bool:
    if link.number is None:
        return _number_near(link.element.preceding) is not None and link.move.end is not None
    after = _number_near(link.element.following)
    return after is not None and after.first == link.number.last + 1


def _around(element: Element, levels: int) -> Iterator[Element]:
    yield element
    for holder in islice(element.ancestors, levels):
        if isinstance(holder, Element) and holder.tag not in ("body", "html"):
            yield holder


def _is_called(element: Element, name: re.Pattern[str]) -> bool:
    return has_class_words(element, name) or bool(
        name.search(f"{element.attr('id')} {element.attr('aria-label')}")
    )


def _is_in(element: Element, name: re.Pattern[str]) -> bool:
    return any(_is_called(holder, name) for holder in _around(element, _NEAR_LEVELS))


def _is_disabled(link: Element) -> bool:
    return any(part.matches(DISABLED) or has_class_words(part, _DISABLED_NAME) for part in _around(link, 1))


def _box_of(link: Element) -> Element:
    """The outermost element near the link that is called a pager, or else the nearest that is no mere wrapper."""
    holders = list(_around(link, _NEAR_LEVELS))[1:]
    named = [holder for holder in holders if _is_called(holder, _PAGER_NAME)]
    shared = (holder for holder in holders if len(list(islice(holder.stripped_strings, 2))) > 1)
    return named[-1] if named else next(shared, holders[0] if holders else link)


def _are_one_site(url: str, other: str) -> bool:
    first, second = (f".{hostname_of(site_of(each))}" for each in (url, other))
    return first.endswith(second) or second.endswith(first)
