import os
import subprocess

import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.programs import SCRIPTS
from webscraper_node.dagster import WebScraper
from webscraper_node.dagster.scaffolder import WebScraperScaffolder

TYPE = "webscraper_node.dagster.WebScraper"
HEAD = f"type: {TYPE}\nattributes:\n"
SOURCE = "source: {urls: ['http://127.0.0.1:9/']}"

# Dagster's own loader uses its beta classes and a deprecated Pydantic function.
pytestmark = pytest.mark.filterwarnings(r"ignore:::dagster\..*")


@pytest.fixture
def sandbox():
    with create_defs_folder_sandbox() as made:
        yield made


@pytest.fixture
def load(sandbox):
    """The definitions of a component folder with this defs.yaml, and these other files."""

    def load_folder(text, **files):
        folder = sandbox.defs_folder_path / "web"
        folder.mkdir()
        for name, content in (files | {"defs": text}).items():
            (folder / f"{name}.yaml").write_text(content)
        with sandbox.build_all_defs() as defs:
            return defs

    return load_folder


def test_inline_attributes_are_read_as_typed(load, site, deployment):
    site["/"] = "hi"
    defs = load(
        f"{HEAD}  name: pages\n  source: {{urls: ['{site.url()}']}}\n"
        "  http:\n    headers: {X-Ticker: ON, X-Zip: 00730, X-Text: '{{ 1.10 }}'}\n"
    )
    deployment.materialize(defs, "pages")
    sent = site.requests[-1].headers
    assert [sent[name] for name in ("X-Ticker", "X-Zip", "X-Text")] == ["ON", "00730", "{{ 1.10 }}"]


def test_one_file_holds_several_documents_inline_or_naming_a_node_file(load):
    defs = load(
        f"# Three nodes\n---\n{HEAD}  name: one\n  notes: |\n    a\n    ---\n    b\n  {SOURCE}\n"
        f"--- # from a file\n{HEAD}  node: two.yaml\n"
        f"---\n{HEAD}  name: three\n  {SOURCE}\n"
        "post_processing:\n  assets: [{target: three, attributes: {group_name: moved}}]\n",
        two=f"name: two\n{SOURCE}\n",
    )
    dg.Definitions.validate_loadable(defs)
    specs = {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}
    assert set(specs) == {name + end for name in ("one", "two", "three") for end in ("", "_preview")}
    assert (specs["one"].description, specs["three"].group_name) == ("a\n---\nb\n", "moved")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (f"  name: two\n  {SOURCE}\n  preview:\n    image_count: 9\n", "defs.yaml:11 preview.image_count: 9"),
        ("  name: two\n", "defs.yaml:7 source"),
        ("", "defs.yaml:7 attributes"),
        ("  node: bad.yaml\n", "bad.yaml:3 colour"),
        ("  node: missing.yaml\n", "missing.yaml: cannot be read"),
        ("  node: bad.yaml\n  name: two\n", "defs.yaml:8 node: stands alone"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(load, second, message):
    with pytest.raises(Exception) as caught:
        load(f"{HEAD}  name: one\n  {SOURCE}\n---\n{HEAD}{second}", bad=f"name: bad\n{SOURCE}\ncolour: red\n")
    assert message in str(caught.value.__cause__ or caught.value)


def test_the_schema_for_editors_points_at_the_setting():
    validator = Draft202012Validator(WebScraper.get_model_cls().model_json_schema())
    node = {"name": "pages", "source": {"urls": "https://example.com/"}}
    assert validator.is_valid(node)
    assert validator.is_valid({"node": "pages.yaml"})
    assert not validator.is_valid(node | {"node": "pages.yaml"})
    assert best_match(validator.iter_errors(node | {"http": {"retries": -1}})).json_path == "$.http.retries"


def test_dg_scaffolds_components_that_run_and_checks_their_yaml(sandbox, deployment, dagster_home):
    root = sandbox.project_root
    (root / "pyproject.toml").write_text(
        f'[tool.dg]\ndirectory_type = "project"\n[tool.dg.project]\nroot_module = "{sandbox.project_name}"\n'
    )

    def dg_cli(*arguments):
        environment = os.environ | {"PYTHONPATH": str(root / "src"), "DAGSTER_HOME": str(dagster_home)}
        command = [SCRIPTS / "dg", *arguments]
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, timeout=120)

    scaffolded = dg_cli("scaffold", "defs", TYPE, "my-docs")
    assert scaffolded.returncode == 0, scaffolded.stderr
    file = sandbox.defs_folder_path / "my-docs" / "defs.yaml"
    scaffolder = WebScraperScaffolder()
    scaffolder.scaffold(dg.ScaffoldRequest(TYPE, file, "yaml", root, None, append=True))
    (in_python := sandbox.defs_folder_path / "coded").mkdir()
    scaffolder.scaffold(dg.ScaffoldRequest(TYPE, in_python, "python", root, None, append=False))
    with sandbox.build_all_defs() as defs:
        deployment.materialize(defs, *(names := ("my_docs", "my_docs_2", "coded")))
    assert [deployment.metadata(name)["dagster/row_count"] for name in names] == [1, 1, 1]

    assert "validated successfully" in dg_cli("check", "yaml").stdout
    file.write_text(f"{HEAD}  name: pages\n  {SOURCE}\n  http:\n    retries: -1\n")
    refused = dg_cli("check", "yaml")
    assert (refused.returncode, "defs.yaml:6" in refused.stdout) == (1, True), refused.stdout
