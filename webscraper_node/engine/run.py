"""A run: collect, finish, publish."""

import gc
import hashlib
import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import get_args

from webscraper_node.columns.schema import Schema
from webscraper_node.columns.widening import reading_like
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.stores.store import Delivery
from webscraper_node.engine.build.column_roles import column_roles
from webscraper_node.engine.build.plan import Plan, plan_of
from webscraper_node.engine.collect.resuming import Resuming
from webscraper_node.engine.collect.scheduler import RunScheduler
from webscraper_node.engine.finish.records import Records, reasons_of
from webscraper_node.engine.guards.verdict import Guards
from webscraper_node.engine.incremental.missing_pages import Incremental
from webscraper_node.engine.namesakes import refuse_namesakes
from webscraper_node.engine.pipeline import Middleware, OnProgress, Pipeline
from webscraper_node.engine.pre_actions import ignored_errors, run_pre_actions
from webscraper_node.errors import ConfigError, RefusedError, RunError, StorageError, WebScraperError
from webscraper_node.journal.reader import JournalReader
from webscraper_node.journal.workspace import ResumeTerms, Start, Workspace, open_workspace
from webscraper_node.model.reasons import Outcome
from webscraper_node.model.records import Batch
from webscraper_node.model.values import Task
from webscraper_node.text.plurals import counted
from webscraper_node.text.secrets import SECRET
from webscraper_node.version import VERSION

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run(
    node: Node,
    *,
    start: Start = "auto",
    accept: bool = False,
    tick: str | None = None,
    on_progress: OnProgress | None = None,
    connections: Connections | None = None,
) -> RunReport:
    """Scrape everything that the node asks for, and publish it.

    A run that was cut short is carried on, unless `start` is "fresh"; one that `expect` stopped, only if it is
    "resume". With the `tick` of a schedule, only work of the same tick is taken up.
    `accept` publishes a result that was refused: the saved one, or else a new one.

    Raises `ConfigError` before any request is made, or `RunError` if nothing could be published.
    """
    with opened(node, start, tick, on_progress, connections, accept=accept) as current:
        was_committed = current.workspace.is_committed
        current.prepare()
        report = current.complete()
    if not was_committed or start != "auto" or tick:
        return report
    # That only finished an earlier run, and this one was asked for today's data.
    with opened(node, "fresh", tick, on_progress, connections, accept=accept) as current:
        current.remarks.append(_finished_first(report.run_id))
        current.prepare()
        return current.complete()


def _finished_first(run_id: str) -> str:
    return f"the run {run_id} had stopped just after it published its records, and has now been finished"


@contextmanager
def opened(
    node: Node,
    start: Start,
    tick: str | None,
    on_progress: OnProgress | None,
    connections: Connections | None,
    step: str = "",
    run_id: str | None = None,
    accept: bool = False,
) -> Iterator["Run"]:
    if node.partitions and not node.partition:
        raise ConfigError(
            f"partitions: a run is for one date; give --partition {node.partitions.latest()} or --partition latest "
            "(in Python, node.for_partition)"
        )
    connections = connections or Connections(node.folder)
    with connections.secrets.masking_errors():
        refuse_namesakes(node, connections)  # first, as they share their saved work too
    terms = ResumeTerms(_settings_digest(node), tick, start, accept)
    with (
        _collecting_garbage_rarely(),
        connections.secrets.masking_errors(),
        open_workspace(node.work_path / step, terms, connections.secrets, run_id) as workspace,
        ExitStack() as stack,
    ):
        current = Run(plan_of(node), workspace, connections, on_progress, stack, accept)
        try:
            with connections.secrets.masking_errors():
                yield current
        except BaseException as error:
            current.record_failure(error)
            raise


@contextmanager
def _collecting_garbage_rarely() -> Iterator[None]:
    """Each request makes many objects and few cycles, and a notebook or Dagster has millions to search."""
    own = gc.get_threshold()
    is_eager = 0 < own[0] < _OBJECTS_BETWEEN_COLLECTIONS
    if is_eager:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_eager:
            gc.set_threshold(*own)


def _settings_digest(node: Node) -> str:
    """Unlike the fingerprint, which is published, this one depends on the values of secrets."""
    private = json.dumps(node.model_dump(mode="json", include={"source": True, "http": {"auth", "headers"}}))
    values = [os.environ.get(name) for name in SECRET.findall(private)]
    return hashlib.sha256(
        repr([VERSION, node.fingerprint(), node.destination_path, private, values]).encode()
    ).hexdigest()


