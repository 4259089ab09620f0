"""Trying again when the trouble may pass."""

import asyncio

from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.model.values import Problem, Request, Response

_NOT_ACTED_ON = (403, 408, 413, 425, 429, 503)


class Retrying:
    def __init__(self, inner: Fetcher, settings: Http, repeats_any_method: bool = False) -> None:
        self._repeats_any_method = repeats_any_method
        self._inner = inner
        self._settings = settings

    async def fetch(self, request: Request) -> Response | Problem:
        result = await self._inner.fetch(request)
        delay_s = self._settings.retry_delay_ms / 1000
        for _ in range(self._settings.retries):
            if not (isinstance(result, Problem) and result.transient):
                break
            if not (
                (request.method == "GET" and not request.repeat)
                or self._repeats_any_method
                or result.status in _NOT_ACTED_ON
            ):
                break  # the server may have acted on it
            await asyncio.sleep(delay_s)  # the pacer holds the whole host for any longer Retry-After
            delay_s *= 1 + self._settings.backoff_factor
            again = await self._inner.fetch(request)
            result = again._replace(attempts=result.attempts + again.attempts)
        return result
