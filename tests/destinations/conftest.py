from dataclasses import dataclass

import pytest

from tests.support.databases import TABLE
from tests.support.site import Reply, json_reply


@dataclass
class Api:
    """Each call serves some rows as JSON, and runs a node that stores them."""

    project: object
    site: object
    destination: dict

    def __call__(self, rows, columns=None, **destination):
        self.site["/"] = (
            Reply(rows, content_type="application/json") if isinstance(rows, str) else json_reply(rows)
        )
        return self.project.run(
            [self.site.url()],
            output={"format": "json"},
            columns=columns or {},
            destination=self.destination | destination,
        )


@pytest.fixture
def into_table(project, site):
    return Api(project, site, {"table": TABLE})


@pytest.fixture(params=["parquet", "jsonl", "csv", "sqlite", "duckdb", "postgresql"])
def appending(project, site, request):
    if request.param in ("parquet", "jsonl", "csv"):
        return Api(project, site, {"mode": "append", "format": request.param})
    request.getfixturevalue({"postgresql": "postgres", "duckdb": "duck"}.get(request.param, request.param))
    return Api(project, site, {"mode": "append", "table": TABLE})
