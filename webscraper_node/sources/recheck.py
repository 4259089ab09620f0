"""Asking again for pages of the last dataset that a crawl or a sitemap did not lead to this time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task, skipped
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source


@dataclass
class Recheck:
    """Their links are not followed, so the source's limits still hold."""

    tasks: Iterable[Task]
    whole: Source
    scope: Scope

    def seeds(self) -> Iterator[SourceEvent]:
        for task in self.tasks:
            problem = self.scope.refusal(task, task.request.url, is_start=False)
            yield Rejection(task, problem) if problem else task

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        if isinstance(result, Problem) and result.is_gone:
            yield Rejection(task, skipped("removed", f"it is no longer found, and answers {result.detail}"))
        elif isinstance(result, Extraction):
            yield from self.whole.follow(task, result._replace(links=()))
