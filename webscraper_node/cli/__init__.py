"""The `webscraper` command."""

import gc
import io
import os
import sys

from webscraper_node.cli.start_up import skip_needless_work


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe or a file a code page that lacks most letters.
        is_code_page = isinstance(stream, io.TextIOWrapper) and stream.encoding.startswith("cp")
        if is_code_page and not stream.isatty() and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    skip_needless_work(command="".join(sys.argv[1:2]))
    from webscraper_node.cli.commands import app

    try:
        app()
    finally:
        gc.freeze()  # or exiting would search every module for garbage
