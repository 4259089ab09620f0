from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pytest

from tests.support.site import json_reply, picture
from webscraper_node import ConfigError, RunError, open_dataset, run
from webscraper_node.connections.storage.local import LocalFolder
from webscraper_node.errors import StorageError

ID = 2**53 + 1
APPEND = {"mode": "append"}
only_parquet = pytest.mark.parametrize("appending", ["parquet"], indirect=True)


def test_packages_share_one_schema_and_no_value_changes(appending):
    first = appending(
        f'[{{"price": 12, "zip": 730, "id": {ID}, "big": 1.5e-30, "exact": 0.1234567, "at": "2026-01-02", "late": null, '
        f'"gone": true, "nest": {{"a": 1}}, "was_list": [1], "sum": 0.30000000000000004, "=odd\\"": "=1"}}]'
    )
    second = appending(
        f'[{{"price": 12.75, "zip": "00730", "id": 0.5, "big": {ID}, "exact": 12345678901234567890.5, '
        '"at": "2026-01-03T04:05:06Z", "late": 2.5, "new": "x", "nest": {"a": 1.5, "b": [true]}, "was_list": "no", "sum": 1}]'
    )
    third = appending([{"price": 13, "zip": 5, "nest": None, "gone": None}])
    expected = {
        "price": [12, 12.75, 13],
        "zip": ["730", "00730", "5"],
        "id": [str(ID), "0.5", None],
        "exact": [Decimal("0.1234567"), Decimal("12345678901234567890.5"), None],
        "at": [datetime(2026, 1, 2, tzinfo=UTC), datetime(2026, 1, 3, 4, 5, 6, tzinfo=UTC), None],
        "late": [None, 2.5, None],
        "gone": [True, None, None],
        "new": [None, "x", None],
        "nest": [{"a": 1, "b": None}, {"a": 1.5, "b": [True]}, None],
        "was_list": ["[1]", "no", None],
        '=odd"': ["=1", None, None],
        "_package_id": [each.report.run_id for each in (first, second, third)],
    }
    assert {name: third.column(name) for name in expected} == expected
    assert [float(third.column("big")[0]), third.column("big")[1]] == [1.5e-30, str(ID)]
    assert float(third.column("sum")[0]) == 0.30000000000000004
    assert "price was widened from integer to float" in second.report.warnings()
    assert third.report.remarks == []


@pytest.mark.parametrize("appending", ["parquet", "csv", "sqlite"], indirect=True)
def test_nested_nulls_and_empty_values_widen_nothing(appending):
    empty = {"o": {"a": None, "b": "x"}, "items": [], "more": {}}
    full = {"o": {"a": 1.5, "b": None}, "items": [{"n": 1}], "more": {"k": True}}
    for row in (empty, full, empty):
        result = appending([row])
    assert [result.report.columns[name] for name in full] == [
        "struct<a: float, b: string>",
        "list<struct<n: integer>>",
        "struct<k: boolean>",
    ]
    assert result.column("o") == [empty["o"], full["o"], empty["o"]]
    assert result.column("items") == [[], [{"n": 1}], []]


@only_parquet
def test_another_engine_reads_every_package_rightly(appending, project):
    appending([{"price": 12, "zip": 730}])
    appending([{"price": 12.75, "zip": "00730", "new": 1}])
    query = f"SELECT price, zip, new FROM '{project.output}/data/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(12, "730", None), (12.75, "00730", 1)]


def test_text_is_not_read_as_a_number_where_earlier_packages_hold_text(project, site):
    for cell in ("n/a", "1.50"):
        site["/"] = f"<table><tr><th>v<th>w<tr><td>{cell}<td>x</table>"
        result = project.run([site.url()], output={"format": "table"}, destination=APPEND)
    assert result.column("v") == ["n/a", "1.50"]


@pytest.mark.parametrize("appending", ["parquet", "csv", "postgresql"], indirect=True)
def test_a_run_stopped_at_any_write_adds_its_package_whole_and_once(appending, project, monkeypatch):
    expected = appending([{"v": 1}]).column("v")
    node, create = (
        project.node(
            [appending.site.url()],
            output={"format": "json"},
            destination=appending.destination,
            expect={"max_fill_drop": 1},
        ),
        LocalFolder.create,
    )
    for step in range(30):
        left = iter(range(step, -99, -1))

        def create_or_stop(folder, name, left=left):
            if next(left) <= 0:  # nor is the failure recorded, as after kill -9
                raise StorageError("stopped")
            return create(folder, name)

        appending.site["/"] = json_reply([{"v": step + 0.5, f"new{step}": 1}])
        with monkeypatch.context() as patch:
            patch.setattr(LocalFolder, "create", create_or_stop)
            try:
                run(node)
                break
            except StorageError:
                assert open_dataset(node).to_arrow()["v"].to_pylist() in (expected, [*expected, step + 0.5])
        expected.append(step + 0.5)
        assert run(node, start="resume").dataset.to_arrow()["v"].to_pylist() == expected
        assert (
            len({duckdb.sql(f"FROM '{path}'").columns.__repr__() for path in project.output.glob("data/*")})
            <= 1
        )
        # Each earlier file is one more write, so the next round starts from one package again.
        for path in sorted(project.output.glob("data/*"))[1:]:
            path.unlink()
            expected.pop()
    assert 4 < step < 29


@only_parquet
def test_a_small_package_is_no_shrink_and_a_failed_run_adds_none(appending, project, site):
    appending([{"v": n} for n in range(9)])
    site["/"] = json_reply([{"v": 9}])
    strict = {"output": {"format": "json"}, "destination": appending.destination, "expect": {}}
    assert len(project.run([site.url()], **strict).records) == 10
    with pytest.raises(RunError, match="does not fit"):
        appending([{"v": "x"}], columns={"v": "integer"})
    assert len(list(project.output.glob("data/*"))) == 2


@only_parquet
def test_a_replaced_dataset_becomes_the_first_package_and_packages_are_never_dropped(appending, site):
    appending([{"v": 1}], mode="replace")
    result = appending([{"v": 2}])
    assert (result.column("v"), result.column("_package_id")) == ([1, 2], [None, result.report.run_id])
    site.requests.clear()
    for change in ({"mode": "replace"}, {"format": "csv"}):
        with pytest.raises(ConfigError, match="holds parquet packages"):
            appending([{"v": 3}], **change)
    assert site.requests == []


def test_the_images_of_earlier_packages_stay(project, site):
    for colour in ("red", "blue"):
        site.serve({"/": "<img src=a.png>", "/a.png": picture(colour=colour)})
        result = project.run([site.url()], images={"include": True}, destination=APPEND)
    stored = [result.report.dataset.read_image(images[0]["path"]) for images in result.column("images")]
    assert stored == [picture(colour="red"), picture(colour="blue")]


@only_parquet
def test_answers_read_in_the_main_process_and_in_a_worker_give_the_same_columns(appending):
    small, large = (appending([{"v": 1.5, "text": "x" * size}]) for size in (1, 5000))
    assert (large.column("v"), large.report.columns) == ([1.5, 1.5], small.report.columns)


def test_packages_widen_on_s3(project, site, bucket):
    destination = APPEND | {"path": f"s3://{bucket.name}/quotes", "connection": "lake"}
    for value in (1, 1.5):
        site["/"] = json_reply([{"v": value}])
        report = run(project.node([site.url()], output={"format": "json"}, destination=destination))
    assert report.dataset.to_arrow()["v"].to_pylist() == [1, 1.5]
