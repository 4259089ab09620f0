"""Words that hint at what a part of a page is. How much each kind counts is fitted; the words are not."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

_IN_NAMES = {
    "menu": "nav navigation menu navbar megamenu submenu dropdown breadcrumb breadcrumbs pagination pager "
    "toolbar topbar skip drawer offcanvas navheader navfooter",
    "footer": "footer contentinfo copyright colophon",
    "header": "header masthead banner announcement",
    "sidebar": "sidebar aside complementary rail side",
    "popup": "modal dialog popup overlay tooltip popover toast",
    "cookies": "cookie cookies consent gdpr privacy",
    "comments": "comment comments respond disqus",
    "reviews": "review reviews rating ratings testimonial testimonials feedback",
    "related": "related recommended recommendations recommendation similar popular trending recent latest "
    "upsell crosssell recs suggested recirc more next prev",
    "sharing": "share social sharing follow",
    "promotion": "newsletter subscribe signup cta promo ad ads advert advertisement sponsor",
    "byline": "author bio byline meta date tags signature",
    "hidden": "hidden hide sr mobile visually",
    "controls": "form search login button btn",
    "contents": "toc contents",
    "carousel": "carousel slider swiper slide slick",
    "article": "article entry prose richtext rich rte markdown wysiwyg body",
    "main": "main",
    "content": "content",
    "description": "description details specs specifications features overview summary",
    "post": "post message topic thread answer question",
    "questions": "faq faqs accordion",
    "card": "card cards teaser excerpt tile",
    "product": "product products pdp",
    "member": "quote user profile",
    "introduction": "hero intro",
    "unseen": "unseen invisible collapsed closed",
    "fixed": "fixed sticky inset",
    "caption": "caption credit credits figcaption",
    "cart": "cart minicart basket bag wishlist",
    "filters": "filter filters facet facets sort refinement",
    "small print": "terms policy policies notice legal disclaimer disclosure",
    "footnote": "footnote footnotes endnote endnotes",
    "price": "price prices pricing",
    "text": "text copy paragraph txt",
    "list": "list listing grid results items collection feed",
    "item": "item",
    "title": "title heading headline name",
    "widget": "widget",
    "section": "sect refsect section chapter",
    "note": "note admonition callout warning tip caution important seealso",
    "tabs": "tab tabs panel",
    "gallery": "gallery image img photo video media",
    "delivery": "shipping delivery returns payment warranty",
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
    "you": "you your",
    "act": "add buy shop view click select learn get download contact join",
    "posted": "posted ago joined posts reply replies updated published",
    "credit": "photo image getty credit advertisement",
    "rating": "reviews review stars rated rating verified",
}
_IN_HEADINGS = {
    "related": "related similar recommended also like more popular trending recent recently latest explore",
    "comments": "comment comments reply responses reviews",
    "subscribe": "subscribe newsletter follow share contact touch author",
    "details": "description details features specifications specs overview ingredients materials",
    "questions": "faq faqs questions",
    "small print": "terms privacy policy cookie cookies disclaimer shipping returns delivery warranty cart",
}
_TAGS = frozenset(
    (
        *("main", "article", "section", "nav", "aside", "header", "footer", "form", "a", "button", "label"),
        *(
            "h1",
            "h2",
            "h3",
            "h4",
            "p",
            "li",
            "dl",
            "pre",
            "table",
            "blockquote",
            "figure",
            "figcaption",
            "details",
        ),
    )
)
_SUBJECT_CLASS = re.compile(r"(?<!\S)(?:tag|category)-\S+")  # blogs list a post's subjects among its classes
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")


def _by_word(prefix: str, kinds: dict[str, str]) -> dict[str, str]:
    return {word: f"{prefix} {kind}" for kind, words in kinds.items() for word in words.split()}


NAMED, SAYS, UNDER = _by_word("named", _IN_NAMES), _by_word("says", _IN_TEXT), _by_word("under", _IN_HEADINGS)
OF_BOXES = (*(f"<{tag}>" for tag in sorted(_TAGS)), *dict.fromkeys(NAMED.values()))
_BITS = {cue: 1 << place for place, cue in enumerate(OF_BOXES)}
_BYTES = (len(OF_BOXES) + 7) // 8

Cues = int  # a set of those in OF_BOXES, with a bit for each


def cues_called(names: Iterable[str]) -> Cues:
    return reduce(or_, map(_BITS.__getitem__, names), 0)


OF_TAGS = {tag: _BITS[f"<{tag}>"] for tag in _TAGS}
_OF_PARTS = {part: _BITS[cue] for word, cue in NAMED.items() for part in (word, word.capitalize())}
BOILERPLATE = cues_called(
    (
        *("<nav>", "<aside>", "<header>", "<footer>", "<form>", "<button>"),
        *("named menu", "named footer", "named header", "named sidebar", "named popup", "named cookies"),
        *("named comments", "named related", "named sharing", "named promotion", "named byline"),
        *("named hidden", "named controls", "named contents", "named reviews", "named cart"),
        *("named filters", "named unseen", "named caption", "named carousel"),
    )
)


def parts_of(names: str) -> list[str]:
    own = _SUBJECT_CLASS.sub("", names) if "tag-" in names or "category-" in names else names
    return _NAME_PART.findall(own)


@lru_cache(maxsize=5000)
def cues_in(names: str) -> Cues:
    cues = 0
    for own in filter(None, map(_OF_PARTS.get, parts_of(names))):
        cues |= own
    return cues


def as_flags(cues: Sequence[Cues]) -> NDArray[np.bool_]:
    """A row for each set, and a column for each cue."""
    packed = np.frombuffer(b"".join([own.to_bytes(_BYTES, "little") for own in cues]), np.uint8)
    return np.unpackbits(packed.reshape(-1, _BYTES), 1, len(OF_BOXES), "little").view(np.bool_)
