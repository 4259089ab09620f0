"""Turn a table into typed Parquet with webscraper-node and with pandas, and compare their times.

Then time ours alone at ten times the rows. Times are for the whole process, start-up included. Exits with 1 if
the two files hold different values.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from benchmarks import environment, nginx, options, report, sales
from benchmarks.nodes import OUTPUT, US, WEBSCRAPER, run_node
from benchmarks.timing import Measurement, Timing, time_command
from benchmarks.turns import GROWTH, take_turns

PANDAS = "pandas"
MAX_MB = 900
DATA = OUTPUT / "data" / "records.parquet"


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


def ours(job: Job, url: str, folder: Path) -> Timing:
    if job.output:
        source = {"urls": [url], "paging": job.paging}
        http = {"max_response_mb": MAX_MB, "min_interval_ms": 0}  # pandas does not pause either
        return run_node(folder, source=source, output=job.output, http=http).timing
    limit = ["--set", f"http.max_response_mb={MAX_MB}"]
    view = subprocess.check_output([WEBSCRAPER, "tables", url, "--view", "sales", *limit], text=True)
    (folder / DATA).parent.mkdir(parents=True)
    return time_command([WEBSCRAPER, "sql", f"{view} COPY sales TO '{DATA}'", *limit], folder)


def theirs(name: str, url: str, folder: Path) -> Timing:
    # pandas' quickest reader of workbooks is calamine, which our own environment has.
    python = sys.executable if name == "xlsx" else environment.PYTHON
    (folder / DATA).parent.mkdir(parents=True)
    return time_command([python, environment.PEERS / "pandas_tables.py", name, url, DATA], folder)


def measure(run: Callable[[Path], Timing], kept: Path, folder: Path) -> Measurement:
    timing = run(folder)
    return Measurement(pq.read_metadata(shutil.move(folder / DATA, kept)).num_rows, timing)


def check_same_values(ours: Path, theirs: Path) -> None:
    table = pq.read_table(ours, columns=list(sales.NAMES))
    if table.field("day").type != "date32" or not table.equals(pq.read_table(theirs).cast(table.schema)):
        raise SystemExit("the two files hold different values, so the times cannot be compared")


def compare(name: str, rows: int, repeat: int, with_growth: bool) -> None:
    job = JOBS[name]
    with tempfile.TemporaryDirectory(prefix="tables-") as root, nginx.serve(folder := Path(root)) as origin:
        url = f"{origin}/{job.file}"
        contenders = {
            US: partial(measure, partial(ours, job, url), folder / US),
            PANDAS: partial(measure, partial(theirs, name, url), folder / PANDAS),
        }
        job.write(folder / job.file, sales.sales(rows))
        results = take_turns(contenders, repeat)
        check_same_values(folder / US, folder / PANDAS)
        print(name, report.table(results, baseline=US, unit="Rows"), sep="\n\n", end="\n\n")
        if with_growth:
            job.write(folder / job.file, sales.sales(GROWTH * rows))
            (large,) = take_turns({US: contenders[US]}, 1)[US]
            growth = large.timing.wall_s / report.median_timing(results[US]).wall_s
            print(f"At {large.records:,} rows: {large.timing.wall_s:.2f} s, {growth:.1f} times as long\n")


def main() -> None:
    parser = options.parser(JOBS, rows=(50_000, "of ten cells"), repeat=(3, "runs of each"))
    parser.add_argument("--no-growth", action="store_true", help="leave out the run at ten times the rows")
    arguments = parser.parse_args()
    environment.install_peers()
    for name in arguments.only:
        compare(name, arguments.rows, arguments.repeat, not arguments.no_growth)
    print(report.setting(with_peers=True))


if __name__ == "__main__":
    main()
