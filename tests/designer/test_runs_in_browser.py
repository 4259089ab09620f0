"""Runs and schedules, in Chromium, with the Dagster that the designer starts."""

import asyncio
import re
import signal
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import dagster as dg
import httpx
import pytest
from dagster._core.events import EngineEventData
from dagster_shared.error import SerializableErrorInfo
from playwright.sync_api import expect

from tests.support.designer import (
    Designer,
    button,
    choose,
    connected,
    expect_records,
    field,
    new_node,
    open_saved,
    save,
    section,
    setting,
    tab,
)
from tests.support.programs import ROOT, is_listening, wait_until, webscraper
from tests.support.site import Reply, Site, json_reply
from tests.support.tea_shop import TEAS, listing
from webscraper_node import load_node, open_dataset, run
from webscraper_node.config.files.yaml_file import parse_yaml, read_yaml
from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.errors import WebScraperError

LONG = 180_000  # for Dagster to start, reload or run


@pytest.fixture(scope="module")
def designer(tmp_path_factory):
    """Its first nodes are there from the start, as Dagster takes seconds to load each new one."""
    folder = tmp_path_factory.mktemp("project")
    with closing(Site()) as site, Designer(folder) as designer, pytest.MonkeyPatch.context() as patch:
        assert webscraper("init", folder).returncode == 0
        (folder / ".env").write_text("API_KEY=from-before-the-start")
        for name, text in NODES.items():
            (folder / f"{name}.yaml").write_text(f"name: {name}\n{text}".replace("SITE", site.origin))
        designer.site = site
        patch.delenv("DAGSTER_HOME", raising=False)
        yield designer.start()


NODES = {
    "halted": "source: {method: template, url: 'SITE/{word}', parameters: {file: words.csv}}\n"
    "http: {timeout_s: 600}\n",
    "days": "source: {urls: ['SITE/{partition:%Y-%m}']}\npartitions: {every: month, start: 2025-01-01}\n",
    "unwanted": "source: {urls: [SITE/never]}\nhttp: {timeout_s: 600}\ndagster: {retries: 2}\n",
    "keyless": "source: {urls: [SITE/]}\nhttp: {auth: {method: bearer, token: '${NOT_SET}'}}\n",
    "shop": "source: {urls: [SITE/shop]}\noutput: {format: fields, rows: li.product, fields: {name: h3, price: .price}}\n",
}


def pressing(page, name):
    button(page, name).click(timeout=LONG)
    return page.get_by_role("tabpanel", name="Run")


def records_of(designer, name):
    return open_dataset(load_node(designer.folder / f"{name}.yaml")).to_arrow().to_pylist()


def instance_of(designer):
    return dg.DagsterInstance.from_config(str(designer.folder / ".webscraper/.dagster"))


def schedules(designer):
    query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { name scheduleState { status } } } } } }"
    answer = httpx.post(f"{designer.dagster}/graphql", json={"query": query}, timeout=60).json()
    (repository,) = answer["data"]["repositoriesOrError"]["nodes"]
    return {each["name"]: each["scheduleState"]["status"] for each in repository["schedules"]}


def test_dagster_has_its_port_and_its_folder_to_itself(designer):
    if sys.platform == "linux":  # from the start, though Dagster is not listening yet
        with socket.socket() as other, pytest.raises(OSError, match="in use"):
            other.bind(("127.0.0.1", urlsplit(designer.dagster).port))
    second = webscraper("ui", designer.folder, "--port", 0)
    assert (second.returncode, "A designer is already running" in second.stderr) == (2, True)


def test_a_failure_before_the_first_request_or_of_one_partition_shows_with_its_cause(page, designer):
    open_saved(page, "keyless")
    expect(pressing(page, "Run").get_by_role("alert")).to_contain_text(
        re.compile("failed.*NOT_SET"), timeout=LONG
    )
    designer.site["/2025-02"] = "February"
    days = load_node(designer.folder / "days.yaml")
    with pytest.raises(WebScraperError):
        run(days.for_partition("2025-01-01"))
    run(days.for_partition("2025-02-01"))
    page.goto("/")
    expect(page.get_by_role("row", name="keyless")).to_contain_text("Failed")
    expect(page.get_by_role("row", name="days").locator(".pill.bad")).to_be_visible()
    open_saved(page, "days")
    expect(tab(page, "Run").get_by_role("alert")).to_contain_text("The partition 2025-01-01 failed")
    with instance_of(designer) as instance:
        (only,) = instance.get_runs()
        assert instance.all_logs(only.run_id, dg.DagsterEventType.RUN_ENQUEUED)


