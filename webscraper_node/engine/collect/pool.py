"""The worker processes, so that a page that crashes or hangs a parser costs one URL.

They are plain subprocesses. Those can be killed one by one, end when their parent does, never import the
user's script, and are allowed where `multiprocessing` is not, as in Celery's prefork workers.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import IO, NamedTuple, cast

from webscraper_node.engine.collect.worker import Imports, allowed_seconds, extract_here, receive, send
from webscraper_node.extract.extractor import Extractor
from webscraper_node.model.values import Extraction, Problem, Request, Response, Role, Task, failed

HUNG_AFTER = 6.0  # times the processor time that a batch's bytes are allowed

_MAX_WORKERS = 8  # one event loop cannot feed more
_BATCH_PAGES = 32
_BATCH_BYTES = 1 << 20
_BACKLOG_BYTES = 32 << 20
_PAGES_WORTH_A_WORKER = 12
_SMALL_ANSWER_BYTES = 2048  # an extractor that `is_light` reads this sooner than it is sent, and cannot hang
# Keeps glibc from returning a page's memory to the system, only to fault it in again for the next.
_ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}


class _Job(NamedTuple):
    task: Task
    response: Response
    result: asyncio.Future[Extraction | Problem]


class _Worker:
    def __init__(self, imports: Imports) -> None:
        self._start(imports)

    def equip(self, extractors: Mapping[Role, Extractor]) -> None:
        with suppress(OSError):  # it has died, which its first call finds
            send(self._input, extractors)

    def call(
        self, batch: list[tuple[Task, Response]], is_sent: threading.Event
    ) -> list[Extraction | Problem] | None:
        """The results, or None if the process died."""
        try:
            send(self._input, batch)
            is_sent.set()
            results: list[Extraction | Problem] = receive(self._output)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return None
        return results

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._input, self._output):
            with suppress(OSError):
                pipe.close()

    def restart(self, extractors: Mapping[Role, Extractor]) -> None:
        self.close()
        self._start(Imports())
        self.equip(extractors)

    def _start(self, imports: Imports) -> None:
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-Wignore",
                "-c",
                "from webscraper_node.engine.collect.worker import serve; serve()",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ALLOCATOR
            | dict(os.environ)
            | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        if sys.platform == "linux":
            import fcntl

            # A whole batch then passes without waking the other side again and again.
            for pipe in (self._input, self._output):
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _BATCH_BYTES)
        send(self._input, imports)


_spares: list[_Worker] = []


@contextmanager
def spare_worker(imports: Imports) -> Iterator[None]:
    """Starts the next pool's first worker now, so that it loads while the caller does."""
    with suppress(OSError):  # the pool tries again, and reports it
        _spares.append(_Worker(imports))
    try:
        yield
    finally:
        while _spares:
            _spares.pop().close()


def extract_once(extractor: Extractor) -> Extraction | Problem:
    """In a worker of its own, and of no page."""
    nothing = Task(Request("")), Response("", 200, {}, b"", datetime.now(UTC))

    async def ask() -> Extraction | Problem:
        with closing(WorkerPool({"page": extractor}, asyncio.Event())) as pool:
            return await pool.extract(*nothing)

    with ThreadPoolExecutor(1) as thread:  # the caller's may have a loop already
        return thread.submit(asyncio.run, ask()).result()


class WorkerPool:
    def __init__(
        self, extractors: Mapping[Role, Extractor], has_room: asyncio.Event, expects_a_table: bool = False
    ) -> None:
        """With `expects_a_table`, the first worker prepares for a large one while that is downloaded."""
        self.has_work = threading.Event()  # set once the first answer is being read
        self._has_room = has_room
        self._extractors = extractors
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._size = min(cores, _MAX_WORKERS)
        self._threads = ThreadPoolExecutor(self._size)
        self._light = {role: each for role, each in extractors.items() if getattr(each, "is_light", False)}
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        if expects_a_table or not self._light:  # it starts up while the first request is under way
            self._add_worker(with_arrow=expects_a_table)
        self._busy: set[asyncio.Task[None]] = set()
        self._backlog: deque[_Job] = deque()
        self._backlog_bytes = 0

    async def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if task.role in self._light and len(response.body) <= _SMALL_ANSWER_BYTES:
            if not self.has_work.is_set():
                self.has_work.set()
            return extract_here(self._light[task.role], task, response)
        job = _Job(task, response, asyncio.get_running_loop().create_future())
        self._backlog.append(job)
        self._backlog_bytes += len(response.body)
        if self._backlog_bytes > _BACKLOG_BYTES:
            self._has_room.clear()
        is_behind = len(self._backlog) > _PAGES_WORTH_A_WORKER or self._backlog_bytes > _BATCH_BYTES
        if not self._idle and (is_behind or not self._workers) and len(self._workers) < self._size:
            self._add_worker()
        if self._idle:
            self._busy.add(draining := asyncio.create_task(self._drain(self._idle.pop())))
            draining.add_done_callback(self._busy.discard)
        return await job.result

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:  # the system takes a while to free a worker's memory
            threading.Thread(target=worker.close).start()

    def _add_worker(self, with_arrow: bool = False) -> None:
        worker = _spares.pop() if _spares else _Worker(Imports(with_arrow=with_arrow))
        self._workers.append(worker)
        self._idle.append(worker)
        worker.equip(self._extractors)

    async def _drain(self, worker: _Worker) -> None:
        while batch := self._next_batch():
            try:
                await self._work(worker, batch)
            except OSError as error:  # no new process could be started
                for job in batch:
                    if not job.result.done():
                        job.result.set_exception(error)
        self._idle.append(worker)

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        size = 0
        while self._backlog and len(batch) < _BATCH_PAGES and size < _BATCH_BYTES:
            batch.append(self._backlog.popleft())
            size += len(batch[-1].response.body)
        self._backlog_bytes -= size
        if self._backlog_bytes <= _BACKLOG_BYTES:
            self._has_room.set()
        return batch

    async def _work(self, worker: _Worker, batch: list[_Job], is_second_try: bool = False) -> None:
        loop = asyncio.get_running_loop()
        started = loop.time()
        limit_s = HUNG_AFTER * allowed_seconds(sum(len(job.response.body) for job in batch))
        watchdog = loop.call_later(limit_s, worker.kill)
        results = await loop.run_in_executor(
            self._threads, worker.call, [job[:2] for job in batch], self.has_work
        )
        watchdog.cancel()
        if results is None:
            worker.restart(self._extractors)
            has_hung = loop.time() - started >= limit_s - 0.01
            if not is_second_try and (len(batch) > 1 or not has_hung):
                for job in batch:  # one at a time, to find the page that did it
                    await self._work(worker, [job], is_second_try=True)
                return
            hung = failed("extract_timeout", f"reading the page took over {limit_s:.0f} s")
            results = [hung if has_hung else failed("extract_crash", "reading the page crashed the parser")]
        for job, result in zip(batch, results, strict=True):
            if not job.result.done():
                job.result.set_result(result)
