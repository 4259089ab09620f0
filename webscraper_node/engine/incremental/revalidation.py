"""Asking only for what may have changed: a sitemap's lastmod, and conditional requests."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from webscraper_node.engine.collect.loop import Handler
from webscraper_node.model.values import Conditions, Extraction, Problem, Response, Task, TaskResult


def revalidating(inner: Handler, last_result: Callable[[Task], TaskResult | None]) -> Handler:
    async def handle(task: Task) -> TaskResult:
        known = last_result(task) if task.request.method == "GET" and not task.request.repeat else None
        if known is None or known.response is None or _counts_in_a_header(known):
            return await inner(task)
        if task.lastmod and task.lastmod == known.task.lastmod and _covers(known.response, task.lastmod):
            return TaskResult(task, known.result, known.response._replace(attempts=0))
        request = task.request._replace(conditions=_conditions(known.response))
        _, result, response, _ = await inner(task._replace(request=request))
        if isinstance(result, Problem) and result.status == 304 and request.conditions:
            confirmed = known.response._replace(
                status=304, attempts=result.attempts, fetched_at=datetime.now(UTC)
            )
            return TaskResult(task, known.result, confirmed)
        return TaskResult(task, result, response)

    return handle


def _counts_in_a_header(known: TaskResult) -> bool:
    """A 304 speaks only for the body."""
    return isinstance(known.result, Extraction) and (known.result.stated_at or "").startswith("header:")


def _conditions(earlier: Response) -> Conditions | None:
    headers = earlier.headers
    if "etag" in headers:
        return Conditions(earlier.final_url, "If-None-Match", headers["etag"])
    try:
        age = parsedate_to_datetime(headers["date"]) - parsedate_to_datetime(headers["last-modified"])
    except (KeyError, ValueError, TypeError):
        return None
    # A page that was fetched in the second of its last change may have changed again in that second.
    return (
        Conditions(earlier.final_url, "If-Modified-Since", headers["last-modified"])
        if age.total_seconds() >= 1
        else None
    )


def _covers(earlier: Response, lastmod: str) -> bool:
    """A lastmod that names only a day says nothing of a page that was fetched before that day had ended everywhere."""
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return False
    slack = timedelta(hours=36) if "T" not in lastmod else timedelta(hours=0 if moment.tzinfo else 12)
    return earlier.fetched_at - slack > moment.replace(tzinfo=moment.tzinfo or UTC)
