"""The project's nodes and connections, and who may reach them, in Chromium."""

import csv
import re

import boto3
import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.designer import (
    button,
    choose,
    connected,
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
from tests.support.site import json_reply
from webscraper_node import load_node, run
from webscraper_node.config.files.yaml_file import read_yaml


def test_only_the_token_from_the_right_host_and_origin_gets_in(designer):
    socket = f"{designer.origin.replace('http', 'ws')}/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with httpx.Client(base_url=designer.origin) as client:
        for path in (
            "/",
            "/?token=wrong",
            "/static/designer.js",
            "/data.csv",
            "/_nicegui_ws/socket.io/?EIO=4",
        ):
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


def row(page, name):
    return page.get_by_role("row", name=re.compile(rf"^{name}\b"))


def test_nodes_are_duplicated_deleted_and_made_again_beside_a_broken_one(page, designer):
    (designer.folder / "broken.yaml").write_text("name: broken\nsource: {urls: [a.test], deepth: 3}\n")
    (designer.folder / "kept.yaml").write_text(
        "name: kept\nsource: {urls: [a.test]}\ndestination: {path: 's3://lake', connection: nowhere}\n"
    )
    (designer.folder / "reader.yaml").write_text("name: reader\nsource: {urls: {node: delivery_rates}}\n")
    connected(page)
    button(page, "A table as typed rows").click()
    expect_records(page, 3)
    assert len(records_of_saved(page, designer, "delivery_rates")) == 3
    page.goto("/")
    expect(row(page, "broken.yaml")).to_contain_text("source.deepth: is not a setting")
    connected(page)
    button(page, "Duplicate kept").click()
    expect(row(page, "kept_copy")).to_be_visible()
    assert load_node(designer.folder / "kept_copy.yaml").destination.path == "s3://lake/kept_copy"
    button(page, "Delete delivery_rates").click()
    expect(page.get_by_role("dialog")).to_contain_text("will fail until you change them: reader.")
    button(page, "Delete").click()
    expect(row(page, "delivery_rates")).to_have_count(0)
    button(page, "A table as typed rows").click()
    expect(field(setting(page, "name"), "Name")).to_have_value("delivery_rates_2")  # the old one's data stays


def test_a_renamed_node_takes_its_file_and_its_data_which_downloads_as_csv(page, designer, site):
    site["/"] = json_reply([{"text": text, "n": -n} for n, text in enumerate(["=1+1", 'Çay, "hot"', "@x"])])
    (designer.folder / "child.yaml").write_text("name: child\nextends: before.yaml\n")
    text = f"name: before  # mine\nsource: {{urls: [{site.url()}]}}\noutput: {{format: json}}\n"
    run(load_node(open_file(page, designer, "before.yaml", text)))
    field(setting(page, "name"), "Name").fill("after")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("will fail until you change them: child.")
    button(page, "Rename").click()
    page.wait_for_url("**/node?file=after.yaml")
    assert (designer.folder / "after.yaml").read_text() == text.replace("before", "after")
    assert not list(designer.folder.rglob("before*"))
    expect(tab(page, "Run")).to_contain_text(re.compile("3 records.*output/after"))
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert download.value.suggested_filename == "after.csv"
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(each["text"], each["n"]) for each in csv.DictReader(file)]
    assert rows == [("'=1+1", "0"), ('Çay, "hot"', "-1"), ("'@x", "-2")]


def test_a_connection_is_made_offered_edited_and_removed(page, designer, site, s3_endpoint):
    urls = site.serve({"/a": "<p>A</p>", "/b": "<p>B</p>", "/c": "<p>C</p>"})
    s3 = boto3.client("s3", endpoint_url=s3_endpoint)
    s3.create_bucket(Bucket="a-designer-bucket")
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    s3.put_object(Bucket="a-designer-bucket", Key="sitemap.xml", Body=f"<urlset>{entries}</urlset>")
    new_node(page, site.url(), "Sitemap", "mapped")
    section(page, "Destination")
    field(setting(page, "destination.path"), "Path").fill("s3://a-designer-bucket/out")
    choose(page, "URL fetch method", "S3")
    source, destination = setting(page, "source.urls"), setting(page, "destination.connection")
    window = page.get_by_role("dialog")
    button(source, "New connection").click()
    field(page, "Connection name").fill("store")
    field(page, "Endpoint").fill(s3_endpoint)
    field(page, "Access key id").fill("testing")
    window.get_by_label("Secret access key").fill("typed-secret")
    button(page, "Test connection").click()
    expect(window).to_contain_text("Connected. Buckets:")
    button(page, "Save connection").click()
    expect(window).to_have_count(0)
    choose(page, "Connection", "store", destination)
    field(source, "Bucket").fill("a-designer-bucket")
    field(source, "Path").fill("sitemap.xml")
    button(page, "Preview").click()
    expect_records(page, 3)
    save(page)

    button(destination, "Edit connection").click()
    expect(field(page, "Secret access key")).to_have_value("${STORE_SECRET_ACCESS_KEY}")
    field(page, "Region").fill("eu-west-1")
    button(page, "Save connection").click()
    expect(window).to_have_count(0)
    saved = read_yaml(designer.folder / "connections.yaml").data["store"]
    assert (saved["region"], saved["secret_access_key"]) == ("eu-west-1", "${STORE_SECRET_ACCESS_KEY}")
    assert "STORE_SECRET_ACCESS_KEY='typed-secret'" in (designer.folder / ".env").read_text()
    button(destination, "Edit connection").click()
    button(page, "Remove connection").click()
    expect(window.last).to_contain_text("will fail until you change them: mapped.")
    button(page, "Remove").click()
    expect(window).to_have_count(0)
    assert "store" not in (read_yaml(designer.folder / "connections.yaml").data or {})
