"""Real databases, which a project reaches through the connection `warehouse`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from tests.support.programs import free_port, require, running, wait_until


@dataclass
class Warehouse:
    kind: str
    address: str

    def connect(self):
        if self.kind == "sqlite":
            return sqlite3.connect(self.address, isolation_level=None)
        if self.kind == "duckdb":
            import duckdb

            return duckdb.connect(self.address)
        if self.kind == "mysql":
            import pymysql

            url = urlsplit(self.address)
            return pymysql.connect(host=url.hostname, port=url.port, database=url.path[1:], autocommit=True)
        import psycopg

        return psycopg.connect(self.address, autocommit=True)

    def __call__(self, *statements):
        """The rows of the last statement."""
        with closing(self.connect()) as connection:
            cursor = connection if self.kind == "duckdb" else connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else None


@contextmanager
def running_postgres():
    import psycopg

    debians = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), reverse=True)
    programs = Path(require(*debians, "initdb", package="postgresql")).resolve().parent
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
    port = free_port()
    server = Warehouse("postgresql", f"postgresql://etl@127.0.0.1:{port}/postgres")

    def answers():
        with suppress(psycopg.OperationalError):
            return server("SELECT 1")

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        quietly = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **user}
        initdb = [programs / "initdb", "-U", "etl", "-A", "trust", "-E", "UTF8", "--no-locale", "-N", "data"]
        subprocess.run(initdb, check=True, **quietly)
        with running(
            [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""],
            port,
            signal.SIGQUIT,  # at SIGTERM it waits for its clients
            **quietly,
        ):
            wait_until(answers)
            yield server


@pytest.fixture(scope="session")
def mariadb_server(tmp_path_factory):
    program, port = (
        require("/usr/sbin/mariadbd", "mariadbd", package="mariadb-server-core mariadb-client-core"),
        free_port(),
    )
    options = [
        "--no-defaults",
        f"--datadir={tmp_path_factory.mktemp('mariadb')}",
        "--innodb-log-file-size=4M",
    ]
    options += ["--user=root"] * (os.geteuid() == 0)
    subprocess.run(["mariadb-install-db", *options, "--skip-name-resolve"], check=True, capture_output=True)
    command = [
        *(program, *options, "--socket=socket", "--bind-address=127.0.0.1", f"--port={port}"),
        *("--skip-grant-tables", "--innodb-fast-shutdown=2", "--character-set-server=utf8mb4"),
    ]
    with running(command, port, signal.SIGKILL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield Warehouse("mysql", f"mysql://etl@127.0.0.1:{port}/")


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


def _connected(kind, project, request):
    if fixture := {"postgresql": "postgres_server", "mysql": "mariadb_server"}.get(kind):
        server, name = request.getfixturevalue(fixture), f"test_{uuid4().hex}"
        server(f"CREATE DATABASE {name}")
        url = address = server.address.removesuffix("postgres") + name
    else:
        url, address = f"{kind}:///warehouse.db", str(project.folder / "warehouse.db")
    with (project.folder / "connections.yaml").open("a") as connections:
        connections.write(f'warehouse: {{type: sql, url: "{url}"}}\n')
    return Warehouse(kind, address)


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def warehouse(project, request):
    return _connected(request.param, project, request)


@pytest.fixture
def postgres(project, request):
    return _connected("postgresql", project, request)


@pytest.fixture
def mariadb(project, request):
    return _connected("mysql", project, request)


@pytest.fixture
def sqlite(project, request):
    return _connected("sqlite", project, request)


@pytest.fixture
def duck(project, request):
    return _connected("duckdb", project, request)


TABLE = {"connection": "warehouse", "name": "quotes"}
