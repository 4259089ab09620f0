"""One task from request to extraction, with a browser and a login where the page calls for them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from webscraper_node.engine.build.fetchers import Fetchers
from webscraper_node.engine.collect.pool import WorkerPool
from webscraper_node.extract.checks.blocked_pages import UNRENDERED
from webscraper_node.model.values import Extraction, Problem, Request, Response, Task, TaskResult
from webscraper_node.text.excerpts import excerpt


@dataclass
class TaskHandler:
    fetchers: Fetchers
    pool: WorkerPool
    redirect_refusal: Callable[[Task, str], Problem | None]

    async def handle(self, task: Task) -> TaskResult:
        login = self.fetchers.form_login
        return await (login.logged_in(partial(self._handle, task)) if login else self._handle(task))

    async def _handle(self, task: Task) -> TaskResult:
        response = await self.fetchers.fetch(task, partial(self.redirect_refusal, task))
        if isinstance(response, Problem):
            return TaskResult(task, response)
        result = await self.pool.extract(task, response)
        if isinstance(result, Problem) and result.reason == UNRENDERED.reason:
            result, response = await self._rendered(task, response)
        if isinstance(result, Problem):
            result = result._replace(status=result.status or response.status, attempts=response.attempts)
        return TaskResult(task, result, response)

    async def _rendered(self, task: Task, shell: Response) -> tuple[Extraction | Problem, Response]:
        page, missing = await self.fetchers.renderer.render(shell, partial(self._navigate, task))
        result = page if isinstance(page, Problem) else await self.pool.extract(task, page)
        response = shell if isinstance(page, Problem) else page
        return (_explained(result, missing) if missing else result), response

    async def _navigate(self, task: Task, request: Request) -> Response | Problem:
        """A script's redirect is judged as a server's is."""
        refusal = partial(self.redirect_refusal, task)
        result = refusal(request.url) or await self.fetchers.fetch(task._replace(request=request), refusal)
        if isinstance(result, Problem):
            return result._replace(
                detail=f"a script redirected to {excerpt(request.url, 200)}: {result.detail}"
            )
        return result


def _explained(result: Extraction | Problem, missing: Problem) -> Extraction | Problem:
    """A page that stayed empty is explained by the request that it made in vain."""
    if isinstance(result, Extraction) or result.reason not in ("empty_shell", "render_timeout"):
        return result
    if missing.reason == "login_wall":
        return missing
    return result._replace(detail=f"{missing.detail}; so {result.detail}")
