"""Turn one large HTML table into typed Parquet with webscraper-node and with pandas, and compare their times.

Then time ours alone at ten times the rows. Times are for the whole process, start-up included. Exits with 1 if
the two files hold different values.
"""

import argparse
import json
import random
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq

from benchmarks import environment, nginx, report
from benchmarks.environment import PEERS
from benchmarks.nodes import US, WEBSCRAPER
from benchmarks.options import positive
from benchmarks.timing import Measurement, time_command

PANDAS = "pandas.read_html"
NAMES = ("id", "name", "city", "day", "units", "price", "change", "revenue", "code", "note")
WORDS = ("black", "green", "white", "oolong", "smoked", "spring", "harbour", "mountain")
GROWTH = 10


def write_page(path: Path, rows: int) -> None:
    chance = random.Random(0)
    with path.open("w") as page:
        page.write("<!doctype html><meta charset=utf-8><title>Sales</title><table><thead><tr>")
        page.write("".join(f"<th>{name}</th>" for name in NAMES) + "</tr></thead><tbody>\n")
        for number in range(rows):
            cells = (
                number,
                f'<a href="/items/{number}">{chance.choice(WORDS)} {number}</a>',
                chance.choice(WORDS).title(),
                date(2020, 1, 1) + timedelta(chance.randrange(2000)),
                chance.randrange(1000),
                f"{chance.uniform(1, 500):.2f}",
                f"{chance.uniform(-9, 9):.1f}",
                f"{chance.uniform(0, 1e6):,.2f}",
                f"SKU-{chance.randrange(10**6):06}",
                " ".join(chance.choices(WORDS, k=3)),
            )
            page.write("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n")
        page.write("</tbody></table>")


def measure(name: str, url: str, folder: Path) -> tuple[Measurement, Path]:
    folder = Path(tempfile.mkdtemp(dir=folder))  # so that no run can reuse another's work
    output = folder / "output/sales/data/records.parquet" if name == US else folder / "sales.parquet"
    command = [environment.PYTHON, PEERS / "pandas_read_html.py", url, output]
    if name == US:
        node = {"name": "sales", "source": {"urls": [url]}, "output": {"format": "table"}}
        (folder / "node.yaml").write_text(json.dumps(node | {"http": {"max_response_mb": 900}}))
        command = [WEBSCRAPER, "run", "node.yaml"]
    timing = time_command(list(map(str, command)), folder, folder / "stdout.txt")
    rows = pq.read_metadata(output).num_rows
    print(f"{name}: {rows:,} rows in {timing.wall_s:.2f} s", file=sys.stderr)
    return Measurement(rows, timing), output


def check_same_values(ours: Path, theirs: Path) -> None:
    table = pq.read_table(ours, columns=list(NAMES))
    if table.field("day").type != "date32" or not table.equals(pq.read_table(theirs).cast(table.schema)):
        raise SystemExit("the two files hold different values, so the times cannot be compared")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("--rows", type=positive, default=50_000, help="of ten cells (default: %(default)s)")
    parser.add_argument("--repeat", type=positive, default=3, help="runs of each (default: %(default)s)")
    arguments = parser.parse_args()
    environment.install_peers()

    results: dict[str, list[Measurement]] = {US: [], PANDAS: []}
    files = {}
    with tempfile.TemporaryDirectory(prefix="tables-") as name, nginx.serve(folder := Path(name)) as origin:
        write_page(folder / "table.html", arguments.rows)
        write_page(folder / "large.html", GROWTH * arguments.rows)
        for _ in range(arguments.repeat):
            for contender, runs in results.items():
                run, files[contender] = measure(contender, f"{origin}/table.html", folder)
                runs.append(run)
        check_same_values(files[US], files[PANDAS])
        large, _ = measure(US, f"{origin}/large.html", folder)

    growth = large.timing.wall_s / median(run.timing.wall_s for run in results[US])
    print(report.table(results, baseline=US, unit="Rows"), end="\n\n")
    print(f"At {large.records:,} rows: {large.timing.wall_s:.2f} s, which is {growth:.1f} times as long")
    print(f"Hardware: {report.hardware()}")
    print(f"Peers: {environment.peer_versions()}")


if __name__ == "__main__":
    main()
