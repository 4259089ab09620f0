"""The two ways to send a request, which share their connections. Neither holds a rule.

httpx sends what has a body, a password or a proxy. A plain GET goes straight to the connection, in a third of the time.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from yarl import URL

from webscraper_node.fetch.http.internals import Connector, chunks_of, head_of

MAX_HEADER_BYTES = 65536  # real sites send security policies beyond aiohttp's 8 KB
MAX_HEADERS = 256

_READ_BYTES = 1 << 18
_NO_TIMEOUT = aiohttp.ClientTimeout()  # the attempt has one for all its steps
_REMEMBERED_ORIGINS = 256


class Answer(NamedTuple):
    """A response whose body is still to be read."""

    status: int
    headers: Sequence[tuple[bytes, bytes]]
    read: Callable[[], Awaitable[bytes]]  # the next piece, which is empty at the end
    close: Callable[[], Awaitable[None] | None]


async def through_httpx(transport: AiohttpTransport, message: httpx.Request) -> Answer:
    response = await transport.handle_async_request(message)
    read = partial(anext, aiter(chunks_of(response, _READ_BYTES)), b"")
    return Answer(response.status_code, response.headers.raw, read, response.aclose)


class PlainGets:
    def __init__(self) -> None:
        self._place_of = lru_cache(_REMEMBERED_ORIGINS)(
            lambda origin: aiohttp.ClientRequest("GET", URL(origin, encoded=True))
        )

    async def send(self, connector: Connector, origin: str, target: str, headers: dict[str, str]) -> Answer:
        head = head_of(target, headers)
        connection = await connector.connect(self._place_of(origin), [], _NO_TIMEOUT)
        try:
            protocol = connection.protocol
            if protocol is None or protocol.transport is None or protocol.transport.is_closing():
                raise aiohttp.ClientConnectionResetError
            protocol.set_response_params(
                read_until_eof=True,
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
            protocol.transport.write(head)
            message, body = await protocol.read()
            while 100 <= message.code < 200 and message.code != 101:  # such as 103 Early Hints
                message, body = await protocol.read()
        except BaseException:
            connection.close()
            raise
        return Answer(message.code, message.raw_headers, partial(body.read, _READ_BYTES), connection.release)
