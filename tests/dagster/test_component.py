import json
import os
import subprocess

import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.programs import SCRIPTS
from webscraper_node import load_node, open_dataset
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
        ("  node: bad.yaml\n  name: two\n", "defs.yaml:8 node: takes a path"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(load, second, message):
    defs = load(
        f"{HEAD}  name: one\n  {SOURCE}\n---\n{HEAD}{second}", bad=f"name: bad\n{SOURCE}\ncolour: red\n"
    )
    (mistake,) = mistakes(defs).values()
    assert message in mistake
    assert defs.resolve_assets_def("one").is_executable


def mistakes(defs):
    dg.Definitions.validate_loadable(defs)
    specs = defs.resolve_all_asset_specs()
    return {spec.key.to_user_string(): spec.description for spec in specs if "broken" in spec.kinds}


def test_templates_are_resolved_and_variables_stay_secret(sandbox, load, site, deployment, monkeypatch):
    for name, value in {"TOKEN": "k3y-9f8e7d6c", "TRIES": "1", "STAGE": "prod"}.items():
        monkeypatch.setenv(name, value)
    site["/"] = "hi"
    headers = {
        "X-Bare": "Bearer {{ env.TOKEN }}",
        "X-Joined": "{{ 'a ' ~ env('TOKEN', 'none') }}",
        "X-Default": "{{ env('NOT_SET', '1.10') }}",
        "X-Chosen": "{% if env.STAGE == 'prod' %}007{% else %}test{% endif %}",
        "X-Day": "{{ datetime.datetime(2026, 1, 2).date() }}",
    }
    http = json.dumps({"headers": headers, "retries": "{{ env.TRIES }}"})
    defs = load(
        f"{HEAD}  name: pages_{{{{ env.STAGE }}}}\n  source: {{urls: ['{site.url()}']}}\n  http: {http}\n"
    )
    deployment.materialize(defs, "pages_prod")
    sent = [site.requests[-1].headers[name] for name in headers]
    assert sent == ["Bearer k3y-9f8e7d6c", "a k3y-9f8e7d6c", "1.10", "007", "2026-01-02"]
    launchpad = defs.resolve_assets_def("pages_prod").op.config_field.default_value
    assert launchpad["http"]["retries"] == 1
    assert "k3y" not in f"{launchpad}{(sandbox.project_root / 'output/pages_prod/run.json').read_text()}"


def test_a_template_that_cannot_work_is_a_mistake_but_a_bodys_braces_are_not(load, monkeypatch):
    monkeypatch.setenv("TOKEN", "k3y-9f8e7d6c")
    documents = [
        f"{HEAD}  name: typo\n  {SOURCE}\n  http: {{headers: {{X-A: '{{{{ regoin }}}}'}}}}\n",
        f"{HEAD}  name: changed\n  {SOURCE}\n  http: {{headers: {{X-A: '{{{{ env.TOKEN | upper }}}}'}}}}\n",
        f"{HEAD}  name: query\n  source: {{method: template, url: 'http://127.0.0.1:9/', http_method: POST,"
        " body: {query: '{{ teas {{ id }} }}'}}\n",
    ]
    found = mistakes(load("---\n".join(documents)))
    assert found.keys() == {"typo", "changed"}
    assert "defs.yaml:5 http.headers.X-A: {{ regoin }} gives no value" in found["typo"]
    assert "could then not be kept secret" in found["changed"]


def test_components_are_judged_together_and_can_share_a_job(load):
    shared = f"  {SOURCE}\n  schedule: '@daily'\n  dagster: {{job: shops}}\n"
    defs = load("---\n".join(f"{HEAD}  name: {name}\n{shared}" for name in ("a", "b", "a_preview")))
    (mistake,) = mistakes(defs).values()
    assert "both need the name a_preview" in mistake
    assert {dg.AssetKey("a"), dg.AssetKey("b")} < defs.resolve_job_def(
        "shops_job"
    ).asset_layer.executable_asset_keys


def test_what_post_processing_cannot_change_is_refused_by_name(load, site, deployment):
    days = "{{ dg.DailyPartitionsDefinition(start_date='2026-01-01') }}"
    changes = {
        "dated": ("", {"partitions_def": days}),
        "split": ("  dagster: {shards: 2}\n", {"deps": ["links"]}),
        "plain": ("", {"deps": ["links"]}),
    }
    documents = (
        f"{HEAD}  name: {name}\n  {SOURCE}\n{more}post_processing:\n"
        f"  assets: [{json.dumps({'target': name, 'attributes': attributes})}]\n"
        for name, (more, attributes) in changes.items()
    )
    defs = load("---\n".join(documents))
    assert mistakes(defs).keys() == {"split"}
    assert "post_processing cannot change the deps" in mistakes(defs)["split"]
    assert defs.resolve_assets_def("plain").dependency_keys == {dg.AssetKey("links")}
    assert "set `partitions:` in the node" in deployment.failure(defs, "dated", partition_key="2026-01-02")


def test_data_goes_outside_the_package_unless_it_is_there_already(sandbox, load, site, deployment):
    source = f"source: {{urls: {site.serve({'/': 'hi'})}}}\n"
    defs = load(f"{HEAD}  node: .\n", new=f"name: new\n{source}", old=f"name: old\n{source}")
    folder = sandbox.defs_folder_path / "web"
    for kind in ("output", ".webscraper"):
        (folder / kind / "old").mkdir(parents=True)
    deployment.materialize(defs, "new", "old")
    root = sandbox.project_root
    assert set(root.rglob("records.parquet")) == {
        root / "output/new/data/records.parquet",
        folder / "output/old/data/records.parquet",
    }
    assert not list(folder.glob("*/new"))
    assert open_dataset(load_node(folder / "new.yaml")).to_arrow().num_rows == 1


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


def test_nodes_built_in_python_with_one_context_share_a_job(project):
    context = dg.ComponentTree.for_test().load_context
    nodes = (project.node(["a.test"], name=name, dagster={"job": "shops"}) for name in "ab")
    defs = dg.Definitions.merge(*(WebScraper(node).build_defs(context) for node in nodes))
    assert len(defs.resolve_job_def("shops_job").asset_layer.executable_asset_keys) == 2


def test_a_folder_above_cannot_stop_the_location_by_post_processing_everything(sandbox, load, deployment):
    days = "{{ dg.DailyPartitionsDefinition(start_date='2026-01-01') }}"
    change = json.dumps({"attributes": {"deps": ["links"], "partitions_def": days}})
    (sandbox.defs_folder_path / "defs.yaml").write_text(
        f"type: dagster.DefsFolderComponent\npost_processing:\n  assets: [{change}]\n"
    )
    defs = load(
        f"{HEAD}  name: split\n  {SOURCE}\n  dagster: {{shards: 2}}\n---\n{HEAD}  name: plain\n  {SOURCE}\n"
    )
    assert mistakes(defs).keys() == {"split"}
    assert "set `partitions:` in the node" in deployment.failure(defs, "plain", partition_key="2026-01-02")


def test_an_unknown_io_manager_breaks_only_its_node(load):
    documents = (
        f"{HEAD}  name: {name}\n  {SOURCE}\n  dagster: {{io_manager_key: {key}}}\n"
        f"post_processing:\n  assets: [{{target: {name}, attributes: {{group_name: moved}}}}]\n"
        for name, key in {"a": "warehouse", "b": "warehuose"}.items()
    )
    resources = dg.Definitions(resources={"warehouse": dg.InMemoryIOManager()})
    defs = dg.Definitions.merge(load("---\n".join(documents)), resources)
    dg.Definitions.validate_loadable(defs)
    assert mistakes(defs).keys() == {"b"}
