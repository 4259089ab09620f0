"""Trying a connection before it is saved."""

from pathlib import Path
from typing import Any

from webscraper_node.config.files.connections import ConnectionsFile
from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.connections.catalog import Connections
from webscraper_node.errors import StorageError


class _Unsaved(Connections):
    def __init__(self, folder: Path, connection: Any) -> None:
        super().__init__(folder)
        self._connection = connection

    def _named(self, name: str, kind: type[Any]) -> Any:
        return self._connection


def probe(name: str, settings: dict[str, Any], folder: Path) -> str:
    """Says what was found, or raises."""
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
