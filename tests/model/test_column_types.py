import pytest
from hypothesis import given
from hypothesis import strategies as st

from webscraper_node.model.column_types import (
    SCALAR_KINDS,
    ColumnType,
    list_of,
    map_of,
    parse_type,
    struct_of,
)

TYPES = st.recursive(
    st.sampled_from(SCALAR_KINDS).map(ColumnType),
    lambda inner: (
        inner.map(list_of)
        | inner.map(map_of)
        | st.dictionaries(st.text(max_size=4), inner, min_size=1, max_size=3).map(struct_of)
    ),
    max_leaves=5,
)


@given(TYPES)
def test_a_type_is_read_back_from_its_spelling(type_):
    assert parse_type(str(type_)) == type_


@pytest.mark.parametrize(
    "text",
    [
        "",
        "list",
        "list<date",
        "date>",
        "map<date, date>",
        "struct<a: date, a: string>",
        "list<" * 99 + "date" + ">" * 99,
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_a_type_is_refused_with_the_types(text):
    with pytest.raises(ValueError, match="is not a type; use string"):
        parse_type(text)
