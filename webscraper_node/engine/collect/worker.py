"""A worker process: it reads batches of responses from its input, and writes what they hold."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any, NamedTuple

from webscraper_node.extract.extractor import Extractor
from webscraper_node.model.compact import is_large
from webscraper_node.model.lean_imports import allow_trimming_arrow, load_arrow, release_arrow_memory
from webscraper_node.model.records import packed, pickled
from webscraper_node.model.values import Extraction, Problem, Response, Role, Task, failed
from webscraper_node.text.excerpts import excerpt

_RECURSION_LIMIT = 10_000  # pages nest up to the parser's 512 levels, and converters recurse on each
_LENGTH_BYTES = 8
_COPIED_BYTES = 4 << 20  # for more, a second copy costs more than the calls that it saves
_BASE_S, _S_PER_MB = 10, 10


class _OutOfTime(BaseException):
    """Not an `Exception`, which a library might swallow."""


class Imports(NamedTuple):
    """What a worker loads first, while the main process is not ready for it."""

    modules: tuple[str, ...] = ()
    with_arrow: bool = False

    def load(self) -> None:
        for name in self.modules:
            import_module(f"webscraper_node.{name}")
        if self.with_arrow:
            load_arrow()


def allowed_seconds(size: int) -> float:
    """The processor time that reading a body of this size may take."""
    return _BASE_S + _S_PER_MB * size / 1e6


def send(pipe: IO[bytes], value: object) -> None:
    """With its length first, so that the reader takes it in one call and not a frame at a time."""
    parts = pickled(value)
    length = sum(map(len, parts))
    pipe.writelines(
        (length.to_bytes(_LENGTH_BYTES), *(parts if length > _COPIED_BYTES else [b"".join(parts)]))
    )
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises `EOFError` or `UnpicklingError` if the other side has died."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    return pickle.load(pipe) if length > _COPIED_BYTES else pickle.loads(pipe.read(length))


def serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not reach the answers
    allow_trimming_arrow()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, _out_of_time)
    try:
        receive(sys.stdin.buffer).load()
        extractors: dict[Role, Extractor] = receive(sys.stdin.buffer)
        gc.freeze()
        gc.set_threshold(20_000)
        while True:
            send(answers, _answered(extractors, receive(sys.stdin.buffer)))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)  # the run has ended, or died


def _answered(
    extractors: dict[Role, Extractor], batch: list[tuple[Task, Response]]
) -> list[Extraction | Problem]:
    """The bodies and the columns are freed before the main process takes its copy of the records."""
    results = [_extract(extractors[task.role], task, response) for task, response in batch]
    if any(is_large(response.body) for _, response in batch):
        release_arrow_memory()
    return results


def _extract(extractor: Extractor, task: Task, response: Response) -> Extraction | Problem:
    seconds = allowed_seconds(len(response.body))
    try:
        with _processor_time(seconds):
            return extract_here(extractor, task, response)
    except _OutOfTime:
        return failed(
            "extract_timeout",
            f"reading it took over {seconds:.0f} s; the node's regex or function may never end",
        )


def extract_here(extractor: Extractor, task: Task, response: Response) -> Extraction | Problem:
    try:
        result = extractor.extract(task, response)
        return result if isinstance(result, Problem) else result._replace(records=packed(result.records))
    except Exception as error:  # one page costs only itself
        return failed(
            "extract_error", f"the page could not be read: {type(error).__name__}: {excerpt(error, 200)}"
        )


@contextmanager
def _processor_time(seconds: float) -> Iterator[None]:
    """Stops Python code and regular expressions. For anything else, the pool kills the process."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _out_of_time(*_: object) -> None:
    raise _OutOfTime
