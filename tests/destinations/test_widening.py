"""What another engine finds in data/ when a run that widens the earlier files is cut short."""

import errno
import io
import json
import os
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests.support.site import Reply, json_reply
from webscraper_node import RunError, run
from webscraper_node.connections.storage import swap
from webscraper_node.connections.storage.s3 import S3Folder
from webscraper_node.errors import StorageError

OLD, NEW = [{"v": 1}, {"v": 2}], [{"v": 1, "w": None}, {"v": 2, "w": None}, {"v": 3, "w": "new"}]

# Before each change on disk, it notes what a reader would find if the process died just then.
WATCHED_RUN = """
import json, os, pathlib, sys, webscraper_node as w
data = pathlib.Path(sys.argv[2])
def look(event, arguments):
    if event in ("os.rename", "os.link", "os.remove", "os.rmdir"):
        print(json.dumps([path.read_text() for path in sorted(data.glob("*.jsonl"))]))
sys.addaudithook(look)
w.run(w.load_node(sys.argv[1]))
"""


def two_packages(project, site, **destination):
    """The node, with an answer waiting that has a new column."""
    node = project.node([site.url()], output={"format": "json"}, destination={"mode": "append"} | destination)
    for row in OLD:
        site["/"] = json_reply([row])
        run(node)
    site["/"] = json_reply(NEW[-1:])
    return node


def own_columns(rows):
    return [{name: value for name, value in row.items() if name[0] != "_"} for row in rows]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot exchange two folders")
def test_at_every_step_the_files_are_all_old_or_all_new(project, site):
    two_packages(project, site, format="jsonl")
    data = project.output / "data"
    (data / "mine").mkdir()
    (data / "mine/notes.txt").write_text("mine")
    before = data.stat().st_ino
    command = [sys.executable, "-c", WATCHED_RUN, project.folder / "pages.yaml", data]
    looks = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    found = [own_columns(map(json.loads, json.loads(look))) for look in looks]
    commit = found.index(NEW)
    assert commit and found == [OLD] * commit + [NEW] * (len(found) - commit)
    assert ((data / "mine/notes.txt").read_text(), data.stat().st_ino) == ("mine", before)


def test_where_folders_cannot_be_exchanged_the_files_move_one_by_one(project, site, monkeypatch):
    def refuse(*folders):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    monkeypatch.setattr(swap, "_exchange", refuse)
    run(two_packages(project, site))
    assert own_columns(pq.read_table(project.output / "data").to_pylist()) == NEW


def test_a_data_folder_that_is_a_link_stays_one(project, site):
    node, data = two_packages(project, site), project.output / "data"
    data.symlink_to(shutil.move(data, project.folder / "elsewhere"))
    run(node)
    assert data.is_symlink() and own_columns(pq.read_table(project.folder / "elsewhere").to_pylist()) == NEW


def test_on_s3_nothing_changes_until_all_is_uploaded_and_any_next_run_ends_a_broken_commit(
    project, site, bucket, monkeypatch
):
    def stored():
        keys = (key for key in bucket.keys() if key.startswith("data/"))  # noqa: SIM118
        return own_columns(pq.read_table(io.BytesIO(bucket.get(key))).to_pylist()[0] for key in keys)

    def run_stopped_at(method, call):
        real, calls = getattr(S3Folder, method), iter(range(1, 99))

        def stop(folder, name, *more):
            if "data/" in name and next(calls) >= call:
                raise StorageError("stopped")
            return real(folder, name, *more)

        with monkeypatch.context() as patch, pytest.raises(StorageError, match="stopped"):
            patch.setattr(S3Folder, method, stop)
            run(node)

    node = two_packages(project, site, path=f"s3://{bucket.name}", connection="lake")
    run_stopped_at("create", 3)
    assert stored() == OLD
    run_stopped_at("_copy", 2)
    assert sorted(map(len, stored())) == [1, 2]
    site["/"] = Reply(status=404)
    with pytest.raises(RunError, match="Nothing was published"):
        run(node, start="fresh")
    assert stored() == NEW[:2]
    assert not [key for key in bucket.keys() if key.startswith(".")]  # noqa: SIM118
