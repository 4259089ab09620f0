from tests.support.databases import TABLE
from tests.support.site import in_turn, json_reply
from webscraper_node.dagster import build_definitions


def test_each_materialization_goes_on_from_the_mark_and_shows_it(project, site, sqlite, deployment):
    site["/"] = in_turn(json_reply([{"id": 7, "lines": [{"n": 1}, {"n": 2}]}]), json_reply([]))
    node = project.node(
        [site.url("/?after={since}")],
        source={"since": {"column": "id", "start": 0}},
        output={"format": "json", "explode": "lines"},
        columns={"id": "integer", "lines_n": "integer"},
        destination={"table": TABLE, "mode": "upsert", "key": "id, lines_n"},
    )
    for _ in range(2):
        checks = deployment.materialize(build_definitions(node), "pages").get_asset_check_evaluations()
        assert ([check.passed for check in checks], deployment.metadata("pages")["since"]) == (
            [True] * 2,
            "7",
        )
    assert (site.paths, sqlite("SELECT count(*) FROM quotes")) == (["/?after=0", "/?after=7"], [(2,)])
