from contextlib import closing

from webscraper_node.engine.finish.batching import Batcher, Spool
from webscraper_node.model.column_types import INTEGER
from webscraper_node.model.records import ByColumn, packed, records_of
from webscraper_node.model.values import ResponseRecords


def staged(position, chain, records, size=0, **parameters):
    return ResponseRecords(position, chain, f"u{position}", 0, records, parameters, False, size)


def test_rows_and_columns_join_with_gaps_filled_and_rows_numbered_along_a_chain():
    responses = [
        staged(1, 1, [{"a": 1}, {"b": 2}], a="x"),
        staged(2, 1, ByColumn({"c": [3, 4], "a": [5, 6]}), a="x"),
        staged(3, 3, [{"b": 7}], a="y"),
    ]
    ((batch, urls, _),) = Batcher({"_row": INTEGER}, "abc", {"_package_id": "p"}).batches(responses)
    assert batch == {
        "param_a": ["x", "x", "x", "x", "y"],
        "a": [1, None, 5, 6, None],
        "b": [None, 2, None, None, 7],
        "c": [None, None, 3, 4, None],
        "_package_id": ["p"] * 5,
        "_row": [0, 1, 2, 3, 0],
    }
    assert urls == ["u1", "u1", "u2", "u2", "u3"]


def test_large_batches_wait_on_disk_and_can_be_read_twice(tmp_path):
    responses = [staged(n, 1, [{"n": n}], size=5 << 20) for n in range(1, 8)]
    with closing(Spool(tmp_path)) as spool:
        for untyped in Batcher({"_row": INTEGER}, "n", {}).batches(responses):
            spool.add(untyped)
        for _ in range(2):
            assert [len(urls) for _, urls, _ in spool] == [2, 2, 2, 1]
            assert [r for batch, _, _ in spool for r in records_of(batch)] == [
                {"n": n + 1, "_row": n} for n in range(7)
            ]


def test_columns_that_were_packed_read_as_records():
    assert list(packed(ByColumn({"a": [1, 2]}))) == [{"a": 1}, {"a": 2}]
