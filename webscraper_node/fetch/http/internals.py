"""Every use of a name that aiohttp or httpx does not promise to keep. A test fails when one of them is gone."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any, cast

import aiohttp
import httpx
from aiohttp.http_writer import _serialize_headers
from multidict import CIMultiDict

is_reused: ContextVar[bool] = ContextVar("is_reused")  # the connection of this task's latest request


cookie_date = aiohttp.CookieJar._parse_date  # by RFC 6265 section 5.1.1, which nothing public follows


class Sockets:
    """The connections of all of a run's connectors. aiohttp itself keeps any number of idle ones."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.connectors: list[Connector] = []
        self.released: OrderedDict[Any, Connector] = OrderedDict()  # the oldest first; some are in use again

    @property
    def in_use(self) -> int:
        """Those that are being opened count too."""
        return sum(len(connector._acquired) for connector in self.connectors)

    @property
    def connected(self) -> int:
        """Of those in use."""
        return sum(isinstance(each, asyncio.Protocol) for one in self.connectors for each in one._acquired)

    def close_idle(self, keep: int) -> int:
        """Gives how many it closed."""
        closed = 0
        while len(self.released) > max(0, keep):
            connection, connector = self.released.popitem(last=False)
            if connection not in connector._acquired and connection.is_connected():
                connection.abort()  # a polite end of TLS would keep the socket until the server answers
                closed += 1
        return closed


class Connector(aiohttp.TCPConnector):
    def __init__(self, sockets: Sockets, **options: Any) -> None:
        super().__init__(**options)
        self._sockets = sockets
        sockets.connectors.append(self)

    def _release(self, key: Any, protocol: Any, *, should_close: bool = False) -> None:
        self._sockets.released.pop(protocol, None)
        if should_close or self.force_close or protocol.should_close:
            protocol.abort()
            should_close = True
        else:
            self._sockets.released[protocol] = self
        super()._release(key, protocol, should_close=should_close)

    async def _create_connection(self, *arguments: Any, **options: Any) -> Any:
        is_reused.set(False)  # a TraceConfig would tell this too, for a tenth more time on every request
        self._sockets.close_idle(keep=self._sockets.limit - self._sockets.in_use)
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


def head_of(target: str, headers: dict[str, str]) -> bytes:
    """Of a GET. Raises `ValueError` at a control character, which could start a header of its own."""
    return _serialize_headers(f"GET {target} HTTP/1.1", CIMultiDict(headers))


def chunks_of(response: httpx.Response, size: int) -> AsyncIterator[bytes]:
    response.stream.CHUNK_SIZE = size  # type: ignore[union-attr]  # its 16 KB would slice every body
    return cast(AsyncIterator[bytes], response.stream)


def never_repeat(session: aiohttp.ClientSession) -> aiohttp.ClientSession:
    """aiohttp would also repeat a request that a new connection dropped, past the retry count and the pace."""
    session._retry_connection = False
    return session