def test_a_run_that_could_not_be_launched_says_why(designer):
    async def last_state():
        return [state async for state in Dagster(designer.dagster).follow(launched.run_id, asyncio.Event())][
            -1
        ]

    with instance_of(designer) as instance:
        launched = instance.add_run(dg.DagsterRun(job_name="any"))
        cause = SerializableErrorInfo("No such code location", [], "LookupError")
        instance.report_engine_event("Caught an error", launched, EngineEventData.engine_error(cause))
        instance.report_run_failed(launched)
    with ThreadPoolExecutor() as pool:  # Playwright has this thread's loop
        status, message = pool.submit(asyncio.run, last_state()).result()
    assert (status, message.splitlines()[-1]) == ("FAILURE", "No such code location")


def test_a_run_is_stopped_while_it_waits_or_starts(page, designer):
    designer.site["/never"] = Reply(delay=600)
    open_saved(page, "unwanted")
    pressing(page, "Run")
    expect(pressing(page, "Stop")).to_contain_text("The run was stopped", timeout=LONG)


def test_a_run_is_cut_off_by_ctrl_c_carried_on_stopped_and_started_over(page, designer):
    site, words = designer.site, designer.folder / "words.csv"
    site.serve({"/quick": "quick", "/slow": Reply("slow", delay=600), "/added": "added"})
    words.write_text("word\nquick\nslow\n")
    open_saved(page, "halted")
    expect(pressing(page, "Run")).to_contain_text("1 of 2 URLs", timeout=LONG)
    field(setting(page, "name"), "Name").fill("too_early")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("halted is running")
    page.goto("about:blank")

    designer.process.send_signal(signal.SIGINT)
    assert designer.process.wait(60) == 0
    assert not any(is_listening(urlsplit(url).port) for url in (designer.origin, designer.dagster))
    page.goto(designer.start().address)
    expect(page.get_by_role("row", name="halted")).to_contain_text("Stopped", timeout=LONG)
    open_saved(page, "halted")
    expect(tab(page, "Run")).to_contain_text("The run was stopped")
    expect(pressing(page, "Run")).to_contain_text("1 of 2 URLs", timeout=LONG)
    assert site.paths.count("/quick") == 1

    page.reload()
    connected(page)
    tab(page, "Run")
    expect(pressing(page, "Stop")).to_contain_text("If that list has changed, start over", timeout=LONG)
    site["/slow"] = "slow"
    words.write_text("word\nquick\nslow\nadded\n")
    expect(pressing(page, "Start over")).to_contain_text("Materialized3 records", timeout=LONG)
    assert site.paths.count("/quick") == 2
    page.get_by_role("tab", name="Recent runs").click()
    expect(page.get_by_role("tabpanel", name="Run").locator("tbody tr")).to_contain_text(
        ["Materialized", "Stopped"]
    )


def test_a_refused_run_is_accepted_or_repaired(page, designer):
    path = designer.folder / "shop.yaml"

    def refused(listed):
        designer.site["/shop"] = listing(TEAS)
        run(load_node(path))
        designer.site["/shop"] = listed
        with pytest.raises(WebScraperError):
            run(load_node(path))

    refused(listing(TEAS[:2]))
    open_saved(page, "shop")
    panel = tab(page, "Run")
    expect(panel.get_by_role("alert")).to_contain_text("If this result is right, press Accept.")
    expect(pressing(page, "Accept")).to_contain_text("Materialized2 records", timeout=LONG)
    refused(listing(TEAS, price_class="cost"))
    expect(panel.get_by_role("alert")).to_contain_text("Repair finds new selectors")
    button(page, "Repair").click()
    expect(page.get_by_role("dialog")).to_contain_text("priceRepaired24 of 24 values")
    expect(pressing(page, "Save and run")).to_contain_text("Materialized24 records", timeout=LONG)
    assert all(record["price"] for record in records_of(designer, "shop"))
    page.get_by_role("tab", name="Recent runs").click()
    expect(panel.get_by_role("row", name="Materialized").last).to_contain_text(re.compile("24.*100%"))
    expect(panel.get_by_role("row", name="Refused").last).to_be_visible()


