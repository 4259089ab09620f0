"""One attempt at one request: httpx on the aiohttp transport. Only this module knows either."""

import asyncio
import os
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from http.cookies import Morsel
from string import punctuation
from typing import Any, NamedTuple, cast
from urllib.parse import quote_from_bytes

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from yarl import URL

from webscraper_node.config.http import Http
from webscraper_node.decoding import TooLarge, inflate
from webscraper_node.errors import ConfigError
from webscraper_node.fetch.addresses import NOT_PUBLIC, public_socket, refuse_private_name
from webscraper_node.fetch.credentials import basic_token
from webscraper_node.fetch.fetcher import Screen
from webscraper_node.fetch.proxies import Proxies
from webscraper_node.fetch.redirects import REDIRECT_STATUSES
from webscraper_node.fetch.statuses import is_unasked_part, proxy_problem, status_problem
from webscraper_node.fetch.tls import Truststore
from webscraper_node.fetch.trust import Trust
from webscraper_node.urls import host_of, hostname_of
from webscraper_node.values import Problem, Request, Response, failed, media_type_of, skipped

_MAX_HEADER_BYTES = 65536  # real sites send security policies beyond aiohttp's 8 KB
_MAX_HEADERS = 256
_SINGLE_HEADERS = ("location", "retry-after", "date")  # they hold one value, even when sent twice
_KEEPALIVE_S = 5
_REMEMBERED_HEADS = 256  # most requests differ only in their path
_READ_BYTES = 1 << 18
_INFLATED_ON_THE_LOOP = 1 << 15  # more could expand for long enough to time other requests out

_is_reused: ContextVar[bool] = ContextVar("is_reused")  # the connection of this task's latest request


class _Route(NamedTuple):
    """Requests that may share connections."""

    guarded: bool
    secure: bool
    proxy: str | None
    fresh: bool = False  # a new connection for each request


class _Connector(aiohttp.TCPConnector):
    async def _create_connection(self, *arguments: Any, **options: Any) -> Any:
        _is_reused.set(False)  # a TraceConfig would tell this too, for a tenth more time on every request
        return await super()._create_connection(*arguments, **options)


class _Answer(aiohttp.ClientResponse):
    # The transport fails on a reason phrase that is not UTF-8.
    reason = property(lambda self: None, lambda self, phrase: None)


class _Target(httpx.URL):
    """A URL that is sent as it is. It is in its WHATWG form already, and httpx is slow to parse it again."""

    def __init__(self, origin: httpx.URL, text: str) -> None:
        super().__init__(origin)
        self._text = text

    def __str__(self) -> str:
        return self._text


class _CookieJar(aiohttp.CookieJar):
    def _build_morsel(self, cookie: Morsel[str]) -> Morsel[str]:
        return cookie  # aiohttp either adds quotes or strips them; servers expect what they set

    @classmethod
    def _parse_date(cls, date_str: str) -> int | None:
        moment = super()._parse_date(date_str)
        return (
            1 if moment == 0 else moment
        )  # aiohttp takes 1 January 1970, which deletes a cookie, for no date


