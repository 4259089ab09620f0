"""Writes a node, and times its run through the command line."""

import json
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.timing import STDOUT, Measurement, Timing, time_command
from webscraper_node import load_node, open_dataset
from webscraper_node.journal.workspace import new_run_id

US = "webscraper"
WEBSCRAPER = Path(sys.executable).with_name("webscraper")
NAME = "job"
NODE_FILE = f"{NAME}.yaml"
OUTPUT = Path("output", NAME)
CONCURRENCY = 32

Settings = dict[str, Any]


def unpaced(concurrency: int = CONCURRENCY) -> Settings:
    return {"concurrency": concurrency, "per_host_concurrency": concurrency, "min_interval_ms": 0}


def crawl_from(*urls: str) -> Settings:
    return {"method": "recursive", "urls": urls, "include_urls": ["*.html"], "depth": None, "max_urls": None}


def write_node(folder: Path, **sections: Any) -> Path:
    """Without an `http` section, nothing slows its requests down."""
    path = folder / NODE_FILE
    path.write_text(json.dumps({"name": NAME, "http": unpaced()} | sections, indent=2))  # JSON is YAML
    return path


def write_database(folder: Path, url: str) -> None:
    """As the connection `db`."""
    (folder / "connections.yaml").write_text(json.dumps({"db": {"type": "sql", "url": url}}))


def run_node(folder: Path, **sections: Any) -> Measurement:
    timing = time_command([WEBSCRAPER, "run", write_node(folder, **sections), "--json"], folder)
    return Measurement(json.loads((folder / STDOUT).read_bytes())["records"], timing)


def preview_node(folder: Path, **sections: Any) -> Measurement:
    timing = time_command([WEBSCRAPER, "preview", write_node(folder, **sections), "--json"], folder)
    return Measurement(len(json.loads((folder / STDOUT).read_bytes())["records"]), timing)


def run_in_shards(folder: Path, shards: int, **sections: Any) -> list[Timing]:
    """The plan, each shard and the merge, one after another, each in a process of its own."""
    write_node(folder, **sections)
    start = (
        "from webscraper_node import load_node; from webscraper_node.engine import shards; "
        f"step = load_node({NODE_FILE!r}), shards.Sharding({new_run_id()!r}, {shards})"
    )
    calls = ["prepare(*step)", *(f"scrape_shard(*step, {index})" for index in range(shards)), "merge(*step)"]
    return [time_command([sys.executable, "-c", f"{start}; shards.{call}"], folder) for call in calls]


def published(folder: Path) -> pa.Table:
    """What the folder's node has published, read back from its destination."""
    return open_dataset(load_node(folder / NODE_FILE)).to_arrow()
