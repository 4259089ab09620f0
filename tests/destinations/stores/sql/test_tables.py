from uuid import uuid4

import pytest

from tests.support.databases import TABLE
from tests.support.site import Reply, json_reply, picture
from webscraper_node import ConfigError, RunError

MERGE = {"mode": "merge", "key": "id"}


def test_a_symbol_added_to_the_portfolio_is_in_the_next_package(project, site, postgres):
    site.fallback = lambda request: json_reply({"symbol": request.path.split("/")[-1], "price": 1.5})
    postgres(
        "CREATE TABLE portfolio (stock_symbol text)",
        "INSERT INTO portfolio VALUES ('MMM'), ('AXP'), ('AAPL'), ('BA'), ('CAT')",
    )
    parameters = {"connection": "warehouse", "query": "SELECT stock_symbol FROM portfolio"}
    node = {
        "method": "template",
        "source": {"url": site.url("/quote/{stock_symbol}"), "parameters": parameters},
        "output": {"format": "payload"},
        "destination": {"table": TABLE, "mode": "append"},
    }
    first = project.run(**node).report
    postgres("INSERT INTO portfolio VALUES ('KO')")
    second = project.run(**node).report
    assert postgres(
        "SELECT _package_id, count(*) FROM quotes WHERE payload::jsonb->>'symbol' = stock_symbol GROUP BY 1 ORDER BY 1"
    ) == [(first.run_id, 5), (second.run_id, 6)]
    assert not (project.output / "data").exists()


def test_pages_read_back_from_a_table_as_from_a_file(project, site, warehouse):
    urls = site.serve({"/": "<title>T</title><h1>é 😀</h1><p>a\\b\t'c'<img src=i.png>", "/empty": ""})
    site["/i.png"] = picture()
    node = {"output": {"format": "tags_json"}, "images": {"include": True}}
    datasets = [project.run(urls, **node, destination=each).report.dataset for each in ({}, {"table": TABLE})]
    file, table = datasets
    assert table.columns == file.columns
    (record, _) = table.to_arrow().to_pylist(maps_as_pydicts="strict")
    assert (record["content"]["h1"], record["content"]["p"]) == (["é 😀"], ["a\\b 'c'"])
    assert table.read_image(record["images"][0]["path"]) == picture()


def test_replace_keeps_indexes_and_views_also_when_a_type_widens(into_table, warehouse):
    into_table([{"id": 1, "price": 1}, {"id": 2, "price": 2}])
    warehouse(
        "CREATE UNIQUE INDEX by_id ON quotes (id)", "CREATE VIEW prices AS SELECT id, price FROM quotes"
    )
    into_table([{"id": 1, "price": 12.75, "new": "x"}])
    assert warehouse("SELECT * FROM prices") == [(1, 12.75)]
    with pytest.raises(RunError, match=r"(?i)unique|duplicate"):
        into_table([{"id": 3, "price": "text", "newer": 1}] * 2)
    assert warehouse("SELECT id, price, new FROM quotes") == [(1, 12.75, "x")]
    assert into_table([{"id": 4, "price": 5}]).column("price") == [5]


def test_grants_and_stacked_views_survive_a_widening(into_table, postgres):
    into_table([{"price": 1}])
    reader = f"reader_{uuid4().hex}"
    postgres(
        f"CREATE ROLE {reader}",
        "CREATE VIEW a WITH (security_barrier) AS SELECT price FROM quotes WHERE _url LIKE '%'",
        'CREATE MATERIALIZED VIEW "B b" AS SELECT sum(price) FROM a; CREATE INDEX by_sum ON "B b" (sum)',
        f"GRANT SELECT ON quotes, a TO {reader}; GRANT SELECT (sum) ON \"B b\" TO PUBLIC; COMMENT ON VIEW a IS 'it''s'",
        f"ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO {reader}",
    )
    facts = (
        "SELECT relname, relacl::text, reloptions, obj_description(oid, 'pg_class') FROM pg_class "
        "WHERE relname IN ('quotes', 'a', 'by_sum') ORDER BY 1"
    )
    before = postgres(facts)
    into_table([{"price": 1.5}], mode="append")
    assert postgres(facts) == before
    assert postgres(f"SET ROLE {reader}", "SELECT price FROM a") == [(1,), (1.5,)]
    assert postgres(f"SET ROLE {reader}", 'SELECT sum FROM "B b"') == [(1,)]


def test_odd_names_and_nul_do_not_break_a_load(into_table, warehouse):
    names = ['a"; DROP TABLE x; --', "50% :b ? %s", "select", "xmin", "é" * 40 + "1", "é" * 40 + "2", "Price"]
    row = dict.fromkeys(names, "a\0b") | {"nest": {"k": "\0 \\u0000"}}
    into_table([row], mode="append", table=TABLE | {"name": '"My ; Quotes"'})
    result = into_table([row, {"price": "p"}], mode="append", table=TABLE | {"name": '"My ; Quotes"'})
    nul = "\ufffd" if warehouse.kind == "postgresql" else "\0"
    assert [result.column(name) for name in names[:-1]] == [[f"a{nul}b", f"a{nul}b", None]] * 6
    assert result.column("nest")[0] == {"k": f"{nul} \\u0000"}
    assert any("NUL" in line for line in result.report.warnings()) == (warehouse.kind == "postgresql")


