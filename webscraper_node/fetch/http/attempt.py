"""One attempt at one request."""

import asyncio
from datetime import UTC, datetime
from string import punctuation
from time import monotonic
from urllib.parse import quote_from_bytes

import httpx

from webscraper_node.errors import ConfigError, StorageError
from webscraper_node.fetch.fetcher import EarlyRejection
from webscraper_node.fetch.http.answers import Answer
from webscraper_node.fetch.http.body import Body, Download, Downloads
from webscraper_node.fetch.http.client import Client
from webscraper_node.fetch.http.failures import lacked_a_file, problem_of
from webscraper_node.fetch.http.statuses import is_unasked_part, status_problem
from webscraper_node.fetch.open_files import out_of_files
from webscraper_node.fetch.redirects import REDIRECT_STATUSES
from webscraper_node.model.values import Problem, Request, Response, failed, media_type_of
from webscraper_node.text.decoding import TooLarge
from webscraper_node.text.excerpts import excerpt

_SINGLE_HEADERS = ("location", "retry-after", "date")  # they hold one value, even when sent twice
_OFFERED_CODINGS = ("gzip", "x-gzip", "deflate")
_COMPRESSIONS = frozenset((*_OFFERED_CODINGS, "br", "zstd", "compress", "x-compress", "dcb", "dcz"))
_ERROR_PAGE_BYTES = 1 << 18
_EARNS_MORE_TIME = 1 << 20  # bytes of a download


class HttpFetcher:
    def __init__(
        self,
        client: Client,
        reject_early: EarlyRejection = lambda *_: None,
        reads_errors: bool = False,
        downloads: Downloads | None = None,
    ) -> None:
        self._downloads = downloads
        self._reads_errors = reads_errors
        self._client = client
        self._reject_early = reject_early
        self._settings = client.settings
        self._limit = client.settings.max_response_bytes

    async def fetch(self, request: Request) -> Response | Problem:
        stuck_since = monotonic()
        while (result := await self._attempt(request)) is None:
            if await self._client.free_files():
                stuck_since = monotonic()
            elif monotonic() - stuck_since > self._settings.timeout_s:  # any attempt to connect has ended
                raise out_of_files()
        return result

    async def _attempt(self, request: Request) -> Response | Problem | None:
        """None if the process had too many open files to send it, which is not the URL's fault."""
        status = None
        try:
            async with asyncio.timeout(self._settings.timeout_s) as deadline:
                answer = await self._client.send(request)
                status = answer.status
                try:
                    result = await self._read(request, answer, deadline)
                finally:
                    if closing := answer.close():
                        await closing
        except (ConfigError, StorageError):
            raise
        except Exception as error:  # whatever one server provokes costs one URL
            result = problem_of(error, request, self._settings)
            if status is None and lacked_a_file(error, result):
                return None
        return result._replace(status=status, attempts=1) if isinstance(result, Problem) else result

    async def _read(self, request: Request, answer: Answer, deadline: asyncio.Timeout) -> Response | Problem:
        status, headers = answer.status, _headers_of(answer)
        if status in REDIRECT_STATUSES and "location" in headers:
            return Response(request.url, status, headers, b"", datetime.now(UTC))
        if status == 206 and is_unasked_part(request, headers):
            return failed("truncated", "the server sent only a part of the body (206)", transient=True)
        if 200 <= status < 300:
            return await self._read_body(request, answer, headers, deadline)
        page = await self._read_body(request, answer, headers, deadline) if self._reads_errors else None
        return status_problem(status, headers)._replace(body=page.body[:_ERROR_PAGE_BYTES] if page else b"")

    async def _read_body(
        self, request: Request, answer: Answer, headers: dict[str, str], deadline: asyncio.Timeout
    ) -> Response | Problem:
        media_type = media_type_of(headers.get("content-type", ""))
        codings = _codings_of(headers)
        if codings and (len(codings) > 1 or codings[0] not in _OFFERED_CODINGS):
            return failed(
                "bad_encoding",
                f"the body is sent as {excerpt(', '.join(codings), 100)}, which was not asked for",
            )
        if problem := self._reject_early(media_type, b""):
            return problem
        body = (
            Download(self._limit, bool(codings), self._downloads.folder, request.url, media_type)
            if self._downloads
            else Body(self._limit, bool(codings))
        )
        size = 0
        try:
            while chunk := await answer.read():
                if not size:
                    if not codings and (problem := self._reject_early(media_type, chunk)):
                        return problem
                    if int(headers.get("content-length", 0)) > self._limit:
                        raise TooLarge
                if self._downloads and size % _EARNS_MORE_TIME + len(chunk) >= _EARNS_MORE_TIME:
                    deadline.reschedule(asyncio.get_running_loop().time() + self._settings.timeout_s)
                if (size := size + len(chunk)) > self._limit:
                    raise TooLarge
                await body.add(chunk)
            data, file = await body.finish()
        finally:
            body.close()
        return Response(request.url, answer.status, headers, data, datetime.now(UTC), file=file)


def _codings_of(headers: dict[str, str]) -> list[str]:
    """Like browsers, ignore a name that is no compression, such as `identity`, `none` or a charset."""
    if "content-encoding" not in headers and "transfer-encoding" not in headers:
        return []
    names = f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}".lower().split(",")
    return [name for name in map(str.strip, names) if name in _COMPRESSIONS]


def _headers_of(answer: Answer) -> dict[str, str]:
    headers: dict[str, str] = {}
    encoding = ""
    for raw_name, raw_value in answer.headers:
        name = raw_name.lower().decode("latin-1")
        is_ascii = raw_value.isascii()
        if not (is_ascii or encoding):
            encoding = httpx.Headers(answer.headers).encoding
        value = raw_value.decode() if is_ascii else raw_value.decode(encoding)
        if name not in headers:
            # Like browsers, keep the bytes of a Location.
            is_exact = is_ascii or name != "location"
            headers[name] = value if is_exact else quote_from_bytes(raw_value, f"{punctuation} ")
        elif name == "set-cookie":  # the one header whose values a comma cannot join
            headers[name] += f"\n{value}"
        elif name not in _SINGLE_HEADERS:
            headers[name] += f", {value}"
    return headers
