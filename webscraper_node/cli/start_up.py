"""Work that libraries do as they load, and that takes longer than a small run.

These change the whole process, so only the command line, which owns it, makes them.
"""

import gc
import os
import sys

from webscraper_node.model.lean_imports import WithoutModules


def skip_needless_work(command: str) -> None:
    gc.set_threshold(50_000)  # importing makes many objects and no garbage
    unused = () if command == "sql" else ("numpy",)  # DuckDB's Python functions need it
    sys.meta_path.insert(0, WithoutModules("pandas", "httpx._main", *unused))
    if command != "ui":  # the designer's libraries, and the Dagster that it starts, are not ours to trim
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
