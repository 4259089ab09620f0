"""URLs that need no network: `file:` URLs typed in the node, and images inlined as `data:`."""

import asyncio
import os
import re
from datetime import UTC, datetime
from urllib.parse import unquote_to_bytes
from urllib.request import DataHandler, FileHandler, OpenerDirector

from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.fetch.open_files import is_out_of_files, out_of_files
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.model.values import Problem, Request, Response, failed, skipped
from webscraper_node.text.urls import WEB_SCHEMES

_NOT_ASCII = re.compile(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)


def _in_file_systems_encoding(url: str) -> str:
    """urllib reads a file's name as UTF-8, which the locale may be unable to write."""
    if not url.startswith("file:"):
        return url
    return _NOT_ASCII.sub(lambda found: os.fsdecode(unquote_to_bytes(found[0])), url)


class OrLocal:
    def __init__(self, inner: Fetcher, trust: Trust, max_bytes: int) -> None:
        self._inner = inner
        self._trust = trust
        self._max_bytes = max_bytes
        self._opener = OpenerDirector()
        self._opener.add_handler(FileHandler())
        self._opener.add_handler(DataHandler())

    async def fetch(self, request: Request) -> Response | Problem:
        if request.url.startswith(WEB_SCHEMES):
            return await self._inner.fetch(request)
        if request.url.startswith("data:") or self._trust.may_read_file(request.url):
            return await asyncio.to_thread(self._read, request.url)
        return skipped("scheme", "a file: URL works only where it is typed in the node")

    def _read(self, url: str) -> Response | Problem:
        try:
            with self._opener.open(_in_file_systems_encoding(url)) as file:
                body = file.read(self._max_bytes + 1)
                media_type = file.headers.get_content_type()
        except (OSError, ValueError) as error:
            if is_out_of_files(cause := getattr(error, "reason", error)):
                raise out_of_files() from None
            return failed("unreadable", str(cause))._replace(attempts=1)
        if len(body) > self._max_bytes:
            return failed("too_large", "larger than http.max_response_mb")._replace(attempts=1)
        # urllib calls any file that it does not know text/plain, so the content decides instead.
        headers = {} if media_type == "text/plain" else {"content-type": media_type}
        return Response(url, 200, headers, body, datetime.now(UTC))
