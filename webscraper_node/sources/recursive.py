"""`method: recursive`: a breadth-first crawl. Results are followed in order, so depth is the fewest clicks."""

from collections.abc import Callable, Iterator
from itertools import filterfalse

from webscraper_node.config.sections.source import RecursiveSource
from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task, skipped
from webscraper_node.sources.scope import Globs
from webscraper_node.sources.source import Listed, SourceContext
from webscraper_node.text.tracking import has_possible_tracking, without_tracking
from webscraper_node.text.urls import roots_of

KEPT_PAGES = "kept_pages"


def lands_first(result: Extraction, first_time: Callable[[str], bool]) -> bool:
    """Whether no earlier URL gave this page."""
    return all(list(map(first_time, result.aliases)))  # a list, so that each is noted


class Crawl:
    def __init__(self, settings: RecursiveSource, context: SourceContext) -> None:
        self._starts = context.starts
        self._scope = context.scope
        self._keep = Globs(settings.keep_urls)
        self._kept_first, self._followed_first = context.seen(KEPT_PAGES), context.seen("followed_pages")
        self._starts_to_follow = 0
        self._off_site: list[Task] = []

    def seeds(self) -> Iterator[SourceEvent]:
        return self._starts(self._start_at)

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        events = self._from_page(task, result)
        return events if task.depth or task.role != "page" else self._from_start(events)

    def _from_start(self, events: Iterator[SourceEvent]) -> Iterator[SourceEvent]:
        """A link to another site is judged after the last start page, since any of them may redirect there."""
        self._starts_to_follow -= 1
        for event in events:
            if (
                self._starts_to_follow
                and isinstance(event, Rejection)
                and event.problem.reason == "other_domain"
            ):
                self._off_site.append(event.task)
            else:
                yield event
        if not self._starts_to_follow:
            yield from map(self._scope.admit, self._off_site)
            self._off_site.clear()

    def _from_page(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if isinstance(result, Problem):
            return
        final_url = result.aliases[0]
        if task.depth == 0:
            self._scope.add_site(final_url)
        self._scope.first_time(without_tracking(final_url))  # a later link to it need not be fetched
        if self._keep and not (self._keep.match(task.request.url) or self._keep.match(final_url)):
            is_new = self._followed_first(result.aliases[-1])  # its twin may yet be kept
            yield Rejection(task, skipped("keep_urls", "followed, but matches nothing in source.keep_urls"))
        elif not (is_new := lands_first(result, self._kept_first)):
            where = f", {final_url}" if final_url != task.request.url else ""
            yield Rejection(task, skipped("duplicate", f"an earlier URL gave the same page{where}"))
        # A site that starts a new session for each request would have new links for ever.
        links = result.links if is_new else filterfalse(has_possible_tracking, result.links)
        yield from self._scope.events(links, depth=task.depth + 1, found_on=task.request.url)

    def _start_at(self, listed: Listed) -> Iterator[SourceEvent]:
        for root in set(roots_of(listed.pages.urls)):
            self._scope.add_site(root)
        for pages in self._scope.listed(listed.pages, is_start=True, were_read=listed.were_read):
            self._starts_to_follow += 0 if pages.problem else len(pages.urls)
            yield pages
