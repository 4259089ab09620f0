"""Several tables below one another in a sheet or a CSV file."""

import pytest

from tests.support.tables import archive, extract, grid, xlsx
from webscraper_node import ConfigError

TEAS = "name,price\nTea,1\nJam,2\nOil,3\n"
TEA_ROWS = [["name", "price"], ["Tea", "1"], ["Jam", "2"], ["Oil", "3"]]


@pytest.mark.parametrize(
    ("below", "names"),
    [
        ("\ncity,count\nOslo,5\nRome,6", ["city", "count"]),
        (",\n,\nTowns\n\nStadt,Einwohner\nOslo,5\nRome,6", ["Stadt", "Einwohner"]),
        (
            "\nOrt,Fläche,Höhe,Breite,Länge\nOslo,5,1,7,2\nRome,6,9,2,4",
            ["Ort", "Fläche", "Höhe", "Breite", "Länge"],
        ),
        ("\nLand,2024,2025\nOslo,5,7\nRome,6,3", ["Land", "2024", "2025"]),
        ("\ncity,country\nOslo,Norway\nRome,Italy", ["city", "country"]),
        ("\nRegion,Sales,\n,Q1,Q2\nOslo,5,7\nRome,6,3", ["Region", "Sales Q1", "Sales Q2"]),
    ],
)
def test_each_is_a_table_of_its_own(below, names):
    assert (grid(TEAS + below), extract(TEAS + below).note[0]) == (TEA_ROWS, "other_tables")
    second = grid(TEAS + below, "tableindex=2")
    assert (second[0], [row[0] for row in second[1:]]) == (names, ["Oslo", "Rome"])
    assert grid(TEAS + below, f"columnname={names[0]}") == second


def test_the_tables_of_a_sheet_are_numbered_and_labelled():
    rows = [["name", "price"], ["Tea", 1], ["Jam", 2], [], ["city", "count"], ["Oslo", 5], ["Rome", 6]]
    book = xlsx(first=rows, last=[["sku", "size"], ["a", 1]])
    labels = [record["_table"] for record in extract(book, "all=true").records]
    assert labels == [*["first/table 1"] * 2, *["first/table 2"] * 2, "last"]
    assert "city, count" in extract(book, "sheet=first").note[1]
    assert grid(book, "sheet=first && columnname=city")[1:] == rows[5:]
    assert grid(archive({"a.xlsx": book}), "tableindex=3") == [["sku", "size"], ["a", 1]]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (TEAS + "\nBun,4\nPie,5", 5),
        (TEAS + "\nname,price\nBun,4\nPie,5", 5),
        (TEAS + "\nBun,n/a\nPie,5\nEgg,6", 6),
        (TEAS + "\nUrn,2000\nPie,5", 5),
        (TEAS + "\nCakes\nBun,4\nPie,5", 6),
        (TEAS.replace("\n", "\n\n"), 3),
        ("Account,1234\nPeriod,2026\n\ndate,text,amount\n2026-01-02,Tea,4.5\n2026-01-03,Jam,2.5", 2),
    ],
)
def test_an_empty_row_alone_starts_no_table(text, count):
    assert len(extract(text).records) == count


def test_a_row_that_may_be_a_header_or_data_stops_the_run():
    text = TEAS + "\nBun,POA\nPie,5\nEgg,6"
    assert (extract(text).reason, "'Bun | POA'" in extract(text).detail) == ("unclear_table", True)
    assert len(grid(text, "header_rows=1")) == 7
    assert grid(text, "tableindex=1") == TEA_ROWS


def test_a_large_file_is_split_too():
    text = (
        "name,price\n"
        + "".join(f"Tea number {n},{n}\n" for n in range(300_000))
        + "\ncity,count\nOslo,5\nRome,6"
    )
    assert len(extract(text).records) == 300_000
    assert grid(text, "columnname=city") == [["city", "count"], ["Oslo", "5"], ["Rome", "6"]]


def test_a_file_of_parameters_with_two_tables_is_refused(project, site):
    (project.folder / "rows.csv").write_text(TEAS + "\ncity,count\nOslo,5\nRome,6")
    source = {"method": "template", "url": site.url("/{name}"), "parameters": {"file": "rows.csv"}}
    with pytest.raises(ConfigError, match="another table"):
        project.run(source=source)


def test_tables_of_words_are_told_apart_by_their_width():
    people = "name,email,city\nAnn,a@x.org,Rome\nBob,b@x.org,Oslo\n\n"
    text = people + "Departments\ndept,head\nSales,Ann\nIT,Bob\n"
    assert len(extract(text).records) == 2
    assert grid(text, "columnname=dept") == [["dept", "head"], ["Sales", "Ann"], ["IT", "Bob"]]
    assert extract(people + "Dept,Head\nSales,Ann\nShop,Bob\n").reason == "unclear_table"
    assert len(extract(people + "Cy,c@x.org\nDi,d@x.org\n").records) == 4


def test_a_header_of_dates_is_known_by_its_first_name():
    text = "item,2026-01-01,2026-02-01\nTea,1,2\nJam,2,3\n\nitem,2026-03-01,2026-04-01\nTea,4,5\nJam,6,7\n"
    assert grid(text) == [["item", "2026-01-01", "2026-02-01"], ["Tea", "1", "2"], ["Jam", "2", "3"]]
    assert grid(text, "tableindex=2")[0] == ["item", "2026-03-01", "2026-04-01"]
    assert extract("Ann,Rome\nBob,Oslo\n\nAnn,Bern\nDi,Graz\n").reason == "unclear_table"


def test_the_title_above_a_repeated_header_is_no_row():
    text = "North\nitem,qty\nTea,1\nJam,2\n\nSouth\nitem,qty\nTea,3\nJam,4\n"
    assert [row[0] for row in grid(text)] == ["item", *["Tea", "Jam"] * 2]
    assert "South" in extract(text).note[1]
    assert [row["_table"] for row in extract(text, "all=true").records] == [*["North"] * 2, *["South"] * 2]
    assert len(extract("North\nitem,qty\nTea,1\nJam,\n\nitem,qty\nTea,3\n").records) == 3
