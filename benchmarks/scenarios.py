"""Runs a benchmark whose cases each print their own result."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import options, report


def run_scenarios(*scenarios: Callable[[Path], None]) -> None:
    """Those that `--only` names, each in an empty folder."""
    by_name = {scenario.__name__: scenario for scenario in scenarios}
    for name in options.parser(by_name).parse_args().only:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder))
    print(report.setting())
