"""Many hosts and long lists: a healthy host beside bad ones, the wait for the first request, and a low limit on files.

Linux only, as each host is an address of 127.0.0.0/8.
"""

import asyncio
import os
import resource
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from aiohttp import web

from benchmarks.nodes import WEBSCRAPER, crawl_from, published, write_database, write_node
from benchmarks.scenarios import run_scenarios
from benchmarks.synthetic import SyntheticSite, sitemap_of
from benchmarks.timing import time_command

Answer = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

_PATIENCE_S = 60
_LONG_LIST = 1_000_000


@contextmanager
def serve(answer: Answer, hosts: int) -> Iterator[list[str]]:
    """Gives the origins, each on a loopback address of its own."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    loop = asyncio.new_event_loop()

    async def start() -> web.ServerRunner:
        server = web.Server(answer, access_log=None, handler_cancellation=True)
        await (runner := web.ServerRunner(server, shutdown_timeout=0.1)).setup()
        for number in range(hosts):
            await web.TCPSite(runner, f"127.1.{number // 250}.{number % 250 + 1}", 0).start()
        return runner

    runner = loop.run_until_complete(start())
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        yield [f"http://{address}:{port}" for address, port in runner.addresses]
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


@contextmanager
def running(folder: Path, **sections: Any) -> Iterator[psutil.Process]:
    """A run with the default limits, which is killed afterwards."""
    own = Path(tempfile.mkdtemp(dir=folder))
    node = write_node(folder, http={}, work_dir=str(own), **sections)
    variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with subprocess.Popen([WEBSCRAPER, "run", node], env=variables, stdout=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def pace_beside(folder: Path, method: str, others: int, delay_s: float) -> float:
    """The pages a second of a site that answers in 50 ms and is listed last, from the run's first request on."""
    site, times, finished = SyntheticSite(200, delay_s=0.05), [], threading.Event()

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        times.append(time.monotonic())
        if request.host not in site.origins[0] and request.path != "/robots.txt":
            await asyncio.sleep(delay_s)
            return web.Response(body=site.body(0) + request.path.encode(), content_type="text/html")
        response = await site.answer(request)
        if len(site.served) == site.pages:
            finished.set()
        return response

    with serve(answer, others + 1) as origins:
        site.origins = origins[-1:]
        source = {
            "list": {
                "urls": [f"{origin}/{number}.html" for origin in origins for number in range(site.pages)]
            },
            "crawl": crawl_from(*(f"{origin}/0.html" for origin in origins)) | {"max_urls": 1000},
            "sitemap": {"method": "sitemap", "urls": [f"{origin}/" for origin in origins]},
        }[method]
        with running(folder, source=source):
            finished.wait(_PATIENCE_S)
            return len(site.served) / (time.monotonic() - times[0])


def neighbours(folder: Path) -> None:
    for method in ("list", "crawl", "sitemap"):
        alone = pace_beside(folder, method, 0, 0)
        cases = {"hang": 3600, "take 3 s": 3} if method != "sitemap" else {"hang": 3600}
        for trouble, delay_s in cases.items():
            pace = pace_beside(folder, method, 20, delay_s)
            print(
                f"A {method} beside 20 hosts that {trouble}: {pace:.1f} pages/s, {pace / alone:.0%} of its pace alone"
            )


def first_request(folder: Path, origins_to_source: Callable[[list[str]], dict[str, Any]]) -> str:
    """The cost of a run up to the first request for a page."""
    asked = threading.Event()

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        if (sitemap := folder / request.path[1:]).suffix == ".xml":
            return web.Response(body=sitemap.read_bytes())
        if request.path != "/robots.txt":
            asked.set()
        return web.Response(status=404)

    with serve(answer, 200) as origins, running(folder, source=origins_to_source(origins)) as process:
        while not asked.wait(0.2):
            if process.status() == psutil.STATUS_ZOMBIE:
                raise SystemExit("the run ended before it asked for a page")
        cpu_s = 0.0
        for each in (process, *process.children()):
            with suppress(psutil.Error):
                cpu_s += sum(each.cpu_times()[:2])
        status = Path(f"/proc/{process.pid}/status").read_text()
    return f"{cpu_s:.1f} s of processor time, {int(status.partition('VmHWM:')[2].split()[0]) // 1024} MB"


def long_lists(folder: Path) -> None:
    def urls(origins: list[str], path: str = "products/item") -> Iterator[str]:
        return (
            f"{origins[n % len(origins)]}/{path}-{n * 7919 % 1_000_003}?colour={n % 7}"
            for n in range(_LONG_LIST)
        )

    def in_file(lines: Iterator[str]) -> dict[str, Any]:
        (folder / "urls.txt").write_text("\n".join(lines), "utf-8")
        return {"urls": {"file": "urls.txt"}}

    def messy(origins: list[str]) -> dict[str, Any]:
        lines = enumerate(urls(origins))
        return in_file(
            "see the others" if n % 1000 == 0 else f" {url}#top" if n % 100 == 1 else url for n, url in lines
        )

    def in_table(origins: list[str], query: str) -> dict[str, Any]:
        (path := folder / "urls.sqlite").unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE pages (id INTEGER PRIMARY KEY, url TEXT)")
            db.executemany("INSERT INTO pages (url) VALUES (?)", zip(urls(origins)))
        write_database(folder, f"sqlite:///{path}")
        return {"connection": "db", "query": query}

    def template(origins: list[str]) -> dict[str, Any]:
        parameters = in_table(origins, "SELECT id FROM pages")
        return {"method": "template", "url": f"{origins[0]}/items/{{id}}", "parameters": parameters}

    def sitemaps(origins: list[str]) -> dict[str, Any]:
        listed = list(urls(origins[:1]))
        for number in range(20):
            (folder / f"{number}.xml").write_bytes(sitemap_of(listed[number::20]))
        return {"method": "sitemap", "urls": [f"{origins[0]}/{number}.xml" for number in range(20)]}

    cases: dict[str, Callable[[list[str]], dict[str, Any]]] = {
        "a file": lambda origins: in_file(urls(origins)),
        "a file with bad and untidy lines": messy,
        "a file, none in its normal form": lambda origins: in_file(urls(origins, "thé/größe")),
        "20 sitemaps": sitemaps,
        "a SQL column": lambda origins: {"urls": in_table(origins, "SELECT url FROM pages")},
        "a SQL template": template,
    }
    for name, source in cases.items():
        print(f"A million URLs in {name}, up to the first page's request: {first_request(folder, source)}")


def few_files(folder: Path) -> None:
    hosts = 5000

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        text = "" if request.path == "/robots.txt" else f"<h1>{request.host}</h1>"
        return web.Response(text=text, content_type="text/html")

    with serve(answer, hosts) as origins:
        (folder / "urls.txt").write_text("\n".join(origins))
        node = write_node(folder, source={"urls": {"file": "urls.txt"}}, http={"retries": 0})
        timing = time_command(["sh", "-c", 'ulimit -n 1024 && exec "$0" run "$1"', WEBSCRAPER, node], folder)
    if (records := published(folder).num_rows) != hosts:
        raise SystemExit(f"{records:,} of {hosts:,} hosts gave their page")
    print(f"{hosts:,} hosts under ulimit -n 1024, without retries: all pages in {timing.wall_s:.1f} s")


if __name__ == "__main__":
    run_scenarios(neighbours, long_lists, few_files)
