"""What a page says that it is about."""

from typing import NamedTuple

from turbohtml import Document

from webscraper_node.extract.html.json_ld import things_of, types_of

_MAX_LENGTH = 10_000
_NOT_THE_SUBJECT = frozenset(("Organization", "WebSite", "Person"))
_KINDS = {
    "product": ("Product", "ProductGroup"),
    "article": ("Article", "NewsArticle", "BlogPosting", "TechArticle"),
    "forum": ("DiscussionForumPosting", "QAPage"),
}


class Subject(NamedTuple):
    title: str
    is_described: bool  # for search engines
    kind: str  # product, article, forum or other


def subject_of(document: Document) -> Subject:
    """To be read before the page's scripts and title are removed."""
    things = things_of(document)
    graph = document.opengraph()
    title = document.select_one("title:not(svg *)")
    meta = document.select_one("meta[name=description i]")
    descriptions = [meta and meta.attr("content"), graph.get("description")]
    types = [(item.attr("itemtype") or "").rpartition("/")[2] for item in document.select("[itemtype]")]
    for thing in things:
        types += (own := types_of(thing))
        if _NOT_THE_SUBJECT.isdisjoint(own):
            descriptions.append(thing.get("description"))
    counts = {kind: sum(name in names for name in types) for kind, names in _KINDS.items()}
    counts["product"] = counts["product"] in (1, 2) or graph.get("type") == "product"  # more are a list
    counts["article"] += graph.get("type") == "article"
    return Subject(
        title.text[:_MAX_LENGTH] if title else "",
        any(text and isinstance(text, str) for text in descriptions),
        next((kind for kind in ("forum", "product", "article") if counts[kind]), "other"),
    )
