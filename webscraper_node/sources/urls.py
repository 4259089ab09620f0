"""`method: urls`: the listed pages, and no others."""

from collections.abc import Iterator

from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.model.values import Extraction, Problem, SourceEvent, Task
from webscraper_node.sources.source import SourceContext


class ListedPages:
    def __init__(self, settings: UrlsSource, context: SourceContext) -> None:
        self._listing = context.listing()
        self._scope = context.scope

    def seeds(self) -> Iterator[SourceEvent]:
        return self._listing.events(lambda entry: self._scope.events([entry.text], found_on=entry.place))

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        return iter(())
