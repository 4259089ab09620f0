"""A run: collect, finish, publish."""

import gc
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import get_args

from webscraper_node.columns.schema import Schema
from webscraper_node.columns.widening import reading_like
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.store import Delivery
from webscraper_node.engine.collect import Visitor
from webscraper_node.engine.expect import explain, misses
from webscraper_node.engine.finish import Records, reasons_of
from webscraper_node.engine.incremental import Incremental
from webscraper_node.engine.pipeline import Layer, OnProgress, Pipeline
from webscraper_node.engine.pre_actions import ignored_errors, run_pre_actions
from webscraper_node.engine.published import build_destination
from webscraper_node.engine.schedule import EveryTask
from webscraper_node.errors import ConfigError, RunError, StorageError, WebScraperError
from webscraper_node.journal.findings import Findings
from webscraper_node.journal.workspace import Start, Terms, Workspace, open_workspace
from webscraper_node.reasons import Outcome
from webscraper_node.records import Batch
from webscraper_node.secrets import SECRET
from webscraper_node.values import Task, Visit
from webscraper_node.version import VERSION

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run(
    node: Node,
    *,
    start: Start = "auto",
    occasion: str | None = None,
    on_progress: OnProgress | None = None,
    connections: Connections | None = None,
) -> RunReport:
    """Scrape everything that the node asks for, and publish it.

    A run that was cut short is carried on, unless `start` is "fresh"; one that `expect` stopped, only if it is
    "resume". With an `occasion`, such as a schedule's tick, only work of the same occasion is taken up.

    Raises `ConfigError` before any request is made, or `RunError` if nothing could be published.
    """
    with opened(node, start, occasion, on_progress, connections) as current:
        current.prepare()
        return current.complete()


@contextmanager
def opened(
    node: Node,
    start: Start,
    occasion: str | None,
    on_progress: OnProgress | None,
    connections: Connections | None,
    step: str = "",
    run_id: str | None = None,
) -> Iterator["Run"]:
    if node.partitions and not node.partition:
        raise ConfigError(
            f"partitions: a run is for one date; give --partition {node.partitions.latest()} or --partition latest "
            "(in Python, node.for_partition)"
        )
    connections = connections or Connections(node.folder)
    terms = Terms(_settings_digest(node), occasion, start)
    with (
        _collecting_garbage_rarely(),
        open_workspace(node.work_path / step, terms, connections.secrets, run_id) as workspace,
        ExitStack() as stack,
    ):
        yield Run(node, workspace, connections, on_progress, stack)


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
        node: Node,
        workspace: Workspace,
        connections: Connections,
        on_progress: OnProgress | None,
        stack: ExitStack,
    ) -> None:
        self.node = node
        self.workspace = workspace
        self.connections = connections
        self.destination = build_destination(node, connections)
        self.pipeline = Pipeline(node, workspace.journal, connections, on_progress)
        self._stack = stack
        self._findings = Findings(workspace.journal)
        self._incremental: Incremental | None = None
        self._schema = Schema()
        self._records: Records | None = None
        self._reused = 0

    def prepare(self) -> None:
        """All that comes before the first request, and is done once."""
        self.destination.check()
        run_pre_actions(self.node, self.connections, self.workspace.results)
        self.destination.rehearse()

    def collect(self) -> None:
        self.pipeline.seed()
        layers: list[Layer] = []
        if self.node.incremental:
            self._incremental = Incremental(self.node, self.workspace, self.destination)
            self._stack.callback(self._incremental.close)
            layers.append(self._incremental.revalidating)
        if self.workspace.is_resumed:
            self.pipeline.report("resuming")
        schedule = EveryTask(
            self.workspace.journal,
            self.node.http.per_host_concurrency,
            stop_at_failure=self.node.expect.max_failed == 0,
            is_paged=bool(getattr(self.node.source, "paging", None)),
        )
        self.pipeline.collect(schedule, layers=(*layers, self._replaying))

    def complete(self) -> RunReport:
        try:
            self.collect()
            report = self._publish()
        except BaseException as error:
            self._record_failure(error)
            raise
        report._dataset = self.destination.dataset(report)
        return report

    def _replaying(self, inner: Visitor) -> Visitor:
        results = self.workspace.results
        last_saved = results.last_id()

        async def visit(task: Task) -> Visit:
            if saved := results.find(task, up_to=last_saved):
                self._reused += 1
                return saved._replace(task=task)
            return await inner(task)

        return visit if last_saved else inner

    def _publish(self) -> RunReport:
        node, workspace, findings = self.node, self.workspace, self._findings
        if incremental := self._incremental:
            incremental.settle_the_missing()
        changes = incremental.changes if incremental else None
        records = self._records = Records(node, workspace.journal, changes, run_id=workspace.run_id)
        self._stack.callback(records.close)
        self._schema = records.schema(reading_like(self.destination.earlier_columns()))
        report = self._report()
        if incremental:
            incremental.conclude(report)
        if found := misses(node.expect, report, findings.tallies(), self.destination.baseline()):
            raise RunError(explain(found, report, self.destination.ledger_location(workspace.run_id)))

        def batches() -> Iterator[Batch]:
            for batch in records.batches(self._schema, self.destination.takes_encoded_text):
                self.pipeline.report("publishing")
                yield batch

        images = findings.image_names()
        delivery = Delivery(
            self._schema.columns,
            batches,
            findings.ledger(),
            images,
            workspace.results.file,
            incremental.state_path if incremental else None,
        )
        return self.destination.publish(delivery, report)

    def _record_failure(self, error: BaseException) -> None:
        message = str(error) if isinstance(error, WebScraperError) else f"stopped by {type(error).__name__}"
        with suppress(Exception):  # the first error is the one to tell
            if isinstance(error, WebScraperError) and not isinstance(error, StorageError):
                self.workspace.hold()
            if not isinstance(error, ConfigError):
                report = self._report().model_copy(update={"status": "failed", "error": message})
                if isinstance(error, RunError):
                    error.report = report.model_dump(mode="json")
                self.destination.record_failure(report, self._findings.ledger())

    def _report(self) -> RunReport:
        tallies, substance = self._findings.tallies(), (self._records or self._findings).substance()
        return RunReport(
            run_id=self.workspace.run_id,
            name=self.node.name,
            status="published",
            started_at=self.workspace.started_at,
            finished_at=datetime.now(UTC),
            resumed=self.workspace.is_resumed,
            reused=self._reused,
            records=substance.records,
            non_empty_records=substance.non_empty,
            distinct_records=substance.distinct,
            images=len(self._findings.image_names()),
            counts={each: sum(t.lines for t in tallies if t.outcome == each) for each in get_args(Outcome)},
            reasons=reasons_of(tallies),
            columns={name: str(type_) for name, type_ in self._schema.columns.items()},
            drift=self._schema.drift,
            notes=self._schema.notes,
            repeated_blocks=self._records.repeated_blocks() if self._records else [],
            remarks=ignored_errors(self.workspace.results),
            location=self.destination.location,
            table=str(table) if (table := self.node.destination.table) else None,
            partition=self.node.partition,
            format=self.node.destination.format,
            fingerprint=self.node.fingerprint(),
            node=self.node.shown(),
        )
