import dagster as dg

from webscraper_node.config.files.loading import SKIP_BROKEN_NODES
from webscraper_node.dagster import load_definitions


def test_under_the_designer_a_broken_node_shows_its_error_and_stops_no_other(project, monkeypatch):
    @dg.asset
    def reader(broken):
        pass

    project.write(["https://example.test/"])
    (project.folder / "broken.yaml").write_text("name: broken\nsource: {urls: [a.test], oops: 1}\n")
    monkeypatch.setenv(SKIP_BROKEN_NODES, "1")
    defs = dg.Definitions.merge(load_definitions(project.folder), dg.Definitions(assets=[reader]))
    dg.Definitions.validate_loadable(defs)
    specs = {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}
    assert specs.keys() == {"pages", "pages_preview", "broken", "reader"}
    assert "source.oops: is not a setting" in specs["broken"].description
