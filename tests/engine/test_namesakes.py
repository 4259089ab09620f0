"""Two node files with one name."""

import json
import shutil

import pytest

from tests.support.databases import TABLE
from webscraper_node import ConfigError, load_node, open_dataset, run


@pytest.fixture
def twins(project, site):
    def write(place, **sections):
        one, two = site.serve({"/1": "one", "/2": "two"})
        (second := project.folder / place).parent.mkdir(exist_ok=True)
        project.write([two], **sections).rename(second)
        run(load_node(first := project.write([one], **sections)))
        return first, second

    return write


def contents(path):
    return open_dataset(load_node(path)).to_arrow()["content"].to_pylist()


@pytest.mark.parametrize("is_of_an_earlier_release", [False, True])
def test_the_second_is_refused_until_the_first_is_gone(project, twins, is_of_an_earlier_release):
    first, second = twins("copy.yaml")
    if is_of_an_earlier_release:
        report = json.loads((project.output / "run.json").read_text())
        del report["node_file"]
        (project.output / "run.json").write_text(json.dumps(report))
    with pytest.raises(ConfigError, match=r"pages.yaml is also named pages"):
        run(load_node(second))
    run(load_node(first))
    assert contents(first) == ["one"]
    first.unlink()
    run(load_node(second))
    assert contents(second) == ["two"]


def test_they_may_not_share_a_table_from_two_folders(twins, sqlite):
    first, second = twins("north/pages.yaml", destination={"table": TABLE})
    with pytest.raises(ConfigError, match="is also named pages"):
        run(load_node(second))
    assert contents(first) == ["one"]


def test_a_file_may_be_moved_and_a_project_copied(project, site, tmp_path_factory):
    path = project.write(
        site.serve({"/": "one"}), destination={"path": str(project.output), "mode": "append"}
    )
    run(load_node(path))
    (project.folder / "moved").mkdir()
    run(load_node(path := path.rename(project.folder / "moved" / "new.yaml")))
    run(load_node(shutil.copy(path, tmp_path_factory.mktemp("release"))))
    assert contents(path) == ["one"] * 3


@pytest.fixture
def in_folder(site, tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    site.serve({"/one": "one", "/two": "two"})

    def write(place, page, mark=None, **sections):
        (path := root / place).parent.mkdir(parents=True)
        node = {"name": "n", "source": {"urls": [site.url(page)]}, "destination": {"path": str(root / "out")}}
        path.write_text(json.dumps(node | {"http": {"min_interval_ms": 0}} | sections))
        if mark:
            (root / mark).touch()
        return path

    return write


@pytest.mark.parametrize(
    ("north", "south", "marks"),
    [
        ("north", "south", (None, None)),
        ("north", "south", (".git", None)),
        ("north", "south", ("north/connections.yaml", None)),
        ("1/north", "2/south", ("1/.git", "2/.git")),
    ],
)
def test_files_of_one_file_name_in_two_folders_are_two_nodes(in_folder, north, south, marks):
    run(load_node(first := in_folder(f"{north}/node.yaml", "/one", marks[0])))
    with pytest.raises(ConfigError, match=r"node.yaml is also named n.*two releases"):
        run(load_node(second := in_folder(f"{south}/node.yaml", "/two", marks[1])))
    assert contents(first) == ["one"]
    first.unlink()
    run(load_node(second))
    assert contents(second) == ["two"]


@pytest.mark.parametrize("mark", [".git", "pyproject.toml"])
def test_a_new_release_of_a_project_may_have_another_source(in_folder, mark):
    run(load_node(in_folder("1/nodes/node.yaml", "/one", f"1/{mark}")))
    run(load_node(second := in_folder("2/nodes/node.yaml", "/two", f"2/{mark}")))
    assert contents(second) == ["two"]


def test_a_copy_of_a_lone_file_may_have_other_settings(in_folder):
    run(load_node(in_folder("1/node.yaml", "/one")))
    assert run(load_node(in_folder("2/node.yaml", "/one", output={"format": "text"}))).records == 1
