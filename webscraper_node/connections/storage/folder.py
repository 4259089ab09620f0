"""A place that holds named files."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Event, Lock
from typing import IO, Protocol

LOCK = ".webscraper-lock"
DRAFTS = ".webscraper-drafts"  # inside the folder, as a rename is atomic only within one file system

Create = Callable[[str], AbstractContextManager[IO[bytes]]]


class Folder(Protocol):
    """Names are relative and use `/`. Every failure is a `StorageError`."""

    def location(self, name: str = "") -> str: ...

    def exists(self, name: str) -> bool: ...

    def names(self, below: str) -> list[str]:
        """The files below a subfolder, at any depth, sorted."""

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    def create(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """A file that appears, whole, when the block ends without an error. Hold the lock."""

    def together(self, subfolder: str) -> AbstractContextManager[Create]:
        """A `create` for files of one subfolder, which all wait for this block's end. Hold the lock.

        They appear atomically where the storage can do that. Elsewhere they appear in quick succession,
        and the one that was finished last appears last.
        """

    def write_all(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Many small files, each of which appears whole. Hold the lock."""

    def delete(self, names: Iterable[str]) -> None: ...

    def lock(self) -> AbstractContextManager[None]:
        """Wait until no other process writes here. A process that dies lets go."""


def write_in_threads(
    write: Callable[[str, bytes], None], files: Iterable[tuple[str, bytes]], threads: int
) -> None:
    """Each thread holds one file at a time. All stop at the first error."""
    remaining, turn, has_ended = iter(files), Lock(), Event()

    def work() -> None:
        try:
            while not has_ended.is_set():
                with turn:
                    file = next(remaining, None)
                if file is None:
                    return
                write(*file)
        finally:
            has_ended.set()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for worker in [pool.submit(work) for _ in range(threads)]:
                worker.result()
        finally:
            has_ended.set()


class Stage:
    """Files that are written among a folder's drafts, to be put in place later."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.drafts: dict[str, str] = {}  # by the name that each is to have

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        with self._folder.create(draft := f"{DRAFTS}/{name}") as file:
            yield file
        self.drafts[name] = draft
