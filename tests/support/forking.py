"""Workers that are forked from a process which has done their imports.

Starting Python for a worker is most of the time of a small run. A forked one is still a new process, with
the same pipes and the same `serve`. Tests of the pool, and all that start a command, use the real start.
"""

import importlib
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading

from webscraper_node import extract
from webscraper_node.engine.collect import worker

_PID_BYTES = 8


class ForkServer:
    """Stands in for the `subprocess` module of the pool."""

    PIPE = subprocess.PIPE

    def __init__(self):
        self._line, self._theirs = socket.socketpair()
        self._lock = threading.Lock()
        self._process = None

    def Popen(self, command, env, **options):
        with self._lock:
            if not self._process:
                with self._theirs:
                    server = [*command[: command.index("-c")], "-m", __name__]
                    self._process = subprocess.Popen(server, stdin=self._theirs, env=env)
        return _Forked(self)

    def ask(self, pid=0, files=()):
        """Forks a worker on the files, or waits for the one with this id. Gives its id."""
        with self._lock:
            socket.send_fds(self._line, [pid.to_bytes(_PID_BYTES)], files)
            answer = self._line.recv(_PID_BYTES)
        assert answer, "the fork server has died"
        return int.from_bytes(answer)

    def close(self):
        self._line.close()
        self._theirs.close()
        if self._process:
            self._process.wait()


class _Forked:
    def __init__(self, server):
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        self._server = server
        self._pid = server.ask(files=[their_input, their_output, 2])
        os.close(their_input)
        os.close(their_output)
        self.stdin, self.stdout = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")

    def kill(self):
        if self._pid:  # the id stays ours until it is waited for
            os.kill(self._pid, signal.SIGKILL)

    def wait(self):
        pid, self._pid = self._pid, None
        if pid:
            self._server.ask(pid)


def _serve():
    for module in pkgutil.walk_packages(extract.__path__, f"{extract.__name__}."):
        importlib.import_module(module.name)
    line = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    while True:
        message, files, *_ = socket.recv_fds(line, _PID_BYTES, 3)
        if not message:
            return
        if pid := int.from_bytes(message):
            os.waitpid(pid, 0)
        elif not (pid := os.fork()):
            line.close()
            os.setsid()
            for number, file in enumerate(files):
                os.dup2(file, number)
            worker.serve()
        for file in files:
            os.close(file)
        line.sendall(pid.to_bytes(_PID_BYTES))


if __name__ == "__main__":
    _serve()
