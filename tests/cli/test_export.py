import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from tests.support.programs import ROOT, webscraper
from tests.support.site import Reply, picture
from webscraper_node import Node, load_node
from webscraper_node.config.base import fields_of, models_in

EXAMPLES = sorted((ROOT / "examples/nodes").glob("*.yaml"))


def document(name):
    return json.loads((ROOT / name).read_text())


def validator(name):
    schema = document(f"schemas/{name}.schema.json")
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def settings_in(model, path=()):
    for name, field in fields_of(model).items():
        yield (*path, name)
        for inner in models_in(field.annotation):
            yield from settings_in(inner, (*path, name))


def test_the_generated_files_are_up_to_date(tmp_path):
    result = webscraper("export-schemas", "--reference", "docs/settings.md", cwd=tmp_path)
    names = result.stdout.split()
    assert {*ROOT.glob("schemas/*"), *ROOT.glob("ui_forms/*"), ROOT / "docs/settings.md"} == {
        ROOT / n for n in names
    }
    stale = [name for name in names if (tmp_path / name).read_bytes() != (ROOT / name).read_bytes()]
    assert not stale, "run: webscraper export-schemas --reference docs/settings.md"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_schema_accepts_an_example_as_typed_and_as_loaded(path):
    nodes = (YAML(typ="safe").load(path), load_node(path).settings())
    assert [error.message for node in nodes for error in validator("node").iter_errors(node)] == []


@pytest.mark.parametrize(
    ("more", "is_valid"),
    [
        ({"output": {"include_tags": "h1, h2"}, "columns": {"a": "date", "b": {"type": "date"}}}, True),
        ({"source": {"urls": "a.test", "max_urls": None}}, True),
        ({"pre_actions": [{"connection": "db", "procedure": "p", "arguments": ["US", 30]}]}, True),
        ({"http": {"headers": {"X-Version": 2, "DNT": True}}, "columns": {"a": {"null_values": [0]}}}, True),
        ({"http": {"retries": "many"}}, False),
        ({"colour": 1}, False),
        ({"http": {"colour": 1}}, False),
        ({"source": {"urls": {"file": "a", "colour": 1}}}, False),
        ({"source": {"urls": ["a.test"], "depth": 1}}, False),
        ({"source": {"urls": ["a.test"], "max_urls": 0}}, False),
        ({"source": {"urls": []}}, False),
        ({"preview": {"image_count": 9}}, False),
    ],
)
def test_the_schema_judges_as_the_node_does(more, is_valid):
    assert validator("node").is_valid({"name": "a", "source": {"urls": ["a.test"]}} | more) == is_valid


def test_the_connections_schema_rejects_unknown_keys():
    assert validator("connections").is_valid({"lake": {"type": "s3", "region": "eu-west-1"}})
    assert not validator("connections").is_valid({"lake": {"type": "s3", "colour": "red"}})


@pytest.mark.parametrize("name", ["node", "connections"])
def test_each_setting_has_a_label_help_and_its_default(name):
    schema = document(f"schemas/{name}.schema.json")
    lacking = [
        (group["title"], key)
        for group in (schema, *schema["$defs"].values())
        for key, setting in group.get("properties", {}).items()
        if not (setting.get("title", setting.get("$ref")) and setting.get("description"))
        or not ("default" in setting or key in group.get("required", ()))
    ]
    assert lacking == []


@pytest.mark.parametrize(
    "output", [{}, {"format": "tags_json"}, {"format": "tags_json", "include_tags": "h1, img"}]
)
def test_the_files_of_a_run_fit_their_schemas(project, site, output):
    site.serve({"/": "<h1>Tea</h1><img src=a.png>", "/a.png": Reply(picture(), content_type="image/png")})
    project.run(
        site.urls("/", "/gone"), output=output, images={"include": True}, destination={"format": "jsonl"}
    )
    record = json.loads((project.output / "data/records.jsonl").read_text())
    validator("records").validate(record)
    validator("run").validate(json.loads((project.output / "run.json").read_text()))
    assert record["images"]
    assert not validator("records").is_valid(record | {"status": "OK"})


def test_the_form_has_a_place_for_every_setting():
    layout = document("ui_forms/node.ui.json")
    placed = {field for section in layout["ui:options"]["sections"] for field in section["fields"]}
    paths = set(settings_in(Node))
    assert Node.model_fields.keys() <= placed <= {".".join(path) for path in paths}
    for path in paths:
        entry = layout
        for name in path:
            entry = entry.get("additionalProperties", entry.get("items", entry))
            assert name in entry["ui:order"]
            entry = entry[name]


def test_the_reference_has_a_row_for_every_setting():
    sections = (ROOT / "docs/settings.md").read_text().replace(".NAME", "").split("\n## ")
    tables = {section.partition("\n")[0].strip("`"): section for section in sections}
    absent = [
        path
        for path in settings_in(Node)
        if f"| `{path[-1]}` |" not in tables[".".join(path[:-1]) or "Top level"]
    ]
    assert absent == []
