import importlib
import runpy
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import duckdb
import pytest

from tests.support.programs import ROOT, free_port, require, running
from webscraper_node import load_node, run

EXAMPLES = ROOT / "examples"
PORT = b"8765"
EXPECTED = {
    "blog_posts": {"records": 2},
    "brewing_table": {"records": 5},
    "guides_text": {"records": 3},
    "help_chunks": {"records": 14},
    "help_pages": {"records": 8},
    "home_page": {"records": 1},
    "exchange_rates": {"records": 3},
    "portfolio_quotes": {"records": 5},
    "product_details": {"records": 5},
    "product_list": {"records": 5},
    "product_images": {"records": 5, "images": 6},
    "product_tags": {"records": 5},
    "rendered_stock": {"records": 5},
    "site_crawl": {"records": 15},
    "weekly_sales": {"records": 6},
}


@dataclass
class Copy:
    """The examples, moved to another folder and another port."""

    folder: Path
    port: int

    def __post_init__(self):
        shutil.copytree(EXAMPLES, self.folder, ignore=shutil.ignore_patterns("output", ".*", "__pycache__"))
        for path in self.folder.rglob("*"):
            if path.is_file() and path.parent.name != "images":
                path.write_bytes(path.read_bytes().replace(PORT, str(self.port).encode()))

    def demo(self):
        command = [sys.executable, self.folder / "demo.py"]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=self.folder)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    copy = Copy(tmp_path_factory.mktemp("served") / "examples", free_port())
    command = [sys.executable, "-m", "http.server", copy.port, "-b", "127.0.0.1", "-d", copy.folder / "site"]
    with running(command, copy.port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield copy


@pytest.mark.parametrize("name", sorted({*EXPECTED, *(path.stem for path in EXAMPLES.glob("nodes/*.yaml"))}))
def test_each_node_gives_its_records(served, name):
    node = load_node(served.folder / "nodes" / f"{name}.yaml")
    if node.browser.render != "never":
        require("chromium", "chromium-browser", "google-chrome", package="chromium")
    if name == "product_details":
        run(load_node(served.folder / "nodes" / "product_list.yaml"))
    report = run(node.for_partition(node.partitions and str(node.partitions.start)))
    found = {"records": report.dataset.to_arrow().num_rows, "images": report.images}
    assert found == {"images": 0} | EXPECTED[name]
    assert (report.counts["failed"], report.warnings()) == (0, [])


def test_the_definitions_hold_every_node_and_a_downstream_asset_that_runs(served):
    defs = runpy.run_path(str(served.folder / "definitions.py"))["defs"]
    assert {spec.key.path[-1] for spec in defs.resolve_all_asset_specs()} >= set(EXPECTED)
    keys = [dg.AssetKey("site_crawl"), dg.AssetKey("longest_pages")]
    result = defs.resolve_implicit_global_asset_job_def().execute_in_process(asset_selection=keys)
    assert len(result.output_for_node("longest_pages")) == 3


def test_the_dg_project_puts_three_shops_in_its_warehouse_and_compares_them(served, monkeypatch):
    root = served.folder / "shops"
    monkeypatch.syspath_prepend(root / "src")
    defs = importlib.import_module("shops.definitions").defs()
    assert [schedule.name for schedule in defs.schedules] == ["shops_schedule"]
    assert defs.resolve_implicit_global_asset_job_def().execute_in_process().success
    with duckdb.connect(root / "warehouse.duckdb") as warehouse:
        assert warehouse.execute("SELECT name, shop, price::double FROM shops.cheapest").fetchall() == [
            ("Harbour Breakfast", "north", 6.5),
            ("Mountain Oolong", "west", 11.75),
            ("Spring Sencha", "south", 7.9),
        ]
    assert {path.name for path in (root / "output").iterdir()} == {"north", "south", "west"}


def test_the_demo_serves_the_site_and_shows_the_rows(tmp_path):
    done = Copy(tmp_path / "examples", free_port()).demo()
    assert (done.returncode, done.stderr) == (0, "")
    for shown in ("Serving the example site", "fetched_at", "/guides/cold-brew.html", "15 records in output"):
        assert shown in done.stdout


def test_the_demo_uses_a_server_of_the_site_that_is_already_there(served):
    done = served.demo()
    assert (done.returncode, "already served" in done.stdout) == (0, True), done.stderr


def test_the_demo_says_so_when_another_program_has_the_port(tmp_path, site):
    site["/"] = "another site"
    port = int(site.host.rpartition(":")[2])
    done = Copy(tmp_path / "examples", port).demo()
    assert done.returncode == 1
    assert done.stderr.startswith(f"The example site needs port {port}, and another program has it")
