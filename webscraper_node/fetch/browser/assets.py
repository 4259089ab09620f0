"""Scripts and style sheets, which a site's pages share, fetched once."""

import asyncio
from collections import OrderedDict
from weakref import WeakValueDictionary

from webscraper_node.fetch.fetcher import Fetcher
from webscraper_node.model.values import Problem, Request, Response

_MAX_BYTES = 32 << 20
_BYTES_BESIDE_THE_BODY = 4096


class Assets:
    def __init__(self, inner: Fetcher) -> None:
        self._inner = inner
        self._kept: OrderedDict[object, Response] = OrderedDict()
        self._fetching: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
        self._bytes = 0

    async def fetch(self, request: Request) -> Response | Problem:
        key = (request.url, request.anonymous, dict(request.page_headers).get("origin"))
        async with self._fetching.setdefault(key, asyncio.Lock()):
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            result = await self._inner.fetch(request)
            if isinstance(result, Response) and may_be_kept(result):
                self._kept[key] = result
                self._bytes += len(result.body) + _BYTES_BESIDE_THE_BODY
                while self._bytes > _MAX_BYTES:
                    self._bytes -= len(self._kept.popitem(last=False)[1].body) + _BYTES_BESIDE_THE_BODY
            return result


def may_be_kept(response: Response) -> bool:
    control = response.headers.get("cache-control", "").lower()
    return response.status == 200 and "no-store" not in control and "set-cookie" not in response.headers
