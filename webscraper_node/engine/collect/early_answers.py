"""The answers that are fetched before the queue gets to their tasks."""

import asyncio

from webscraper_node.engine.collect.loop import Handler
from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import Problem, Task, TaskResult, skipped

_NOT_NEEDED = skipped("not_reached", "the queue did not get to it")


class EarlyAnswers:
    def __init__(self, journal: Journal) -> None:
        self.unused_pages = 0  # requested, and not yet taken by the queue
        self._results = journal.results
        self._saved = journal.seen("saved_ahead")
        self._running: dict[str, asyncio.Future[TaskResult]] = {}

    def expect(self, task: Task) -> None:
        self.unused_pages += task.role == "page"

    async def fetch(self, task: Task, inner: Handler) -> TaskResult:
        self._running[_name_of(task)] = running = asyncio.create_task(self._save(task, inner))
        try:
            await asyncio.wait([running])
        finally:
            self._running.pop(_name_of(task)).cancel()
            await asyncio.wait([running])
        return TaskResult(task, _NOT_NEEDED) if running.cancelled() else running.result()

    async def take(self, task: Task) -> TaskResult | None:
        if running := self._running.get(name := _name_of(task)):
            await asyncio.wait([running])
        if name not in self._saved or not (saved := self._results.find(task)):
            return None
        self.unused_pages -= task.role == "page"
        return saved._replace(task=task)

    def give_up(self) -> None:
        for running in self._running.values():
            running.cancel()

    async def _save(self, task: Task, inner: Handler) -> TaskResult:
        if not left_the_sites(done := await inner(task)):
            if done.stored is None:
                self._results.put(done)
            self._saved.first_time(_name_of(task))
        return done


def left_the_sites(done: TaskResult) -> bool:
    """A start page that is not followed yet may still bring in the site that this task was redirected to."""
    return isinstance(done.result, Problem) and done.result.reason == "other_domain"


def _name_of(task: Task) -> str:
    return f"{task.role} {task.lastmod} {task.request.url}"
