"""A folder on this machine."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import get_ident
from typing import IO
from uuid import uuid4

from filelock import FileLock

from webscraper_node.connections.storage.folder import DRAFTS, LOCK, Create, Stage, write_in_threads
from webscraper_node.connections.storage.swap import move_together
from webscraper_node.errors import StorageError

_WRITES_AT_ONCE = 2


@contextmanager
def disk_errors(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{error.filename or place}: {error.strerror or error}") from error


@dataclass(frozen=True)
class LocalFolder:
    root: Path

    def location(self, name: str = "") -> str:
        return str(self.root / name)

    def exists(self, name: str) -> bool:
        with disk_errors(self.root):
            return (self.root / name).exists()

    def names(self, below: str) -> list[str]:
        """Without a `Path` for each file, which takes five times the memory of its name."""
        names: list[str] = []
        for folder, _, files in os.walk(self.root / below):
            place = Path(folder).relative_to(self.root)
            prefix = "".join(f"{part}/" for part in place.parts)
            names += (prefix + name for name in files if os.path.isfile(f"{folder}/{name}"))  # noqa: PTH113
        return sorted(names)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with disk_errors(self.root), (self.root / name).open("rb") as file:
            yield file

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        draft, target = self._new_draft(), self.root / name
        with disk_errors(target):
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)

    @contextmanager
    def together(self, subfolder: str) -> Iterator[Create]:
        stage = Stage(self)
        yield stage.create
        with disk_errors(self.root / subfolder):
            files = [self.root / draft for draft in stage.drafts.values()]
            move_together(files, self.root / subfolder, self.root / DRAFTS / uuid4().hex)

    def write_all(self, files: Iterable[tuple[str, bytes]]) -> None:
        drafts = self._new_draft()

        def write(name: str, data: bytes) -> None:
            """Without pathlib, which takes as long as writing a small image."""
            draft, target = f"{drafts}-{get_ident()}", f"{self.root}/{name}"
            with open(draft, "wb") as file:  # noqa: PTH123
                file.write(data)
            try:
                os.replace(draft, target)  # noqa: PTH105
            except FileNotFoundError:
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                os.replace(draft, target)  # noqa: PTH105

        with disk_errors(self.root):
            write_in_threads(write, files, _WRITES_AT_ONCE)

    def delete(self, names: Iterable[str]) -> None:
        with disk_errors(self.root):
            for path in (self.root / name for name in names):
                path.unlink(missing_ok=True)
                with suppress(OSError):  # it still holds files
                    for parent in path.relative_to(self.root).parents[:-1]:
                        (self.root / parent).rmdir()

    @contextmanager
    def lock(self) -> Iterator[None]:
        with disk_errors(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.root / LOCK)
            lock.acquire()
        try:
            yield
        finally:
            shutil.rmtree(self.root / DRAFTS, ignore_errors=True)
            with suppress(OSError):  # filelock notices a file unlinked while it waited; Windows refuses
                (self.root / LOCK).unlink()
            lock.release()

    def _new_draft(self) -> Path:
        with disk_errors(self.root):
            (self.root / DRAFTS).mkdir(exist_ok=True)
        return self.root / DRAFTS / uuid4().hex
