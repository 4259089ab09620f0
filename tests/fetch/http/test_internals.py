"""An override of a name that is gone does nothing, and says nothing. So each such name is checked here."""

import asyncio
import inspect

import aiohttp
import pytest
from httpx_aiohttp import AiohttpTransport
from httpx_aiohttp.transport import AiohttpResponseStream

from webscraper_node.fetch.http.internals import head_of


def test_aiohttp_still_opens_connections_through_the_method_that_we_override():
    assert "self._create_connection(" in inspect.getsource(aiohttp.BaseConnector.connect)
    assert "_create_connection" in vars(aiohttp.TCPConnector)


def test_aiohttp_still_has_the_switch_for_repeating_a_request():
    async def switch():
        async with aiohttp.ClientSession() as session:
            return session._retry_connection

    assert asyncio.run(switch()) is True
    assert "self._retry_connection" in inspect.getsource(aiohttp.ClientSession._request)


@pytest.mark.parametrize(
    ("target", "headers"), [("/", {"a": "b\r\nc: d"}), ("/", {"a\nb": "c"}), ("/ HTTP/1.1\r\na: b", {})]
)
def test_aiohttp_still_refuses_to_write_a_line_break_into_a_head(target, headers):
    with pytest.raises(ValueError, match="control character"):
        head_of(target, headers)


def test_the_transport_still_reads_a_body_in_chunks_of_the_size_that_we_set():
    assert "self.CHUNK_SIZE" in inspect.getsource(AiohttpResponseStream.__aiter__)


def test_the_transport_still_reads_the_reason_phrase_and_the_url_as_text():
    source = inspect.getsource(AiohttpTransport.handle_async_request)
    assert ("response.reason" in source, "str(request.url)" in source) == (True, True)
    assert "self.reason = " in inspect.getsource(aiohttp.ClientResponse.start)


def test_aiohttp_still_takes_connections_back_through_the_method_that_we_override():
    assert "self._connector._release(" in inspect.getsource(aiohttp.connector.Connection.release)
    assert "self._acquired.add(proto)" in inspect.getsource(aiohttp.BaseConnector._get)
