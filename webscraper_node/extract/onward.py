"""Where a response leads, whatever its output format: its links, and its next page."""

from dataclasses import dataclass
from typing import Any

from turbohtml import Element

from webscraper_node.extract.aliases import aliases_of, likeness_of
from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.fields import select
from webscraper_node.extract.link_header import find_link
from webscraper_node.extract.links import Links, Resolver
from webscraper_node.extract.media import is_html, parse_html
from webscraper_node.extract.obstacles import OBSTACLES
from webscraper_node.urls import resolve
from webscraper_node.values import Extraction, Problem, Response, Task, failed

_DISABLED = '.disabled, [disabled], [aria-disabled="true"]'


@dataclass(frozen=True)
class WithLinks:
    """Lets a crawl go on from responses that are read for their rows."""

    inner: Extractor

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        links: list[str] = []
        likeness, text = None, ""
        if is_html(response):  # first, since the output changes the page as it reads
            response = response._replace(document=(document := parse_html(response)))
            resolver = Resolver(document, response.final_url)
            links, likeness = Links(document, resolver).followable(), likeness_of(document, resolver)
            text = document.to_text()
        result = self.inner.extract(task, response)
        if isinstance(result, Problem):
            if result.reason in OBSTACLES:  # its links are not the page's
                return result
            result = Extraction(remark=result)
        return result._replace(
            links=links, aliases=aliases_of(response, likeness, text and (text, result.gist))
        )


@dataclass(frozen=True)
class WithNextPage:
    inner: Extractor
    selector: str | None = None
    json_path: str | None = None
    is_cursor: bool = False

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        next_page = trouble = None
        try:  # first, since the output changes the page as it reads
            response = response._replace(document=self._parsed(response))
            next_page = self._from_json(response) if self.json_path else self._link(response)
        except ValueError as error:
            trouble = failed("bad_next_page", f"source.paging cannot tell the next page: {error!s:.200}")
        result = self.inner.extract(task, response)
        return result if isinstance(result, Problem) else trouble or result._replace(next_page=next_page)

    def _parsed(self, response: Response) -> Any:
        if not self.json_path:
            return parse_html(response) if is_html(response) else None
        from webscraper_node.extract.json_rows import read_json

        return read_json(response) if response.body.strip() else None

    def _from_json(self, response: Response) -> Any:
        from webscraper_node.extract.json_path import search

        found = search(self.json_path or "", response.document)
        if found is None or found is False or found == "":
            return None
        if not isinstance(found, str) and not (self.is_cursor and not isinstance(found, dict | bool)):
            raise ValueError(f"json_path gives {found!r}")
        return found if self.is_cursor else resolve(response.final_url, str(found)) or found

    def _link(self, response: Response) -> str | None:
        header = response.headers.get("link", "")
        if self.selector is None and (url := find_link(header, "next", response.final_url)):
            return url
        if not is_html(response):
            return None
        document = parse_html(response)
        for match in select(document, self.selector or "link[rel~=next i], a[rel~=next i]"):
            if isinstance(match, Element):
                link = match.closest("[href]") or match.select_one("a[href]")
                match = link.attr("href") if link and not link.closest(_DISABLED) else None
            if isinstance(match, str) and match.strip() and not match.strip().startswith("#"):
                return Resolver(document, response.final_url)[match.strip()]
        return None
