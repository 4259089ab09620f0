"""The designer as people use it: `webscraper ui` on an empty folder, in Chromium, with the real Dagster."""

import asyncio
import re
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import boto3
import dagster as dg
import httpx
import pytest
from dagster._core.events import EngineEventData
from dagster_shared.error import SerializableErrorInfo
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.programs import ROOT, SCRIPTS, is_listening, running
from tests.support.site import Reply, json_reply, links, picture
from webscraper_node import load_node, open_dataset, run
from webscraper_node.config.files.yaml_file import parse_yaml, read_yaml
from webscraper_node.designer.dagster_client import Dagster
from webscraper_node.errors import WebScraperError

HOSTILE = "<img src=x onerror=top.pwned=1>"
SHOP = """<title>Shop</title><link rel=stylesheet href=/shop.css><script>top.pwned = 1</script>
<h1 onclick="top.pwned = 1">Teas</h1><img src=x onerror="top.pwned = 1"><ul>
<li class=product><a href=/assam>Assam</a> <span class=price>6.50</span></li>
<li class=product><a href=/sencha>Sencha</a> <span class=price>9.80</span></li>
<li class=product><a href=/oolong>Oolong</a> <span class=price>12.40</span></li></ul>"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def setting(page, dotted):
    return page.locator(f"[data-setting='{dotted}']").first


def choose(page, name, option, within=None):
    (within or page).locator(f".q-select:has([aria-label='{name}'])").click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("listbox")).to_have_count(0)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel", name=name)


def section(page, title):
    page.locator(".section > div > .q-item", has_text=title).click()


def add_chip(page, dotted, text):
    setting(page, dotted).locator("input").fill(text)
    page.keyboard.press("Enter")


def connected(page):
    page.wait_for_function("window.did_handshake")


def new_node(page, url, goal, name):
    connected(page)
    page.get_by_role("radio", name=goal).click()
    field(page, "Web address").fill(url)
    field(page, "Web address").press("Enter")
    page.wait_for_url("**/new/*")
    connected(page)
    field(page, "Name").fill(name)


def open_file(page, designer, name, text):
    (designer.folder / name).write_text(text)
    page.goto(f"/node?file={name}")
    connected(page)
    return designer.folder / name


def expect_records(page, count):
    expect(page.locator(".summary")).to_contain_text(re.compile(rf"^{count} records?,"))


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator(".top-bar .pill")).to_have_text("Saved")


def reopen(page, name):
    save(page)
    page.goto("/")
    page.get_by_role("link", name=name, exact=True).click()
    expect(field(setting(page, "name"), "Name")).to_have_value(name)


def records_of_saved(page, designer, name):
    """Run here, as Dagster takes many seconds to load a new node."""
    reopen(page, name)
    return run(load_node(designer.folder / f"{name}.yaml")).dataset.to_arrow().to_pylist()


def reopen_and_run(page, designer, name):
    """Gives the records that Dagster's run has published."""
    reopen(page, name)
    connected(page)
    button(page, "Run").click()
    outcome = page.get_by_role("tabpanel", name="Run").locator(".fill .pill.good, .banner.bad").first
    expect(outcome).to_have_text("Materialized", timeout=180_000)
    return open_dataset(load_node(designer.folder / f"{name}.yaml")).to_arrow().to_pylist()


