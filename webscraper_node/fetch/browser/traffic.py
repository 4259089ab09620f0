"""The requests of one open page, each answered by our fetchers."""

import asyncio
import re
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple

from webscraper_node.fetch.browser.assets import may_be_kept
from webscraper_node.fetch.browser.page import Page
from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.fetch.redirects import MAX_REDIRECTS
from webscraper_node.model.values import Problem, Request, Response, failed, skipped
from webscraper_node.text.excerpts import excerpt
from webscraper_node.text.urls import normalize, site_of

_MAX_REQUESTS = 500  # while the page loads, and again for each scroll or click
_PAGES = ("Document", "Frame")
_ASSETS = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch")
_FRAME_TYPES = ("text/html", "application/xhtml+xml", "text/plain", "")
_NOT_SENT = ("host", "user-agent", "accept-encoding", "content-length", "connection", "transfer-encoding")
_NOT_PASSED_BACK = ("content-encoding", "content-length", "transfer-encoding", "content-disposition")
_IMPORT_CALL = re.compile(rb"import\s*\(")  # the one way to wait for code that activity.js cannot see
_CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|t|ts|r|rand|time|timestamp)=[\d.]+")

Navigate = Callable[[Request], Awaitable[Response | Problem]]


class Network(NamedTuple):
    """What every page's requests go through. Neither fetcher follows redirects: the browser asks for each hop."""

    data: Fetcher
    assets: Fetcher
    trust: Trust
    cookies: Callable[[str], dict[str, str]]  # those that scripts at a URL may read
    pace_s: Callable[[str], float]  # between two requests to a URL's host
    max_bytes: int


