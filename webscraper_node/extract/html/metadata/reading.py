"""What a page says about itself, in meta tags, JSON-LD, microdata and its byline."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from turbohtml import Document

from webscraper_node.extract.html.aliases import canonical_of
from webscraper_node.extract.html.json_ld import Thing, things_of, types_of, values_at
from webscraper_node.extract.html.links import Resolver
from webscraper_node.extract.html.metadata.author_names import name_in, without_title
from webscraper_node.extract.html.metadata.byline import Byline
from webscraper_node.extract.html.metadata.days import day_in
from webscraper_node.model.column_types import DATE, STRING
from webscraper_node.text.urls import WEB_SCHEMES, site_of

METADATA_COLUMNS = {
    "description": STRING,
    "language": STRING,
    "author": STRING,
    "published": DATE,
    "canonical_url": STRING,
}

_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_LANGUAGES = ("content-language", "dc.language", "og:locale")
_AUTHORS = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_PUBLISHED = re.compile(
    r"(?:.*[.:_-])?(?:(?:publi(?:sh|shed|cation)|pub|release|creat(?:ed|ion))[_-]?(?:date|time|at|on)"
    r"|date[_.-]?(?:published|created|issued)|published|issued|created)|(?:dc\.|dcterms\.|sailthru\.|citation_)?date"
).fullmatch
_UPDATED = re.compile(r".*(?:modified|updated|revised)(?:[_-]?(?:date|time|at))?|ms\.date").fullmatch
_DAY_IN_PATH = re.compile(r"(?<=/)20\d\d([/-])\d\d?\1\d\d?(?=[/-])")
_FIRST_DAY = date(1971, 1, 1)  # programs write the year 1 or 1970 for a day that was never set
_NO_AUTHOR = re.compile(
    r"https?:.*|www\..*|\S+@\S+|\W*|[\da-f-]{12,}|anonymous|unknown|null|none|.*\{\{.*", re.IGNORECASE
)
_PARTS = {"Comment", "Answer", "ImageObject", "Organization", "Person", "WebSite"}
_NOT_IN_PARTS = (
    ":not([itemprop~=review] *, [itemprop~=comment] *, [itemtype$=Review] *, [itemtype$=Comment] *)"
)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*", re.IGNORECASE)


class Metadata(NamedTuple):
    description: str | None = None
    language: str | None = None
    author: str | None = None
    published: date | None = None
    canonical_url: str | None = None


class _Sources(NamedTuple):
    document: Document
    url: str
    meta: dict[str, list[str]]
    things: list[Thing]
    byline: Byline


def metadata_of(document: Document, resolver: Resolver) -> Metadata:
    meta: dict[str, list[str]] = {}
    for tag in document.select("meta[content]"):
        if content := (tag.attr("content") or "").strip():
            for name in filter(None, map(tag.attr, ("name", "property", "http-equiv"))):
                meta.setdefault(name.lower(), []).append(content)

    def stated(*names: str) -> Iterator[str]:
        return _texts(value for name in names for value in meta.get(name, ()))

    languages = _texts([document.root and document.root.attr("lang"), *stated(*_LANGUAGES)])
    language = next(filter(None, map(language_of, languages)), None)
    title = document.select_one("title")
    byline = Byline(document, " ".join([title.text if title else "", *stated("og:title")]), language)
    page = _Sources(
        document, resolver[""], meta, sorted(things_of(document), key=_distance_from_text), byline
    )
    published = _published(page, language)
    authors = _authors(page, is_dated=bool(published))
    canonical = [canonical_of(document, resolver) or "", *map(resolver.__getitem__, stated("og:url"))]
    return Metadata(
        next(stated(*_DESCRIPTIONS), None),
        language,
        next(filter(None, authors), None),
        published,
        next((url for url in canonical if url.startswith(WEB_SCHEMES)), None),
    )


def _distance_from_text(thing: Thing) -> int:
    """An article knows its author and day better than the page around it, or a video in it."""
    types = types_of(thing)
    is_text = any(name.endswith(("Article", "Posting", "Question", "Recipe")) for name in types)
    return 0 if is_text else 2 if "VideoObject" in types else 1


def _own(things: list[Thing]) -> Iterator[Thing]:
    """A review is the page itself, unless it is one of a product's."""
    kinds = [set(types_of(thing)) for thing in things]
    is_review = sum("Review" in types for types in kinds) == 1 and not any(
        "Product" in types for types in kinds
    )
    parts = _PARTS if is_review else {*_PARTS, "Review"}
    return (thing for thing, types in zip(things, kinds, strict=True) if not types & parts)


