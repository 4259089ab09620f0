"""A node deletes only what it wrote, and never a newer run's data."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Reply, json_reply
from webscraper_node import ConfigError, RunError, open_dataset, run
from webscraper_node.connections.storage.local import LocalFolder
from webscraper_node.errors import StorageError

TABLE = {"table": {"connection": "warehouse", "name": "teas"}}


def shop(project, site, name, rows, **destination):
    urls = site.serve({f"/{name}": json_reply(rows)})
    return project.node(urls, name=name, output={"format": "json"}, destination=TABLE | destination)


@pytest.mark.parametrize("mode", [{}, {"mode": "merge", "key": "sku"}], ids=["replace", "merge"])
def test_nodes_and_the_user_share_a_table(project, site, warehouse, mode):
    warehouse(
        "CREATE TABLE teas (url text, sku bigint, price bigint)", "INSERT INTO teas VALUES ('mine', 1, 7)"
    )
    run(shop(project, site, "north", [{"sku": 1, "price": 1}, {"sku": 2, "price": 2}], **mode))
    run(south := shop(project, site, "south", [{"sku": 1, "price": 3}], **mode))
    assert run(shop(project, site, "north", [{"sku": 1, "price": 4}], **mode)).warnings() == []
    assert warehouse("SELECT _scraped_by, sku, price FROM teas ORDER BY price") == [
        ("south", 1, 3),
        ("north", 1, 4),
        (None, 1, 7),
    ]
    assert open_dataset(south).to_arrow()["price"].to_pylist() == [3]


def test_a_column_that_another_node_filled_first_keeps_its_values(project, site, warehouse):
    run(shop(project, site, "north", [{"sku": 1, "code": None}]))
    run(shop(project, site, "south", [{"sku": 1, "code": "007"}]))
    run(shop(project, site, "north", [{"sku": 1, "code": 5}]))
    assert warehouse("SELECT code FROM teas ORDER BY code") == [("007",), ("5",)]


def test_a_node_of_the_same_name_from_another_project_is_refused(project, site, new_site, sqlite):
    run(shop(project, site, "shop", [{"sku": 1}]))
    with pytest.raises(ConfigError, match="another node called shop"):
        run(shop(project, new_site(), "shop", [{"sku": 2}], path="elsewhere"))
    run(shop(project, site, "shop", [{"sku": 3}], path="its folder was lost"))
    assert sqlite("SELECT sku FROM teas") == [(3,)]


@pytest.mark.parametrize("mode", [{}, {"mode": "merge", "key": "sku"}], ids=["replace", "merge"])
def test_history_is_not_dropped_by_a_change_of_mode(project, site, warehouse, mode):
    for sku in (1, 2):
        run(shop(project, site, "shop", [{"sku": sku}], mode="append"))
    with pytest.raises(ConfigError, match="would delete the rows of earlier runs") as raised:
        run(node := shop(project, site, "shop", [{"sku": 3}], **mode))
    assert warehouse("SELECT count(*) FROM teas") == [(2,)]
    warehouse(str(raised.value).partition("first: ")[2])
    assert run(node).records == 1


def test_the_users_own_columns_are_not_dropped_by_a_change_from_merge(project, site, sqlite):
    run(shop(project, site, "shop", [{"sku": 1}], mode="merge", key="sku"))
    sqlite("ALTER TABLE teas ADD note", "UPDATE teas SET note = 'good'")
    with pytest.raises(ConfigError, match="your values in note"):
        run(shop(project, site, "shop", [{"sku": 1}]))


@pytest.mark.parametrize("destination", [{}, TABLE], ids=["file", "table"])
def test_an_older_run_that_ends_last_leaves_the_newer_data(project, site, sqlite, destination):
    has_asked, may_answer = threading.Event(), threading.Event()

    def slowly(request):
        has_asked.set()
        may_answer.wait(30)
        return json_reply([{"v": "old"}])

    node = project.node(site.serve({"/": slowly}), output={"format": "json"}, destination=destination)
    with ThreadPoolExecutor(1) as thread:
        older = thread.submit(run, node)
        has_asked.wait(30)
        site["/"] = json_reply([{"v": "new"}])
        run(node)
        may_answer.set()
    assert "published nothing" in older.result().warnings()[0]
    assert open_dataset(node).to_arrow()["v"].to_pylist() == ["new"]


@pytest.mark.parametrize(("mode", "values"), [("append", [1, 2]), ("replace", [2])])
def test_a_run_that_failed_after_its_commit_is_finished_and_the_next_still_polls(
    project, site, monkeypatch, mode, values
):
    node = project.node(
        site.serve({"/": json_reply([{"v": 1}])}), output={"format": "json"}, destination={"mode": mode}
    )
    create = LocalFolder.create

    def full_disk(folder, name):
        if name == "run.json":
            raise StorageError("no space left")
        return create(folder, name)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="The records were published"):
        patch.setattr(LocalFolder, "create", full_disk)
        run(node)
    site["/"] = json_reply([{"v": 2}])
    report = run(node)
    assert (report.dataset.to_arrow()["v"].to_pylist(), "has now been finished" in report.warnings()[0]) == (
        values,
        True,
    )


@pytest.mark.parametrize(
    "sections",
    [
        {"pre_actions": [{"connection": "warehouse", "sql": "SELECT * FROM missing"}]},
        {"destination": {"table": {"connection": "down", "name": "t"}}},
    ],
    ids=["pre-action", "database"],
)
def test_a_failure_before_the_first_request_is_recorded(project, site, sqlite, sections):
    with (project.folder / "connections.yaml").open("a") as connections:
        connections.write('down: {type: sql, url: "postgresql://etl@127.0.0.1:9/db"}\n')
    with pytest.raises(RunError) as raised:
        run(project.node(site.serve({"/": Reply("page")}), **sections))
    (stored,) = (json.loads(path.read_text()) for path in project.output.glob("runs/*/run.json"))
    assert (stored["status"], stored["error"], site.paths) == ("failed", str(raised.value), [])
