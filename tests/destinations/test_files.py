import csv
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from tests.support.programs import SCRIPTS, running, wait_until
from tests.support.site import Reply, picture
from webscraper_node import ConfigError, RunError, load_node, open_dataset, run
from webscraper_node.destinations import publisher as files

FORMATS = ["parquet", "jsonl", "csv"]


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_run_leaves_the_documented_files(project, site):
    result = project.run([*site.serve({"/": "<title>T</title>text"}), site.url("/gone")])
    assert listing(project.output) == ["data", "run.json", "runs", "urls.jsonl"]
    assert duckdb.sql(f"SELECT title, content FROM read_parquet('{project.output}/data/*')").fetchall() == [
        ("T", "text")
    ]
    for name in ("run.json", "urls.jsonl"):
        assert (project.output / "runs" / result.report.run_id / name).read_text() == (
            project.output / name
        ).read_text()
    report = json.loads((project.output / "run.json").read_text())
    assert (report["format_version"], report["counts"]) == (1, {"scraped": 1, "skipped": 0, "failed": 1})
    assert result.ledger[1] == {
        **{"url": site.url("/gone"), "role": "page", "parameters": None, "outcome": "failed"},
        **{"reason": "http_404", "detail": "404 Not Found", "status": 404, "attempts": 1},
        **{"found_on": None, "final_url": None, "change": None, "page": None, "records": 0},
        "short_size": None,
    }
    assert not list(project.folder.glob(".webscraper/**/*.sqlite"))


@pytest.mark.parametrize(
    "output", [{"format": "text"}, {"format": "tags_json"}, {"format": "tags_json", "include_tags": "p"}]
)
def test_every_file_format_reads_back_the_same(project, site, output):
    texts = ['=1+1<br>"two", lines', "'=quoted", "", "-5", "null", "é 😀<img src=i.png>"]
    urls = site.serve({f"/{number}": f"<p>{text}" for number, text in enumerate(texts)})
    site["/i.png"] = picture()
    tables = [
        project.run(urls, output=output, images={"include": True}, destination={"format": format_})
        .report.dataset.to_arrow()
        .drop_columns("fetched_at")
        for format_ in FORMATS
    ]
    assert tables[0].to_pylist() == tables[1].to_pylist() == tables[2].to_pylist()
    assert listing(project.output / "data") == ["records.csv"]


def test_csv_text_cannot_run_as_a_formula(project, site):
    texts = ["=cmd()", "+A1", "-A1", "@SUM(1)", "-5", "a=b"]
    urls = site.serve({f"/{number}": text for number, text in enumerate(texts)})
    project.run(urls, output={"format": "text"}, destination={"format": "csv"})
    with (project.output / "data/records.csv").open(newline="") as file:
        assert [row["content"] for row in csv.DictReader(file)] == [
            "'=cmd()",
            "'+A1",
            "'-A1",
            "'@SUM(1)",
            "-5",
            "a=b",
        ]


@pytest.mark.parametrize("format_", FORMATS)
def test_an_empty_dataset_still_has_its_columns(project, site, format_):
    dataset = project.run([site.url("/gone")], destination={"format": format_}).report.dataset
    assert (len(dataset.to_pandas()), dataset.to_arrow().column_names[0]) == (0, "url")


def test_only_what_the_node_wrote_is_ever_deleted(project, site, monkeypatch):
    monkeypatch.setattr(files, "KEPT_RUNS", 2)
    site["/"] = "<img src=a.png>"
    mine = [
        project.output / name for name in ("data/notes.txt", f"images/{'a' * 64}.png", "runs/mine/run.json")
    ]
    for colour in ("red", "green", "blue"):
        site["/a.png"] = picture(colour=colour)
        result = project.run([site.url()], images={"include": True})
        for path in mine:
            if colour == "red":
                path.parent.mkdir(exist_ok=True)
                path.write_text("mine")
    assert all(path.exists() for path in mine)
    assert set((project.output / "images").iterdir()) == {
        mine[1],
        project.output / result.records[0]["images"][0]["path"],
    }
    assert len(listing(project.output / "runs")) == 3


@pytest.mark.parametrize("name", ["run.json", "urls.jsonl", "data/records.parquet"])
def test_a_strangers_file_is_not_overwritten(project, site, name):
    (project.output / "data").mkdir(parents=True)
    (project.output / name).write_text("{}")
    with pytest.raises(ConfigError, match=name):
        project.run([site.url()])
    assert ((project.output / name).read_text(), site.requests) == ("{}", [])


def test_another_nodes_dataset_is_not_overwritten(project, site):
    project.run(site.serve({"/": "page"}))
    with pytest.raises(ConfigError, match="the dataset of the node pages"):
        project.run([site.url()], name="copy", destination={"path": "output/pages"})


def test_an_unwritable_destination_fails_before_any_request(project, site):
    with pytest.raises(RunError, match=r"pages\.yaml"):
        project.run([site.url()], destination={"path": "pages.yaml/out"})
    assert site.requests == []


def test_runs_at_the_same_time_leave_one_whole_result(project, site):
    colours = iter(range(1000))
    site.serve(
        {"/": "<img src=a.png>", "/a.png": lambda request: Reply(picture(colour=(next(colours), 0, 0)))}
    )
    node = project.node([site.url()], images={"include": True})
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(run, [node] * 4))
    (record,) = open_dataset(node).to_arrow().to_pylist()
    assert [f"images/{name}" for name in listing(project.output / "images")] == [record["images"][0]["path"]]


# For each number that it is given, a child runs the node and dies at that rename. Forking spares it the imports.
DIE_AT_RENAME = """
import os, sys, webscraper_node as w, webscraper_node.engine.run, webscraper_node.destinations.stores.formats
node = w.load_node(sys.argv[1])
for line in sys.stdin:
    if not os.fork():
        renames = iter(range(int(line), -1, -1))
        sys.addaudithook(lambda event, args: event == "os.rename" and "output" in str(args[1]) and not next(renames) and os._exit(9))
        w.run(node, start="fresh")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def test_a_death_at_any_step_of_publishing_leaves_the_old_dataset_or_the_new(project, site):
    path = project.write([site.url()], images={"include": True}, destination={"format": "jsonl"})
    seen = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", DIE_AT_RENAME, path], **pipes) as runner:
        for step in range(9):
            site.serve({"/": f"<title>{step}</title><img src=a.png>", "/a.png": picture(colour=(step, 0, 0))})
            death = 99 if step in (0, 8) else step - 1
            print(death, file=runner.stdin, flush=True)
            assert int(runner.stdout.readline()) == (0 if death == 99 else 9)
            record = json.loads((project.output / "data/records.jsonl").read_text())
            assert (project.output / record["images"][0]["path"]).exists()
            seen.append(int(record["title"]))
    assert seen == [0, 0, 0, 0, 0, 0, 6, 7, 8]
    assert len(listing(project.output / "images")) == 1
    assert not list(project.folder.glob(".webscraper/**/*.sqlite"))


def test_ctrl_c_stops_a_run_and_keeps_its_ledger(project, site):
    path = project.write(site.serve({"/a": "a", "/stuck": Reply(delay=600)}), http={"timeout_s": 600})
    with running([SCRIPTS / "webscraper", "run", path], stderr=subprocess.PIPE) as process:
        wait_until(lambda: "/stuck" in site.paths)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) != 0
        assert b"Traceback" not in process.stderr.read()
    (report,) = project.output.glob("runs/*/run.json")
    assert json.loads(report.read_text())["status"] == "failed"
    with pytest.raises(RunError, match="no dataset yet"):
        open_dataset(load_node(path))
