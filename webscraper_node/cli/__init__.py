"""The `webscraper` command."""

import gc
import sys

from webscraper_node.cli.start_up import skip_needless_work


def main() -> None:
    skip_needless_work(command="".join(sys.argv[1:2]))
    from webscraper_node.cli.commands import app

    try:
        app()
    finally:
        gc.freeze()  # or exiting would search every module for garbage
