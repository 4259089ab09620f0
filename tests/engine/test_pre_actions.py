import pytest

from tests.support.site import Reply
from webscraper_node import ConfigError, RunError, run


def actions(*each):
    return [{"connection": "warehouse"} | ({"sql": one} if isinstance(one, str) else one) for one in each]


def test_they_run_in_order_before_the_source_is_read_and_never_in_a_preview(project, site, warehouse):
    site.fallback = "page"
    warehouse("CREATE TABLE p (url TEXT)", f"INSERT INTO p VALUES ('{site.url('/old')}')")
    node = {
        "urls": {"connection": "warehouse", "query": "SELECT url FROM p"},
        "pre_actions": actions(
            f"DELETE FROM p; INSERT INTO p VALUES ('{site.url('/a%20:b')}');",
            {"sql": "DROP TABLE p", "enabled": False},
            {"sql": "DELETE FROM nothing", "ignore_errors": True},
            "UPDATE p SET url = url || '?c'",
            "VACUUM",
        ),
    }
    assert project.preview(**node).records[0]["url"] == site.url("/old")
    result = project.run(**node)
    assert result.paths == ["/a%20:b?c"]
    (warning,) = result.report.warnings()
    assert warning.startswith("pre_actions[2] failed: connection warehouse:")


def test_a_failure_stops_the_run_and_a_resumed_run_repeats_none_that_finished(project, site, sqlite):
    sqlite("CREATE TABLE log (n)")
    node = project.node(
        [site.url()], pre_actions=actions("INSERT INTO log VALUES (1)", "INSERT INTO later VALUES (2)")
    )
    with pytest.raises(RunError, match=r"pre_actions\[1\] failed: .*no such table: later"):
        run(node)
    assert site.requests == []
    sqlite("CREATE TABLE later (n)")
    site["/"] = Reply(status=500)
    with pytest.raises(RunError, match="Nothing was published"):
        run(node)
    site["/"] = "page"
    run(node, start="resume")
    assert sqlite("SELECT * FROM log UNION ALL SELECT * FROM later") == [(1,), (2,)]
    run(node)
    assert sqlite("SELECT * FROM log") == [(1,), (1,)]


def test_a_procedure_gets_its_arguments_as_values_and_may_commit(project, site, postgres):
    postgres(
        "CREATE TABLE log (a text, b int, c bool, d date)",
        "CREATE PROCEDURE note(a text, b int, c bool, d date) LANGUAGE plpgsql "
        "AS 'BEGIN INSERT INTO log VALUES (a, b, c, d); COMMIT; END'",
    )
    call = {"procedure": "public.note", "arguments": ["00730'); --", 5, True, None]}
    project.run([site.url()], pre_actions=actions(call))
    assert postgres("SELECT * FROM log") == [("00730'); --", 5, True, None)]


def test_duckdb_calls_a_table_macro(project, site, duck):
    duck("CREATE MACRO fail(why) AS TABLE SELECT error(why)")
    with pytest.raises(RunError, match="as asked"):
        project.run([site.url()], pre_actions=actions({"procedure": "fail", "arguments": ["as asked"]}))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({}, "needs either sql or procedure"),
        ({"procedure": "p(1)"}, "give only the procedure's name"),
        ({"procedure": "p"}, "SQLite has no procedures"),
        ({"sql": "SELECT 1", "connection": "other"}, "has 'other'; use one of warehouse"),
    ],
)
def test_a_mistake_is_found_before_any_has_run(project, site, sqlite, action, message):
    with pytest.raises(ConfigError, match=message):
        project.run([site.url()], pre_actions=actions("CREATE TABLE ran (n)", action))
    assert sqlite("SELECT * FROM sqlite_master") == []
