"""Redirects, hop by hop, so that every rule is judged again at each."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from webscraper_node.fetch.fetcher import MAX_WAIT_S, Fetcher
from webscraper_node.fetch.http.waits import retry_after
from webscraper_node.model.values import Problem, Request, Response, failed
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import WEB_SCHEMES, resolve, site_of, split_route

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 10


class Redirecting:
    def __init__(self, inner: Fetcher) -> None:
        self._inner = inner

    async def fetch(
        self, request: Request, refusal: Callable[[str], Problem | None] = lambda url: None
    ) -> Response | Problem:
        route = ""  # no server sees it, and it lasts through redirects that name no fragment
        if "#" in request.url:
            url, route = split_route(request.url)
            request = request._replace(url=url)
        for hop in range(MAX_REDIRECTS + 1):
            is_elsewhere = request.conditions and request.conditions.url != request.url
            result = await self._inner.fetch(request._replace(conditions=None) if is_elsewhere else request)
            if isinstance(result, Problem) and hop:  # the first request was sent, even if this one was not
                detail = f"redirected to {request.url}: {result.detail}"
                return result._replace(detail=detail, attempts=max(1, result.attempts))
            if isinstance(result, Problem):
                return result
            if result.status not in REDIRECT_STATUSES:
                return result._replace(final_url=result.final_url + route) if route else result
            location = result.headers["location"]
            url, named_route = split_route(resolve(request.url, location) or "")
            route = named_route if "#" in location else route
            if not url.startswith(WEB_SCHEMES):
                return _after(
                    result,
                    failed("bad_redirect", f"redirected to {excerpt(location, 200)}, not a web address"),
                )
            following = _next_hop(request, result.status, url)
            if following.body and leaves(request.url, url):
                return _after(result, failed("bad_redirect", f"the request's body is not forwarded to {url}"))
            if problem := refusal(url):
                return _after(result, problem._replace(detail=f"redirected to {url}: {problem.detail}"))
            if (wait_s := retry_after(result.headers) or 0) > MAX_WAIT_S:
                detail = f"Retry-After asks for {wait_s:g} s before {url}, and the limit is {MAX_WAIT_S} s"
                return _after(result, failed("retry_after", detail))
            if wait_s > 0:
                await asyncio.sleep(wait_s)
            request = following
        return _after(result, failed("too_many_redirects", f"over {MAX_REDIRECTS} redirects"))


def _after(redirect: Response | Problem, problem: Problem) -> Problem:
    return problem._replace(status=redirect.status, attempts=redirect.attempts)


def leaves(url: str, target: str) -> bool:
    return site_of(url) != site_of(target) or _is_downgrade(url, target)


def _is_downgrade(url: str, target: str) -> bool:
    return url.startswith("https:") and target.startswith("http:")


def _next_hop(request: Request, status: int, url: str) -> Request:
    """By RFC 9110 section 15.4, a 301 or a 302 may turn only a POST into a GET."""
    following = request._replace(
        url=url,
        anonymous=request.anonymous or _is_downgrade(request.url, url),
        page_headers=() if leaves(request.url, url) else request.page_headers,
    )
    if request.method == "GET" or status in (307, 308) or (status != 303 and request.method != "POST"):
        return following
    return following._replace(
        method="GET",
        body=None,
        headers=_without_content(following.headers),
        page_headers=_without_content(following.page_headers),
    )


def _without_content(headers: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return tuple(header for header in headers if not header[0].lower().startswith("content-"))


@dataclass
class Refreshing:
    """It lies below `Redirecting`, which judges the hop as it does any other."""

    inner: Fetcher
    target_of: Callable[[Response], str | None]

    async def fetch(self, request: Request) -> Response | Problem:
        result = await self.inner.fetch(request)
        if isinstance(result, Response) and result.body and (target := self.target_of(result)):
            return result._replace(status=303, headers={"location": target}, body=b"")
        return result
