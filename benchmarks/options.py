"""The command-line options that the benchmarks share."""

import argparse
import sys
from collections.abc import Collection


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def parser(names: Collection[str], **numbers: tuple[int, str]) -> argparse.ArgumentParser:
    """For the running benchmark: `--only` some of `names`, and an option for each number's default and meaning."""
    main = sys.modules["__main__"]
    options = argparse.ArgumentParser(prog=f"python -m {main.__spec__.name}", description=main.__doc__)
    options.add_argument(
        "--only", nargs="+", choices=names, default=list(names), metavar="NAME", help="any of: %(choices)s"
    )
    for name, (default, meaning) in numbers.items():
        options.add_argument(
            f"--{name.replace('_', '-')}",
            type=positive,
            default=default,
            help=f"{meaning} (default: {default})",
        )
    return options