class Client:
    """The connections and the cookies of one run."""

    def __init__(
        self, settings: Http, trust: Trust, truststore: Truststore, proxies: Proxies, accept: str = "*/*"
    ) -> None:
        self.settings = settings
        self._trust = trust
        self._truststore = truststore
        self._proxies = proxies
        self._cookies: aiohttp.CookieJar | None = None
        self._transports: dict[_Route, AiohttpTransport] = {}
        self._headers = {
            "user-agent": settings.user_agent,
            "accept": accept,
            "accept-encoding": "gzip, deflate",
        }
        self._heads = lru_cache(_REMEMBERED_HEADS)(self._head_of)

    async def send(self, request: Request) -> httpx.Response:
        proxy = self._proxies.choose(request.url)
        guarded = not self._trust.may_be_private(request.url)
        if guarded and proxy:
            await refuse_private_name(hostname_of(host_of(request.url)))
        route = _Route(guarded and not proxy, request.url.startswith("https:"), proxy)
        message = self._message(request)
        _is_reused.set(True)
        try:
            return await self._transport(route).handle_async_request(message)
        except httpx.ConnectError:
            if request.method != "GET" or not _is_reused.get():
                raise
        # A server may close an idle connection just as it is used (RFC 9112 section 9.3.1).
        return await self._transport(route._replace(fresh=True)).handle_async_request(message)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def script_cookies(self, url: str) -> dict[str, str]:
        """The cookies that a script at the URL may read."""
        jar = self._cookies or ()
        hidden = {cookie.key for cookie in jar if cookie["httponly"]}
        sent = jar.filter_cookies(URL(url, encoded=True)) if jar else {}
        return {name: cookie.coded_value for name, cookie in sent.items() if name not in hidden}

    def headers_of(self, request: Request) -> dict[str, str]:
        # To make Host itself, httpx decodes the name, by stricter rules than browsers have.
        own = {name.lower(): value for name, value in request.headers}
        if request.conditions:
            own[request.conditions.header.lower()] = request.conditions.value
        return {"host": host_of(request.url)} | self._headers | dict(request.page_headers) | own

    def _message(self, request: Request) -> httpx.Request:
        scheme, _, authority, path = request.url.split("/", 3)
        origin, headers = self._heads(
            Request(f"{scheme}//{authority}/", "", request.headers, None, *request[4:])
        )
        message = httpx.Request(request.method, origin, stream=httpx.ByteStream(request.body or b""))
        message.url, message.headers = _Target(origin, f"{scheme}//{host_of(request.url)}/{path}"), headers
        message.read()
        return message

    def _head_of(self, request: Request) -> tuple[httpx.URL, httpx.Headers]:
        url, headers = httpx.URL(request.url), self.headers_of(request)
        if url.userinfo:  # aiohttp refuses one that is not Latin-1, or comes with an Authorization header
            headers.setdefault("authorization", f"Basic {basic_token(url.username, url.password)}")
        return url, httpx.Headers(headers, "utf-8")

    def _transport(self, route: _Route) -> AiohttpTransport:
        if route not in self._transports:
            needs_tls = route.secure or (route.proxy or "").startswith("https:")
            context = self._truststore.context if needs_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            proxy = httpx.Proxy(route.proxy) if route.proxy else None
            self._transports[route] = AiohttpTransport(
                context, client=self._session(route, context), proxy=proxy
            )
        return self._transports[route]

    def _session(self, route: _Route, context: ssl.SSLContext) -> aiohttp.ClientSession:
        if self._cookies is None:
            self._cookies = _CookieJar(unsafe=True)  # unsafe: hosts given as IPs too
        connector = _Connector(
            limit=0,
            ssl=context,
            force_close=route.fresh,
            keepalive_timeout=None if route.fresh else _KEEPALIVE_S,
            # The one place that sees the address really connected to, IP literals included.
            socket_factory=public_socket if route.guarded else None,
        )
        session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=self._cookies,
            response_class=_Answer,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )
        # aiohttp would also repeat a request that a new connection dropped, past the retry count and the pace.
        session._retry_connection = False
        return session


