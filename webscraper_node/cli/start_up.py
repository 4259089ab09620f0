"""Work that libraries do as they load, and that takes longer than a small run.

These change the whole process, so only the command line, which owns it, makes them.
"""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from webscraper_node.model.lean_imports import WithoutModules, without_huge_pages


def skip_needless_work(command: str) -> None:
    gc.set_threshold(50_000)
    unused = () if command == "sql" else ("numpy",)  # DuckDB's Python functions need it
    sys.meta_path.insert(0, WithoutModules("pandas", "httpx._main", *unused))
    if command != "ui":  # the designer's libraries, and the Dagster that it starts, are not ours to trim
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        without_huge_pages()
        sys.meta_path.insert(0, _WithoutUnusedCertificates())


@contextmanager
def loading() -> Iterator[None]:
    """Importing makes many objects and no garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _WithoutUnusedCertificates:
    """As it loads, aiohttp reads all the system's certificates twice, for defaults that we never use.

    Those defaults then trust no server. Our connections have a context of their own.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "aiohttp.connector" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _LoaderWithoutCertificates(name, spec.loader.path)
        return spec


class _LoaderWithoutCertificates(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        from ssl import SSLContext

        SSLContext.set_default_verify_paths = lambda self: None  # type: ignore[method-assign]
        try:
            super().exec_module(module)
        finally:
            del SSLContext.set_default_verify_paths  # the real one is inherited
