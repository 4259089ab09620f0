import os
import warnings

import dagster as dg
import pytest

from tests.support.site import Reply, in_turn
from webscraper_node import ConfigError
from webscraper_node.dagster import build_definitions, load_definitions

URLS = ["http://127.0.0.1:9/"]
SETTINGS = {
    "key_prefix": "raw/web",
    "group": "shop",
    "owners": "ann@example.com, team:data",
    "tags": {"tier": "bronze"},
    "deps": "raw/links",
    "eager": True,
    "retries": 2,
    "pool": "scraping",
}


def specs(defs):
    return {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}


def test_each_node_of_a_folder_gives_an_asset_and_its_preview(project):
    project.write(URLS, name="one", notes="The first.")
    project.write(URLS, name="two")
    found = specs(load_definitions(project.folder))
    assert {key: spec.group_name for key, spec in found.items()} == {
        "one": "default",
        "two": "default",
        "one_preview": "previews",
        "two_preview": "previews",
    }
    assert found["one"].description == "The first."


def test_the_dagster_settings_reach_the_assets(project):
    defs = build_definitions(project.node(URLS, dagster=SETTINGS))
    full, sample = (specs(defs)[f"raw/web/{name}"] for name in ("pages", "pages_preview"))
    for spec in (full, sample):
        assert list(spec.owners) == ["ann@example.com", "team:data"]
        assert spec.tags["tier"] == "bronze"
        assert [dep.asset_key.path for dep in spec.deps] == [["raw", "links"]]
        assert defs.resolve_assets_def(spec.key).op.pool == "scraping"
    assert (full.group_name, sample.group_name) == ("shop", "shop_previews")
    assert defs.resolve_assets_def(full.key).op.retry_policy.max_retries == 2


@pytest.mark.filterwarnings("ignore:Parameter `include_sources`")  # inside evaluate_automation_conditions
def test_an_eager_node_is_requested_after_its_dependency_and_its_preview_is_not(project, deployment):
    @dg.asset
    def links():
        return None

    node = project.node(URLS, dagster={"deps": "links", "eager": True})
    defs = dg.Definitions.merge(build_definitions(node), dg.Definitions(assets=[links]))
    before = dg.evaluate_automation_conditions(defs, deployment.instance)
    deployment.materialize(defs, "links")
    after = dg.evaluate_automation_conditions(defs, deployment.instance, cursor=before.cursor)
    assert (before.total_requested, after.total_requested) == (0, 1)
    assert after.get_num_requested(dg.AssetKey("pages")) == 1


def test_a_failed_run_is_retried_but_a_mistake_in_the_node_is_not(project, site, deployment):
    urls = site.serve({"/": in_turn(Reply(status=403), "back")})
    defs = build_definitions(project.node(urls, dagster={"retries": 1}))
    assert deployment.materialize(defs, "pages").retry_attempts_for_node("pages") == 1
    mistaken = deployment.materialize(defs, "pages", launchpad={"http": {"retries": -1}}, fails=True)
    assert mistaken.retry_attempts_for_node("pages") == 0


def test_loading_gives_no_warning_and_makes_no_request(project, site):
    destination = {"path": "s3://bucket/pages", "connection": "lake"}
    project.write([site.url()], dagster=SETTINGS, destination=destination)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dg.Definitions.validate_loadable(load_definitions(project.folder))
    assert ([str(warning.message) for warning in caught], site.requests) == ([], [])


@pytest.mark.parametrize("name", ["my-pages", "2026", "config", "class"])
def test_a_name_that_no_op_may_have_still_runs(project, site, deployment, name):
    deployment.materialize(build_definitions(project.node(site.serve({"/": "hi"}), name=name)), name)
    assert deployment.metadata(name)["dagster/row_count"] == 1


@pytest.mark.parametrize(("name", "way_out"), [(".", "webscraper init"), ("missing", "give the folder")])
def test_a_folder_without_nodes_is_a_mistake(tmp_path, name, way_out):
    with pytest.raises(ConfigError, match=way_out):
        load_definitions(tmp_path / name)


def test_the_preview_can_be_left_out(project):
    project.write(URLS, dagster={"preview": False})
    project.write(URLS, name="pages_preview", dagster={"preview": False})
    assert {spec.group_name for spec in specs(load_definitions(project.folder)).values()} == {"default"}


def test_nodes_share_a_job_and_a_schedule_and_a_broken_one_fails_alone(project, site, deployment):
    shared = {"schedule": "@daily", "dagster": {"job": "shops"}}
    urls = site.serve({"/": "hi"})
    for name in ("north", "south"):
        project.write(urls, name=name, **shared)
    project.write(urls, name="west", colour="red", **shared)
    project.write(urls, name="zone", **shared | {"schedule": "@hourly"})
    defs = load_definitions(project.folder)
    assert [each.name for each in defs.schedules] == ["shops_schedule", "zone_schedule"]
    assert "north is also in shops, and its `schedule` differs" in specs(defs)["zone"].description
    result = defs.resolve_job_def("shops_job").execute_in_process(
        instance=deployment.instance, raise_on_error=False
    )
    assert [each.step_key for each in result.get_step_success_events()] == ["north", "south"]
    assert result.get_failed_step_keys() == {"west"}


def test_one_name_may_serve_under_two_prefixes(project):
    nodes = [project.node(URLS, dagster={"key_prefix": prefix}) for prefix in ("uk", "us")]
    defs = dg.Definitions.merge(*map(build_definitions, nodes))
    dg.Definitions.validate_loadable(defs)
    assert set(specs(defs)) == {"uk/pages", "us/pages", "uk/pages_preview", "us/pages_preview"}


def test_dagsters_own_check_reports_a_mistake_by_file_and_line(project, monkeypatch):
    monkeypatch.setenv("DAGSTER_IS_DEFS_VALIDATION_CLI", "1")
    (project.folder / "bad.yaml").write_text(f"name: bad\nsource:\n  urls: {URLS}\n  dept: 1\n")
    with pytest.raises(ConfigError, match=r"bad\.yaml:4 source\.dept"):
        load_definitions(project.folder)


def test_loading_a_folder_reads_its_env_file(project, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    project.write(["a.test"], dagster={"group": "${plain:TEA_GROUP}"})
    (project.folder / ".env").write_text("TEA_GROUP=shop")
    assert "shop" in {spec.group_name for spec in load_definitions(project.folder).resolve_all_asset_specs()}
