"""Which file each `<img>` of a page stands for."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from operator import itemgetter

from turbohtml import Document, Element

from webscraper_node.extract.html.links import Resolver

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_HAS_CHOICE = f"img:is({', '.join(f'[{name}]' for name in _LAZY_SOURCES + _SOURCE_SETS)}, source ~ *)"
# A URL runs to the next space, and may hold commas; a comma at its end ends the candidate.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|\s+(?:(\d+(?:\.\d+)?)([wx]))?[^,]*|$)")
_EXTENSION = re.compile(r"\.(jpe?g|png|gif|webp|avif|bmp|tiff?|svg|jxl)(?:$|[?#])", re.IGNORECASE)
_NOMINAL_WIDTH = 400  # sets a density such as 2x beside widths


def image_format(name: str) -> str:
    name = name.lower().removeprefix("image/").removesuffix("+xml")
    return {"jpg": "jpeg", "mpo": "jpeg", "tif": "tiff"}.get(name, name)


def choose_sources(document: Document, resolver: Resolver, wanted: Collection[str]) -> None:
    """Point each `<img>` at its largest candidate that is likely to be in a wanted format."""
    has_sources = document.select_one("source") is not None
    images, with_choice = document.select("img"), set(document.select(_HAS_CHOICE))
    offers = [
        list(_candidates(img, has_sources)) if img in with_choice else _plain_source(img) for img in images
    ]
    for image, candidates in zip(images, offers, strict=True):
        if not candidates:
            image.extract()
            continue
        image.attrs["src"] = resolver[_best(candidates, wanted) if len(candidates) > 1 else candidates[0][0]]


def _best(candidates: list[tuple[str, float, str | None]], wanted: Collection[str]) -> str:
    files = [each for each in candidates if not each[0].startswith("data:")] or candidates
    files.sort(key=itemgetter(1), reverse=True)
    return next((each for each in files if _may_be(each, wanted)), files[0])[0]


def drop_images_without_source(document: Document) -> None:
    """All that is left of `choose_sources` where no address is shown."""
    for image in [image for image in document.select("img") if not _has_source(image)]:
        image.extract()


def _has_source(image: Element) -> bool:
    return bool(_plain_source(image) or next(_candidates(image, has_sources=True), None))


def source_of(image: Element) -> str:
    """Its `src`, unless that is a placeholder: then the file that a script would load in its place."""
    candidates = [c for c in _candidates(image, has_sources=True) if not c[0].startswith("data:")]
    source = (image.attr("src") or "").strip()
    if not candidates or (candidates[0][0] == source and not image.attr("data-srcset")):
        return source
    return max(candidates, key=lambda candidate: candidate[1])[0]


def _plain_source(image: Element) -> list[tuple[str, float, str | None]]:
    source = (image.attr("src") or "").strip()
    return [(source, 0, None)] if source and source != "data:," else []


def _candidates(image: Element, has_sources: bool) -> Iterator[tuple[str, float, str | None]]:
    """Each as URL, width and stated type. The first of equals wins."""
    lazy = next(filter(None, ((image.attr(name) or "").strip() for name in _LAZY_SOURCES)), None)
    # Beside a lazy source, src is a placeholder.
    yield from [(lazy, _NOMINAL_WIDTH, None)] if lazy and lazy != "data:," else _plain_source(image)
    earlier = (node for node in (image.previous_siblings if has_sources else ()) if type(node) is Element)
    sources = [e for e in takewhile(lambda e: e.tag != "img", earlier) if e.tag == "source"]
    for holder in (image, *reversed(sources)):
        stated = holder.attr("type")
        for url, size, unit in _CANDIDATE.findall(next(filter(None, map(holder.attr, _SOURCE_SETS)), "")):
            yield url, float(size or 1) * (1 if unit == "w" else _NOMINAL_WIDTH), stated


def _may_be(candidate: tuple[str, float, str | None], wanted: Collection[str]) -> bool:
    url, _, stated = candidate
    hint = stated or (match[1] if (match := _EXTENSION.search(url)) else None)
    return hint is None or image_format(hint) in wanted


def images_in(document: Document, include: str) -> dict[str, str]:
    """The alt text of each distinct image in the included parts, by URL, in page order."""
    found: dict[str, str] = {}
    for image in document.select("img"):
        if not include or image.closest(include):
            url = (image.attr("src") or "").partition("#")[0]
            found[url] = found.get(url) or " ".join((image.attr("alt") or "").split())
    return found
