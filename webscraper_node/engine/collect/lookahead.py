"""Fetching a site's next pages while the queue waits for another site.

Results are followed in queue order, so one slow site would hold up the links of all others. A second copy of the source,
the scout, follows each site's results as they come. What it finds is fetched and saved. When the queue gets there, it takes
the saved answer, as a resumed run does. So only the queue decides the records, their order and their depth.
"""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from webscraper_node.config.sections.http import Http
from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.collect.scheduler import RunScheduler
from webscraper_node.journal.ahead import AheadQueue
from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import PageList, Problem, SourceEvent, Task, TaskResult, skipped
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source
from webscraper_node.text.urls import host_of, site_of

_MAX_UNDECIDED = 1000  # more could leave the scheduler no room for the start pages that they wait for
_NOT_NEEDED = skipped("not_reached", "the queue did not get to it")


class Lookahead:
    """A scheduler around the run's own, and a middleware. A task that is ahead of its turn has no `order`."""

    def __init__(
        self, queue: RunScheduler, journal: Journal, scope: Scope, new_scout: Callable[[], Source], http: Http
    ) -> None:
        self._queue = queue
        self._journal = journal
        self._scope = scope
        self._new_scout = new_scout
        self._window = 2 * http.per_host_concurrency
        self._max_hosts = 2 * http.concurrency  # with more at work, there is no idle time to use
        self._ahead = AheadQueue(journal.db)
        self._saved = journal.seen("saved_ahead")
        self._running: dict[str, asyncio.Event] = {}
        self._deadlines: set[asyncio.Timeout] = set()
        self._open: Counter[str] = Counter()
        self._unused_pages = 0  # started, and not yet taken by the queue
        self._to_visit: OrderedDict[str, None] = OrderedDict()  # hosts that may have room or news
        self._scouted_up_to: dict[str, int] = {}
        self._sites: set[str] = set()  # the first two
        self._last_start = journal.last_position
        self._starts_followed = asyncio.Event()
        self._undecided = 0
        self._has_begun = self._is_over = False

    @property
    def is_stopped(self) -> bool:
        return self._queue.is_stopped

    def ready(self) -> Iterator[Task]:
        if self._queue.followed >= self._last_start:
            self._starts_followed.set()
        for task in self._queue.ready():
            if len(self._sites) < 2 and task.role != "image":
                self._sites.add(site_of(task.request.url))
            yield task
        if not self._queue.busy_hosts:
            self._give_up()
        elif len(self._sites) > 1 and self._to_visit and not self._is_over:
            yield from self._ready_ahead()

    def ended(self, done: TaskResult) -> None:
        self._to_visit[host := host_of(done.task.request.url)] = None
        if done.task.order:
            self._queue.ended(done)
            return
        self._open[host] -= 1
        if not self._open[host]:
            del self._open[host]
        if done.task.role != "image" and not self._is_over:
            self._scout_from(done)

    def settled(self) -> Iterable[TaskResult]:
        return self._queue.settled()

    def around(self, inner: Handler) -> Handler:
        async def handle(task: Task) -> TaskResult:
            if not task.order:
                return await self._fetch_ahead(task, inner)
            if self._has_begun and (saved := await self._saved_answer(task)):
                return saved
            is_early = task.depth and not self._starts_followed.is_set()
            return await (self._among_all_sites(task, inner) if is_early else inner(task))

        return handle

    @cached_property
    def _scout(self) -> Source:
        return self._new_scout()

    def _ready_ahead(self) -> Iterator[Task]:
        slowest = site_of(self._queue.first_unended_url())
        while self._to_visit and self._queue.busy_hosts + len(self._open) < self._max_hosts:
            host, _ = self._to_visit.popitem(last=False)
            if host.removeprefix("www.") != slowest and host not in self._journal.waiting and self._has_room:
                after = max(self._queue.followed, self._scouted_up_to.get(host, 0))
                for done in self._journal.results_of_host(host, after):
                    self._scouted_up_to[host] = done.task.order
                    self._scout_from(done)
                yield from self._start(host)

    @property
    def _has_room(self) -> bool:
        return self._unused_pages < self._scope.room

    def _scout_from(self, done: TaskResult) -> None:
        for task in _tasks_in(self._scout.follow(done.task, done.result)):
            self._to_visit[self._ahead.add(task)] = None

    def _start(self, host: str) -> Iterator[Task]:
        while self._ahead.waiting[host] and self._open[host] < self._window and self._has_room:
            if not self._scope.has_met(task := self._ahead.pop(host)):
                self._has_begun = True
                self._running[_name_of(task)] = asyncio.Event()
                self._open[host] += 1
                self._unused_pages += task.role == "page"
                yield task

    async def _fetch_ahead(self, task: Task, inner: Handler) -> TaskResult:
        done = TaskResult(task, _NOT_NEEDED)
        try:
            async with asyncio.timeout(0 if self._is_over else None) as deadline:
                self._deadlines.add(deadline)
                done = await inner(task)
        except TimeoutError:
            if not deadline.expired():
                raise
        self._deadlines.remove(deadline)
        if done.result is _NOT_NEEDED or _left_the_sites(done):
            self._unused_pages -= task.role == "page"
        else:
            if done.stored is None:
                self._journal.results.put(done)
            self._saved.first_time(_name_of(task))
        self._running.pop(_name_of(task)).set()
        return done

    async def _among_all_sites(self, task: Task, inner: Handler) -> TaskResult:
        sites, done = self._scope.site_count, await inner(task)
        if not _left_the_sites(done) or self._undecided >= _MAX_UNDECIDED:
            return done
        self._undecided += 1
        await self._starts_followed.wait()
        return done if self._scope.site_count == sites else await inner(task)

    async def _saved_answer(self, task: Task) -> TaskResult | None:
        if running := self._running.get(name := _name_of(task)):
            await running.wait()
        if name not in self._saved or not (saved := self._journal.results.find(task)):
            return None
        self._unused_pages -= task.role == "page"
        return saved._replace(task=task)

    def _give_up(self) -> None:
        """The queue has come to its end, so what is still under way is not needed."""
        if not self._is_over:
            self._is_over = True
            for deadline in self._deadlines:
                deadline.reschedule(0)


def _left_the_sites(done: TaskResult) -> bool:
    """A start page that is not followed yet may still bring in the site that this task was redirected to."""
    return isinstance(done.result, Problem) and done.result.reason == "other_domain"


def _tasks_in(events: Iterable[SourceEvent]) -> Iterator[Task]:
    for event in events:
        if isinstance(event, Task):
            yield event
        elif isinstance(event, PageList) and not event.problem:
            yield from event.tasks()


def _name_of(task: Task) -> str:
    return f"{task.role} {task.lastmod} {task.request.url}"
