"""A node's first answers, as they came, fetched under the node's own rules."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from webscraper_node.config.node import Node
from webscraper_node.config.sections.output import Images
from webscraper_node.config.sections.preview import Sample
from webscraper_node.connections.catalog import Connections
from webscraper_node.detect.apis import Exchange
from webscraper_node.detect.page import Page
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.collect.preview_scheduler import PreviewScheduler
from webscraper_node.engine.collect.response_cache import ResponseCache
from webscraper_node.engine.finish.records import reasons_of
from webscraper_node.engine.pipeline import seeded
from webscraper_node.extract.html.media import is_html
from webscraper_node.journal.reader import JournalReader
from webscraper_node.model.column_types import Columns
from webscraper_node.model.values import Extraction, Response, Task, TaskResult


@dataclass
class Fetched:
    responses: list[Response]  # in the source's order; not error pages, walls or checks for bots
    problems: list[str]  # why other URLs gave none
    cache: ResponseCache  # lets a preview use the same answers
    api_calls: list[Exchange]  # of the pages' scripts, if they were rendered

    @cached_property
    def pages(self) -> list[Page]:
        return [Page(response) for response in self.responses if is_html(response)]


class _AnyAnswer:
    columns: ClassVar[Columns] = {}

    @staticmethod
    def reject_early(media_type: str, start: bytes) -> None:
        return None

    def extract(self, task: Task, response: Response) -> Extraction:
        return Extraction([{}], text_hash=hash(response.final_url))


def fetch(node: Node, count: int, connections: Connections, cache: ResponseCache | None = None) -> Fetched:
    """The first `count` of them. An empty shell counts as an answer, since its scripts may hold the data."""
    browser = node.browser.model_copy(update={"accept": [*node.browser.accept, "empty_shell"]})
    plan = plan_of(node.model_copy(update={"images": Images(), "browser": browser}).for_sampling())
    output = plan.output._replace(fields={}, row_selector=None)
    cache = ResponseCache() if cache is None else cache
    calls, responses = list[Exchange](), dict[int, Response]()

    def keeping(handle: Handler) -> Handler:
        async def keep(task: Task) -> TaskResult:
            done = await handle(task)
            if done.response:
                responses[task.order] = done.response
            return done

        return keep

    with seeded(replace(plan, extractor=_AnyAnswer(), output=output), connections, cache=cache) as (
        pipeline,
        journal,
    ):
        pipeline.http.on_api_call = lambda request, response: calls.append(Exchange(request, response))
        sample = Sample(max_records=count)
        schedule = PreviewScheduler(journal, sample, is_crawl=False, is_paged=False, gives_rows=False)
        pipeline.collect(schedule, [keeping])
        reader = JournalReader(journal)
        taken = [responses[position] for position in sorted(journal.positions_with_records())]
        problems = [str(each) for each in reasons_of(reader.reason_counts()) if each.outcome != "scraped"]
    return Fetched(taken, problems[:3], cache, calls)
