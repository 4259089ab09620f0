"""Pages that overlap, repeat or leave gaps, and lists that only look so."""

import random
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.site import json_reply
from webscraper_node import RefusedError, run

ROWS = [{"id": n} for n in range(250)]
WITHOUT_IDS = [{"n": n} for n in range(250)]
COUNTS = pytest.mark.parametrize("total", [None, "total"])


@pytest.fixture
def read(project, site):
    def read_pages(page_at, facts=None, paths=("/",), explode=None, **paging):
        def answer(request):
            at = int(dict(parse_qsl(urlsplit(request.path).query))["at"])
            return json_reply({"items": page_at(at)} | (facts or {}))

        site["/"] = answer
        source = {"paging": {"method": "step", "start": 0, "step": 100} | paging}
        urls = [site.url(path + "?at={page}") for path in paths]
        output = {"format": "json", "rows": "items", "explode": explode}
        report = run(project.node(urls, source=source, output=output))
        table = report.dataset.to_arrow()
        return table.select([n for n in table.column_names if n[0] != "_"]).to_pylist(), report.warnings()

    return read_pages


def pages_of(rows, size=100):
    return lambda at: rows[at : at + size]


def changing(page_at, name="seen"):
    clock = count()
    return lambda at: [row | {name: next(clock)} for row in page_at(at)]


