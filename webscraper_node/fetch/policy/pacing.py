"""Politeness: how many requests a host gets at once and how soon, also over a series of runs."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic

from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.fetcher import MAX_WAIT_S, Fetcher
from webscraper_node.fetch.open_files import max_connections
from webscraper_node.fetch.policy.slots import Share, Slots
from webscraper_node.model.values import Problem, Request, Response, failed
from webscraper_node.text.urls import host_of

_ROBOTS_FRESH_S = 3600


@dataclass
class Pace:
    starts: deque[float] = field(default_factory=deque)  # of the latest requests
    paused_until: float = 0.0


class History:
    """It holds nothing of an event loop, since each run has its own. It serves one run at a time."""

    def __init__(self) -> None:
        self.paces: dict[str, Pace] = defaultdict(Pace)
        self.robots: dict[str, tuple[float, Response | Problem]] = {}


class RememberingRobots:
    def __init__(self, inner: Fetcher, history: History) -> None:
        self._inner = inner
        self._answers = history.robots

    async def fetch(self, request: Request) -> Response | Problem:
        if request.url in self._answers and monotonic() < self._answers[request.url][0]:
            return self._answers[request.url][1]
        answer = await self._inner.fetch(request)
        if isinstance(answer, Response) or answer.is_gone:
            self._answers[request.url] = (monotonic() + _ROBOTS_FRESH_S, answer)
        return answer


_REFUSALS_BEFORE_GIVING_UP = 3
_MAX_STRAIN_S: dict[int | None, float] = {429: 2.0, 503: 0.25}
_LEAST_STRAIN_S = 0.01
_RECOVERY = 0.85

Prepare = Callable[[Request], Awaitable[Request]]
"""Completes a request when its turn has come. The host's other requests wait meanwhile, so the pace holds."""


class _Host:
    def __init__(self, settings: Http, pace: Pace) -> None:
        self.slots = asyncio.Semaphore(settings.per_host_concurrency)
        self.share = Share()
        self.turn = asyncio.Lock()
        self.interval_s = settings.min_interval_ms / 1000
        self.pace = pace
        remembered = settings.rate_limit.max_requests if settings.rate_limit else 1
        pace.starts = deque(pace.starts, max(remembered, pace.starts.maxlen or 0))
        self.strain_s = 0.0  # a further interval, while the host says that it is struggling
        self.strained_at = 0.0
        self.long_refusals = 0  # answers in a row that asked for a wait past the cap

    def adapt(self, status: int | None, started: float) -> None:
        """Halve the pace at a 429 or a 503, once for the requests then under way, and regain it step by step."""
        if status not in _MAX_STRAIN_S:
            self.strain_s = self.strain_s * _RECOVERY if self.strain_s > _LEAST_STRAIN_S / 4 else 0.0
        elif started > self.strained_at:
            self.strained_at = monotonic()
            doubled = 2 * max(self.strain_s, self.interval_s, _LEAST_STRAIN_S)
            self.strain_s = max(self.strain_s, min(doubled, _MAX_STRAIN_S[status]))


class Pacer:
    """The pace of every host. A request that waits for its host holds none of the shared slots."""

    def __init__(self, settings: Http) -> None:
        self._settings = settings
        self.has_room = asyncio.Event()  # cleared while too many bodies wait to be read
        self.has_room.set()
        self._hosts: dict[str, _Host] = {}
        self._sharers = 1
        self.paces: dict[str, Pace] = defaultdict(Pace)

    def share_with(self, sharers: int) -> None:
        """Keep to one part of each host's limits, as other processes take the rest."""
        self._sharers = sharers
        limit, at_once = self._settings.rate_limit, self._settings.per_host_concurrency // sharers
        limit = limit and limit.model_copy(update={"max_requests": limit.max_requests // sharers})
        self._settings = self._settings.model_copy(
            update={"per_host_concurrency": at_once, "rate_limit": limit}
        )

    def slow_down(self, host: str, interval_s: float) -> None:
        self._host(host).interval_s = max(self._host(host).interval_s, interval_s)

    def least_seconds(self, host: str, requests: int) -> float:
        """How long the pace alone makes this many requests take."""
        interval_s = (
            self._hosts[host].interval_s if host in self._hosts else self._settings.min_interval_ms / 1000
        )
        limit = self._settings.rate_limit
        return max(
            (requests - 1) * interval_s, (requests - 1) // limit.max_requests * limit.per_s if limit else 0
        )

    async def send(
        self, request: Request, fetcher: Fetcher, prepare: Prepare | None = None
    ) -> Response | Problem:
        host = self._host(host_of(request.url))
        async with host.slots:
            async with host.turn:
                if problem := await self._take_slot(host):
                    return problem
                try:
                    request = await prepare(request) if prepare else request
                except BaseException:
                    self._slots.give_back(host.share)
                    raise
                host.pace.starts.append(started := monotonic())
            try:
                result = await fetcher.fetch(request)
            finally:
                self._slots.give_back(host.share, monotonic() - started)
        host.adapt(result.status, started)
        wait_s = (result.retry_after_s or 0) if isinstance(result, Problem) else 0
        if isinstance(result, Problem) and wait_s > MAX_WAIT_S:
            host.long_refusals += 1
            return result._replace(transient=False)
        host.long_refusals = 0
        host.pace.paused_until = max(host.pace.paused_until, monotonic() + wait_s)
        return result

    @cached_property
    def _slots(self) -> Slots:
        """Made at the first request, when the run has raised its limit on open files."""
        http = self._settings
        return Slots(min(http.concurrency, max_connections()), http.per_host_concurrency, http.timeout_s)

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host(self._settings, self.paces[name])
        return self._hosts[name]

    async def _take_slot(self, host: _Host) -> Problem | None:
        limit = self._settings.rate_limit
        starts = host.pace.starts
        quota_at = (
            starts[-limit.max_requests] + limit.per_s if limit and len(starts) >= limit.max_requests else 0.0
        )
        if limit and limit.max_wait_s is not None and quota_at - monotonic() > limit.max_wait_s:
            return failed("rate_limit", f"it would wait over {limit.max_wait_s:g} s; see http.rate_limit")
        while host.long_refusals < _REFUSALS_BEFORE_GIVING_UP:
            paced_at = starts[-1] + max(host.interval_s * self._sharers, host.strain_s) if starts else 0.0
            if (wait_s := max(quota_at, paced_at, host.pace.paused_until) - monotonic()) > 0:
                await asyncio.sleep(max(wait_s, 0.001))
                continue
            await self._slots.take(host.share)
            try:
                await self.has_room.wait()
            except asyncio.CancelledError:
                self._slots.give_back(host.share)
                raise
            if monotonic() >= host.pace.paused_until:
                return None
            self._slots.give_back(host.share)  # the host asked for a pause while this request waited
        return failed("retry_after", f"the host keeps asking for waits of over {MAX_WAIT_S} s")


@dataclass
class Paced:
    inner: Fetcher
    pacer: Pacer

    async def fetch(self, request: Request, prepare: Prepare | None = None) -> Response | Problem:
        return await self.pacer.send(request, self.inner, prepare)
