"""The form and its file, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.designer import (
    add_chip,
    button,
    choose,
    expect_records,
    field,
    new_node,
    open_file,
    records_of_saved,
    save,
    section,
    setting,
    tab,
)
from tests.support.programs import wait_until
from tests.support.site import Reply, json_reply, links, picture
from webscraper_node import load_node

HOSTILE = "<img src=x onerror=top.pwned=1>"


def test_a_file_written_by_hand_keeps_its_comments_and_its_secrets(page, designer, site):
    site["/"] = lambda request: f"<p>Sent {request.headers['X-Token']} and {request.headers['X-Api-Key']}</p>"
    text = (
        f"\ufeff# Mine.\nname: by_hand\nsource:\n  urls: [{site.url()}]  # the start\nhttp:\n  retries: 1  # be brief\n"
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
    field(page, "Value in Headers").last.fill("***2")  # a mask is replaced whole, or not at all
    expect(tab(page, "YAML")).to_contain_text("retries: 5  # be brief")
    save(page)
    assert path.read_text() == text.replace("retries: 1", "retries: 5")
    sent = "".join([*frames, page.request.get("/node?file=by_hand.yaml").text()])
    assert "X-Api-Key" in sent
    assert not re.search("typed-in-the-file|from-the-environment", sent)

    path.write_text(text + "notes: theirs\n")
    field(page, "Retries").fill("6")
    button(page, "Save").click()
    button(page, "Load the file").click()
    expect(field(page, "Retries").or_(page.locator("[aria-label=Retries]")).first).to_have_value("1")
    assert path.read_text().endswith("notes: theirs\n")


def test_a_node_is_fixed_and_extended_from_the_keyboard(page, designer):
    path = open_file(
        page, designer, "fixed.yaml", "name: fixed\nsource: {urls: ['file:sample.html'], oops: 1}\n"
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


def test_nothing_is_lost_by_a_switch_and_back_and_undo_takes_back_the_rest(page, designer):
    text = (
        "name: switched\nsource:\n  method: recursive\n  urls:\n    - http://me:hunter22@127.0.0.1:9/a  # first\n"
        "    - http://127.0.0.1:9/b  # second\n  depth: 3  # enough\noutput:\n  include_tags: [main]  # no menus\n"
    )
    path = open_file(page, designer, "switched.yaml", text)
    state = page.locator(".top-bar .pill")
    for name, other, own in (
        ("Output format", "Table", "Markdown"),
        ("Scrape method", "Sitemap", "Recursive crawl"),
        ("URL fetch method", "File", "Typed URLs"),
    ):
        choose(page, name, other)
        expect(state).not_to_have_text("Saved")
        choose(page, name, own)
        expect(state).to_have_text("Saved")
    setting(page, "output.include_tags").get_by_role("button", name="Remove").click()
    expect(state).to_have_text("Unsaved")
    button(page, "Undo").click()
    expect(setting(page, "output.include_tags").locator(".q-chip__content")).to_have_text(["main"])
    urls = setting(page, "source.urls").locator("textarea")
    urls.fill("http://me:***2@127.0.0.1:9/a\nhttp://127.0.0.1:9/c")
    expect(state).to_have_text("Unsaved")
    save(page)
    assert path.read_text() == text.replace(":9/b", ":9/c")


def test_pins_are_all_kept_warn_of_nothing_and_follow_their_fields(page, designer, site):
    site["/"] = "<ul>" + "<li><b>1</b> <i>2</i> <u>3</u> <s>4</s>" * 3
    text = f"name: pinned\nsource: {{urls: [{site.url()}]}}\noutput:\n  format: fields\n  rows: li\n"
    open_file(page, designer, "pinned.yaml", text + "  fields: {b: b, i: i, u: u, s: s}\n")
    button(page, "Preview").click()
    expect_records(page, 3)
    setting(page, "source.urls").locator("textarea").fill(site.url("/?again"))
    expect(page.locator(".status")).to_contain_text("The source has changed")
    schema = tab(page, "Schema")
    for name in "biu":
        choose(page, f"Type of {name}", "float")
    button(page, "Fetch again").click()
    expect_records(page, 3)
    expect(schema.locator(".banner")).to_have_count(0)
    field(page, "Name in Fields").first.fill("bold")
    expect(button(page, "Unpin bold")).to_be_visible()
    record = records_of_saved(page, designer, "pinned")[0]
    assert [(name, repr(value)) for name, value in record.items() if name[0] != "_"] == [
        ("bold", "1.0"),
        ("i", "2.0"),
        ("u", "3.0"),
        ("s", "4"),
    ]
    expect(tab(page, "Run")).to_contain_text("3 records")
    expect(page.get_by_role("tabpanel", name="Run").locator(".banner")).to_have_count(0)
    for width in (900, 360):
        page.set_viewport_size({"width": width, "height": 600})
        page.get_by_role("tab", name="Ledger").scroll_into_view_if_needed()
        expect(button(page, "Run")).to_be_in_viewport(ratio=1)


def test_a_slow_preview_is_cancelled(page, site):
    site["/"] = Reply("late", delay=60)
    new_node(page, site.url(), "This page", "slow")
    button(page, "Cancel").click()
    expect(button(page, "Fetch a sample")).to_be_visible(timeout=8000)


def test_a_crawl_is_redrawn_without_requests(page, designer, site):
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
    choose(page, "Output format", "Tags as JSON, for pages")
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
    images = page.locator(".section", has=page.get_by_role("switch", name="Include images"))
    expect(setting(images, "preview.max_image_kb")).to_be_visible()
    tab(page, "Records")
    expect(reader.locator(".thumbnails img")).to_have_js_property("naturalWidth", 80)
    assert page.evaluate("window.pwned") is None

    records = records_of_saved(page, designer, "crawl")
    assert [record["title"] for record in records] == [HOSTILE, "Second"]
    assert (designer.folder / "crawl.yaml").read_text() == (
        f"name: crawl\nsource:\n  method: recursive\n  urls: [{site.url()}]\n"
        "output:\n  exclude_tags: [nav, h1]\nimages:\n  include: true\n"
    )
    tab(page, "Run").get_by_role("tab", name="Ledger").click()
    field(page, "Search the ledger").fill("404")
    expect(page.get_by_role("tabpanel", name="Run").locator(".ledger tbody tr")).to_have_text(
        [re.compile("/gone")]
    )
    page.goto("/")
    expect(page.get_by_role("row", name=re.compile("^crawl"))).to_contain_text("2 records")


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


def test_clearing_the_cron_removes_the_schedule(page, designer, site):
    text = f"name: timed\nsource: {{urls: [{site.url()}]}}\nschedule: {{cron: 0 6 * * *, timezone: Europe/Paris}}\n"
    path = open_file(page, designer, "timed.yaml", text)
    section(page, "Schedule")
    cron = setting(page, "schedule.cron").get_by_role("textbox")
    cron.fill("")
    wait_until(lambda: save(page) or load_node(path).schedule is None)
    cron.fill("5 7 * * *")
    wait_until(lambda: save(page) or load_node(path).schedule)
    assert load_node(path).schedule.model_dump() == {"cron": "5 7 * * *", "timezone": "Europe/Paris"}
