"""Whole runs on a file that is just large enough to travel in Arrow."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pyarrow.parquet as pq
import pytest

from tests.support.site import Reply, with_etag
from webscraper_node import RefusedError, open_dataset, run
from webscraper_node.engine.tables import list_tables
from webscraper_node.model import compact
from webscraper_node.model.compact import LARGE_BYTES

SECRET = "k3y-0f-the-sh0p-9471"
TABLE = {"format": "table"}
ROWS = [
    {"id": n, "day": date(2026, 1, 1 + n % 28), "price": n / 4 if n % 3 else None, "text": f"{'é' * 600} {n}"}
    for n in range(LARGE_BYTES // 1200)
]
CSV = "id,day,price,text\n" + "".join(f"{r['id']},{r['day']},{r['price'] or ''},{r['text']}\n" for r in ROWS)


def own(records):
    return [{name: record[name] for name in ROWS[0]} for record in records]


def csv_reply(text):
    return Reply(text.encode(), content_type="text/csv")


@pytest.mark.parametrize(
    "destination", [{"format": "parquet"}, {"format": "jsonl", "mode": "append"}, {"format": "csv"}]
)
def test_a_large_csv_beside_a_small_one_reaches_each_format(project, site, destination):
    urls = site.serve({"/small": csv_reply("id,size\n-1,S\n"), "/large": csv_reply(f"Sales\n\n{CSV}")})
    small, *records = project.run(urls, output=TABLE, destination=destination).records
    assert (small["id"], small["size"], records[0]["size"]) == (-1, "S", None)
    assert own(records) == ROWS
    assert [record["_row"] for record in records] == list(range(len(ROWS)))


def test_texts_that_repeat_are_plain_texts_in_parquet(project, site):
    teas = ["green", None, "white"] * 700
    large = "tea,text\n" + "".join(f"{tea or ''},{'x' * 1000}\n" for tea in teas)
    urls = site.serve({"/large": csv_reply(large), "/small": csv_reply("text,size\ny,S\n")})
    run(project.node(urls, output=TABLE))
    (path,) = project.folder.rglob("*.parquet")
    table = pq.read_table(path)
    assert {str(table.field(name).type) for name in ("tea", "text", "size", "_url")} == {"string"}
    assert table["tea"].to_pylist() == [*teas, None]
    assert table["_url"].to_pylist() == [urls[0]] * len(teas) + urls[1:]


def test_a_large_file_is_not_downloaded_again_when_its_run_is_accepted(project, site):
    node = project.node(site.serve({"/": csv_reply(CSV)}), output=TABLE, expect={"min_records": 10**6})
    with pytest.raises(RefusedError):
        run(node)
    site["/"] = Reply(status=404)
    run(node, accept=True)
    assert own(open_dataset(node).to_arrow().to_pylist()) == ROWS


def test_many_small_pages_give_the_same_when_they_are_typed_in_arrow(project, site, monkeypatch):
    def page(n):
        row = f"{n},2026-01-{n:02},{n}.50,3.{n},{'x' * (n % 2)},2026-01-01T10:{n:02}Z"
        return csv_reply(f"id,day,price,version,{'note' if n < 9 else 'remark'},at\n" + f"{row}\n" * 3)

    def published():
        (path,) = project.folder.rglob("*.parquet")
        return pq.read_table(path).drop_columns("_fetched_at")

    node = project.node(site.serve({f"/{n}": page(n) for n in range(1, 12)}), output=TABLE)
    report, in_lists = run(node), published()
    monkeypatch.setattr(compact, "LARGE_CELLS", 0)
    assert run(node).fill_rates == report.fill_rates
    assert published() == in_lists
    assert in_lists["price"][0].as_py() == 1.5


def test_large_json_reaches_a_table(project, site):
    site["/"] = Reply(json.dumps({"items": ROWS}, default=str).encode(), content_type="application/json")
    connection = {"db": {"type": "sql", "url": f"sqlite:///{project.folder / 'shop.db'}"}}
    (project.folder / "connections.yaml").write_text(json.dumps(connection))
    destination = {"table": {"connection": "db", "name": "sales"}}
    run(project.node([site.url()], output={"format": "json", "rows": "items"}, destination=destination))
    with closing(sqlite3.connect(project.folder / "shop.db")) as database:
        stored = database.execute("SELECT id, day, price FROM sales ORDER BY id").fetchall()
    assert stored == [(row["id"], str(row["day"]), row["price"]) for row in ROWS]


def test_a_large_file_is_saved_for_the_next_run_without_its_secret(project, site, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    text = CSV.replace(" 0\n", f" {SECRET}\n", 1) + f"Source: {SECRET}\n"
    site[f"/?key={SECRET}"] = with_etag(text)
    settings = {"urls": [site.url("/?key=${KEY}")], "output": TABLE, "incremental": True}
    first, second = project.run(**settings), project.run(**settings)
    assert own(first.records) == own(second.records) == [ROWS[0] | {"text": "é" * 600 + " ${KEY}"}, *ROWS[1:]]
    assert {record["_change"] for record in second.records} == {"unchanged"}
    assert not any(
        SECRET.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file()
    )
    (listed,) = list_tables(project.node(**settings), first_rows=1).tables
    assert listed.row_count == len(ROWS)
    assert "${KEY}" in repr(listed) and SECRET not in repr(listed)
