"""Starting a node and picking its data, in Chromium."""

import re
from decimal import Decimal

import boto3
from playwright.sync_api import expect

from tests.support.designer import (
    add_chip,
    button,
    choose,
    connected,
    expect_records,
    field,
    new_node,
    open_file,
    save,
    setting,
    tab,
)
from tests.support.site import Reply, links
from webscraper_node import load_node, run


def saved_records(page, designer):
    name = field(setting(page, "name"), "Name").input_value()
    save(page)
    records = run(load_node(designer.folder / f"{name}.yaml")).dataset.to_arrow().to_pylist()
    return [{key: value for key, value in each.items() if key[0] != "_"} for each in records]


def click_at(page, element):
    """Where it is drawn, whatever covers it."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def values(page):
    return page.get_by_role("status", name="Values")


def expect_columns(page, *names):
    headings = page.get_by_role("group", name="Rows so far").locator("th > span")
    expect(headings).to_have_text([re.compile(f"^{name}") for name in names])


def rename(page, old, new):
    button(page, f"Rename {old}").click()
    field(page, "New name").fill(new)
    button(page, "Rename").click()


def card(number):
    price = f"<del>$20.00</del> <ins>${number}.25</ins>" if number % 3 == 0 else f"<span>${number}.50</span>"
    badge = f"<p><em class=badge>Harvest {2000 + number}</em></p>" * (number <= 11)
    return (
        f"<li class=card><h3>Tea number {number}</h3><p class=price>{price}</p>{badge}"
        f"<a class=cover href=/tea/{number}></a>"
    )


def shop(numbers, more=""):
    return (
        "<style>.card {position: relative} .cover {position: absolute; inset: 0}</style><h1>Teas</h1>"
        f"<ul>{''.join(map(card, numbers))}</ul><ul><li><b>Delivery</b> $4.00<li><b>Gift box</b> $2.00</ul>{more}"
    )


def test_prices_links_and_the_pager_are_picked_on_covered_cards(page, designer, site):
    site.serve({"/": shop(range(1, 31), "<a href=/?page=2>Next</a>"), "/?page=2": shop(range(31, 34))})
    new_node(page, site.url(), "Fields", "covered")
    frame = page.frame_locator("iframe")
    click_at(page, frame.get_by_text("$2.50"))
    expect(values(page)).to_contain_text("30 of 30 rows1.502.503.254.50")
    button(page, "Add field").click()
    expect_columns(page, "price")

    click_at(page, frame.get_by_text("Harvest 2001"))
    expect(values(page)).to_contain_text("11 of 30 rows")
    field(page, "Selector").fill("")
    expect(values(page)).to_have_text("Give a selector")
    expect(button(page, "Add field")).to_be_disabled()
    field(page, "Selector").fill("h3")
    expect(values(page)).to_contain_text("30 of 30 rowsTea number 1")
    field(page, "Column name").fill("_url")
    button(page, "Add field").click()
    expect_columns(page, "price", "url")

    click_at(page, frame.get_by_text("Tea number 2", exact=True))
    field(page, "Column name").fill("address")
    button(page, "Add link").click()
    frame.get_by_text("Next").click()
    button(page, "Follow the pages").click()
    expect(page.locator(".summary")).to_contain_text("Page 2 gives 3 records")
    records = saved_records(page, designer)
    assert len(records) == 33
    assert records[-1] == {"price": Decimal("33.25"), "url": "Tea number 33", "address": site.url("/tea/33")}


def test_suggested_columns_are_renamed_dropped_and_added_beside_the_page(page, designer, site):
    site["/"] = "<header style='height: 2000px'></header>" + shop(
        range(1, 13), "<a rel=next href=/gone>Next</a>"
    )
    new_node(page, site.url(), "Find the data", "edited")
    expect(page.locator(".summary")).to_contain_text("Page 2 gives nothing (http_404)")
    button(page, "Read only page 1").click()
    expect(page.locator(".summary")).to_contain_text("A run fetches 1 URL")
    save(page)
    button(page, "Add a column from the page").click()
    expect(page.frame_locator("iframe").locator("h3").first).to_be_in_viewport()
    expect_columns(page, "name", "link", "price", "old_price", "currency", "badge")
    rename(page, "price", "name")
    expect(page.get_by_role("dialog")).to_contain_text("There is a column named name already")
    field(page, "New name").fill("cost")
    page.keyboard.press("Enter")
    expect_columns(page, "name", "link", "cost", "old_price", "currency", "badge")
    for name in ("old_price", "currency", "link", "badge"):
        button(page, f"Drop {name}").click()
        expect(button(page, f"Drop {name}")).to_have_count(0)
    button(page, "Undo").click()
    expect_columns(page, "name", "cost", "badge")
    expect(page.get_by_role("button", name="A list of 12 rows")).to_have_attribute("aria-pressed", "true")
    click_at(page, page.frame_locator("iframe").locator("del").first)
    button(page, "Add field").click()
    expect_columns(page, "name", "cost", "badge", "old_price")
    assert list(saved_records(page, designer)[2].items()) == [
        ("name", "Tea number 3"),
        ("cost", Decimal("3.25")),
        ("badge", "Harvest 2003"),
        ("old_price", Decimal(20)),
    ]


def test_a_product_page_gives_one_row_and_a_page_of_scripts_is_rendered(page, designer, site):
    product = "<h1>Assam</h1><p><span class=price>$6.50</span></p><ul><li>Weight: 100 g<li>Origin: India</ul>"
    script = Reply(f"root.innerHTML = {product!r}", content_type="text/javascript")
    site.serve({"/": "<div id=root></div><script src=/app.js></script>", "/app.js": script})
    new_node(page, site.url(), "Fields", "scripted")
    expect(page.get_by_role("tabpanel", name="Pick")).to_contain_text("Its scripts may fill it")
    button(page, "Render it in a browser").click()
    for text in ("Origin: India", "$6.50"):
        click_at(page, page.frame_locator("iframe").get_by_text(text).locator("visible=true"))
        expect(values(page)).to_contain_text("1 of 1 row")
        button(page, "Add field").click()
        expect(values(page)).to_have_count(0)
    expect_columns(page, "origin", "price")
    expect(field(page, "Rows")).to_have_value("")
    expect(page.get_by_role("group", name="Rows so far").get_by_role("cell")).to_have_text(["India", "6.50"])


def test_a_list_that_scripts_show_and_lengthen_is_picked_by_a_text_inside_its_links(page, designer, site):
    def items(*names):
        return "".join(f"<li class=tea><a href=/{name}><b>{name}</b> tea</a>" for name in names)

    site["/"] = (
        f"<body style='opacity: 0; display: none'><div hidden id=S:1><ul id=teas>{items('Assam', 'Sencha', 'Oolong')}</ul>"
        f"""<button class=more onclick="teas.innerHTML += {items("Matcha")!r}; this.remove()">Load more</button></div>"""
        "<script>document.body.style = ''; document.getElementById('S:1').hidden = false</script>"
    )
    new_node(page, site.url(), "Fields", "streamed")
    frame = page.frame_locator("iframe")
    frame.get_by_text("Sencha").click()
    button(page, "Add link").click()
    expect_records(page, 3)
    frame.get_by_text("Load more").click()
    button(page, "Load all rows").click()
    expect(page.get_by_role("group", name="Rows so far")).to_contain_text(site.url("/Matcha"))


def test_the_last_of_70_tables_is_picked_and_its_columns_are_edited(page, designer, site):
    site["/"] = "".join(
        f"<table><caption>Year {n}</caption><tr><th>Zone<th>Days<th>Note<tr><td>All<td>0<td>x<tr><td>Town<td>{n}<td>y</table>"
        for n in range(1, 71)
    )
    new_node(page, site.url(), "A table", "years")
    field(page, "Criteria").fill("skiprowcount=1")
    button(page, "Show more tables").click()
    page.get_by_role("button", name="Table 70: Year 70").click()
    expect(page.get_by_role("group", name="Rows so far")).to_contain_text("70")
    rename(page, "Zone", "area")
    expect_columns(page, "area", "Days", "Note")  # a click on a grid that is being replaced is lost
    button(page, "Drop Note").click()
    expect_columns(page, "area", "Days")
    assert saved_records(page, designer) == [{"area": "Town", "Days": 70}]


def test_an_edited_tag_keeps_the_page_in_view_and_a_failed_preview_clears_it(page, designer, site):
    urls = site.serve({f"/{name}": f"<title>{name}</title><h1>{name}</h1><p>Text" for name in ("One", "Two")})
    open_file(page, designer, "viewed.yaml", f"name: viewed\nsource: {{urls: {urls}}}\n")
    button(page, "Preview").click()
    page.get_by_role("button", name="Two").click()
    add_chip(page, "output.exclude_tags", "p")
    expect(page.locator(".reader .prose")).to_have_text("Two")
    choose(page, "URL fetch method", "File")
    field(page, "File").fill("missing.txt")
    expect(page.locator(".top-bar .pill")).to_have_text("Unsaved")
    button(page, "Preview").click()
    expect(page.get_by_role("tabpanel", name="Records")).to_contain_text("The preview failed")
    expect(page.locator(".reader")).to_have_count(0)
    expect(tab(page, "Pick").locator("iframe")).to_have_count(0)


def test_nodes_start_from_files_and_from_s3(page, designer, site, s3_endpoint):
    def upload(to, name, text):
        page.goto("/")
        connected(page)
        with page.expect_file_chooser() as chooser:
            button(page, to).click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})

    urls = site.serve({"/a": "<p>A</p>", "/b": "<p>B</p>"})
    upload("A file of addresses", "my pages.txt", "\n".join(urls))
    expect_records(page, 2)
    assert [each["url"] for each in saved_records(page, designer)] == urls
    upload("A file of data", "rates.csv", "zone,days\nTown,1\n")
    expect_records(page, 1)
    assert saved_records(page, designer) == [{"zone": "Town", "days": 1}]

    s3 = boto3.client("s3", endpoint_url=s3_endpoint)
    s3.create_bucket(Bucket="a-starting-bucket")
    s3.put_object(Bucket="a-starting-bucket", Key="lists/some.txt", Body=urls[1])
    (designer.folder / "connections.yaml").write_text(f"lake: {{type: s3, endpoint_url: '{s3_endpoint}'}}")
    page.goto("/")
    new_node(page, "s3://a-starting-bucket/lists/some.txt", "This page", "from_s3")
    expect_records(page, 1)
    page.goto("/")
    connected(page)
    button(page, "Addresses on S3").click()
    expect(setting(page, "source.urls.bucket")).to_contain_text("This is needed")


def test_a_node_that_saves_files_takes_a_base_file(page, designer, site):
    site.serve(
        {
            "/": links("/a.csv", "/about"),
            "/a.csv": Reply("n\n1\n", content_type="text/csv"),
            "/about": "<p>About us</p>",
        }
    )
    (designer.folder / "slow.base.yaml").write_text("http: {retries: 7}\n")
    (designer.folder / "wrong.base.yaml").write_text("extends: gone.yaml\n")
    new_node(page, site.url(), "Files", "reports")
    expect_records(page, 1)
    choose(page, "Extends", "wrong.base.yaml")
    expect(setting(page, "extends")).to_contain_text("there is no file gone.yaml")
    choose(page, "Extends", "slow.base.yaml")
    expect(setting(page, "http.retries").locator("input")).to_have_value("7")
    assert [each["name"] for each in saved_records(page, designer)] == ["a.csv"]
    text = (designer.folder / "reports.yaml").read_text()
    assert "extends: slow.base.yaml" in text
    assert "retries" not in text
