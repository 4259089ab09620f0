"""Words that hint at what a part of a page is. How much each kind counts is fitted; the words are not."""

import re
from collections.abc import Iterable
from functools import lru_cache

from webscraper_node.extract.main.layout import Box

_IN_NAMES = {
    "menu": "nav navigation menu navbar megamenu submenu dropdown breadcrumb breadcrumbs pagination pager "
    "toolbar topbar skip drawer offcanvas",
    "footer": "footer contentinfo copyright colophon legal disclaimer disclosure",
    "header": "header masthead banner announcement",
    "sidebar": "sidebar aside complementary rail side",
    "popup": "modal dialog popup overlay tooltip popover toast",
    "cookies": "cookie cookies consent gdpr privacy",
    "comments": "comment comments respond",
    "reviews": "review reviews rating ratings testimonial testimonials",
    "related": "related recommended recommendations recommendation similar popular trending recent latest "
    "upsell more next prev",
    "sharing": "share social sharing follow",
    "promotion": "newsletter subscribe signup cta promo ad ads advert advertisement sponsor",
    "byline": "author bio byline meta date tags caption credit",
    "hidden": "hidden hide sr mobile visually",
    "controls": "form search login filter filters facet facets sort cart button btn",
    "contents": "toc contents",
    "carousel": "carousel slider swiper slide slick",
    "article": "article entry prose richtext rich rte markdown wysiwyg body",
    "main": "main",
    "content": "content",
    "description": "description details specs specifications features overview summary",
    "post": "post message topic thread answer question",
    "questions": "faq faqs accordion",
    "card": "card cards teaser excerpt tile",
    "product": "product products price",
    "member": "signature quote user profile",
    "introduction": "hero intro",
}
_IN_TEXT = {
    "cookies": "cookie cookies consent privacy",
    "copyright": "© copyright reserved",
    "subscribe": "subscribe newsletter sign login inbox email",
    "price": "$ € £",
    "share": "share facebook twitter linkedin",
    "onward": "related read more also next previous",
    "we": "we our us",
    "I": "i my",
    "cart": "cart shipping checkout",
    "affiliate": "affiliate commission",
}
_IN_HEADINGS = {
    "related": "related similar recommended also like more popular trending recent recently latest explore",
    "comments": "comment comments reply responses reviews",
    "subscribe": "subscribe newsletter follow share contact touch author",
    "details": "description details features specifications specs overview faq faqs questions",
}
_TAGS = frozenset(
    (
        *("main", "article", "section", "nav", "aside", "header", "footer", "form", "a", "button", "label"),
        *("h1", "h2", "h3", "h4", "p", "li", "dl", "pre", "table", "blockquote", "figure", "details"),
    )
)
BOILERPLATE = frozenset(
    (
        *("<nav>", "<aside>", "<header>", "<footer>", "<form>", "<button>"),
        *("named menu", "named footer", "named header", "named sidebar", "named popup", "named cookies"),
        *("named comments", "named related", "named sharing", "named promotion", "named byline"),
        *("named hidden", "named controls", "named contents"),
    )
)
_CONTENT_TAGS = ("<main>", "<article>", "<section>", "frame <main>", "frame <article>")
_PAGE_TURNS = "a:is([accesskey=n i], [accesskey=p i], [rel~=next i], [rel~=prev i])"
_MAX_PAGER_ROWS, _MAX_PAGER_LENGTH = 2, 400
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")


def _by_word(prefix: str, kinds: dict[str, str]) -> dict[str, str]:
    return {word: f"{prefix} {kind}" for kind, words in kinds.items() for word in words.split()}


NAMED, SAYS, UNDER = _by_word("named", _IN_NAMES), _by_word("says", _IN_TEXT), _by_word("under", _IN_HEADINGS)


def cues_in(words: Iterable[str], kinds: dict[str, str]) -> frozenset[str]:
    return frozenset(filter(None, map(kinds.get, words)))


def is_round_the_page(cues: frozenset[str]) -> bool:
    """Inside an article, an `aside` may be its footnotes and a `header` its summary."""
    if "<nav>" in cues or "<footer>" in cues:
        return True
    return ("<aside>" in cues or "<header>" in cues) and cues.isdisjoint(_CONTENT_TAGS)


def cues_of(box: Box, is_frame: bool) -> frozenset[str]:
    """A frame holds most of the page, so its class, such as `has-sidebar`, says nothing of what is in it."""
    if is_frame:
        return frozenset([f"frame <{box.tag}>"] if box.tag in ("main", "article") else ())
    return _cues_of("nav" if box.tag == "table" and _turns_pages(box) else box.tag, box.names)


def _turns_pages(table: Box) -> bool:
    """DocBook and other older generators lay out "Prev, Up, Next" as a table, with header cells."""
    element = table.element
    return (
        bool(element.select_one(_PAGE_TURNS))
        and len(element.select("tr")) <= _MAX_PAGER_ROWS
        and len(element.text) < _MAX_PAGER_LENGTH
    )


@lru_cache(maxsize=20_000)
def _cues_of(tag: str, names: str) -> frozenset[str]:
    named = cues_in(map(str.lower, _NAME_PART.findall(names)), NAMED)
    return named | {f"<{tag}>"} if tag in _TAGS else named