def test_only_the_token_from_the_right_host_and_origin_gets_in(designer):
    socket = f"{designer.origin.replace('http', 'ws')}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with httpx.Client(base_url=designer.origin) as client:
        for path in ("/", "/?token=wrong", "/static/designer.js", "/_nicegui_ws/socket.io/?EIO=4"):
            assert client.get(path).status_code == 403
        assert client.get(designer.address, headers={"Host": "rebound.test"}).status_code == 403
        assert client.get(designer.address).headers["location"] == "/"
        assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
        assert client.get("/", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
        assert "not a node file of this project" in client.get("/node?file=../pages.yaml").text
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
    for origin, headers in (("http://other.test", cookie), (designer.origin, {})):
        with (
            pytest.raises(InvalidStatus, match="403"),
            connect(socket, origin=origin, additional_headers=headers),
        ):
            pass
    with connect(socket, origin=designer.origin, additional_headers=cookie) as accepted:
        assert "sid" in accepted.recv(10)


def test_a_file_written_by_hand_keeps_its_comments_and_its_secrets(page, designer, site):
    site["/"] = lambda request: f"<p>Sent {request.headers['X-Token']} and {request.headers['X-Api-Key']}</p>"
    text = (
        f"# Mine.\nname: by_hand\nsource:\n  urls: [{site.url()}]  # the start\nhttp:\n  retries: 1  # be brief\n"
        "  headers: {X-Token: '${SITE_TOKEN}', X-Api-Key: typed-in-the-file}\n"
    )
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))
    path = open_file(page, designer, "by_hand.yaml", text)
    section(page, "Requests")
    field(page, "Retries").fill("900")
    expect(setting(page, "http.retries")).to_contain_text("900 is too many; use 0 to 100")
    field(page, "Retries").fill("5")
    expect(setting(page, "http.retries")).not_to_contain_text("too many")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".reader")).to_contain_text("Sent ${SITE_TOKEN} and ")
    expect(tab(page, "Pick").frame_locator("iframe").locator("p")).to_contain_text("${SITE_TOKEN}")
    expect(tab(page, "YAML")).to_contain_text("retries: 5  # be brief")
    save(page)
    assert path.read_text() == text.replace("retries: 1", "retries: 5")
    sent = "".join([*frames, page.request.get("/node?file=by_hand.yaml").text()])
    assert "X-Api-Key" in sent
    assert not re.search("typed-in-the-file|from-the-environment", sent)

    path.write_text(text + "notes: theirs\n")
    field(page, "Retries").fill("6")
    button(page, "Save").click()
    button(page, "Load theirs").click()
    expect(field(page, "Retries").or_(page.locator("[aria-label=Retries]")).first).to_have_value("1")
    assert path.read_text().endswith("notes: theirs\n")


def test_a_node_is_mended_and_extended_from_the_keyboard(page, designer):
    path = open_file(
        page, designer, "mended.yaml", "name: mended\nsource: {urls: ['file:sample.html'], oops: 1}\n"
    )
    button(page, "Remove").press("Enter")
    tags = setting(page, "output.include_tags")
    tags.locator("input").fill("h1, h2")
    page.keyboard.press("Enter")
    expect(tags.locator(".q-chip__content")).to_have_text(["h1", "h2"])
    page.keyboard.type("p")
    page.keyboard.press("Tab")  # leaving the field keeps the word
    expect(tags.locator(".q-chip__content")).to_have_text(["h1", "h2", "p"])
    tags.locator("input").fill("li")
    save(page)  # and so does saving
    expect(tags.locator(".q-chip__content")).to_have_text(["h1", "h2", "p", "li"])
    assert "li" in load_node(path).output.include_tags
    page.locator(".section > div > .q-item", has_text="Overrides").press("Enter")
    button(page, "Add to Overrides").press("Enter")
    expect(field(page, "Name in Overrides")).to_be_focused()
    page.keyboard.type("http.retries")
    page.keyboard.press("Tab")
    page.keyboard.type("7")
    save(page)
    node = load_node(path)
    assert (node.output.include_tags, node.http.retries) == (["h1", "h2", "p", "li"], 7)
    expect(setting(page, "http.retries")).to_contain_text("also set under Overrides")


def test_a_slow_preview_is_cancelled(page, site):
    site["/"] = Reply("late", delay=60)
    new_node(page, site.url(), "This page", "slow")
    button(page, "Cancel").click()
    expect(button(page, "Fetch a sample")).to_be_visible(timeout=8000)


