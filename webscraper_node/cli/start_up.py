"""Work that libraries do as they load, and that takes longer than a small run.

These change the whole process, so only the command line, which owns it, makes them.
"""

import gc
import os
import sys


def skip_needless_work(command: str) -> None:
    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    unused = () if command == "sql" else ("numpy",)  # DuckDB's Python functions need it
    sys.meta_path.insert(0, _WithoutModules("pandas", "httpx._main", *unused))
    if command != "ui":  # the designer's libraries, and the Dagster that it starts, are not ours to trim
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


class _WithoutModules:
    """pyarrow and httpx import these when they can."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self._names:
            raise ModuleNotFoundError(name, name=name)
