import json
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webscraper_node import RunError
from webscraper_node.columns.arrow import arrow_batch, arrow_schema
from webscraper_node.columns.convert import Spelling, column_fitter, fitter, to_json
from webscraper_node.columns.schema import Survey
from webscraper_node.config.sections.columns import Column
from webscraper_node.model.column_types import SCALAR_KINDS, ColumnType


def typed(values, strings="text", **pin):
    """The type, the values and the note of one column, surveyed a value at a time and stored in Arrow."""
    survey = Survey({}, {"x": Column(**pin)} if pin else {}, lambda name: strings)
    for value in values:
        survey.add({"x": [value]}, ["page 0"])
    schema = survey.schema()
    batch = schema.typed({"x": list(values)}, [f"page {number}" for number in range(len(values))])
    stored = arrow_batch(batch, arrow_schema(schema.columns))["x"].to_pylist(maps_as_pydicts="strict")
    return str(schema.columns["x"]), stored, schema.notes.get("x")


@pytest.mark.parametrize(
    ("texts", "type_", "values"),
    [
        (["1", "-20", None], "integer", [1, -20, None]),
        (["1.234,50", "12,5"], "float", [1234.5, 12.5]),
        (["1,234.50", "7"], "float", [1234.5, 7]),
        (["1,234", "1,234,567"], "integer", [1234, 1234567]),
        (["1.234", "0.5"], "float", [1.234, 0.5]),
        (["1 234,5", "−2"], "float", [1234.5, -2]),
        (["1’234.5", "+0.25", ".5", "1.5e3"], "float", [1234.5, 0.25, 0.5, 1500]),
        (["9007199254740993"], "integer", [9007199254740993]),
        (["9007199254740993", "0.5"], "decimal", [9007199254740993, Decimal("0.5")]),
        (["TRUE", "false"], "boolean", [True, False]),
        (
            ["2026-03-04", "2026/3/5", "6 Mar 2026", "March 7th, 2026"],
            "date",
            [date(2026, 3, d) for d in (4, 5, 6, 7)],
        ),
        (["03/04/2026", "13/04/2026"], "date", [date(2026, 4, 3), date(2026, 4, 13)]),
        (["03/04/2026", "3/14/2026"], "date", [date(2026, 3, 4), date(2026, 3, 14)]),
        (["2026-03-04T10:00:00+02:00"], "timestamp", [datetime(2026, 3, 4, 8, tzinfo=UTC)]),
        (["3/14/2026 1:05 PM"], "timestamp", [datetime(2026, 3, 14, 13, 5, tzinfo=UTC)]),
    ],
)
def test_texts_get_the_type_that_holds_them_all(texts, type_, values):
    assert typed(texts) == (type_, values, None)


@pytest.mark.parametrize(
    ("texts", "note"),
    [
        (["00730", "12"], None),
        (["12345678901234567890"], None),
        (["NA", "null"], None),
        (["1E10"], "set a number type"),
        (["2026-02-30"], None),
        (["2026-03-04T10:00:00Z", "2026-03-04T10:00:00"], None),
        (["2026-03-04T10:00:00.123456789Z"], None),
        (["13/04/2026", "04/13/2026"], None),
        (["1,234"], "decimal_mark"),
        (["1.234", "5"], "decimal_mark"),
        (["03/04/2026"], "day first or month first"),
        (["1", "2", "N/A"], "'N/A' is not a number"),
        (["$5", "12%"], "set a number type"),
        (["+441234567890"], "set a number type"),
        (["1,5", "2.5"], "set a number type"),
    ],
)
def test_what_inference_would_change_or_guess_stays_text(texts, note):
    type_, values, said = typed(texts)
    assert (type_, values) == ("string", texts)
    assert note in said if note else said is None


