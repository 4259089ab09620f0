"""`method: sitemap`: the pages that sitemaps list."""

from collections.abc import Iterator
from itertools import chain

from webscraper_node.config.sections.source import SitemapSource
from webscraper_node.model.values import (
    Extraction,
    PageList,
    Problem,
    Rejection,
    SourceEvent,
    Task,
    failed,
    skipped,
)
from webscraper_node.sources.source import Listed, SourceContext
from webscraper_node.text.urls import origin_of

MAX_SITEMAP_DEPTH = 5
_TOO_DEEP = failed("too_deep", f"sitemaps nested over {MAX_SITEMAP_DEPTH} deep")


class SitemapPages:
    def __init__(self, settings: SitemapSource, context: SourceContext) -> None:
        self._starts = context.starts
        self._scope = context.scope

    def seeds(self) -> Iterator[SourceEvent]:
        return self._starts(self._start_at)

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        url = task.request.url
        if task.role == "robots":
            named = () if isinstance(result, Problem) else result.sitemaps
            yield from self._scope.events(named or [f"{origin_of(url)}/sitemap.xml"], "sitemap", 1, url)
        elif task.role == "sitemap" and isinstance(result, Extraction):
            count = len(result.links)
            yield from self._scope.listed(
                PageList(result.links, [url] * count, result.lastmods or [None] * count)
            )
            for event in self._scope.events(result.sitemaps, "sitemap", task.depth + 1, url):
                if isinstance(event, Task) and event.depth > MAX_SITEMAP_DEPTH:
                    event = Rejection(event, _TOO_DEEP)
                yield event
        elif isinstance(result, Problem) and result.reason == "not_a_sitemap" and task.depth == 0:
            yield from self._instead_of_sitemap(task)

    def _start_at(self, listed: Listed) -> Iterator[SourceEvent]:
        if listed.kind == "page":
            return self._scope.listed(listed.pages, were_read=listed.were_read)
        return chain.from_iterable(map(self._sitemap_at, listed.pages.urls, listed.pages.found_on))

    def _sitemap_at(self, url: str, place: str | None) -> Iterator[SourceEvent]:
        if url.removesuffix("robots.txt") == f"{origin_of(url)}/":
            return self._scope.events([f"{origin_of(url)}/robots.txt"], "robots", found_on=place)
        return self._scope.events([url], "sitemap", found_on=place)

    def _instead_of_sitemap(self, task: Task) -> Iterator[SourceEvent]:
        url = task.request.url
        if task.found_on:  # the user's file is itself a text sitemap
            yield Rejection(task, skipped("not_a_sitemap", "read as a page instead"))
            yield from self._scope.events([url], found_on=task.found_on)
        elif url.endswith("/"):  # the root of a site that lives in a folder
            yield Rejection(task, skipped("not_a_sitemap", "looked for sitemap.xml below it instead"))
            yield from self._scope.events([f"{url}sitemap.xml"], "sitemap", 1, url)
