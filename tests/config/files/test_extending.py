"""Node files that start from a base file."""

import sqlite3
from contextlib import closing

import pytest

from webscraper_node import load_node, run
from webscraper_node.config.files.loading import edited_node, find_node, survey_project
from webscraper_node.config.files.pinning import pin_columns
from webscraper_node.config.files.yaml_file import read_yaml
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.errors import ConfigError

BASE = """\
source:
  method: recursive
  depth: 5
  exclude_urls: ['*cart*']
output:
  format: fields
  rows: .card
  fields:
    name: h2
    link: {css: a, attribute: href}
columns: {cost: {type: decimal, from: price}}
http: {retries: 7, headers: {Accept-Language: de}}
schedule: 0 3 * * *
"""
NORTH = "# the north\nname: north\nextends: shop.base.yaml  # shared\nsource:\n  urls: [north.test]\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_files(more="", base=BASE):
        (tmp_path / "shop.base.yaml").write_text(base)
        (tmp_path / "north.yaml").write_text(NORTH + more)
        return tmp_path / "north.yaml"

    return write_files


def test_a_node_is_the_same_as_if_it_were_typed_whole(write, tmp_path):
    node = load_node(write())
    (tmp_path / "whole.yaml").write_text(
        "name: north\n" + BASE.replace("  depth", "  urls: north.test\n  depth")
    )
    whole = load_node(tmp_path / "whole.yaml")
    assert (node, node.fingerprint()) == (whole, whole.fingerprint())


@pytest.mark.parametrize(
    ("more", "dotted", "expected"),
    [
        ("  exclude_urls: ['*a*']\n", "source.exclude_urls", ["*a*"]),
        ("  depth: null\n", "source.depth", None),
        ("  method: sitemap\n", "source.exclude_urls", ["*cart*"]),
        ("http:\n", "http.retries", 7),
        ("http: {headers: {Accept-Language: null, X-Shop: n}}", "http.headers", {"X-Shop": "n"}),
        ("output: {format: json}", "output.rows", None),
        ("output: {format: Fields}", "output.rows", ".card"),
        ("output: {fields: {link: {css: a.more}}}", "output.fields.link.attribute", "href"),
        ("output: {fields: {link: a.more}}", "output.fields.link.attribute", None),
        ("output: {fields: {link: {xpath: //a/@href}}}", "output.fields.link.css", None),
        ("output: {fields: {name: {regex: '.+'}}}", "output.fields.name.css", "h2"),
        ("schedule: {timezone: Europe/Berlin}", "schedule.cron", "0 3 * * *"),
        ("schedule: null", "schedule", None),
    ],
)
def test_groups_are_merged_and_all_else_is_replaced(write, more, dotted, expected):
    value = load_node(write(more)).settings()
    for name in dotted.split("."):
        value = value[name]
    assert value == expected


@pytest.mark.parametrize(
    ("urls", "expected"),
    [("{query: b}", {"connection": "db", "query": "b", "column": None}), ("{file: a}", {"file": "a"})],
)
def test_another_place_for_the_urls_replaces_the_base(write, urls, expected):
    path = write(base="source: {urls: {connection: db, query: a}}")
    path.write_text(NORTH.replace("[north.test]", urls))
    assert load_node(path).settings()["source"]["urls"] == expected


def test_the_nearest_file_wins_and_set_wins_over_all(write, tmp_path):
    (tmp_path / "all").mkdir()
    (tmp_path / "all/a.base.yaml").write_text("extends: b.base.yaml\nnotes: a\nextra: {http.retries: 1}")
    (tmp_path / "all/b.base.yaml").write_text("name: b\nnotes: b\nextra: {http.timeout_s: 9}")
    path = write("http: {retries: 2}", base="extends: all\\a.base.yaml")
    node = load_node(path)
    assert (node.name, node.notes, node.http.retries, node.http.timeout_s) == ("north", "a", 2, 9)
    assert load_node(path, {"http.timeout_s": 3}).http.timeout_s == 3


@pytest.mark.parametrize(
    ("more", "base", "message"),
    [
        ("", BASE.replace("7", "x"), r"^shop.base.yaml:12 http.retries: .* \(for north.yaml\)$"),
        ("", BASE + "colour: red", "^shop.base.yaml:14 colour: is not a setting"),
        ("", BASE + "extra:\n  http.retries: x", "^shop.base.yaml:15 http.retries"),
        ("", BASE + "extra: 3", "^shop.base.yaml:14 extra"),
        ("http: {retries: x}", BASE, "^north.yaml:6 http.retries: [^(]*$"),
        ("  exclude_urls: cart", BASE, "^north.yaml:6 source.exclude_urls"),
        ("", "a: [", "^shop.base.yaml:1 is not valid YAML"),
        ("", "", "^shop.base.yaml:1 holds no settings"),
        ("", "\nextends: gone.yaml", "^shop.base.yaml:2 extends: there is no file gone.yaml"),
        ("", "extends: [a, b]", "^shop.base.yaml:1 extends: needs the path of one file"),
        ("", "extends: north.yaml", "^north.yaml:3 extends: shop.base.yaml leads back"),
    ],
)
def test_a_mistake_names_the_file_and_line_that_it_is_in(write, more, base, message):
    with pytest.raises(ConfigError, match=message):
        load_node(write(more, base).name)


