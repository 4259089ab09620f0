import json
import os
import threading

import boto3
import pytest

from tests.support.programs import wait_until
from tests.support.site import Reply, in_turn, picture
from webscraper_node import ConfigError, RunError, open_dataset, run
from webscraper_node.connections.storage import lease, s3
from webscraper_node.text.secrets import Secrets


def on_s3(project, bucket_name, urls, connection="lake", **sections):
    destination = {"path": f"s3://{bucket_name}/web/pages", "connection": connection}
    return project.node(urls, destination=destination | sections.pop("destination", {}), **sections)


def test_a_run_publishes_to_s3_and_replaces_only_its_own_objects(project, site, bucket):
    bucket.put("web/pages/images/mine.png", b"mine")
    site["/"] = "<img src=a.png>"
    for colour, format_ in (("red", "csv"), ("blue", "parquet")):
        site["/a.png"] = picture(colour=colour)
        node = on_s3(
            project, bucket.name, [site.url()], images={"include": True}, destination={"format": format_}
        )
        run(node)
    (record,) = open_dataset(node).to_arrow().to_pylist()
    image = record["images"][0]["path"]
    assert {key.removeprefix("web/pages/") for key in bucket.keys() if "/runs/" not in key} == {  # noqa: SIM118
        *("data/records.parquet", "run.json", "urls.jsonl", "images/mine.png", image)
    }
    assert bucket.get(f"web/pages/{image}") == picture(colour="blue")


def test_a_failed_run_leaves_the_dataset_on_s3_as_it_was(project, site, bucket):
    node = on_s3(project, bucket.name, site.serve({"/": "page"}))
    first = run(node)
    site.routes.clear()
    with pytest.raises(RunError, match=f"s3://{bucket.name}/web/pages/runs/"):
        run(node)
    assert json.loads(bucket.get("web/pages/run.json"))["run_id"] == first.run_id
    assert open_dataset(node).to_pandas()["content"].tolist() == ["page"]


def test_a_missing_bucket_or_connection_fails_before_any_request(project, site, bucket):
    with pytest.raises(RunError, match="NoSuchBucket"):
        run(on_s3(project, "missing", [site.url()]))
    with pytest.raises(ConfigError, match="use one of lake"):
        run(on_s3(project, bucket.name, [site.url()], connection="lak"))
    assert site.requests == []


def test_the_lock_is_kept_while_its_holder_lives_and_taken_from_a_dead_one(bucket, monkeypatch):
    monkeypatch.setattr(lease, "_LEASE_S", 1.5)
    first, second = (s3.S3Folder(bucket.client, bucket.name, "x", Secrets()) for _ in range(2))
    entered = threading.Event()

    def enter():
        with second.lock():
            entered.set()

    bucket.put("x/.webscraper-lock", b"left by a dead run")
    with first.lock():
        (waiter := threading.Thread(target=enter)).start()
        assert not entered.wait(2.5)
    waiter.join()
    assert (entered.is_set(), bucket.keys()) == (True, [])


def test_a_write_of_the_lock_that_is_sent_twice_neither_waits_nor_loses_it(bucket, monkeypatch):
    monkeypatch.setattr(lease, "_LEASE_S", 1.5)
    writes = []

    def send_again(attempts, response, request_dict, **_):
        if "If-Match" in request_dict["headers"] or "If-None-Match" in request_dict["headers"]:
            writes.append(response[0].status_code)
            return 0 if attempts == 1 else None
        return None

    bucket.client.meta.events.register_first("needs-retry.s3.PutObject", send_again)
    folder = s3.S3Folder(bucket.client, bucket.name, "x", Secrets())
    with folder.lock():
        wait_until(lambda: len(writes) >= 8)
    # The second pair is the test of the store's conditions.
    assert (writes[:8], bucket.keys()) == ([200, 412, 412, 412, *[200, 412] * 2], [])


def test_odd_keys_and_a_file_of_several_parts_are_written_listed_and_deleted(bucket):
    folder = s3.S3Folder(bucket.client, bucket.name, "a+b %41/é&<", Secrets())
    name, data = "data/x y+%2F?#.bin", os.urandom(9 << 20)
    with folder.together("data") as create, create(name) as file:
        file.write(data)
    assert (folder.names(""), folder.exists(name), folder.exists(name[:-1])) == ([name], True, False)
    assert folder.read(name) == data
    folder.delete([name])
    assert bucket.keys() == []


def on_a_scripted_store(site):
    return s3.S3Folder(boto3.client("s3", endpoint_url=site.origin), "bucket", "", Secrets())


def test_an_empty_page_of_a_listing_is_not_its_end(site):
    pages = (
        "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>",
        "<IsTruncated>false</IsTruncated><Contents><Key>run.json</Key></Contents>",
    )
    site["/bucket"] = in_turn(*(f"<ListBucketResult>{page}</ListBucketResult>" for page in pages))
    assert on_a_scripted_store(site).exists("run.json")


def test_a_store_without_conditional_writes_is_named(site):
    site.fallback = Reply("<Error><Code>NotImplemented</Code></Error>", 501)
    with pytest.raises(ConfigError, match="no conditional writes"), on_a_scripted_store(site).lock():
        pass