@pytest.mark.parametrize(
    ("pin", "texts", "values"),
    [
        (
            {"type": "float"},
            ["$1,200.50", "(35)", "12%", "8.4B", "-€2", "($3.5)", "7 USD"],
            [1200.5, -35, 0.12, 8.4e9, -2, -3.5, 7],
        ),
        ({"type": "integer"}, ["8.4B", "1,234", "00730", "5-"], [8_400_000_000, 1234, 730, -5]),
        ({"type": "decimal"}, ["1.200,50 €", "3"], [Decimal("1200.5"), 3]),
        ({"type": "float", "decimal_mark": ","}, ["1,234"], [1.234]),
        ({"decimal_mark": ","}, ["1.234"], [1234]),
        ({"null_values": ["n/a", "-"]}, ["1", "N/A", "-"], [1, None, None]),
        ({"type": "date", "format": "DD/MM/YY"}, ["03/04/26"], [date(2026, 4, 3)]),
        ({"format": "%m/%d/%Y"}, ["03/04/2026"], [date(2026, 3, 4)]),
        ({"type": "date"}, ["03/04/2026", "25/04/2026"], [date(2026, 4, 3), date(2026, 4, 25)]),
        ({"type": "boolean"}, ["Yes", "0"], [True, False]),
        ({"type": "string"}, ["1.50"], ["1.50"]),
    ],
)
def test_a_pinned_column_reads_dressed_values(pin, texts, values):
    assert typed(texts, **pin)[1] == values


@pytest.mark.parametrize(
    ("type_", "text"),
    [
        *(
            ("integer", text)
            for text in ("1.5", "N/A", "12%", "(35", "--1", "99999999999999999999", "1,23,4")
        ),
        ("float", "12345678901234567891"),
        ("decimal", "0.0000000001"),
        ("date", "03/04/2026"),
        ("date", "2026-03-04 10:00"),
        ("boolean", "maybe"),
        ("list<string>", "a"),
    ],
)
def test_a_value_that_does_not_fit_is_named_and_never_null(type_, text):
    with pytest.raises(RunError, match="page 1: column x holds"):
        typed([None, text], type=type_)


@pytest.mark.parametrize(
    ("values", "type_"),
    [
        (["12", "00730"], "string"),
        (["03/14/2026"], "string"),
        ([1, 2.5], "float"),
        ([[], [1], None], "list<integer>"),
        ([{"a": 1, "b": None}, {"a": None, "b": ["x"]}], "struct<a: integer, b: list<string>>"),
        ([{}], "map<string, string>"),
        ([{"id": 1, "ID": 2}], "map<string, integer>"),
        ([{f"key{number}": {"n": number}} for number in range(300)], "map<string, struct<n: integer>>"),
    ],
)
def test_json_values_keep_their_types_and_shapes(values, type_):
    assert typed(values, "json")[:2] == (type_, values)


def test_json_values_of_several_kinds_become_their_json_text():
    assert typed([1, "a", {"b": True}, 10**20], "json")[1] == ["1", "a", '{"b":true}', str(10**20)]


def test_a_renamed_column_is_found_whatever_its_case_and_spacing():
    survey = Survey({}, {"revenue": Column(**{"from": "revenueest", "type": "float"})}, lambda name: "text")
    survey.add(
        records := {"Revenue Est": ["8.4B", None], "Year": ["2026", None], "REVENUE EST": [None, "1M"]},
        ["", ""],
    )
    schema = survey.schema()
    assert schema.typed(records, ["", ""]) == {"revenue": [8.4e9, 1e6], "Year": [2026, None]}
    assert schema.drift == ["Year (integer) was found, but is not pinned"]


def digits(most, *starts):
    return st.tuples(st.sampled_from(starts), st.text("0123456789", min_size=1, max_size=most)).map("".join)


NUMBER_PARTS = (
    digits(22, "", "-", "+"),
    st.just("") | digits(20, "."),
    st.just("") | digits(3, "e", "e-", "e+"),
)


