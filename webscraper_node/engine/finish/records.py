"""From a journal to typed records, in streaming passes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any, TypeVar

from webscraper_node.columns.inference import Strings
from webscraper_node.columns.schema import Schema, Survey, Widen, unchanged
from webscraper_node.destinations.report import Reason
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.build.steps import build_steps
from webscraper_node.engine.finish.batching import Batcher, Spool, Untyped
from webscraper_node.engine.finish.column_names import ColumnNames
from webscraper_node.engine.finish.step import Step
from webscraper_node.engine.incremental.changes import Changes
from webscraper_node.journal.queue import Journal
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import DATE, STRING, TIMESTAMP
from webscraper_node.model.compact import cut
from webscraper_node.model.records import Batch, Record, Settled
from webscraper_node.model.values import ReasonCount

_Value = TypeVar("_Value")
_ROWS_AT_ONCE = 1 << 17  # a destination may make an object of each value that it is given


class Records:
    """A journal's records: first their schema is settled, and then they are typed."""

    def __init__(
        self,
        plan: Plan,
        journal: Journal,
        changes: Changes | None = None,
        is_sample: bool = False,
        run_id: str | None = None,
        started_at: datetime | None = None,
        marks: Step | None = None,
        earlier_paths: Mapping[str, str] | None = None,
    ) -> None:
        self._plan = plan
        self._journal = journal
        self._reader = JournalReader(journal)
        self.names = ColumnNames(plan, journal, earlier_paths or {})
        self._steps = [
            self.names,
            *filter(None, [marks]),
            *build_steps(plan, self._reader, changes, is_sample),
        ]
        self._declared = dict(plan.extractor.columns)
        for step in self._steps:
            self._declared |= step.columns
        stamps: Record = {}
        if run_id and plan.destination.mode == "append":
            self._declared["_package_id"], stamps["_package_id"] = STRING, run_id
        if started_at and plan.destination.mode == "history":
            stamps |= {"_valid_from": started_at, "_valid_to": None}
            self._declared |= dict.fromkeys(stamps, TIMESTAMP)
        if plan.partition:
            self._declared["_partition"], stamps["_partition"] = DATE, plan.partition
        occasional = [name for step in self._steps for name in step.occasional_columns]
        pinned = {pin.from_ or name for name, pin in plan.pins.items()} | plan.dropped
        self._batcher = Batcher(
            self._declared, [*journal.names, *self.names.by_path.values(), *occasional], stamps, pinned
        )
        has_types_to_infer = journal.names or journal.has_parameters or plan.pins
        is_streamed = not has_types_to_infer and all(step.is_repeatable for step in self._steps)
        self._surveyed = None if is_streamed else Spool(journal.folder)

    def close(self) -> None:
        if self._surveyed:
            self._surveyed.close()

    def schema(self, widen: Widen = unchanged, earlier: Settled | None = None) -> Schema:
        """To be called once, and first. No record goes through the steps twice."""
        survey = Survey(self._without_dropped(self._declared), self._plan.pins, self._strings_of)
        if self._surveyed:
            for untyped in self._untyped():
                survey.add(*untyped)
                self._surveyed.add(untyped)
            if not self._journal.record_count:  # an empty table still has columns
                survey.add(self._without_dropped({name: [] for name in self._journal.names}), [])
        survey.expected = {*self._plan.output.fields, *self.parameter_columns}
        return survey.schema(widen, earlier)

    def batches(
        self, schema: Schema, on_batch: Callable[[Batch, Sequence[str]], None] | None = None
    ) -> Iterator[Batch]:
        for untyped in self._surveyed or self._untyped():
            batch = schema.typed(*untyped)
            if on_batch:
                on_batch(batch, untyped.urls)
            yield from cut(batch, _ROWS_AT_ONCE)

    @property
    def parameter_columns(self) -> Collection[str]:
        return self._batcher.parameter_columns.values()

    def report(self) -> dict[str, Any]:
        """The counts, and what the steps have to say, once `schema` has been called."""
        return reduce(or_, (step.report() for step in self._steps), self._reader.record_counts()._asdict())

    def _strings_of(self, column: str) -> Strings:
        if column in self.parameter_columns or self._plan.output.fields.get(column):
            return "exact"
        return "json" if self._plan.output.has_json_values else "text"

    def _untyped(self) -> Iterator[Untyped]:
        responses = self._reader.records()
        for step in self._steps:
            if step.edits_records:
                responses = (each._replace(records=list(each.records)) for each in responses)
            responses = step.apply(responses)
        batches = self._batcher.batches(responses)
        return (each._replace(batch=self._without_dropped(each.batch)) for each in batches)

    def _without_dropped(self, columns: dict[str, _Value]) -> dict[str, _Value]:
        return {name: value for name, value in columns.items() if name not in self._plan.dropped}


def reasons_of(reason_counts: list[ReasonCount]) -> list[Reason]:
    """Why URLs gave no data: failures first, then pages that lacked the rows, and then the most common."""
    ranked = sorted(reason_counts, key=lambda t: (t.outcome != "failed", not t.meaning.is_lacking))
    return [
        Reason(role=role, outcome=outcome, reason=reason, count=lines, url=url, detail=detail or "")
        for role, outcome, reason, lines, url, detail in ranked
        if reason
    ]