def test_nodes_are_made_from_examples_duplicated_and_deleted_beside_a_broken_one(page, designer):
    (designer.folder / "broken.yaml").write_text("name: broken\nsource: {urls: [a.test], deepth: 3}\n")
    connected(page)
    button(page, "A table as typed rows").click()
    expect_records(page, 3)
    save(page)
    page.goto("/")
    expect(page.get_by_role("row", name="broken.yaml")).to_contain_text("source.deepth: is not a setting")
    connected(page)
    button(page, "Duplicate delivery_rates").click()
    expect(page.get_by_role("row", name="delivery_rates_copy")).to_contain_text("Never")
    button(page, "Delete delivery_rates").click()
    button(page, "Delete").click()
    expect(page.get_by_role("link", name="delivery_rates", exact=True)).to_have_count(0)
    assert [path.name for path in designer.folder.glob("delivery*")] == ["delivery_rates_copy.yaml"]


def test_a_crawl_is_redrawn_without_requests_and_run(page, designer, site):
    escaped = HOSTILE.replace("<", "&lt;")
    site["/"] = (
        f"<title>{escaped}</title><nav>Menu</nav><h1>Home</h1><p>{escaped}</p><img src=a.png>{links('/two', '/gone')}"
    )
    site.serve({"/two": "<title>Second</title><h1>Two</h1>", "/a.png": picture(size=(80, 60))})
    new_node(page, site.url(), "Whole site", "crawl")
    reader = page.get_by_role("tabpanel", name="Records").locator(".reader")
    expect(reader.get_by_role("heading", name="Home")).to_be_visible()
    expect(reader).to_contain_text(HOSTILE)
    requests = len(site.requests)
    add_chip(page, "output.exclude_tags", "nav")
    expect(reader).not_to_contain_text("Menu")
    page.get_by_role("button", name="Second").click()
    choose(page, "Output format", "Tags as JSON")
    expect(reader.get_by_role("tree")).to_contain_text("h1")
    expect(reader).to_contain_text("/two")
    page.locator(".page-item").first.click()
    expect(tab(page, "Skipped")).to_contain_text("http_404")
    assert len(site.requests) == requests

    choose(page, "Output format", "Markdown")
    tab(page, "Pick").frame_locator("iframe").get_by_text("Home").click()
    button(page, "Exclude").click()
    section(page, "Images")
    page.get_by_role("switch", name="Include images").click()
    tab(page, "Records")
    expect(reader.locator(".thumbnails img")).to_have_js_property("naturalWidth", 80)
    assert page.evaluate("window.pwned") is None

    records = reopen_and_run(page, designer, "crawl")
    assert [record["title"] for record in records] == [HOSTILE, "Second"]
    assert (designer.folder / "crawl.yaml").read_text() == (
        f"name: crawl\nsource:\n  method: recursive\n  urls: [{site.url()}]\n"
        "output:\n  exclude_tags: [nav, h1]\nimages:\n  include: true\n"
    )
    link = page.get_by_role("link", name="Open the run in Dagster")
    expect(link).to_have_attribute("href", re.compile(rf"{designer.dagster}/runs/[\w-]{{36}}"))
    page.get_by_role("tab", name="Ledger").click()
    field(page, "Search the ledger").fill("404")
    expect(page.get_by_role("tabpanel", name="Run").locator(".ledger tbody tr")).to_have_text(
        [re.compile("/gone")]
    )
    page.goto("/")
    expect(page.get_by_role("row", name=re.compile("^crawl"))).to_contain_text("2 records")


def test_an_uploaded_rtf_list_is_run(page, designer, site):
    urls = site.serve({"/a": "<p>A</p>", "/b": "<p>B</p>"})
    new_node(page, urls[0], "This page", "listed")
    choose(page, "URL fetch method", "File")
    with page.expect_file_chooser() as chooser:
        button(page, "Upload").click()
    rtf = rf"{{\rtf1\ansi {urls[0]}\par {urls[1]}\par}}".encode()
    chooser.value.set_files({"name": "my list.rtf", "mimeType": "application/rtf", "buffer": rtf})
    expect(field(page, "File")).to_have_value("uploads/my_list.rtf")
    button(page, "Preview").click()
    expect_records(page, 2)
    assert [record["url"] for record in records_of_saved(page, designer, "listed")] == urls


