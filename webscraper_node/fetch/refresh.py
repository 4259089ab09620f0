"""A page that only sends the reader on is a redirect."""

from collections.abc import Callable

from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.values import Problem, Request, Response


class Refreshing:
    """It lies below `Redirecting`, which judges the hop as it does any other."""

    def __init__(self, inner: Fetcher, target_of: Callable[[Response], str | None]) -> None:
        self._inner = inner
        self._target_of = target_of

    async def fetch(self, request: Request) -> Response | Problem:
        result = await self._inner.fetch(request)
        if isinstance(result, Response) and result.body and (target := self._target_of(result)):
            return result._replace(status=303, headers={"location": target}, body=b"")
        return result