class HttpFetcher:
    def __init__(self, client: Client, screen: Screen | None = None, reads_errors: bool = False) -> None:
        self._reads_errors = reads_errors
        self._client = client
        self._screen = screen
        self._settings = client.settings
        self._limit = client.settings.max_response_bytes

    async def fetch(self, request: Request) -> Response | Problem:
        status = None
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                response = await self._client.send(request)
                status = response.status_code
                try:
                    result = await self._read(request, response)
                finally:
                    await response.aclose()
        except ConfigError:
            raise
        except Exception as error:  # whatever one server provokes costs one URL
            result = self._explain(request, error)
        return result._replace(status=status, attempts=1) if isinstance(result, Problem) else result

    async def _read(self, request: Request, response: httpx.Response) -> Response | Problem:
        status, headers = response.status_code, _headers_of(response)
        if status in REDIRECT_STATUSES and "location" in headers:
            return Response(request.url, status, headers, b"", datetime.now(UTC))
        if status == 206 and is_unasked_part(request, headers):
            return failed("truncated", "the server sent only a part of the body (206)", transient=True)
        if 200 <= status < 300:
            return await self._read_body(request, response, headers)
        page = await self._read_body(request, response, headers) if self._reads_errors else None
        return status_problem(status, headers)._replace(body=page.body[:_READ_BYTES] if page else b"")

    async def _read_body(
        self, request: Request, response: httpx.Response, headers: dict[str, str]
    ) -> Response | Problem:
        media_type = media_type_of(headers.get("content-type", ""))
        coding = headers.get("content-encoding", "").strip().lower()
        is_compressed = coding in ("gzip", "x-gzip", "deflate")
        if coding in ("br", "zstd", "compress") or "," in coding:
            return failed(
                "bad_encoding", f"the server sent Content-Encoding {coding}, which was not asked for"
            )
        if self._screen and (problem := self._screen(media_type, b"")):
            return problem
        chunks: list[bytes] = []
        size = 0
        response.stream.CHUNK_SIZE = _READ_BYTES  # type: ignore[union-attr]  # its 16 KB would slice every body
        async for chunk in cast(AsyncIterator[bytes], response.stream):
            if (
                not chunks
                and self._screen
                and not is_compressed
                and (problem := self._screen(media_type, chunk))
            ):
                return problem
            chunks.append(chunk)
            size += len(chunk)
            if size > self._limit or (
                len(chunks) == 1 and int(headers.get("content-length", 0)) > self._limit
            ):
                raise TooLarge
        body = b"".join(chunks)
        if is_compressed and body:
            is_small = len(body) <= _INFLATED_ON_THE_LOOP
            body = (
                inflate(body, self._limit)
                if is_small
                else await asyncio.to_thread(inflate, body, self._limit)
            )
        return Response(request.url, response.status_code, headers, body, datetime.now(UTC))

    def _explain(self, request: Request, error: Exception) -> Problem:
        causes = list(_causes(error))

        def cause(*kinds: type[BaseException]) -> Any:
            return next((each for each in causes if isinstance(each, kinds)), None)

        if any(NOT_PUBLIC in str(each) for each in causes if isinstance(each, OSError)):
            return skipped(
                "private_host",
                f"{host_of(request.url)} is {NOT_PUBLIC}, and the node does not name it; "
                "add it to http.trusted_hosts, or set http.allow_private_hosts",
            )
        if isinstance(error, TooLarge):
            return failed(
                "too_large", f"over {self._settings.max_response_mb:g} MB; see http.max_response_mb"
            )
        if cause(TimeoutError, httpx.TimeoutException):
            detail = f"no whole answer within {self._settings.timeout_s:g} s; see http.timeout_s"
            return failed("timeout", detail, transient=True)
        if refused := cause(ssl.SSLCertVerificationError):
            reason = getattr(refused, "verify_message", refused)
            return failed(
                "tls", f"the certificate was refused: {reason}; a private CA goes in http.ca_bundle"
            )
        if isinstance(error, httpx.ReadError | zlib.error):
            return failed("truncated", "the body was cut short or damaged", transient=True)
        if cause(ssl.SSLError):
            reason = getattr(causes[-1], "reason", causes[-1])
            return failed("tls", f"no secure connection (TLS 1.2 or newer is needed): {reason}")
        if tunnel := cause(aiohttp.ClientHttpProxyError):
            return proxy_problem(tunnel.status)
        if cause(aiohttp.ClientProxyConnectionError):
            return failed("proxy", f"the proxy could not be reached: {_in_words(causes[-1])}", transient=True)
        if lookup := cause(aiohttp.ClientConnectorDNSError):  # its host may be the proxy
            detail = f"{lookup.host} could not be looked up: {lookup.strerror}"
            return failed("dns", detail, transient=lookup.errno == socket.EAI_AGAIN)
        if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol | UnicodeError):
            return failed("invalid_url", str(error))
        if isinstance(error, httpx.TransportError | OSError):
            return failed("connection", _in_words(causes[-1]), transient=True)
        return failed("bad_response", f"the answer is not valid HTTP ({type(error).__name__})")


def _headers_of(response: httpx.Response) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in response.headers.raw:
        name = raw_name.lower().decode("latin-1")
        is_ascii = raw_value.isascii()
        value = raw_value.decode() if is_ascii else raw_value.decode(response.headers.encoding)
        if name not in headers:
            # Like browsers, keep the bytes of a Location.
            is_exact = is_ascii or name != "location"
            headers[name] = value if is_exact else quote_from_bytes(raw_value, f"{punctuation} ")
        elif name not in _SINGLE_HEADERS:
            headers[name] += (
                f"\n{value}" if name == "set-cookie" else f", {value}"
            )  # a cookie may hold commas
    return headers


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _in_words(error: BaseException) -> str:
    """The libraries' own messages may quote the headers of a half-sent answer, cookies included."""
    return (
        os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "the connection was lost"
    )
