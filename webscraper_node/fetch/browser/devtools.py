"""Chromium as a child process, and the DevTools protocol over its pipes: JSON messages that end in a zero byte.

Unlike a port, a pipe is closed to other users, and Chromium exits when we do.
"""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

Message = dict[str, Any]
Listener = Callable[[str, Message], None]

CLOSED = "Inspector.detached"  # the last event of every session


class BrowserError(Exception):
    """A command was refused, or the page or the browser is gone."""


class Connection:
    def __init__(self, command: Sequence[str], log: IO[bytes]) -> None:
        self.is_open = True
        self.listeners: dict[str, Listener] = {}  # by session
        self._loop = asyncio.get_running_loop()
        self._ids = count(1)
        self._replies: dict[int, tuple[str, asyncio.Future[Message]]] = {}
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        (its_input, commands), (messages, its_output) = os.pipe(), os.pipe()
        # Threads, since Windows cannot wait on such pipes in the event loop.
        Thread(target=self._write, args=[commands], daemon=True).start()
        Thread(target=self._read, args=[messages], daemon=True).start()
        try:
            self._process = _start(command, its_input, its_output, log)
        finally:
            os.close(its_input)
            os.close(its_output)

    def post(self, method: str, session: str = "", /, **params: object) -> int:
        """Send a command whose answer does not matter."""
        message = {"id": (number := next(self._ids)), "method": method, "params": params}
        self._outbox.put(json.dumps(message | {"sessionId": session} if session else message).encode())
        return number

    async def send(self, method: str, session: str = "", /, **params: object) -> Message:
        if not self.is_open or (session and session not in self.listeners):
            raise BrowserError("the page is gone" if self.is_open else "the browser died")
        number, reply = self.post(method, session, **params), self._loop.create_future()
        self._replies[number] = session, reply
        try:
            answer = await reply
        finally:
            del self._replies[number]
        if "error" in answer:
            raise BrowserError(answer["error"]["message"])
        return dict(answer["result"])

    def end_session(self, session: str, why: str) -> None:
        if listener := self.listeners.pop(session, None):
            listener(CLOSED, {"reason": why})
        for its_session, reply in self._replies.values():
            if its_session == session and not reply.done():
                reply.set_result({"error": {"message": why}})

    def close(self) -> None:
        """The browser has nothing to save, so it is killed."""
        self._on_end()
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            elif self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), open(descriptor, "wb") as pipe:
            while message := self._outbox.get():
                pipe.write(message + b"\0")
                pipe.flush()

    def _read(self, descriptor: int) -> None:
        with suppress(RuntimeError), open(descriptor, "rb", buffering=0) as pipe:  # the loop may be closed
            parts: list[bytes] = []
            while chunk := pipe.read(1 << 16):
                ended, has_end, rest = chunk.rpartition(b"\0")
                if has_end:
                    self._loop.call_soon_threadsafe(self._on_messages, b"".join([*parts, ended]))
                    parts.clear()
                parts.append(rest)
            self._loop.call_soon_threadsafe(self._on_end)

    def _on_messages(self, data: bytes) -> None:
        for message in map(json.loads, data.decode(errors="replace").split("\0")):
            method, session = message.get("method"), message.get("sessionId", "")
            if method is None:
                if (waiting := self._replies.get(message.get("id"))) and not waiting[1].done():
                    waiting[1].set_result(message)
            elif method == "Inspector.targetCrashed":
                self.end_session(session, "the page crashed")
            elif method == "Target.detachedFromTarget":
                self.end_session(message["params"]["sessionId"], "the page was closed")
            elif listener := self.listeners.get(session):
                listener(method, message["params"])

    def _on_end(self) -> None:
        self.is_open = False
        self._outbox.put(b"")
        for session in [*self.listeners, ""]:
            self.end_session(session, "the browser died")


def _start(command: Sequence[str], reads: int, writes: int, log: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [*command, "--remote-debugging-pipe"]
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(reads), msvcrt.get_osfhandle(writes)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        )
    # Chromium expects the pipes as files 3 and 4, and Popen can only place 0 to 2.
    shell = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
    return subprocess.Popen([*shell, *command], stdin=reads, stdout=writes, stderr=log, process_group=0)
