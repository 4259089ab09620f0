"""A real HTTP proxy on loopback. It reaches only the sites that were given to `serve`."""

import select
import socket
from base64 import b64encode
from urllib.parse import urlsplit

from tests.support.site import Reply


class Proxy:
    def __init__(self, new_site):
        self.server = new_site()
        self.server.fallback = self._relay
        self.login = None
        self._sites = {}

    def serve(self, *sites):
        self._sites |= {site.host: site for site in sites}

    def _relay(self, request):
        expected = self.login and f"Basic {b64encode(self.login.encode()).decode()}"
        if request.headers["Proxy-Authorization"] != expected:
            return Reply(status=407)
        url = urlsplit(f"//{request.path}" if request.method == "CONNECT" else request.path)
        if url.netloc not in self._sites:
            return Reply(status=502)
        with socket.create_connection((url.hostname, url.port)) as upstream:
            if request.method == "CONNECT":
                request.connection.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                del request.headers["Proxy-Authorization"]
                head = [f"{request.method} {url.path} HTTP/1.1", "Connection: close"]
                head += [f"{name}: {value}" for name, value in request.headers.items()]
                upstream.sendall("\r\n".join([*head, "", ""]).encode())
            _splice(request.connection, upstream)
        return None


def _splice(one, other):
    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (other if source is one else one).sendall(data)
