import pytest

from tests.support.site import Reply
from tests.support.tables import SEVERAL, grid, table, xlsx
from webscraper_node import RunError
from webscraper_node.engine.tables import list_tables


def test_each_table_is_listed_with_criteria_that_pick_it(project, site):
    page = (
        SEVERAL
        + table("<th>Year", "<td>5", attributes="id=years")
        + table("<th>Year", "<td>6", attributes="id=t17")
        + table("<th>Q3 2026<th>a && b<th>Month<th>Year", "<td>7<td>x<td>May<td>1")
    )
    urls = site.serve({"/": page, "/other": ""})
    found = list_tables(project.node(urls, http={"headers": {"X-Key": "k"}}, images={"include": True}))
    assert (found.url, site.paths, site.requests[-1].headers["X-Key"]) == (urls[0], ["/"], "k")
    assert [each.criteria for each in found.tables] == [
        "columnname=Earnings Est",
        "caption=Sales outlook",
        "columnname=Revenue Est && columnname=Month",
        "tableindex=4",
        "selector=table#years",
        "tableindex=6",
        "columnname=Month && columnname=Year",
    ]
    for each in found.tables:
        assert grid(page, each.criteria) == [list(each.columns), *each.first_rows]


def test_a_sheet_is_listed_with_its_size_and_types(project, site):
    book = xlsx(first=[["a"], [1]], second=[["n", "price"], *([n, "$1.50"] for n in range(9))])
    second = list_tables(project.node(site.serve({"/": book})), first_rows=1).tables[1]
    assert (second.criteria, second.row_count, second.first_rows) == ("sheet=second", 9, [["0", "$1.50"]])
    assert (list(map(str, second.columns.values())), list(second.notes)) == (["integer", "string"], ["price"])


def test_a_page_without_tables_lists_none_and_one_that_fails_says_why(project, site):
    assert list_tables(project.node(site.serve({"/": "<p>Hello"}))).tables == []
    with pytest.raises(RunError, match="403"):
        list_tables(project.node(site.serve({"/": Reply(status=403)})))
