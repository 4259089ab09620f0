"""Formats measurements as a Markdown table, and describes the machine that they came from."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks.environment import peer_versions
from benchmarks.timing import Measurement, Timing

HEADINGS = ("Contender", "Pages", "Runs", "Wall s", "Range s", "Pages/s", "CPU s", "Wall ratio", "CPU ratio")


def table(results: Mapping[str, Sequence[Measurement]], baseline: str, unit: str = "Pages") -> str:
    """One row of medians for each contender. Ratios are to `baseline`, so above 1 is slower than it."""
    medians = {name: median_timing(runs) for name, runs in results.items()}
    base = medians.get(baseline)
    rows: list[Sequence[str]] = [[heading.replace("Pages", unit) for heading in HEADINGS]]
    for name, runs in results.items():
        timing, walls = medians[name], [run.timing.wall_s for run in runs]
        rows.append(
            [
                name,
                f"{runs[0].records:,}",
                str(len(runs)),
                f"{timing.wall_s:.2f}",
                f"{min(walls):.2f}-{max(walls):.2f}" if len(runs) > 1 else "-",
                f"{runs[0].records / timing.wall_s:,.0f}",
                f"{timing.cpu_s:.2f}",
                f"{timing.wall_s / base.wall_s:.2f}x" if base else "-",
                f"{timing.cpu_s / base.cpu_s:.2f}x" if base else "-",
            ]
        )
    return markdown(rows)


def setting(with_peers: bool = False) -> str:
    """The last lines of a report."""
    return f"Hardware: {hardware()}" + (f"\nPeers: {peer_versions()}" if with_peers else "")


def hardware() -> str:
    """Processor, usable cores, memory, system and Python, as one line."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory_gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, {memory_gib:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def median_timing(runs: Sequence[Measurement]) -> Timing:
    return Timing(median(run.timing.wall_s for run in runs), median(run.timing.cpu_s for run in runs))


def markdown(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        f"| {name.ljust(widths[0])} | {' | '.join(map(str.rjust, figures, widths[1:]))} |"
        for name, *figures in [rows[0], rule, *rows[1:]]
    )
