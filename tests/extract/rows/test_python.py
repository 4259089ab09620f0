"""`format: python`: the user's function, with our fetching, typing, ledger and guards around it."""

import os
from datetime import UTC, date, datetime
from textwrap import dedent, indent

import pytest

from tests.support.programs import webscraper
from tests.support.site import Reply, json_reply
from webscraper_node import ConfigError, RefusedError, load_node, preview, run
from webscraper_node.config.files.loading import edited_node
from webscraper_node.designer.model.node_file import NodeFile
from webscraper_node.designer.model.project import Project
from webscraper_node.engine.validate import validate

PYTHON = {"format": "python", "function": "parsers:parse"}
CARDS = """
for card in response.page.select("li"):
    yield {"name": card.select_one("b").text, "price": card.select_one("i").text}
"""


def cards(*names, price="4.50"):
    return "<ul>" + "".join(f"<li><b>{name}</b> <i>{price}</i></li>" for name in names) + "</ul>"


@pytest.fixture
def define(tmp_path):
    def write(body, above="", file="parsers.py"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(f"{above}def parse(response):\n{indent(dedent(body).strip(), '    ')}\n")

    return write


def test_rows_are_typed_as_the_page_writes_numbers(project, site, define):
    define(CARDS)
    site["/"] = "<html lang=de>" + cards("Tee", "Mate", price="4,500")
    outcome = project.run([site.url()], output=PYTHON)
    assert [(row["name"], row["price"], row["_url"]) for row in outcome.records] == [
        (name, 4.5, site.url()) for name in ("Tee", "Mate")
    ]
    assert project.preview([site.url()], output=PYTHON).records[1]["name"] == "Mate"
    assert not list(project.folder.rglob("__pycache__"))


def test_the_response_has_what_the_site_sent(project, site, define):
    define("""
        print("not for the pipe")
        return {
            "url": response.url, "status": response.status, "shop": response.headers.get("X-Shop"),
            "text": response.text, "size": len(response.content), "tea": response.json()["tea"],
            "link": response.urljoin("b"), "parameters": len(response.parameters), "pid": os.getpid(),
        }""", "import os\n")  # fmt: skip
    site["/a"] = Reply('{"tea": "thé"}', content_type="application/json", headers={"X-Shop": "north"})
    (row,) = project.run([site.url("/a")], output=PYTHON).records
    expected = [site.url("/a"), 200, "north", '{"tea": "thé"}', 15, "thé", site.url("/b"), 0]
    assert list(row.values())[:8] == expected and row["pid"] != os.getpid()


def test_pythons_own_values_are_stored(project, site, define):
    define("""
        row = {"at": datetime(2026, 1, 2, 13, tzinfo=ZoneInfo("Europe/Berlin")), "day": date(2026, 1, 2)}
        row |= {"price": Decimal("1.10"), "tags": {"b", "a"}, "none": float("nan"), "half": "\\ud83d"}
        row |= {"size": numpy.int64(3), "state": Enum("State", {"NEW": "new"}).NEW, "box": {"sides": (1, 2)}}
        for number in (1, 2):
            row["number"] = number
            yield row
        """, "from datetime import *\nfrom decimal import Decimal\nfrom enum import Enum\n"
        "from zoneinfo import ZoneInfo\nimport numpy\n")  # fmt: skip
    site["/"] = cards("Tea")
    outcome = project.run([site.url()], output=PYTHON, incremental=True)
    assert outcome.column("number") == [1, 2]
    assert list(outcome.records[0].values())[:9] == [
        *(datetime(2026, 1, 2, 12, tzinfo=UTC), date(2026, 1, 2), 1.1, ["a", "b"], None),
        *("\ufffd", 3, "new", {"sides": [1, 2]}),
    ]


def test_a_fault_costs_its_url_and_names_its_line(project, site, define):
    faults = {
        "raises": ("1 / 0", "parsers.py:4 in parse: ZeroDivisionError: division by zero"),
        "library": ("response.json()", "parsers.py:6 in parse: JSONDecodeError"),
        "helper": ("money.read('x')", "money.py:2 in read: ValueError"),
        "exits": ("sys.exit(3)", "parsers.py:10 in parse: SystemExit: 3"),
        "text": ("yield 'Tea'", "parsers:parse gave a value of the type str; return or yield a dict"),
        "element": ("yield {'a': response.page.select_one('b')}", "parsers:parse gave a value of the type"),
        "reserved": ("yield {'_url': 1}", "parsers:parse gave a column the name '_url'"),
        "dies": ("os._exit(1)", "reading the page crashed"),
    }
    (project.folder / "money.py").write_text("def read(text):\n    return int(text)\n")
    branches = "".join(
        f"if response.url.endswith({name!r}):\n    {line}\n" for name, (line, _) in faults.items()
    )
    define(branches + "yield {'name': 'Tea'}", "import money, os, sys\n")
    site.fallback = lambda request: cards(request.path)
    outcome = project.run([site.url(f"/{name}") for name in (*faults, "good")], output=PYTHON)
    assert outcome.column("_url") == [site.url("/good")]
    for name, (_, detail) in faults.items():
        line = outcome.line(site.url(f"/{name}"))
        assert line["outcome"] == "failed" and line["detail"].startswith(detail), line


def test_no_rows_are_a_failure_unless_the_site_says_that_there_are_none(project, site, define):
    define("return [item for item in response.json().get('items', [])]")
    answers = {
        "/a": {"items": [{"id": 1}]},
        "/none": {"items": []},
        "/new": {"v2": [1]},
        "/e": {"error": "x"},
    }
    site.serve({path: json_reply(answer) for path, answer in answers.items()})
    outcome = project.run(site.urls(*answers), output=PYTHON)
    reasons = [outcome.reason(url) for url in site.urls(*answers)]
    assert reasons == [None, "empty_list", "unexpected_answer", "unexpected_answer"]


def test_a_redesign_is_refused(project, site, define):
    define(CARDS)
    site["/"] = cards("Tea")
    run(node := project.node([site.url()], output=PYTHON))
    site["/"] = "<div class=card>Tea, which is now in a card</div>"
    with pytest.raises(RefusedError):
        run(node)


def test_paging_reads_the_answer_as_the_function_got_it(project, site, define):
    define("items = response.json()['items']\nwhile items:\n    yield items.pop(0)")
    pages = {1: [{"id": 1}, {"id": 2}], 2: [{"id": 3}], 3: []}
    site.serve({f"/?p={n}": json_reply({"items": items, "count": 3}) for n, items in pages.items()})
    paging = {"paging": {"method": "step", "total": "count"}}
    assert project.run([site.url("/?p={page}")], source=paging, output=PYTHON).column("id") == [1, 2, 3]


def test_each_row_of_parameters_gets_its_own_call(project, site, define):
    define("return {'worth': response.json()['price'] * int(response.parameters['shares'])}")
    site["/A"] = lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"]
        else json_reply({"price": 10}, headers={"ETag": '"1"'})
    )

    def worth(*shares):
        source = {"url": site.url("/{symbol}"), "parameters": [{"symbol": "A", "shares": n} for n in shares]}
        return project.run(None, "template", source, output=PYTHON, incremental=True).column("worth")

    assert worth(1, 2) == [10, 20]
    assert worth(1, 3) == [10, 30]


