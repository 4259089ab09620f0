import json
import os
import signal
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack

import dagster as dg
import psutil
import pytest

from tests.support.programs import SCRIPTS, free_port, require, running, wait_until
from tests.support.site import Reply
from tests.support.waiting import saved_answers
from webscraper_node import Dataset, load_node, open_dataset
from webscraper_node.dagster import build_definitions
from webscraper_node.dagster.sharded import refuse_dask


def test_a_sharded_asset_is_like_any_other(project, site, deployment):
    urls = [*site.serve({f"/{number}": f"<p>page {number}" for number in range(20)}), site.url("/gone")]
    node = project.node(urls, dagster={"shards": 3, "deps": "links"})

    @dg.asset
    def links():
        assert site.requests == []

    @dg.asset
    def count(pages: Dataset):
        return len(pages.to_arrow())

    defs = dg.Definitions.merge(
        build_definitions(node), dg.Definitions([links, count], resources={"io_manager": dg.mem_io_manager})
    )
    result = deployment.materialize(
        defs, "pages", "links", "count", launchpad={"output": {"format": "tags_json"}}
    )
    assert (result.output_for_node("count"), len(site.paths)) == (20, 21)
    assert deployment.metadata("pages")["dagster/row_count"] == 20
    assert {check.check_name: check.passed for check in result.get_asset_check_evaluations()} == {
        **{"schema_drift": True, "all_urls_scraped": False}
    }
    assert open_dataset(node).columns["content"].kind == "map"


def test_the_dask_executor_is_refused(project, site):
    defs = build_definitions(project.node([site.url()], dagster={"shards": 2}))
    named_dask = dg.executor(name="dask")(
        lambda context: dg.in_process_executor.executor_creation_fn(context)
    )
    job = dg.Definitions.merge(
        defs, dg.Definitions(executor=named_dask)
    ).resolve_implicit_global_asset_job_def()
    with pytest.raises(dg.Failure, match="Dask"):
        refuse_dask(job)


@pytest.mark.filterwarnings("error::dagster.BetaWarning", "error::dagster.PreviewWarning")
@pytest.mark.parametrize("shards", [1, 2])
def test_the_data_version_moves_only_when_the_data_does(project, site, deployment, shards):
    node = project.node(site.serve({"/": "one"}), incremental=True, dagster={"shards": shards})
    defs = build_definitions(node)
    versions = []
    for text in ("one", "one", "two"):
        site["/"] = text
        (event,) = deployment.materialize(defs, "pages").get_asset_materialization_events()
        versions.append(event.materialization.tags["dagster/data_version"])
    assert versions[0] == versions[1] != versions[2]
    assert deployment.metadata("pages")["changed"] == 1


DEFINITIONS = """
import os, pathlib, dagster as dg
from webscraper_node.dagster import load_definitions
{executor}
defs = dg.Definitions.merge(load_definitions(pathlib.Path(__file__).parent), dg.Definitions(executor=executor))
"""


@pytest.fixture
def stalling(site):
    """Forty pages. The first request for /7 is never answered."""
    stalled = threading.Event()

    def stall_once(request):
        if stalled.is_set():
            return "page 7"
        stalled.set()
        return Reply(delay=600)

    urls = site.serve({f"/{number}": f"page {number}" for number in range(40)} | {"/7": stall_once})
    return urls, stalled


def process_that_waits_for(site):
    (request,) = (request for request in site.requests if request.path == "/7")
    port = request.connection.getpeername()[1]
    return next(
        psutil.Process(c.pid) for c in psutil.net_connections("tcp4") if c.laddr.port == port and c.pid
    )


def launch(project, home, executor, **environment):
    (project.folder / "definitions.py").write_text(DEFINITIONS.format(executor=executor))
    command = [
        SCRIPTS / "dagster",
        "job",
        "execute",
        "-f",
        project.folder / "definitions.py",
        "-j",
        "__ASSET_JOB",
    ]
    env = os.environ | {"DAGSTER_HOME": str(home)} | environment
    return running(command, env=env, cwd=project.folder)


