"""What the form does to a node's settings and to its file."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webscraper_node import load_node
from webscraper_node.config.export.documents import form_layouts
from webscraper_node.config.files.yaml_file import parse_yaml
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.designer.model.dependants import readers_of
from webscraper_node.designer.model.draft import Draft, as_typed
from webscraper_node.designer.model.masking import unmasked
from webscraper_node.designer.model.node_file import ChangedOnDisk, NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import node_shape, read_shape
from webscraper_node.designer.model.starters import EXAMPLES, from_example
from webscraper_node.designer.model.tables import taking_table
from webscraper_node.engine.preview import preview
from webscraper_node.engine.tables import list_tables
from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets.rules import masked_settings

BY_HAND = """\
# one
name: shop  # two
source:
    method: recursive
    # three
    urls:
      - https://a.test/#top  # four
      - https://b.test/  # five
    depth: 3  # six
output: {include_tags: ['#main']}  # seven
notes: |
  Text
# eight
"""
LETTERS = st.characters(min_codepoint=1, codec="utf-8")  # a node file cannot hold NUL
KEYS = st.sampled_from(["name", "source", "urls", "depth", "output", "notes"]) | st.text(
    LETTERS, max_size=4
).map(str.strip).filter(bool)
TEXTS = st.sampled_from(["00730", "ON", "null", "a: b", "#x", "https://b.test/", "a\nb\n", "${X}"]) | st.text(
    LETTERS, max_size=8
)
VALUES = st.recursive(
    TEXTS | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=50)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4))
def test_any_settings_read_back_as_written_and_no_comment_is_lost(wanted):
    text = rewritten(BY_HAND, wanted)
    assert parse_yaml(text, "").data == wanted
    assert all(
        f"# {word}" in text for word in ("one", "two", "three", "four", "five", "six", "seven", "eight")
    )


def opened(folder, text=BY_HAND):
    (folder / "shop.yaml").write_bytes(text.encode())
    return NodeFile(Project(folder), folder.resolve() / "shop.yaml")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_lines_that_changed_are_touched(tmp_path, newline):
    file = opened(tmp_path, BY_HAND.replace("\n", newline))
    file.draft.set("source.depth", None)
    file.draft.set("source.urls", ["https://a.test/#top", "https://b.test/", "https://c.test/"])
    file.save()
    expected = BY_HAND.replace("depth: 3", "depth: null").replace("five\n", "five\n      - https://c.test/\n")
    assert file.path.read_bytes().decode() == expected.replace("\n", newline)


@pytest.mark.parametrize("word", ["one", "two", "three", "four", "five"])
def test_an_edit_in_a_list_changes_only_its_own_line(word):
    text = "a:\n  - one  # 1\n  # 2\n  - x: two  # 3\n    # 4\n    y: three  # 5\n  - {x: four, y: 'z'}  # 6\n  - five\n"
    wanted = text.replace(word, "edited")
    assert rewritten(text, parse_yaml(wanted, "").data) == wanted


def test_settings_in_braces_stay_in_braces(tmp_path):
    file = opened(tmp_path)
    file.draft.set("output.main_only", as_typed(True))
    file.draft.set("output.include_tags", ["h1"])
    file.save()
    assert file.path.read_text() == BY_HAND.replace("['#main']", "[h1], main_only: true")


def test_a_file_in_json_stays_json_and_its_numbers_numbers(tmp_path):
    node = {"name": "shop", "source": {"urls": ["a.test"]}}
    file = opened(tmp_path, json.dumps(node, indent=2))
    file.draft.set("http.retries", as_typed(5))
    file.save()
    assert json.loads(file.path.read_text()) == node | {"http": {"retries": 5}}


def test_a_default_is_not_written_down():
    draft = Draft({"name": "shop"}, node_shape())
    draft.set("http.timeout_s", "30")
    assert draft.settings["http"] == {"timeout_s": "30"}
    draft.set("http.timeout_s", "10")
    assert draft.settings == {"name": "shop"}


def test_another_variant_keeps_the_settings_that_both_have():
    draft = Draft({"source": {"method": "recursive", "urls": ["a.test"], "depth": "5"}}, node_shape())
    source = draft.find("source")
    source.choose(source.shape.variant_for({"method": "sitemap"}))
    assert draft.settings == {"source": {"method": "sitemap", "urls": ["a.test"]}}


def choose(draft, dotted, value):
    place = draft.find(dotted)
    place.choose(value and place.shape.variant_for(value))


@pytest.mark.parametrize(
    ("dotted", "other", "own"),
    [
        ("output", {"format": "table"}, {"format": "markdown"}),
        ("source", {"method": "template"}, {"method": "recursive"}),
        ("source.urls", {"file": ""}, ["a list"]),
    ],
)
def test_another_variant_and_back_loses_nothing(tmp_path, dotted, other, own):
    file = opened(tmp_path)
    choose(file.draft, dotted, other)
    assert not file.is_saved
    choose(file.draft, dotted, own)
    assert file.shown_text == BY_HAND


def test_a_group_that_is_switched_off_and_on_loses_nothing():
    source = {"method": "template", "url": "a.test/{since}", "since": {"column": "id", "start": "0"}}
    draft = Draft({"source": source}, node_shape())
    since = draft.find("source.since")
    since.choose(None)
    assert "since" not in draft.settings["source"]
    since.choose(since.shape)
    assert draft.settings == {"source": source}


def test_undo_takes_back_a_typed_word_or_a_change_at_a_time(tmp_path):
    file, redrawn = opened(tmp_path), []
    file.draft.redrawers.append(redrawn.append)
    for typed in ("t", "te", "tea"):
        file.draft.set("name", typed)
    file.draft.change({"source.depth": "9", "output.include_tags": ["h1"]})
    file.draft.undo()
    assert (file.node.name, file.node.source.depth) == ("tea", 3)
    file.draft.undo()
    assert (file.is_saved, file.draft.can_undo) == (True, False)
    assert redrawn == [{"source", "output"}, {"source", "output"}, {"name"}]


def test_pins_follow_their_fields(tmp_path):
    draft = opened(
        tmp_path,
        "name: shop\nsource: {urls: [a.test]}\noutput: {format: fields, fields: {a: h1, b: h2}}\n"
        "columns: {a: decimal, day: {from: b, type: date}}",
    ).draft
    draft.set("output.fields", {"price": "h1", "b": "h2"})
    draft.set("output.fields", {"price": "h1", "c": "h2"})
    pins = {"price": "decimal", "day": {"from": "c", "type": "date"}}
    assert draft.settings["columns"] == pins
    choose(draft, "output", {"format": "text"})
    assert "columns" not in draft.settings
    choose(draft, "output", {"format": "fields"})
    assert draft.settings["columns"] == pins
    draft.set("output.fields", {"c": "h2"})
    assert list(draft.settings["columns"]) == ["day"]


@pytest.mark.parametrize(
    ("old", "typed", "saved"),
    [
        *(("hunter2", typed, "hunter2") for typed in ("***2", "2***", "**")),
        ("hunter2", "new*one", "new*one"),
        *(
            ("https://a.test/?api_key=hunter2", f"https://a.test/?{typed}", "https://a.test/?api_key=hunter2")
            for typed in ("api_key=***2", "api_key=2***", "api_key=**", "api_keys=***")
        ),
        ("https://me:hunter2@a.test/", "https://me:***@b.test/*", "https://me:hunter2@b.test/*"),
        ("https://me:hunter2@a.test/", "https://me:***2@a.test/", "https://me:hunter2@a.test/"),
        ("https://me:hunter2@a.test/", "https://me:new@a.test/", "https://me:new@a.test/"),
    ],
)
def test_a_mask_is_replaced_whole_or_not_at_all(old, typed, saved):
    assert unmasked(typed, old) == saved


def test_a_field_is_edited_as_its_selectors_until_it_needs_more():
    draft = Draft({"output": {"format": "fields", "fields": {"a": ["h1", "h2"]}}}, node_shape())
    shape = draft.find("output.fields").child("a").shape
    assert (shape.has_shorthand, shape.fields["css"].widget) == (True, "alternatives")


def test_a_setting_that_the_layout_has_never_heard_of_gets_a_control():
    shape = read_shape(
        {"type": "object", "properties": {"fresh": {"type": "boolean"}}}, form_layouts()["node"], {}
    )
    assert shape.fields["fresh"].kind == "boolean"


def test_a_file_that_changed_on_disk_is_overwritten_only_on_purpose(tmp_path):
    file = opened(tmp_path)
    file.path.write_text(BY_HAND + "incremental: true\n")
    with pytest.raises(ChangedOnDisk):
        file.save()
    file.save(overwrite=True)
    assert file.path.read_text() == BY_HAND


def test_a_name_that_is_taken_is_not_saved(tmp_path):
    project = opened(tmp_path).project
    with pytest.raises(ConfigError, match="also the name of"):
        NodeFile(project, None, {"name": "shop", "source": {"urls": ["a.test"]}}).save()


def test_typed_passwords_are_masked_and_survive_an_edit_beside_them():
    settings = {
        "source": {"urls": ["https://me:hunter2@a.test/?api_key=hunter2"], "body": {"password": "hunter2"}},
        "http": {
            "auth": {"password": "hunter2"},
            "proxy": "me:hunter2@proxy.test",
            "headers": {"Cookie": "${C}"},
        },
        "extra": {"http.headers.Authorization": "hunter2"},
        "output": {"fields": {"author": ".by"}},
    }
    shown = masked_settings(settings)
    assert "hunter2" not in repr(shown)
    assert (shown["output"], shown["http"]["headers"]) == (settings["output"], {"Cookie": "${C}"})
    for each in (shown, expected := unmasked(shown, settings)):
        each["source"]["urls"][0] += "&page=2"
    assert unmasked(shown, settings) == expected
    assert repr(expected).count("hunter2") == 6


def test_a_new_node_does_not_take_the_name_of_data_that_was_kept(tmp_path):
    (tmp_path / "output/shop").mkdir(parents=True)
    assert Project(tmp_path).free_name("shop") == "shop_2"


@pytest.mark.parametrize("path", ["s3://lake", "s3://lake/", "s3://lake/shop"])
def test_a_copy_writes_to_the_same_bucket(tmp_path, path):
    file = opened(tmp_path, f"{BY_HAND}destination: {{path: '{path}'}}\n")
    assert load_node(file.project.duplicate(file.path)).destination_path == "s3://lake/shop_copy"


def test_the_readers_of_a_node_are_known_by_its_name_and_by_its_file(tmp_path):
    file = opened(tmp_path)
    for name, read in (("by_file", "shop.yaml"), ("by_name", "shop"), ("other", "by_name")):
        (tmp_path / f"{name}.yaml").write_text(f"name: {name}\nsource: {{urls: {{node: {read}}}}}")
    assert readers_of(file.project, file.path, "shop", loses_file=True) == ["by_file", "by_name"]
    assert readers_of(file.project, file.path, "shop", loses_file=False) == ["by_name"]


def test_another_table_keeps_the_tidying_terms_and_drops_the_pins_that_it_lacks(tmp_path):
    (tmp_path / "t.html").write_text(
        "<table><tr><th>Day<th>Opens<tr><td>Fri<td>9</table><table><tr><th>Zone<th>Day<tr><td>Town<td>1</table>"
    )
    file = opened(
        tmp_path,
        "name: shop\nsource: {urls: ['file:t.html']}\ncolumns: {Day: string, Opens: integer}\n"
        "output: {format: table, criteria: tableindex=1 && skiprowcount=0}",
    )
    second = list_tables(file.node).tables[1]
    file.draft.change(taking_table(file.draft, second))
    assert file.node.output.criteria == f"{second.criteria} && skiprowcount=0"
    assert list(file.node.columns) == ["Day"]


def test_uploads_stay_in_the_project_and_overwrite_nothing(tmp_path):
    (folder := tmp_path / "project").mkdir()
    project = Project(folder)
    assert project.upload("../../list.txt", b"a", project.folder) == "uploads/list.txt"
    assert project.upload("..\\list.txt", b"b", project.folder) == "uploads/list_2.txt"
    with pytest.raises(ConfigError, match="cannot be uploaded"):
        project.upload("definitions.py", b"", project.folder)
    (folder / "nodes").mkdir()
    (folder / "nodes" / "uploads").symlink_to(tmp_path)
    with pytest.raises(ConfigError, match="leads out of the project"):
        project.upload("list.txt", b"a", project.folder / "nodes")


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_gives_records(tmp_path, name):
    project = Project(tmp_path)
    assert preview(NodeFile(project, None, from_example(project, name)).node).records
