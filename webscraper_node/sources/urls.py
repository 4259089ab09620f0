"""`method: urls`: the listed pages, and no others."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.model.values import Extraction, Problem, Request, SourceEvent, Task
from webscraper_node.sources.source import SourceContext

_SINCE = re.compile(r"\{since\}|%7Bsince%7D")  # in a path, parsing has encoded the braces


class ListedPages:
    def __init__(self, settings: UrlsSource, context: SourceContext) -> None:
        self._listing = context.listing()
        self._scope = context.scope
        self._since = context.since

    def seeds(self) -> Iterator[SourceEvent]:
        return self._listing.events(
            lambda entry: self._scope.events([self._filled(entry.text)], found_on=entry.place)
        )

    def follow(self, task: Task, result: Extraction | Problem) -> Iterator[SourceEvent]:
        return iter(())

    def _filled(self, url: str) -> str:
        def request_with(since: Any) -> Request:
            return Request(_SINCE.sub(quote(str(since), safe=""), url))

        return request_with(self._since(request_with)).url if self._since else url
