"""A run's schedule: every task, each host at its own pace."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator

from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import Task, TaskResult
from webscraper_node.text.urls import host_of

_MAX_OPEN = 2048  # started tasks, most of which only wait for their host and hold no body
_WAITING_FOR_WORKERS = 80
_FOLLOWED_AT_ONCE = 64


class RunScheduler:
    def __init__(
        self, journal: Journal, per_host_concurrency: int, stop_at_failure: bool, is_paged: bool = False
    ) -> None:
        """Chains of pages do not depend on one another, so each goes on as soon as its page has ended."""
        self._is_paged = is_paged
        self._ended: list[TaskResult] = []
        self._journal = journal
        self._window = 2 * per_host_concurrency + _WAITING_FOR_WORKERS
        self._stop_at_failure = stop_at_failure
        self._open: Counter[str] = Counter()
        self._open_total = 0
        self._to_fill: OrderedDict[str, None] = OrderedDict()  # hosts that may have both room and tasks
        self.followed = 0  # a position

    @property
    def busy_hosts(self) -> int:
        return len(self._open)

    def first_unended_url(self) -> str:
        """What following waits for."""
        return self._journal.first_to_follow(self.followed)

    @property
    def is_stopped(self) -> bool:
        return self._stop_at_failure and self._journal.failures > 0

    def ready(self) -> Iterator[Task]:
        """Each host gets an equal share of the open tasks, so slow ones cannot crowd out the rest."""
        waiting, to_fill = self._journal.waiting, self._to_fill
        to_fill.update(self._journal.hosts_with_news)
        self._journal.hosts_with_news.clear()
        share = max(1, min(self._window, _MAX_OPEN // max(1, len(waiting))))
        while to_fill and len(self._open) < _MAX_OPEN and self._open_total < 2 * _MAX_OPEN:
            host, _ = to_fill.popitem(last=False)
            room = share - self._open[host]
            if host in waiting and room > share // 10:  # a few at a time, as each claim is a query
                tasks = self._journal.claim(host, room)
                self._open[host] += len(tasks)
                self._open_total += len(tasks)
                yield from tasks

    def ended(self, done: TaskResult) -> None:
        if self._is_paged and done.task.page:
            self._ended.append(done)
        host = host_of(done.task.request.url)
        self._open_total -= 1
        self._open[host] -= 1
        if not self._open[host]:
            del self._open[host]
        self._to_fill[host] = None
        self._to_fill.move_to_end(host, last=False)  # it goes on while its connections are open

    def settled(self) -> Iterable[TaskResult]:
        ended, self._ended = self._ended, []
        return ended if self._is_paged else self._in_queue_order()

    def _in_queue_order(self) -> Iterator[TaskResult]:
        while True:
            results, self.followed = self._journal.results_in_order(self.followed, _FOLLOWED_AT_ONCE)
            yield from results
            if len(results) < _FOLLOWED_AT_ONCE:
                return
