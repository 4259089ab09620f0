"""A generated site of any size, served from a thread, that can be slow, faulty or unchanged."""

import asyncio
import random
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from aiohttp import web

FAULTS = ("reset", "stall", "truncate", "429", "503")

_WORDS = "tea leaf water steep kettle harbour blend malt copper season garden picked rolled dried bright"
_MOST_FAULTS_IN_A_ROW = 2  # fewer than the default retries, so that every page can be had


def words(count: int, seed: int) -> str:
    return " ".join(random.Random(seed).choices(_WORDS.split(), k=count))


def sitemap_of(urls: Iterable[str]) -> bytes:
    entries = "".join(f"<url><loc>{url}</loc><lastmod>2026-01-01</lastmod></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'.encode()


@dataclass
class SyntheticSite:
    """Page N links to the pages 8N+1 to 8N+8, and back to the start."""

    pages: int
    edition: int = 0  # part of every page's text
    fault_share: float = 0
    delay_s: float = 0
    origins: list[str] = field(default_factory=list)
    bytes_sent: int = 0
    served: set[int] = field(default_factory=set)
    faults: Counter[str] = field(default_factory=Counter)
    _in_a_row: Counter[int] = field(default_factory=Counter)
    _chance: random.Random = field(default_factory=lambda: random.Random(0))
    _text: str = "".join(f"<p>{words(60, seed)}</p>" for seed in range(30))

    @property
    def start_urls(self) -> list[str]:
        return [f"{origin}/0.html" for origin in self.origins]

    @property
    def sitemap_url(self) -> str:
        return f"{self.origins[0]}/sitemap.xml"

    def body(self, number: int) -> bytes:
        targets = [0, *range(8 * number + 1, min(8 * number + 9, self.pages))]
        links = "".join(f'<a href="{target}.html">{target}</a> ' for target in targets)
        return f"<title>{self.edition} {number}</title><h1>Page {number}</h1>{self._text}{links}".encode()

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        name = request.path[1:].removesuffix(".html")
        if name == "sitemap.xml":
            return web.Response(body=_sitemap(self.origins[0], self.pages))
        if not name.isdigit():
            return web.Response(status=404)
        number = int(name)
        await asyncio.sleep(self.delay_s)
        if self._chance.random() < self.fault_share and self._in_a_row[number] < _MOST_FAULTS_IN_A_ROW:
            self._in_a_row[number] += 1
            return await self._fault(request, number)
        self._in_a_row.pop(number, None)
        etag = f'"{self.edition}-{number}"'
        is_known = request.headers.get("If-None-Match") == etag
        body = None if is_known else self.body(number)
        response = web.Response(
            status=304 if is_known else 200, body=body, content_type="text/html", headers={"ETag": etag}
        )
        await response.prepare(request)
        await response.write_eof()
        self.served.add(number)
        self.bytes_sent += response.body_length  # headers included
        return response

    async def _fault(self, request: web.BaseRequest, number: int) -> web.StreamResponse:
        self.faults[fault := self._chance.choice(FAULTS)] += 1
        if fault.isdigit():
            return web.Response(status=int(fault))
        if fault == "stall":
            await asyncio.sleep(5)
        if transport := request.transport:
            if fault == "truncate":
                body = self.body(number)
                transport.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body)
                )
                transport.write(body[: len(body) // 2])
            transport.abort() if fault == "reset" else transport.close()
        return web.Response()


@cache
def _sitemap(origin: str, pages: int) -> bytes:
    return sitemap_of(f"{origin}/{number}.html" for number in range(pages))


@contextmanager
def serve(site: SyntheticSite, hosts: int = 1) -> Iterator[SyntheticSite]:
    """On so many loopback ports, each of which counts as a host."""
    loop = asyncio.new_event_loop()

    async def start() -> web.ServerRunner:
        runner = web.ServerRunner(
            web.Server(site.answer, access_log=None, handler_cancellation=True), shutdown_timeout=0.1
        )
        await runner.setup()
        for _ in range(hosts):
            await web.TCPSite(runner, "127.0.0.1", 0).start()
        site.origins = [f"http://127.0.0.1:{address[1]}" for address in runner.addresses]
        return runner

    runner = loop.run_until_complete(start())
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        yield site
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