def test_only_a_file_can_extend(write):
    node = load_node(write())
    with pytest.raises(ConfigError, match="--set extends: works only"):
        load_node("north.yaml", {"extends": "shop.base.yaml"})
    with pytest.raises(ConfigError, match="Launchpad extends: works only"):
        edited_node(node, node.settings() | {"extends": "shop.base.yaml"}, "Launchpad")


def test_a_base_file_is_no_node(write, tmp_path):
    write(base=BASE.replace("  depth", "  urls: [a.test]\n  depth"))
    (tmp_path / "south.yaml").write_text("name: south\nextends: north.yaml")
    (tmp_path / "nameless.yaml").write_text("extends: shop.base.yaml")
    (tmp_path / "yamllint.yaml").write_text("extends: default")
    nodes, mistakes = survey_project(tmp_path)
    assert [path.stem for path in (*nodes, *mistakes)] == ["north", "south", "nameless"]
    assert find_node("south", load_node("north.yaml")).http.retries == 7
    with pytest.raises(ConfigError, match="is a base file"):
        load_node("shop.base.yaml")


def test_pinning_keeps_what_the_base_says_of_a_column(write):
    pin_columns(path := write(), {"cost": "decimal", "name": "string"})
    assert path.read_text() == NORTH + "columns:\n  name: string\n"


@pytest.mark.parametrize(
    ("dotted", "value", "written"),
    [
        ("notes", "n", {"notes": "n"}),
        ("http.retries", "9", {"http": {"retries": "9"}}),
        ("http.retries", "3", {"http": {"retries": "3"}}),
        ("http", None, {"http": {"retries": "3", "headers": {"Accept-Language": None}}}),
        ("output.fields", {"name": "h2"}, {"output": {"fields": {"link": None}}}),
        ("output", None, {"output": {"format": "markdown"}}),
        ("output", {"format": "json"}, {"output": {"format": "json"}}),
        ("schedule", None, {"schedule": None}),
    ],
)
def test_the_designer_saves_only_what_differs_from_the_base(write, tmp_path, dotted, value, written):
    path = write()
    before, file = read_yaml(path).data, NodeFile(Project(tmp_path), path)
    assert file.is_saved and file.draft.value("output.rows") == ".card"
    file.draft.set(dotted, value)
    file.save()
    assert read_yaml(path).data == before | written
    assert path.read_text().startswith(NORTH) and file.shown_text == path.read_text()
    assert load_node(path) == file.node
    assert (tmp_path / "shop.base.yaml").read_text() == BASE


def test_the_designer_sees_that_the_base_changed(write, tmp_path):
    project = Project(tmp_path)
    file, version = NodeFile(project, write()), project.version()
    (tmp_path / "shop.base.yaml").write_text(BASE + "notes: new")
    assert file.has_changed_on_disk and project.version() != version


def test_nodes_share_the_table_of_their_base(tmp_path, site):
    (tmp_path / "connections.yaml").write_text("db: {type: sql, url: 'sqlite:///shops.db'}")
    (tmp_path / "shop.base.yaml").write_text(
        "output: {format: fields, rows: li, fields: {name: b}}\n"
        "destination: {table: {connection: db, name: prices}, mode: merge, key: name}"
    )
    for shop in ("north", "south"):
        site.serve({f"/{shop}": "<li><b>Tea</b><li><b>Mate</b>"})
        text = f"name: {shop}\nextends: shop.base.yaml\nsource: {{urls: {site.urls(f'/{shop}')}}}"
        (tmp_path / f"{shop}.yaml").write_text(text)
    north, south = survey_project(tmp_path)[0].values()
    run(north), run(south)
    site.serve({"/north": "<li><b>Tea</b>"})
    run(north)
    with closing(sqlite3.connect(tmp_path / "shops.db")) as db:
        rows = db.execute("SELECT _scraped_by, name FROM prices ORDER BY 1, 2").fetchall()
    assert rows == [("north", "Tea"), ("south", "Mate"), ("south", "Tea")]


def test_a_name_means_the_nearest_node_and_never_one_of_two(tmp_path):
    (tmp_path / "archive").mkdir()
    for file in ("archive/old.yaml", "list.yaml"):
        (tmp_path / file).write_text(f"name: teas\nnotes: {file}\nsource: {{urls: [http://127.0.0.1/]}}")
    beside = load_node(tmp_path / "list.yaml")
    assert find_node("teas", beside).notes == "list.yaml"
    (tmp_path / "copy.yaml").write_text((tmp_path / "list.yaml").read_text())
    with pytest.raises(ConfigError, match=r"copy\.yaml and .*list\.yaml are both named teas"):
        find_node("teas", beside)
