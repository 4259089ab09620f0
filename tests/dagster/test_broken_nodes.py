"""`validate` and loading agree on what is broken, and a broken node stops no other."""

import dagster as dg
import pytest
from typer.testing import CliRunner

from webscraper_node.cli.commands import app
from webscraper_node.dagster import load_definitions

URLS = ["http://127.0.0.1:9/"]
DAILY = {"start": "2026-01-01"}


def broken(defs):
    dg.Definitions.validate_loadable(defs)
    specs = defs.resolve_all_asset_specs()
    return {spec.key.to_user_string(): spec.description for spec in specs if "broken" in spec.kinds}


def validate(path):
    return CliRunner().invoke(app, ["validate", str(path), "--json"])


@pytest.mark.parametrize(
    ("sound", "bad", "setting"),
    [
        ({}, {"name": "b", "schedule": "0 0 31 2 *"}, "schedule"),
        ({}, {"name": "b", "dagster": {"key_prefix": "données"}}, "dagster.key_prefix"),
        ({}, {"name": "b", "dagster": {"owners": "o'neil@example.com"}}, "dagster.owners"),
        ({}, {"name": "b", "dagster": {"deps": "raw links"}}, "dagster.deps"),
        ({}, {"name": "b", "dagster": {"deps": "b"}}, "dagster.deps"),
        ({"dagster": {"deps": "b"}}, {"name": "b", "dagster": {"deps": "a"}}, "dagster.deps"),
        ({}, {"name": "a_preview"}, "name"),
        ({"name": "a-b"}, {"name": "a_b"}, "name"),
        ({"schedule": "@daily"}, {"name": "a_job"}, "name"),
        ({"dagster": {"shards": 2}}, {"name": "a_plan"}, "name"),
        ({"name": "1"}, {"name": "2026_prices", "dagster": {"shards": 2}}, "dagster.shards"),
        (
            {"partitions": DAILY},
            {"name": "b", "partitions": DAILY | {"timezone": "Asia/Tokyo"}, "dagster": {"deps": "a"}},
            "partitions",
        ),
    ],
)
def test_what_dagster_refuses_is_caught_and_breaks_one_node(project, sound, bad, setting):
    project.write(URLS, **{"name": "a"} | sound)
    path = project.write(URLS, **bad)
    result = validate(path)
    assert (result.exit_code, f" {setting}: " in result.stdout) == (2, True), result.stdout
    (mistake,) = broken(load_definitions(project.folder)).values()
    assert f"{path}:" in mistake


def test_what_dagster_takes_is_valid(project):
    settings = {"pool": "web-pool", "group": "raw/web", "tags": {"dagster/kind/shop": ""}}
    path = project.write(URLS, schedule="@midnight", dagster=settings | {"io_manager_key": "warehouse"})
    assert validate(path).exit_code == 0
    assert not broken(load_definitions(project.folder, {"warehouse": dg.mem_io_manager}))


def test_a_broken_node_keeps_its_key_and_its_schedule_and_fails_with_its_mistake(project, deployment):
    @dg.asset(ins={"rows": dg.AssetIn(["raw", "pages"])})
    def reader(rows):
        pass

    project.write(URLS, source={"oops": 1}, schedule="@daily", dagster={"key_prefix": "raw"})
    (project.folder / "not yaml.yaml").write_text("source: [")
    defs = dg.Definitions.merge(load_definitions(project.folder), dg.Definitions(assets=[reader]))
    assert broken(defs).keys() == {"raw/pages", "not_yaml"}
    assert defs.resolve_schedule_def("raw__pages_schedule").cron_schedule == "@daily"
    for key in ("raw/pages", "reader"):
        assert "source.oops: is not a setting" in deployment.failure(defs, key)


def test_a_mistake_in_a_base_file_names_that_file(project):
    (project.folder / "shop.base.yaml").write_text("schedule: 0 0 31 2 *\n")
    result = validate(project.write(URLS, extends="shop.base.yaml"))
    assert "shop.base.yaml:1 schedule: Dagster refuses" in result.stdout


def test_a_template_in_a_node_file_is_never_sent_as_text(project):
    result = validate(project.write(URLS, http={"headers": {"X-Key": "{{ env.TOKEN }}"}}))
    assert (result.exit_code, "write ${TOKEN}" in result.stdout) == (2, True)


def test_a_namesake_in_another_folder_counts_only_in_one_project(project):
    path = project.write(URLS)
    (other := project.folder / "other").mkdir()
    (other / path.name).write_text(path.read_text())
    assert validate(path).exit_code == 0
    (project.folder / "definitions.py").touch()
    assert "is also the name of" in validate(path).stdout


def test_a_key_that_is_no_io_manager_among_the_resources_breaks_only_its_node(tmp_path):
    keys = {"a": "warehouse", "b": "warehuose", "c": "token", "d": "io_manager"}
    for name, key in keys.items():
        text = f"name: {name}\nsource: {{urls: {URLS}}}\ndagster: {{io_manager_key: {key}}}"
        (tmp_path / f"{name}.yaml").write_text(text)
    found = broken(load_definitions(tmp_path, {"warehouse": dg.InMemoryIOManager(), "token": "text"}))
    assert found.keys() == {"b", "c"}
    assert all(f"{name}.yaml:3 dagster.io_manager_key" in text for name, text in found.items())


@pytest.mark.parametrize("shards", [1, 2])
def test_an_unknown_io_manager_breaks_only_its_node_when_resources_are_merged_later(
    project, site, deployment, shards
):
    urls = site.serve({"/": "hi"})
    for name, key in {"a": "warehouse", "b": "warehuose", "c": "warehuose"}.items():
        project.write(urls, name=name, schedule="@daily", dagster={"io_manager_key": key, "shards": shards})
    nodes = load_definitions(project.folder)
    nodes = dg.Definitions(
        resources=nodes.resources,
        jobs=nodes.jobs,
        schedules=nodes.schedules,
        assets=dg.map_asset_specs(lambda spec: spec.merge_attributes(tags={"x": ""}), nodes.assets),
    )
    defs = dg.Definitions.merge(nodes, dg.Definitions(resources={"warehouse": dg.InMemoryIOManager()}))
    dg.Definitions.validate_loadable(defs)
    assert broken(defs).keys() == {"b", "c"}
    assert "b.yaml dagster.io_manager_key" in deployment.failure(defs, "b")
    deployment.materialize(defs, "a")
