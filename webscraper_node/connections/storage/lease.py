"""A lock on S3, made of conditional writes. Its holder keeps rewriting it; one that stays the same is dead."""

import threading
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

from botocore.exceptions import BotoCoreError, ClientError

from webscraper_node.errors import ConfigError

_LEASE_S = 30.0
_TAKEN = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class Lease:
    def __init__(self, client: Any, bucket: str, key: str) -> None:
        self._client = client
        self._object = {"Bucket": bucket, "Key": key}
        self._holder = uuid4().bytes
        self._etag = ""
        self._renewed_at = 0.0
        self._released = threading.Event()
        self._acquire()
        if self._write(IfNoneMatch="*"):  # a store that ignores the condition lets everyone in
            self._client.delete_object(**self._object)
            raise self._without_conditions()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self._renewer.start()

    @property
    def is_held(self) -> bool:
        return time.monotonic() - self._renewed_at < _LEASE_S

    def release(self) -> None:
        self._released.set()
        self._renewer.join()
        if self.is_held:
            with suppress(BotoCoreError, ClientError):  # it then expires
                self._client.delete_object(**self._object)

    def _acquire(self) -> None:
        seen, seen_at = "", 0.0
        while not self._write(IfNoneMatch="*"):
            etag, _ = self._read()
            if etag != seen:
                seen, seen_at = etag, time.monotonic()
            elif etag and time.monotonic() - seen_at > _LEASE_S and self._write(IfMatch=etag):
                return
            time.sleep(_LEASE_S / 60)

    def _renew(self) -> None:
        while not self._released.wait(_LEASE_S / 6):
            with suppress(BotoCoreError, ClientError):  # `is_held` turns false if this goes on
                self._write(IfMatch=self._etag)

    def _write(self, **condition: str) -> bool:
        started, sent = time.monotonic(), self._holder + uuid4().bytes
        try:
            self._etag = self._client.put_object(**self._object, Body=sent, **condition)["ETag"]
        except ClientError as error:
            if (code := error.response["Error"]["Code"]) == "NotImplemented":
                raise self._without_conditions() from None
            if code not in _TAKEN:
                raise
            # When an answer is lost, boto3 sends the write again, and that fails against the first.
            etag, stored = self._read()
            self._etag = etag if stored.startswith(self._holder) else self._etag
            if stored != sent:
                return False
        self._renewed_at = started
        return True

    def _without_conditions(self) -> ConfigError:
        return ConfigError(
            f"destination.path: the store of s3://{self._object['Bucket']} has no conditional writes, so "
            "two runs could publish at once; upgrade it, or publish to a folder and copy that"
        )

    def _read(self) -> tuple[str, bytes]:
        try:
            found = self._client.get_object(**self._object)
        except self._client.exceptions.NoSuchKey:
            return "", b""
        return found["ETag"], found["Body"].read()
