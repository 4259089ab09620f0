"""Turn a table into typed Parquet with webscraper-node and with pandas, and compare their times.

Then time ours alone at ten times the rows. Times are for the whole process, start-up included. Exits with 1 if
the two files hold different values.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pyarrow.parquet as pq

import webscraper_node
from benchmarks import environment, nginx, report, sales
from benchmarks.environment import PEERS
from benchmarks.nodes import US, WEBSCRAPER
from benchmarks.options import positive
from benchmarks.timing import Measurement, time_command

PANDAS = "pandas"
GROWTH = 10
MAX_MB = 900
OUTPUT = "output/sales/data/records.parquet"


class Job(NamedTuple):
    file: str
    write: Callable[[Path, Iterable[sales.Row]], None]
    output: dict[str, Any] | None = None  # without one, the table is read from SQL
    paging: dict[str, Any] | None = None


TABLE = {"format": "table"}
FIELDS = {"format": "fields", "rows": "li", "fields": {name: f".{name}" for name in sales.NAMES}}
JOBS = {
    "html": Job("table.html", sales.write_html, TABLE),
    "csv": Job("table.csv", sales.write_csv, TABLE),
    "xlsx": Job("table.xlsx", sales.write_xlsx, TABLE),
    "json": Job("table.json", sales.write_json, {"format": "json"}),
    "fields": Job("listing.html", sales.write_listing, FIELDS),
    "paged": Job("{page}.html", sales.write_pages, TABLE, {"method": "step", "max_pages": 10**6}),
    "sql": Job("table.html", sales.write_html),
}


def our_command(job: Job, url: str, folder: Path) -> list[Any]:
    if job.output is None:
        limit = ["--set", f"http.max_response_mb={MAX_MB}"]
        view = subprocess.check_output([WEBSCRAPER, "tables", url, "--view", "sales", *limit], text=True)
        return [WEBSCRAPER, "sql", f"{view} COPY sales TO '{OUTPUT}'", *limit]
    node = {
        "name": "sales",
        "source": {"urls": [url], "paging": job.paging},
        "output": job.output,
        "http": {"max_response_mb": MAX_MB, "min_interval_ms": 0},  # pandas does not pause either
    }
    (folder / "node.yaml").write_text(json.dumps(node))
    return [WEBSCRAPER, "run", "node.yaml"]


def measure(contender: str, name: str, url: str, folder: Path) -> tuple[Measurement, Path]:
    folder = Path(tempfile.mkdtemp(dir=folder))  # so that no run can reuse another's work
    (output := folder / OUTPUT).parent.mkdir(parents=True)
    # pandas' quickest reader of workbooks is calamine, which our own environment has.
    python = sys.executable if name == "xlsx" else environment.PYTHON
    theirs = [python, PEERS / "pandas_tables.py", name, url, output]
    command = our_command(JOBS[name], url, folder) if contender == US else theirs
    timing = time_command(command, folder)
    rows = pq.read_metadata(output).num_rows
    print(f"{name}, {contender}: {rows:,} rows in {timing.wall_s:.2f} s", file=sys.stderr)
    return Measurement(rows, timing), output


def check_same_values(ours: Path, theirs: Path) -> None:
    table = pq.read_table(ours, columns=list(sales.NAMES))
    if table.field("day").type != "date32" or not table.equals(pq.read_table(theirs).cast(table.schema)):
        raise SystemExit("the two files hold different values, so the times cannot be compared")


def compare(name: str, rows: int, repeat: int, with_growth: bool) -> None:
    job = JOBS[name]
    results: dict[str, list[Measurement]] = {US: [], PANDAS: []}
    files = {}
    with tempfile.TemporaryDirectory(prefix="tables-") as root, nginx.serve(folder := Path(root)) as origin:
        job.write(folder / job.file, sales.sales(rows))
        for _ in range(repeat):
            for contender, runs in results.items():
                run, files[contender] = measure(contender, name, f"{origin}/{job.file}", folder)
                runs.append(run)
        check_same_values(files[US], files[PANDAS])
        print(name, report.table(results, baseline=US, unit="Rows"), sep="\n\n", end="\n\n")
        if with_growth:
            job.write(folder / job.file, sales.sales(GROWTH * rows))
            large, _ = measure(US, name, f"{origin}/{job.file}", folder)
            growth = large.timing.wall_s / median(run.timing.wall_s for run in results[US])
            print(f"At {large.records:,} rows: {large.timing.wall_s:.2f} s, {growth:.1f} times as long\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="(default: all)")
    parser.add_argument("--rows", type=positive, default=50_000, help="of ten cells (default: %(default)s)")
    parser.add_argument("--repeat", type=positive, default=3, help="runs of each (default: %(default)s)")
    parser.add_argument("--no-growth", action="store_true", help="leave out the run at ten times the rows")
    arguments = parser.parse_args()
    environment.install_peers()
    compileall.compile_dir(Path(webscraper_node.__file__).parent, quiet=1)  # as pip has done for the peers
    for name in arguments.jobs:
        compare(name, arguments.rows, arguments.repeat, not arguments.no_growth)
    print(f"Hardware: {report.hardware()}")
    print(f"Peers: {environment.peer_versions()}")


if __name__ == "__main__":
    main()