@pytest.mark.parametrize("rows", [ROWS, WITHOUT_IDS, [{"n": n // 2} for n in range(250)]], ids=range(3))
@pytest.mark.parametrize("step", [30, 50, 96])
@pytest.mark.parametrize("facts", [{}, {"total": 250}])
def test_a_step_below_the_page_size_gives_each_row_once(read, rows, step, facts):
    assert read(pages_of(rows), facts, step=step) == (rows, [])


@COUNTS
def test_exploded_rows_that_overlap_are_kept_once_too(read, total):
    orders = [{"id": n, "lines": [{"n": line} for line in range(1 + n % 3)]} for n in range(250)]
    rows, warnings = read(pages_of(orders), {"total": 250}, explode="lines", step=50, total=total)
    assert (rows, warnings) == ([{"id": n, "lines_n": k} for n in range(250) for k in range(1 + n % 3)], [])


def test_an_offset_that_counts_by_one_gives_each_row_once(read):
    assert read(pages_of(ROWS[:20], 8), step=1)[0] == ROWS[:20]


@COUNTS
@pytest.mark.parametrize("size", [201, 250, 299])
def test_a_last_page_that_is_moved_back_gives_each_row_once(read, total, size):
    rows = [{"n": n} for n in range(size)]
    assert read(lambda at: rows[min(at, size - 100) :][:100], {"total": size}, total=total) == (rows, [])


def test_an_overlap_that_nothing_explains_is_a_warning(read):
    rows, (warning,) = read(lambda at: ROWS[min(at, 150) :][:100])
    assert rows == ROWS
    assert "50 rows came again on the next page (kept once)" in warning


def test_rows_whose_values_change_are_known_by_their_ids(read):
    rows, warnings = read(changing(pages_of(ROWS)), step=50)
    assert ([row["id"] for row in rows], warnings) == (list(range(250)), [])


def test_more_rows_than_the_site_counts_are_a_warning(read):
    _, (warning,) = read(changing(pages_of(WITHOUT_IDS)), {"total": 250}, step=50)
    assert "gave 450 rows, but the site counts 250" in warning


@COUNTS
@pytest.mark.parametrize("rows", [ROWS, WITHOUT_IDS], ids=range(2))
def test_a_page_that_slips_back_hides_rows_and_fails(read, total, rows):
    with pytest.raises(RefusedError, match=r"5 rows came twice, .* only 245 of the site's 250 .* sorted"):
        read(lambda at: rows[95:195] if at == 100 else rows[at : at + 100], {"total": 250}, total=total)


def shuffled(rows):
    return lambda at: random.Random(at).sample(rows, len(rows))[at : at + 100]


@COUNTS
def test_an_order_that_changes_with_each_request_fails(read, total):
    with pytest.raises(RefusedError, match="rows came twice"):
        read(shuffled(ROWS), {"total": 250}, total=total)


@pytest.mark.parametrize(("rows", "facts"), [(ROWS, {}), (WITHOUT_IDS, {"total": 250})], ids=range(2))
def test_without_ids_or_a_count_it_is_a_warning(read, rows, facts):
    found, (warning,) = read(shuffled(rows), facts)
    assert (len(found), "(kept twice)" in warning) == (250, True)


@pytest.mark.parametrize("name", ["id", "n"])
@pytest.mark.parametrize(
    "values",
    [
        [n % 7 for n in range(250)],
        [n % 70 for n in range(250)],
        [(n + 1) // 2 for n in range(250)],
        [n // 90 for n in range(250)],
        random.Random(1).choices(range(2000), k=250),
    ],
    ids=range(5),
)
@pytest.mark.parametrize(("facts", "total"), [({}, None), ({"total": 250}, "total")])
def test_equal_rows_of_the_list_itself_are_kept(read, name, values, facts, total):
    rows = [{name: value} for value in values]
    assert read(pages_of(rows), facts, total=total) == (rows, [])


@COUNTS
def test_one_pair_of_equal_rows_on_two_pages_is_kept(read, total):
    rows = [*ROWS[:100], *ROWS[99:249]]
    assert read(pages_of(rows), {"total": 250}, total=total)[0] == rows


def test_an_id_that_comes_again_with_other_values_is_no_repeat(read):
    rows = [{"id": n % 100, "day": n // 100} for n in range(250)]
    assert read(pages_of(rows), {"total": 250}) == (rows, [])


@pytest.mark.parametrize(
    ("facts", "total"), [({"total": 250}, None), ({"all": 250}, "all"), ({"has_more": True}, None)]
)
def test_an_ignored_offset_fails_if_the_site_says_that_it_has_more(read, facts, total):
    with pytest.raises(RefusedError, match=r"repeats page 1.* ignores \{page\}"):
        read(lambda at: ROWS[:100], facts, total=total)


@pytest.mark.parametrize(("size", "step"), [(100, 100), (20, 100), (24, 1)])
def test_otherwise_it_is_a_warning_in_every_run(read, size, step):
    for _ in range(2):
        rows, (warning,) = read(lambda at: ROWS[:size], step=step)
        assert (rows, "may ignore {page}" in warning) == (ROWS[:size], True)


@pytest.mark.parametrize(("size", "facts"), [(37, {}), (100, {"total": 100}), (100, {"has_more": False})])
def test_a_list_that_shows_that_it_has_one_page_may_repeat_it(read, size, facts):
    assert read(lambda at: ROWS[:size], facts) == (ROWS[:size], [])


def test_so_may_one_whose_host_has_longer_lists(read, site):
    site["/short"] = json_reply({"items": ROWS[:100]})
    assert read(pages_of(ROWS), paths=("/", "/short")) == (ROWS + ROWS[:100], [])


@pytest.mark.parametrize(
    ("length", "sizes", "step"),
    [(250, [100, 50, 50], 50), (180, [100, 50], 50), (250, [100, 73, 50], 73), (250, [61, 88, 50], 61)],
)
def test_a_short_page_that_leaves_a_gap_fails(read, length, sizes, step):
    with pytest.raises(RefusedError, match=f"set source.paging.step to {step}"):
        read(lambda at: ROWS[:length][at:][: [*sizes, 50][min(at // 100, len(sizes))]])


def test_the_step_that_it_names_gives_all_rows(read):
    assert read(lambda at: ROWS[at : at + (50 if at else 100)], step=50) == (ROWS, [])


@pytest.mark.parametrize("past_the_end", [ROWS[:100], ROWS[200:], ROWS[150:]], ids=range(3))
def test_a_short_last_page_leaves_no_gap_whatever_follows_it(read, past_the_end):
    assert read(lambda at: ROWS[at : at + 100] or past_the_end)[0] == ROWS


@pytest.mark.parametrize("name", ["id", "n"])
def test_hidden_rows_leave_no_gap_and_cost_few_requests(read, site, name):
    def page_at(at):
        return [{name: n} for n in range(at, min(at + 100, 1000)) if n % 37]

    rows, warnings = read(changing(page_at))
    assert ([row[name] for row in rows], warnings) == ([n for n in range(1000) if n % 37], [])
    assert len(site.paths) <= 14