def test_a_column_respelled_in_another_letter_case_keeps_its_place(into_table, warehouse):
    into_table([{"SKU": "a"}], mode="append")
    for value in "bc":
        result = into_table([{"sku": value}], mode="append")
    assert warehouse('SELECT "SKU" FROM quotes ORDER BY 1') == [("a",), ("b",), ("c",)]
    assert (result.column("sku"), "SKU" in result.report.columns) == (["a", "b", "c"], False)


def test_a_payload_with_an_escaped_nul_can_be_cast_to_jsonb(project, site, postgres):
    project.run(
        site.serve({"/": json_reply({"k": "a\0"})}),
        output={"format": "payload"},
        destination={"table": TABLE},
    )
    assert postgres("SELECT payload::jsonb->>'k' FROM quotes") == [("a\ufffd",)]


def test_a_table_that_the_user_made_keeps_its_types_and_defaults(into_table, warehouse):
    warehouse(
        "CREATE TABLE quotes (price NUMERIC(10, 2), symbol VARCHAR(8), n INTEGER, note TEXT DEFAULT 'mine')"
    )
    for _ in range(2):
        into_table([{"Price": 1.25, "symbol": 7, "n": 1}], mode="append", table=TABLE | {"name": "Quotes"})
    into_table([{"Price": 2, "n": 1.5}], mode="append", table=TABLE | {"name": "Quotes"})
    assert warehouse("SELECT price, symbol, n, note FROM quotes") == [
        *[(1.25, "7", 1, "mine")] * 2,
        (2, None, 1.5, "mine"),
    ]


def test_a_table_that_cannot_be_used_is_refused_before_any_request(into_table, site, warehouse):
    warehouse("CREATE TABLE quotes (symbol TEXT)", "INSERT INTO quotes VALUES ('MMM')")
    with pytest.raises(ConfigError, match="has rows that no node wrote"):
        into_table([{"symbol": "BA"}])
    with pytest.raises(RunError, match="nowhere"):
        into_table([{"symbol": "BA"}], table=TABLE | {"name": "nowhere.other"})
    assert (site.requests, warehouse("SELECT * FROM quotes")) == ([], [("MMM",)])


def test_merge_inserts_updates_and_removes_and_leaves_the_users_columns(into_table, warehouse):
    into_table([{"id": 1, "v": "same"}, {"id": 2, "v": "old"}, {"id": 3, "v": "gone"}], **MERGE)
    warehouse("ALTER TABLE quotes ADD COLUMN embedding TEXT", "UPDATE quotes SET embedding = 'of ' || v")
    into_table([{"id": 4, "v": "new"}, {"id": 2, "v": "edited"}, {"id": 1, "v": "same"}], **MERGE)
    query = "SELECT id, v, embedding, _change FROM quotes ORDER BY id"
    merged = [
        (1, "same", "of same", "unchanged"),
        (2, "edited", "of old", "changed"),
        (4, "new", None, "new"),
    ]
    assert warehouse(query) == merged
    for rows, message in (
        ([{"id": 1, "v": "a"}, {"id": 1, "v": "b"}], "2 of the records have id = 1"),
        ([{"id": None, "v": "a"}], "1 of the records has id = None"),
        ([{"v": "a"}], "there is no column id; use some of v"),
    ):
        with pytest.raises(RunError, match=message):
            into_table(rows, **MERGE)
    assert warehouse(query) == merged


def test_merge_keeps_a_page_that_failed_and_removes_one_that_is_gone(project, site, sqlite):
    urls = site.serve({"/a": "a", "/b": "b", "/c": "c"})
    destination = {"table": TABLE, "mode": "merge", "key": "url"}
    project.run(urls, destination=destination)
    site.serve({"/b": Reply(status=500), "/c": Reply(status=404)})
    project.run(urls, destination=destination)
    assert sqlite("SELECT content, _change FROM quotes ORDER BY url") == [("a", "unchanged"), ("b", "stale")]


def test_another_node_reads_its_urls_from_the_table(project, site, duck, into_table):
    into_table([{"link": site.serve({"/detail": "detail"})[0]}])
    result = project.run(
        {"node": "pages", "column": "link"}, name="details", http={"allow_private_hosts": True}
    )
    assert result.column("content") == ["detail"]


@pytest.mark.parametrize(
    ("destination", "message"),
    [
        ({"mode": "merge", "key": "id"}, "merge is for a SQL table"),
        ({"mode": "merge", "table": TABLE}, "destination.key: is missing"),
        ({"table": TABLE | {"name": "a; DROP"}}, "destination.table.name"),
    ],
)
def test_a_mistake_is_named(project, site, destination, message):
    with pytest.raises(ConfigError, match=message):
        project.node([site.url()], destination=destination)
