"""Dagster's web server and daemon, started for a project and stopped with the designer."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webscraper_node.connections.storage.local import disk_errors

_SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
run_coordinator: {module: dagster.core.run_coordinator, class: DefaultRunCoordinator}
"""
_DEFINITIONS = """\
from webscraper_node.dagster import load_definitions

defs = load_definitions({folder!r})
"""
_PATIENCE_S = 10


def log_of(folder: Path) -> Path:
    return folder / ".webscraper" / ".dagster" / "dagster.log"  # no node's name starts with a dot


@contextmanager
def dagster_for(folder: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Its history is kept in the project, unless DAGSTER_HOME says where."""
    home, definitions = log_of(folder).parent, folder / "definitions.py"
    with disk_errors(home):
        home.mkdir(parents=True, exist_ok=True)
        if not (home / "dagster.yaml").exists():
            (home / "dagster.yaml").write_text(_SETTINGS)
        if not definitions.exists():
            definitions = home / "definitions.py"
            definitions.write_text(_DEFINITIONS.format(folder=str(folder)), encoding="utf-8")
    command = ["-m", "dagster", "dev", "-f", str(definitions), "-h", "127.0.0.1", "-p", str(port)]
    with log_of(folder).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, *command],
            cwd=folder,
            env={"DAGSTER_HOME": str(home), **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that it is stopped once, by us, and with all its children
        )
    try:
        yield process
    finally:
        _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":  # where ending a process leaves its children running
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(_PATIENCE_S)
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
