from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.site import Reply, json_reply


def test_json_rows_are_typed_and_nested_over_all_responses(project, site):
    first = {
        "id": 1,
        "zip": "00730",
        "at": "2026-01-02T03:04:05Z",
        "tags": [],
        "size": {"w": 1},
        "_url": "own",
    }
    second = {"id": 2.5, "tags": ["a"], "size": {"h": 2}, "late": True}
    urls = site.serve(
        {"/a": json_reply({"data": {"items": [first]}}), "/b": json_reply({"data": {"items": [second]}})}
    )
    result = project.run(urls, output={"format": "json", "rows": "data.items"})
    assert [list(record.values())[:7] for record in result.records] == [
        [1, "00730", datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC), [], {"w": 1, "h": None}, "own", None],
        [2.5, None, None, ["a"], {"w": None, "h": 2}, None, True],
    ]


@pytest.mark.parametrize("format_", ["parquet", "jsonl", "csv"])
@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("[1, 2]", [1, 2]),
        ('{"value": 1}\n{"value": 2}\n', [1, 2]),
        ('{"value": 12345678901234567.89}', [Decimal("12345678901234567.89")]),
        (r'{"value": "cut \ud83d \\ud83d \ud83d\ude00 \u0000"}', ["cut \ufffd \\ud83d 😀 \0"]),
    ],
)
def test_other_shapes_of_json(project, site, body, values, format_):
    result = project.run(site.serve({"/": body}), output={"format": "json"}, destination={"format": format_})
    assert result.column("value") == values


@pytest.mark.parametrize(
    ("body", "reason", "detail"),
    [
        ("<html>Log in</html>", "bad_json", "not JSON"),
        ("[" * 100_000, "bad_json", "nested"),
        ('{"list": 1}', "no_rows", "keys are list"),
    ],
    ids=range(3),
)
def test_an_answer_without_rows_is_explained(project, site, body, reason, detail):
    (line,) = project.run(site.serve({"/": body}), output={"format": "json", "rows": "items"}).ledger
    assert (line["reason"], detail in line["detail"]) == (reason, True)


def test_a_payload_is_the_body_as_text(project, site):
    site["/"] = Reply('{"a":  "é"}\r\n'.encode("latin-1"), content_type="application/json; charset=latin1")
    (record,) = project.run([site.url()], output={"format": "payload"}).records
    assert record | {"fetched_at": None} == {
        **{"url": site.url(), "status": 200, "content_type": "application/json"},
        **{"fetched_at": None, "payload": '{"a":  "é"}\r\n'},
    }


def test_long_columns_of_texts_come_back_as_they_were(project, site):
    rows = [{"a": f"text {n}", "b": f"with\0nul {n}", "c": f"some {n}" if n else None} for n in range(100)]
    records = project.run(site.serve({"/": json_reply(rows)}), output={"format": "json"}).records
    assert [{name: record[name] for name in "abc"} for record in records] == rows