@pytest.mark.parametrize("edited", ["parsers.py", "shops/words.py"])
def test_an_edit_of_the_code_is_a_change_of_settings(project, site, define, edited):
    define("return {'name': 'Tea' + words.END}", "from shops import words\n")
    (project.folder / "shops").mkdir()
    (project.folder / "shops/words.py").write_text("END = 'Tea'\n")
    site["/"] = lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"]
        else Reply(cards("Tea"), headers={"ETag": '"1"'})
    )
    node, file = project.node([site.url()], output=PYTHON, incremental=True), project.folder / edited
    before = node.fingerprint()
    run(node)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert node.fingerprint() == before
    file.write_text(file.read_text().replace("Tea", "Pie"))
    assert node.fingerprint() != before
    assert "Pie" in run(node).dataset.to_arrow()["name"][0].as_py()


@pytest.mark.parametrize(("new_name", "requests"), [("Tea", 1), ("Pie", 2)])
def test_saved_work_is_used_only_with_the_same_code(project, site, define, new_name, requests):
    define("return {'name': 'Tea'}")
    site.serve({"/a": cards("a"), "/b": cards("b")})
    node = project.node(site.urls("/a", "/b"), output=PYTHON, expect={"min_records": 3})
    with pytest.raises(RefusedError):
        run(node)
    define(f"return {{'name': {new_name!r}}}")
    assert set(run(node, accept=True).dataset.to_arrow()["name"].to_pylist()) == {new_name}
    assert sum(request.path == "/a" for request in site.requests) == requests


def test_an_edit_during_a_run_does_not_reach_it(project, site, define):
    define("return {'name': 'Tea'}")
    site["/"] = lambda request: define("return {") or cards("a")
    assert project.run([site.url()], output=PYTHON).column("name") == ["Tea"]


@pytest.mark.parametrize(
    ("file", "function"),
    [
        ("html.py", "html:parse"),
        ("lib/shop-a.py", "../lib/shop-a.py:parse"),
        ("nodes/odd_sites/a.py", "odd_sites.a:parse"),
        ("installed/odd_sites/a.py", "odd_sites.a:parse"),
    ],
)
def test_where_a_function_is_found(project, site, define, monkeypatch, file, function):
    is_in_package = "odd_sites" in file
    define("return {'name': NAME}", "from . import NAME\n" if is_in_package else "NAME = 'Tea'\n", file)
    if is_in_package:
        (project.folder / file).with_name("__init__.py").write_text("NAME = 'Tea'")
    monkeypatch.syspath_prepend(project.folder / "installed")
    (project.folder / "pyproject.toml").touch()
    (project.folder / "nodes").mkdir(exist_ok=True)
    site["/"] = cards("a")
    path = project.write([site.url()], output=PYTHON | {"function": function})
    assert preview(load_node(path.rename(project.folder / "nodes/a.yaml"))).records[0]["name"] == "Tea"


