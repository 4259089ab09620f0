"""robots.txt, by RFC 9309."""

import asyncio
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from time import monotonic
from typing import NamedTuple

from protego import Protego

from webscraper_node.fetch.fetcher import MAX_WAIT_S, Fetcher
from webscraper_node.fetch.policy.pacing import Pacer
from webscraper_node.model.values import Problem, Request, Response, failed, skipped
from webscraper_node.text.urls import host_of, origin_of

_PARSED_BYTES = 512 * 1024  # section 2.5
_FRESH_S = 24 * 3600  # section 2.4
_UNREACHABLE_S = 600

_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t]([^#\n]*)", re.IGNORECASE | re.MULTILINE)
_CONTACT = re.compile(r"https?://\S+|(?<!\S)\S+@\S+")
_US = "us"


class _Rules(NamedTuple):
    parsed: Protego | None  # None where there is no robots.txt
    problem: Problem | None = None  # why nothing may be fetched


class Robots:
    """The rules of each origin, fetched once."""

    def __init__(self, fetcher: Fetcher, pacer: Pacer, user_agent: str) -> None:
        self._fetcher = fetcher
        self._pacer = pacer
        self._user_agent = user_agent
        self._rules: dict[str, tuple[float, asyncio.Task[_Rules]]] = {}

    async def refusal(self, url: str) -> Problem | None:
        loading = self._of(origin_of(url))
        # Shielded, as a request that is cancelled must not cancel what the others wait for.
        rules = loading.result() if loading.done() else await asyncio.shield(loading)
        if rules.parsed and not rules.parsed.can_fetch(url, _US):
            return skipped("robots", "robots.txt disallows it")
        return rules.problem

    async def fetch(self, request: Request) -> Response | Problem:
        """The sitemaps that the origin's robots.txt names, as a text sitemap."""
        rules = await asyncio.shield(self._of(origin_of(request.url)))
        if not rules.parsed:
            return rules.problem or skipped("no_robots", "the site has no robots.txt")
        return Response(request.url, 200, {}, "\n".join(rules.parsed.sitemaps).encode(), datetime.now(UTC))

    def _of(self, origin: str) -> asyncio.Task[_Rules]:
        if origin not in self._rules or monotonic() > self._rules[origin][0]:
            earlier = self._rules[origin][1].result() if origin in self._rules else None
            self._rules[origin] = (inf, asyncio.create_task(self._renew(origin, earlier)))
        return self._rules[origin][1]

    async def _renew(self, origin: str, earlier: _Rules | None) -> _Rules:
        """While robots.txt is unreachable, the rules that were read before still hold (section 2.4)."""
        rules = await self._load(origin)
        is_unreachable = rules.problem and rules.problem.transient
        fresh_s = _UNREACHABLE_S if is_unreachable else _FRESH_S
        self._rules[origin] = (monotonic() + fresh_s, self._rules[origin][1])
        return earlier if earlier and is_unreachable else rules

    async def _load(self, origin: str) -> _Rules:
        result = await self._fetcher.fetch(Request(f"{origin}/robots.txt"))
        if isinstance(result, Problem):
            return _Rules(None, _consequence(result))
        parsed = Protego.parse(_with_our_groups_marked(_text_of(result.body), self._user_agent))
        delay_s = parsed.crawl_delay(_US) or 0
        if delay_s > MAX_WAIT_S:
            detail = f"robots.txt asks for {delay_s:g} s between requests, and the limit is {MAX_WAIT_S} s"
            return _Rules(parsed, failed("crawl_delay", detail))
        self._pacer.slow_down(host_of(origin), delay_s)
        return _Rules(parsed)


def _text_of(body: bytes) -> str:
    encoding = "utf-16" if body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    text = re.sub(r"\r\n?", "\n", body[:_PARSED_BYTES].decode(encoding, "replace"))
    return text.rpartition("\n")[0] if len(body) > _PARSED_BYTES else text  # half a rule is another rule


def _with_our_groups_marked(text: str, user_agent: str) -> str:
    """A group is ours if it names our product token, whole (section 2.2.1).

    Protego would take `web` for webscraper-node, and `bot` for whoever gives a URL that ends in /bot.
    """
    products = _CONTACT.sub(" ", user_agent.lower())
    named = [
        token
        for token in dict.fromkeys(map(_token_of, _AGENT_LINE.findall(text)))
        if token and token in products and re.search(rf"(?<![\w-]){re.escape(token)}(?![\w-])", products)
    ]
    ours = max(named, key=lambda token: (token != "mozilla", len(token)), default="*")
    return _AGENT_LINE.sub(lambda line: f"user-agent: {_US if _token_of(line[1]) == ours else 'other'}", text)


def _token_of(value: str) -> str:
    name = value.partition("/")[0].strip().lower()
    return "*" if name.split()[:1] == ["*"] else name.strip("*")


def _consequence(problem: Problem) -> Problem | None:
    """A robots.txt that is absent allows everything; one that is unreachable, nothing (section 2.3.1)."""
    detail = f"robots.txt could not be read: {problem.detail}"
    if problem.status is None or problem.reason == "proxy":  # the host itself cannot be reached
        return problem._replace(detail=detail)
    if problem.status == 429 or problem.reason == "retry_after" or not 300 <= problem.status < 500:
        return failed("robots", f"{detail}; so nothing is fetched, see http.respect_robots", transient=True)
    return None


@dataclass
class Obeying:
    inner: Fetcher
    robots: Robots

    async def fetch(self, request: Request) -> Response | Problem:
        return await self.robots.refusal(request.url) or await self.inner.fetch(request)
