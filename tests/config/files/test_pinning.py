import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webscraper_node import ConfigError, load_node
from webscraper_node.config.files.pinning import pin_columns
from webscraper_node.model.column_types import STRING, map_of, struct_of

NODE = "# top\nname: docs  # side\nsource:\n  urls: [a.test]\n"
COLUMNS = {"url": STRING, "content": map_of(STRING)}
BLOCK = "columns:\n  url: string\n  content: map<string, string>\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "n.yaml"


def pinned(path, text, columns=COLUMNS):
    path.write_bytes(text.encode())
    pin_columns(path, columns)
    return path.read_bytes().decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        NODE,
        f"---\n{NODE}...\n",
        f"{NODE}---\n",
        "  name: docs\n  source: {urls: a.test}  # side\n",
        NODE + "notes: |\n  🍵\n  # text\n\n# end\n",
        NODE + "notes: >+\n  a\n\n",
        NODE + "http:\n",
        NODE + "<<: {notes: inherited}\n",
        NODE + "notes: &a x\ndestination:\n  path: *a\n",
        *(
            NODE + f"columns:{empty}  # none\n# next\nnotes: a\n"
            for empty in ("", " {}", " NULL", " ~", "\n  {}")
        ),
        NODE + "columns: {  # a\n  # b\n}\n",
        NODE
        + "columns:\n    # why\n    url: date  # mine\n    old:\n      type: date  # gone\n# next\nnotes: a\n",
        NODE + "columns:\n  url: {type: date}\n  content: >\n    date\n",
        NODE + "columns: {old: date,  # a\n}\n",
        "{name: docs, source: {urls: a.test}, notes: }  # side",
        "{name: docs, columns: , source: {urls: a.test},}",
    ],
)
def test_pinning_changes_nothing_else_in_a_file_of_any_shape(path, text, newline):
    path.write_text(text)
    before = load_node(path).settings()
    after = pinned(path, text.replace("\n", newline))
    before["columns"] |= {name: {"type": str(type_)} for name, type_ in COLUMNS.items()}
    assert load_node(path).settings() == before
    assert re.findall(r"#[^\r\n]*", after) == re.findall("#.*", text)
    assert set(re.findall(r"\r\n?|\n", after)) <= {newline if "\n" in text else "\n"}
    assert pinned(path, after) == after


def test_the_block_goes_at_the_end(path):
    assert pinned(path, NODE.rstrip()) == NODE + BLOCK


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("more", [{}, {"columns": None}, {"columns": {}}, {"columns": {"url": "date"}}])
def test_json_stays_json(path, indent, more):
    node = {"name": "docs", "source": {"urls": ["a.test"]}}
    after = pinned(path, json.dumps(node | more, indent=indent))
    assert json.loads(after) == node | {"columns": {"url": "string", "content": "map<string, string>"}}


def test_a_file_that_needs_set_to_be_whole_can_be_pinned(path):
    assert pinned(path, "name: docs\n") == "name: docs\n" + BLOCK


def test_a_file_that_cannot_be_spliced_is_left_alone(path):
    text = NODE + "columns:\n  url: &t date\n  other: *t\n"
    with pytest.raises(ConfigError, match="paste in:\ncolumns:"):
        pinned(path, text)
    assert path.read_text() == text


def test_a_link_and_the_permissions_survive(path):
    real = path.with_name("real.yaml")
    real.touch(0o600)
    path.symlink_to(real)
    pinned(path, NODE)
    assert (real.read_text(), real.stat().st_mode & 0o777, path.is_symlink()) == (NODE + BLOCK, 0o600, True)


@settings(max_examples=60)
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["null", "<<", "a: b", " a", "#"]), min_size=1, max_size=3)
)
def test_any_column_name_is_read_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.yaml"
    columns = {name: struct_of({name: STRING}) for name in names}
    pinned(path, NODE, columns)
    assert {name: column.type for name, column in load_node(path).columns.items()} == {
        name: str(type_) for name, type_ in columns.items()
    }
