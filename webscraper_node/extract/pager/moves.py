"""What the difference between two addresses says: whether the second is a later page of the same list."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from webscraper_node.text.tracking import without_tracking

_PAGE_KEY = re.compile(
    r"\w*(?:page|pagina|seite)(?:d|n|no|nr|num|number|index|id)?|pag|pg|pgn|pn|pno|pagen|paging|pagination"
    r"|stron[ay]|stran\w+|sayfa|sida|side|sivu|oldal|halaman|hal|trang|страница"
)
_OFFSET_KEY = re.compile(r"\w*(?:start|offset|skip)(?:index|row|at|num|int)?|from|st|first|begin|debut")
_CURSOR = re.compile(
    r"(?:[^=]*(?:cursor|after|before|pagetoken|page_token|until|marker|continue|-max)|next\w*|max_?id|(?:page)?from)=."
).match
# These count something other than pages.
_OTHER_KEY = re.compile(
    r"\w*(?:size|limit|perpage|year|month|week|day|date|rating|stars|slide|photo|image|rooms|beds)|qty|cal\w*"
)
_ITEM_KEY = re.compile(r"\w*id|article|post|product|item|node|story|chapter|lesson|episode|t|topic|thread")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[/_-]?(?:0[1-9]|1[0-2])(?:[/_-]?[0-3]\d)?(?!\d)|/(?:19|20)\d\d/\d\b")
_SESSION = re.compile(r"\bs(?:id)?=[0-9a-f]{32}")
_TOKEN = re.compile(r"([^\W\d_]+)|(\d{1,18})")
_PER_PAGE = re.compile(r"per[_-]page")
_FILE_WORDS = frozenset(["index", "default", "html", "htm", "shtml", "php", "asp", "aspx", "jsp", "cfm"])
_MAX_UNNAMED_PAGE = 300  # a higher number without a name is more often an article's

Key = tuple[str, int]  # the word before a number, and how many numbers stand between them


class Address(NamedTuple):
    path_words: frozenset[str]
    numbers: dict[Key, int]
    query: frozenset[str]
    dates: list[str]

    @classmethod
    def of(cls, url: str) -> "Address":
        parts = urlsplit(without_tracking(url))
        path, query = (_SESSION.sub("", unquote(part).lower()) for part in (parts.path, parts.query))
        numbers: dict[Key, int] = {}
        for piece in [path, *_PER_PAGE.sub("perpage", query).split("&")]:
            word, place = "", 0
            for letters, digits in _TOKEN.findall(piece):
                if digits:
                    numbers[word, place] = int(digits)
                    place += 1
                elif not (_PAGE_KEY.fullmatch(word) and letters in ("no", "nr", "num", "number", "id")):
                    word, place = letters, 0
        words = frozenset(letters for letters, _ in _TOKEN.findall(path) if letters) - _FILE_WORDS
        return cls(words, numbers, frozenset(query.split("&")) - {""}, _DATE.findall(f"{path}?{query}"))

    @property
    def page(self) -> int | None:
        return next((n for (word, _), n in reversed(self.numbers.items()) if _PAGE_KEY.fullmatch(word)), None)


class Move(NamedTuple):
    is_same_list: bool = False
    is_named: bool = False  # the address calls what changed a page, an offset or a cursor
    is_step: bool = False  # to the page after this one, as far as addresses show
    is_back: bool = False
    is_jump: bool = False  # past the page after this one
    is_other: bool = False  # to another date, size, picture or article
    start: int | None = None
    end: int | None = None

    @property
    def evidence(self) -> int:
        return self.is_same_list + self.is_named + self.is_step


def move_between(here: Address, there: Address) -> Move:
    changed = [key for key, number in there.numbers.items() if here.numbers.get(key) != number]
    pages = [key for key in changed if _PAGE_KEY.fullmatch(key[0]) and not _OTHER_KEY.fullmatch(key[0])]
    offsets = [key for key in changed if _OFFSET_KEY.fullmatch(key[0])]
    new_query = there.query - here.query
    is_same_path = here.path_words == there.path_words
    if not pages and (not offsets or there.dates) and any(map(_CURSOR, new_query)):
        is_back = any(pair.startswith(("dir=prev", "reverse", "ending")) for pair in new_query)
        return Move(is_same_list=is_same_path, is_named=True, is_step=not is_back, is_back=is_back)
    unnamed = [key for key in changed if not _OTHER_KEY.fullmatch(key[0])]
    is_other_item = any(
        key in here.numbers and key[1] == 0 and _ITEM_KEY.fullmatch(key[0]) for key in changed
    )
    if not pages and (
        is_other_item or (there.dates != here.dates and not offsets) or (changed and not unnamed)
    ):
        return Move(is_other=True)
    # Of several numbers without a name, the page is the one that went up by one.
    stepped = [key for key in unnamed if there.numbers[key] == here.numbers.get(key, 1) + 1]
    key = next(reversed(pages or offsets or stepped or unnamed), None)
    if key is None:
        is_near = there.path_words <= here.path_words
        has_lost = is_near and bool(here.numbers.keys() - there.numbers.keys())
        is_here = is_same_path and not new_query
        return Move(is_same_list=has_lost or is_same_path, is_back=has_lost or is_here)
    start, end = here.numbers.get(key, here.page if pages else None), there.numbers[key]
    is_named = bool(pages or offsets)
    is_same_list = (
        here.path_words <= there.path_words
        and len(there.path_words - here.path_words - {key[0]}) <= (not here.path_words and is_named)
        and all(
            there.numbers.get(other) == n
            for other, n in here.numbers.items()
            if other != key and not is_named
        )
        and (is_named or len(unnamed) == 1)
    ) or (is_named and is_same_path)
    if offsets and not pages:
        is_step, is_jump = end > (1 if start is None else start), False
    else:
        is_step = end == (1 if start is None else start) + 1 and (is_named or end <= _MAX_UNNAMED_PAGE)
        is_jump = is_named and end > (start or 1) + 1
    is_back = start is not None and end <= start and (is_named or is_same_list)
    return Move(is_same_list, is_named, is_step, is_back, is_jump, False, start, end)
