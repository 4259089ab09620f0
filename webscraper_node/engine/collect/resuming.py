"""Answering tasks from what an earlier process saved."""

from webscraper_node.engine.collect.loop import Handler
from webscraper_node.journal.results import Results
from webscraper_node.model.values import Task, TaskResult, failed

_SCROLLED_ON = failed(
    "paging_failed",
    "the site gives one cursor for all pages, so paging cannot be resumed; run again with --fresh",
)


class Resuming:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._old_chains: set[int] = set()
        self.reused = 0

    def around(self, inner: Handler) -> Handler:
        last_saved = self._results.last_id()

        async def handle(task: Task) -> TaskResult:
            if saved := self._results.find(task, up_to=last_saved):
                self.reused += 1
                if task.page and not task.page.chain:
                    self._old_chains.add(task.order)
                return saved._replace(task=task)
            if (
                task.request.repeat
                and task.page
                and task.page.chain in self._old_chains
                and not task.page.known
            ):
                # The server may have moved past an answer that was not saved.
                return TaskResult(task, _SCROLLED_ON)
            return await inner(task)

        return handle if last_saved else inner