def test_a_sitemap_on_s3_is_run_through_a_connection_made_in_place(page, designer, site, s3_endpoint):
    urls = site.serve({"/a": "<p>A</p>", "/b": "<p>B</p>", "/c": "<p>C</p>"})
    s3 = boto3.client("s3", endpoint_url=s3_endpoint)
    s3.create_bucket(Bucket="a-designer-bucket")
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    s3.put_object(Bucket="a-designer-bucket", Key="sitemap.xml", Body=f"<urlset>{entries}</urlset>")
    new_node(page, site.url(), "Sitemap", "mapped")
    choose(page, "URL fetch method", "S3")
    button(page, "New connection").click()
    field(page, "Connection name").fill("lake")
    field(page, "Endpoint").fill(s3_endpoint)
    button(page, "Test connection").click()
    expect(page.get_by_role("dialog")).to_contain_text("Connected. Buckets:")
    button(page, "Save connection").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    field(page, "Bucket").fill("a-designer-bucket")
    field(page, "Path").fill("sitemap.xml")
    button(page, "Preview").click()
    expect_records(page, 3)
    assert [record["url"] for record in reopen_and_run(page, designer, "mapped")] == urls


def test_a_picked_table_is_run_with_a_pinned_type(page, designer, site):
    site["/"] = (
        "<table><tr><th>Day<th>Opens<tr><td>Friday<td>9</table>"
        "<table><caption>Delivery</caption><tr><th>Zone<th>Days<tr><td>Town<td>1<tr><td>Abroad<td>8</table>"
    )
    new_node(page, site.url(), "A table", "rates")
    page.get_by_role("button", name="Table 2: Delivery").click()
    expect(field(page, "Criteria")).not_to_have_value("")
    expect_records(page, 2)
    tab(page, "Schema")
    choose(page, "Type of Days", "string")
    expect(button(page, "Unpin Days")).to_be_visible()
    button(page, "How to read Zone").click()
    setting(page, "null_values").locator("input").fill("Town")
    button(page, "Apply").click()
    expect(button(page, "Unpin Zone")).to_be_visible()
    assert site.paths == ["/"]
    records = records_of_saved(page, designer, "rates")
    assert [(record["Zone"], record["Days"]) for record in records] == [(None, "1"), ("Abroad", "8")]


def test_fields_picked_by_mouse_and_by_keyboard_are_run(page, designer, site):
    site.serve({"/": SHOP, "/shop.css": Reply("h1 {color: teal}", content_type="text/css")})
    new_node(page, site.url(), "Fields", "teas")
    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_css("color", "rgb(0, 128, 128)")
    frame.locator("h1").click()
    frame.get_by_text("Sencha").click()
    expect(frame.locator("li[data-mark=row] > a[data-mark=match]")).to_have_count(3)
    expect(page.get_by_role("status", name="Values")).to_have_text("3 of 3 rowsAssamSenchaOolong")
    button(page, "Add field").click()
    expect(frame.locator("[data-mark=kept]")).to_have_count(3)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(field(page, "Column name")).to_have_value("price")
    expect(field(page, "Column name")).to_be_focused()
    page.keyboard.press("Enter")
    expect(tab(page, "Records")).to_contain_text("12.4")
    assert page.evaluate("window.pwned") is None
    records = records_of_saved(page, designer, "teas")
    assert [(each["name"], float(each["price"])) for each in records] == [
        ("Assam", 6.5),
        ("Sencha", 9.8),
        ("Oolong", 12.4),
    ]


def listing(names, price_class="price", more=""):
    cards = (
        f"<li class=product><a href=/{name}><h3>{name} tea</h3></a> <span class={price_class}>${len(name)}.50</span>"
        for name in names
    )
    return f"<title>Shop</title><h1>Teas</h1><ul>{''.join(cards)}</ul>{more}"


TEAS = [f"{kind}{'x' * n}" for kind in ("Assam", "Sencha", "Oolong") for n in range(8)]


