"""Turn a large CSV or JSON file into typed Parquet through each interface, and with pandas.

Times are for the whole process, start-up included. Memory is the peak of all processes together, from a run of
its own. Exits with 1 if the files hold different values.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from benchmarks import environment, exports, nginx, options, report
from benchmarks.nodes import US, WEBSCRAPER, run_node, write_node
from benchmarks.scale import children_mb
from benchmarks.tables import DATA, PANDAS, measure
from benchmarks.timing import Timing, time_command
from benchmarks.turns import Contender, take_turns

IN_PYTHON, IN_SQL = "from Python", "a SQL view"
_SCRIPT = "import sys, webscraper_node as w; w.run(w.load_node(sys.argv[1]))"


class Job(NamedTuple):
    rows: int
    make: Callable[[int], Iterator[exports.Row]]
    dates: tuple[str, ...]  # pandas has to be told


JOBS = {
    "orders.csv": Job(1_500_000, exports.orders, ("day",)),
    "orders.json": Job(600_000, exports.orders, ("day",)),
    "tickets.csv": Job(330_000, exports.tickets, ("opened", "day")),
    "tickets.json": Job(220_000, exports.tickets, ("opened", "day")),
}


def sections(url: str) -> dict[str, object]:
    return {"source": {"urls": [url]}, "output": {"format": "table" if url.endswith("csv") else "json"}}


def from_command_line(url: str, folder: Path) -> Timing:
    return run_node(folder, **sections(url)).timing


def from_python(url: str, folder: Path) -> Timing:
    return time_command([sys.executable, "-c", _SCRIPT, write_node(folder, **sections(url))], folder)


def from_sql(view: str, folder: Path) -> Timing:
    (folder / DATA).parent.mkdir(parents=True)
    return time_command([WEBSCRAPER, "sql", f"{view} COPY export TO '{DATA}'"], folder)


def with_pandas(url: str, job: Job, folder: Path) -> Timing:
    (folder / DATA).parent.mkdir(parents=True)
    return environment.run_peer(folder, "pandas_exports.py", url, DATA, *job.dates)


def peak_mb(contender: Contender) -> float:
    """Looking takes processor time, so this run is not among the timed ones."""
    server, peak = children_mb(), 0.0
    with tempfile.TemporaryDirectory(prefix="turn-") as folder, ThreadPoolExecutor(1) as thread:
        running = thread.submit(contender, Path(folder))
        while not wait([running], 0.005).done:
            peak = max(peak, children_mb() - server)
        running.result()
    return peak


def check_same_values(ours: Path, theirs: Path, job: Job) -> None:
    expected = pq.read_table(theirs)
    table = pq.read_table(ours, columns=expected.column_names)
    has_dates = all(table.field(name).type != "string" for name in job.dates)
    if not (has_dates and table.equals(expected.cast(table.schema))):
        raise SystemExit(f"{ours.name} and pandas gave different values, so the times cannot be compared")


def compare(name: str, percent: int, repeat: int) -> None:
    job = JOBS[name]
    with tempfile.TemporaryDirectory(prefix="tables-") as root, nginx.serve(folder := Path(root)) as origin:
        url, is_csv = f"{origin}/{name}", name.endswith("csv")
        write = exports.write_csv if is_csv else exports.write_json
        write(folder / name, job.make(job.rows * percent // 100))
        runs = {US: partial(from_command_line, url), IN_PYTHON: partial(from_python, url)}
        if is_csv:
            view = subprocess.check_output([WEBSCRAPER, "tables", url, "--view", "export"], text=True)
            runs[IN_SQL] = partial(from_sql, view)
        runs[PANDAS] = partial(with_pandas, url, job)
        contenders = {who: partial(measure, run, folder / who) for who, run in runs.items()}
        results = take_turns(contenders, repeat, once=[IN_SQL])
        for who in runs.keys() - {PANDAS}:
            check_same_values(folder / who, folder / PANDAS, job)
        peaks = ", ".join(f"{who} {peak_mb(run):,.0f} MB" for who, run in contenders.items())
        title = f"{name}, {(folder / name).stat().st_size / 1e6:.0f} MB"
        print(title, report.table(results, US, unit="Rows"), f"Peak memory: {peaks}", sep="\n\n", end="\n\n")


def main() -> None:
    parser = options.parser(JOBS, percent=(100, "of the rows"), repeat=(3, "runs of each"))
    arguments = parser.parse_args()
    environment.install_peers()
    for name in arguments.only:
        compare(name, arguments.percent, arguments.repeat)
    print(report.setting(with_peers=True))


if __name__ == "__main__":
    main()