def _authors(page: _Sources, is_dated: bool) -> Iterator[str | None]:
    """The best evidence first. The site's own name, or an account's, yields to a person who is named later."""
    _, url, meta, _, byline = page
    sites = [*map(_squashed, meta.get("og:site_name", ())), *map(_squashed, site_of(url).split(".")[:-1])]
    weak = []
    for names in _stated_authors(page):
        author = ", ".join(
            dict.fromkeys(without_title(name) for name in _texts(names) if not _NO_AUTHOR.fullmatch(name))
        )
        author = re.sub("^by ", "", author, flags=re.IGNORECASE)
        if " " in author and _squashed(author) not in sites:
            yield author
        weak.append(author)
    yield byline.author()
    yield byline.author_elsewhere()
    # Shops put their own name on every page, whether or not it is a text that somebody wrote.
    yield from (author for author in weak if is_dated or _squashed(author) not in sites)


def _stated_authors(page: _Sources) -> Iterator[list[Any]]:
    document, _, meta, things, _ = page
    referable = [
        {"@id": each["@id"], "name": each["name"]} for each in things if {"@id", "name"} <= each.keys()
    ]
    for thing in _own(things):
        if "author" in thing:
            yield values_at("author.name", [thing, *referable])
    # These are written with the family name first.
    yield [" ".join(reversed(name.split(",", 1))) for name in meta.get("citation_author", ())]
    for name in _AUTHORS:
        yield meta.get(name, [])
    if element := document.select_one(f"[itemprop~=author]{_NOT_IN_PARTS}"):
        element = element.select_one("[itemprop~=name]") or element
        yield [element.attr("content") or name_in(element.text, is_marked=True)]


def _published(page: _Sources, language: str | None) -> date | None:
    """The best evidence first. The day of the last change is not the one."""
    document, url, meta, things, byline = page

    def read(values: Iterable[object]) -> Iterator[date]:
        return filter(_is_set, filter(None, (day_in(text[:200], language) for text in _texts(values))))

    def marked_up(selector: str) -> Iterator[date]:
        elements = filter(None, [document.select_one(selector + _NOT_IN_PARTS)])
        return read(each.attr("content") or each.attr("datetime") or each.text for each in elements)

    def stated() -> Iterator[date | None]:
        yield from read(thing.get(name) for name in ("datePublished", "dateCreated") for thing in own)
        names = sorted(filter(_PUBLISHED, meta), key=lambda name: "pub" not in name)
        yield from read(meta[name][0] for name in names)
        yield from marked_up(":is([itemprop~=datePublished], [itemprop~=dateCreated])")
        yield byline.days.published
        yield from read(match[0] for match in _DAY_IN_PATH.finditer(url))

    def unlabelled() -> Iterator[date]:
        # Where there are several articles, the page is a list of them and has no day of its own.
        if len(document.select("article")) == 1:
            yield from marked_up("article time[datetime]")
        marked = byline.marked_days()
        # A thread runs from its oldest post, and a list of texts from its newest.
        is_first_own = len(marked) == 1 or (marked == sorted(marked) and byline.author())
        yield from (day for day in marked if is_first_own or f"/{day:%Y/%m}/" in url)

    own = list(_own(things))
    changed = {
        *read(thing.get("dateModified") for thing in own),
        *read(meta[name][0] for name in filter(_UPDATED, meta)),
        *marked_up("[itemprop~=dateModified]"),
    }
    days = filter(None, stated())
    first = next(days, None)
    if first and first not in changed and first != byline.days.updated:
        return first
    elsewhere = byline.days_elsewhere()
    if first:  # many templates write the last change into both
        earlier = (day for day in (*days, elsewhere.published) if day and (first - day).days > 1)
        return next(earlier, first)
    changed.update(filter(None, (byline.days.updated, elsewhere.updated)))
    return elsewhere.published or next((day for day in unlabelled() if day not in changed), None)


def _is_set(day: date) -> bool:
    return day >= _FIRST_DAY


def _squashed(name: str) -> str:
    return re.sub(r"\W", "", name.lower())


def first_text(values: Iterable[object]) -> str | None:
    return next(_texts(values), None)


def language_of(text: str) -> str | None:
    tag = text.partition(",")[0].strip().replace("_", "-")
    return tag if _LANGUAGE_TAG.fullmatch(tag) else None


def _texts(values: Iterable[object]) -> Iterator[str]:
    return filter(None, (" ".join(value.split()) for value in values if isinstance(value, str)))