def test_a_pasted_shop_is_suggested_paged_repaired_and_accepted(page, designer, site):
    site.serve({"/": listing(TEAS[:12], more="<a rel=next href=/2>Next</a>"), "/2": listing(TEAS[12:])})
    site.fallback = lambda request: f"<h1>{request.path[1:]}</h1><p>All about {request.path}.</p>"
    new_node(page, site.url(), "Find the data", "shop")
    expect(page.locator(".summary")).to_contain_text("Page 2 gives 12 records")
    expect(page.get_by_role("tabpanel", name="Records")).to_contain_text("Assamx tea")
    page.get_by_role("button", name="The page's text").click()
    expect_records(page, 1)
    button(page, "Undo").click()
    expect(page.get_by_role("button", name="A list of 12 rows")).to_have_attribute("aria-pressed", "true")
    choose(page, "Paging", "None")
    button(page, "Preview").click()
    expect_records(page, 10)
    frame = tab(page, "Pick").frame_locator("iframe")
    frame.get_by_text("$5.50").click()
    expect(page.get_by_role("status", name="Values")).to_contain_text("12 of 12 rows")
    frame.get_by_text("Next").click()
    button(page, "Follow the pages").click()
    expect(page.locator(".summary")).to_contain_text("Page 2 gives 12 records")

    save(page)
    path = designer.folder / "shop.yaml"
    open_file(page, designer, "shop.yaml", path.read_text() + "http: {trusted_hosts: [127.0.0.1]}\n")
    assert run(load_node(path)).records == 24
    button(page, "Preview").click()
    button(page, "Read each row's page").click()
    page.wait_for_url("**/new/*")
    expect(field(setting(page, "name"), "Name")).to_have_value("shop_pages")
    expect(page.get_by_role("tabpanel", name="Records")).to_contain_text("Assamx")

    def refused():
        with pytest.raises(WebScraperError):
            run(load_node(path))
        page.goto("/node?file=shop.yaml")
        connected(page)
        return tab(page, "Run")

    site["/"] = listing(TEAS, price_class="cost")
    panel = refused()
    button(page, "Repair").click()
    expect(page.get_by_role("dialog")).to_contain_text("priceRepaired24 of 24 values")
    button(page, "Save and run").click()
    expect(panel).to_contain_text("Materialized24 records", timeout=180_000)
    assert open_dataset(load_node(path)).to_arrow()["price"].null_count == 0

    site["/"] = listing(TEAS[:2], price_class="cost")
    panel = refused()
    button(page, "Accept").click()
    expect(panel).to_contain_text("Materialized2 records", timeout=180_000)
    page.get_by_role("tab", name="Recent runs").click()
    expect(panel.get_by_role("row", name="Materialized").last).to_contain_text(re.compile("24.*100%"))
    expect(panel.get_by_role("row", name="Refused").last).to_be_visible()


def test_the_portfolio_poll_is_built_as_its_page_says_run_and_scheduled(page, designer, site):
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
        (None, "write API_KEY=... in"),
        ("mistyped", "3 failed"),
        ("the-right-key", "1 failed"),
    ):
        (designer.folder / ".env").write_text(f"API_KEY={key}" if key else "")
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
    records = reopen_and_run(page, designer, "quotes")
    assert [(record["symbol"], record["length"]) for record in records] == [("MMM", 20), ("BA", 19)]
    manual = (ROOT / "docs/jobs/portfolio-poll.md").read_text().replace("127.0.0.1:8765", site.host)
    documented = parse_yaml(re.search("```yaml(.*?)```", manual, re.DOTALL)[1], "")
    assert read_yaml(designer.folder / "quotes.yaml").data == documented.data
    panel = page.get_by_role("tabpanel", name="Run")
    expect(panel).to_contain_text(re.compile(r"quotes in warehouse.*1 failed \(http_404\)"))

    button(page, "Switch on").dblclick()
    expect(panel).to_contain_text("Schedule on")
    page.reload()
    connected(page)
    expect(tab(page, "Run")).to_contain_text(re.compile("Schedule on.*Next: .*16:30"))
    section(page, "Schedule")
    setting(page, "schedule.cron").get_by_role("textbox").fill("45 17 * * 1-5")
    save(page)
    expect(panel).to_contain_text(re.compile("Next: .*17:45"), timeout=180_000)
    field(setting(page, "name"), "Name").fill("half_typed")
    button(page, "Switch off").click()
    expect(panel).to_contain_text("Schedule off")
    assert load_node(designer.folder / "quotes.yaml").name == "quotes"


