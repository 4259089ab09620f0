"""Serves an S3 bucket on loopback."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3

from tests.support.programs import SCRIPTS, free_port, running

BUCKET = "lake"


@contextmanager
def serve() -> Iterator[Any]:
    """Gives a client. From now on, this process and its children take moto for AWS."""
    port = free_port()
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AWS_EC2_METADATA_DISABLED="true",
    )
    command = [SCRIPTS / "moto_server", "-H", "127.0.0.1", "-p", port]
    with running(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        client = boto3.Session().client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
        client.create_bucket(Bucket=BUCKET)
        yield client
