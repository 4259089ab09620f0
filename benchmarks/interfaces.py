"""Do the same jobs through each interface, at one size and at ten times that. An interface should add a constant, not a share.

`pages` turns real pages into Markdown. `cells` reads a paged HTML table, which SQL can do too. The designer is
already open in Chromium, and is timed from the click to the result. The other times are for the whole process.
Exits with 1 if an interface gives a wrong number of records.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from benchmarks import inputs, options, report
from benchmarks.inputs import COLUMNS, ROWS_A_PAGE, SAMPLE, Inputs
from benchmarks.nodes import (
    NAME,
    NODE_FILE,
    WEBSCRAPER,
    Settings,
    preview_node,
    published,
    run_node,
    write_node,
)
from benchmarks.timing import STDOUT, Measurement, Timing, time_command
from benchmarks.turns import GROWTH, take_turns
from tests.support.browser import OFFLINE
from tests.support.programs import require, running

PREVIEW_RECORDS = 10
PATIENCE_MS = 600_000


class Job(NamedTuple):
    sections: Settings
    records: int


def pages(site: Inputs, scale: int) -> Job:
    count = 2 * SAMPLE * scale
    return Job({"source": site.listed(site.real_page, count)}, count)


def cells(site: Inputs, scale: int) -> Job:
    count = 50 * scale
    source = {"urls": [site.numbered(inputs.table_page, count)], "paging": {"method": "step"}}
    sections = {"source": source, "output": {"format": "table", "layout": "cells"}}
    return Job(sections, count * ROWS_A_PAGE * len(COLUMNS))


def cli(job: Job, folder: Path) -> Measurement:
    return run_node(folder, **job.sections)


def cli_preview(job: Job, folder: Path) -> Measurement:
    return preview_node(folder, **job.sections)


def python(job: Job, folder: Path) -> Measurement:
    write_node(folder, **job.sections)
    program = f"from webscraper_node import load_node, run; run(load_node({NODE_FILE!r}))"
    timing = time_command([sys.executable, "-c", program], folder)
    return Measurement(published(folder).num_rows, timing)


def dagster(job: Job, folder: Path) -> Measurement:
    write_node(folder, **job.sections)
    definitions = (
        f"from webscraper_node.dagster import load_definitions\ndefs = load_definitions({str(folder)!r})"
    )
    (folder / "definitions.py").write_text(definitions)
    (home := folder / ".home").mkdir()
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    command = ["-m", "dagster", "asset", "materialize", "-f", "definitions.py", "--select", NAME]
    timing = time_command(["env", f"DAGSTER_HOME={home}", sys.executable, *command], folder)
    return Measurement(published(folder).num_rows, timing)


def sql(job: Job, folder: Path) -> Measurement:
    [url] = job.sections["source"]["urls"]
    steps = {
        "url": url.format(page="{0}"),
        "method": "step_sequential",
        "arguments": [{"start": 1, "step": 1}],
    }
    query = (
        f"COPY (FROM WebGetTable('{json.dumps(steps)}', NULL, 'MinRequestIntervalMilliseconds=0')) "
        "TO 'cells.parquet'; SELECT count(*) AS cells FROM 'cells.parquet'"
    )
    timing = time_command([WEBSCRAPER, "sql", query, "--json"], folder)
    return Measurement(json.loads((folder / STDOUT).read_bytes())[0]["cells"], timing)


class Designer(NamedTuple):
    page: Page
    project: Path

    def preview(self, job: Job, _: Path) -> Measurement:
        timing, summary = self._click(job, "Preview", ".summary")
        return Measurement(int(summary.split()[0]), timing)

    def run(self, job: Job, _: Path) -> Measurement:
        """The node has changed, so Dagster loads it anew, as it does after any edit."""
        timing, _ = self._click(job, "Run", "[role=tabpanel] .pill.good")
        return Measurement(published(self.project).num_rows, timing)

    def _click(self, job: Job, button: str, result: str) -> tuple[Timing, str]:
        write_node(self.project, **job.sections)
        self.page.goto(f"/node?file={NODE_FILE}")
        self.page.wait_for_function("window.did_handshake")
        started = time.perf_counter()
        self.page.get_by_role("button", name=button, exact=True).first.click()
        # Unlike a locator, this looks at every frame.
        ended = "(result) => document.querySelector(`${result}, .banner.bad`)?.innerText"
        text = self.page.wait_for_function(ended, arg=result).json_value()
        timing = Timing(time.perf_counter() - started, math.nan)
        if self.page.locator(".banner.bad").count():
            raise SystemExit(f"the designer says: {text}")
        return timing, text


@contextmanager
def open_designer(first: Job) -> Iterator[Designer]:
    chromium = require("chromium", "chromium-browser", "google-chrome", package="chromium")
    variables = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    with tempfile.TemporaryDirectory(prefix="project-") as project, sync_playwright() as playwright:
        write_node(Path(project), **first.sections)
        command = [WEBSCRAPER, "ui", project, "--port", 0, "--no-browser"]
        with running(command, stdout=subprocess.PIPE, text=True, env=variables) as server:
            address = server.stdout.readline().split()[-1]
            browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
            page = browser.new_page(base_url=address.partition("/?")[0])
            page.set_default_timeout(PATIENCE_MS)
            page.goto(address)
            designer = Designer(page, Path(project))
            designer.run(first, Path(project))  # the first run waits for Dagster to start
            yield designer


Door = Callable[[Job, Path], Measurement]
DOORS = ("cli", "python", "dagster", "designer", "sql", "cli-preview", "designer-preview")
HEADINGS = ("Door", "Wall s", f"x{GROWTH} wall s", "Growth", "Over cli s", f"x{GROWTH} over cli s")


def through(name: str, interface: Door, job: Job, folder: Path) -> Measurement:
    return interface(job, folder).expect(PREVIEW_RECORDS if name.endswith("preview") else job.records)


def compare(interfaces: dict[str, Door], jobs: list[Job], repeat: int) -> str:
    turns = {
        f"{name} {size}": partial(through, name, interface, job)
        for size, job in zip(("small", "large"), jobs, strict=True)
        for name, interface in interfaces.items()
    }
    walls = {turn: report.median_timing(runs).wall_s for turn, runs in take_turns(turns, repeat).items()}
    lines = []
    for name in interfaces:
        small, large = walls[f"{name} small"], walls[f"{name} large"]
        base = "cli-preview" if name.endswith("preview") else "cli"
        over = (
            f"{wall - walls[f'{base} {size}']:+.2f}" if base in interfaces else "-"
            for size, wall in (("small", small), ("large", large))
        )
        lines.append([name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.2f}", *over])
    return report.markdown([HEADINGS, *lines])


def main() -> None:
    arguments = options.parser(
        DOORS, scale=(1, "multiplies both sizes"), repeat=(2, "runs to take the median of")
    ).parse_args()
    interfaces: dict[str, Door] = {
        "cli": cli,
        "python": python,
        "dagster": dagster,
        "sql": sql,
        "cli-preview": cli_preview,
    }
    with inputs.serve() as site, ExitStack() as stack:
        if any(name.startswith("designer") for name in arguments.only):
            designer = stack.enter_context(open_designer(cells(site, 1)))
            interfaces |= {"designer": designer.run, "designer-preview": designer.preview}
        for make in (pages, cells):
            small, large = jobs = [make(site, arguments.scale * times) for times in (1, GROWTH)]
            able = {name: interfaces[name] for name in arguments.only if name != "sql" or make is cells}
            table = compare(able, jobs, arguments.repeat)
            print(f"{small.records:,} and {large.records:,} {make.__name__}\n\n{table}\n", flush=True)
    print(report.setting())


if __name__ == "__main__":
    main()
