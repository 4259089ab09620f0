"""A run in steps that share nothing but the destination's storage: sharding, shards, merge.

Every step walks the same source from its seeds. A shard queues only its own pages. The merge is an ordinary
run that finds the shards' results already there, and fetches whatever none of them could know of.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from webscraper_node.config.node import Node
from webscraper_node.config.sections.http import Http
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.report import RunReport
from webscraper_node.destinations.saved_work import ShardFiles
from webscraper_node.engine.pipeline import OnProgress
from webscraper_node.engine.run import Run, opened
from webscraper_node.model.values import Extraction, PageList, Problem, SourceEvent, Task
from webscraper_node.sources.source import Source
from webscraper_node.text.urls import host_of, site_of


class Sharding(NamedTuple):
    run_id: str
    shards: int
    accept: bool = False
    on_progress: OnProgress | None = None
    connections: Connections | None = None


def prepare(node: Node, sharding: Sharding) -> None:
    """Run the pre-actions, and read the parameters and the sitemaps, once for all the shards."""
    with _step(node, sharding, "plan", []) as step:
        step.prepare()
        _collect_share(step, "plan", lambda task: task.role != "page")


def scrape_shard(node: Node, sharding: Sharding, index: int) -> int:
    """Gives the number of records. It can be repeated alone, and carries on where it stopped."""
    is_crawl = node.source.traits().follows_links
    sharers = 1 if is_crawl else min(sharding.shards, _most_at_once(node.http))

    def is_own(task: Task) -> bool:
        if task.role != "page" or (task.page and task.page.chain):
            return True
        home = (site_of if is_crawl else host_of)(task.request.url)
        turn = zlib.crc32(task.request.key.encode()) % sharers
        return (zlib.crc32(home.encode()) + turn) % sharding.shards == index

    with _step(node, sharding, f"shard-{index}", ["plan"]) as step:
        step.pipeline.http.pacer.share_with(sharers)
        _collect_share(step, f"shard-{index}", is_own)
        return step.workspace.journal.record_count


def merge(node: Node, sharding: Sharding) -> RunReport:
    shards = [f"shard-{index}" for index in range(sharding.shards)]
    with _step(node, sharding, "merge", shards) as step:
        report = step.complete()
        _files(step).remove()
        return report


@contextmanager
def _step(node: Node, sharding: Sharding, name: str, after: list[str]) -> Iterator[Run]:
    run_id, _, accept, on_progress, connections = sharding
    with opened(node, "resume", run_id, on_progress, connections, name, run_id, accept) as step:
        path = step.workspace.folder / "scratch" / "received.sqlite"
        for earlier in after:
            _files(step).get(earlier, path)
            step.workspace.results.absorb(path)
        yield step


def _files(step: Run) -> ShardFiles:
    return ShardFiles(step.destination.folder, step.workspace.run_id)


def _most_at_once(http: Http) -> int:
    """No host is shared by more shards than it allows requests at once."""
    limit = http.rate_limit
    return min(http.per_host_concurrency, limit.max_requests) if limit else http.per_host_concurrency


def _collect_share(step: Run, name: str, is_own: Callable[[Task], bool]) -> None:
    step.pipeline.source = _Share(step.pipeline.source, is_own)
    new_scout = step.pipeline.new_scout
    step.pipeline.new_scout = lambda: _Share(new_scout(), is_own)
    step.collect()
    _files(step).put(name, step.workspace.results_path)


@dataclass
class _Share:
    """A source without the tasks that are another step's."""

    whole: Source
    is_own: Callable[[Task], bool]

    def seeds(self) -> Iterator[SourceEvent]:
        return self._own(self.whole.seeds())

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        return self._own(self.whole.follow(task, result))

    def _own(self, events: Iterable[SourceEvent]) -> Iterator[SourceEvent]:
        for event in events:
            if isinstance(event, PageList) and not event.problem:
                yield event.only(list(map(self.is_own, event.tasks())))
            elif not isinstance(event, Task) or self.is_own(event):
                yield event