@given(st.lists(st.tuples(*NUMBER_PARTS).map("".join), min_size=1, max_size=4))
def test_inference_never_alters_a_number(texts):
    type_, values, _ = typed(texts)
    if type_ == "string":
        assert values == texts
    elif not any(len(text.partition(".")[2]) == 3 for text in texts):  # there a point may part the thousands
        assert [Decimal(str(value)) for value in values] == list(map(Decimal, texts))


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text("ab1", max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("abA", max_size=1), inner, max_size=3)
    ),
    max_leaves=8,
)


def says_the_same(stored, value):
    if isinstance(stored, str) and not isinstance(value, str):
        return json.loads(stored) == value
    if isinstance(value, dict):
        return value.keys() <= stored.keys() and all(
            says_the_same(stored[key], value.get(key)) for key in stored
        )
    if isinstance(value, list):
        return all(says_the_same(*pair) for pair in zip(stored, value, strict=True))
    return (Decimal(str(value)) if isinstance(stored, Decimal) else value) == stored


@given(st.lists(JSON, min_size=1, max_size=4))
def test_inference_never_alters_json(values):
    assert says_the_same(typed(values, "json")[1], values)


def test_a_decimal_is_written_to_json_as_an_exact_number():
    assert to_json({"a": [Decimal("9007199254740993.5")]}) == '{"a":[9007199254740993.5]}'


def test_no_break_spaces_group_digits_and_a_code_is_no_currency(project, site):
    urls = site.serve({"/": "a;b;c\n1\xa0234,5;1.400E+03;SKU-12\n2\u202f000;3E+00;SKU-13".encode()})
    result = project.run(urls, output={"format": "table"})
    assert (result.column("a"), result.column("b")) == ([1234.5, 2000], [1400, 3])
    with pytest.raises(RunError, match="SKU-12"):
        project.run(urls, output={"format": "table"}, columns={"c": "integer"})


def test_a_text_with_a_number_on_each_line_is_no_number():
    assert typed(["1", "15\n40"])[:2] == ("string", ["1", "15\n40"])


@given(st.floats(-1e20, 1e20) | st.decimals(-(10**9), 10**9, places=9).map(float))
def test_a_float_joins_a_decimal_column_only_if_it_has_few_places(number):
    type_, values, _ = typed([number, 2**53 + 1], "json")
    has_few_places = Decimal(repr(number)).normalize().as_tuple().exponent >= -9
    assert type_ == ("decimal" if has_few_places else "string")
    assert Decimal(values[0]) == Decimal(repr(number))


def test_the_value_that_does_not_fit_is_found_inside_a_nested_column():
    with pytest.raises(RunError, match=r"page 2: column x holds \[\{'a': 1.5\}\]"):
        typed([[{"a": 1}, None], None, [{"a": 1.5}], []], "json", type="list<struct<a: integer>>")


@pytest.mark.parametrize(
    ("values", "note"),
    [
        ([1.5, "#DIV/0!", 2], "'#DIV/0!' is not a number"),
        ([*map(str, range(300)), "n/a"], "'n/a' is not a number"),
        (["1\xa0200,5", "71,09999999999999"], "values such as '71,09999999999999'"),
    ],
)
def test_the_note_names_the_value_that_keeps_a_column_text(values, note):
    assert typed(values)[2].startswith(note)


DRESSED = [
    "",
    "7",
    "-0.50",
    "$1,200.50",
    "$-3",
    "-$3",
    "1.5 €",
    "12,5 €",
    "(35)",
    "007",
    "1e+3",
    "0.1234567890123456",
]


@given(
    st.lists(
        st.sampled_from([*DRESSED, "2026-01-31", "2026-02-30", "31 Jan 2026", 7, 2**53 + 1, 1.5, True, None]),
        max_size=3,
    ),
    st.sampled_from(SCALAR_KINDS),
    st.sampled_from(".,"),
)
@settings(max_examples=500)
def test_a_column_is_fitted_as_each_of_its_values_would_be(values, kind, mark):
    def outcome(fit):
        try:
            return [(type(value), value) for value in fit(values)]
        except ValueError:
            return None

    how = ColumnType(kind), Spelling(mark)
    assert outcome(column_fitter(*how)) == outcome(partial(map, fitter(*how)))
