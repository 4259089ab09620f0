"""Giving up on a host that is down, instead of retrying each of its URLs."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from time import monotonic

from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.model.values import Problem, Request, Response, failed
from webscraper_node.text.urls import host_of

FAILURES_IN_A_ROW = 20
PROBE_EVERY_S = 30.0

# Times a host's concurrency. The rest wait here, where they can still be spared their retries.
_URLS_AT_ONCE = 3
_SIGNS_OF_OUTAGE = (None, 429, 502, 503, 504)


class _Health:
    def __init__(self, at_once: int) -> None:
        self.slots = asyncio.Semaphore(at_once)
        self.probing = asyncio.Lock()
        self.failures = 0
        self.last_failure = ""
        self.last_good: Request | None = None
        self.next_probe = 0.0


def host_health(per_host_concurrency: int) -> dict[str, _Health]:
    return defaultdict(lambda: _Health(_URLS_AT_ONCE * per_host_concurrency))


@dataclass
class Breaker:
    inner: Fetcher
    hosts: dict[str, _Health]

    async def fetch(self, request: Request) -> Response | Problem:
        health = self.hosts[host_of(request.url)]
        async with health.slots:
            if health.failures >= FAILURES_IN_A_ROW:
                async with health.probing:
                    if health.failures >= FAILURES_IN_A_ROW and monotonic() >= health.next_probe:
                        # A URL that worked before tells a host that is down from a run of broken URLs.
                        result = await self._try(health.last_good or request, health)
                        health.next_probe = monotonic() + PROBE_EVERY_S if health.failures else 0.0
                        if not health.last_good or health.last_good == request:
                            return result
                if health.failures >= FAILURES_IN_A_ROW:
                    detail = f"not tried, because {FAILURES_IN_A_ROW} URLs in a row failed on this host: {health.last_failure}"
                    return failed("host_down", detail, transient=True)
            return await self._try(request, health)

    async def _try(self, request: Request, health: _Health) -> Response | Problem:
        result = await self.inner.fetch(request)
        if isinstance(result, Problem) and result.transient and result.status in _SIGNS_OF_OUTAGE:
            health.failures += 1
            health.last_failure = result.detail
        elif result.status is not None:
            health.failures = 0
            health.last_good = request if request.method == "GET" else health.last_good
        return result