def test_the_portfolio_poll_is_built_as_its_page_says_run_scheduled_and_renamed(page, designer, site):
    site.fallback = lambda request: (
        json_reply({"length": len(request.path)})
        if request.headers["X-API-Key"] == "the-right-key" and "GONE" not in request.path
        else Reply(status=404)
    )
    with closing(sqlite3.connect(designer.folder / "stocks.db")) as database:
        database.executescript(
            "CREATE TABLE portfolio (symbol); INSERT INTO portfolio VALUES ('MMM'), ('BA'), ('GONE')"
        )
    new_node(page, site.url("/api/quotes/{symbol}.json"), "An API", "quotes")
    choose(page, "Parameters", "SQL query")
    button(page, "New connection").click()
    field(page, "Connection name").fill("warehouse")
    page.get_by_role("dialog").get_by_role("textbox", name="URL").fill("sqlite:///stocks.db")
    button(page, "Test connection").click()
    expect(page.get_by_role("dialog")).to_contain_text("Connected.")
    button(page, "Save connection").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    setting(page, "source.parameters.query").get_by_role("textbox").fill("SELECT symbol FROM portfolio")
    choose(page, "Authentication", "API key")
    field(page, "Key").fill("${API_KEY}")
    request = page.get_by_role("tabpanel", name="Request")
    for key, shown in (
        ("mistyped", "3 failed"),
        ("the-right-key", "1 failed"),
    ):
        (designer.folder / ".env").write_text(f"API_KEY={key}")
        button(page, "Test").click()
        expect(request.get_by_role("alert")).to_contain_text(shown)
    expect(request.get_by_role("cell")).to_have_text(["MMM", "BA", "GONE"])
    expect(request.locator(".exchange", has_text="/MMM.json")).to_contain_text('{"length": 20}')
    button(page, "Preview").click()
    expect_records(page, 2)

    section(page, "Destination")
    page.get_by_role("switch", name="SQL table").click()
    expect(setting(page, "destination.format")).to_be_hidden()
    choose(page, "Connection", "warehouse", setting(page, "destination.table"))
    field(setting(page, "destination.table"), "Name").fill("quotes")
    choose(page, "Mode", "Append")
    section(page, "Schedule")
    field(page, "Schedule").fill("30 16 * * 1-5")
    button(page, "More settings of Schedule").click()
    field(page, "Time zone").fill("America/New_York")
    expect(pressing(page, "Run")).to_contain_text("Materialized", timeout=LONG)
    records = records_of(designer, "quotes")
    assert [(record["symbol"], record["length"]) for record in records] == [("MMM", 20), ("BA", 19)]
    manual = (ROOT / "docs/jobs/portfolio-poll.md").read_text().replace("127.0.0.1:8765", site.host)
    documented = parse_yaml(re.search("```yaml(.*?)```", manual, re.DOTALL)[1], "")
    assert read_yaml(designer.folder / "quotes.yaml").data == documented.data
    panel = page.get_by_role("tabpanel", name="Run")
    expect(panel).to_contain_text(re.compile(r"quotes in warehouse.*1 failed \(http_404\)"))

    link = page.get_by_role("link", name="Open the run in Dagster")
    expect(link).to_have_attribute("href", re.compile(rf"{designer.dagster}/runs/[\w-]{{36}}"))

    button(page, "Switch on").dblclick()
    expect(panel).to_contain_text(re.compile("Schedule on.*Next: .*16:30"))
    expect(panel.locator(".banner.bad")).to_have_count(0)
    with closing(sqlite3.connect(designer.folder / "stocks.db")) as database:
        database.executescript("UPDATE portfolio SET symbol = 'NEW' WHERE symbol = 'MMM'")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("API_KEY", "the-right-key")
        run(load_node(designer.folder / "quotes.yaml"))  # as a tick does, without the page
    setting(page, "schedule.cron").get_by_role("textbox").fill("45 17 * * 1-5")
    save(page)
    expect(panel).to_contain_text(re.compile("Next: .*17:45"), timeout=LONG)
    expect(panel.locator("tbody tr").first).to_contain_text("NEW")

    field(setting(page, "name"), "Name").fill("prices")
    button(page, "Save").click()
    page.wait_for_url("**/node?file=prices.yaml", timeout=LONG)
    assert schedules(designer) == {"prices_schedule": "RUNNING"}
    assert len(records_of(designer, "prices")) == 4
    field(setting(page, "name"), "Name").fill("half_typed")
    button(page, "Switch off").click()
    expect(panel).to_contain_text("Schedule off")
    assert load_node(designer.folder / "prices.yaml").name == "prices"
    page.goto("/")
    connected(page)
    button(page, "Delete prices").click()
    button(page, "Delete").click()
    wait_until(lambda: schedules(designer) == {}, LONG / 1000)


def test_a_running_dagster_is_used_and_must_run_the_same_node(window_on, designer, tmp_path):
    for name in ("unknown", "days"):
        (tmp_path / f"{name}.yaml").write_text(
            f"name: {name}\n{NODES['days']}".replace("SITE", designer.site.origin)
        )
    designer.site.fallback = "Any month"
    with (
        Designer(tmp_path, "--dagster-url", f"{designer.dagster}/") as guest,
        window_on(guest.origin).new_page() as page,
    ):
        page.goto(guest.start().address)
        open_saved(page, "unknown")
        expect(pressing(page, "Run")).to_contain_text(
            "has no asset unknown. Its definitions must", timeout=LONG
        )
        open_saved(page, "days")
        expect(pressing(page, "Run")).to_contain_text(
            "nothing arrived at this node's destination", timeout=LONG
        )
    assert not (tmp_path / ".webscraper/.dagster").exists()
