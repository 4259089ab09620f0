"""Rows in the shapes that APIs give them."""

import gzip
import json

import pytest

from tests.support.site import Reply, json_reply
from webscraper_node.extract.rows.json_shapes import find_rows

ORDERS = [
    {"id": 1, "customer": {"name": "A", "address": {"city": "X"}}, "lines": [{"sku": "t"}, {"sku": "u"}]},
    {"id": 2, "customer": None, "lines": []},
]


@pytest.fixture
def read(project, site):
    """The rows of an answer, or else the cause of its failure."""

    def read(answer, **output):
        site["/"] = answer if isinstance(answer, Reply) else json_reply(answer)
        sample = project.preview(
            [site.url()], output={"format": "json"} | output, http={"max_response_mb": 1}
        )
        rows = [{k: v for k, v in record.items() if not k.startswith("_")} for record in sample.records]
        return rows or f"{sample.ledger[0].reason}: {sample.ledger[0].detail}"

    return read


def test_each_item_is_a_row_and_a_parent_without_items_stays(read):
    customer = {"customer_name": "A", "customer_address_city": "X"}
    assert read({"orders": ORDERS}, rows="orders", explode="lines", flatten=True) == [
        {"id": 1, **customer, "lines_sku": "t"},
        {"id": 1, **customer, "lines_sku": "u"},
        {"id": 2, **dict.fromkeys(customer), "lines_sku": None},
    ]


@pytest.mark.parametrize(
    ("answer", "output", "rows"),
    [
        ([{"id": 1, "tags": ["a", 2]}], {"explode": "tags"}, [(1, "a"), (1, "2")]),
        ([{"id": 1, "line": {"n": 3}}], {"explode": "line"}, [(1, 3)]),
        (
            [{"id": 1, "a": {"edges": [{"node": {"n": 3}}]}}],
            {"explode": "a.edges", "flatten": True},
            [(1, 3)],
        ),
        ({"columns": ["a", "b"], "rows": [[1, 2], [3]], "ms": 4}, {}, [(1, 2), (3, None)]),
        ({"t": {"fields": [{"name": "a"}, {"name": "a"}], "data": [[1, 2]]}}, {"rows": "t.data"}, [(1, 2)]),
        ([["a", "b"], [1, 2]], {"rows": "[1:]", "header": "[0]"}, [(1, 2)]),
        ({"rates": {"EUR": 1, "USD": 2}}, {"rows": "rates.*"}, [("EUR", 1), ("USD", 2)]),
        ({"7": [{"n": 1}, {"n": 2}]}, {"rows": "*", "explode": "value"}, [("7", 1), ("7", 2)]),
        ({"data": [[1, 2]]}, {"rows": "data"}, [([1, 2],)]),
    ],
)
def test_shapes(read, answer, output, rows):
    assert [tuple(row.values()) for row in read(answer, **output)] == rows


def test_a_derived_name_never_takes_the_place_of_the_datas_own(read):
    answer = {"7": {"key": "k", "a": {"b": 1}, "a_b": 2, "c": [{"d": 3}], "c_d": 4}}
    assert read(answer, rows="*", explode="c", flatten=True) == [
        {"key_2": "7", "key": "k", "a_b_2": 1, "a_b": 2, "c_d_2": 3, "c_d": 4}
    ]


@pytest.mark.parametrize(
    "body",
    [
        b'cb([{"a": "(x)"}]);',
        b'jQuery1_2.done (\n[{"a": "(x)"}]\n)\n',
        b"""/**/ typeof cb === 'function' && cb([{"a": "(x)"}]);""",
        gzip.compress(b'{"a": "(x)"}\n', mtime=0),  # the bytes are in the test's id
    ],
)
def test_jsonp_and_gzip_are_unwrapped(read, body):
    assert read(Reply(body, content_type="application/octet-stream")) == [{"a": "(x)"}]


