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
