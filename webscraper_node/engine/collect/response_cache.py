"""Answers kept from one preview for the next, so that other tags or another format cost no request."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from webscraper_node.engine.collect.loop import Handler
from webscraper_node.engine.collect.pool import WorkerPool
from webscraper_node.fetch.fetcher import EarlyRejection
from webscraper_node.model.values import Problem, Response, Role, Task, TaskResult

RedirectRefusal = Callable[[Task, str], Problem | None]

_MAX_BYTES = 256 * 2**20


class _CachedResponse(NamedTuple):
    result: Response | Problem
    hops: list[tuple[str, Problem | None]]  # each redirect, and what the scope said to it
    reject_early: EarlyRejection


class ResponseCache:
    """Give the same one to several previews. Use a new one when `http` or `browser` has changed."""

    def __init__(self) -> None:
        self._answers: dict[tuple[Role, str], _CachedResponse] = {}
        self._room = _MAX_BYTES

    @property
    def pages(self) -> list[Response]:
        """In the order in which they arrived."""
        answers = (answer.result for (role, _), answer in list(self._answers.items()) if role == "page")
        return [result for result in answers if isinstance(result, Response)]

    def around(
        self,
        handler_of: Callable[[RedirectRefusal], Handler],
        refusal: RedirectRefusal,
        pool: WorkerPool,
        reject_early: EarlyRejection,
    ) -> Handler:
        """What is kept is the page as it was extracted: after any login, and as rendered."""

        async def handle(task: Task) -> TaskResult:
            key = (task.role, task.request.key)
            known = self._answers.get(key)
            if (
                known
                and _still_holds(known, partial(refusal, task), reject_early)
                and (again := await _again(task, known.result, pool))
            ):
                return again
            hops: list[tuple[str, Problem | None]] = []

            def noting(task: Task, url: str) -> Problem | None:
                hops.append((url, refusal(task, url)))
                return hops[-1][1]

            done = await handler_of(noting)(task)
            result = done.response or done.result
            is_whole = isinstance(result, Problem) or (isinstance(result, Response) and not result.file)
            if isinstance(result, Response | Problem) and is_whole and len(result.body) <= self._room:
                self._room -= len(result.body)
                self._answers[key] = _CachedResponse(result, hops, reject_early)
            return done

        return handle


async def _again(task: Task, answer: Response | Problem, pool: WorkerPool) -> TaskResult | None:
    """None if this output needs a browser for a page that the last one did not."""
    from webscraper_node.extract.checks.blocked_pages import UNRENDERED

    if isinstance(answer, Problem):
        return TaskResult(task, answer)
    result = await pool.extract(task, answer)
    if isinstance(result, Problem):
        if result.reason == UNRENDERED.reason:
            return None
        result = result._replace(status=result.status or answer.status, attempts=answer.attempts)
    return TaskResult(task, result, answer)


def _still_holds(
    answer: _CachedResponse, refusal: Callable[[str], Problem | None], reject_early: EarlyRejection
) -> bool:
    """A body that one format skipped may be just what another wants."""
    was_rejected = isinstance(answer.result, Problem) and answer.result.reason == "content_type"
    if was_rejected and reject_early != answer.reject_early:
        return False
    return all(refusal(url) == verdict for url, verdict in answer.hops)
