"""Times a command as a whole: start-up, work and exit, with all of its worker processes."""

import compileall
import ctypes
import math
import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import webscraper_node

PR_SET_CHILD_SUBREAPER = 36
STRAGGLER_GRACE_S = 2
STDOUT = "stdout.txt"


@dataclass(frozen=True)
class Timing:
    wall_s: float
    cpu_s: float
    main_cpu_s: float = math.nan  # of the first process alone

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(
            self.wall_s + other.wall_s, self.cpu_s + other.cpu_s, self.main_cpu_s + other.main_cpu_s
        )


@dataclass(frozen=True)
class Measurement:
    records: int
    timing: Timing

    def expect(self, records: int) -> "Measurement":
        if self.records != records:
            raise SystemExit(f"a run gave {self.records:,} records instead of {records:,}")
        return self


def time_command(command: Sequence[object], folder: Path) -> Timing:
    """Run `command` in `folder`, where STDOUT gets its output. Exits if the command fails."""
    words = list(map(str, command))
    _compile_package()
    _adopt_orphans()
    # A proxy would take loopback traffic for some contenders and not for others.
    variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    stderr = folder / "stderr.txt"
    with (folder / STDOUT).open("wb") as out, stderr.open("wb") as err:
        cpu_before, started = _children_cpu_s(), time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=variables, stdout=out, stderr=err, start_new_session=True
        )
        try:
            main_cpu_s = _own_cpu_s_at_exit(process.pid)
            status = process.wait()
            wall_s = time.perf_counter() - started
        finally:
            _reap_group(process.pid)
    if status != 0:
        messages = stderr.read_text(errors="replace")[-4000:]
        raise SystemExit(f"{messages}\n`{shlex.join(words)}` exited with status {status}")
    return Timing(wall_s, _children_cpu_s() - cpu_before, main_cpu_s)


@cache
def _compile_package() -> None:
    """As pip has done for the peers, and does for users."""
    compileall.compile_dir(Path(webscraper_node.__file__).parent, quiet=1)


def _own_cpu_s_at_exit(pid: int) -> float:
    """Waits until the process has ended. Once it is reaped, its time is only known together with its workers'."""
    if sys.platform != "linux":
        return math.nan
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _adopt_orphans() -> None:
    # Only processes that someone waits for are counted, so a worker that outlives its parent would be free.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _reap_group(group: int) -> None:
    """Wait for what is left of the command, and kill what lingers so that it cannot slow the next one."""
    deadline = time.monotonic() + STRAGGLER_GRACE_S
    with suppress(ChildProcessError, ProcessLookupError):
        while True:
            os.waitpid(-group, os.WNOHANG)
            if time.monotonic() > deadline:
                os.killpg(group, signal.SIGKILL)
            time.sleep(0.01)
