import errno
import json
import socket
import subprocess
import sys

import pytest

from webscraper_node.errors import StorageError
from webscraper_node.fetch.http import client, failures, internals

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")


def test_more_hosts_than_open_files_are_all_fetched_at_the_first_attempt(project, new_site):
    sites = [new_site() for _ in range(12)]
    for site in sites:
        site["/robots.txt"] = ""
    urls = [url for site in sites for url in site.serve({f"/{n}": f"{site.host} {n}" for n in range(8)})]
    node = project.write(urls, http={"retries": 0, "concurrency": 1024})
    limited = 'ulimit -n 64 && exec "$0" -c \'from webscraper_node.cli import main; main()\' run "$1" --json'
    ended = subprocess.run(["sh", "-c", limited, sys.executable, node], capture_output=True, text=True)
    assert json.loads(ended.stdout)["counts"]["scraped"] == 96, ended.stderr


def test_the_connection_that_was_idle_longest_is_closed_for_a_new_one(project, new_site, monkeypatch):
    monkeypatch.setattr(client, "max_connections", lambda: 2)
    sites, still_open = [new_site() for _ in range(4)], []

    def is_open(site):
        try:
            return site.requests[0].connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) != b""
        except OSError as error:
            return isinstance(error, BlockingIOError)

    urls = [url for site in sites for url in site.serve({"/": site.host})]
    sites[3]["/"] = lambda request: still_open.extend(map(is_open, sites[:3])) or "last"
    project.run(urls, http={"concurrency": 1, "respect_robots": False})
    assert still_open == [False, False, True]


@pytest.fixture
def refuse_sockets(monkeypatch):
    """Makes opening a connection raise each of the errors in turn."""

    def refuse(errors):
        create = internals.aiohttp.TCPConnector._create_connection

        async def failing(*arguments):
            if error := next(errors, None):
                raise error
            return await create(*arguments)

        monkeypatch.setattr(internals.aiohttp.TCPConnector, "_create_connection", failing)
        monkeypatch.setattr(client, "_WAIT_FOR_FILES_S", 0)

    return refuse


def too_many():
    return OSError(errno.EMFILE, "Too many open files")


def test_a_request_that_found_no_free_file_is_not_an_attempt(project, site, refuse_sockets):
    refuse_sockets(too_many() for _ in range(3))
    result = project.run(site.serve({"/": "page"}), http={"retries": 0, "respect_robots": False})
    assert [(line["outcome"], line["attempts"]) for line in result.ledger] == [("scraped", 1)]


def test_a_look_up_that_failed_for_lack_of_a_file_is_not_blamed_on_the_name(project, site, monkeypatch):
    answers, resolve = [socket.gaierror(socket.EAI_NONAME, "not known")], internals.Connector._resolve_host

    async def failing(*arguments, **options):
        if answers:
            raise answers.pop()
        return await resolve(*arguments, **options)

    monkeypatch.setattr(internals.Connector, "_resolve_host", failing)
    monkeypatch.setattr(failures, "has_none_left", lambda: True)
    assert len(project.run(site.serve({"/": "page"}), http={"retries": 0}).records) == 1
    assert not answers


def test_a_process_that_has_no_file_left_stops_and_says_so(project, site, refuse_sockets):
    refuse_sockets(iter(too_many, None))
    with pytest.raises(StorageError, match=r"too many open files.*ulimit -n") as raised:
        project.run(site.serve({"/": "page"}), http={"timeout_s": 0.2})
    assert raised.value.report["counts"]["failed"] == 0
