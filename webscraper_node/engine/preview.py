"""A preview: the same pipeline with a budget and no destination."""

from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field

from webscraper_node.columns.convert import to_json
from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.destinations.report import Reason
from webscraper_node.engine.build.plan import Plan, plan_of
from webscraper_node.engine.collect.preview_scheduler import PreviewScheduler
from webscraper_node.engine.collect.response_cache import ResponseCache
from webscraper_node.engine.finish.records import Records, reasons_of
from webscraper_node.engine.finish.repeated_blocks import MIN_PAGES
from webscraper_node.engine.guards.doubts import Doubts
from webscraper_node.engine.pipeline import OnProgress, seeded
from webscraper_node.fetch.exchanges import Exchange
from webscraper_node.fetch.policy.pacing import Pacer
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import Columns
from webscraper_node.model.records import Record, records_of
from webscraper_node.model.values import LedgerLine
from webscraper_node.text.plurals import counted

_UNITS = (("h", 3600), ("min", 60))


@dataclass(frozen=True)
class Estimate:
    """What the full run has before it, where the URLs are known in advance."""

    urls: int
    is_complete: bool  # false if the preview left sitemaps unread
    min_seconds: float

    def __str__(self) -> str:
        unit, length = next((each for each in _UNITS if self.min_seconds >= 2 * each[1]), ("s", 1))
        urls = f"{'' if self.is_complete else 'over '}{counted(self.urls, 'URL')}"
        return f"A run fetches {urls}, and takes at least {self.min_seconds / length:.1f} {unit} at the configured pace."


@dataclass(frozen=True)
class Preview:
    """A sample of a node's records, and their schema."""

    columns: Columns
    records: list[Record]
    drift: list[str]
    notes: dict[str, str]  # why a column that looks like numbers or dates is text
    reasons: list[Reason]
    estimate: Estimate | None
    exchanges: list[Exchange]  # of a template: the first requests as sent, and their answers
    ledger: list[LedgerLine] = field(repr=False)
    images: dict[str, bytes] = field(repr=False)  # by the `path` that the records give
    caveat: str | None = None  # how a run's records will differ from these
    parameter_columns: tuple[str, ...] = ()  # by their names before any pin renames them

    def to_json(self) -> str:
        return to_json(
            {
                "columns": {name: str(type_) for name, type_ in self.columns.items()},
                "records": self.records,
                "drift": self.drift,
                "notes": self.notes,
                "caveat": self.caveat,
                "reasons": [reason.model_dump() for reason in self.reasons],
                "estimate": asdict(self.estimate) if self.estimate else None,
                "exchanges": [asdict(exchange) for exchange in self.exchanges],
                "ledger": [line._asdict() for line in self.ledger],
            }
        )


def preview(
    node: Node,
    *,
    on_progress: OnProgress | None = None,
    connections: Connections | None = None,
    cache: ResponseCache | None = None,
) -> Preview:
    """Fetch a sample, as the node's `preview` settings say. Nothing is written."""
    node, connections = node.for_sampling(), connections or Connections(node.folder)
    plan = plan_of(node)
    is_crawl, is_paged = plan.source.follows_links, plan.source.paging is not None
    with seeded(plan, connections, on_progress, cache) as (pipeline, journal):
        exchanges: list[Exchange] | None = [] if plan.source.finds_pages_by == "template" else None
        schedule = PreviewScheduler(journal, node.preview, is_crawl, is_paged, plan.output.gives_rows)
        pipeline.collect(schedule, exchanges=exchanges)
        Doubts(plan, journal, Baseline()).judge()
        reader = JournalReader(journal)
        with closing(Records(plan, journal, is_sample=True, marks=pipeline.marks)) as finished:
            schema = finished.schema()
            records = [record for batch in finished.batches(schema) for record in records_of(batch)]
        estimate = None if is_crawl or is_paged else _estimate(plan, reader, schedule, pipeline.http.pacer)
        return Preview(
            schema.columns,
            schedule.choose(records),
            schema.drift,
            schema.notes,
            reasons_of(reader.reason_counts()),
            estimate,
            exchanges or [],
            list(reader.ledger()),
            {name: b"".join(journal.results.file(name)) for name in schedule.image_names},
            _caveat(plan, estimate),
            tuple(finished.parameter_columns),
        )


def _estimate(plan: Plan, reader: JournalReader, schedule: PreviewScheduler, pacer: Pacer) -> Estimate | None:
    pages, is_complete = Counter(reader.pages_by_host()), schedule.has_read_every_sitemap
    if plan.source.include_urls or plan.source.exclude_urls or plan.source.max_urls:
        is_complete = is_complete and not schedule.unqueued
    else:
        pages += schedule.unqueued
    seconds = [pacer.least_seconds(host, count) for host, count in pages.items()]
    return Estimate(pages.total(), is_complete, max(seconds)) if pages else None


def _caveat(plan: Plan, estimate: Estimate | None) -> str | None:
    is_small = estimate and estimate.is_complete and estimate.urls < MIN_PAGES
    if plan.output.drops_repeated and not is_small:
        return (
            "A run also drops the blocks that repeat across a site, but a sample is too small to find them."
        )
    if since := plan.source.since:
        return (
            f"A preview asks for the rows since {since.start}. A run continues from the last published value."
        )
    return None
