"""The real UI, whose runs are processes of their own on the multiprocess executor."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import dagster as dg
import pytest
from dagster_graphql import DagsterGraphQLClient
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import OFFLINE
from tests.support.programs import SCRIPTS, free_port, require, running, wait_until
from tests.support.site import Reply, Site, links, picture
from webscraper_node.engine.collect import worker

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:gql.client")  # Dagster's use of gql

DEFINITIONS = """
from pathlib import Path
import dagster as dg
from webscraper_node.dagster import load_definitions

@dg.asset
def reader(pages):
    Path(__file__).with_name("titles.txt").write_text("\\n".join(pages.to_arrow()["title"].to_pylist()))

defs = dg.Definitions.merge(load_definitions(Path(__file__).parent), dg.Definitions(assets=[reader]))
"""
TITLE = "Tea <b>& cake</b>"


@dataclass
class Webserver:
    folder: Path
    site: Site
    port: int
    pid: int

    @property
    def client(self):
        return DagsterGraphQLClient("127.0.0.1", self.port)

    def ending_of(self, run_id):
        ends = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED)
        client = self.client

        def ending():
            time.sleep(0.3)  # each query takes processor time from the run
            status = client.get_run_status(run_id)
            return status in ends and status.value

        return wait_until(ending, 180)


@pytest.fixture(scope="module")
def webserver(tmp_path_factory, dagster_home):
    folder, site, port = tmp_path_factory.mktemp("project"), Site(), free_port()
    site["/"] = f"<title>{TITLE}</title><img src=a.png>{links('/two', '/gone')}"
    site.serve({"/two": "<title>Second</title>two", "/a.png": picture(size=(80, 60))})
    node = {
        "name": "pages",
        "source": {"method": "recursive", "urls": [site.url()]},
        "images": {"include": True},
        "http": {"timeout_s": 600, "headers": {"X-Token": "${SITE_TOKEN}"}},
        "dagster": {"retries": 1},
    }
    (folder / "pages.yaml").write_text(json.dumps(node, indent=2))
    (folder / "definitions.py").write_text(DEFINITIONS)
    command = [SCRIPTS / "dagster-webserver", "-f", "definitions.py", "-h", "127.0.0.1", "-p", port]
    environment = os.environ | {"DAGSTER_HOME": str(dagster_home), "SITE_TOKEN": "never-shown"}
    with closing(site), running(command, port, signal.SIGKILL, cwd=folder, env=environment) as process:
        yield Webserver(folder, site, port, process.pid)


@pytest.fixture
def page(chromium, webserver):
    origin = f"http://127.0.0.1:{webserver.port}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(base_url=origin, viewport={"width": 1600, "height": 2000})
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page
        browser.close()


def entry(page, key):
    """The row of a table whose first cell is `key`."""
    return page.locator(
        f"tr:has(> td:first-child:text-is('{key}'), > td:first-child :text-is('{key}'))"
    ).first


def test_both_assets_are_materialized_from_the_launchpad_and_shown(page, webserver):
    page.goto("/asset-groups")
    page.get_by_role("button", name="Materialize all").click(modifiers=["Shift"])
    launchpad = page.get_by_role("dialog")
    expect(launchpad).to_contain_text("X-Token: ${SITE_TOKEN}")
    expect(launchpad).to_contain_text("method: recursive")
    expect(launchpad).not_to_contain_text("never-shown")
    with page.expect_response(lambda response: "LaunchPipelineExecution" in response.url) as launched:
        launchpad.get_by_role("button", name="Materialize").click()
    run_id = launched.value.json()["data"]["launchPipelineExecution"]["run"]["id"]
    page.goto("about:blank")  # an open page polls, and slows the run
    assert webserver.ending_of(run_id) == "SUCCESS"
    assert (webserver.folder / "titles.txt").read_text().splitlines() == [TITLE, "Second"]

    page.goto("/assets/pages_preview")
    expect(entry(page, "fetched_at")).to_contain_text("timestamp")
    expect(entry(page, "sample")).to_contain_text(TITLE)
    expect(page.get_by_role("img", name="thumbnail")).to_have_js_property("naturalWidth", 80)
    expect(entry(page, "columns_to_pin")).to_contain_text(re.compile(r"columns:\s+url: string"))

    page.goto("/assets/pages")
    expect(page.locator("body")).to_contain_text(re.compile(r"Row count\s*2"))
    expect(entry(page, "status")).to_contain_text("integer")
    expect(entry(page, "location")).to_contain_text(str(Path("output", "pages")))
    expect(entry(page, "not_scraped")).to_contain_text("http_404")
    page.get_by_role("tab", name="Checks").click()
    expect(page.locator("body")).to_contain_text(re.compile(r"schema_drift\s*Succeeded"))
    expect(page.locator("body")).to_contain_text(re.compile(r"all_urls_scraped\s*Failed"))


def processes():
    """The parent and the command of each live process, by its id."""
    command = [require("ps", package="procps"), "-A", "-ww", "-o", "pid=,ppid=,stat=,args="]
    rows = (line.split(None, 3) for line in subprocess.check_output(command, text=True).splitlines())
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if state[0] != "Z"}


def workers_below(pid, table):
    own = {pid} if worker.__name__ in table[pid][1] else set()
    return own.union(*(workers_below(child, table) for child in table if table[child][0] == pid))


def test_terminating_a_run_ends_it_in_mid_request_and_leaves_no_worker(webserver):
    site, output = webserver.site, webserver.folder / "stopped"
    site["/stuck"] = Reply("late", delay=600)
    config = {"source": {"urls": [site.url("/stuck")]}, "destination": {"path": output.name}}
    run_id = webserver.client.submit_job_execution(
        "__ASSET_JOB", run_config={"ops": {"pages": {"config": config}}}, asset_selection=["pages"]
    )
    wait_until(lambda: "/stuck" in site.paths, 180)
    workers = workers_below(webserver.pid, processes())
    webserver.client.terminate_run(run_id)
    assert webserver.ending_of(run_id) == "CANCELED"
    assert workers
    assert not workers & processes().keys()
    assert site.paths.count("/stuck") == 1
    assert not (output / "data").exists()
    (report,) = output.glob("runs/*/run.json")
    assert json.loads(report.read_text())["status"] == "failed"
