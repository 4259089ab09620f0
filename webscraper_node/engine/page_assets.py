"""A page's stylesheets and images, fetched under the node's own rules, for showing the page."""

import asyncio
from contextlib import aclosing

from webscraper_node.config.node import Node
from webscraper_node.engine.build.http_context import HttpContext
from webscraper_node.engine.build.plan import plan_of
from webscraper_node.engine.collect.loop import run_in_background
from webscraper_node.model.values import Request, Response
from webscraper_node.text.secrets import Secrets

_SECONDS = 4  # for all of them; a page is still usable with some missing
_BRIEFLY: dict[str, object] = {"retries": 0, "max_response_mb": 1, "auth": None, "headers": {}}


def fetch_assets(node: Node, page_url: str, urls: list[str]) -> dict[str, Response]:
    """Those that came in time. No credentials are sent, and only the page's own host may be private."""
    from webscraper_node.engine.build.fetchers import Fetchers

    context = HttpContext(
        plan_of(node.model_copy(update={"http": node.http.model_copy(update=_BRIEFLY)})), Secrets()
    )
    context.trust.allow_private(page_url)
    found: dict[str, Response] = {}

    async def fetch_all() -> None:
        async def fetch(url: str) -> None:
            result = await fetchers.files.fetch(Request(url))
            if isinstance(result, Response):
                found[url] = result

        async with aclosing(Fetchers(context, lambda media_type, start: None)) as fetchers:
            _, late = await asyncio.wait([asyncio.create_task(fetch(url)) for url in urls], timeout=_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    if urls:
        run_in_background(fetch_all(), lambda: None)
    return found