@pytest.mark.parametrize(
    ("answer", "output", "cause"),
    [
        ({"columns": ["a"], "rows": []}, {}, "empty_list"),
        ({"days": []}, {"rows": "days.*"}, "empty_list"),
        ({"error": "slow down"}, {"rows": "*"}, "unexpected_answer"),
        ({"columns": ["a"], "rows": [[1, 2]]}, {}, "bad_json: the rows have 2 values"),
        ([[1]], {"header": "names"}, "bad_json: output.header"),
        ([{"a": "x" * 20_000, "b": [1] * 1000}], {"explode": "b"}, "bad_json: output.explode"),
        ([{"a": {str(n): n}} for n in range(2001)], {"flatten": True}, "bad_json: output.flatten"),
        (Reply(gzip.compress(b" " * 2_000_000)), {}, "too_large"),
        (Reply(gzip.compress(b"[1, 2, 3]")[:-9]), {}, "bad_encoding"),
    ],
)
def test_an_answer_without_rows_says_why(read, answer, output, cause):
    assert read(answer, **output).startswith(cause)


def test_a_list_that_no_row_has_is_a_warning(project, site):
    urls = site.serve({"/": json_reply(ORDERS)})
    (warning,) = project.run(urls, output={"format": "json", "explode": "line"}).report.warnings()
    assert "the keys are id, customer, lines" in warning


def test_gzipped_pages_are_followed_and_their_total_counts_parents(project, site):
    for path, order, following in (("/1", ORDERS[0], "/2"), ("/2", ORDERS[1], None)):
        site[path] = Reply(gzip.compress(json.dumps({"n": 2, "next": following, "rows": [order]}).encode()))
    outcome = project.run(
        [site.url("/1")],
        source={"paging": {"method": "next_link", "json_path": "next", "total": "n"}},
        output={"format": "json", "rows": "rows", "explode": "lines"},
    )
    assert outcome.column("lines_sku") == ["t", "u", None]


def test_the_keys_of_an_object_go_to_one_column():
    rows = find_rows({"a": {"key": "C major"}, "b": {"n": 1}}, "*", None)
    assert rows == [{"key_2": "a", "key": "C major"}, {"key_2": "b", "n": 1}]


BOTH = {"customer_id": "own", "customer": {"id": "nested"}}


@pytest.mark.parametrize("incremental", [False, True])
@pytest.mark.parametrize(
    ("output", "answers", "name"),
    [
        ({"flatten": True}, [{"customer": {"id": "nested"}}, BOTH], "customer_id"),
        ({"flatten": True}, [{"customer": {"id": "nested"}}, {"customer_id": "own"}], "customer_id"),
        ({"explode": "a"}, [{"a": [{"n": "nested"}]}, {"a_n": "own", "a": []}], "a_n"),
        ({"rows": "*"}, [{"nested": {"n": 1}}, {"nested": {"key": "own"}}], "key"),
    ],
)
def test_a_column_means_the_same_in_all_answers(project, site, output, answers, name, incremental):
    urls = site.serve({f"/{at}": json_reply(answer) for at, answer in enumerate(answers)})
    result = project.run(urls, output={"format": "json"} | output, incremental=incremental)
    assert (result.column(name), result.column(f"{name}_2")[0]) == ([None, "own"], "nested")


def test_a_column_means_the_same_in_all_packages(project, site):
    for answer in ({"customer": {"id": "nested"}}, BOTH, {"customer_id": "own"}):
        urls = site.serve({"/": json_reply(answer)})
        result = project.run(urls, output={"format": "json", "flatten": True}, destination={"mode": "append"})
    assert result.column("customer_id") == ["nested", "nested", None]
    assert result.column("customer_id_2") == [None, "own", "own"]


def test_a_graphql_error_fails_the_answer_if_it_is_in_the_rows(read):
    def answer(*path):
        data = {"orders": {"nodes": [{"id": 1, "total": None}]}, "viewer": None}
        return {"data": data, "errors": [{"message": "timed out", "path": path}]}

    assert "timed out" in read(answer("orders", "nodes", 0, "total"), rows="data.orders.nodes")
    assert read(answer("viewer"), rows="data.orders.nodes") == [{"id": 1, "total": None}]
