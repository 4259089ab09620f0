"""A folder on S3, reached through a boto3 client."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import BotoCoreError, ClientError

from webscraper_node.connections.storage.checksums import suit_checksums_to_store
from webscraper_node.connections.storage.folder import DRAFTS, LOCK, Create, Stage, write_in_threads
from webscraper_node.connections.storage.lease import Lease
from webscraper_node.errors import StorageError
from webscraper_node.text.secrets import Secrets

_UPLOADS_AT_ONCE = 8  # within boto3's default pool of 10 connections
_DELETES_PER_REQUEST = 1000  # S3's limit
_COPIED_AT_ONCE = 1 << 29  # bytes in a part; one request copies 5 GB at most


class S3Folder:
    def __init__(self, client: Any, bucket: str, prefix: str, secrets: Secrets) -> None:
        suit_checksums_to_store(client)
        self._client = client
        self._bucket = bucket
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._secrets = secrets
        self._lease: Lease | None = None

    def location(self, name: str = "") -> str:
        return f"s3://{self._bucket}/{self._prefix}{name}".rstrip("/")

    def exists(self, name: str) -> bool:
        # A listing, unlike HEAD, tells a missing bucket and a refusal from a missing object.
        key = self._prefix + name
        with self._errors(name):
            return next(self._keys(key, MaxKeys=1), None) == key

    def names(self, below: str) -> list[str]:
        prefix = self._prefix + f"{below.strip('/')}/".lstrip("/")
        with self._errors(below):
            return sorted(key.removeprefix(self._prefix) for key in self._keys(prefix) if key[-1] != "/")

    def read(self, name: str) -> bytes:
        with self._errors(name):
            return bytes(self._body(name).read())

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with TemporaryFile() as file:
            with self._errors(name):  # one request, so that an object replaced meanwhile is still read whole
                file.writelines(self._body(name).iter_chunks(1 << 20))
            file.seek(0)
            yield file

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        with self._errors(name), TemporaryFile() as file:
            yield file
            file.seek(0)
            self._check_lease()
            self._client.upload_fileobj(file, self._bucket, self._prefix + name)

    @contextmanager
    def together(self, subfolder: str) -> Iterator[Create]:
        """S3 changes one object at a time. The nearest thing is to upload them all, and then copy within S3."""
        stage = Stage(self)
        try:
            yield stage.create
            *others, last = stage.drafts.items()
            with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as pool:  # which finishes them even when interrupted
                copies = [pool.submit(self._copy, draft, name) for name, draft in others]
            for copy in copies:
                copy.result()
            self._copy(last[1], last[0])
        finally:
            with suppress(StorageError):
                self.delete(self.names(DRAFTS))

    def write_all(self, files: Iterable[tuple[str, bytes]]) -> None:
        def put(name: str, data: bytes) -> None:
            with self._errors(name):
                self._client.put_object(Bucket=self._bucket, Key=self._prefix + name, Body=data)

        write_in_threads(put, files, _UPLOADS_AT_ONCE)

    def delete(self, names: Iterable[str]) -> None:
        keys = ({"Key": self._prefix + name} for name in names)
        while batch := list(islice(keys, _DELETES_PER_REQUEST)):
            self._check_lease()
            with self._errors():
                errors = self._delete_batch(batch)
            for error in errors:
                raise StorageError(f"s3://{self._bucket}/{error['Key']}: {error['Message']}")

    def _delete_batch(self, keys: list[dict[str, str]]) -> Any:
        try:
            return self._client.delete_objects(Bucket=self._bucket, Delete={"Objects": keys}).get(
                "Errors", ()
            )
        except ClientError:  # not every store deletes in bulk
            with ThreadPoolExecutor(_UPLOADS_AT_ONCE) as pool:
                list(pool.map(lambda key: self._client.delete_object(Bucket=self._bucket, **key), keys))
            return ()

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._errors():
            self._lease = Lease(self._client, self._bucket, self._prefix + LOCK)
        try:
            yield
        finally:
            self._lease.release()
            self._lease = None

    def _keys(self, prefix: str, **options: int) -> Iterator[str]:
        """A page may be empty though more follow, as where many keys were deleted from a versioned bucket."""
        paginator = self._client.get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self._bucket, Prefix=prefix, **options):
            yield from (entry["Key"] for entry in page.get("Contents", ()))

    def _body(self, name: str) -> Any:
        return self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"]

    def _copy(self, source: str, name: str) -> None:
        self._check_lease()
        config = TransferConfig(multipart_chunksize=_COPIED_AT_ONCE, use_threads=False)
        with self._errors(name):
            origin = {"Bucket": self._bucket, "Key": self._prefix + source}
            self._client.copy(origin, self._bucket, self._prefix + name, Config=config)

    def _check_lease(self) -> None:
        if self._lease and not self._lease.is_held:
            raise StorageError(f"{self.location()}: the lock was lost while publishing; run again")

    @contextmanager
    def _errors(self, name: str = "") -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError, OSError) as error:
            raise StorageError(self._secrets.mask_message(f"{self.location(name)}: {error}")) from None
