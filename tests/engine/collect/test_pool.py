import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest

from tests.support.site import Reply
from tests.support.waiting import SkippingLoop
from webscraper_node import Node
from webscraper_node.engine.build.extractors import build_extractors
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.collect import pool
from webscraper_node.model.values import Extraction, Problem, Request, Response, Task
from webscraper_node.text.secrets import Secrets


@pytest.fixture
def forked_workers():
    """None: here each worker starts as it does in a user's run."""


@dataclass
class Troubled:
    port: int  # where it says that it hangs

    def extract(self, task, response):
        if response.body == b"crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if response.body == b"hang":
            socket.create_connection(("127.0.0.1", self.port))
            signal.pause()
        print("a library's chatter")
        return Extraction([{"number": int(response.body)}])


def test_a_page_that_crashes_hangs_or_raises_costs_only_itself():
    bodies = [b"1", b"crash", b"2", b"hang", b"raise", b"3"]

    def let_an_hour_pass(reader, writer):
        asyncio.get_running_loop().skip(3600)
        writer.close()

    async def extract_all():
        server = await asyncio.start_server(let_an_hour_pass, "127.0.0.1")
        extractors = {"page": Troubled(server.sockets[0].getsockname()[1])}
        with closing(server), closing(pool.WorkerPool(extractors, asyncio.Event())) as workers:
            jobs = (workers.extract(Task(Request("")), Response("", 200, {}, body, None)) for body in bodies)
            return await asyncio.gather(*jobs)

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        results = [
            r.reason if isinstance(r, Problem) else r.records[0]["number"] for r in runner.run(extract_all())
        ]
    assert results == [1, "extract_crash", 2, "extract_timeout", "extract_error", 3]


def test_a_script_without_a_main_guard_runs_once(project, site):
    path = project.write(site.serve({"/": "page"}))
    script = project.folder / "script.py"
    script.write_text(f"import webscraper_node as w\nprint(w.run(w.load_node({str(path)!r})).records)")
    assert subprocess.check_output([sys.executable, script], text=True) == "1\n"


def test_a_slow_host_does_not_hold_up_another(project, site, new_site):
    fast = new_site()
    fast_urls = fast.serve({f"/{number}": f"quick {number}" for number in range(20)})

    def only_after_the_fast_host(request):
        return (
            f"slow {request.path}" if len(fast.paths) == 20 else Reply(status=429, headers={"Retry-After": 1})
        )

    slow_urls = site.serve({f"/{number}": only_after_the_fast_host for number in range(300)})
    result = project.run(slow_urls + fast_urls, http={"concurrency": 2})
    assert result.column("url") == slow_urls + fast_urls


def test_a_worker_starts_without_the_libraries_that_only_the_main_process_needs():
    node = Node.model_validate({"name": "n", "source": {"method": "recursive", "urls": "http://127.0.0.1/"}})
    script = "import pickle, sys, webscraper_node.engine.collect.worker; pickle.load(sys.stdin.buffer); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps(build_extractors(plan_of(node), Secrets()))
    )
    assert b"turbohtml" in loaded.split()
    assert {b"pydantic", b"httpx", b"pyarrow", b"PIL"}.isdisjoint(loaded.split())
