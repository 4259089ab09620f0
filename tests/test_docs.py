"""The manual's examples are valid, its links lead somewhere, and its tutorial and its jobs run."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.support.programs import ROOT, SCRIPTS, free_port, running
from tests.support.site import Reply
from webscraper_node import RefusedError, load_node, open_dataset, run
from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.files.loading import parse_node
from webscraper_node.config.files.yaml_file import YamlDocument, parse_yaml
from webscraper_node.config.node import Node

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SMALLEST_NODE = {"name": "pages", "source": {"urls": ["https://example.com/"]}}
DAGSTERS_OWN = {"ops", "execution", "type"}


def yaml_examples():
    for page in PAGES:
        for number, (language, text) in enumerate(BLOCK.findall(page.read_text())):
            if language == "yaml" and text.partition(":")[0] not in DAGSTERS_OWN:
                yield pytest.param(text, id=f"{page.stem}-{number}")


@pytest.mark.parametrize("text", list(yaml_examples()))
def test_a_yaml_example_is_a_node_a_part_of_one_or_connections(text, tmp_path):
    data = parse_yaml(text, "example").data
    if data.keys().isdisjoint(Node.model_fields):
        assert ConnectionsFile.model_validate(data).root.keys() == data.keys()
    else:
        (tmp_path / "shop.base.yaml").write_text("output: {format: fields}")
        (tmp_path / "parsers.py").write_text("def parse(response): ...")
        assert (
            data.keys() - {"extends"}
            <= parse_node(YamlDocument("example", SMALLEST_NODE | data), tmp_path).model_fields_set
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings_that_exist(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


class Reader:
    """Follows a page: saves each YAML block under the name in its first line, and runs the others."""

    def __init__(self, folder, port):
        self.folder = folder
        self.site = folder / "site"
        self.port = port

    def follow(self, page, *replacement):
        text = (ROOT / page).read_text()
        return self.follow_text(text.replace(*replacement) if replacement else text)

    def follow_text(self, text):
        """Gives all that was printed."""
        printed = ""
        environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
        for language, block in BLOCK.findall(text.replace("8765", str(self.port))):
            if language == "yaml":
                (self.folder / block.splitlines()[0].removeprefix("# ")).write_text(block)
            else:
                command = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
                printed += subprocess.check_output(
                    [*command, block], cwd=self.folder, env=environment, text=True, timeout=180
                )
        return printed


@pytest.fixture
def reader(tmp_path):
    made = Reader(tmp_path, free_port())
    shutil.copytree(ROOT / "examples/site", made.site)
    server = [sys.executable, "-m", "http.server", made.port, "-b", "127.0.0.1", "-d", made.site]
    with running(server, made.port, stderr=subprocess.DEVNULL):
        yield made


def test_the_tutorial_runs_as_written(reader, tmp_path):
    reader.follow("docs/tutorial.md")
    assert len((tmp_path / "tea/output/brewing/data/records.csv").read_text().splitlines()) == 6
    assert (tmp_path / "tea/output/pages/data/records.parquet").exists()


def test_the_page_on_suggestions_runs_and_gives_the_readmes_node(reader):
    reader.follow("docs/suggest.md")
    shown = next(
        text for language, text in BLOCK.findall((ROOT / "README.md").read_text()) if language == "yaml"
    )
    written = (reader.folder / "teas.yaml").read_text().replace(str(reader.port), "8765")
    assert parse_yaml(written, "").data == parse_yaml(shown, "").data | {"name": "teas"}
    assert open_dataset(load_node(reader.folder / "teas_pages.yaml")).to_arrow().num_rows == 5


def test_the_readmes_steps_put_a_shop_into_a_scheduled_table(reader):
    steps = (ROOT / "README.md").read_text().partition("**2. ")[2].partition("**5. ")[0]
    printed = reader.follow_text(steps)
    assert re.search(r"Spring Sencha +9\.80* +GBP", printed)
    nodes = [load_node(reader.folder / f"shop/{name}.yaml") for name in ("products", "products_pages")]
    assert {(node.schedule.cron, node.dagster.job) for node in nodes} == {("0 6 * * *", "shop")}


def test_the_manual_is_chunked_and_follows_edited_deleted_and_unlinked_pages(reader):
    printed = reader.follow("docs/jobs/manual-to-chunks.md")
    node = load_node(reader.folder / "search/manual.yaml")
    assert printed.endswith(f"to embed: {open_dataset(node).to_arrow().num_rows}\nto delete: 1\n")
    pages = reader.site / "help"
    (pages / "gifts.html").unlink()
    for page in pages.glob("*.html"):
        text = page.read_text().replace("teapots.html", "index.html")
        page.write_text(text.replace("</h1>", "</h1><p>Edited.</p>") if page.stem == "water" else text)
    report = run(node)
    ledger = map(json.loads, Path(report.ledger).read_text().splitlines())
    changes = {line["url"].rpartition("/")[2]: line["change"] for line in ledger}
    assert [changes[f"{name}.html"] for name in ("water", "gifts", "teapots")] == [
        "changed",
        *["removed"] * 2,
    ]
    chunks = report.dataset.to_arrow().to_pylist()
    assert not any(re.search("gifts|teapots", chunk["url"]) for chunk in chunks)
    assert [
        "Edited." in chunk["content"]
        for chunk in chunks
        if chunk["_change"] == "new" and "water" in chunk["url"]
    ] == [True]


def test_the_prices_reach_postgresql_once_and_as_the_page_says(reader, postgres):
    page = "docs/jobs/prices-to-postgresql.md"
    printed = reader.follow(page, "127.0.0.1:5432/analytics", postgres.address.partition("@")[2])
    assert ("6 unchanged" in printed, "  ! " in printed) == (True, False)
    rows = postgres("SELECT sku, price_as_listed, price FROM prices ORDER BY sku")
    assert (len(rows), rows[0]) == (6, ("00101", "£6.50", 6.5))
    for _, listed, price in rows[1:]:
        assert f"| {listed} | {'null' if price is None else f'{price:.2f}'} |" in (ROOT / page).read_text()


def test_the_portfolio_is_polled(reader):
    assert re.search(r"MMM +101\.25 .*\nBA ", reader.follow("docs/jobs/portfolio-poll.md"))


def test_the_files_of_a_statistics_page_become_one_table(reader):
    page = "docs/jobs/statistics-page.md"
    printed = reader.follow(page)
    promised = re.findall(r"^\| (harvest\S+) \| (\S+) \| (\d+) \|$", (ROOT / page).read_text(), re.MULTILINE)
    assert len(promised) == 4
    assert re.findall(r"(harvest-[\w.]+)\W+([\w.]+)\W+(\d+)", printed)[-4:] == promised


@pytest.fixture
def shop_api(tmp_path, site):
    """Datasette behind `site`. Gives the route that forwards to it."""
    (path := tmp_path / "shop.db").touch()
    port = free_port()
    command = [SCRIPTS / "datasette", path, "-p", port, "--setting", "suggest_facets", "off"]
    with (
        running(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"Host": site.host}) as client,
    ):

        def forward(request):
            real = client.get(request.path)
            return Reply(real.text, real.status_code, real.headers["content-type"])

        site["/shop/orders.json"] = forward
        yield forward


def test_the_orders_stay_in_step_through_updates_a_kill_and_an_outage(
    tmp_path, site, shop_api, postgres, monkeypatch
):
    def in_shop(statement):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as db, db:
            return db.execute(statement).fetchall()

    def lines():
        return sorted(
            postgres("SELECT id, status, customer_name, lines_sku, lines_quantity FROM order_lines")
        )

    def shops_lines():
        rows = in_shop("SELECT id, status, customer, lines FROM orders")
        return sorted(
            (id_, status, json.loads(customer)["name"], line["sku"], line["quantity"])
            for id_, status, customer, items in rows
            for line in json.loads(items)
        )

    def after_page_one(reply):
        site["/shop/orders.json"] = lambda request: reply if "_next" in request.path else shop_api

    reader = Reader(tmp_path, site.host.partition(":")[2])
    printed = reader.follow(
        "docs/jobs/orders-in-step.md", "127.0.0.1:5432/analytics", postgres.address.partition("@")[2]
    )
    assert re.findall(r"(\d+) records|since   (.*)|  ! ", printed) == [
        *[("500", ""), ("", "2026-01-26T08:00:00Z")],
        *[("3", ""), ("", "2026-02-01T09:30:00Z")],
    ]
    assert (len(before := lines()), before) == (499, shops_lines())

    monkeypatch.setenv("DB_PASSWORD", "your-password")
    path = tmp_path / "sales/orders.yaml"
    in_shop("UPDATE orders SET status = 'sent', updated_at = '2026-02-01T09:30:00Z' WHERE id > 100")
    with running([SCRIPTS / "webscraper", "run", path], stderr=subprocess.DEVNULL) as process:
        after_page_one(lambda request: process.kill())
        assert (process.wait(60), lines()) == (-9, before)
    after_page_one(shop_api)
    run(load_node(path))
    assert (before := lines()) == shops_lines()

    in_shop("UPDATE orders SET status = 'done', updated_at = printf('2026-02-%02dT10:00:00Z', 28 - id / 10)")
    after_page_one(Reply("Down for maintenance"))
    with pytest.raises(RefusedError, match="paging_failed"):
        run(load_node(path))
    assert lines() == before
    after_page_one(shop_api)
    assert (run(load_node(path)).since.lowest, lines()) == ("2026-02-28T10:00:00Z", shops_lines())


def test_the_price_history_is_as_the_page_says(reader):
    page = "docs/jobs/price-history.md"
    assert "  ! " not in reader.follow(page)
    rows = open_dataset(load_node(reader.folder / "watch/prices.yaml")).to_arrow().to_pylist()
    runs = {time: f"run {n}" for n, time in enumerate(sorted({row["_valid_from"] for row in rows}), 1)}
    shown = [
        f"| {row['sku']} | {row['price']:.2f} | {runs[row['_valid_from']]} | {runs.get(row['_valid_to'], 'null')} |"
        for row in rows
        if row["sku"] in ("00101", "00401")
    ]
    assert (len(rows), sorted(shown)) == (8, sorted(re.findall(r"\| 00.*", (ROOT / page).read_text())))


def test_the_graphql_example_reads_all_pages(project, site):
    def answer(request):
        body = json.loads(request.body)
        assert body["query"] == source["body"]["query"]
        number = int(body.get("variables", {}).get("after", 0)) + 1
        orders = {
            "nodes": [{"id": number}],
            "pageInfo": {"hasNextPage": number < 3, "endCursor": str(number)},
        }
        return Reply(json.dumps({"data": {"orders": orders}}))

    site["/"] = answer
    example = parse_yaml(
        BLOCK.search((ROOT / "docs/apis.md").read_text().partition("## GraphQL")[2])[2], "example"
    ).data
    source = example["source"] | {"url": site.url()}
    assert project.run(source=source, output=example["output"]).column("id") == [1, 2, 3]
