"""The connections and the cookies of one run."""

import asyncio
import ssl
from collections.abc import Awaitable
from functools import lru_cache
from typing import NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.auth.credentials import basic_token
from webscraper_node.fetch.http.answers import MAX_HEADER_BYTES, MAX_HEADERS, Answer, PlainGets, through_httpx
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

_KEEPALIVE_S = 5
_WAIT_FOR_FILES_S = 0.05

_parsed = lru_cache(256)(httpx.URL)  # most requests differ only in their path


class _Route(NamedTuple):
    """Requests that may share connections."""

    guarded: bool
    secure: bool
    proxy: str | None
    fresh: bool = False  # a new connection for each request


class _Pool(NamedTuple):
    connector: Connector
    transport: AiohttpTransport


class Client:
    def __init__(
        self, settings: Http, trust: Trust, truststore: Truststore, proxies: Proxies, accept: str = "*/*"
    ) -> None:
        self.settings = settings
        self._trust = trust
        self._truststore = truststore
        self._proxies = proxies
        self.cookies = CookieJar()
        self._pools: dict[_Route, _Pool] = {}
        self._plain_gets = PlainGets()
        self._sockets = Sockets(max_connections())
        self._headers = {
            "user-agent": settings.user_agent,
            "accept": accept,
            "accept-encoding": "gzip, deflate",
        }

    async def send(self, request: Request) -> Answer:
        proxy = self._proxies.choose(request.url)
        guarded = not self._trust.may_be_private(request.url)
        if guarded and proxy:
            await refuse_private_name(hostname_of(host_of(request.url)))
        route = _Route(guarded and not proxy, request.url.startswith("https:"), proxy)
        is_reused.set(True)
        answer = None
        try:
            answer = await self._send_by(route, request)
        except (httpx.ConnectError, aiohttp.ClientConnectionError):
            if request.method != "GET" or not is_reused.get():
                raise
        # A server may close an idle connection just as it is used (RFC 9112 section 9.3.1).
        answer = answer or await self._send_by(route._replace(fresh=True), request)
        for name, value in answer.headers:
            if name.lower() == b"set-cookie":
                self.cookies.store(request.url, value)
        return answer

    async def free_files(self) -> bool:
        """For when the process can open no more. False if no connection is left to close or to wait for."""
        sockets = self._sockets
        open_before = sockets.connected + sockets.close_idle(keep=0)
        sockets.limit = min(sockets.limit, open_before // 2)  # the rest of the process needs some too
        await asyncio.sleep(_WAIT_FOR_FILES_S)
        return open_before > 0

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.transport.aclose()

    def headers_of(self, request: Request) -> dict[str, str]:
        # To make Host itself, httpx decodes the name, by stricter rules than browsers have.
        headers = {"host": host_of(request.url), **self._headers}
        headers.update(request.page_headers)
        for name, value in request.headers:
            headers[name.lower()] = value
        if request.conditions:
            headers[request.conditions.header.lower()] = request.conditions.value
        return headers

    def _send_by(self, route: _Route, request: Request) -> Awaitable[Answer]:
        pool = self._pools.get(route) or self._new_pool(route)
        headers = self.headers_of(request)
        if cookies := self.cookies.header(request.url, headers.get("cookie", "")):
            headers["cookie"] = cookies
        scheme, _, authority, path = request.url.partition("#")[0].split("/", 3)
        origin = f"{scheme}//{authority}/"
        if path.endswith("?") and path.count("?") == 1:  # aiohttp drops an empty query, so both ways do
            path = path[:-1]
        if request.method == "GET" and not (request.body or route.proxy or route.fresh or "@" in authority):
            return self._plain_gets.send(pool.connector, origin, f"/{path}", headers)
        url = _parsed(origin)
        if url.userinfo:  # aiohttp refuses one that is not Latin-1, or comes with an Authorization header
            headers.setdefault("authorization", f"Basic {basic_token(url.username, url.password)}")
        message = httpx.Request(request.method, url, stream=httpx.ByteStream(request.body or b""))
        message.url = ExactUrl(url, f"{scheme}//{host_of(request.url)}/{path}")
        message.headers = httpx.Headers(headers, "utf-8")
        message.read()
        return through_httpx(pool.transport, message)

    def _new_pool(self, route: _Route) -> _Pool:
        needs_tls = route.secure or (route.proxy or "").startswith("https:")
        context = self._truststore.context if needs_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        proxy = httpx.Proxy(route.proxy) if route.proxy else None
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
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )
        transport = AiohttpTransport(context, client=never_repeat(session), proxy=proxy)
        self._pools[route] = _Pool(connector, transport)
        return self._pools[route]
