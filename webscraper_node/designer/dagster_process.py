"""Dagster's web server and daemon, started for a project and stopped with the designer."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.errors import ConfigError

_QUIET = "telemetry: {enabled: false}\nnux: {enabled: false}\n"
_QUEUE = "concurrency: {runs: {max_concurrent_runs: 4}}\nrun_queue: {dequeue_interval_seconds: 1}\n"
# What earlier releases wrote. A backfill then started all of its runs at once.
_NO_QUEUE = "run_coordinator: {module: dagster.core.run_coordinator, class: DefaultRunCoordinator}\n"
_DEFINITIONS = """\
from webscraper_node.dagster import load_definitions

defs = load_definitions({folder!r})
"""
_PATIENCE_S = 10


class OwnDagster(NamedTuple):
    process: subprocess.Popen[bytes]
    url: str


def log_of(folder: Path) -> Path:
    return folder / ".webscraper" / ".dagster" / "dagster.log"  # no node's name starts with a dot


@contextmanager
def dagster_for(folder: Path) -> Iterator[OwnDagster]:
    """Its history is kept in the project, unless DAGSTER_HOME says where."""
    home = log_of(folder).parent
    with ExitStack() as stack:
        with disk_errors(home):
            home.mkdir(parents=True, exist_ok=True)
            try:  # a second Dagster would tick each schedule again, and end the first one's runs
                stack.enter_context(FileLock(home / "designer.lock", blocking=False))
            except Timeout:
                raise ConfigError(
                    f"A designer is already running for {folder}. Use the address that it printed, or stop it."
                ) from None
        port = stack.enter_context(_reserved_port())
        process = _start(folder, home, port)
        stack.callback(_stop, process)
        yield OwnDagster(process, f"http://127.0.0.1:{port}")


@contextmanager
def _reserved_port() -> Iterator[int]:
    """Dagster takes seconds to open its port. Whatever took that port meanwhile would be sent our runs."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if (
            sys.platform == "linux"
        ):  # the system now gives it to no one else, and Dagster may still listen on it
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        else:
            holder.close()
        yield port


def _start(folder: Path, home: Path, port: int) -> subprocess.Popen[bytes]:
    settings, definitions = home / "dagster.yaml", folder / "definitions.py"
    with disk_errors(home):
        if not settings.exists() or settings.read_text(errors="replace") == _QUIET + _NO_QUEUE:
            settings.write_text(_QUIET + _QUEUE)
        if not definitions.exists():
            definitions = home / "definitions.py"
            definitions.write_text(_DEFINITIONS.format(folder=str(folder)), encoding="utf-8")
    command = ["-m", "dagster", "dev", "-f", str(definitions), "-h", "127.0.0.1", "-p", str(port)]
    with log_of(folder).open("wb") as log:
        return subprocess.Popen(
            [sys.executable, *command],
            cwd=folder,
            env={"DAGSTER_HOME": str(home), **os.environ},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # so that it is stopped once, by us, and with all its children
        )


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
