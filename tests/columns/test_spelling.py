from datetime import date
from decimal import Decimal

import pytest

from tests.support.site import Reply
from webscraper_node import RunError
from webscraper_node.columns.schema import Survey
from webscraper_node.columns.widening import reading_like
from webscraper_node.config.sections.columns import Column

MARCH_4, APRIL_3, MARCH_25 = date(2026, 3, 4), date(2026, 4, 3), date(2026, 3, 25)


def typed(batch, urls=None, notations=None, after=None, strings="text", **pin):
    """The values of column x, and the schema. `after` is the schema of the run before."""
    urls = urls or ["http://a.test/"] * len(batch["x"])
    notations = [notations] * len(urls) if isinstance(notations, str) else notations
    survey = Survey({}, {"x": Column(**pin)} if pin else {}, lambda name: strings)
    survey.add(batch, urls, notations)
    schema = survey.schema(reading_like(after.columns), after.settled) if after else survey.schema()
    return schema.typed(batch, urls, notations)["x"], schema


@pytest.mark.parametrize(
    "values",
    [["3.1", "3.10", "3.9"], ["3.9", "3.10", "3.11"], ["1.2", None, "1.20"], [["3.1"], ["3.10", "4.0"]]],
)
def test_versions_stay_text(values):
    assert typed({"x": values})[0] == values


def test_the_note_on_versions_names_the_way_out_and_a_pin_takes_it():
    assert "'3.10' may be a version" in typed({"x": ["3.1", "3.10"]})[1].notes["x"]
    assert typed({"x": ["3.1", "3.10"]}, type="float")[0] == [3.1, 3.1]


def test_a_column_of_versions_keeps_its_zeros_without_a_twin():
    schema = typed({"x": ["3.10", "3.12"], "Python version": ["3.10", "3.12"]})[1]
    assert [str(type_) for type_ in schema.columns.values()] == ["float", "string"]


def test_padding_alone_does_not_make_versions():
    assert typed({"x": ["3", "3.0", "3.00", "2.50", "2.7"]})[0] == [3, 3, 3, 2.5, 2.7]
    assert typed({"x": ["1.5", "1.50"]}, ["http://a.test/1", "http://a.test/2"])[0] == [1.5, 1.5]


HOSTS = ["http://a.test/", "http://b.test/", "http://a.test/2"]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,250", "12,5", "3.5"], [1250, 12.5, 3.5]),
        (["03/04/2026", "25/03/2026", "03/25/2026"], [MARCH_4, MARCH_25, MARCH_25]),
        ([["1,250"], ["12,5"], ["3.5"]], [[1250], [12.5], [3.5]]),
    ],
)
def test_each_host_is_read_by_its_own_evidence(texts, values):
    assert typed({"x": texts}, HOSTS)[0] == values


@pytest.mark.parametrize(
    ("texts", "type_", "setting"),
    [(["1,250", "12,5"], "decimal", "decimal_mark"), (["03/04/2026", "25/03/2026"], "date", "format")],
)
def test_one_host_does_not_decide_for_another(texts, type_, setting):
    values, schema = typed({"x": texts}, HOSTS[:2])
    assert values == texts and setting in schema.notes["x"]
    with pytest.raises(RunError, match=f"a.test.*{texts[0]}.*set its {setting}"):
        typed({"x": texts}, HOSTS[:2], type=type_)


def test_the_languages_of_one_host_are_kept_apart():
    assert typed({"x": ["1,250", "1.250"]}, notations=["point", "comma"])[0] == [1250, 1250]


@pytest.mark.parametrize(
    ("other", "notation", "value"),
    [
        ("12,5", None, 1.25),
        ("12,50 €", None, 1.25),
        ("12.5", None, 1250),
        ("tea", "usually point", 1250),
        ("12,5", "usually point", 1.25),
        ("tea", "point", 1250),
        ("tea", "comma", 1.25),
        ("tea", None, None),
        ("12,5", "point", None),
    ],
)
def test_other_columns_the_language_and_the_separator_are_evidence(other, notation, value):
    batch = {"x": ["1,250", "472"], "other": [other, other]}
    assert typed(batch, notations=notation)[0] == ([value, 472] if value else batch["x"])
    if value:
        assert typed(batch, notations=notation, type="decimal")[0] == [value, 472]
    else:
        with pytest.raises(RunError, match="set its decimal_mark"):
            typed(batch, notations=notation, type="decimal")
    assert typed(batch, notations=notation, type="decimal", decimal_mark=",")[0] == [1.25, 472]