def test_an_incremental_api_load_is_built_in_the_form(page, designer, site):
    site["/orders"] = json_reply([{"id": 7, "customer": {"name": "A"}, "lines": [{"n": 1}, {"n": 2}]}])
    with (designer.folder / "connections.yaml").open("a") as connections:
        connections.write('orders_db: {type: sql, url: "sqlite:///orders.db"}\n')
    new_node(page, site.url("/orders?after={since}"), "An API", "orders")
    page.get_by_role("switch", name="Since").click()
    field(setting(page, "source.since"), "Column").fill("id")
    field(setting(page, "source.since"), "Start").fill("0")
    field(page, "Explode").fill("lines")
    page.get_by_role("switch", name="Flatten").click()
    expect(setting(page, "destination.mode")).to_contain_text("use upsert")
    page.get_by_role("switch", name="SQL table").click()
    choose(page, "Connection", "orders_db", setting(page, "destination.table"))
    field(setting(page, "destination.table"), "Name").fill("orders")
    choose(page, "Mode", "Upsert")
    for column in ("id", "lines_n"):
        add_chip(page, "destination.key", column)
    button(page, "Preview").click()
    expect_records(page, 2)
    records = records_of_saved(page, designer, "orders")
    assert [(each["customer_name"], each["lines_n"]) for each in records] == [("A", 1), ("A", 2)]
    assert set(site.paths) == {"/orders?after=0"}


def stoppable_node(site, name, more=""):
    """Its second page hangs until the test serves it anew."""
    urls = site.serve({"/quick": "quick", "/slow": Reply("slow", delay=600)})
    return f"name: {name}\nsource: {{urls: {urls}}}\nhttp: {{timeout_s: 600}}\n{more}"


def expect_stopped(page):
    expect(page.get_by_role("tabpanel", name="Run")).to_contain_text("The run was stopped", timeout=180_000)


def test_a_run_is_stopped_while_it_starts(page, designer, site):
    open_file(page, designer, "unwanted.yaml", stoppable_node(site, "unwanted"))
    button(page, "Run").click()
    button(page, "Stop").click(timeout=180_000)
    expect_stopped(page)
    assert not (designer.folder / "output/unwanted/data").exists()


def test_a_run_is_found_again_stopped_in_spite_of_its_retries_and_carried_on(page, designer, site):
    open_file(page, designer, "halted.yaml", stoppable_node(site, "halted", "dagster: {retries: 2}"))
    button(page, "Run").click()
    expect(page.locator(".run-card")).to_contain_text("1 of 2 URLs", timeout=180_000)
    page.reload()
    connected(page)
    tab(page, "Run")
    button(page, "Stop").click()
    expect_stopped(page)
    page.goto("/")
    expect(page.get_by_role("row", name=re.compile("^halted"))).to_contain_text("Stopped")
    page.get_by_role("link", name="halted", exact=True).click()
    page.wait_for_url("**/node?*")
    connected(page)
    tab(page, "Run")
    expect_stopped(page)
    site["/slow"] = "slow"
    assert [record["content"] for record in reopen_and_run(page, designer, "halted")] == ["quick", "slow"]
    assert sorted(site.paths) == ["/quick", "/slow", "/slow"]


