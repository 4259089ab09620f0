"""A real HTTP server on loopback whose pages, and misbehaviour, a test scripts."""

import hashlib
import io
import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Seen:
    """A request as the server saw it. `connection` lets a route write its own bytes."""

    method: str
    path: str
    headers: Message
    body: bytes
    at: float
    connection: socket.socket


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def links(*targets, text=""):
    return f"<p>{text}</p>" + "".join(f'<a href="{target}">{target}</a> ' for target in targets)


def json_reply(value, **more):
    return Reply(json.dumps(value), content_type="application/json", **more)


def in_turn(*replies):
    """A route that gives each reply once, and then the last for ever."""
    remaining = list(replies)
    return lambda request: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def picture(format_="PNG", size=(8, 6), colour="teal"):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, format_)
    return data.getvalue()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Seen(self.command, self.path, self.headers, body, time.monotonic(), self.connection)
        site.requests.append(request)
        reply = site.routes.get(self.path, site.routes.get(self.path.partition("?")[0], site.fallback))
        while callable(reply):
            reply = reply(request)
        if reply is None:  # the route has written what it wanted to
            self.close_connection = True
            return
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        site.stopping.wait(reply.delay)
        payload = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(payload)} | reply.headers
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = do_OPTIONS = answer

    def handle(self):
        with suppress(OSError):  # clients hang up on purpose
            super().handle()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class Site:
    """`site["/path"]` takes HTML, a `Reply`, or a function of the request that gives either."""

    def __init__(self, tls=None):
        self.routes = {}
        self.fallback = Reply("Not found", 404)
        self.requests = []
        self.stopping = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path, reply):
        self.routes[path] = reply

    def url(self, path="/"):
        return self.origin + path

    def urls(self, *paths):
        return [self.url(path) for path in paths]

    def serve(self, routes):
        """Adds the routes, and gives their URLs."""
        self.routes |= routes
        return self.urls(*routes)

    @property
    def paths(self):
        """What was requested, robots.txt aside."""
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def close(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


def with_etag(body):
    data = body.encode() if isinstance(body, str) else body
    etag = f'"{hashlib.md5(data).hexdigest()}"'
    return lambda request: (
        Reply(status=304) if request.headers["If-None-Match"] == etag else Reply(data, headers={"ETag": etag})
    )
