"""What the form and the grid can set."""

from decimal import Decimal

import pytest

from webscraper_node import load_node, run
from webscraper_node.config.export.documents import form_layouts, setting_schemas
from webscraper_node.designer.model.columns import ColumnEdits
from webscraper_node.designer.model.dependants import warning_about_columns
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.designer.model.shapes import connection_shape, node_shape
from webscraper_node.designer.views.records import _cell
from webscraper_node.engine.preview import preview
from webscraper_node.errors import ConfigError
from webscraper_node.extract.rows.records import ROW_COLUMNS

SHOP = """\
name: shop
source: {urls: [a.test]}
output:
  format: fields
  fields:
    # what it is called
    name: h2
    size: .size
columns:
  size: string
  grams: {from: size, regex: '\\d+'}
expect: {filled: {name: 1, grams: 0.5}}
destination: {mode: upsert, key: name, table: {connection: db, name: teas}}
"""


def in_schema(schema, definitions, path=()):
    """Each setting, with `*` for any item of a list or a map."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for variant in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from in_schema(variant, definitions, path)
    for name, inner in schema.get("properties", {}).items():
        yield (*path, name)
        yield from in_schema(inner, definitions, (*path, name))
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from in_schema(inner, definitions, (*path, "*"))


def in_form(shape, path=()):
    for name, inner in shape.fields.items():
        yield (*path, name)
        yield from in_form(inner, (*path, name))
    for inner in shape.inner:
        yield from in_form(inner, path if shape.kind == "union" else (*path, "*"))


def test_the_form_has_a_control_for_every_setting_of_the_schema():
    node, connections = setting_schemas().values()
    placed = [
        name for section in form_layouts()["node"]["ui:options"]["sections"] for name in section["fields"]
    ]
    shown = {path for path in in_form(node_shape()) if path[0] in placed}
    assert shown == set(in_schema(node, node["$defs"]))
    assert set(in_form(connection_shape(), ("*",))) == set(in_schema(connections, connections["$defs"]))


def opened(folder, text=SHOP):
    (folder / "shop.yaml").write_text(text)
    return NodeFile(Project(folder), folder.resolve() / "shop.yaml")


def test_a_renamed_column_keeps_its_place_and_the_settings_that_name_it(tmp_path):
    file = opened(tmp_path)
    for old, new in (("name", "title"), ("size", "pack"), ("grams", "weight")):
        file.draft.change(ColumnEdits(file.draft).renaming(old, new, ()))
    file.save()
    node = load_node(file.path)
    assert "    # what it is called\n    title: h2\n    pack: .size\n" in file.path.read_text()
    assert {name: pin.from_ for name, pin in node.columns.items()} == {"pack": None, "weight": "pack"}
    assert (node.expect.filled, node.destination.key) == ({"title": 1, "weight": 0.5}, ["title"])


def test_a_field_goes_with_the_last_column_that_reads_it_but_a_key_stays(tmp_path):
    file = opened(tmp_path)
    edits = ColumnEdits(file.draft)
    file.draft.change(edits.dropping("size"))
    assert (list(file.node.output.fields), list(file.node.columns)) == (["name", "size"], ["grams"])
    file.draft.change(edits.dropping("grams"))
    assert (list(file.node.output.fields), file.node.columns, file.node.expect.filled) == (
        ["name"],
        {},
        {"name": 1},
    )
    with pytest.raises(ConfigError, match="the destination's key"):
        edits.dropping("name")


def test_a_column_cannot_take_the_name_of_another_in_other_letters(tmp_path):
    edits = ColumnEdits(opened(tmp_path).draft)
    with pytest.raises(ConfigError, match="a column named size already"):
        edits.renaming("name", "Size", ())
    assert list(edits.renaming("name", "Name", ["name"])["output.fields"]) == ["Name", "size"]


TABLE = "{format: table}"
FIELDS = "{format: fields, fields: {name: td, price: td + td}}"


class Grid:
    """A template whose parameters and answer both have a price."""

    def __init__(self, folder, output, answer=None):
        (folder / "a.html").write_text(answer or "<table><tr><th>name<th>price<tr><td>Assam<td>2</table>")
        source = {"method": "template", "url": folder.as_uri() + "/{id}.html"}
        source["parameters"] = [{"id": "a", "price": "1"}]
        self.file = opened(folder, f"name: shop\nsource: {source}\noutput: {output}")
        self.edits = ColumnEdits(self.file.draft, lambda: self.sample.parameter_columns)
        self.change({})

    def change(self, settings):
        self.file.draft.change(settings)
        self.sample = preview(self.file.node)
        return {name: value for name, value in self.sample.records[0].items() if name[0] != "_"}

    def rename(self, old, new):
        return self.change(self.edits.renaming(old, new, self.sample.columns))


@pytest.mark.parametrize("output", [TABLE, FIELDS])
def test_a_parameter_does_not_take_a_dropped_columns_name(tmp_path, output):
    grid = Grid(tmp_path, output)
    assert list(filter(grid.edits.can_drop, grid.sample.columns)) == ["id", "param_price", "name", "price"]
    assert grid.change(grid.edits.dropping("price")) == {"id": "a", "param_price": "1", "name": "Assam"}
    assert grid.rename("param_price", "price") == {"id": "a", "price": "1", "name": "Assam"}


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        (TABLE, None),
        ("{format: json}", '[{"name": "Assam", "price": 2}]'),
        ("{format: xml, rows: tea}", "<?xml version='1.0'?><teas><tea name='Assam' price='2'/></teas>"),
        (
            "{format: product}",
            "<title>Assam</title><h1>Assam</h1><p class=price>£2<p><button>Add to cart</button>",
        ),
    ],
)
def test_any_column_of_a_row_can_be_dropped(tmp_path, output, answer):
    grid = Grid(tmp_path, output, answer)
    grid.rename("name", "title")
    for name in ("param_price", "title"):
        row = grid.change(grid.edits.dropping(name))
    assert (row.keys() & {"id", "price", "param_price", "name", "title"}, row["price"]) == (
        {"id", "price"},
        2,
    )
    grid.file.save()
    assert list(run(load_node(grid.file.path)).columns) == list(grid.sample.columns)


@pytest.mark.parametrize("output", [TABLE, FIELDS])
def test_parameters_keep_their_values_while_columns_change_names(tmp_path, output):
    grid = Grid(tmp_path, output)
    assert grid.rename("price", "now") == {"id": "a", "param_price": "1", "name": "Assam", "now": 2}
    grid.rename("param_price", "listed")
    grid.rename("id", "code")
    assert grid.rename("name", "id") == {"code": "a", "listed": "1", "id": "Assam", "now": 2}
    assert grid.change(grid.edits.dropping("now")) == {"code": "a", "listed": "1", "id": "Assam"}


@pytest.mark.parametrize(
    ("old", "new", "shown", "value"),
    [
        ("price", "asking", "£1.2m", 1_200_000),
        ("old_price", "before", "£950K", 950_000),
        ("price", "paid", "Was £99 Now £10", 10),
        ("price", "web_price", "Was £99 Now £10", 10),
    ],
)
def test_a_renamed_price_keeps_its_value(tmp_path, old, new, shown, value):
    (tmp_path / "house.html").write_text(f"<meta charset=utf-8><p>{shown}")
    output = {"format": "fields", "fields": {old: {"css": "p", "regex": "£([0-9.]+)"}}}
    file = opened(tmp_path, f"name: shop\nsource: {{urls: ['file:house.html']}}\noutput: {output}")
    file.draft.change({"columns": {old: "decimal"}})
    file.draft.change(ColumnEdits(file.draft).renaming(old, new, [old]))
    (record,) = preview(file.node).records
    assert {name: record[name] for name in record if name[0] != "_"} == {new: value}


def test_a_renamed_parameter_keeps_its_value_when_fields_come_and_go_in_the_form(tmp_path):
    grid = Grid(tmp_path, FIELDS)
    grid.rename("param_price", "listed")
    grid.rename("id", "code")
    assert grid.change({"output.fields": {"id": "td"}}) == {"code": "a", "listed": "1", "id": "Assam"}


@pytest.mark.parametrize(("output", "read_as"), [(TABLE, "shop"), (FIELDS, "shop.yaml")])
def test_saving_names_the_nodes_that_lose_a_column(tmp_path, output, read_as):
    grid = Grid(tmp_path, output)
    grid.rename("name", "title")
    assert not warning_about_columns(grid.file)
    (tmp_path / "pages.yaml").write_text(f"name: pages\nsource: {{urls: {{node: {read_as}}}}}")
    grid.change(grid.edits.dropping("price"))
    assert "dropped: name, price. " in warning_about_columns(grid.file)
    assert warning_about_columns(grid.file).endswith("them: pages.")
    grid.file.save()
    grid.change({"columns": grid.file.draft.value("columns") | {"id": "string"}})
    assert not warning_about_columns(grid.file)


def test_the_grid_shows_a_stored_decimal_without_its_padding():
    values = ["5.500000000", "100.000000000", "0.125000000", "1.000000001", "1000", "2.5"]
    assert [_cell(Decimal(each)) for each in values] == ["5.50", "100.00", "0.125", *values[3:]]


def test_a_field_that_is_named_as_a_column_of_the_node_keeps_its_value(tmp_path):
    (tmp_path / "tea.html").write_text("<h2>Assam</h2>")
    file = opened(tmp_path, "name: shop\nsource: {urls: ['file:tea.html']}\noutput: {format: fields}")
    file.draft.set("output.fields", dict.fromkeys(ROW_COLUMNS, "h2"))
    (record,) = preview(file.node).records
    assert [record[f"{name}_2"] for name in ROW_COLUMNS] == ["Assam"] * 3


def test_another_base_changes_only_what_is_inherited_and_can_be_undone(tmp_path):
    (tmp_path / "a.base.yaml").write_text("http: {retries: 1, timeout_s: 20}\nnotes: from a")
    (tmp_path / "b.base.yaml").write_text("http: {retries: 2, timeout_s: 30}")
    (tmp_path / "child.yaml").write_text("name: child\nextends: shop.yaml")
    text = "name: shop\nextends: a.base.yaml  # shared\nsource: {urls: [a.test]}\nhttp: {retries: 5}\n"
    file = opened(tmp_path, text)
    assert file.possible_bases() == ["a.base.yaml", "b.base.yaml", "child.yaml"]
    with pytest.raises(ConfigError, match="starts from this node"):
        file.extend("child.yaml")
    file.extend(None)
    assert "extends" not in file.shown_text
    file.draft.undo()
    assert file.is_saved
    file.extend("b.base.yaml")
    assert (file.node.http.retries, file.node.http.timeout_s, file.node.notes) == (5, 30, "")
    file.save()
    assert file.is_saved
    assert file.path.read_text() == text.replace("a.base", "b.base")
