"""`method: urls`: the listed pages, and no others."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.model.values import Request, SourceEvent
from webscraper_node.sources.source import Source, SourceContext

_SINCE = re.compile(r"\{since\}|%7Bsince%7D")  # in a path, parsing has encoded the braces


class ListedPages(Source):
    def __init__(self, settings: UrlsSource, context: SourceContext) -> None:
        self._starts = context.starts
        self._scope = context.scope
        self._since = context.since

    def seeds(self) -> Iterator[SourceEvent]:
        return self._starts(
            lambda entry: self._scope.events([self._filled(entry.text)], found_on=entry.place)
        )

    def _filled(self, url: str) -> str:
        def request_with(since: Any) -> Request:
            return Request(_SINCE.sub(quote(str(since), safe=""), url))

        return request_with(self._since(request_with)).url if self._since else url
