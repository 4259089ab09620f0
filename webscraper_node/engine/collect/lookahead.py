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
from webscraper_node.engine.collect.early_answers import EarlyAnswers, left_the_sites
from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.collect.scheduler import RunScheduler
from webscraper_node.journal.ahead import AheadQueue
from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import PageList, SourceEvent, Task, TaskResult
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source
from webscraper_node.text.urls import host_of, site_of, site_of_host

_MAX_UNDECIDED = 1000  # more could leave the scheduler no room for the start pages that they wait for
_SHARE_AT_RISK = 4  # a quarter of `max_urls` may be fetched before it is known to be needed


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
        self._answers = EarlyAnswers(journal)
        self._redirects = _RedirectsAway(scope, journal.last_position)
        self._max_unused = scope.room // _SHARE_AT_RISK
        self._most_links = 0  # that were new on one page
        self._open: Counter[str] = Counter()
        self._to_visit: OrderedDict[str, None] = OrderedDict()  # hosts that may have room or news
        self._scouted_up_to: dict[str, int] = {}
        self._sites: set[str] = set()  # the first two
        self._is_over = False

    @property
    def is_stopped(self) -> bool:
        return self._queue.is_stopped

    def ready(self) -> Iterator[Task]:
        self._redirects.note_followed(self._queue.followed)
        for task in self._queue.ready():
            if len(self._sites) < 2 and task.role != "image":
                self._sites.add(site_of(task.request.url))
            yield task
        if not self._queue.busy_hosts:  # the queue has come to its end
            self._is_over = True
            self._answers.give_up()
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
                return await self._answers.fetch(task, inner)
            saved = await self._answers.take(task) if self._scouted_up_to else None
            return saved or await self._redirects.handle(task, inner)

        return handle

    @cached_property
    def _scout(self) -> Source:
        return self._new_scout()

    def _ready_ahead(self) -> Iterator[Task]:
        slowest = site_of(self._queue.first_unended_url())
        while self._to_visit and self._queue.busy_hosts + len(self._open) < self._max_hosts:
            host, _ = self._to_visit.popitem(last=False)
            if site_of_host(host) != slowest and host not in self._journal.waiting and self._has_room(host):
                after = max(self._queue.followed, self._scouted_up_to.get(host, 0))
                for done in self._journal.results_of_host(host, after):
                    self._scouted_up_to[host] = done.task.order
                    self._scout_from(done)
                yield from self._start(host)

    def _has_room(self, host: str) -> bool:
        """The slow sites' links come first, and may use up `max_urls`. Each may have as many as the others."""
        left = self._scope.room - self._queue.busy_hosts * self._most_links - self._ahead.waiting[host]
        return self._answers.unused_pages < min(left, self._max_unused)

    def _scout_from(self, done: TaskResult) -> None:
        pages = 0
        for task in _tasks_in(self._scout.follow(done.task, done.result)):
            self._to_visit[self._ahead.add(task)] = None
            pages += task.role == "page"
        self._most_links = max(self._most_links, pages)

    def _start(self, host: str) -> Iterator[Task]:
        while self._ahead.waiting[host] and self._open[host] < self._window and self._has_room(host):
            if not self._scope.has_met(task := self._ahead.pop(host)):
                self._open[host] += 1
                self._answers.expect(task)
                yield task


class _RedirectsAway:
    """A redirect to another site is judged after the last start page, since any of them may bring that site in."""

    def __init__(self, scope: Scope, last_start: int) -> None:
        self._scope = scope
        self._last_start = last_start
        self._starts_followed = asyncio.Event()
        self._undecided = 0

    def note_followed(self, position: int) -> None:
        if position >= self._last_start:
            self._starts_followed.set()

    async def handle(self, task: Task, inner: Handler) -> TaskResult:
        sites, is_early = self._scope.site_count, task.depth and not self._starts_followed.is_set()
        done = await inner(task)
        if not (is_early and left_the_sites(done)) or self._undecided >= _MAX_UNDECIDED:
            return done
        self._undecided += 1
        await self._starts_followed.wait()
        return done if self._scope.site_count == sites else await inner(task)


def _tasks_in(events: Iterable[SourceEvent]) -> Iterator[Task]:
    for event in events:
        if isinstance(event, Task):
            yield event
        elif isinstance(event, PageList) and not event.problem:
            yield from event.tasks()
