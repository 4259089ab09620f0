"""Asking again for pages of the last dataset that a crawl or a sitemap did not lead to this time."""

from collections.abc import Iterable, Iterator

from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task, skipped
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source


class Recheck:
    """Their links are not followed, so the source's limits still hold."""

    def __init__(self, tasks: Iterable[Task], whole: Source, scope: Scope) -> None:
        self._tasks = tasks
        self._whole = whole
        self._scope = scope

    def seeds(self) -> Iterator[SourceEvent]:
        for task in self._tasks:
            problem = self._scope.refusal(task, task.request.url, is_start=False)
            yield Rejection(task, problem) if problem else task

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if isinstance(result, Problem) and result.is_gone:
            yield Rejection(task, skipped("removed", f"it is no longer found, and answers {result.detail}"))
        elif isinstance(result, Extraction):
            yield from self._whole.follow(task, result._replace(links=()))
