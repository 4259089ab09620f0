"""What an earlier release stored must open whole. Each folder of stored/ is one format version, never rewritten."""

import shutil

import pytest

from tests.programs import ROOT
from tests.site import Reply
from webscraper_node import load_node, open_dataset, run


@pytest.fixture(params=sorted(path.name for path in (ROOT / "tests/stored").iterdir()))
def store(request, tmp_path, site, monkeypatch):
    monkeypatch.setenv("SITE", site.origin)
    monkeypatch.setenv("STORE", str(tmp_path / "store"))
    return shutil.copytree(ROOT / "tests/stored" / request.param, tmp_path / "store")


def test_a_dataset_opens_and_its_state_still_holds_every_record(store, site):
    node = load_node(store / "pages.yaml", {"http.retries": 0, "expect.max_failed": 1})
    stored = open_dataset(node).to_arrow().to_pylist()
    assert stored[1]["content"] == "# Spring Sencha"
    site.fallback, site["/robots.txt"] = Reply(status=500), ""
    assert run(node).dataset.to_arrow().to_pylist() == [record | {"_change": "stale"} for record in stored]


def test_packages_open_and_take_another(store, site):
    node = load_node(store / "rows.yaml", {"expect.max_fill_drop": 1})
    stored = open_dataset(node).to_arrow()["minutes"].to_pylist()
    site["/guides/temperature-and-time.html"] = "<table><tr><th>Minutes<tr><td>9.5</table>"
    run(node)
    assert (len(stored), open_dataset(node).to_arrow()["minutes"].to_pylist()) == (5, [*stored, 9.5])


@pytest.mark.parametrize("store", ["v2"], indirect=True)
def test_a_table_that_was_saved_by_column_keeps_every_row(store, site):
    node = load_node(store / "table.yaml", {"http.retries": 0, "expect.max_failed": 1})
    site.fallback, site["/robots.txt"] = Reply(status=500), ""
    rows = run(node).dataset.to_arrow().select(["lot", "kg", "_change"]).to_pylist()
    assert rows == [{"lot": f"L{n:02}", "kg": n, "_change": "stale"} for n in range(40)]
