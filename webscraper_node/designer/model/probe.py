"""Trying a connection before it is saved."""

from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.connections.catalog import Connections
from webscraper_node.errors import StorageError

PATIENCE_S = 10


class _Unsaved(Connections):
    def __init__(self, folder: Path, connection: Any) -> None:
        super().__init__(folder)
        self._connection = connection

    def _named(self, name: str, kind: type[Any]) -> Any:
        return self._connection


def probe(name: str, settings: dict[str, Any], folder: Path) -> str:
    """Says what was found, or raises. A driver may wait for minutes, so it is left behind in its thread."""
    outcome: Future[str] = Future()

    def work() -> None:
        try:
            outcome.set_result(_connect(name, settings, folder))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        return outcome.result(PATIENCE_S)
    except TimeoutError:
        raise StorageError(
            f"No answer came in {PATIENCE_S:g} s. Check the address, and that this computer may reach it."
        ) from None


def _connect(name: str, settings: dict[str, Any], folder: Path) -> str:
    from botocore.exceptions import BotoCoreError, ClientError

    load_env_file(folder)
    connection = ConnectionsFile.model_validate({name: settings}).root[name]
    connections = _Unsaved(folder, connection)
    if settings["type"] != "s3":
        with connections.database(name).driver(to_read=True):  # no one query suits every database
            return "Connected."
    try:
        buckets = [bucket["Name"] for bucket in connections.s3_client(name).list_buckets()["Buckets"]]
    except (BotoCoreError, ClientError, ValueError) as error:
        if "(AccessDenied)" in str(error):
            return "Connected, though these keys may not list buckets."
        raise StorageError(connections.secrets.mask_message(str(error))) from None
    return f"Connected. Buckets: {', '.join(buckets[:8]) or 'none'}{', …' * (len(buckets) > 8)}"
