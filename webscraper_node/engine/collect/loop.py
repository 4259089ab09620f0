"""The loop: claim, fetch, extract, commit, follow.

It has a thread of its own, so the caller stays free to report progress and to be interrupted, and may have a loop already.
"""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import chain
from typing import Any, Protocol

from webscraper_node.journal.queue import Journal
from webscraper_node.model.values import Task, TaskResult
from webscraper_node.sources.source import Source

Handler = Callable[[Task], Coroutine[Any, Any, TaskResult]]

_SAVE_EVERY_S = 0.5


class Scheduler(Protocol):
    """Decides what starts next. A run's takes everything; a preview's has a budget."""

    def ready(self) -> Iterable[Task]:
        """The tasks to start now. When there are none and none is running, the work is done."""

    def ended(self, done: TaskResult) -> None: ...

    def settled(self) -> Iterable[TaskResult]:
        """The results to follow now, in such an order that the records do not depend on timing."""

    @property
    def is_stopped(self) -> bool: ...


async def collect(source: Source, journal: Journal, schedule: Scheduler, handle: Handler) -> None:
    running: set[asyncio.Task[TaskResult]] = set()
    ended: asyncio.Queue[asyncio.Task[TaskResult] | None] = asyncio.Queue()  # None asks for a save
    loop, saving = asyncio.get_running_loop(), None
    try:
        while not schedule.is_stopped:
            for task in schedule.ready():
                running.add(started := asyncio.create_task(handle(task)))
                started.add_done_callback(ended.put_nowait)
            if not running:
                return
            news = [await ended.get(), *(ended.get_nowait() for _ in range(ended.qsize()))]
            running.difference_update(finished := [each for each in news if each])
            _commit(finished, journal, schedule)
            if None in news:
                journal.results.save()
                saving = None
            elif not saving:
                saving = loop.call_later(_SAVE_EVERY_S, ended.put_nowait, None)
            journal.add(chain.from_iterable(source.follow(*done[:2]) for done in schedule.settled()))
    finally:
        for unfinished in running:
            unfinished.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        journal.results.save()


def _commit(finished: list[asyncio.Task[TaskResult]], journal: Journal, schedule: Scheduler) -> None:
    """A task that raised an error stops the run, but not before the others' answers are kept."""
    results = [each.result() for each in finished if not (each.cancelled() or each.exception())]
    journal.commit(*results)
    for done in results:
        schedule.ended(done)
    for each in finished:
        each.result()


_TICK_S = 0.2
_OPEN_FILES = 10_240  # each host that was visited lately keeps a connection open


def run_in_background(
    work: Coroutine[Any, Any, None], tick: Callable[[], None], meanwhile: Callable[[], None] = lambda: None
) -> None:
    loop = _new_loop()
    task = loop.create_task(work)
    ended: Future[None] = Future()

    def run_loop() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.get_loop().run_until_complete(task)
        except BaseException as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)

    threading.Thread(target=run_loop, name="webscraper", daemon=True).start()
    try:
        meanwhile()
        while not wait([ended], _TICK_S).done:
            tick()
    except BaseException:  # Ctrl-C, or Dagster terminating the run
        with suppress(RuntimeError):  # the loop has just closed
            loop.call_soon_threadsafe(task.cancel)
        wait([ended], 5)
        raise
    ended.result()


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import resource

    import uvloop

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (_OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES), hard)
            )
    return uvloop.new_event_loop()