def test_a_columns_own_values_outweigh_all_else():
    assert typed({"x": ["1,250", "2,5"], "other": ["1.5", "2"]}, notations="point")[0] == [1.25, 2.5]


def test_another_column_shows_the_order_of_day_and_month():
    assert typed({"x": ["03/04/2026"], "other": ["25/03/2026"]})[0] == [APRIL_3]


@pytest.mark.parametrize(
    ("text", "type_", "strings", "value"),
    [
        ("1,250", "integer", "text", 1250),
        ("1.250", "integer", "text", 1250),
        ("$1,250", "decimal", "text", 1250),
        ("1.250", "decimal", "json", 1.25),
        ("$(35)", "integer", "text", -35),
        ("$ ( 35 )", "integer", "text", -35),
        ("$\n(1,235\n)", "decimal", "text", -1235),
        ("(3.5)%", "decimal", "text", Decimal("-0.035")),
    ],
)
def test_a_pinned_value_with_one_plausible_reading_is_read(text, type_, strings, value):
    assert typed({"x": [text]}, strings=strings, type=type_)[0] == [value]


@pytest.mark.parametrize("text", ["120\n100", "$363.990", "1,659 €", "1.250M"])
@pytest.mark.parametrize("type_", ["decimal", "float"])
def test_a_pinned_value_with_two_readings_is_refused(text, type_):
    with pytest.raises(RunError, match="column x holds"):
        typed({"x": [text]}, type=type_)


def after_runs(*texts):
    schema = None
    for text in texts:
        (value,), schema = typed({"x": [text]}, after=schema)
    return value


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["31/01/2026", "01/01/2026", "03/04/2026"], APRIL_3),
        (["01/31/2026", "03/04/2026"], MARCH_4),
        (["31/01/2026", "01/31/2026", "03/04/2026"], MARCH_4),
        (["980", "1,020"], 1020),
        (["980", "1.020"], 1020),
        (["0,5", "1", "1,020"], 1.02),
    ],
)
def test_what_earlier_runs_settled_is_remembered(texts, value):
    assert after_runs(*texts) == value


@pytest.mark.parametrize(
    ("texts", "setting"), [(["01/01/2026", "01/02/2026"], "format"), (["2", "2.125"], "decimal_mark")]
)
def test_a_doubtful_value_stops_the_run_rather_than_turn_a_typed_column_into_text(texts, setting):
    with pytest.raises(RunError, match=f"set its {setting}"):
        after_runs(*texts)


def test_the_language_of_a_page_reaches_typing_and_not_the_records(project, site):
    urls = site.serve({"/en": "<html lang=en-GB><p>1,250", "/de": "<html lang=de><p>1.250"})
    result = project.run(urls, output={"format": "fields", "fields": {"n": "p"}})
    assert result.column("n") == [1250, 1250]
    assert list(result.records[0]) == ["n", "_url", "_row", "_fetched_at"]


def test_a_files_separator_and_its_other_columns_reach_typing(project, site):
    def column(text, **columns):
        site["/a.csv"] = Reply(text, content_type="text/csv")
        return project.run([site.url("/a.csv")], output={"format": "table"}, columns=columns).column("n")

    assert column('name,n\ntea,"19,582"\ncake,472\n') == [19582, 472]
    assert column("name;n;kg\ntea;1,250;0,5\ncake;2,375;2\n", n="decimal") == [1.25, 2.375]
    with pytest.raises(RunError, match="set its decimal_mark"):
        column("name;n\ntea;1,250\ncake;2,375\n", n="decimal")


@pytest.mark.parametrize("values", [["192.168.100.200", "10.100.200.100"], ["2020.09", "2020.10", "2021.01"]])
def test_addresses_and_months_stay_text_and_say_nothing_of_other_columns(values):
    found, schema = typed({"x": values, "y": ["1,250"] * len(values)})
    assert (found, str(schema.columns["y"])) == (values, "string")


def test_numbers_that_only_resemble_addresses_or_months_are_numbers():
    assert typed({"x": ["1.200.100.100", "1.300.000.000"]})[0] == [1_200_100_100, 1_300_000_000]
    assert typed({"x": ["1999.10", "2001.05"]})[0] == [1999.1, 2001.05]


@pytest.mark.parametrize("text", ["1.299,-", "€ 1.299,–", "CHF 1'299.--", "Rs. 1299", "1 299 Ft", "1299円"])
def test_a_pinned_price_may_have_a_dash_for_cents_or_a_local_sign(text):
    assert typed({"x": [text]}, type="float")[0] == [1299]
