"""What an earlier release stored must open whole. Each folder of stored/ is one format version, never rewritten."""

import json
import shutil

import pytest

from tests.support.programs import ROOT
from tests.support.site import Reply, json_reply
from webscraper_node import ConfigError, RefusedError, load_node, open_dataset, run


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


def test_every_stored_fingerprint_still_matches(store):
    for path in store.glob("*/run.json"):
        node = load_node(store / f"{path.parent.name}.yaml")
        assert node.fingerprint() == json.loads(path.read_text())["fingerprint"]


@pytest.mark.parametrize("store", ["v2"], indirect=True)
def test_a_column_that_collapses_in_the_first_run_after_an_upgrade_is_refused(store, site):
    site["/lots.csv"] = Reply("lot,kg\n" + "".join(f"L{n:02},\n" for n in range(40)), content_type="text/csv")
    with pytest.raises(RefusedError, match="column kg was filled in 100%"):
        run(load_node(store / "table.yaml"))


@pytest.mark.parametrize("store", ["v2"], indirect=True)
def test_tables_without_owners_keep_working_with_their_nodes(store, site, warehouse, project):
    shutil.copy(project.folder / "connections.yaml", store)
    if warehouse.kind != "postgresql":
        warehouse.address = str(store / "warehouse.db")
    script = (store / "warehouse.sql").read_text()
    warehouse(*(statement for statement in script.split(";\n") if statement.startswith(("CREATE", "INSERT"))))
    warehouse(
        "ALTER TABLE pages ADD embedding text",
        "UPDATE pages SET embedding = 'vector'",
        "INSERT INTO prices (sku, price, _url) VALUES (8, 8, 'typed by hand')",
        "INSERT INTO prices (sku, price, _url, _fetched_at) VALUES (9, 9, 'http://south.test/', '2026-01-01')",
    )
    rows = json_reply([{"sku": 2, "price": 6}])
    site.serve({"/sencha.html": "<h1>Sencha, new</h1>", "/north.json": rows, "/log.json": rows})
    merged, replaced, appended = (
        load_node(store / f"{name}.yaml") for name in ("merged", "replaced", "appended")
    )
    assert len(open_dataset(appended).to_arrow()) == 2
    with pytest.raises(ConfigError, match="rows of earlier runs"):
        run(load_node(store / "appended.yaml", {"destination.mode": "replace"}))
    for node in (merged, replaced, appended) * 2:
        run(node)
    assert warehouse("SELECT content, embedding FROM pages") == [("# Sencha, new", "vector")]
    assert warehouse("SELECT sku, price FROM prices ORDER BY sku") == [(2, 6), (8, 8), (9, 9)]
    assert sorted(open_dataset(appended).to_arrow()["price"].to_pylist()) == [4, 5, 6, 6]
