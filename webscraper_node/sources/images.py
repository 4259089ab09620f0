"""Adds the images of the pages that are kept to any source."""

from collections.abc import Iterator

from webscraper_node.model.values import Extraction, Problem, Rejection, SourceEvent, Task
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source


class WithImages:
    def __init__(self, inner: Source, scope: Scope) -> None:
        self._inner = inner
        self._scope = scope

    def seeds(self) -> Iterator[SourceEvent]:
        return self._inner.seeds()

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        is_kept = True
        for event in self._inner.follow(task, result):
            is_kept = is_kept and not (isinstance(event, Rejection) and event.task is task)
            yield event
        if is_kept and isinstance(result, Extraction):
            yield from self._scope.events(result.images, "image", task.depth, task.request.url)
