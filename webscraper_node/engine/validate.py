"""Checking all that can be checked without a request to the web."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webscraper_node.config.node import Node
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.publisher import Publisher
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.pipeline import seeded
from webscraper_node.engine.pre_actions import planned
from webscraper_node.errors import StorageError
from webscraper_node.journal.reader import JournalReader
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.plurals import counted

_LINES_SHOWN = 20


class Validation(NamedTuple):
    start_urls: int
    warnings: list[str]


def validate(node: Node) -> Validation:
    """A mistake is raised. What a run would skip, or cannot reach just now, is a warning."""
    node, connections = node.for_sampling(), Connections(node.folder)
    plan = plan_of(node)
    with connections.secrets.masking_errors():
        planned(node.pre_actions, connections)
        if node.destination.table:
            Publisher(plan.target, connections)
        connections.s3_options(node.destination.connection)
    with seeded(plan, connections) as (_, journal):
        warnings = [*_skipped(JournalReader(journal)), *_unreachable(node, connections)]
        if not journal.queued:
            warnings.append("the source is empty, so a run would request nothing")
        return Validation(journal.queued, warnings)


def _skipped(reader: JournalReader) -> Iterator[str]:
    lines = (line for line in reader.ledger() if line.reason and line.reason != "duplicate")
    for line in islice(lines, _LINES_SHOWN):
        yield f"skipped {excerpt(repr(line.parameters or line.url), 200)}: {line.detail}"
    if more := sum(1 for _ in lines):
        yield f"skipped {counted(more, 'other')}"


def _unreachable(node: Node, connections: Connections) -> Iterator[str]:
    users = (node.destination.table, *(action for action in node.pre_actions if action.enabled))
    for name in dict.fromkeys(user.connection for user in users if user):
        database = connections.database(name)
        if database.kind not in ("duckdb", "sqlite"):  # whose file the first run makes
            try:
                with database.driver(to_read=True):
                    pass
            except StorageError as error:
                yield str(error)
