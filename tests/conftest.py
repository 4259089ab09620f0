import json
import os
import signal
import subprocess
from contextlib import closing
from dataclasses import dataclass
from uuid import uuid4

import pytest
from hypothesis import settings

from tests.support.forking import ForkServer
from tests.support.programs import SCRIPTS, free_port, require, running
from tests.support.site import Site
from webscraper_node import load_node, preview, run
from webscraper_node.engine.collect import pool

# Nothing may leave this machine, or find real credentials.
for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("AWS_")]:
    del os.environ[name]
os.environ |= {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "DAGSTER_DISABLE_TELEMETRY": "1",
}

pytest_plugins = ["tests.support.databases", "tests.support.slow"]

# A shell's background job ignores Ctrl-C, and so would every program that a test starts and interrupts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fork_server():
    with closing(ForkServer()) as server:
        yield server


@pytest.fixture(autouse=True)
def forked_workers(fork_server, monkeypatch):
    monkeypatch.setattr(pool, "subprocess", fork_server)


@pytest.fixture
def new_site():
    sites = []

    def start(tls=None):
        sites.append(Site(tls))
        return sites[-1]

    yield start
    for started in sites:
        started.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def chromium():
    return require("chromium", "chromium-browser", "google-chrome", package="chromium")


@dataclass
class Outcome:
    report: object
    records: list
    ledger: list

    def column(self, name):
        return [record[name] for record in self.records]

    @property
    def paths(self):
        return ["/" + url.split("/", 3)[3] for url in self.column("url")]

    def line(self, url):
        (line,) = (line for line in self.ledger if line["url"] == url)
        return line

    def reason(self, url):
        return self.line(url)["reason"]


class Project:
    """A folder with one node file. Its nodes do not pause between requests or retries unless told to."""

    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "output" / "pages"

    def write(self, urls=None, method="urls", source=None, **sections):
        node = {
            "name": "pages",
            "source": {"method": method} | ({"urls": urls} if urls else {}) | (source or {}),
        }
        node |= sections | {"http": {"min_interval_ms": 0, "retry_delay_ms": 1} | sections.get("http", {})}
        path = self.folder / f"{node['name']}.yaml"
        path.write_text(json.dumps(node, indent=2))
        return path

    def node(self, *arguments, **sections):
        return load_node(self.write(*arguments, **sections))

    def preview(self, *arguments, **sections):
        return preview(self.node(*arguments, **sections))

    def run(self, *arguments, **sections):
        """A run to a local folder that accepts any result, unless `expect` is given."""
        lenient = {
            "min_records": 0,
            "max_failed": 1,
            "max_shrink": 1,
            "max_shrink_on_failures": 1,
            "max_fill_drop": 1,
        }
        report = run(self.node(*arguments, **{"expect": lenient} | sections))
        with open(f"{report.location}/urls.jsonl") as ledger:  # noqa: PTH123
            lines = [json.loads(line) for line in ledger]
        return Outcome(report, report.dataset.to_arrow().to_pylist(maps_as_pydicts="strict"), lines)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def s3_endpoint():
    port = free_port()
    command = [SCRIPTS / "moto_server", "-H", "127.0.0.1", "-p", port]
    with running(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}"


@dataclass
class Bucket:
    client: object
    name: str

    def put(self, key, body):
        self.client.put_object(Bucket=self.name, Key=key, Body=body)

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def keys(self):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=self.name)
        return [entry["Key"] for page in pages for entry in page.get("Contents", ())]


@pytest.fixture
def bucket(s3_endpoint, project):
    """An empty bucket on moto's server, which the project reaches through the connection `lake`."""
    import boto3

    made = Bucket(boto3.client("s3", endpoint_url=s3_endpoint), uuid4().hex)
    made.client.create_bucket(Bucket=made.name)
    with (project.folder / "connections.yaml").open("a") as connections:
        connections.write(f'lake: {{type: s3, endpoint_url: "{s3_endpoint}", region: us-east-1}}\n')
    return made
