"""`method: sitemap`: the pages that sitemaps list."""

from collections.abc import Iterator

from webscraper_node.config.sections.source import SitemapSource
from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task, failed, skipped
from webscraper_node.sources.inputs.url_list import Entry
from webscraper_node.sources.source import SourceContext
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
            yield from self._scope.events(result.links, found_on=url, lastmods=result.lastmods)
            for event in self._scope.events(result.sitemaps, "sitemap", task.depth + 1, url):
                if isinstance(event, Task) and event.depth > MAX_SITEMAP_DEPTH:
                    event = Rejection(event, _TOO_DEEP)
                yield event
        elif isinstance(result, Problem) and result.reason == "not_a_sitemap" and task.depth == 0:
            yield from self._instead_of_sitemap(task)

    def _start_at(self, entry: Entry) -> Iterator[SourceEvent]:
        url = entry.text
        if entry.kind == "page":
            return self._scope.events([url], found_on=entry.place)
        if url.removesuffix("robots.txt") == f"{origin_of(url)}/":
            return self._scope.events([f"{origin_of(url)}/robots.txt"], "robots", found_on=entry.place)
        return self._scope.events([url], "sitemap", found_on=entry.place)

    def _instead_of_sitemap(self, task: Task) -> Iterator[SourceEvent]:
        url = task.request.url
        if task.found_on:  # the user's file is itself a text sitemap
            yield Rejection(task, skipped("not_a_sitemap", "read as a page instead"))
            yield from self._scope.events([url], found_on=task.found_on)
        elif url.endswith("/"):  # the root of a site that lives in a folder
            yield Rejection(task, skipped("not_a_sitemap", "looked for sitemap.xml below it instead"))
            yield from self._scope.events([f"{url}sitemap.xml"], "sitemap", 1, url)
