"""A renamed node takes along all that it has stored, or nothing."""

import sqlite3
from contextlib import closing

import pytest
from filelock import FileLock

from tests.support.site import json_reply
from webscraper_node import load_node, open_dataset, run
from webscraper_node.designer.model.last_run import LastRun
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.renaming import before_renaming, save_renamed
from webscraper_node.errors import ConfigError, StorageError

TABLE = {"table": {"connection": "db", "name": "prices"}}


@pytest.fixture
def stored(project, site):
    """Runs the node `pages` once, and opens it."""

    def opened(**sections):
        site["/"] = json_reply([{"id": 1}, {"id": 2}])
        with (project.folder / "connections.yaml").open("a") as connections:
            connections.write('db: {type: sql, url: "sqlite:///db.sqlite"}\n')
        path = project.write([site.url()], output={"format": "json"}, **sections)
        run(load_node(path).for_sampling())
        return NodeFile(Project(project.folder), path)

    return opened


def renamed(file, name="after"):
    file.draft.set("name", name)
    save_renamed(file, before_renaming(file))
    return load_node(file.path)


def ids(node):
    return open_dataset(node).to_arrow()["id"].to_pylist()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.suffix in (".json", ".yaml")}


@pytest.mark.parametrize(
    ("sections", "after_a_run"),
    [
        ({"incremental": True}, [1, 2]),
        ({"destination": {"path": "mine", "mode": "append"}}, [1, 2, 1, 2]),
        ({"partitions": {"start": "2025-01-01"}}, [1, 2]),
        ({"destination": TABLE | {"mode": "merge", "key": ["id"]}}, [1, 2]),
    ],
)
def test_the_data_follows_and_the_next_run_goes_on_from_it(stored, project, sections, after_a_run):
    node = renamed(stored(**sections))
    assert ids(node) == [1, 2]
    assert not list(project.folder.rglob("pages*"))
    report = run(node.for_sampling())
    assert ids(node) == after_a_run
    assert report.changes is None or report.changes["unchanged"] == 2


def test_a_node_that_is_fixed_and_renamed_at_once_keeps_its_data_and_a_copy_takes_none(stored):
    file = stored()
    text, copy = file.path.read_text(), file.path.with_name("copy.yaml")
    copy.write_text(text)
    twin = NodeFile(file.project, copy)
    twin.draft.set("name", "copy")
    assert before_renaming(twin) is None
    twin.save()

    file.path.write_text(text.replace('"retry_delay_ms": 1', '"retry_delay_ms": -1'))
    broken = NodeFile(file.project, file.path)
    broken.draft.set("http.retry_delay_ms", "1")
    assert ids(renamed(broken)) == [1, 2]


def test_data_on_s3_stays_in_place_and_is_the_new_node_s(stored, bucket):
    node = renamed(stored(destination={"path": f"s3://{bucket.name}/x", "connection": "lake"}))
    assert ids(node) == [1, 2]


def test_nothing_changes_if_the_name_is_in_use_a_run_is_going_or_the_file_cannot_be_written(
    stored, monkeypatch
):
    file = stored(destination=TABLE)
    folder, old = file.folder, file.saved_node
    (folder / "output/kept").mkdir()
    with closing(sqlite3.connect(folder / "db.sqlite")) as db, db:
        db.execute("INSERT INTO prices (id, _scraped_by) VALUES (9, 'other')")
    before = files_in(folder)
    with pytest.raises(ConfigError, match="holds the data of an earlier node"):
        renamed(file, "kept")
    with pytest.raises(ConfigError, match="has rows of another node called other"):
        renamed(file, "other")
    with FileLock(old.work_path / "a-run/in-use.lock"), pytest.raises(ConfigError, match="is running"):
        renamed(file)

    def full(*arguments):
        raise StorageError("No space left on device")

    monkeypatch.setattr(file.project, "write", full)
    with pytest.raises(StorageError):
        renamed(file)
    assert (files_in(folder), ids(old)) == (before, [1, 2])


@pytest.mark.parametrize("destination", [{}, TABLE])
def test_the_run_tab_has_the_newest_rows_of_a_poll_first(stored, site, destination):
    file = stored(destination=destination | {"mode": "append"})
    site["/"] = json_reply([{"id": 3}, {"id": 4}])
    run(file.node)
    assert [record["id"] for record in LastRun(file.node, file.connections()).records(3)] == [3, 4, 1]
