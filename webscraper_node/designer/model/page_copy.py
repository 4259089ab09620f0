"""A copy of a page to point at, in which nothing runs or loads."""

import re
from base64 import b64encode
from collections.abc import Mapping
from itertools import islice

from turbohtml import Element

from webscraper_node.detect.page import Page
from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.html.visibility import is_hidden
from webscraper_node.model.values import Response

_POLICY = "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:"
_ACTIVE = "script, iframe, frame, object, embed, base, meta, source, link:not([rel~=stylesheet i])"
_MAX_STYLESHEETS, _MAX_IMAGES = 12, 40
_FEW_LETTERS = 200


def assets_of(page: Page) -> list[str]:
    """The stylesheets and images that make it look as it does."""
    sheets = (_address(page, each) for each in page.document.select("link[rel~=stylesheet i]"))
    images = (_address(page, each) for each in page.document.select("img"))
    return [
        url
        for urls, limit in ((sheets, _MAX_STYLESHEETS), (images, _MAX_IMAGES))
        for url in islice(dict.fromkeys(url for url in urls if url.startswith("http")), limit)
    ]


def inert_copy(page: Page, assets: Mapping[str, Response]) -> str:
    """Each element carries its number in `page.parts` as `data-n`."""
    copy = parse_html(page.response)
    for number, element in enumerate(copy.select("*")):
        attributes = element.attrs
        if element.tag in ("img", "link") and (asset := assets.get(_address(page, element))):
            media_type = re.sub(r"[^\w/+.-]", "", asset.media_type)
            inline = f"data:{media_type};base64,{b64encode(asset.body).decode()}"
            attributes["src" if element.tag == "img" else "href"] = inline
        elif element.tag == "link":
            attributes["href"] = "data:text/css,"
        elif element.tag == "img" and not (element.attr("src") or "").startswith("data:"):
            attributes["src"] = "data:,"
        elif element.tag == "a" and "href" in attributes:
            attributes["href"] = "#"
        for name in list(attributes):
            if name.startswith("on") or name in (
                "srcset",
                "integrity",
                "crossorigin",
                "autofocus",
                "action",
            ):
                del attributes[name]
        if page.parts[number].is_shown:  # a run reads it, though it may wait for a script to show it
            attributes.pop("hidden", None)
            if is_hidden(element):
                del attributes["style"]
        attributes["data-n"] = str(number)
    for element in reversed(copy.select(_ACTIVE)):
        element.decompose()
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    return f"<!doctype html>{policy}{copy.root.html if copy.root else ''}"


def is_filled_by_scripts(page: Page) -> bool:
    return page.root.letters - page.root.link_letters < _FEW_LETTERS and bool(page.select("script[src]"))


def _address(page: Page, element: Element) -> str:
    reference = element.attr("href") or element.attr("data-src") or element.attr("src")
    return page.resolver[reference.strip()] if reference else ""
