"""Writes a node, and times its run through the command line."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.timing import STDOUT, Measurement, time_command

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
