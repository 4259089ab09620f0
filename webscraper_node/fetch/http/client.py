"""The connections and the cookies of one run."""

import asyncio
import ssl
from functools import lru_cache
from typing import NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.auth.credentials import basic_token
from webscraper_node.fetch.http.cookies import CookieJar
from webscraper_node.fetch.http.internals import (
    Connector,
    ExactUrl,
    ResponseWithoutPhrase,
    Sockets,
    is_reused,
    never_repeat,
)
from webscraper_node.fetch.http.proxies import Proxies
from webscraper_node.fetch.http.tls import Truststore
from webscraper_node.fetch.open_files import max_connections
from webscraper_node.fetch.policy.trust import Trust, public_socket, refuse_private_name
from webscraper_node.model.values import Request
from webscraper_node.text.urls import host_of, hostname_of

_MAX_HEADER_BYTES = 65536  # real sites send security policies beyond aiohttp's 8 KB
_MAX_HEADERS = 256
_KEEPALIVE_S = 5
_WAIT_FOR_FILES_S = 0.05
_REMEMBERED_HEADS = 256  # most requests differ only in their path


class _Route(NamedTuple):
    """Requests that may share connections."""

    guarded: bool
    secure: bool
    proxy: str | None
    fresh: bool = False  # a new connection for each request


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
        self._sockets = Sockets(max_connections())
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
        is_reused.set(True)
        try:
            return await self._transport(route).handle_async_request(message)
        except httpx.ConnectError:
            if request.method != "GET" or not is_reused.get():
                raise
        # A server may close an idle connection just as it is used (RFC 9112 section 9.3.1).
        return await self._transport(route._replace(fresh=True)).handle_async_request(message)

    async def free_files(self) -> bool:
        """For when the process can open no more. False if no connection is left to close or to wait for."""
        sockets = self._sockets
        open_before = sockets.connected + sockets.close_idle(keep=0)
        sockets.limit = min(sockets.limit, open_before // 2)  # the rest of the process needs some too
        await asyncio.sleep(_WAIT_FOR_FILES_S)
        return open_before > 0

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
        message.url, message.headers = ExactUrl(origin, f"{scheme}//{host_of(request.url)}/{path}"), headers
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
        connector = Connector(
            self._sockets,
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
            response_class=ResponseWithoutPhrase,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )
        return never_repeat(session)
