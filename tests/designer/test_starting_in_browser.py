"""From an address or a file to a saved node, in Chromium."""

from playwright.sync_api import expect

from tests.support.designer import (
    button,
    choose,
    expect_records,
    field,
    new_node,
    open_file,
    records_of_saved,
    save,
    setting,
    tab,
)
from tests.support.site import Reply
from tests.support.tea_shop import TEAS, listing
from webscraper_node import load_node, run

SHOP = """<title>Shop</title><link rel=stylesheet href=/shop.css><script>top.pwned = 1</script>
<h1 onclick="top.pwned = 1">Teas</h1><img src=x onerror="top.pwned = 1"><ul>
<li class=product><a href=/assam>Assam</a> <span class=price>6.50</span></li>
<li class=product><a href=/sencha>Sencha</a> <span class=price>9.80</span></li>
<li class=product><a href=/oolong>Oolong</a> <span class=price>12.40</span></li></ul>"""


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


def test_a_picked_table_is_run_with_a_pinned_type(page, designer, site):
    site["/"] = (
        "<table><tr><th>Day<th>Opens<tr><td>Friday<td>9</table>"
        "<table><caption>Delivery</caption><tr><th>Zone<th>Days<tr><td>Town<td>1<tr><td>Abroad<td>8</table>"
    )
    new_node(page, site.url(), "A table", "zones")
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
    records = records_of_saved(page, designer, "zones")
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


def test_a_pasted_shop_is_suggested_and_paged(page, designer, site):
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