@pytest.fixture
def guest(browser, designer, tmp_path):
    """A page of a second designer, on another folder, which is given the first one's Dagster."""
    with ThreadPoolExecutor() as pool:  # a guest does not wait for Dagster to start, as its owner does
        owner = Dagster(designer.dagster, lambda: None, alone_since=1)
        pool.submit(asyncio.run, owner.end_orphaned_runs()).result()
    (tmp_path / "definitions.py").touch()
    command = [SCRIPTS / "webscraper", "ui", tmp_path, "--port", 0, "--dagster-url", f"{designer.dagster}/"]
    with (
        running(command, stdout=subprocess.PIPE, text=True) as process,
        process.stdout,
        browser.new_page() as page,
    ):
        page.goto(process.stdout.readline().split()[-1])
        yield page


def test_a_running_dagster_is_used_and_must_run_the_same_node(guest, designer, site, tmp_path):
    def outcome():
        button(guest, "Run").click()
        return expect(guest.get_by_role("tabpanel", name="Run"))

    text = (
        f"name: lent\nsource: {{urls: {site.serve({'/': 'Tea'})}}}\ndestination: {{path: {tmp_path}/out}}\n"
    )
    (tmp_path / "lent.yaml").write_text(text)
    guest.goto(f"{guest.url}node?file=lent.yaml")
    connected(guest)
    outcome().to_contain_text("has no asset lent. Its definitions must load this folder", timeout=180_000)
    (designer.folder / "lent.yaml").write_text(text)
    outcome().to_contain_text("1 record in", timeout=180_000)
    (designer.folder / "lent.yaml").write_text(text.replace("/out}", "/elsewhere}"))
    outcome().to_contain_text("nothing arrived at this node's destination", timeout=180_000)
    assert not (tmp_path / ".webscraper/.dagster").exists()


def test_a_failed_run_of_a_partitioned_node_says_why(page, designer, site):
    text = f"name: failing\nsource: {{urls: [{site.url('/gone')}]}}\npartitions: {{every: month, start: 2025-01-01}}\n"
    open_file(page, designer, "failing.yaml", text)
    button(page, "Run").click()
    panel = page.get_by_role("tabpanel", name="Run")
    expect(panel.get_by_role("alert")).to_contain_text("expect.min_records", timeout=180_000)
    expect(panel.locator(".ledger")).to_contain_text("http_404")


def test_a_run_that_could_not_be_launched_says_why(designer):
    async def last_state():
        return [state async for state in Dagster(designer.dagster).follow(launched.run_id, asyncio.Event())][
            -1
        ]

    with dg.DagsterInstance.from_config(str(designer.folder / ".webscraper/.dagster")) as instance:
        launched = instance.add_run(dg.DagsterRun(job_name="any"))
        cause = SerializableErrorInfo("No such code location", [], "LookupError")
        instance.report_engine_event("Caught an error", launched, EngineEventData.engine_error(cause))
        instance.report_run_failed(launched)
    with ThreadPoolExecutor() as pool:  # Playwright has this thread's loop
        status, message = pool.submit(asyncio.run, last_state()).result()
    assert (status, message.splitlines()[-1]) == ("FAILURE", "No such code location")


def test_only_the_runs_from_before_the_start_are_ended_as_orphans(designer):
    with dg.DagsterInstance.from_config(str(designer.folder / ".webscraper/.dagster")) as instance:
        old = instance.add_run(dg.DagsterRun(job_name="any", status=dg.DagsterRunStatus.STARTED))
        time.sleep(1.1)  # Dagster keeps whole seconds
        dagster = Dagster(designer.dagster, lambda: None, alone_since=time.time() - 0.05)
        time.sleep(1)
        new = instance.add_run(dg.DagsterRun(job_name="any", status=dg.DagsterRunStatus.STARTED))
        with ThreadPoolExecutor() as pool:
            pool.submit(asyncio.run, dagster.end_orphaned_runs()).result()
        assert [instance.get_run_by_id(run.run_id).status.value for run in (old, new)] == [
            "CANCELED",
            "STARTED",
        ]


def test_ctrl_c_stops_the_designer_and_dagster(designer):
    designer.process.send_signal(signal.SIGINT)
    assert designer.process.wait(30) == 0
    assert not any(is_listening(urlsplit(url).port) for url in (designer.origin, designer.dagster))