class Traffic:
    def __init__(self, page: Page, network: Network, document: Response, navigate: Navigate) -> None:
        self.document = document
        self.awaited = 0  # requests under way, polls aside
        self.seen = 0  # requests of any kind, counted as they start and as they end
        self.last_activity = monotonic()
        self.paced_s = 0.0  # what politeness adds to the page's time
        self.missing: Problem | None = None  # a script or data that the page did not get
        self.lost: Problem | None = None  # likewise, if the page cannot be whole without it
        self.may_navigate = True
        self.is_navigating = False
        self.end: asyncio.Future[Problem | Exception] = asyncio.get_running_loop().create_future()
        self._network = network
        self._navigate = navigate
        self._next_document: Response | None = document
        self._data_sites = {site_of(document.final_url)}
        self._asked: set[object] = set()
        self.requests = self._navigations = self._bytes = 0
        self._answering: set[asyncio.Task[None]] = set()
        self._page = page
        page.on_request, page.on_end = self._on_request, self.stop

    def begin_step(self) -> None:
        self._asked.clear()
        self.requests, self.paced_s, self.lost, self.may_navigate = 0, 0.0, None, False

    def close(self) -> None:
        self._page.on_request = self._page.on_end = None
        self.end.cancel()
        for task in self._answering:
            task.cancel()

    def stop(self, why: Problem | Exception) -> None:
        if not self.end.done():
            self.end.set_result(why)

    def _on_request(self, event: dict[str, Any]) -> None:
        self.seen += 1
        self._answering.add(task := asyncio.create_task(self._answer(event)))
        task.add_done_callback(self._answering.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        kind, result = event["resourceType"], None
        if kind == "Document" and event["frameId"] != self._page.main_frame.id:
            kind = "Frame"
        if not self.end.done() and kind in (*_PAGES, *_ASSETS, *_DATA, "Preflight", "Other"):
            try:
                result = await self._fetch(self._request_of(event["request"], kind in _PAGES), kind)
            except Exception as error:  # such as a refused login, which is for the run to raise
                self.stop(error)
        self.seen += 1
        if result is None or (isinstance(result, Problem) and (result.status or 0) < 400):
            self._page.post("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
            return
        if kind in (*_PAGES, "Script") and _IMPORT_CALL.search(result.body):
            self._page.imports_code = True
        self._page.post("Fetch.fulfillRequest", requestId=event["requestId"], **_reply(result, kind))

    def _request_of(self, sent: dict[str, Any], is_page: bool) -> Request:
        parts = sent.get("postDataEntries")
        headers = ((name.lower(), value) for name, value in sent["headers"].items())
        return Request(
            normalize(sent["url"] + (sent.get("urlFragment", "") if is_page else "")) or "",
            sent["method"],
            body=b"".join(b64decode(part.get("bytes", "")) for part in parts) if parts else None,
            anonymous=not self._network.trust.may_get_credentials(self.document.final_url),
            page_headers=tuple(header for header in headers if header[0] not in _NOT_SENT),
        )

    async def _fetch(self, request: Request, kind: str) -> Response | Problem | None:
        if kind == "Other" and "image/" in dict(request.page_headers).get("accept", ""):
            return None  # the site's icon
        if kind == "Frame" and not self._is_own(request.url):
            return None
        self.requests += 1
        if self.requests > _MAX_REQUESTS:
            self.stop(failed("render_failed", f"the page made over {_MAX_REQUESTS} requests"))
            return None
        key = (request.method, _CACHE_BUSTER.sub("", request.url), request.body)
        is_awaited = kind == "Document" or key not in self._asked
        self._asked.add(key)
        self.awaited += is_awaited
        self.paced_s += is_awaited * self._network.pace_s(request.url)
        try:
            result: Response | Problem | None
            if kind == "Document":
                result = await self._document(request)
            else:
                result = await (self._frame(request) if kind == "Frame" else self._part(request, kind))
        finally:
            self.awaited -= is_awaited
            self.last_activity = monotonic() if is_awaited else self.last_activity
        self._bytes += len(result.body) if result else 0
        if self._bytes > self._network.max_bytes:
            self.stop(failed("too_large", "the page's requests together exceed http.max_response_mb"))
        return result

    async def _document(self, request: Request) -> Response | None:
        if ready := self._next_document:
            self.document, self._next_document = ready, None
            return ready
        self._navigations += 1
        if not self.may_navigate:
            detail = f"a scroll or click left the page for {excerpt(request.url, 200)}; for links, use source.paging"
            result: Response | Problem = failed("render_failed", detail)
        elif self._navigations > MAX_REDIRECTS:
            result = failed("too_many_redirects", f"its scripts redirected over {MAX_REDIRECTS} times")
        else:
            self.is_navigating = True
            result = self._forgery(request) or await self._navigate(request)
            self.is_navigating = False
        if isinstance(result, Problem):
            self.stop(result)
            return None
        if result.final_url == request.url:
            self.document = result
            return result
        self._next_document = result
        return _redirect_to(result)

    def _is_own(self, url: str) -> bool:
        return site_of(url) == site_of(self.document.final_url)

    async def _frame(self, request: Request) -> Response | None:
        """It is fetched as a page is. An error page, or a file, is not shown in its place."""
        result = self._forgery(request) or await self._navigate(request)
        if isinstance(result, Problem):
            if result.transient or result.reason == "login_wall":
                self.lost = result._replace(
                    detail=f"its frame {excerpt(request.url, 200)} failed as {result.reason}"
                )
            return None
        if result.media_type not in _FRAME_TYPES or not self._is_own(result.final_url):
            return None
        return result if result.final_url == request.url else _redirect_to(result)

    async def _part(self, request: Request, kind: str) -> Response | Problem:
        fetcher = self._network.assets if kind in _ASSETS else self._network.data
        result = self._forgery(request) or await fetcher.fetch(request)
        is_from_its_source = site_of(request.url) in self._data_sites
        if isinstance(result, Response):
            if kind in _DATA and result.body:
                self._data_sites.add(site_of(request.url))
        elif result.reason == "login_wall" and result.status is None:  # not sent, as a new login is due
            self.stop(result)
        elif kind in ("Script", *_DATA):
            problem = result._replace(
                detail=f"the page asked for {excerpt(request.url, 200)}: {result.detail}"
            )
            self.missing = problem if is_from_its_source else self.missing or problem
            # Sites refuse many a request of their own pages, such as who is logged in. More rows they do not.
            is_loss = (
                result.transient or result.reason == "login_wall" or not (self.may_navigate or result.is_gone)
            )
            if is_from_its_source and is_loss:
                self.lost = problem
        return result

    def _forgery(self, request: Request) -> Problem | None:
        """A stranger's page must not act on a trusted site with the run's cookies."""
        is_foreign_post = request.anonymous and request.method != "GET"
        if is_foreign_post and self._network.trust.may_get_credentials(request.url):
            return skipped("other_domain", "another site's page may not post to it; see http.trusted_hosts")
        return None


def _redirect_to(response: Response) -> Response:
    return response._replace(status=303, headers={"location": response.final_url}, body=b"")


def _reply(result: Response | Problem, kind: str) -> dict[str, Any]:
    headers = result.headers if isinstance(result, Response) else {}
    if kind in _ASSETS and isinstance(result, Response):  # the tab keeps, compiled, what the run keeps
        headers = {**headers, "cache-control": "max-age=31536000" if may_be_kept(result) else "no-store"}
    return {
        "responseCode": result.status,
        "responsePhrase": "-",  # without one, Chromium refuses a status that it does not know
        "responseHeaders": [
            {"name": name, "value": value}
            for name, values in headers.items()
            for value in values.split("\n")
            if name not in _NOT_PASSED_BACK
        ],
        "body": b64encode(result.body).decode(),
    }
