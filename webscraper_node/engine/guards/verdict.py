"""Deciding whether a run's result may be published."""

from collections.abc import Collection
from contextlib import closing, suppress
from itertools import islice

from webscraper_node.destinations.baseline import Baseline
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.destinations.report import ALL_HOSTS, Fill, RunReport
from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.finish.records import Records
from webscraper_node.engine.guards.doubts import Doubts
from webscraper_node.engine.guards.expect import Miss, missed_counts, missed_fills, refusal
from webscraper_node.engine.guards.health import (
    MAX_HOSTS,
    FillCounter,
    collapsed_hosts,
    expected_of_increment,
    pooled,
)
from webscraper_node.errors import RunError
from webscraper_node.extract.pages.document import PAGE_COLUMNS
from webscraper_node.journal.answers import Answers
from webscraper_node.journal.queue import Journal
from webscraper_node.model.column_types import Columns
from webscraper_node.model.values import ReasonCount, failed
from webscraper_node.text.plurals import counted

_FIGURES = ("integer", "float", "decimal", "date", "timestamp")


class Guards:
    def __init__(
        self,
        plan: Plan,
        journal: Journal,
        destination: Publisher,
        baseline: Baseline,
        is_accepted: bool,
    ) -> None:
        self._plan = plan
        self._journal = journal
        self._destination = destination
        self._baseline = baseline
        self._answers = Answers(journal)
        self.doubts = Doubts(plan, journal, baseline)
        self._is_accepted = is_accepted
        self.fill_rates: dict[str, float] = {}
        self._misses: list[Miss] = []
        self._earlier_fills: dict[str, Fill] = {}

    def judge_hosts(self) -> None:
        """One host among many whose columns have collapsed is that host's failure. More than that refuses the run."""
        earlier = self._baseline.nearest
        if not earlier or len(earlier.fill_baselines.keys() - {ALL_HOSTS}) < 3:
            return
        with closing(
            Records(self._plan, self._journal, earlier_paths=self._destination.earlier_paths())
        ) as records:
            schema = records.schema()
            counter = self.counter(schema.columns, records.parameter_columns)
            for _ in records.batches(schema, on_batch=counter.add):
                pass
        now = counter.fills()
        collapsed = collapsed_hosts(
            self._expected(earlier.fill_baselines, now), now, self._plan.expect.max_fill_drop
        )
        if 2 * len(collapsed) < len(now) - 1:
            for host, collapse in collapsed.items():
                detail = f"on this host, {collapse}; fix its selector, or accept the next run if the values are gone"
                self.doubts.fail_host(host, failed("column_collapsed", detail))

    def check_counts(
        self,
        report: RunReport,
        reason_counts: list[ReasonCount],
        unkept: int,
        parameter_columns: Collection[str],
    ) -> bool:
        """False if the run will be refused. `unkept` records are of failed pages, and cannot be kept as stale."""
        plan, baseline = self._plan, self._baseline
        # Read before a transaction locks the table.
        self._earlier_fills = self._read_earlier_fills(parameter_columns)
        earlier = baseline.report if plan.removes_rows else None
        failures = self._answers.meaning(lambda meaning: meaning.counts_as == "failure")
        is_new = (not baseline.has_failed(answer.task) for answer in failures)
        lost_sitemap = any(t.role == "sitemap" and t.outcome == "failed" for t in reason_counts)
        has_new_failures = bool(baseline.report) and (lost_sitemap or any(is_new))
        # The same failures were published under the same limit, so they were within it or were accepted.
        limit = baseline.report and baseline.report.node["expect"].get("max_failed")
        are_accepted = limit == plan.expect.max_failed and not has_new_failures
        self._misses = missed_counts(
            plan.expect, report, reason_counts, earlier, has_new_failures, are_accepted
        )
        if plan.removes_rows:
            self._misses += self._rows_of_upserts(report)
        if (
            plan.destination.by_key
            and plan.removes_rows
            and (unkept := unkept or self._records_of_failures())
        ):
            what = f"pages failed whose {counted(unkept, 'earlier record')} cannot be kept, as the node was edited"
            self._misses.append(Miss(what))
        return self._is_accepted or not self._misses

    def check_fills(self, report: RunReport, counter: FillCounter) -> None:
        """The last check, which raises for all that were missed."""
        earlier, fills = self._earlier_fills, counter.fills()
        report.fill_rates = self.fill_rates = fills[ALL_HOSTS].rates if fills else {}
        # A host that gave nothing this time is still measured against its last good run.
        latest = pooled(earlier, fills) if self._plan.source.since else fills
        report.fill_baselines = dict(islice((latest | earlier | latest).items(), MAX_HOSTS))
        misses = self._misses + missed_fills(
            self._plan.expect, self._expected(earlier, fills), fills, counter.figures()
        )
        if misses and not self._is_accepted:
            published = self._destination.last_here()
            ledger = self._destination.ledger_location(report.run_id)
            raise refusal(misses, report, published, self._deleted(report, published), ledger)

    def counter(self, columns: Columns, parameter_columns: Collection[str]) -> FillCounter:
        earlier = self._baseline.nearest
        had_figures = [name for name, kind in earlier.columns.items() if kind in _FIGURES] if earlier else []
        # Page numbers come and go with a site's PDFs.
        ignored = [*parameter_columns, *(PAGE_COLUMNS if self._plan.output.chunk else ())]
        return FillCounter(columns, ignored, self._plan.output.record != "page", had_figures)

    def _expected(self, earlier: dict[str, Fill], now: dict[str, Fill]) -> dict[str, Fill]:
        return expected_of_increment(earlier, now) if self._plan.source.since else earlier

    def _rows_of_upserts(self, report: RunReport) -> list[Miss]:
        """The source may no longer give the rows that earlier runs have gathered."""
        last = self._destination.last_here() if report.table else None
        if not last or last.table != report.table:
            return []
        if not (last.since or last.node["destination"]["mode"] == "upsert"):
            return []
        verb = "close" if self._plan.destination.mode == "history" else "delete"
        what = "earlier runs kept the rows that they did not fetch, and this one does not"
        return [Miss(what, f"{verb} each row that this run did not fetch")]

    def _deleted(self, report: RunReport, published: RunReport | None) -> int:
        if not published or not self._plan.removes_rows:
            return 0
        # Accepting takes the answers for true, so what is stale only by comparison goes too.
        at_stake = self.doubts.records_at_stake if self._plan.is_incremental else 0
        return min(published.records, max(0, published.records - report.records) + at_stake)

    def _records_of_failures(self) -> int:
        failures = self._answers.meaning(lambda meaning: not meaning.deletes)
        return sum(
            self._baseline.records_of(answer.task)
            for answer in failures
            if answer.change is None and answer.outcome == "failed"
        )

    def _read_earlier_fills(self, parameter_columns: Collection[str]) -> dict[str, Fill]:
        report = self._baseline.nearest
        if report is None or report.baselines:
            return report.fill_baselines if report else {}
        # Release 0.2 noted no rates, so they are counted in what it published.
        if not report.records or report != self._destination.last_here():
            return {}
        dataset = self._destination.dataset(report, [report.partition] if report.partition else None)
        counter = FillCounter(dataset.columns, parameter_columns, by_host=False)
        with suppress(RunError):  # the user may have removed it
            for part in dataset.iter_batches():
                batch = part.to_pydict(maps_as_pydicts="strict")
                if report.run_id in batch.get("_package_id", [report.run_id]):
                    counter.add(batch, [""] * len(part))
        return counter.fills()
