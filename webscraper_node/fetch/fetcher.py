"""What every fetcher is."""

from collections.abc import Callable
from typing import Protocol

from webscraper_node.model.values import Problem, Request, Response

MAX_WAIT_S = 120
"""The longest that a server can make us wait, by Retry-After, a rate limit's reset or Crawl-delay."""

EarlyRejection = Callable[[str, bytes], Problem | None]
"""Given a media type and the first bytes of the body, says why the rest is not worth downloading."""


class Fetcher(Protocol):
    async def fetch(self, request: Request) -> Response | Problem: ...
