"""`method: urls`: the listed pages, and no others."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from webscraper_node.config.sections.source import UrlsSource
from webscraper_node.model.values import Request, SourceEvent
from webscraper_node.sources.source import Listed, Source, SourceContext, ValueOfSince

_SINCE = re.compile(r"\{since\}|%7Bsince%7D")  # in a path, parsing has encoded the braces


class ListedPages(Source):
    def __init__(self, settings: UrlsSource, context: SourceContext) -> None:
        self._starts = context.starts
        self._scope = context.scope
        self._since = context.since

    def seeds(self) -> Iterator[SourceEvent]:
        return self._starts(self._start_at)

    def _start_at(self, listed: Listed) -> Iterator[SourceEvent]:
        if not self._since:
            return self._scope.listed(listed.pages, were_read=listed.were_read)
        urls = [_filled(url, self._since) for url in listed.pages.urls]
        return self._scope.listed(listed.pages._replace(urls=urls))


def _filled(url: str, value_of_since: ValueOfSince) -> str:
    def request_with(since: Any) -> Request:
        return Request(_SINCE.sub(quote(str(since), safe=""), url))

    return request_with(value_of_since(request_with)).url
