"""A real API behind a proxy that spoils one of its answers."""

import sqlite3
import subprocess
from contextlib import closing

import httpx
import pytest

from tests.support.programs import SCRIPTS, free_port, running
from tests.support.shop import FAULTS
from tests.support.site import Reply
from webscraper_node import RefusedError, open_dataset, run

ROWS = 1497
TABLE = "/shop/teas.json?_size=200&_shape="
QUERY = "/shop.json?_shape=objects&sql=select+*+from+teas+limit+200+offset+{page}"
NODES = {
    "cursor": (TABLE + "objects", "rows", {"method": "cursor", "json_path": "next", "parameter": "_next"}),
    "next URL": (TABLE + "objects", "rows", {"method": "next_link", "json_path": "next_url"}),
    "Link header": (TABLE + "array", None, {"method": "next_link"}),
    "offset": (QUERY, "rows", {"method": "step", "start": 0, "step": 200}),
}
SPOILERS = {
    name: FAULTS[name] for name in ("throttled", "unknown note", "graphql error", "maintenance", "blank")
} | {
    "404": lambda reply: Reply(status=404),
    "first page": None,
}


@pytest.fixture(scope="module")
def datasette(tmp_path_factory):
    path, port = tmp_path_factory.mktemp("datasette") / "shop.db", free_port()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE teas (id INTEGER PRIMARY KEY, name TEXT, price REAL)")
        db.executemany("INSERT INTO teas VALUES (?, ?, ?)", [(n, f"tea {n}", n / 4) for n in range(ROWS)])
    command = [SCRIPTS / "datasette", "-i", path, "-p", port, "--setting", "suggest_facets", "off"]
    with (
        running(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        httpx.Client(base_url=f"http://127.0.0.1:{port}") as client,
    ):
        yield client


def proxy(site, datasette, spoil=None):
    """The fifth page is spoilt. Without `spoil`, none is; with "first page", the first comes in its place."""
    answers = []

    def forward(request):
        real = datasette.get(request.path, headers={"Host": site.host})
        answers.append(
            Reply(
                real.text, real.status_code, real.headers["content-type"], {"Link": real.headers.get("link")}
            )
        )
        if spoil and len(answers) == 5:
            return answers[0] if spoil == "first page" else SPOILERS[spoil](answers[-1])
        return answers[-1]

    site.fallback, site["/robots.txt"] = forward, ""


@pytest.mark.parametrize("paging", NODES)
def test_no_spoilt_page_is_taken_for_the_end(project, site, datasette, paging):
    path, rows, settings = NODES[paging]
    node = project.node(
        [site.url(path)], source={"paging": settings}, output={"format": "json", "rows": rows}
    )
    proxy(site, datasette)
    assert run(node).warnings() == []
    for spoil in SPOILERS:
        proxy(site, datasette, spoil)
        with pytest.raises(RefusedError, match="paging_failed"):
            run(node)
    assert open_dataset(node).to_arrow()["id"].to_pylist() == list(range(ROWS))


def test_the_total_catches_a_lost_link_header_on_a_first_run(project, site, datasette):
    def without_links(request):
        return Reply(datasette.get(request.path).text, content_type="application/json")

    site.fallback, site["/robots.txt"] = without_links, ""
    source = {"paging": {"method": "next_link", "total": "filtered_table_rows_count"}}
    with pytest.raises(RefusedError, match="gave 200 rows, but the site says that there are 1,497"):
        run(
            project.node(
                [site.url(TABLE + "objects")], source=source, output={"format": "json", "rows": "rows"}
            )
        )
