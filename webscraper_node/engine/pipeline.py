"""A node's parts, put together and set to work. A run and a preview differ only in their schedule."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import aclosing, closing
from functools import partial, reduce
from typing import NamedTuple

from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.build.extractors import build_extractors
from webscraper_node.engine.build.http_context import HttpContext
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.build.source import build_source
from webscraper_node.engine.collect.loop import Handler, Scheduler, collect, run_in_background
from webscraper_node.engine.collect.masking import masking
from webscraper_node.engine.collect.pool import WorkerPool
from webscraper_node.engine.collect.response_cache import RedirectRefusal, ResponseCache
from webscraper_node.fetch.exchanges import Exchange
from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import SourceEvent, Task
from webscraper_node.sources.recheck import Recheck


class Progress(NamedTuple):
    """How far a run or a preview is. A crawl's `queued` grows as it finds links."""

    stage: str
    visited: int
    queued: int
    records: int
    failures: int


OnProgress = Callable[[Progress], None]
Middleware = Callable[[Handler], Handler]  # may answer a task itself, or change it on its way


class Pipeline:
    def __init__(
        self,
        plan: Plan,
        journal: Journal,
        connections: Connections,
        on_progress: OnProgress | None = None,
        *,
        replay: ResponseCache | None = None,
        baseline: Baseline | None = None,
    ) -> None:
        self._plan = plan
        self._replay = replay
        self._journal = journal
        self._on_progress = on_progress
        connections.secrets.hide_typed(plan.typed_secrets)
        self.access = HttpContext(plan, connections.secrets)
        self.source, self._scope = build_source(
            plan, journal, self.access.trust, connections, baseline or Baseline()
        )

    def seed(self) -> None:
        """Read the URLs or the parameters. After this, every configuration error has been found."""
        self._journal.add(map(self._with_password_hidden, self.source.seeds()))
        self.access.check_credentials_have_a_home()

    def collect(
        self,
        schedule: Scheduler,
        middlewares: Sequence[Middleware] = (),
        exchanges: list[Exchange] | None = None,
        unreached: Callable[[], Iterable[Task]] | None = None,
    ) -> None:
        """`unreached` is called when the source has no more tasks, for further pages to ask for."""
        with closing(WorkerPool(build_extractors(self._plan), self.access.gate.has_room)) as pool:
            run_in_background(
                self._collect(schedule, pool, middlewares, exchanges, unreached),
                partial(self.report, "fetching"),
            )

    def _with_password_hidden(self, lead: SourceEvent) -> SourceEvent:
        if task := lead if isinstance(lead, Task) else getattr(lead, "task", None):
            self.access.secrets.hide_password_of(task.request.url)
        return lead

    def report(self, stage: str) -> None:
        if self._on_progress:
            journal = self._journal
            self._on_progress(
                Progress(stage, journal.visited, journal.queued, journal.record_count, journal.failures)
            )

    async def _collect(
        self,
        schedule: Scheduler,
        pool: WorkerPool,
        middlewares: Sequence[Middleware],
        exchanges: list[Exchange] | None,
        unreached: Callable[[], Iterable[Task]] | None,
    ) -> None:
        from webscraper_node.engine.build.fetchers import Fetchers  # slow to import, while a worker starts
        from webscraper_node.engine.collect.handler import TaskHandler

        def visitor(redirect_refusal: RedirectRefusal) -> Handler:
            return TaskHandler(fetchers, pool, redirect_refusal).visit

        reject_early, refusal = self._plan.extractor.reject_early, self._scope.redirect_refusal
        async with aclosing(Fetchers(self.access, reject_early, exchanges)) as fetchers:
            visit = (
                self._replay.around(visitor, refusal, pool, reject_early)
                if self._replay
                else visitor(refusal)
            )
            visit = reduce(
                lambda inner, middleware: middleware(inner), middlewares, masking(visit, self.access.secrets)
            )
            await collect(self.source, self._journal, schedule, visit)
            if unreached and not schedule.is_stopped:
                recheck = Recheck(unreached(), self.source, self._scope)
                self._journal.add(recheck.seeds())
                await collect(recheck, self._journal, schedule, visit)
