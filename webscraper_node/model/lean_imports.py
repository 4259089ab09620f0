"""Libraries import others when they can, which takes longer than a small run."""

import os
import sys
from importlib import import_module
from typing import Any

_may_trim_arrow = False


class WithoutModules:
    """For `sys.meta_path`."""

    def __init__(self, *names: str) -> None:
        self.names = set(names)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self.names:
            raise ModuleNotFoundError(name, name=name)


class LateModule:
    """Imported when it is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


def stop_hiding(name: str) -> None:
    """For a module that our own code turns out to need."""
    for finder in sys.meta_path:
        if isinstance(finder, WithoutModules):
            finder.names.discard(name)


def allow_trimming_arrow() -> None:
    """For a process that is ours alone."""
    global _may_trim_arrow
    _may_trim_arrow = True


def without_huge_pages() -> None:
    """Arrow's allocator reads this as it loads. Clearing huge pages takes longer than a short run gains by them."""
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")


def release_arrow_memory() -> None:
    """What Arrow has freed is of no use to Python until then."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()


def load_arrow_for_writing() -> None:
    import pyarrow.compute
    import pyarrow.parquet

    pyarrow.array([0])


def load_arrow() -> None:
    """pyarrow looks for numpy and pandas once. Other libraries can still import them afterwards."""
    if not _may_trim_arrow or "pyarrow" in sys.modules:
        return
    without_huge_pages()
    sys.meta_path.insert(0, finder := WithoutModules("numpy", "pandas"))
    try:
        import pyarrow.compute

        pyarrow.array([0])  # the first array looks for pandas
    finally:
        sys.meta_path.remove(finder)