class Run:
    def __init__(
        self,
        plan: Plan,
        workspace: Workspace,
        connections: Connections,
        on_progress: OnProgress | None,
        stack: ExitStack,
        accept: bool,
    ) -> None:
        self.plan = plan
        self.workspace = workspace
        self.connections = connections
        self.destination = Publisher(plan.target, connections)
        # To accept a result is to publish it without comparing it with the last.
        baseline = Baseline() if accept else self.destination.baseline()
        stack.callback(baseline.close)
        self.pipeline = Pipeline(
            plan,
            workspace.journal,
            connections,
            on_progress,
            baseline=baseline,
            read_marks=self.destination.marks,
        )
        if self.pipeline.marks:
            self.pipeline.marks.started_at = workspace.started_at
        self.remarks = [_finished_first(workspace.run_id)] if workspace.is_committed else []
        self._accepts = accept or workspace.is_committed
        self._guards = Guards(plan, workspace.journal, self.destination, baseline, self._accepts)
        self._stack = stack
        self._reader = JournalReader(workspace.journal)
        self._incremental: Incremental | None = None
        self._schema = Schema()
        self._records: Records | None = None
        self._resuming = Resuming(workspace.results)
        self._has_begun = False

    def prepare(self) -> None:
        """All that comes before the first request, and is done once."""
        self.destination.check()
        run_pre_actions(self.plan.pre_actions, self.connections, self.workspace.results)
        self.destination.rehearse()

    def collect(self, is_whole: bool = False) -> None:
        """Only a step that has seen the whole source knows which of the last run's pages it missed."""
        self._has_begun = True
        self.pipeline.seed()
        middlewares: list[Middleware] = []
        if self.plan.is_incremental:
            self._incremental = Incremental(self.plan, self.workspace, self.destination)
            self._stack.callback(self._incremental.close)
            middlewares.append(self._incremental.revalidating)
        if self.workspace.is_resumed:
            self.pipeline.report("resuming")
        schedule = RunScheduler(
            self.workspace.journal,
            self.plan.http.per_host_concurrency,
            stop_at_failure=self.plan.expect.max_failed == 0 and not self._accepts,
            is_paged=bool(self.plan.source.paging),
        )
        unreached = self._unreached if is_whole and self._incremental else None
        middlewares.append(self._resuming.around)
        if lookahead := self.pipeline.lookahead(schedule):
            middlewares.append(lookahead.around)
        self.pipeline.collect(lookahead or schedule, middlewares, unreached=unreached)

    def complete(self) -> RunReport:
        self.collect(is_whole=True)
        report = self._publish()
        report._dataset = self.destination.dataset(report)
        return report

    def _unreached(self) -> Iterator[Task]:
        assert self._incremental
        self._guards.doubts.judge()
        return self._incremental.unreached()

    def _publish(self) -> RunReport:
        plan, workspace, reader, guards = self.plan, self.workspace, self._reader, self._guards
        guards.doubts.judge()
        guards.judge_hosts()
        if incremental := self._incremental:
            incremental.settle_the_missing()
        marks = self.pipeline.marks
        changes = incremental.changes if incremental else None
        records = self._records = Records(
            plan,
            workspace.journal,
            changes,
            run_id=workspace.run_id,
            started_at=workspace.started_at,
            marks=marks,
            earlier_paths=self.destination.earlier_paths(),
        )
        if marks:
            marks.is_item_column = records.names.is_item_column
        self._stack.callback(records.close)
        self._schema = records.schema(
            reading_like(self.destination.earlier_columns()), self.destination.earlier_spellings()
        )
        report = self._report()
        if incremental:
            incremental.conclude(report)
        if marks:
            marks.conclude(report)

        def batches() -> Iterator[Batch]:
            """Values are counted on their way to the destination, whose commit comes after the last."""
            counter = guards.counter(self._schema.columns, records.parameter_columns)
            for batch in records.batches(self._schema, counter.add):
                self.pipeline.report("publishing")
                yield batch
            guards.check_fills(report, counter)

        unkept = incremental.unkept if incremental else 0
        if not guards.check_counts(report, reader.reason_counts(), unkept, records.parameter_columns):
            deque(batches(), maxlen=0)  # raises the refusal, with all its causes
        delivery = Delivery(
            self._schema.columns,
            self._schema.settled,
            batches,
            reader.ledger(),
            reader.file_names(),
            workspace.results.file,
            incremental.state_path if incremental else None,
            reader.pages_by_host,
            column_roles(plan, self._schema.columns, records.parameter_columns, records.names.is_item_column),
            plan.removes_rows,
            marks.earlier if marks else None,
        )
        published = self.destination.publish(delivery, report, workspace.note_commit)
        published.remarks += [remark for remark in self.remarks if remark not in published.remarks]
        return published

    def record_failure(self, error: BaseException) -> None:
        message = str(error) if isinstance(error, WebScraperError) else f"stopped by {type(error).__name__}"
        with suppress(Exception):  # the first error is the one to tell
            if self.workspace.is_committed:
                if isinstance(error, WebScraperError):
                    error.args = (f"{message}\nThe records were published. The next run finishes this one.",)
                return
            if self._has_begun and isinstance(error, WebScraperError) and not isinstance(error, StorageError):
                self.workspace.hold()
            if not isinstance(error, ConfigError):
                update = {"status": "failed", "error": message, "is_refused": isinstance(error, RefusedError)}
                report = self._report().model_copy(update=update | {"fill_rates": self._guards.fill_rates})
                if isinstance(error, RunError):
                    error.report = report.model_dump(mode="json")
                self.destination.record_failure(report, self._reader.ledger())

    def _report(self) -> RunReport:
        reason_counts, masked = self._reader.reason_counts(), self.workspace.journal.masked_answers
        masking = [f"a secret was masked in the data of {counted(masked, 'answer')}"] if masked else []
        return RunReport(
            run_id=self.workspace.run_id,
            name=self.plan.target.name,
            status="published",
            started_at=self.workspace.started_at,
            finished_at=datetime.now(UTC),
            resumed=self.workspace.is_resumed,
            reused=self._resuming.reused,
            **(self._records.report() if self._records else self._reader.record_counts()._asdict()),
            images=self._reader.image_count(),
            counts={
                each: sum(t.lines for t in reason_counts if t.outcome == each) for each in get_args(Outcome)
            },
            reasons=reasons_of(reason_counts),
            columns={name: str(type_) for name, type_ in self._schema.columns.items()},
            drift=self._schema.drift,
            notes=self._schema.notes,
            remarks=[*self.remarks, *ignored_errors(self.workspace.results), *masking],
            location=self.destination.location,
            table=str(table) if (table := self.plan.destination.table) else None,
            partition=self.plan.partition,
            format=self.plan.destination.format,
            fingerprint=self.plan.target.fingerprint(),
            node=self.plan.target.shown_settings(),
            node_file=str(file) if (file := self.plan.target.file) else None,
        )
