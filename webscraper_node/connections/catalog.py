"""Connections by name."""

from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from webscraper_node.config.files.connections import S3Connection, SqlConnection
from webscraper_node.config.files.loading import find_connections_file, load_connections
from webscraper_node.connections.databases.database import Database, kind_of
from webscraper_node.connections.storage.folder import Folder
from webscraper_node.errors import ConfigError
from webscraper_node.text.secrets import Secrets

if TYPE_CHECKING:
    from webscraper_node.connections.storage.s3 import S3Folder

Kind = TypeVar("Kind", S3Connection, SqlConnection)


class Connections:
    """The connections of the nearest connections.yaml. Subclass it to supply clients of your own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.secrets = Secrets()

    def at(self, folder: Path) -> Self:
        """The same, for a node in another folder, which may have a connections.yaml of its own."""
        moved = copy(self)
        moved._folder = folder
        return moved

    def s3_client(self, name: str | None) -> Any:
        import boto3

        options = self.s3_options(name)
        endpoint_url = options.pop("endpoint_url", None)
        return boto3.Session(**options).client("s3", endpoint_url=endpoint_url)

    def s3_options(self, name: str | None) -> dict[str, Any]:
        """A connection's settings under boto3's names, secrets filled in."""
        if name is None:
            return {}
        connection = self._named(name, S3Connection)
        options = {
            "region_name": connection.region,
            "endpoint_url": connection.endpoint_url,
            "profile_name": connection.profile,
            "aws_access_key_id": connection.access_key_id,
            "aws_secret_access_key": connection.secret_access_key,
            "aws_session_token": connection.session_token,
        }
        return {key: self.secrets.fill(text, f"connection {name}") for key, text in options.items() if text}

    def s3_folder(self, name: str | None, bucket: str, prefix: str = "") -> "S3Folder":
        from botocore.exceptions import BotoCoreError

        from webscraper_node.connections.storage.s3 import S3Folder

        try:
            client = self.s3_client(name)
        except (BotoCoreError, ValueError) as error:
            raise ConfigError(self.secrets.mask_message(f"connection {name}: {error}")) from None
        return S3Folder(client, bucket, prefix, self.secrets)

    def database_kind(self, name: str) -> str:
        """Told without the database's driver."""
        return kind_of(Secrets().fill_url(self._named(name, SqlConnection).url, f"connection {name}"))

    def database(self, name: str) -> Database:
        url, file = self._named(name, SqlConnection).url, find_connections_file(self._folder)
        folder = file.parent if file else self._folder
        if self.database_kind(name) == "duckdb":
            from webscraper_node.connections.databases.duckdb import DuckDbFile

            return DuckDbFile(name, url, folder)
        from webscraper_node.connections.databases.alchemy import AlchemyDatabase

        return AlchemyDatabase(name, url, folder)

    def folder(self, path: str, name: str | None) -> Folder:
        """The folder at an absolute path or at s3://bucket/prefix."""
        if path.startswith("s3://"):
            bucket, _, prefix = path.removeprefix("s3://").partition("/")
            return self.s3_folder(name, bucket, prefix)
        from webscraper_node.connections.storage.local import LocalFolder

        return LocalFolder(Path(path))

    def _named(self, name: str, kind: type[Kind]) -> Kind:
        known = load_connections(self._folder)
        if name not in known:
            way_out = f"use one of {', '.join(known)}" if known else "define it there"
            raise ConfigError(
                f"connection: no connections.yaml at or above {self._folder} has {name!r}; {way_out}"
            )
        if not isinstance(connection := known[name], kind):
            wanted = "sql" if kind is SqlConnection else "s3"
            raise ConfigError(f"connection: {name} has type {connection.type}; name one of type {wanted}")
        return connection
