"""schemas/ and ui_forms/ in react-jsonschema-form, with none of our code around it."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.programs import ROOT, require
from webscraper_node import Node, load_node
from webscraper_node.config.export.documents import form_layouts, setting_schemas
from webscraper_node.config.files.connections import ConnectionsFile

HERE = Path(__file__).parent
SMALLEST = {"name": "teas", "source": {"urls": ["https://a.test/"]}}
EXAMPLES = {path.stem: path for path in sorted(ROOT.glob("examples/nodes/*.yaml"))}

# What the form starts with, what is done in it, and the node that this must give.
FILLED = {
    "from nothing": (
        {},
        [("type", "name", "teas"), ("type", "source_urls_0", "https://a.test/")],
        SMALLEST,
    ),
    "a crawl without a limit, into fields": (
        SMALLEST,
        [
            ("choose", "source", "Recursive crawl"),
            ("type", "source_max_urls", ""),
            ("type", "source_depth", "3"),
            ("choose", "output", "Fields"),
            ("add", "output_fields"),
            ("type", "output_fields_newKey-key", "price"),
            ("type", "output_fields_price", ".price"),
        ],
        {
            "name": "teas",
            "source": SMALLEST["source"] | {"method": "recursive", "max_urls": None, "depth": 3},
            "output": {"format": "fields", "fields": {"price": ".price"}},
        },
    ),
    "an API with a login, paging and a schedule": (
        SMALLEST,
        [
            ("choose", "source", "URL template"),
            ("type", "source_url", "https://a.test/{page}"),
            ("choose", "source_paging", "Count pages"),
            ("choose", "output", "JSON, for APIs"),
            ("choose", "http_auth", "Bearer token"),
            ("type", "http_auth_token", "${TOKEN}"),
            ("choose", "schedule", "Text"),
            ("type", "schedule", "0 3 * * *"),
        ],
        {
            "name": "teas",
            "source": {"method": "template", "url": "https://a.test/{page}", "paging": {"method": "step"}},
            "output": {"format": "json"},
            "http": {"auth": {"method": "bearer", "token": "${TOKEN}"}},
            "schedule": "0 3 * * *",
        },
    ),
    "URLs from a query, after a pre-action": (
        SMALLEST,
        [
            ("choose", "source_urls", "SQL query"),
            ("type", "source_urls_connection", "db"),
            ("type", "source_urls_query", "SELECT 1"),
            ("add", "pre_actions"),
            ("type", "pre_actions_0_connection", "db"),
            ("type", "pre_actions_0_sql", "SELECT 2"),
        ],
        {
            "name": "teas",
            "source": {"urls": {"connection": "db", "query": "SELECT 1"}},
            "pre_actions": [{"connection": "db", "sql": "SELECT 2"}],
        },
    ),
}
NEW_CONNECTION = [
    ("add", ""),
    ("type", "newKey-key", "db"),
    ("choose", "db", "SQL database"),
    ("type", "db_url", "sqlite:///a.db"),
]


@pytest.fixture(scope="module")
def results():
    """One process fills in all the forms, as it takes long to start."""
    node = require("node", package="nodejs")
    if not (HERE / "node_modules").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs npm's packages; run: make programs")
    forms = {name: ("node", start, steps) for name, (start, steps, _) in FILLED.items()}
    forms |= {name: ("node", YAML(typ="safe").load(path), []) for name, path in EXAMPLES.items()}
    forms["no name"] = ("node", {"source": SMALLEST["source"]}, [])
    forms["connections"] = ("connections", {"lake": {"type": "s3", "region": "eu-west-1"}}, NEW_CONNECTION)
    schemas, layouts = setting_schemas(), form_layouts()
    asked = [
        {"schema": schemas[kind], "uiSchema": layouts[kind], "formData": start, "steps": steps}
        for kind, start, steps in forms.values()
    ]
    printed = subprocess.check_output(
        [node, HERE / "fill.js"],
        input=json.dumps(asked, default=str).encode(),
        env=os.environ | {"NODE_ENV": "production"},
        timeout=140,
    )
    return dict(zip(forms, json.loads(printed), strict=True))


def submitted(result):
    # The library logs this, and goes on, whenever it compares a value with an empty object of free names.
    errors = [error for error in result["errors"] if "anyOf must NOT have fewer than 1 items" not in error]
    assert not errors, "\n".join(errors)
    assert not [label for label in result["menus"] if "option " in label.lower()]
    return result["submitted"]


@pytest.mark.parametrize("name", FILLED)
def test_the_form_submits_the_node_that_was_filled_in(results, name):
    assert Node(**submitted(results[name])).settings() == Node(**FILLED[name][2]).settings()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_comes_back_as_it_was(results, name):
    assert Node(**submitted(results[name])).settings() == load_node(EXAMPLES[name]).settings()


def test_a_node_without_a_name_is_not_submitted(results):
    assert (results["no name"]["submitted"], results["no name"]["errors"]) == (None, ["root_name is invalid"])


def test_a_connection_can_be_added(results):
    connections = ConnectionsFile(submitted(results["connections"])).root
    assert (connections["lake"].region, connections["db"].url) == ("eu-west-1", "sqlite:///a.db")
