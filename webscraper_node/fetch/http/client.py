"""The connections and the cookies of one run."""

import ssl
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from webscraper_node.config.http import Http
from webscraper_node.fetch.addresses import public_socket, refuse_private_name
from webscraper_node.fetch.credentials import basic_token
from webscraper_node.fetch.http.cookies import CookieJar
from webscraper_node.fetch.proxies import Proxies
from webscraper_node.fetch.tls import Truststore
from webscraper_node.fetch.trust import Trust
from webscraper_node.urls import host_of, hostname_of
from webscraper_node.values import Request

_MAX_HEADER_BYTES = 65536  # real sites send security policies beyond aiohttp's 8 KB
_MAX_HEADERS = 256
_KEEPALIVE_S = 5
_REMEMBERED_HEADS = 256  # most requests differ only in their path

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


class Client:
    def __init__(
        self, settings: Http, trust: Trust, truststore: Truststore, proxies: Proxies, accept: str = "*/*"
    ) -> None:
        self.settings = settings
        self._trust = trust
        self._truststore = truststore
        self._proxies = proxies
        self.cookies = CookieJar()
        self._transports: dict[_Route, AiohttpTransport] = {}
        self._headers = {
            "user-agent": settings.user_agent,
            "accept": accept,
            "accept-encoding": "gzip, deflate",
        }
        self._heads = lru_cache(_REMEMBERED_HEADS)(self._head_of)

    async def send(self, request: Request) -> httpx.Response:
        response = await self._exchange(request)
        for name, value in response.headers.raw:
            if name.lower() == b"set-cookie":
                self.cookies.store(request.url, value)
        return response

    async def _exchange(self, request: Request) -> httpx.Response:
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
        own = headers.get("cookie", "")
        if (cookies := self.cookies.header(request.url, own)) != own:
            headers = httpx.Headers(headers, "utf-8")  # a copy, as the remembered one serves other requests
            headers["cookie"] = cookies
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
            cookie_jar=aiohttp.DummyCookieJar(),
            response_class=_Answer,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )
        # aiohttp would also repeat a request that a new connection dropped, past the retry count and the pace.
        session._retry_connection = False
        return session
