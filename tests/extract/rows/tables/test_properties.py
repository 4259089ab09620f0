import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from tests.support.tables import SEVERAL, extract, grid, table
from webscraper_node.model.values import Extraction, Problem
from webscraper_node.text.criteria import TERMS, parse_criteria

VALUES = [
    None,
    None,
    "tea",
    "green tea",
    "a, b",
    "x;y",
    'a "b"',
    "two\nlines",
    "7",
    "12.5",
    "1,5",
    "2026-01-02",
    "N/A",
]
NAMES = ["name", "unit price", "day", "size (g)", "note", "code"]
TITLES = [[], [["Prices"]], [["Price list, autumn"], []], [["Shop report"], ["Exported:", "2026-01-02"], []]]


@st.composite
def clean_tables(draw):
    width = draw(st.integers(2, len(NAMES)))
    row = st.lists(st.sampled_from(VALUES), min_size=width, max_size=width).filter(any)
    return [NAMES[:width], *draw(st.lists(row, min_size=1, max_size=6))]


@given(clean_tables(), st.sampled_from(",;\t|"), st.sampled_from(TITLES), st.booleans(), st.integers(0, 9))
def test_titles_separators_and_empty_rows_do_not_change_the_rows(clean, separator, titles, is_padded, gap):
    rows = [*titles, *clean]
    rows.insert(max(gap, len(titles) + 1), [])
    padded = [row + [None] * (len(clean[0]) - len(row)) * is_padded for row in rows]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(padded)
    assert grid(text.getvalue()) == clean


@given(
    st.lists(
        st.sampled_from([*',,;\t|"\n\n\r :', "a", "b c", "1", "1,5", "  ", "sep=", "\ufeff"]), max_size=25
    )
)
def test_any_text_gives_rows_or_a_reason(pieces):
    assert isinstance(extract("".join(pieces)), Extraction | Problem)


CELLS = [
    "",
    " a  b ",
    "<a href=1>a</a><a href=2>b</a>",
    "<b>1</b>",
    "1<br>2",
    "<img alt=x>",
    "<p>a<p>b",
    "<!--x-->",
]


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from(["<td>", "<th>"]), st.sampled_from(CELLS)), max_size=3), max_size=4
    )
)
def test_a_table_without_spans_is_read_the_same_by_the_quick_way(cells):
    quick = table(*("".join(map("".join, row)) for row in cells))
    slow = quick.replace("<td>", "<td colspan=1>").replace("<th>", "<th colspan=1>")
    assert grid(quick, "header_rows=1") == grid(slow, "header_rows=1")


PIECES = [
    *"=&\"'([{*+?\\,:#0 \0\ud800²",
    "&&",
    "Year",
    "1",
    "9" * 30,
    "(?i)",
    "(?a)(?u)",
    "a{99999999999}",
    ":has(",
]


@given(st.lists(st.tuples(st.sampled_from(TERMS), st.lists(st.sampled_from(PIECES), max_size=4)), max_size=2))
def test_any_criteria_are_refused_or_can_be_applied(terms):
    criteria = "&&".join(f"{name}={''.join(value)}" for name, value in terms)
    try:
        parse_criteria(criteria)
    except ValueError as error:
        assert re.search(r"is not a|is not valid|more than once", str(error))
    else:
        assert isinstance(extract(SEVERAL, criteria), Extraction | Problem)
