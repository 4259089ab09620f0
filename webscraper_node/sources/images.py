"""Adds the images of the pages that are kept to any source."""

from collections.abc import Iterator
from dataclasses import dataclass

from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source


@dataclass
class WithImages:
    inner: Source
    scope: Scope

    def seeds(self) -> Iterator[SourceEvent]:
        return self.inner.seeds()

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        is_kept = True
        for event in self.inner.follow(task, result):
            is_kept = is_kept and not (isinstance(event, Rejection) and event.task is task)
            yield event
        if is_kept and isinstance(result, Extraction):
            yield from self.scope.events(result.images, "image", task.depth, task.request.url)
