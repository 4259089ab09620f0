"""Work that is kept with the destination, so that another machine can go on from it: state, and shards."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO

from webscraper_node.connections.storage.folder import Folder
from webscraper_node.destinations.report import RUN_ID
from webscraper_node.errors import StorageError

_SHARD_FILE = re.compile(rf"work/({RUN_ID})/[\w-]+\.sqlite\.zst")
_ABANDONED_AFTER = timedelta(days=7)


def write_compressed(folder: Folder, name: str, path: Path) -> None:
    """Hold the folder's lock."""
    with folder.create(name) as target, path.open("rb") as source, _zstd(target, "w") as compressed:
        shutil.copyfileobj(source, compressed, 1 << 20)


def read_compressed(folder: Folder, name: str, path: Path) -> None:
    with folder.open(name) as source, path.open("wb") as target, _zstd(source, "r") as expanded:
        shutil.copyfileobj(expanded, target, 1 << 20)


class _KeptOpen:
    """Arrow closes the file that it was given, which is the folder's to close."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.write, self.flush, self.closed = file.read, file.write, file.flush, False

    def close(self) -> None:
        self.closed = True


@contextmanager
def _zstd(file: IO[bytes], mode: str) -> Iterator[IO[bytes]]:
    import pyarrow as pa

    wrap = pa.CompressedOutputStream if mode == "w" else pa.CompressedInputStream
    with wrap(pa.PythonFile(_KeptOpen(file), mode), "zstd") as stream:
        yield stream


class ShardFiles:
    """The results of the steps of one sharded run."""

    def __init__(self, folder: Folder, run_id: str) -> None:
        self._folder = folder
        self._run = f"work/{run_id}"

    def put(self, step: str, path: Path) -> None:
        with self._folder.lock():
            write_compressed(self._folder, f"{self._run}/{step}.sqlite.zst", path)

    def get(self, step: str, path: Path) -> None:
        name = f"{self._run}/{step}.sqlite.zst"
        if not self._folder.exists(name):
            raise StorageError(
                f"{self._folder.location(name)} is missing; every step must reach destination.path"
            )
        read_compressed(self._folder, name, path)

    def remove(self) -> None:
        """These, and those of runs that were given up long ago."""
        long_ago = f"{datetime.now(UTC) - _ABANDONED_AFTER:%Y%m%d}"
        files = filter(None, map(_SHARD_FILE.fullmatch, self._folder.names("work")))
        self._folder.delete(file[0] for file in files if file[0].startswith(self._run) or file[1] < long_ago)
