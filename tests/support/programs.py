"""System programs and servers that tests start."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent


def require(*names, package):
    """The first of the programs that is installed. Only outside CI may a test be skipped for want of it."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    message = f"needs {package}; install it with: make programs"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, port=None, stop=signal.SIGTERM, **options):
    """A process, ready once it listens on `port`. It and its children get `stop` when the block ends."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        if port:
            wait_until(lambda: process.poll() is not None or is_listening(port), 120)
            assert process.poll() is None, f"{command[0]} ended with {process.returncode}"
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def webscraper(*arguments, **options):
    command = [SCRIPTS / "webscraper", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
