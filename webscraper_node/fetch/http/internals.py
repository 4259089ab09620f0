"""Every use of a name that aiohttp or httpx does not promise to keep. A test fails when one of them is gone."""

from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any, cast

import aiohttp
import httpx

is_reused: ContextVar[bool] = ContextVar("is_reused")  # the connection of this task's latest request


cookie_date = aiohttp.CookieJar._parse_date  # by RFC 6265 section 5.1.1, which nothing public follows


class Connector(aiohttp.TCPConnector):
    async def _create_connection(self, *arguments: Any, **options: Any) -> Any:
        is_reused.set(False)  # a TraceConfig would tell this too, for a tenth more time on every request
        return await super()._create_connection(*arguments, **options)


class ResponseWithoutPhrase(aiohttp.ClientResponse):
    # The transport fails on a reason phrase that is not UTF-8.
    reason = property(lambda self: None, lambda self, phrase: None)


class ExactUrl(httpx.URL):
    """A URL that is sent as it is. It is in its WHATWG form already, and httpx is slow to parse it again."""

    def __init__(self, origin: httpx.URL, text: str) -> None:
        super().__init__(origin)
        self._text = text

    def __str__(self) -> str:
        return self._text


def chunks_of(response: httpx.Response, size: int) -> AsyncIterator[bytes]:
    response.stream.CHUNK_SIZE = size  # type: ignore[union-attr]  # its 16 KB would slice every body
    return cast(AsyncIterator[bytes], response.stream)


def never_repeat(session: aiohttp.ClientSession) -> aiohttp.ClientSession:
    """aiohttp would also repeat a request that a new connection dropped, past the retry count and the pace."""
    session._retry_connection = False
    return session