def test_on_the_multiprocess_executor_a_killed_shard_is_retried_alone(project, site, stalling, dagster_home):
    urls, _ = stalling
    path = project.write(urls, dagster={"shards": 2}, http={"timeout_s": 600}, preview={"max_records": 1})
    forking = {"start_method": {"forkserver": {"preload_modules": ["webscraper_node.dagster"]}}}  # for speed
    with launch(project, dagster_home, f"executor = dg.multiprocess_executor.configured({forking})") as job:
        wait_until(lambda: job.poll() is not None or saved_answers(project.folder) == 39, 90)
        step = process_that_waits_for(site)
        assert os.getpgid(step.pid) == job.pid
        step.kill()
        assert job.wait(120) == 0
    assert open_dataset(load_node(path)).to_arrow()["url"].to_pylist() == urls
    assert {path for path, count in Counter(site.paths).items() if count > 1} == {
        "/0",
        "/7",
    }  # /0: the preview


def test_on_celery_workers_that_share_only_s3_one_may_die(project, site, bucket, stalling, dagster_home):
    urls, stalled = stalling
    destination = {"path": f"s3://{bucket.name}/pages", "connection": "lake"}
    settings = {"dagster": {"shards": 3}, "destination": destination, "work_dir": "${plain:WORK}"}
    path = project.write(urls, http={"timeout_s": 600}, preview={"max_records": 1}, **settings)
    port = free_port()
    redis = f"redis://127.0.0.1:{port}/0"
    # A task is acknowledged only when it has ended, so one whose worker died is handed out again.
    recovery = {"task_acks_late": True, "worker_prefetch_multiplier": 1}
    recovery |= {"broker_transport_options": {"visibility_timeout": 1}}
    celery = {"broker": redis, "backend": redis, "config_source": recovery}
    (project.folder / "celery.json").write_text(json.dumps({"execution": {"config": celery}}))

    def work_files():
        return [key for key in bucket.keys() if "/work/" in key]  # noqa: SIM118

    with ExitStack() as stack:
        server = [
            require("redis-server", package="redis-server"),
            "--port",
            port,
            "--bind",
            "127.0.0.1",
            "--save",
            "",
        ]
        stack.enter_context(running(server, port, stdout=subprocess.DEVNULL, cwd=project.folder))

        def start_worker(name):
            (folder := project.folder / f".{name}").mkdir()
            env = os.environ | {"DAGSTER_HOME": str(dagster_home), "WORK": str(folder), "C_FORCE_ROOT": "1"}
            env["PATH"] = f"{SCRIPTS}{os.pathsep}{env['PATH']}"
            command = [SCRIPTS / "dagster-celery", "worker", "start", "-n", name, "-A", "dagster_celery.app"]
            command += ["-y", project.folder / "celery.json", "--", "--concurrency=1", "--without-mingle"]
            return stack.enter_context(running(command, stop=signal.SIGKILL, env=env, cwd=folder)).pid

        workers = [start_worker("one"), start_worker("two")]
        executor = (
            f"from dagster_celery import celery_executor\nexecutor = celery_executor.configured({celery})"
        )
        job = stack.enter_context(launch(project, dagster_home, executor, WORK="unused"))
        wait_until(lambda: job.poll() is not None or (stalled.is_set() and len(work_files()) == 3), 120)
        doomed = os.getpgid(process_that_waits_for(site).pid)
        assert doomed in workers
        os.killpg(doomed, signal.SIGKILL)
        start_worker("replacement")
        assert job.wait(150) == 0
    node = load_node(path, {"work_dir": "unused"})
    assert open_dataset(node).to_arrow()["url"].to_pylist() == urls
    assert work_files() == []


def reexecutable():
    jobs = dg.Definitions(jobs=[dg.define_asset_job("scrape", ["pages"])], executor=dg.in_process_executor)
    return dg.Definitions.merge(build_definitions(load_node(os.environ["NODE"])), jobs).resolve_job_def(
        "scrape"
    )


def test_reexecuting_everything_scrapes_anew_and_from_a_failure_keeps_the_shards(project, site, monkeypatch):
    monkeypatch.setenv("NODE", str(path := project.write(site.serve({"/": "one"}), dagster={"shards": 2})))

    def execute(min_records, options=None):
        config = {"ops": {"pages": {"config": {"expect": {"min_records": min_records}}}}}
        job = dg.reconstructable(reexecutable)
        return dg.execute_job(job, instance, run_config=config, reexecution_options=options)

    with dg.instance_for_test() as instance:
        first = execute(1)
        site["/"] = "two"
        second = execute(2, dg.ReexecutionOptions(first.run_id))
        third = execute(1, dg.ReexecutionOptions.from_failure(second.run_id, instance))
    assert (second.success, third.success, site.paths) == (False, True, ["/", "/"])
    assert open_dataset(load_node(path)).to_arrow()["content"].to_pylist() == ["two"]
