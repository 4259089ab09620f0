"""Serves a folder on loopback, fast enough that the server is never what is measured."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import free_port

HOST = "127.0.0.1"
STARTUP_S = 10

CONFIG = """
daemon off;
# One process keeps the caller's user; workers started by root could not read a private temporary folder.
master_process off;
pid nginx.pid;
error_log stderr;
events {{ worker_connections 4096; }}
http {{
    types {{ text/html html; text/css css; text/javascript js;
        application/json json; application/xml xml; application/pdf pdf; image/jpeg jpg; image/png png; }}
    default_type application/octet-stream;
    charset utf-8;
    access_log off;
    log_not_found off;
    sendfile on;
    tcp_nopush on;
    keepalive_requests 1000000;
    # The built-in paths are writable only by root.
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {{
        listen {host}:{port};
        root "{root}";
    }}
}}
"""


@contextmanager
def serve(root: Path) -> Iterator[str]:
    """Run nginx on a free port for the length of the block, and give its origin."""
    # Debian leaves /usr/sbin off an ordinary user's PATH.
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        raise SystemExit("nginx was not found; install it with `sudo apt-get install nginx-light`")
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="nginx-") as prefix:
        config = Path(prefix, "nginx.conf")
        config.write_text(CONFIG.format(host=HOST, port=port, root=root))
        with subprocess.Popen([program, "-p", prefix, "-c", config, "-e", "stderr"]) as server:
            try:
                _wait_until_listening(server, Path(prefix, "nginx.pid"))
                yield f"http://{HOST}:{port}"
            finally:
                server.terminate()


def _wait_until_listening(server: subprocess.Popen[bytes], pid_file: Path) -> None:
    # nginx writes this file after it has bound the port, so unlike a connection it proves who is listening.
    deadline = time.monotonic() + STARTUP_S
    while not pid_file.exists():
        if server.poll() is not None or time.monotonic() > deadline:
            raise SystemExit("nginx did not start; its messages are above")
        time.sleep(0.02)
