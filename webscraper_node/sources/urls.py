"""`method: urls`: the listed pages, and no others."""

from collections.abc import Iterator

from webscraper_node.config.source import UrlsSource
from webscraper_node.sources.source import SourceContext
from webscraper_node.values import Extraction, Lead, Problem, Task


class ListedPages:
    def __init__(self, settings: UrlsSource, context: SourceContext) -> None:
        self._listing = context.listing()
        self._scope = context.scope

    def seeds(self) -> Iterator[Lead]:
        return self._listing.leads(lambda entry: self._scope.leads([entry.text], found_on=entry.place))

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[Lead]:
        return iter(())
