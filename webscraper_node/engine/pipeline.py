"""A node's parts, put together and set to work. A run and a preview differ only in their schedule."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import aclosing, closing, contextmanager
from functools import partial
from typing import NamedTuple

from webscraper_node.config.files.python_file import FunctionError
from webscraper_node.config.traits import may_be_a_large_table
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.build.extractors import build_extractors
from webscraper_node.engine.build.http_context import HttpContext
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.build.source import build_source
from webscraper_node.engine.collect.lookahead import Lookahead
from webscraper_node.engine.collect.loop import Handler, Scheduler, collect, run_in_background
from webscraper_node.engine.collect.masking import masking
from webscraper_node.engine.collect.pool import WorkerPool, extract_once
from webscraper_node.engine.collect.response_cache import RedirectRefusal, ResponseCache
from webscraper_node.engine.collect.scheduler import RunScheduler
from webscraper_node.engine.incremental.since import ReadMarks, SinceMarks
from webscraper_node.extract.rows.python.importing import ImportCheck
from webscraper_node.fetch.exchanges import Exchange
from webscraper_node.fetch.http.body import Downloads
from webscraper_node.journal.queue import Journal
from webscraper_node.journal.results import Results
from webscraper_node.model.lean_imports import load_arrow_for_writing
from webscraper_node.model.values import PageList, Problem, SourceEvent, Task
from webscraper_node.sources.recheck import Recheck

_FIRST_ANSWER_S = 0.2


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
        cache: ResponseCache | None = None,
        baseline: Baseline | None = None,
        read_marks: ReadMarks | None = None,
    ) -> None:
        self._plan = plan
        self._cache = cache
        self._journal = journal
        self._on_progress = on_progress
        connections.secrets.hide_typed(plan.typed_secrets)
        self.http = HttpContext(plan, connections.secrets)
        self.marks = SinceMarks(since, plan, journal, read_marks) if (since := plan.source.since) else None
        self.source, self._scope, self.new_scout = build_source(
            plan,
            journal,
            self.http.trust,
            connections,
            baseline or Baseline(),
            self.marks.value_for if self.marks else None,
        )

    def seed(self) -> None:
        """Read the URLs or the parameters. After this, every configuration error has been found."""
        if function := self._plan.context.function:
            self._journal.results.depend_on_parameters = True
            if isinstance(result := extract_once(ImportCheck(function)), Problem):
                raise FunctionError(f"it cannot be called: {self.http.secrets.mask_message(result.detail)}")
        self._journal.add(map(self._with_password_hidden, self.source.seeds()))
        self.http.check_credentials_have_a_home()

    def lookahead(self, queue: RunScheduler) -> Lookahead | None:
        """None where no task waits for another site's: in a list without images, and with paging."""
        source = self._plan.source
        if source.paging or not (
            source.finds_pages_by in ("links", "sitemap") or self._plan.context.with_images
        ):
            return None
        return Lookahead(queue, self._journal, self._scope, self.new_scout, self._plan.http)

    def collect(
        self,
        schedule: Scheduler,
        middlewares: Sequence[Middleware] = (),
        exchanges: list[Exchange] | None = None,
        unreached: Callable[[], Iterable[Task]] | None = None,
    ) -> None:
        """`unreached` is called when the source has no more tasks, for further pages to ask for."""

        async def work() -> None:
            # Slow to import, so they are loaded while a worker starts.
            from webscraper_node.engine.build.fetchers import Fetchers
            from webscraper_node.engine.collect.handler import TaskHandler

            def handler_of(refusal: RedirectRefusal) -> Handler:
                return TaskHandler(fetchers, pool, refusal).handle

            reject_early, refusal = self._plan.extractor.reject_early, self._scope.redirect_refusal
            downloads = Downloads(self._journal.folder) if self._plan.output.saves_files else None
            async with aclosing(Fetchers(self.http, reject_early, exchanges, downloads)) as fetchers:
                cached = self._cache and self._cache.around(handler_of, refusal, pool, reject_early)
                handle = masking(cached or handler_of(refusal), self.http.secrets)
                for middleware in middlewares:
                    handle = middleware(handle)
                await collect(self.source, self._journal, schedule, handle)
                if unreached and not schedule.is_stopped:
                    recheck = Recheck(unreached(), self.source, self._scope)
                    self._journal.add(recheck.seeds())
                    await collect(recheck, self._journal, schedule, handle)

        async def work_to_the_end() -> None:
            try:
                await work()
            finally:
                pool.has_work.set()  # there may have been none

        def meanwhile() -> None:
            """While a worker reads the first answer. Any earlier, it would slow the download."""
            if has_destination:
                pool.has_work.wait(_FIRST_ANSWER_S)
                load_arrow_for_writing()

        extractors, has_destination = (
            build_extractors(self._plan, self.http.secrets),
            self._journal.folder is not None,
        )
        expects_a_table = has_destination and may_be_a_large_table(self._plan.source, self._plan.output)
        with closing(WorkerPool(extractors, self.http.pacer.has_room, expects_a_table)) as pool:
            run_in_background(work_to_the_end(), partial(self.report, "fetching"), meanwhile)

    def _with_password_hidden(self, event: SourceEvent) -> SourceEvent:
        if isinstance(event, PageList):
            for url in [url for url in event.urls if "@" in url]:
                self.http.secrets.hide_password_of(url)
        elif task := event if isinstance(event, Task) else getattr(event, "task", None):
            self.http.secrets.hide_password_of(task.request.url)
        return event

    def report(self, stage: str) -> None:
        if self._on_progress:
            journal = self._journal
            self._on_progress(
                Progress(stage, journal.visited, journal.queued, journal.record_count, journal.failures)
            )


@contextmanager
def seeded(
    plan: Plan,
    connections: Connections,
    on_progress: OnProgress | None = None,
    cache: ResponseCache | None = None,
) -> Iterator[tuple[Pipeline, Journal]]:
    """For work that leaves nothing behind."""
    with (
        connections.secrets.masking_errors(),
        closing(Results(None, connections.secrets)) as results,
        closing(Journal(None, results)) as journal,
    ):
        pipeline = Pipeline(plan, journal, connections, on_progress, cache=cache)
        pipeline.seed()
        yield pipeline, journal
