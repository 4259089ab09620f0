import json
from decimal import Decimal

import pytest

from webscraper_node.extract.rows.json_path import exact_number, search

LONG, HUGE = Decimal("19.989999999999998"), Decimal("-123456789012345678901234567890.12")
DOCUMENT = json.loads(
    f"""{{"items": [{{"id": 1, "p": {LONG}}}, {{"id": 2, "p": 5.1}}, {{"id": 3, "p": 7}}],
    "huge": {HUGE}, "text": "{LONG}", "vast": 1e999999999}}""",
    parse_float=exact_number,
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("sort_by(items, &p)[].p", [5.1, 7, LONG]),
        ("sort(items[].p)", [5.1, 7, LONG]),
        ("[max(items[].p), min(items[].p), max_by(items, &p).id, min_by(items, &p).id]", [LONG, 5.1, 1, 2]),
        ("sum(items[].p)", Decimal("32.089999999999998")),
        ("sum([huge, `0.01`])", Decimal("-123456789012345678901234567890.11")),
        ("avg(items[].p)", float(Decimal("32.089999999999998") / 3)),
        ("abs(huge)", HUGE.copy_abs()),
        ("[ceil(items[0].p), floor(items[0].p), type(huge)]", [20, 19, "number"]),
        ("items[?p == `19.989999999999998`].p", [LONG]),
        ("items[?p == `19.99`].id", [1]),
        ("items[?p != `19.989999999999998`].id", [2, 3]),
        ("items[?p >= `19.989999999999998`].id", [1]),
        ("items[?`19.989999999999998` > p].id", [2, 3]),
        ('items[?@ == `{"id": 1, "p": 19.989999999999998}`].id', [1]),
        ("items[?id == `true`]", []),
        ("contains(items[].p, `19.989999999999998`)", True),
        ("[to_number(items[0].p), to_number(text), to_number('7'), to_number('x')]", [LONG, LONG, 7, None]),
        ("[to_string(items[0].p), to_string(items[:1])]", [str(LONG), f'[{{"id":1,"p":{LONG}}}]']),
    ],
)
def test_a_long_decimal_is_a_number_and_keeps_its_digits(expression, expected):
    assert repr(search(expression, DOCUMENT)) == repr(expected)


@pytest.mark.parametrize("expression", ["text > huge", "length(huge)", "ceil(vast)", "sum([vast, vast])"])
def test_an_expression_that_does_not_suit_the_values_is_a_value_error(expression):
    with pytest.raises(ValueError):
        search(expression, DOCUMENT)