@pytest.mark.parametrize(
    ("function", "body", "message"),
    [
        ("parsers.parse", "pass", "write it like parsers:parse"),
        ("gone:parse", "pass", "there is no gone.py in"),
        ("gone.py:parse", "pass", "there is no file"),
        ("parsers:pars", "pass", "parsers.py has no function pars; it has parse"),
        ("parsers:parse", "return {", "parsers.py:2 is not valid Python"),
    ],
)
def test_a_function_that_is_not_there_is_a_mistake_in_the_node_file(project, define, function, body, message):
    define(body)
    with pytest.raises(ConfigError, match=rf"pages.yaml:\d+ output.function: .*{message}"):
        project.node(["a.test"], output=PYTHON | {"function": function})


@pytest.mark.parametrize("start", [validate, preview, run])
def test_a_file_that_cannot_be_imported_stops_before_any_request(project, site, define, start):
    define("pass", "\nimport not_installed\n")
    node = project.node([site.url()], output=PYTHON)
    with pytest.raises(ConfigError, match=r"output.function: .* parsers.py:2 .* 'not_installed'"):
        start(node)
    assert not site.requests


@pytest.mark.parametrize("output", [PYTHON, {"format": "payload"}])
def test_only_a_node_file_names_a_function(project, define, output):
    define("pass", "def other(response): pass\n")
    path, other = project.write(["a.test"], output=output), PYTHON | {"function": "parsers:other"}
    node = load_node(path, {"http.retries": 1})
    assert edited_node(node, node.settings(), "Launchpad") == node.model_copy(update={"extra": {}})
    for overrides in ({"output": other}, {"output.format": "python", "output.function": "parsers:other"}):
        with pytest.raises(ConfigError, match="only a node file can name a function"):
            load_node(path, overrides)
        with pytest.raises(ConfigError, match="only a node file can name a function"):
            edited_node(node, node.settings() | {"output": {}, "extra": overrides}, "Launchpad")


def test_the_designer_names_only_the_projects_own_functions(project, define):
    define("pass", "from shutil import rmtree\n")
    path = project.write(["a.test"], output=PYTHON | {"function": "json:loads"})
    file = NodeFile(Project(project.folder), path)
    assert file.node
    for function in ("json:dumps", "parsers:rmtree", "parsers:gone"):
        file.draft.set("output.function", function)
        assert file.node_for_preview() is None
        assert [each.setting for each in file.mistakes] == ["output.function"]
    file.draft.set("output.function", "parsers:parse")
    file.save()
    assert load_node(path).output.function == "parsers:parse"


def test_dagster_runs_it_and_the_launchpad_cannot_replace_it(project, site, define):
    import dagster as dg

    from webscraper_node.dagster import build_definitions

    define(CARDS, "def other(response): pass\n")
    site["/"] = cards("Tea")
    job = build_definitions(project.node([site.url()], output=PYTHON)).resolve_implicit_global_asset_job_def()
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        assert job.execute_in_process(instance=instance).success
        config = {"ops": {"pages": {"config": {"extra": {"output.function": "parsers:other"}}}}}
        result = job.execute_in_process(config, instance=instance, raise_on_error=False)
    assert "only a node file can name a function" in str(result.get_step_failure_events())


def test_a_secret_in_an_exception_or_a_row_is_masked(project, site, define, monkeypatch):
    monkeypatch.setenv("TOKEN", secret := "s3cr3t-0f-the-shop-42")
    define("assert '/a' in response.url, 'x' * 150 + response.url\nreturn {'at': response.url}")
    site.fallback = lambda request: cards(request.path[:2])
    outcome = project.run([site.url(f"/{path}?key=${{TOKEN}}") for path in "ab"], output=PYTHON)
    assert outcome.column("at") == [site.url("/a?key=${TOKEN}")]
    assert "AssertionError" in str(outcome.ledger) and secret[:6] not in str(outcome.ledger)


def test_a_function_that_takes_no_response_is_not_valid(project):
    (project.folder / "parsers.py").write_text("def parse(): pass")
    with pytest.raises(ConfigError, match="parsers:parse: TypeError: too many positional arguments"):
        validate(project.node(["a.test"], output=PYTHON))


def test_what_the_function_prints_or_logs_has_no_secret(project, site, define, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cr3t-t0k3n-1")
    above = "import logging, os, sys\nlogging.basicConfig()\nprint('top', os.environ['TOKEN'])\n"
    define(
        "print(response.url); logging.error(response.url); sys.stdout.write('end'); return {'n': 1}", above
    )
    site["/"] = "hi"
    result = webscraper("run", project.write([site.url("/?k=${TOKEN}")], output=PYTHON))
    assert "top ${TOKEN}" in result.stderr
    assert f"{site.url('/?k=${TOKEN}')}\nERROR:root:{site.url('/?k=${TOKEN}')}\nend" in result.stderr
    assert "s3cr3t" not in result.stderr + result.stdout
