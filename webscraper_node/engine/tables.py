"""The tables that a node's first page has to choose from."""

from dataclasses import dataclass, replace
from typing import Any

from webscraper_node.columns.convert import Spelling
from webscraper_node.columns.inference import TypeEvidence
from webscraper_node.columns.spelling import Origin, settle
from webscraper_node.config.node import Node
from webscraper_node.config.sections.output import Images
from webscraper_node.config.sections.preview import Sample
from webscraper_node.config.sections.row_outputs import TableOutput
from webscraper_node.connections.catalog import Connections
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.collect.preview_scheduler import PreviewScheduler
from webscraper_node.engine.collect.response_cache import ResponseCache
from webscraper_node.engine.finish.records import reasons_of
from webscraper_node.engine.pipeline import seeded
from webscraper_node.errors import RunError
from webscraper_node.extract.rows.tables.listing import TableLister
from webscraper_node.extract.rows.tables.table import as_text
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import STRING, Columns
from webscraper_node.model.compact import Repeated, restored
from webscraper_node.text.secrets import Secrets


@dataclass(frozen=True)
class Candidate:
    number: int  # its `tableindex`
    title: str  # its sheet, its caption or the heading above it
    criteria: str  # the most stable that pick it
    is_layout: bool  # it only arranges the page
    row_count: int
    columns: Columns  # inferred from all of its rows
    notes: dict[str, str]  # why a column that looks like numbers or dates is text
    first_rows: list[list[str]]  # as displayed
    spellings: dict[str, Spelling]


@dataclass(frozen=True)
class PageTables:
    url: str
    tables: list[Candidate]


def list_tables(
    node: Node,
    *,
    first_rows: int = 5,
    only_picked: bool = False,
    as_displayed: bool = False,
    connections: Connections | None = None,
    cache: ResponseCache | None = None,
) -> PageTables:
    """The tables of the node's first page that answers, whatever its output. Raises `RunError` if none does.

    With `only_picked`, just the table that `output.criteria` picks, as they leave it.
    `as_displayed` keeps rows of units and totals, as `layout: cells` does.
    """
    output = node.output if isinstance(node.output, TableOutput) else TableOutput(format="table")
    node = node.model_copy(update={"output": output, "images": Images()})
    criteria = output.criteria if only_picked else None
    lister = TableLister(output.footers, as_displayed, node.http.max_response_bytes, criteria)
    plan = replace(plan_of(node), extractor=lister)
    with seeded(plan, connections or Connections(node.folder), cache=cache) as (pipeline, journal):
        pipeline.collect(
            PreviewScheduler(journal, Sample(max_records=1), is_crawl=False, is_paged=False, gives_rows=False)
        )
        reader = JournalReader(journal)
        for page in reader.records():
            return PageTables(
                page.url,
                [
                    _candidate(table, first_rows, journal.results.secrets)
                    for table in page.records[0]["tables"]
                ],
            )
        reasons = map(str, reasons_of(reader.reason_counts())[:3])
        raise RunError("\n".join(["No tables could be listed.", *reasons]))


def _candidate(listed: list[Any], first_rows: int, secrets: Secrets) -> Candidate:
    number, title, criteria, is_layout, names, sent, notation = listed
    cells = list(map(restored, sent))
    height = len(cells[0])
    origin = Origin("", notation)
    evidence = {name: TypeEvidence("text") for name in names}
    for (name, each), values in zip(evidence.items(), cells, strict=True):
        each.add(values, origin)
        each.find_versions(name, values, Repeated("", height))
    settle((place for name, each in evidence.items() for place in each.places(name, None, None)), {})
    columns = {name: each.type() for name, each in evidence.items()}
    notes = {
        n: secrets.mask_message(doubt)
        for n, each in evidence.items()
        if columns[n] == STRING and (doubt := each.doubt())
    }
    spellings = {name: each.spelling(origin) for name, each in evidence.items()}
    rows = zip(*(secrets.mask(list(values[:first_rows])) for values in cells), strict=True)
    shown = [list(map(as_text, row)) for row in rows]
    return Candidate(number, title, criteria, is_layout, height, columns, notes, shown, spellings)
