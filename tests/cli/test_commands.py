import json
import os
import re

import pytest

from tests.support.programs import free_port, webscraper
from webscraper_node import load_node
from webscraper_node.cli import terminal
from webscraper_node.engine.validate import validate


def test_init_writes_a_project_that_runs_and_overwrites_nothing(tmp_path):
    assert "webscraper run 'my project/pages.yaml'" in webscraper("init", "my project", cwd=tmp_path).stdout
    result = webscraper("run", "my project/pages.yaml", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("pages: 1 record in ")
    assert (tmp_path / "my project/output/pages/data/records.parquet").exists()
    again = webscraper("init", "my project", cwd=tmp_path)
    assert (again.returncode, "already has pages.yaml" in again.stderr) == (2, True)


def test_validate_counts_the_urls_and_makes_no_request(tmp_path, site):
    webscraper("init", tmp_path, "--url", site.url("/a,b?c=[d]"))
    site.requests.clear()
    result = webscraper("validate", tmp_path / "pages.yaml")
    assert (result.returncode, site.requests) == (0, [])
    assert result.stdout.endswith("is valid, and starts from 1 URL.\n")


@pytest.mark.parametrize(
    ("command", "assignment", "message"),
    [
        ("run", "http.retries=many", "--set http.retries: 'many'"),
        ("preview", "source.urls={file: gone.txt}", "gone.txt cannot be read"),
        ("validate", "http.headers.Key=${NEVER_SET}", "NEVER_SET is not set"),
    ],
)
def test_bad_configuration_exits_with_2(project, site, command, assignment, message):
    result = webscraper(command, project.write([site.url()]), "--set", assignment, "--json")
    assert (result.returncode, site.requests) == (2, [])
    assert message in result.stderr
    assert json.loads(result.stdout) == {"status": "failed", "error": result.stderr.strip()}


def test_run_prints_run_json_and_nothing_else(project, site):
    result = webscraper("run", project.write(site.serve({"/": "Tea"})), "--json")
    assert result.returncode == 0
    assert json.loads(result.stdout) == json.loads((project.output / "run.json").read_text())


@pytest.mark.parametrize("command", ["run", "preview"])
def test_finding_nothing_exits_with_1_and_the_reason(project, site, command):
    result = webscraper(command, project.write([site.url("/gone")]), "--json")
    assert (result.returncode, "http_404" in result.stderr) == (1, True)
    assert json.loads(result.stdout)["reasons"][0]["reason"] == "http_404"


def test_preview_pins_the_columns_that_it_prints_and_writes_nothing_else(project, site):
    path = project.write(site.serve({"/": "Tea"}))
    sample = json.loads(webscraper("preview", path, "--json", "--pin").stdout)
    assert sample["records"][0]["content"].strip() == "Tea"
    assert {name: column.type for name, column in load_node(path).columns.items()} == sample["columns"]
    assert list(project.folder.iterdir()) == [path]


def test_scraped_text_cannot_drive_the_terminal(project, site):
    page = "<title>\x1b]0;title\x07</title>[red]Tea\x1b[2J\x9b1m\u202e\x08"
    result = webscraper("preview", project.write(site.serve({"/": page}), output={"format": "text"}))
    assert "[red]Tea" in result.stdout
    assert not re.search("[\x07\x08\x1b\x9b\u202e]", result.stdout + result.stderr)


def test_counts_agree_with_their_nouns():
    assert [terminal.counted(count, "URL") for count in (0, 1, 1200)] == ["0 URLs", "1 URL", "1,200 URLs"]


def test_validate_names_the_lines_that_a_run_would_pass_over(project, site):
    lines = ["My pages", site.url(), site.url(), "htp:/typo", *["a note"] * 21]
    (project.folder / "urls.txt").write_text("\n".join(lines))
    result = webscraper("validate", project.write({"file": "urls.txt"}))
    first, title, typo, *_, last = result.stdout.splitlines()
    assert (result.returncode, first.endswith("starts from 1 URL.")) == (0, True)
    assert title == "  ! skipped 'My pages': urls.txt:1 holds no URL"
    assert (typo.endswith("urls.txt:4 holds no URL"), last) == (True, "  ! skipped 3 others")


def test_validate_warns_of_an_empty_list(project):
    (project.folder / "urls.txt").touch()
    assert "source is empty" in validate(project.node({"file": "urls.txt"})).warnings[0]


def test_validate_warns_of_empty_parameters_and_of_a_database_that_does_not_answer(project, site):
    url = f"postgresql://etl@127.0.0.1:{free_port()}/analytics"
    (project.folder / "connections.yaml").write_text(f"warehouse: {{type: sql, url: '{url}'}}")
    path = project.write(
        method="template",
        source={"url": site.url("/{symbol}"), "parameters": [{"symbol": "MMM"}, {"symbol": ""}]},
        destination={"table": {"connection": "warehouse", "name": "quotes"}},
    )
    row, database = json.loads(webscraper("validate", path, "--json").stdout)["warnings"]
    assert row == "skipped {'symbol': ''}: symbol has no value in this row"
    assert database.startswith("connection warehouse: connection failed")


def test_the_projects_env_file_gives_the_secrets_that_the_environment_lacks(project, site):
    path = project.write(site.serve({"/": "Tea"}), http={"headers": {"X-A": "${TEA_A}", "X-B": "${TEA_B}"}})
    (project.folder / "definitions.py").touch()
    (project.folder / ".env").write_text("TEA_A='from file'\r\nTEA_B=from-file\r\n", encoding="utf-16")
    (project.folder / "nodes").mkdir()
    moved = path.rename(project.folder / "nodes" / path.name)
    assert webscraper("preview", moved, env=os.environ | {"TEA_B": "exported"}).returncode == 0
    assert [site.requests[-1].headers[name] for name in ("X-A", "X-B")] == ["from file", "exported"]
