"""A body as it arrives. It is kept in memory, but for a large file of `format: files`, which goes to disk."""

import asyncio
import hashlib
import os
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.model.values import BodyFile
from webscraper_node.text.decoding import GZIP_MAGIC, Inflater, TooLarge, inflate

_INFLATED_ON_THE_LOOP = 1 << 15  # more could expand for long enough to time other requests out
_IN_MEMORY = 1 << 18
_START = 8192


class Downloads(NamedTuple):
    folder: Path | None  # None in a preview, which only measures a file


class Body:
    def __init__(self, limit: int, is_compressed: bool) -> None:
        self._limit = limit
        self._is_compressed = is_compressed
        self._held = BytesIO()  # unlike joining a list of chunks, this needs no second copy

    async def add(self, chunk: bytes) -> None:
        self._held.write(chunk)

    async def finish(self) -> tuple[bytes, BodyFile | None]:
        body = self._held.getvalue()
        if not (self._is_compressed and body):
            return body, None
        if len(body) <= _INFLATED_ON_THE_LOOP:
            return inflate(body, self._limit), None
        return await asyncio.to_thread(inflate, body, self._limit), None

    def close(self) -> None:
        """Drops what was not finished."""


class Download(Body):
    """A page stays in memory at any size, since a crawl needs all its links."""

    def __init__(
        self, limit: int, is_compressed: bool, folder: Path | None, url: str, media_type: str
    ) -> None:
        super().__init__(limit, is_compressed=False)
        self._inflater = Inflater() if is_compressed else None
        self._has_begun = False
        self._folder = folder
        self._is_labelled_html = "html" in media_type
        self._is_named_gzip = url.partition("?")[0].lower().endswith((".gz", ".tgz"))
        self._hash, self._size, self._start = hashlib.sha256(), 0, b""
        self._file: IO[bytes] | None = None

    async def add(self, chunk: bytes) -> None:
        # Servers also call a .gz file's own compression the encoding, and browsers save it as it is.
        if self._inflater and self._is_named_gzip and not self._has_begun:
            is_packed_twice = next(Inflater().pieces(chunk), b"").startswith(GZIP_MAGIC)
            self._inflater = self._inflater if is_packed_twice else None
        self._has_begun = True
        for piece in self._inflater.pieces(chunk) if self._inflater else (chunk,):
            self._size += len(piece)
            if self._size > self._limit:
                raise TooLarge
            self._start += piece[: _START - len(self._start)]
            self._held.write(piece)
            if self._is_large:
                self._write()
                await asyncio.sleep(0)  # one chunk may expand to hundreds of pieces

    async def finish(self) -> tuple[bytes, BodyFile | None]:
        if self._inflater and self._has_begun:
            self._inflater.finish()
        if not self._is_large:
            return await super().finish()
        path = self._file.name if self._file else None
        if self._file:
            with disk_errors(self._folder):
                self._file.close()
            self._file = None
        return self._start, BodyFile(path, self._size, self._hash.hexdigest())

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
            os.unlink(self._file.name)  # noqa: PTH108

    @property
    def _is_large(self) -> bool:
        is_page = self._is_labelled_html and b"<" in self._start[:1024] and b"\0" not in self._start
        return self._size > _IN_MEMORY and not (is_page and not self._start.startswith(b"%PDF"))

    def _write(self) -> None:
        with disk_errors(self._folder):
            if self._folder and not self._file:
                self._file = NamedTemporaryFile(dir=self._folder, delete=False)  # noqa: SIM115
            self._hash.update(held := self._held.getvalue())
            if self._file:
                self._file.write(held)
        self._held = BytesIO()
