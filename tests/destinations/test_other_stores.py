"""Stores that speak S3 their own way: real releases of MinIO, and moto with Google's refusals."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.support.programs import free_port, require, running
from webscraper_node import ConfigError, open_dataset, run
from webscraper_node.connections.storage.s3 import S3Folder
from webscraper_node.text.secrets import Secrets

pytestmark = pytest.mark.slow

KEY = "test-only"


@contextmanager
def minio(release, project):
    """With the bucket `lake`, which the project reaches through the connection of that name."""
    program = require(str(Path(sys.prefix, f"minio-{release}", "bin", "minio")), package="MinIO")
    address, home = f"127.0.0.1:{(port := free_port())}", project.folder / ".minio"
    home.mkdir()
    settings = {
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": KEY,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    (project.folder / "connections.yaml").write_text(
        f"lake: {{type: s3, endpoint_url: 'http://{address}', access_key_id: {KEY}, secret_access_key: {KEY}}}"
    )
    command, env = [program, "server", "--address", address, home / "data"], os.environ | settings
    with running(command, port, env=env | {"HOME": str(home)}, stdout=subprocess.DEVNULL):
        client = boto3.client(
            "s3", endpoint_url=f"http://{address}", aws_access_key_id=KEY, aws_secret_access_key=KEY
        )
        client.create_bucket(Bucket="lake")
        yield client


def on_lake(project, urls, **destination):
    return project.node(urls, destination={"path": "s3://lake/pages", "connection": "lake"} | destination)


def test_a_minio_that_wants_content_md5_is_published_to_and_tidied(project, site):
    urls = site.serve({"/": "page"})
    with minio("2024.12", project) as client:
        run(on_lake(project, urls, format="csv"))
        run(node := on_lake(project, urls))
        assert open_dataset(node).to_arrow()["content"].to_pylist() == ["page"]
        folder = S3Folder(client, "lake", "pages", Secrets())
        assert folder.names("data") == ["data/records.parquet"]
        large = os.urandom(9 << 20)  # goes in parts
        with folder.create("large") as file:
            file.write(large)
        assert folder.read("large") == large


def test_a_minio_that_ignores_conditional_writes_is_refused_before_any_request(project, site):
    with minio("2024.02", project) as client:
        with pytest.raises(ConfigError, match="no conditional writes"):
            run(on_lake(project, [site.url()]))
        assert (site.requests, client.list_objects_v2(Bucket="lake")["KeyCount"]) == ([], 0)


def test_a_store_without_new_checksums_or_deletes_in_bulk(bucket):
    def refuse(request, **_):
        if request.url.endswith("?delete") or any("checksum" in name.lower() for name in request.headers):
            raise ClientError({"Error": {"Code": "InvalidArgument"}}, request.method)

    bucket.client.meta.events.register("before-send.s3", refuse)
    folder = S3Folder(bucket.client, bucket.name, "x", Secrets())
    with folder.lock():
        folder.write_all([("a", b"1"), ("b", b"2")])
        with folder.together("data") as create, create("data/c") as file:
            file.write(b"3")
        folder.delete(["a", "b"])
    assert (bucket.keys(), folder.read("data/c")) == (["x/data/c"], b"3")
