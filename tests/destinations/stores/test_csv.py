import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from webscraper_node.destinations.stores.formats import FORMATS
from webscraper_node.model.column_types import DECIMAL, STRING, parse_type


def written(columns, batch):
    file = io.BytesIO()
    FORMATS["csv"].write(file, columns, [batch])
    return file.getvalue().decode()


def read(columns, text):
    (batch,) = FORMATS["csv"].read(io.BytesIO(text.encode()), columns)
    return batch.to_pydict()


@pytest.mark.parametrize("text", ["+4.5%", "-5 kg", "-3 °C", "-$1,200.50", "-", "--", "+44 20 7946", "-1e-5"])
def test_a_signed_figure_is_written_as_it_is(text):
    assert written({text: STRING}, {text: [text]}) == f'"{text}"\n"{text}"\n'
    assert read({text: STRING}, f'"\'{text}"\n"\'{text}"\n') == {text: [text]}  # a needless guard is read too


@pytest.mark.parametrize(
    "text",
    ["=1", "+1+1", "-2+cmd|' /C calc'!A0", "@SUM(1)", "-A1", "+5%*A1", "-1 SUM(1)", " =1", "\t=1", "'+4%"],
)
def test_what_could_run_as_a_formula_is_guarded_and_read_back(text):
    stored = written({"x": STRING}, {"x": [text]})
    assert stored == f'"x"\n"\'{text}"\n'
    assert read({"x": STRING}, stored) == {"x": [text]}


def test_decimals_are_written_as_they_were():
    numbers = [*map(Decimal, ("2200.1", "5.50", "8.4E+9", "-100.000000000")), None]
    assert written({"x": DECIMAL}, {"x": numbers}) == '"x"\n2200.1\n5.50\n8400000000\n-100\n\n'


def test_only_text_is_quoted():
    row = {
        "string": 'a "b",\nc',
        "integer": 1,
        "float": 0.5,
        "boolean": True,
        "date": date(2026, 1, 2),
        "timestamp": datetime(2026, 1, 2, tzinfo=UTC),
        "list<string>": ["a"],
    }
    columns, batch = {name: parse_type(name) for name in row}, {name: [row[name], None] for name in row}
    stored = written(columns, batch)
    assert stored.partition("\n")[2] == (
        '"a ""b"",\nc",1,0.5,true,2026-01-02,2026-01-02 00:00:00.000000Z,"[""a""]"\n,,,,,,\n'
    )
    assert read(columns, stored) == batch
