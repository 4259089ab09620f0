"""What the tuned peers do with a page: one parse, by the parser that we use ourselves."""

from functools import cache
from typing import NamedTuple

import turbohtml
from ada_url import join_url


class Page(NamedTuple):
    record: dict[str, str]
    new_links: list[str]
    document: turbohtml.Document  # its URLs are absolute


@cache
def resolve(base: str, reference: str) -> str | None:
    try:
        return join_url(base, reference)
    except ValueError:
        return None


class Site:
    def __init__(self, start_url: str) -> None:
        self.start_url = start_url
        self.origin = join_url(start_url, "/")
        self.seen = {start_url}

    def read(self, page_url: str, body: bytes) -> Page:
        document = turbohtml.parse(body, positions=False)
        base = document.base_url(page_url)
        folder = join_url(base, ".")

        def absolute(href: str) -> str | None:
            # Most links repeat, apart from their fragments, and resolve alike for every page of a folder.
            target, mark, fragment = href.partition("#")
            url = resolve(folder if target and target[0] != "?" else base, target)
            return url and url + mark + fragment

        new_links = []
        hrefs = document.xpath("//a/@href") + document.xpath("//area/@href")
        for url in map(absolute, {href.partition("#")[0] for href in hrefs}):
            if url and url not in self.seen and url.startswith(self.origin) and url.endswith(".html"):
                self.seen.add(url)
                new_links.append(url)

        # resolve_links is no faster, and raises on a malformed href.
        document.rewrite_links(absolute)
        title = element.text if (element := document.find("title")) else ""
        return Page({"url": page_url, "title": title, "content": document.to_markdown()}, new_links, document)
