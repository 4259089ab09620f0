import asyncio
import threading
import time
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import pytest

from tests.support.site import Reply, in_turn, json_reply
from tests.support.waiting import SkippingLoop
from tests.support.wire import endings, raw, seen
from webscraper_node.config.sections.http import Http
from webscraper_node.engine.collect import loop
from webscraper_node.fetch.policy import pacing
from webscraper_node.model.values import Request

EARLY_S = 0.01  # the event loop's clock counts in milliseconds


def pages(count, reply="page"):
    return {f"/{number}": reply for number in range(count)}


def waits(site):
    """How long after robots.txt each page was requested. No page can start before that is answered."""
    robots, *others = site.requests
    return [request.at - robots.at + EARLY_S for request in others]


class Crowd:
    """A route that answers only when `size` requests are open together, and notes the most that were."""

    def __init__(self, size):
        self.most = 0
        self._open = []
        self._barrier = threading.Barrier(size, timeout=60)

    def __call__(self, request):
        self._open.append(request)
        self.most = max(self.most, len(self._open))
        self._barrier.wait()
        self._open.remove(request)
        return f"page {request.path}"


def test_a_host_gets_as_many_requests_at_once_as_allowed(project, site):
    crowd = Crowd(3)
    result = project.run(site.serve(pages(9, crowd)), http={"per_host_concurrency": 3})
    assert (crowd.most, len(result.records)) == (3, 9)


def test_concurrency_counts_all_hosts_together(project, new_site):
    crowd = Crowd(2)
    urls = [url for _ in range(3) for url in new_site().serve(pages(2, crowd))]
    result = project.run(urls, http={"concurrency": 2})
    assert (crowd.most, len(result.records)) == (2, 6)


@pytest.mark.parametrize(("hosts", "limit"), [(1, "per_host_concurrency"), (9, "concurrency")])
def test_no_further_request_starts_while_the_allowed_ones_are_unanswered(hosts, limit):
    started = []

    async def never_answer(request):
        started.append(request)
        await asyncio.Event().wait()

    async def send_all():
        pacer, fetcher = (
            pacing.Pacer(Http(min_interval_ms=0, **{limit: 3})),
            SimpleNamespace(fetch=never_answer),
        )
        requests = [Request(f"http://{number % hosts}.test/") for number in range(9)]
        sending = [asyncio.create_task(pacer.send(request, fetcher)) for request in requests]
        await asyncio.wait(sending, timeout=0)  # each has gone as far as it can

    asyncio.run(send_all())
    assert len(started) == 3


def test_starts_are_spaced(project, site):
    project.run(site.serve(pages(4)), http={"min_interval_ms": 100})
    assert [wait >= 0.1 * place for place, wait in enumerate(waits(site))] == [True] * 4


def test_queueing_is_not_a_timeout(project, site, monkeypatch):
    clock, times = SkippingLoop(), []

    async def skip(seconds, sleep=asyncio.sleep):
        clock.skip(seconds)
        await sleep(0)

    monkeypatch.setattr(loop, "_new_loop", lambda: clock)
    monkeypatch.setattr(pacing, "monotonic", clock.time)
    monkeypatch.setattr(asyncio, "sleep", skip)
    urls = site.serve(pages(4, lambda request: times.append(clock.time()) or json_reply({"a": 1})))
    http = {"min_interval_ms": 60_000, "timeout_s": 30, "retries": 0, "per_host_concurrency": 1}
    assert len(project.run(urls, output={"format": "json"}, http=http).records) == 4
    assert [later - earlier > 30 for earlier, later in pairwise(times)] == [True] * 3


def test_a_longer_crawl_delay_wins(project, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.2"
    project.run(site.serve(pages(3)), http={"min_interval_ms": 10})
    assert [wait >= 0.2 * place for place, wait in enumerate(waits(site))] == [True] * 3


def test_a_rate_limit_waits_for_the_quota(project, site):
    project.run(site.serve(pages(5)), http={"rate_limit": {"max_requests": 2, "per_s": 0.25}})
    assert [wait >= 0.25 * (place // 2) for place, wait in enumerate(waits(site))] == [True] * 5


def test_past_max_wait_a_request_fails_unsent(project, site):
    http = {"rate_limit": {"max_requests": 2, "per_s": 3600, "max_wait_s": 1}, "respect_robots": False}
    result = project.run(site.serve(pages(3)), http=http)
    assert endings(result) == {"/0": (None, 1), "/1": (None, 1), "/2": ("rate_limit", 0)}
    assert len(site.requests) == 2


def test_retry_after_holds_its_whole_host_and_no_other(project, new_site):
    def busy(*head):
        return raw(*head, status=b"429 Too Many Requests")

    refusals = [
        busy(b"Retry-After: 1"),
        busy(b"Retry-After: 1", b"Retry-After: 1"),
        busy(b"Date: Mon, 01 Jan 2001 00:00:00 GMT", b"Retry-After: Mon, 01 Jan 2001 00:00:01 GMT"),
        lambda request: busy(b"Date: today", b"Retry-After: " + formatdate(time.time() + 2).encode()),
    ]
    sites, free = [new_site() for _ in refusals], new_site()
    urls = []
    for site, refusal in zip(sites, refusals, strict=True):
        urls += site.serve({"/first": in_turn(refusal, "first"), "/second": "second"})
    http = {"concurrency": 1, "per_host_concurrency": 1, "respect_robots": False}
    result = project.run(urls + free.serve(pages(2)), http=http)
    assert len(result.records) == 10
    for site in sites:
        refused, following, _ = site.requests
        assert following.at - refused.at >= 1 - EARLY_S
        assert free.requests[0].at < following.at


def test_a_retry_after_that_makes_no_sense_is_ignored(project, site):
    values = ["soon", "-5", "", "Mon, 01 Jan 2001 00:00:00 GMT", "Mon, 99 Jan 99999 00:00:00 GMT"]
    routes = {
        f"/{number}": in_turn(Reply(status=503, headers={"Retry-After": value}), f"page {number}")
        for number, value in enumerate(values)
    }
    assert endings(project.run(site.serve(routes))) == dict.fromkeys(routes, (None, 2))


def test_a_wait_past_the_cap_fails_and_the_host_is_soon_left_alone(project, site):
    urls = site.serve(pages(6, Reply(status=429, headers={"Retry-After": 86400})))
    result = project.run(urls, http={"per_host_concurrency": 1})
    assert list(endings(result).values()) == [("http_429", 1)] * 3 + [("retry_after", 0)] * 3
    assert "86400 s, and the limit is 120 s" in result.line(urls[0])["detail"]
    assert seen(site, "/3") == []
