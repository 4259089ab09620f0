import base64
import io
import re

import pytest
from PIL import Image
from ruamel.yaml import YAML

from tests.support.programs import wait_until
from tests.support.site import links, picture
from tests.support.tables import archive
from webscraper_node.dagster import build_definitions


def checks(result):
    return {check.check_name: check for check in result.get_asset_check_evaluations()}


def rows(table):
    return [record.data for record in table.records]


def test_the_asset_shows_schema_row_count_location_and_outcomes(project, site, deployment):
    site.serve({"/": links("/a", "http://other.invalid/"), "/a": "a"})
    defs = build_definitions(project.node([site.url()], "recursive"))
    result = deployment.materialize(defs, "pages")
    shown = deployment.metadata("pages")
    assert {column.name: column.type for column in shown["dagster/column_schema"].columns}[
        "status"
    ] == "integer"
    assert shown["dagster/row_count"] == 2
    assert shown["dagster/uri"] == str(project.output / "data" / "records.parquet")
    assert [shown[f"urls_{outcome}"] for outcome in ("scraped", "skipped", "failed")] == [2, 1, 0]
    assert [row["reason"] for row in rows(shown["not_scraped"])] == ["other_domain"]
    assert {name: check.passed for name, check in checks(result).items()} == {
        "schema_drift": True,
        "all_urls_scraped": True,
    }


def test_failed_and_cut_off_urls_fail_their_check_and_the_data_is_still_published(project, site, deployment):
    site.serve({"/": links("/a", "/gone"), "/a": links("/deep", "/deeper")})
    defs = build_definitions(project.node([site.url()], "recursive", {"depth": 1}))
    check = checks(deployment.materialize(defs, "pages"))["all_urls_scraped"]
    assert (check.passed, check.metadata["failed"].value, check.metadata["cut_off"].value) == (False, 1, 2)
    assert site.url("/gone") in check.metadata["findings"].value
    assert "source.depth left out 2 URLs" in deployment.log()
    assert deployment.metadata("pages")["dagster/row_count"] == 2


def test_a_column_that_is_not_pinned_fails_the_drift_check(project, site, deployment):
    defs = build_definitions(project.node(site.serve({"/": "hi"}), columns={"url": "string"}))
    check = checks(deployment.materialize(defs, "pages", "pages_preview"))["schema_drift"]
    assert not check.passed
    assert "content" in check.metadata["findings"].value
    assert "content" in deployment.metadata("pages_preview")["schema_drift"]


def test_a_run_or_preview_that_finds_nothing_fails_with_the_reason(project, site, deployment):
    defs = build_definitions(project.node([site.url("/gone")]))
    assert "http_404" in deployment.failure(defs, "pages")
    assert "http_404" in deployment.failure(defs, "pages_preview")


def test_progress_is_logged_while_the_run_is_under_way(project, site, deployment):
    def once_progress_shows(request):
        wait_until(lambda: "Fetching: 1 of 2 URLs (records: 1, failed: 0)" in deployment.log())
        return "last"

    urls = site.serve({"/": "first", "/last": once_progress_shows})
    deployment.materialize(
        build_definitions(project.node(urls, http={"timeout_s": 20, "retries": 0})), "pages"
    )
    assert deployment.metadata("pages")["dagster/row_count"] == 2


def test_the_preview_shows_rows_thumbnails_and_columns_to_paste_and_stores_nothing(project, site, deployment):
    site["/a.png"] = picture(size=(800, 400))
    urls = site.serve({f"/{n}": f"<title>Page {n}</title><p>Text</p><img src=a.png>" for n in range(5)})
    settings = {"images": {"include": True}, "preview": {"max_records": 3}}
    deployment.materialize(build_definitions(project.node(urls, **settings)), "pages_preview")
    shown = deployment.metadata("pages_preview")
    assert [row["title"] for row in rows(shown["sample"])] == ["Page 0", "Page 1", "Page 2"]
    assert "5 URLs" in shown["estimate"]
    (encoded,) = re.findall(r"base64,([^)]+)", shown["thumbnails"])
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).size == (160, 80)
    assert [path.name for path in project.folder.iterdir()] == ["pages.yaml"]

    pasted = YAML(typ="safe").load(shown["columns_to_pin"].strip("`").removeprefix("yaml"))
    assert list(pasted["columns"]) == [column.name for column in shown["dagster/column_schema"].columns]
    assert project.run(urls, **settings, **pasted).report.drift == []


def test_scraped_text_cannot_leave_its_code_block(project, site, deployment):
    urls = site.serve({"/": "<pre>````\n![x](/tracker.png)</pre>"})
    defs = build_definitions(project.node(urls, output={"format": "text"}))
    deployment.materialize(defs, "pages_preview")
    opening, *inside, closing = deployment.metadata("pages_preview")["first_record"].splitlines()
    assert (opening, closing) == ("`````text", "`````")
    assert "![x](/tracker.png)" in "".join(inside)


@pytest.mark.parametrize(
    ("output", "body", "column"),
    [
        ({"format": "xml"}, "<rss><channel><item><title>Tea</title></item></channel></rss>", "title"),
        ({"format": "table", "criteria": "all=true"}, archive({"a.csv": "tea,kg\nGreen,1\n"}), "_table"),
        ({"format": "files"}, b"%PDF-1.7", "sha256"),
    ],
    ids=["xml", "archive", "files"],
)
def test_feeds_archives_and_files_are_previewed_and_published(
    project, site, deployment, output, body, column
):
    defs = build_definitions(project.node(site.serve({"/a": body}), output=output))
    for key in ("pages_preview", "pages"):
        deployment.materialize(defs, key)
        assert column in [each.name for each in deployment.metadata(key)["dagster/column_schema"].columns]
    assert deployment.metadata("pages")["dagster/row_count"] == 1
